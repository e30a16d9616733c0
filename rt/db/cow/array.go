package cow

import "slices"

const chunkSize = 64

// An Array is a sequence that is copied a chunk at a time. The zero Array is empty.
type Array[T any] struct {
	chunks []*[chunkSize]T
	length int

	stamp  Stamp   // of the list of chunks
	stamps []Stamp // of each chunk, or 0 beyond its end; no fork shares them
}

// NewArray returns an array of zeros, none of which is shared yet.
func NewArray[T any](length int, clock Clock) Array[T] {
	a := Array[T]{chunks: make([]*[chunkSize]T, (length+chunkSize-1)/chunkSize), length: length}
	for i := range a.chunks {
		a.chunks[i] = new([chunkSize]T)
	}
	if clock.SharesAny() {
		a.stamp, a.stamps = clock.now, slices.Repeat([]Stamp{clock.now}, len(a.chunks))
	}
	return a
}

// Fork returns an array that shares all of a. The clock must have been frozen.
func (a *Array[T]) Fork() Array[T] { return Array[T]{chunks: slices.Clip(a.chunks), length: a.length} }

// Len returns the number of elements.
func (a *Array[T]) Len() int { return a.length }

// At returns an element for reading.
func (a *Array[T]) At(i int) *T { return &a.chunks[uint(i)/chunkSize][uint(i)%chunkSize] }

// Edit returns an element for changing.
func (a *Array[T]) Edit(i int, clock Clock) *T {
	if clock.shared > 0 {
		a.own(i, clock)
	}
	return &a.chunks[uint(i)/chunkSize][uint(i)%chunkSize]
}

// own copies the chunk of element i, if it is shared.
func (a *Array[T]) own(i int, clock Clock) {
	chunk := i / chunkSize
	if chunk >= len(a.stamps) {
		a.stamps = append(a.stamps, make([]Stamp, len(a.chunks)-len(a.stamps))...)
	}
	if !clock.Claim(&a.stamps[chunk]) {
		return
	}
	if clock.Claim(&a.stamp) {
		a.chunks = slices.Clone(a.chunks)
	}
	a.chunks[chunk] = new(*a.chunks[chunk])
}

// Insert puts v before element i, or at the end.
func (a *Array[T]) Insert(i int, v T, clock Clock) {
	if a.length == len(a.chunks)*chunkSize {
		a.chunks = append(a.chunks, new([chunkSize]T)) // beyond the reach of any fork
	}
	for a.length++; i < a.length; i++ {
		place := a.Edit(i, clock)
		*place, v = v, *place
	}
}
