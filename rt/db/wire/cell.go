package wire

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"strings"
)

// A start reads little but cells that hold one plain value. The functions here do that
// without a [Reader], and report whether the cell was just such a value.

// IntIn reads an Int or a case number.
func IntIn[V ~int64](cell []byte, _ *Texts) (_ V, ok bool) {
	n, size := binary.Uvarint(cell)
	return V(unzigzag(n)), size > 0 && size == len(cell)
}

// BoolIn reads a Bool.
func BoolIn(cell []byte, _ *Texts) (_, ok bool) {
	n, ok := IntIn[int64](cell, nil)
	return n != 0, ok
}

// FloatIn reads a Float.
func FloatIn(cell []byte, _ *Texts) (_ float64, ok bool) {
	if len(cell) != 8 {
		return 0, false
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(cell)), true
}

// TextIn reads a Text.
func TextIn(cell []byte, texts *Texts) (_ string, ok bool) {
	length, size := binary.Uvarint(cell)
	if size <= 0 || length != uint64(len(cell)-size) {
		return "", false
	}
	return texts.Of(cell[size:]), true
}

// A Slab packs the short texts of a table end to end. That saves an allocation for each, and
// keeps those of a row together. Any one of them keeps a kilobyte alive.
type Slab struct{ texts strings.Builder }

func (s *Slab) add(b []byte) string {
	const size = 1024
	if s.texts.Cap()-s.texts.Len() < len(b) {
		s.texts.Reset()
		s.texts.Grow(size)
	}
	s.texts.Write(b)
	return s.texts.String()[s.texts.Len()-len(b):]
}

// Texts makes those of one column. While they often repeat, equal ones share their bytes.
type Texts struct {
	Slab *Slab

	recent        *[recentTexts]string // by hash; nil for a few texts, and once too few repeat
	count, shared int
}

const recentTexts = 4096

var seed = maphash.MakeSeed()

// Of returns a copy of b, which is allocated alone if t is nil.
func (t *Texts) Of(b []byte) string {
	const longest = 64
	if t == nil || len(b) <= 1 || len(b) > longest {
		return string(b)
	}
	if t.count++; t.count == recentTexts {
		t.recent = new([recentTexts]string)
	} else if t.count%(4*recentTexts) == 0 && t.shared < t.count/4 {
		t.recent = nil
	}
	if t.recent == nil {
		return t.Slab.add(b)
	}
	text := &t.recent[maphash.Bytes(seed, b)%recentTexts]
	if *text == string(b) {
		t.shared++
	} else {
		*text = t.Slab.add(b)
	}
	return *text
}
