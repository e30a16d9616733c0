package rt

import (
	"hash/maphash"
	"math"
	"math/bits"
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

// absent is the offset of a key that a map lacks.
const absent = -1

// find returns the offset of k's entry, and the hash of k.
func (m *Map[K, V]) find(k K) (offset int, hash uint32) {
	if m.rules != nil {
		return m.findByRules(k)
	}
	entries, index := m.entries, m.index
	if index == nil {
		for i := range entries {
			if e := &entries[i]; e.key == k && e.hash != 0 {
				return i, unhashed
			}
		}
		return absent, unhashed
	}
	hash, mask := narrowHash(Hash(k)), uint32(len(index)-1)
	for at := hash; index[at&mask] != emptyCell; at++ {
		if cell := index[at&mask]; cell^hash <= mask && cell != vacatedCell && entries[cell&mask-1].key == k {
			return int(cell&mask - 1), hash
		}
	}
	return absent, hash
}

func (m *Map[K, V]) hash(k K) uint32 {
	if m.rules != nil {
		return narrowHash(hashWord(m.rules.Hash(k)))
	}
	return narrowHash(Hash(k))
}

const golden = 0x9e3779b97f4a7c15

// hashWord folds two 128-bit products, after which every bit depends on all of w.
func hashWord(w uint64) uint64 {
	hi, lo := bits.Mul64(w^wordSeed, golden)
	hi, lo = bits.Mul64(hi^lo, golden)
	return hi ^ lo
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
