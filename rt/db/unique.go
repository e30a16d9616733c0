package db

import (
	"hash/maphash"

	"wo/rt/db/cow"
)

// A keySet finds the row that has a key of a unique column. It holds no keys,
// since the rows have them. Rows whose key is nil are left out.
type keySet[R any] struct {
	rows *rowSet[R]
	key  func(*R) Key
	seed maphash.Seed
	ids  cow.Map[int64]
}

func newKeySet[R any](rows *rowSet[R], key func(*R) Key) *keySet[R] {
	return &keySet[R]{rows: rows, key: key, seed: maphash.MakeSeed()}
}

func (k *Key) hash(seed maphash.Seed) uint64 {
	if k.kind == textKey {
		return maphash.String(seed, k.text)
	}
	return maphash.Comparable(seed, k.num)
}

// find returns the row that has k, or 0 and nil. It spares Map.Find's calls.
func (s *keySet[R]) find(k Key) (int64, *R) {
	wanted := k.hash(s.seed)
	for i := wanted; ; i++ {
		hash, id := s.ids.Probe(i)
		if id == 0 {
			return 0, nil
		}
		if hash == wanted {
			if row := s.rows.find(id); s.key(row) == k {
				return id, row
			}
		}
	}
}

// taken reports whether some row already has k.
func (s *keySet[R]) taken(k Key) bool {
	id, _ := s.find(k)
	return id != 0
}

func (s *keySet[R]) add(id int64, row *R) {
	if key := s.key(row); key.kind != nilKey {
		s.ids.Add(key.hash(s.seed), id, s.rows.clock)
	}
}

func (s *keySet[R]) remove(id int64, row *R) {
	if key := s.key(row); key.kind != nilKey {
		s.ids.Remove(key.hash(s.seed), id, s.rows.clock)
	}
}

// fill adds every row, or stops and reports false if two share a key.
func (s *keySet[R]) fill() bool {
	s.ids.Reserve(s.rows.count)
	for id, row := range walk[int64](s.rows, 0) {
		if s.taken(s.key(row)) {
			return false
		}
		s.add(id, row)
	}
	return true
}
