package json

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"wo/rt"
)

// maxDepth is how deeply arrays and objects may nest.
const maxDepth = 10000

func isDigit(b byte) bool      { return b-'0' <= 9 }
func startsNumber(b byte) bool { return b == '-' || isDigit(b) }

// fail gives up on the document. Nothing is left to read, which ends every loop.
func (d *Decoder) fail() Fit {
	d.failed, d.pos = true, len(d.text)
	return Misfit
}

// peek skips whitespace and returns the next byte, or 0 at the end.
func (d *Decoder) peek() byte {
	for ; d.pos < len(d.text); d.pos++ {
		if b := d.text[d.pos]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

func (d *Decoder) atEnd() bool {
	d.peek()
	return !d.failed && d.pos == len(d.text)
}

// accept consumes the next byte if it is a or b.
func (d *Decoder) accept(a, b byte) bool {
	ok := d.pos < len(d.text) && (d.text[d.pos] == a || d.text[d.pos] == b)
	if ok {
		d.pos++
	}
	return ok
}

func (d *Decoder) word(word string, fit Fit) Fit {
	if !strings.HasPrefix(d.text[d.pos:], word) {
		return d.fail()
	}
	d.pos += len(word)
	return fit
}

func (d *Decoder) open() Fit {
	if d.depth++; d.depth > maxDepth {
		return d.fail()
	}
	d.pos++
	d.opened = true
	return Fits
}

// next reads up to the next member of an array or object, or past closer.
func (d *Decoder) next(closer byte) bool {
	b, first := d.peek(), d.opened
	d.opened = false
	switch {
	case b == closer:
		d.pos++
		d.depth--
		return false
	case first && !d.failed:
		return true
	case b == ',':
		d.pos++
		return true
	}
	d.fail()
	return false
}

// key reads a key and its colon.
func (d *Decoder) key() string {
	if d.peek() == '"' {
		if key, _ := d.string(); d.peek() == ':' {
			d.pos++
			return key
		}
	}
	d.fail()
	return ""
}

func (d *Decoder) number() string {
	start := d.pos
	d.accept('-', '-')
	if !d.accept('0', '0') {
		d.digits()
	}
	if d.accept('.', '.') {
		d.digits()
	}
	if d.accept('e', 'E') {
		d.accept('+', '-')
		d.digits()
	}
	return d.text[start:d.pos]
}

func (d *Decoder) digits() {
	start := d.pos
	for d.pos < len(d.text) && isDigit(d.text[d.pos]) {
		d.pos++
	}
	if d.pos == start {
		d.fail()
	}
}

// string reads the string whose quote is next. It is a piece of the document,
// and shared is true, unless it has escapes.
func (d *Decoder) string() (s string, shared bool) {
	rest := d.text[d.pos+1:]
	n := plainPrefix(rest)
	if n < len(rest) && rest[n] == '"' {
		d.pos += n + 2
		return rest[:n], true
	}
	buf := make([]byte, 0, n+32)
	for ; n < len(rest); n = plainPrefix(rest) {
		buf = append(buf, rest[:n]...)
		if rest[n] == '"' {
			d.pos = len(d.text) - len(rest) + n + 1
			return rt.Freeze(buf), false
		}
		r, size := unescape(rest[n:])
		if size == 0 {
			break
		}
		buf, rest = utf8.AppendRune(buf, r), rest[n+size:]
	}
	d.fail()
	return "", false
}

// unescape reads the escape that s begins with; size is 0 if there is none. A
// lone surrogate comes back as it is, for UTF-8 to replace.
func unescape(s string) (r rune, size int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if utf16.IsSurrogate(r) {
		low, _ := codeUnit(s[6:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

// codeUnit reads the \uXXXX that s begins with.
func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}
