package db

import "wo/rt"

// Glance is [View] for a query that takes no time. It is not worth a snapshot, which
// would make the next writer copy what it changes.
func Glance[T any](t *rt.Task, query func() T) T { return glance(t, query) }

func glance[T any](t *rt.Task, query func() T) T {
	if s := sessionOf(t); s.beginRead() {
		defer s.endRead()
	}
	return query()
}
