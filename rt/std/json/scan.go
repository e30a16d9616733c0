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

// A scanner reads the syntax of RFC 8259.
type scanner struct {
	text     string
	pos      int
	depth    int
	opened   bool // a bracket was the last thing read, so no comma is due
	failed   bool
	failedAt int
}

// scan ignores the byte order mark with which some editors begin a file.
func scan(text string) scanner { return scanner{text: strings.TrimPrefix(text, "\ufeff")} }

// fail gives up on the document. Nothing is left to read, which ends every loop.
func (s *scanner) fail() {
	if !s.failed {
		s.failed, s.failedAt, s.pos = true, s.pos, len(s.text)
	}
}

// peek skips whitespace and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.text); s.pos++ {
		if b := s.text[s.pos]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

// finish fails a document that goes on after its value, and reports whether it is valid.
func (s *scanner) finish() bool {
	if s.peek(); s.pos < len(s.text) {
		s.fail()
	}
	return !s.failed
}

// skip reads any value.
func (s *scanner) skip() {
	switch s.peek() {
	case '{':
		for s.open(); s.next('}'); s.skip() {
			s.skipString()
			s.colon()
		}
	case '[':
		for s.open(); s.next(']'); {
			s.skip()
		}
	case '"':
		s.skipString()
	case 't':
		s.word("true")
	case 'f':
		s.word("false")
	case 'n':
		s.word("null")
	default:
		s.number()
	}
}

// null reads the next value if that is null.
func (s *scanner) null() bool {
	if s.peek() != 'n' {
		return false
	}
	s.word("null")
	return true
}

// accept consumes the next byte if it is a or b.
func (s *scanner) accept(a, b byte) bool {
	ok := s.pos < len(s.text) && (s.text[s.pos] == a || s.text[s.pos] == b)
	if ok {
		s.pos++
	}
	return ok
}

func (s *scanner) word(word string) {
	if strings.HasPrefix(s.text[s.pos:], word) {
		s.pos += len(word)
	} else {
		s.fail()
	}
}

func (s *scanner) open() {
	if s.depth++; s.depth > maxDepth {
		s.fail()
		return
	}
	s.pos++
	s.opened = true
}

// next reads up to the next member of an array or object, or past closer.
func (s *scanner) next(closer byte) bool {
	b, first := s.peek(), s.opened
	s.opened = false
	switch {
	case b == closer:
		s.pos++
		s.depth--
		return false
	case first && !s.failed:
		return true
	case b == ',':
		s.pos++
		return true
	}
	s.fail()
	return false
}

// key reads a key and its colon.
func (s *scanner) key() string {
	if s.peek() != '"' {
		s.fail()
		return ""
	}
	key, _ := s.string()
	s.colon()
	return key
}

func (s *scanner) colon() {
	if s.peek() == ':' {
		s.pos++
	} else {
		s.fail()
	}
}

func (s *scanner) number() string {
	start := s.pos
	s.accept('-', '-')
	if !s.accept('0', '0') {
		s.digits()
	}
	if s.accept('.', '.') {
		s.digits()
	}
	if s.accept('e', 'E') {
		s.accept('+', '-')
		s.digits()
	}
	return s.text[start:s.pos]
}

func (s *scanner) digits() {
	start := s.pos
	for s.pos < len(s.text) && isDigit(s.text[s.pos]) {
		s.pos++
	}
	if s.pos == start {
		s.fail()
	}
}

// maxDigits is how many an Int can have.
const maxDigits = 19

// shortInteger reads the next number if it is written as most are: with no point,
// no exponent and too few digits to overflow.
func (s *scanner) shortInteger() (n int64, ok bool) {
	rest, negative := strings.CutPrefix(s.text[s.pos:], "-")
	size := 0
	for ; size < len(rest) && isDigit(rest[size]); size++ {
		n = n*10 + int64(rest[size]-'0')
	}
	goesOn := size < len(rest) && (rest[size] == '.' || rest[size] == 'e' || rest[size] == 'E')
	if goesOn || size == 0 || size >= maxDigits || size > 1 && rest[0] == '0' {
		return 0, false
	}
	s.pos = len(s.text) - len(rest) + size
	if negative {
		return -n, true
	}
	return n, true
}

// exactInteger gives the value of a number, without the rounding of a Float.
func exactInteger(number string) (n int64, whole, inRange bool) {
	unsigned := strings.TrimPrefix(number, "-")
	mantissa, exponent, _ := strings.Cut(strings.ToLower(unsigned), "e")
	integer, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(integer+fraction, "0")
	power, _ := strconv.ParseInt(exponent, 10, 48) // 0 if absent, and the limit if beyond it
	zeros := power + int64(len(integer)-len(digits))
	switch {
	case digits == "":
		return 0, true, true
	case zeros < 0 || zeros >= maxDigits:
		return 0, zeros > 0, false
	}
	n, err := strconv.ParseInt(number[:len(number)-len(unsigned)]+digits+strings.Repeat("0", int(zeros)), 10, 64)
	return n, true, err == nil
}

// string reads the string whose quote is next. It is a piece of the document,
// and shared is true, unless it has escapes.
func (s *scanner) string() (content string, shared bool) {
	rest := s.text[s.pos+1:]
	n := plainPrefix(rest, false)
	if n < len(rest) && rest[n] == '"' {
		s.pos += n + 2
		return rest[:n], true
	}
	buf := make([]byte, 0, n+32)
	for ; n < len(rest); n = plainPrefix(rest, false) {
		buf = append(buf, rest[:n]...)
		if rest[n] == '"' {
			s.pos = len(s.text) - len(rest) + n + 1
			return rt.Freeze(buf), false
		}
		r, size := unescape(rest[n:])
		if size == 0 {
			break
		}
		buf, rest = utf8.AppendRune(buf, r), rest[n+size:]
	}
	s.fail()
	return "", false
}

// skipString reads a string without making its content.
func (s *scanner) skipString() {
	if s.peek() == '"' {
		for at, size := s.pos+1, 1; size > 0; at += size {
			if at += plainPrefix(s.text[at:], false); at < len(s.text) && s.text[at] == '"' {
				s.pos = at + 1
				return
			}
			_, size = unescape(s.text[at:])
		}
	}
	s.fail()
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
