package db

// A deque is a sequence that grows at the back and shrinks at either end. It lies
// in chunks, so that a big commit never copies it, and keeps only one when empty.
type deque[T any] struct {
	first, last *chunk[T]
	gone        int // how many items have left the first chunk
}

type chunk[T any] struct {
	items      []T
	prev, next *chunk[T]
}

const leastChunk, mostChunk = 8, 512

func (d *deque[T]) empty() bool { return d.last == nil || len(d.last.items) == 0 }

func (d *deque[T]) front() *T { return &d.first.items[d.gone] }

func (d *deque[T]) back() *T { return &d.last.items[len(d.last.items)-1] }

func (d *deque[T]) pushBack(item T) {
	switch last := d.last; {
	case last == nil:
		d.last = &chunk[T]{items: make([]T, 0, leastChunk)}
		d.first = d.last
	case len(last.items) == cap(last.items):
		d.last = &chunk[T]{items: make([]T, 0, min(2*len(last.items), mostChunk)), prev: last}
		last.next = d.last
	}
	d.last.items = append(d.last.items, item)
}

func (d *deque[T]) popBack() (item T) {
	last := d.last
	item, *d.back() = *d.back(), item
	last.items = last.items[:len(last.items)-1]
	if last == d.first {
		d.skipGone()
	} else if len(last.items) == 0 {
		d.last, last.prev.next = last.prev, nil
	}
	return item
}

// ending returns a copy of the last count items, in one chunk.
func (d *deque[T]) ending(count int) deque[T] {
	if count == 0 {
		return deque[T]{}
	}
	all := &chunk[T]{items: make([]T, count)}
	for c := d.last; ; c = c.prev {
		size := min(count, len(c.items))
		count -= size
		if copy(all.items[count:], c.items[len(c.items)-size:]); count == 0 {
			return deque[T]{first: all, last: all}
		}
	}
}

func (d *deque[T]) dropFront() {
	var zero T
	*d.front() = zero
	d.gone++
	d.skipGone()
}

// skipGone moves past a first chunk that is used up, or reuses it if it is the only one.
func (d *deque[T]) skipGone() {
	first := d.first
	if d.gone < len(first.items) {
		return
	}
	if d.gone = 0; first == d.last {
		first.items = first.items[:0]
	} else {
		d.first, first.next.prev = first.next, nil
	}
}
