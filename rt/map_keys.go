package rt

import (
	"hash/maphash"
	"math"
	"math/bits"
)

// KeyRules serve the keys that Go's == does not match as the language does.
type KeyRules[K any] struct {
	Hash  func(K) uint64
	Equal func(a, b K) bool
	// Copy is set for keys that a program can change. A map copies those as they
	// come in and as they go out, so that its own stay as they were hashed.
	Copy func(K) K
}

var (
	floatKeys         = &KeyRules[float64]{Hash: HashFloat, Equal: SameFloat}
	optionalFloatKeys = &KeyRules[Opt[float64]]{
		Hash:  func(k Opt[float64]) uint64 { return HashFloat(k.Val) },
		Equal: SameOptionalFloat,
	}
)

// NewMap returns an empty map, for any keys but those that compare by content.
func NewMap[K comparable, V any]() *Map[K, V] {
	m := new(Map[K, V])
	switch rules := any(&m.rules).(type) {
	case **KeyRules[string]:
		m.textKeys = true
	case **KeyRules[float64]:
		*rules = floatKeys
	case **KeyRules[Opt[float64]]:
		*rules = optionalFloatKeys
	}
	return m
}

// NewMapBy returns an empty map whose keys follow rules.
func NewMapBy[K comparable, V any](rules *KeyRules[K]) *Map[K, V] { return &Map[K, V]{rules: rules} }

// detached returns k in a form that shares nothing changeable with it.
func (m *Map[K, V]) detached(k K) K {
	if m.rules != nil && m.rules.Copy != nil {
		return m.rules.Copy(k)
	}
	return k
}

// findByRules is [Map.find] for a map with rules, which are kept out of the loops there.
func (m *Map[K, V]) findByRules(k K) (offset int, hash uint32) {
	if m.index == nil {
		for i := range m.entries {
			if e := &m.entries[i]; e.hash != 0 && m.rules.Equal(e.key, k) {
				return i, unhashed
			}
		}
		return absent, unhashed
	}
	hash, mask := m.hash(k), uint32(len(m.index)-1)
	for at := hash; m.index[at&mask] != emptyCell; at++ {
		if cell := m.index[at&mask]; cell^hash <= mask && cell != vacatedCell && m.rules.Equal(m.entries[cell&mask-1].key, k) {
			return int(cell&mask - 1), hash
		}
	}
	return absent, hash
}

// SameFloat is == for keys, among which NaN is itself, or its entry could never be found.
func SameFloat(a, b float64) bool { return a == b || a != a && b != b }

// SameOptionalFloat is [SameFloat] for optionals.
func SameOptionalFloat(a, b Opt[float64]) bool { return a.OK == b.OK && SameFloat(a.Val, b.Val) }

// HashFloat agrees with [SameFloat].
func HashFloat(x float64) uint64 {
	if x == 0 || x != x {
		return 0
	}
	return Hash(math.Float64bits(x))
}

// Hash agrees with Go's ==.
func Hash[T comparable](v T) uint64 {
	if n, ok := any(v).(int64); ok { // the commonest key, for which this is quicker
		return hashWord(uint64(n))
	}
	return maphash.Comparable(hashSeed, v)
}

// Mix makes one hash of several, whose order counts.
func Mix(hashes ...uint64) (mixed uint64) {
	for _, h := range hashes {
		hi, lo := bits.Mul64(mixed^h^wordSeed, golden)
		mixed = hi ^ lo
	}
	return mixed
}

// HashBudget is how many parts are hashed of a key that can hold itself. Each part
// spends one and shares the rest evenly among its own, which ends on a cycle, and
// depends only on what == looks at.
const HashBudget = 1 << 12
