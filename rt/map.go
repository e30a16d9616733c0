package rt

import (
	"iter"
	"math/bits"
)

// A Map is a `map<K, V>`: entries in insertion order.
//
// The entries lie in one slice. Removing one leaves a hole, and the slice is
// rebuilt when it is full or mostly holes. A small map is searched from end to
// end; a larger one has a hash index over the slice.
type Map[K comparable, V any] struct {
	entries  []mapEntry[K, V]
	index    []uint32   // nil while the map is small
	places   *mapPlaces // nil until a map too large to walk has a hole
	live     int        // how many entries are not holes
	head     uint32     // every entry before this one is a hole
	textKeys bool       // which hash alike when they are copied
	sparse   bool
	rules    *KeyRules[K] // nil where Go's == will do
}

type mapEntry[K comparable, V any] struct {
	key   K
	value V
	hash  uint32 // 0 in a hole
}

// smallMap is the most entries that a map holds without an index.
const smallMap = 8

// Len returns the number of entries.
func (m *Map[K, V]) Len() int64 { return int64(m.live) }

// Lookup returns the value of k, if it is present.
func (m *Map[K, V]) Lookup(k K) (v V, ok bool) {
	if i, _ := m.find(k); i != absent {
		return m.entries[i].value, true
	}
	return v, false
}

// Value returns the value of k, or zero.
func (m *Map[K, V]) Value(k K) (v V) {
	if i, _ := m.find(k); i != absent {
		return m.entries[i].value
	}
	return v
}

// Get returns the value of k, which must be present.
func (m *Map[K, V]) Get(k K, at Site) V {
	i, _ := m.find(k)
	if i == absent {
		panic(&Trap{Code: Key, Msg: "missing map key", At: at})
	}
	return m.entries[i].value
}

// Has reports whether k is present.
func (m *Map[K, V]) Has(k K) bool {
	i, _ := m.find(k)
	return i != absent
}

// Set adds or replaces the value of k.
func (m *Map[K, V]) Set(k K, v V) { *m.Slot(k) = v }

// Slot returns the place of k's value, adding a zero one if k is absent. It is
// good until an entry is next added or removed.
func (m *Map[K, V]) Slot(k K) *V {
	if n, ok := any(k).(int64); ok && m.sparse && m.index != nil { // the key is then nearly always in its first cell
		if i := uint(m.index[hashWord(uint64(n))&uint64(len(m.index)-1)])&uint(len(m.index)-1) - 1; i < uint(len(m.entries)) {
			if e := &m.entries[i]; e.key == k && e.hash != 0 {
				return &e.value
			}
		}
	}
	i, hash := m.find(k)
	if i != absent {
		return &m.entries[i].value
	}
	return m.add(m.detached(k), hash)
}

// Reserve gives a new map room for exactly n entries, if they are few. It has no
// index until it outgrows that, which suits a map that is filled once and seldom read.
func (m *Map[K, V]) Reserve(n int) {
	if n <= 4*smallMap {
		m.entries = make([]mapEntry[K, V], 0, n)
	}
}

// Restore appends an entry of a stored map, and takes k over. It loses none, even
// of keys that were stored as different and now match; the first of those is found.
func (m *Map[K, V]) Restore(k K, v V) { *m.add(k, unhashed) = v }

func (m *Map[K, V]) add(k K, hash uint32) *V {
	if len(m.entries) == cap(m.entries) {
		m.rebuild()
	}
	i := len(m.entries)
	m.entries = m.entries[:i+1]
	e := &m.entries[i]
	e.key, e.hash = k, hash
	m.live++
	if m.index != nil {
		if hash == unhashed {
			e.hash = m.hash(k)
		}
		link(m.index, e.hash, i)
	}
	if m.places != nil {
		m.places.count(i, +1)
	}
	return &e.value
}

// Remove deletes the entry of k, and reports whether there was one.
func (m *Map[K, V]) Remove(k K) bool {
	i, hash := m.find(k)
	if i == absent {
		return false
	}
	m.entries[i] = mapEntry[K, V]{}
	m.live--
	if m.index != nil {
		unlink(m.index, hash, i)
	}
	if m.places != nil {
		m.places.count(i, -1)
	} else if cap(m.entries) > maxWalk {
		m.places = new(mapPlaces)
	}
	for int(m.head) < len(m.entries) && m.entries[m.head].hash == 0 {
		m.head++
	}
	if len(m.entries) > 4*m.live+smallMap {
		m.rebuild()
	}
	return true
}

// Sparse is for a new map that is short-lived, and read far more often than it grows. It
// gets a roomier index while it is small, since each collision costs a mispredicted branch.
func (m *Map[K, V]) Sparse() *Map[K, V] {
	m.sparse = true
	return m
}

func (m *Map[K, V]) cellsFor(room int) int {
	const roomy, cached = 16, 4096
	if m.sparse {
		return max(2*room, min(roomy*room, cached))
	}
	return 2 * room
}

// rebuild closes the holes, and leaves room for at least half as many entries again.
func (m *Map[K, V]) rebuild() {
	old, hashed := m.entries[m.head:], m.index != nil
	room := max(4, 1<<bits.Len(uint(m.live+m.live/2)))
	if room == cap(m.entries) {
		defer clear(m.entries[m.live:])
		m.entries = m.entries[:0]
		clear(m.index)
	} else {
		m.entries, m.index = make([]mapEntry[K, V], 0, room), nil
		if room > smallMap {
			m.index = make([]uint32, m.cellsFor(room))
		}
	}
	m.head, m.places = 0, nil
	entries, index := m.entries[:m.live], m.index
	n := 0
	for i := range old {
		if old[i].hash == 0 {
			continue
		}
		entries[n] = old[i]
		if index != nil {
			if !hashed {
				entries[n].hash = m.hash(entries[n].key)
			}
			link(index, entries[n].hash, n)
		}
		n++
	}
	m.entries = entries
}

// Entry returns the entry at position i.
func (m *Map[K, V]) Entry(i int64, at Site) (K, V) {
	e := m.entryAt(i, at)
	return m.detached(e.key), e.value
}

// KeyAt returns the key at position i.
func (m *Map[K, V]) KeyAt(i int64, at Site) K { return m.detached(m.entryAt(i, at).key) }

// ValAt returns the value at position i.
func (m *Map[K, V]) ValAt(i int64, at Site) V { return m.entryAt(i, at).value }

// Keys returns the keys in order.
func (m *Map[K, V]) Keys() *List[K] {
	keys := make([]K, 0, m.live)
	for k := range m.All() {
		keys = append(keys, m.detached(k))
	}
	return NewList(keys...)
}

// Values returns a shallow copy of the values in order.
func (m *Map[K, V]) Values() *List[V] {
	values := make([]V, 0, m.live)
	for _, v := range m.All() {
		values = append(values, v)
	}
	return NewList(values...)
}

// All yields the entries in order, to a loop that adds and removes none, and changes no key.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := int(m.head); i < len(m.entries); i++ {
			if e := &m.entries[i]; e.hash != 0 && !yield(e.key, e.value) {
				return
			}
		}
	}
}
