package cow

import (
	"iter"
	"math/bits"
)

// A Map is a hash table with linear probing that holds no keys, since its values
// lead to them. No value is zero. The zero Map is empty.
type Map[V comparable] struct {
	lines Array[[lineSize]slot[V]] // a power of two of slots, at most three quarters used
	mask  uint32                   // their number, less 1
	count int
}

type slot[V comparable] struct {
	hash  uint32
	value V // zero if the slot is free
}

const (
	lineSize   = 8 // so that a chunk has 4 KiB or more, and the list of chunks is short
	leastSlots = lineSize * chunkSize
)

// Fork is like [Array.Fork].
func (m *Map[V]) Fork() Map[V] { return Map[V]{m.lines.Fork(), m.mask, m.count} }

// Len returns the number of values.
func (m *Map[V]) Len() int { return m.count }

func (m *Map[V]) slots() int { return m.lines.length * lineSize }

func (m *Map[V]) at(i uint32) *slot[V] {
	return &m.lines.chunks[i/leastSlots][i/lineSize%chunkSize][i%lineSize]
}

func (m *Map[V]) set(i uint32, s slot[V], clock Clock) {
	if clock.shared > 0 {
		m.lines.own(int(i/lineSize), clock)
	}
	*m.at(i) = s
}

// Find returns the value with a hash that is wanted, or zero.
func (m *Map[V]) Find(hash uint32, wanted func(V) bool) (none V) {
	if m.count == 0 {
		return none
	}
	for i := hash; ; i++ {
		if its, v := m.Probe(i); v == none || its == hash && wanted(v) {
			return v
		}
	}
}

// Probe returns one place of a map that has room. The values with a hash lie from that place on, before the next zero.
func (m *Map[V]) Probe(place uint32) (hash uint32, v V) {
	i := place & m.mask
	s := &m.lines.chunks[i/leastSlots][i/lineSize%chunkSize][i%lineSize]
	return s.hash, s.value
}

// Warm reads the place of each hash, so that their cache misses overlap. Go has no prefetch.
//
//go:noinline
func (m *Map[V]) Warm(hashes []uint32) (sum uint32) {
	for _, hash := range hashes {
		sum += m.at(hash & m.mask).hash
	}
	return sum
}

// place returns the first slot that holds v, from where hash belongs.
func (m *Map[V]) place(hash uint32, v V) uint32 {
	i := hash & m.mask
	for m.at(i).value != v {
		i = (i + 1) & m.mask
	}
	return i
}

// Add adds a value that is absent.
func (m *Map[V]) Add(hash uint32, v V, clock Clock) {
	if m.Resizes(1) {
		m.Reserve(m.count+1, clock)
	}
	m.count++
	m.set(m.place(hash, *new(V)), slot[V]{hash, v}, clock)
}

// AddFirst is Add for a map that has room and no fork. It refuses a hash that some value has already.
func (m *Map[V]) AddFirst(hash uint32, v V) (added bool) {
	for i := hash; ; i++ {
		if s := m.at(i & m.mask); s.value == *new(V) {
			*s = slot[V]{hash, v}
			m.count++
			return true
		} else if s.hash == hash {
			return false
		}
	}
}

// Replace puts v in the place of a value that is present.
func (m *Map[V]) Replace(hash uint32, old, v V, clock Clock) {
	m.set(m.place(hash, old), slot[V]{hash, v}, clock)
}

// Remove removes a value that is present.
func (m *Map[V]) Remove(hash uint32, v V, clock Clock) {
	var free slot[V]
	hole, mask := m.place(hash, v), m.mask
	// Close the hole with each later slot whose probe passes through it.
	for i := (hole + 1) & mask; m.at(i).value != free.value; i = (i + 1) & mask {
		if s := *m.at(i); (i-s.hash)&mask >= (i-hole)&mask {
			m.set(hole, s, clock)
			hole = i
		}
	}
	m.set(hole, free, clock)
	if m.Resizes(-1) {
		m.Reserve(2*m.count, clock)
	}
	m.count--
}

// Resizes reports whether one value more, or one fewer, would move all the others.
func (m *Map[V]) Resizes(growth int) bool {
	if growth < 0 {
		return m.slots() > leastSlots && (m.count-1)*8 < m.slots()
	}
	return (m.count+growth)*4 > m.slots()*3
}

// Reserve makes room for count values, and no more.
func (m *Map[V]) Reserve(count int, clock Clock) {
	old := *m
	m.lines = NewArray[[lineSize]slot[V]](max(leastSlots, 1<<bits.Len(uint(count*4/3)))/lineSize, clock)
	m.mask = uint32(m.slots() - 1)
	for _, chunk := range m.lines.chunks {
		chunk[0][0].hash = 1 // a fresh page that is read before it is written faults twice
	}
	for hash, v := range old.All() {
		*m.at(m.place(hash, *new(V))) = slot[V]{hash, v}
	}
}

// All yields each value with its hash, in no order.
func (m *Map[V]) All() iter.Seq2[uint32, V] {
	return func(yield func(uint32, V) bool) {
		for line := range m.lines.length {
			for _, s := range m.lines.At(line) {
				if s.value != *new(V) && !yield(s.hash, s.value) {
					return
				}
			}
		}
	}
}
