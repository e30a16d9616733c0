package json

import (
	"strconv"
	"strings"

	"wo/rt"
)

// Fit says how a value suits the type that was asked for.
type Fit uint8

// The fits.
const (
	Absent Fit = iota // no value, or null
	Fits
	Misfit
)

// A Decoder reads one document. Every reader consumes exactly one value,
// whatever it returns. Once the document is known to fail, readers give Misfit
// and the Next methods report the end.
type Decoder struct {
	Task *rt.Task // for evaluating defaults
	At   rt.Site

	// Calls is how deep the program is in a recursion that goes through defaults.
	Calls int

	text   string
	pos    int
	depth  int
	opened bool // a bracket was the last thing read, so no comma is due
	failed bool
}

// Decode returns what decode makes of text, or nil unless text is one valid
// object that fits.
func Decode[T any](t *rt.Task, text string, decode func(*Decoder) (*T, Fit), at rt.Site) *T {
	d := &Decoder{Task: t, At: at, text: text}
	if d.peek() != '{' {
		return nil
	}
	if v, fit := decode(d); fit == Fits && d.atEnd() {
		return v
	}
	return nil
}

// Int reads an integer.
func (d *Decoder) Int() (int64, Fit) {
	if !startsNumber(d.peek()) {
		return 0, d.Reject()
	}
	n, size, ok := leadingInteger(d.text[d.pos:])
	if !ok {
		return 0, d.fail()
	}
	// A fraction or an exponent fails the document, being what cannot follow a value.
	d.pos += size
	return n, Fits
}

// Float reads any number.
func (d *Decoder) Float() (float64, Fit) {
	if !startsNumber(d.peek()) {
		return 0, d.Reject()
	}
	number := d.number()
	if d.failed {
		return 0, Misfit
	}
	return rt.ParseFloat(number), Fits
}

// Bool reads true, false, 1 or 0.
func (d *Decoder) Bool() (bool, Fit) {
	switch d.peek() {
	case 't':
		return true, d.word("true", Fits)
	case 'f':
		return false, d.word("false", Fits)
	}
	n, fit := d.Position(2)
	return n == 1, fit
}

// Position reads the position of one of count variants.
func (d *Decoder) Position(count int64) (int64, Fit) {
	n, fit := d.Int()
	if fit == Fits && (n < 0 || n >= count) {
		return 0, Misfit
	}
	return n, fit
}

// Text reads a string.
func (d *Decoder) Text() (string, Fit) {
	if d.peek() != '"' {
		return "", d.Reject()
	}
	s, shared := d.string()
	if d.failed {
		return "", Misfit
	}
	if shared {
		s = d.detach(s)
	}
	return s, Fits
}

// Bytes reads a string in base 64.
func (d *Decoder) Bytes() (string, Fit) {
	if d.peek() != '"' {
		return "", d.Reject()
	}
	s, _ := d.string()
	if b := rt.Base64Decode(s); b.OK && !d.failed {
		return b.Val, Fits
	}
	return "", Misfit
}

// Value reads the source text of any value, null included.
func (d *Decoder) Value() (string, Fit) {
	d.peek()
	start := d.pos
	d.Skip()
	return d.detach(d.text[start:d.pos]), Fits
}

// detach keeps a small piece from holding a large document in memory.
func (d *Decoder) detach(piece string) string {
	if len(d.text) > 4*len(piece)+256 {
		return strings.Clone(piece)
	}
	return piece
}

// Reject reads a value that is not of the type wanted.
func (d *Decoder) Reject() Fit {
	switch b := d.peek(); {
	case b == 'n':
		return d.word("null", Absent)
	case startsNumber(b):
		d.Int() // even here, any other number fails the document
	default:
		d.Skip()
	}
	return Misfit
}

// Skip reads a value that nobody wants.
func (d *Decoder) Skip() {
	switch d.peek() {
	case '{':
		for d.open(); d.next('}'); d.Skip() {
			d.key()
		}
	case '[':
		for d.open(); d.next(']'); {
			d.Skip()
		}
	case '"':
		d.string()
	case 't':
		d.word("true", Fits)
	case 'f':
		d.word("false", Fits)
	case 'n':
		d.word("null", Absent)
	default:
		d.number()
	}
}

// Object starts on an object. If it fits, call NextKey until the end.
func (d *Decoder) Object() Fit {
	if d.peek() != '{' {
		return d.Reject()
	}
	return d.open()
}

// NextKey reads up to the object's next value, or past its end.
func (d *Decoder) NextKey() (key string, ok bool) {
	if !d.next('}') {
		return "", false
	}
	key = d.key()
	return key, !d.failed
}

// Array starts on an array. If it fits, call NextItem until the end.
func (d *Decoder) Array() Fit {
	if d.peek() != '[' {
		return d.Reject()
	}
	return d.open()
}

// NextItem reads up to the array's next item, or past its end.
func (d *Decoder) NextItem() bool { return d.next(']') }

// IntKey reads the key of a map whose keys are integers.
func IntKey(key string) (int64, bool) {
	if n, size, ok := leadingInteger(key); ok && size == len(key) {
		return n, true
	}
	return 0, false
}

// PositionKey reads a key that is the position of one of count variants.
func PositionKey(key string, count int64) (int64, bool) {
	n, ok := IntKey(key)
	return n, ok && 0 <= n && n < count
}

// BoolKey reads a key that is true or false.
func BoolKey(key string) (value, ok bool) { return key == "true", key == "true" || key == "false" }

// FloatKey reads a key that is any number.
func FloatKey(key string) (float64, bool) {
	d := Decoder{text: key}
	x, fit := d.Float()
	return x, fit == Fits && d.atEnd()
}

// BytesKey reads a key in base 64.
func BytesKey(key string) (string, bool) {
	b := rt.Base64Decode(key)
	return b.Val, b.OK
}

// leadingInteger reads the JSON integer that s begins with, if it fits an Int.
func leadingInteger(s string) (n int64, size int, ok bool) {
	sign := int64(1)
	if s != "" && s[0] == '-' {
		sign, size = -1, 1
	}
	start := size
	for ; size < len(s) && isDigit(s[size]); size++ {
		n = n*10 + int64(s[size]-'0')
	}
	switch digits := size - start; {
	case digits == 0, digits > 1 && s[start] == '0':
		return 0, 0, false
	case digits > 18: // n may have wrapped
		n, err := strconv.ParseInt(s[:size], 10, 64)
		return n, size, err == nil
	}
	return sign * n, size, true
}
