package rt

import (
	"hash/maphash"
	"math"
	"math/bits"
	"unsafe"
)

// A map's index is a table with linear probing, at most half full, whose length
// is a power of two. The low bits of a hash choose the first cell to try. A cell
// keeps the remaining bits, so that most mismatches never touch an entry, and
// below them the entry's offset plus one.
const (
	emptyCell   = 0
	vacatedCell = math.MaxUint32
)

// unhashed stands for the hash in a map that has no index. Real hashes are larger.
const unhashed = 1

// The seeds are random, so that nobody can choose keys that collide.
var (
	hashSeed = maphash.MakeSeed()
	wordSeed = maphash.String(hashSeed, "word")
)

// wordSize is the size of the keys that are hashed and compared as one machine
// word: numbers and objects. Tests for it are constant in each instance of Map.
// Where pointers are narrower nothing has this size, as a string would pass too.
const wordSize = 8 + 1024*(8-unsafe.Sizeof(uintptr(0)))

// find returns the entry of k or nil, and the hash of k.
func (m *Map[K, V]) find(k K) (*mapEntry[K, V], uint32) {
	if m.rules != nil {
		return m.findByRules(k)
	}
	entries, index := m.entries, m.index
	if index == nil {
		for i := range entries {
			e := &entries[i]
			if unsafe.Sizeof(k) == wordSize {
				if asWord(unsafe.Pointer(&e.key)) == asWord(unsafe.Pointer(&k)) && e.hash != 0 {
					return e, unhashed
				}
			} else if e.key == k && e.hash != 0 {
				return e, unhashed
			}
		}
		return nil, unhashed
	}

	var hash uint32
	if unsafe.Sizeof(k) == wordSize {
		hash = hashWord(asWord(unsafe.Pointer(&k)))
	} else {
		hash = m.hash(k)
	}
	mask := uint32(len(index) - 1)
	for at := hash; ; at++ {
		cell := index[at&mask]
		if cell == emptyCell {
			return nil, hash
		}
		if cell^hash > mask || cell == vacatedCell {
			continue
		}
		e := &entries[cell&mask-1]
		if unsafe.Sizeof(k) == wordSize {
			if asWord(unsafe.Pointer(&e.key)) == asWord(unsafe.Pointer(&k)) {
				return e, hash
			}
		} else if e.key == k {
			return e, hash
		}
	}
}

func (m *Map[K, V]) hash(k K) uint32 {
	switch {
	case m.rules != nil:
		return hashWord(m.rules.Hash(k))
	case unsafe.Sizeof(k) == wordSize:
		return hashWord(asWord(unsafe.Pointer(&k)))
	case m.textKeys:
		return narrowHash(maphash.String(hashSeed, *(*string)(unsafe.Pointer(&k))))
	}
	return narrowHash(maphash.Comparable(hashSeed, k))
}

func asWord(p unsafe.Pointer) uint64 { return *(*uint64)(p) }

const golden = 0x9e3779b97f4a7c15

// hashWord folds two 128-bit products, after which every bit depends on all of w.
func hashWord(w uint64) uint32 {
	hi, lo := bits.Mul64(w^wordSeed, golden)
	hi, lo = bits.Mul64(hi^lo, golden)
	return narrowHash(hi ^ lo)
}

func narrowHash(h uint64) uint32 { return max(uint32(h), unhashed+1) }

// reindex hashes the keys anew.
func (m *Map[K, V]) reindex() {
	clear(m.index)
	for i := range m.entries {
		if e := &m.entries[i]; e.hash != 0 {
			e.hash = m.hash(e.key)
			link(m.index, e.hash, i)
		}
	}
}

// link enters the entry at offset, whose key is not in index yet.
func link(index []uint32, hash uint32, offset int) {
	mask := uint32(len(index) - 1)
	at := hash & mask
	for index[at] != emptyCell && index[at] != vacatedCell {
		at = (at + 1) & mask
	}
	index[at] = hash&^mask | uint32(offset+1)
}

// unlink takes the entry at offset out of index.
func unlink(index []uint32, hash uint32, offset int) {
	mask := uint32(len(index) - 1)
	at := hash & mask
	for index[at]&mask != uint32(offset+1) {
		at = (at + 1) & mask
	}
	index[at] = vacatedCell
}

// offsetIn returns the i for which p is &items[i].
func offsetIn[T any](items []T, p *T) int {
	return int((uintptr(unsafe.Pointer(p)) - uintptr(unsafe.Pointer(&items[0]))) / unsafe.Sizeof(*p))
}
