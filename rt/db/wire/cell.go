package wire

import (
	"encoding/binary"
	"math"
	"strings"
)

// A start reads little but cells that hold one plain value. The functions here do that
// without a [Reader], and report whether the cell was just such a value.

// IntIn reads an Int or a case number.
func IntIn[V ~int64](cell []byte, _ *Slab) (_ V, ok bool) {
	n, size := binary.Uvarint(cell)
	return V(unzigzag(n)), size > 0 && size == len(cell)
}

// BoolIn reads a Bool.
func BoolIn(cell []byte, _ *Slab) (_, ok bool) {
	n, ok := IntIn[int64](cell, nil)
	return n != 0, ok
}

// FloatIn reads a Float.
func FloatIn(cell []byte, _ *Slab) (_ float64, ok bool) {
	if len(cell) != 8 {
		return 0, false
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(cell)), true
}

// TextIn reads a Text into a slab.
func TextIn(cell []byte, slab *Slab) (_ string, ok bool) {
	length, size := binary.Uvarint(cell)
	if size <= 0 || length != uint64(len(cell)-size) {
		return "", false
	}
	return slab.Text(cell[size:]), true
}

// A Slab packs short texts end to end, which saves an allocation for each, and its rounding.
// Any one of them keeps a kilobyte alive, so it is for texts that will mostly live equally long.
type Slab struct{ texts strings.Builder }

// Text returns a copy of b. A nil slab allocates it alone.
func (s *Slab) Text(b []byte) string {
	const longest, size = 64, 1024
	if s == nil || len(b) <= 1 || len(b) > longest {
		return string(b)
	}
	if s.texts.Cap()-s.texts.Len() < len(b) {
		s.texts.Reset()
		s.texts.Grow(size)
	}
	s.texts.Write(b)
	return s.texts.String()[s.texts.Len()-len(b):]
}
