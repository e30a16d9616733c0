package rt

import (
	"slices"
	"unsafe"
)

// A List is a `multi T`.
type List[T any] struct {
	Items []T
	queue *[]T // nil until the first Shift; then the array that Items moves along
}

// NewList returns a list that takes items over.
func NewList[T any](items ...T) *List[T] { return &List[T]{Items: items} }

// Range returns the numbers from from up to but excluding to.
func Range(from, to int64, at Site) *List[int64] {
	if to <= from {
		return NewList[int64]()
	}
	count := uint64(to - from)
	CheckAllocation(count, 8, at)
	items := make([]int64, count)
	for i := range items {
		items[i] = from + int64(i)
	}
	return NewList(items...)
}

const badListIndex = "multi index out of range"

// Len returns the number of elements.
func (l *List[T]) Len() int64 { return int64(len(l.Items)) }

// At returns element i.
func (l *List[T]) At(i int64, at Site) T { return At(l.Items, i, at) }

// Set replaces element i.
func (l *List[T]) Set(i int64, v T, at Site) { Set(l.Items, i, v, at) }

// At is [List.At] for a loop that has loaded the items already.
func At[T any](items []T, i int64, at Site) T {
	if uint64(i) >= uint64(len(items)) {
		panic(&Trap{Code: Bounds, Msg: badListIndex, At: at})
	}
	return items[i]
}

// Set is [List.Set] for such a loop.
func Set[T any](items []T, i int64, v T, at Site) {
	if uint64(i) >= uint64(len(items)) {
		panic(&Trap{Code: Bounds, Msg: badListIndex, At: at})
	}
	items[i] = v
}

// Push appends v.
func (l *List[T]) Push(v T) { l.Items = append(l.Items, v) }

// Enqueue is [List.Push] for a list that may have been shifted. It reuses the room
// that this freed, so a queue of steady length allocates nothing.
func (l *List[T]) Enqueue(v T) {
	if len(l.Items) == cap(l.Items) {
		l.Rewind()
	}
	l.Items = append(l.Items, v)
}

// Rewind moves the items to the start of an array with room for as many again, if
// l has ever been shifted, and reports whether it has. Inlining it would make
// Enqueue too large to inline.
//
//go:noinline
func (l *List[T]) Rewind() bool {
	if l.queue == nil {
		return false
	}
	if wanted := 2*len(l.Items) + 16; len(*l.queue) < wanted || len(*l.queue) > 8*wanted {
		*l.queue = make([]T, wanted+len(l.Items)/2)
	}
	array := *l.queue
	l.Items = array[:copy(array, l.Items)]
	clear(array[len(l.Items):])
	return true
}

// Expect makes room for a loop that is about to push n elements. The loop may be
// cut short, so a huge n is not taken at its word.
func (l *List[T]) Expect(n int64) {
	const most = 1 << 22
	l.Items = slices.Grow(l.Items, int(min(max(n, 0), most)))
}

// Fill pushes v once for each number from from up to but excluding to.
func (l *List[T]) Fill(v T, from, to int64, at Site) {
	if to <= from {
		return
	}
	CheckAllocation(uint64(to-from), uint64(unsafe.Sizeof(v)), at)
	start := len(l.Items)
	l.Items = append(l.Items, make([]T, to-from)...)
	added := l.Items[start:]
	added[0] = v
	for done := 1; done < len(added); done *= 2 {
		copy(added[done:], added[:done])
	}
}

// Pop removes and returns the last element.
func (l *List[T]) Pop(at Site) (v T) {
	last := len(l.Items) - 1
	if last < 0 {
		panic(&Trap{Code: Bounds, Msg: "`pop` on an empty multi", At: at})
	}
	v, l.Items[last] = l.Items[last], v
	l.Items = l.Items[:last]
	return v
}

// Shift removes and returns the first element. The room that it took is given
// back when the list next moves, so a queue stays in bounded memory.
func (l *List[T]) Shift(at Site) (v T) {
	items := l.Items
	if len(items) == 0 {
		panic(&Trap{Code: Bounds, Msg: "`shift` on an empty multi", At: at})
	}
	if l.queue == nil {
		l.queue = new([]T)
	}
	v, items[0] = items[0], v
	if len(items) == 1 {
		l.Items = items[:0] // a queue that keeps running empty reuses its slot
	} else {
		l.Items = items[1:]
	}
	return v
}

// Latest returns the last element.
func (l *List[T]) Latest(at Site) T {
	if len(l.Items) == 0 {
		panic(&Trap{Code: Bounds, Msg: "latest of an empty multi", At: at})
	}
	return l.Items[len(l.Items)-1]
}

// First returns the first element, if there is one.
func (l *List[T]) First() (v T, ok bool) {
	if len(l.Items) == 0 {
		return v, false
	}
	return l.Items[0], true
}

// Slice returns a shallow copy of the elements from from up to but excluding
// to, as far as they exist.
func (l *List[T]) Slice(from, to int64) *List[T] {
	from, to = max(from, 0), min(to, l.Len())
	if from >= to {
		return NewList[T]()
	}
	return NewList(slices.Clone(l.Items[from:to])...)
}

// Reverse reverses l in place.
func (l *List[T]) Reverse() { slices.Reverse(l.Items) }

// SortFunc sorts l stably by cmp.
func (l *List[T]) SortFunc(cmp func(a, b T) int) { slices.SortStableFunc(l.Items, cmp) }

// Sort sorts l. Equal elements cannot be told apart, so any sort is a stable one.
func Sort[T ~int64 | ~string](l *List[T]) { slices.Sort(l.Items) }

// SortFloats sorts l stably by [FloatCmp].
func SortFloats(l *List[float64]) {
	// Only zeros and NaNs can be equal and yet differ, so they sit out the sort.
	var zeros, nans []float64
	others := l.Items[:0]
	for _, x := range l.Items {
		switch {
		case x == 0:
			zeros = append(zeros, x)
		case x != x:
			nans = append(nans, x)
		default:
			others = append(others, x)
		}
	}
	slices.Sort(others)
	negatives, _ := slices.BinarySearch(others, 0)
	l.Items = append(slices.Insert(others, negatives, zeros...), nans...)
}

// SortBools puts false before true.
func SortBools(l *List[bool]) {
	falses := 0
	for _, b := range l.Items {
		if !b {
			falses++
		}
	}
	for i := range l.Items {
		l.Items[i] = i >= falses
	}
}
