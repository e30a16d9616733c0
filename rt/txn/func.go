package txn

import "wo/rt"

// Do runs body as that of a transaction fn.
func Do(t *rt.Task, body func(), begin, end rt.Site) {
	BeginFunc(t, begin)
	complete(t, body, end)
}

// Call is [Do] for a function with a result.
func Call[T any](t *rt.Task, body func() T, begin, end rt.Site) (result T) {
	Do(t, func() { result = body() }, begin, end)
	return result
}

// AsOne runs body, which reads a column and then assigns it, with no other task's write between.
func AsOne(t *rt.Task, body func(), at rt.Site) {
	if t.InTransaction() || t.InSteps() {
		body()
	} else {
		Do(t, body, at, at)
	}
}
