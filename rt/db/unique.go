package db

import (
	"hash/maphash"
	"math/bits"
)

// A keySet finds the row that has a key of a unique column. It is a hash table
// with linear probing that holds no keys, since the rows have them. Rows
// whose key is nil are left out.
type keySet[R any] struct {
	rows  *rowSet[R]
	key   func(*R) Key
	seed  maphash.Seed
	slots []keySlot // a power of two of them, at most three quarters used
	count int
}

type keySlot struct {
	hash uint64
	id   int64 // 0 if the slot is free
}

const leastSlots = 8

func newKeySet[R any](rows *rowSet[R], key func(*R) Key) *keySet[R] {
	return &keySet[R]{rows: rows, key: key, seed: maphash.MakeSeed(), slots: make([]keySlot, leastSlots)}
}

func (s *keySet[R]) hash(k *Key) uint64 {
	if k.kind == textKey {
		return maphash.String(s.seed, k.text)
	}
	return maphash.Comparable(s.seed, k.num)
}

func (s *keySet[R]) mask() uint64 { return uint64(len(s.slots) - 1) }

// find returns the row that has k, or nil.
func (s *keySet[R]) find(k Key) (int64, *R) {
	hash, mask := s.hash(&k), s.mask()
	for i := hash & mask; s.slots[i].id != 0; i = (i + 1) & mask {
		if slot := s.slots[i]; slot.hash == hash {
			if row := s.rows.find(slot.id); s.key(row) == k {
				return slot.id, row
			}
		}
	}
	return 0, nil
}

// taken reports whether some row already has k.
func (s *keySet[R]) taken(k Key) bool {
	id, _ := s.find(k)
	return id != 0
}

func (s *keySet[R]) add(id int64, row *R) {
	key := s.key(row)
	if key.kind == nilKey {
		return
	}
	if s.count++; s.count*4 > len(s.slots)*3 {
		s.resize(s.count)
	}
	s.place(keySlot{s.hash(&key), id})
}

func (s *keySet[R]) place(slot keySlot) {
	mask := s.mask()
	i := slot.hash & mask
	for s.slots[i].id != 0 {
		i = (i + 1) & mask
	}
	s.slots[i] = slot
}

func (s *keySet[R]) remove(id int64, row *R) {
	key, mask := s.key(row), s.mask()
	if key.kind == nilKey {
		return
	}
	hole := s.hash(&key) & mask
	for s.slots[hole].id != id {
		hole = (hole + 1) & mask
	}
	// Close the hole with each later slot whose probe passes through it.
	for i := (hole + 1) & mask; s.slots[i].id != 0; i = (i + 1) & mask {
		if (i-s.slots[i].hash)&mask >= (i-hole)&mask {
			s.slots[hole], hole = s.slots[i], i
		}
	}
	s.slots[hole] = keySlot{}
	if s.count--; len(s.slots) > 64 && s.count*8 < len(s.slots) {
		s.resize(2 * s.count)
	}
}

// resize makes room for count keys.
func (s *keySet[R]) resize(count int) {
	old := s.slots
	s.slots = make([]keySlot, max(leastSlots, 1<<bits.Len(uint(count*4/3))))
	clear(s.slots) // a fresh page that is read before it is written faults twice
	for _, slot := range old {
		if slot.id != 0 {
			s.place(slot)
		}
	}
}

// fill adds every row, or stops and reports false if two share a key.
func (s *keySet[R]) fill() bool {
	s.resize(s.rows.count)
	for id, row := range walk[int64](s.rows, 0) {
		if s.taken(s.key(row)) {
			return false
		}
		s.add(id, row)
	}
	return true
}
