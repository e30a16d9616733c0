package db

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"wo/rt"
)

// A Key is a value of a key type. The zero Key is nil.
type Key struct {
	kind keyKind
	num  int64
	text string
}

type keyKind uint8

const (
	nilKey keyKind = iota
	intKey
	floatKey
	textKey
	nanKey
)

// IntKey returns the key of a number, a handle or a bare variant.
func IntKey[V ~int64](v V) Key { return Key{kind: intKey, num: int64(v)} }

// BoolKey returns the key of b, which is that of 0 or 1.
func BoolKey(b bool) Key {
	if b {
		return Key{kind: intKey, num: 1}
	}
	return Key{kind: intKey}
}

// FloatKey returns the key of x. Both zeros are one key, and so are all NaNs.
func FloatKey(x float64) Key {
	switch {
	case math.IsNaN(x):
		return Key{kind: nanKey}
	case x < 0:
		return Key{kind: floatKey, num: int64(^math.Float64bits(x))}
	}
	return Key{kind: floatKey, num: int64(math.Float64bits(x) | 1<<63)}
}

// TextKey returns the key of s.
func TextKey(s string) Key { return Key{kind: textKey, text: s} }

// OptKey returns the key of an optional.
func OptKey[V any](o rt.Opt[V], key func(V) Key) Key {
	if !o.OK {
		return Key{}
	}
	return key(o.Val)
}

// ordered reports whether < and > can hold between k and anything.
func (k Key) ordered() bool { return k.kind != nilKey && k.kind != nanKey }

// compare is key order, for two keys of one column.
func (k *Key) compare(other *Key) int {
	switch {
	case k.kind != other.kind:
		return cmp.Compare(k.kind, other.kind)
	case k.kind == intKey:
		return cmp.Compare(k.num, other.num)
	case k.kind == textKey:
		return strings.Compare(k.text, other.text)
	}
	return cmp.Compare(uint64(k.num), uint64(other.num))
}

// abbreviated returns a number that is lower only for a lower key of the same column.
func (k *Key) abbreviated() uint64 {
	switch k.kind {
	case intKey:
		return uint64(k.num) ^ 1<<63
	case textKey:
		var head [8]byte
		copy(head[:], k.text)
		return binary.BigEndian.Uint64(head[:])
	case nanKey:
		return math.MaxUint64
	}
	return uint64(k.num)
}

// In an index, each column of a key starts with one of these bytes.
const (
	tagNil     = 0x01
	tagOrdered = 0x02 // starts no key, and precedes all but nil
	tagInt     = 0x20 // the tags around it give the sign and the length
	tagFloat   = 0x30
	tagText    = 0x40
	tagNaN     = 0xFE
	tagEnd     = 0xFF // starts no key, and follows all
)

// appendKey appends k so that bytes compare as keys do and none is a prefix of
// another. Small numbers are short, which keeps composite keys inline in the tree.
func appendKey(b []byte, k *Key) []byte {
	switch k.kind {
	case intKey:
		sign := k.num >> 63
		size := (bits.Len64(uint64(k.num^sign)) + 7) / 8
		end := len(b) + 1 + size
		b = append(b, byte(tagInt+(int64(size)^sign)))
		return binary.BigEndian.AppendUint64(b, uint64(k.num)<<(64-8*size))[:end]
	case floatKey:
		return binary.BigEndian.AppendUint64(append(b, tagFloat), uint64(k.num))
	case textKey:
		b = append(b, tagText)
		plain := 0
		for i := range len(k.text) {
			if c := k.text[i]; c <= 1 { // 0 ends the text, so 0 and 1 are escaped
				b = append(append(b, k.text[plain:i]...), 1, c+1)
				plain = i + 1
			}
		}
		return append(append(b, k.text[plain:]...), 0)
	case nanKey:
		return append(b, tagNaN)
	}
	return append(b, tagNil)
}

func appendAll(b []byte, keys []Key) []byte {
	for i := range keys {
		b = appendKey(b, &keys[i])
	}
	return b
}

// A Range selects and orders rows of an index, with the meaning of `where`: nil
// equals nil, NaN equals nothing, and neither lies within any bound. The zero
// Range is every row in id order.
type Range struct {
	Equal      []Key // fixes the leading columns
	Low, High  Bound // limit the next column
	SortBy     int   // how many columns after Equal give the order; ties come by ascending id
	Descending bool  // reverses the order of those columns
	Wanted     int64 // as in a [Selection]
}

// A Bound is one end of a range. The zero Bound is no limit.
type Bound struct {
	key           Key
	set, excluded bool
	pastNil       bool
}

// PastNil returns the low bound that admits every key but nil, a NaN too.
func PastNil() Bound { return Bound{pastNil: true} }

// Including returns the bound that admits k.
func Including(k Key) Bound { return Bound{key: k, set: true} }

// Excluding returns the bound that stops short of k.
func Excluding(k Key) Bound { return Bound{key: k, set: true, excluded: true} }

// limits appends to low and high the bytes between which r's keys lie, the
// former included. It reports false if r can match nothing.
func (r *Range) limits(low, high []byte) (_, _ []byte, ok bool) {
	for i := range r.Equal {
		if r.Equal[i].kind == nanKey {
			return nil, nil, false
		}
		low = appendKey(low, &r.Equal[i])
	}
	high = append(high, low...)
	if !r.Low.set && !r.High.set {
		if r.Low.pastNil {
			low = append(low, tagOrdered)
		}
		return low, append(high, tagEnd), true
	}
	if r.Low.set && !r.Low.key.ordered() || r.High.set && !r.High.key.ordered() {
		return nil, nil, false
	}
	return r.Low.append(low, tagOrdered, r.Low.excluded), r.High.append(high, tagNaN, !r.High.excluded), true
}

// admits reports whether k is on the side of b that the sign of side gives.
func (b *Bound) admits(k *Key, side int) bool {
	if !b.set {
		return !b.pastNil || k.kind != nilKey
	}
	order := side * k.compare(&b.key)
	return k.ordered() && b.key.ordered() && (order > 0 || order == 0 && !b.excluded)
}

// append appends the bytes that lie just before b's key, or just past it.
func (b *Bound) append(to []byte, unlimited byte, past bool) []byte {
	if !b.set {
		return append(to, unlimited)
	}
	if to = appendKey(to, &b.key); past {
		return append(to, tagEnd)
	}
	return to
}
