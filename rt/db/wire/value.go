// Package wire is the byte encoding of stored values, rows and operations.
//
//	Int, case number  zigzag varint
//	Float             8 bytes, little-endian
//	Bool, presence    one byte, 0 or 1
//	Text, Bytes       length as an unsigned varint, then the bytes
//	row               cells; a cell is a length, then one value or nothing
//
// Cells carry their length so that rows can be patched without their types.
// Empty cells at the end of a row may be left out.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// ErrMalformed reports bytes that no writer of this encoding produces.
var ErrMalformed = errors.New("malformed data")

// AppendInt appends an Int or a case number.
func AppendInt(b []byte, n int64) []byte { return binary.AppendVarint(b, n) }

// AppendLen appends a length or a count.
func AppendLen(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// AppendFloat appends x bit for bit.
func AppendFloat(b []byte, x float64) []byte {
	return binary.LittleEndian.AppendUint64(b, math.Float64bits(x))
}

// AppendBool appends a Bool or the presence of an optional.
func AppendBool(b []byte, ok bool) []byte {
	if ok {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendText appends s after its length.
func AppendText[S string | []byte](b []byte, s S) []byte {
	return append(AppendLen(b, len(s)), s...)
}

// OpenSpan leaves room for the length of what is appended next. Most spans are
// short, so it guesses one byte and [CloseSpan] makes more room if need be.
func OpenSpan(b []byte) (_ []byte, start int) { return append(b, 0), len(b) + 1 }

// CloseSpan fills in the length of b[start:].
func CloseSpan(b []byte, start int) []byte {
	n := len(b) - start
	if n >= 0x80 {
		return widenSpan(b, start)
	}
	b[start-1] = byte(n)
	return b
}

func widenSpan(b []byte, start int) []byte {
	var room [binary.MaxVarintLen64]byte
	return slices.Replace(b, start-1, start, AppendLen(room[:0], len(b)-start)...)
}

// A Reader takes values off the front of Data. Once it has met malformed bytes
// it returns zeros, so that callers need check only at the end.
type Reader struct {
	Data      []byte
	Malformed bool
}

// Fail marks the data as malformed.
func (r *Reader) Fail() { r.Data, r.Malformed = nil, true }

// Finish reports whether the data was well formed and is used up.
func (r *Reader) Finish() error {
	if r.Malformed || len(r.Data) > 0 {
		return ErrMalformed
	}
	return nil
}

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	if data := r.Data; len(data) > 0 && data[0] < 0x80 {
		r.Data = data[1:]
		return uint64(data[0])
	}
	n, size := binary.Uvarint(r.Data)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.Data = r.Data[size:]
	return n
}

// Int reads an Int or a case number.
func (r *Reader) Int() int64 { return unzigzag(r.Uint()) }

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// Len reads a length or a count.
func (r *Reader) Len() int {
	n := r.Uint()
	if n > math.MaxInt32 {
		r.Fail()
		return 0
	}
	return int(n)
}

// Bool reads a Bool or the presence of an optional.
func (r *Reader) Bool() bool { return r.Uint() != 0 }

// Float reads a Float.
func (r *Reader) Float() float64 {
	if len(r.Data) < 8 {
		r.Fail()
		return 0
	}
	bits := binary.LittleEndian.Uint64(r.Data)
	r.Data = r.Data[8:]
	return math.Float64frombits(bits)
}

// Span reads a length and returns that many bytes, without copying them.
func (r *Reader) Span() []byte {
	if data := r.Data; len(data) > 0 && int(data[0]) < min(0x80, len(data)) { // most are short, and loading reads little else
		end := 1 + int(data[0])
		r.Data = data[end:]
		return data[1:end:end]
	}
	n := r.Uint()
	if n > uint64(len(r.Data)) {
		r.Fail()
		return nil
	}
	span := r.Data[:n:n]
	r.Data = r.Data[n:]
	return span
}

// Text reads a Text.
func (r *Reader) Text() string { return string(r.Span()) }

// Cells appends the cells of row to cells.
func Cells(cells [][]byte, row []byte) ([][]byte, error) {
	r := Reader{Data: row}
	for len(r.Data) > 0 {
		cells = append(cells, r.Span())
	}
	return cells, r.Finish()
}

// AppendRow appends the row made of cells.
func AppendRow(b []byte, cells [][]byte) []byte {
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	for _, cell := range cells {
		b = AppendText(b, cell)
	}
	return b
}
