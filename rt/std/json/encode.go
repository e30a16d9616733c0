// Package json is the standard module json, and has its rules of what fits. It
// knows no program types: each back end walks those, and calls it for each part.
package json

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"wo/rt"
)

// An Encoder collects one document. Its user writes the punctuation with Raw.
type Encoder struct {
	Task *rt.Task // for reading rows
	At   rt.Site

	buf     []byte
	depth   int
	isExact bool // see EncodePayload
}

var encoders = sync.Pool{New: func() any { return new(Encoder) }}

// keptBuffer is the largest buffer that is kept for another document.
const keptBuffer = 1 << 20

// Encode returns the document that encode writes for v.
func Encode[T any](t *rt.Task, v T, encode func(*Encoder, T), at rt.Site) string {
	e := encoders.Get().(*Encoder)
	e.Task, e.At = t, at
	encode(e, v)
	return e.finish()
}

func (e *Encoder) finish() string {
	if cap(e.buf) > keptBuffer {
		return rt.Freeze(e.buf)
	}
	document := string(e.buf)
	*e = Encoder{buf: e.buf[:0]}
	encoders.Put(e)
	return document
}

// extend takes the result of appending to the buffer. Storing only its length, if
// it has not moved, spares the collector's write barrier.
func (e *Encoder) extend(buf []byte) {
	if cap(buf) == cap(e.buf) {
		e.buf = e.buf[:len(buf)]
	} else {
		e.buf = buf
	}
}

// Raw writes s as it is.
func (e *Encoder) Raw(s string) { e.extend(append(e.buf, s...)) }

// Null writes null.
func (e *Encoder) Null() { e.Raw("null") }

// Int writes n.
func (e *Encoder) Int(n int64) { e.extend(strconv.AppendInt(e.buf, n, 10)) }

// Bool writes b.
func (e *Encoder) Bool(b bool) { e.extend(strconv.AppendBool(e.buf, b)) }

// Float writes x, or null if it is not finite.
func (e *Encoder) Float(x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		if e.isExact {
			panic(rt.BadValue(e.At, "a job cannot hold the Float %s, which JSON lacks", rt.FloatToText(x)))
		}
		e.Null()
		return
	}
	e.extend(rt.AppendFloat(e.buf, x))
}

// Bytes writes b as a string in base 64.
func (e *Encoder) Bytes(b string) {
	e.extend(append(base64.StdEncoding.AppendEncode(append(e.buf, '"'), rt.View(b)), '"'))
}

// Text writes s as a string, escaping only what JSON forbids.
func (e *Encoder) Text(s string) { e.extend(appendString(e.buf, s, !e.isExact)) }

// appendString mends the bytes that are no UTF-8, if s is unchecked.
func appendString(buf []byte, s string, unchecked bool) []byte {
	buf = append(buf, '"')
	for {
		n := plainPrefix(s, unchecked)
		buf = append(buf, s[:n]...)
		switch {
		case n == len(s):
			return append(buf, '"')
		case s[n] >= utf8.RuneSelf:
			s, unchecked = wellFormed(s[n:]), false
		default:
			buf, s = appendEscape(buf, s[n]), s[n+1:]
		}
	}
}

// wellFormed puts U+FFFD for each byte that is not part of a character.
func wellFormed(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.Map(func(r rune) rune { return r }, s)
}

// Value writes a json.Value. Any Text converts to one, so it is checked here.
// The empty one, which is the type's zero, is null.
func (e *Encoder) Value(v string) {
	s := scan(cmp.Or(v, "null"))
	if s.skip(); !s.finish() {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "json.Value " + s.failure(), At: e.At})
	}
	e.Raw(wellFormed(s.text))
}

// Function traps, for a function value that an interface was hiding.
func (e *Encoder) Function() {
	panic(&rt.Trap{Code: rt.Bounds, Msg: "a function cannot be in JSON", At: e.At})
}

func appendEscape(buf []byte, b byte) []byte {
	const hex = "0123456789abcdef"
	switch b {
	case '"', '\\':
		return append(buf, '\\', b)
	case '\b', '\t', '\n', '\f', '\r':
		return append(buf, '\\', "btn_fr"[b-'\b'])
	}
	return append(buf, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
}

// plainPrefix returns how many leading bytes of s stand for themselves in a
// JSON string: all but quotes, backslashes and control bytes. With onlyASCII, it
// stops at other bytes too.
func plainPrefix(s string, onlyASCII bool) (n int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var barred uint64
	if onlyASCII {
		barred = highs
	}
	for last := len(s) - 8; last >= 0 && n < len(s); n += 8 {
		n = min(n, last) // the last word overlaps the one before
		// Subtracting sets the high bit of the first byte that is too small for it.
		w := binary.LittleEndian.Uint64(rt.View(s)[n:])
		special := (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)
		if special = special&highs&^w | w&barred; special != 0 {
			return n + bits.TrailingZeros64(special)/8
		}
	}
	for n < len(s) && s[n] >= ' ' && s[n] != '"' && s[n] != '\\' && s[n]&byte(barred) == 0 {
		n++
	}
	return n
}

// Enter comes before a value of a recursive type, so that a cycle traps.
func (e *Encoder) Enter() {
	e.depth++
	rt.CheckDepth(e.depth, e.At)
}

// Leave comes after the value that Enter came before.
func (e *Encoder) Leave() { e.depth-- }

// KeyStart comes before a map's key, and returns the argument for KeyEnd.
func (e *Encoder) KeyStart() int { return len(e.buf) }

// KeyEnd makes a string of the key, unless it is one, and writes the colon.
func (e *Encoder) KeyEnd(start int) {
	if key := e.buf[start:]; len(key) == 0 || key[0] != '"' {
		text := string(key)
		e.buf = e.buf[:start]
		e.Text(text)
	}
	e.extend(append(e.buf, ':'))
}
