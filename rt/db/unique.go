package db

import (
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"

	"wo/rt/db/cow"
)

// A keySet finds the row that has a key of a unique column. It holds no keys,
// since the rows have them. Rows whose key is nil are left out.
type keySet[R any] struct {
	rows *rowSet[R]
	key  func(*R) Key
	hasher
	ids  cow.Map[uint32]
	wide cow.Map[int64] // the ids that are too large for that, in slots of twice the size
}

func newKeySet[R any](rows *rowSet[R], key func(*R) Key) *keySet[R] {
	return &keySet[R]{rows: rows, key: key, hasher: hasher{maphash.MakeSeed(), rand.Uint64()}}
}

func (s *keySet[R]) fork(rows *rowSet[R]) *keySet[R] {
	return &keySet[R]{rows, s.key, s.hasher, s.ids.Fork(), s.wide.Fork()}
}

func (s *keySet[R]) size() int { return s.ids.Len() + s.wide.Len() }

// resizes reports whether one row more, or one fewer, may move all the others.
func (s *keySet[R]) resizes(growth int) bool {
	return s.ids.Resizes(growth) || s.wide.Len() > 0 && s.wide.Resizes(growth)
}

// A hasher is seeded at random, so that nobody can choose keys that collide.
type hasher struct {
	seed maphash.Seed
	salt uint64
}

func (h *hasher) hash(k *Key) uint32 {
	if k.kind == textKey {
		return uint32(maphash.String(h.seed, k.text))
	}
	// These are the two multiplications of Go's own hash, which maphash reaches through three calls.
	const odd1, odd2 = 0xA0761D6478BD642F, 0xE7037ED1A0B428DB
	hi, lo := bits.Mul64(uint64(k.num)^h.salt, uint64(k.num)^odd1)
	hi, lo = bits.Mul64(hi^lo, odd2)
	return uint32(hi ^ lo)
}

// find returns the row that has k, or 0 and nil. It spares Map.Find's calls.
func (s *keySet[R]) find(k Key) (int64, *R) {
	wanted := s.hash(&k)
	for i := wanted; ; i++ {
		hash, id := s.ids.Probe(i)
		if id == 0 {
			break
		}
		if hash == wanted {
			if row := s.rows.find(int64(id)); s.key(row) == k {
				return int64(id), row
			}
		}
	}
	if s.wide.Len() == 0 {
		return 0, nil
	}
	id := s.wide.Find(wanted, func(id int64) bool { return s.key(s.rows.find(id)) == k })
	return id, s.rows.find(id)
}

// taken reports whether some row already has k.
func (s *keySet[R]) taken(k Key) bool {
	id, _ := s.find(k)
	return id != 0
}

func (s *keySet[R]) add(id int64, row *R) {
	switch key := s.key(row); {
	case key.kind == nilKey:
	case id <= math.MaxUint32:
		s.ids.Add(s.hash(&key), uint32(id), s.rows.clock)
	default:
		s.wide.Add(s.hash(&key), id, s.rows.clock)
	}
}

func (s *keySet[R]) remove(id int64, row *R) {
	switch key := s.key(row); {
	case key.kind == nilKey:
	case id <= math.MaxUint32:
		s.ids.Remove(s.hash(&key), uint32(id), s.rows.clock)
	default:
		s.wide.Remove(s.hash(&key), id, s.rows.clock)
	}
}

// fill adds every row, or stops and reports false if two share a key.
func (s *keySet[R]) fill() bool {
	s.ids.Reserve(s.rows.count, s.rows.clock)
	for run := s.rows.after(0); run.next(); {
		var hashes [pageSize]uint32
		var isNil uint64
		for i := range run.rows {
			key := s.key(&run.rows[i])
			if hashes[i] = s.hash(&key); key.kind == nilKey {
				isNil |= 1 << i
			}
		}
		s.ids.Warm(hashes[:len(run.rows)])
		for i := range run.rows {
			switch id, row := run.first+int64(i), &run.rows[i]; {
			case isNil&(1<<i) != 0:
			case id <= math.MaxUint32 && s.ids.AddFirst(hashes[i], uint32(id)):
			case s.taken(s.key(row)):
				return false
			default:
				s.add(id, row)
			}
		}
	}
	return true
}
