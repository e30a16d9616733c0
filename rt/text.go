package rt

import (
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// isSpace reports whether b is whitespace, which is less than Go means by it.
func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\t' || b == '\n' || b == '\r') }

func isDigit(b byte) bool { return b-'0' <= 9 }

// Freeze turns b into Text without a copy. Nothing may change b afterwards.
func Freeze(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// View returns the bytes of s without a copy, for code that only reads them.
func View(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// ByteAt is byte_at.
func ByteAt(s string, i int64, at Site) int64 {
	if uint64(i) >= uint64(len(s)) {
		panic(&Trap{Code: Bounds, Msg: "byte index out of range", At: at})
	}
	return int64(s[i])
}

// CharOf is char_of.
func CharOf(b int64) string { return string([]byte{byte(b)}) }

// Substr is substr and bytes_slice.
func Substr(s string, start, n int64) string {
	s = s[min(max(start, 0), int64(len(s))):]
	return s[:min(max(n, 0), int64(len(s)))]
}

// StartsWith is starts_with.
func StartsWith(s, prefix string) bool { return strings.HasPrefix(s, prefix) }

// EndsWith is ends_with.
func EndsWith(s, suffix string) bool { return strings.HasSuffix(s, suffix) }

// IndexOf is index_of.
func IndexOf(s, part string) int64 { return int64(strings.Index(s, part)) }

// LastIndexOf is last_index_of.
func LastIndexOf(s, part string) int64 { return int64(strings.LastIndex(s, part)) }

// Contains is contains.
func Contains(s, part string) bool { return strings.Contains(s, part) }

// Trim is trim.
func Trim(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// ToLower is to_lower.
func ToLower(s string) string { return switchCase(s, strings.ToLower) }

// ToUpper is to_upper.
func ToUpper(s string) string { return switchCase(s, strings.ToUpper) }

// switchCase converts what lies between the invalid bytes of s, which convert
// would replace.
func switchCase(s string, convert func(string) string) string {
	if utf8.ValidString(s) {
		return convert(s)
	}
	out, start := make([]byte, 0, len(s)), 0
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			out, start = append(append(out, convert(s[start:i])...), s[i]), i+1
		}
	}
	return Freeze(append(out, convert(s[start:])...))
}

// Replace is replace.
func Replace(s, old, replacement string) string {
	if old == "" {
		return s
	}
	return strings.ReplaceAll(s, old, replacement)
}

// Split is split. It inlines, so that a list which does not escape costs only its items.
func Split(s, separator string, at Site) *List[string] { return NewList(split(s, separator, at)...) }

func split(s, separator string, at Site) []string {
	if separator == "" {
		panic(&Trap{Code: Bounds, Msg: "`split` needs a non-empty separator", At: at})
	}
	return strings.Split(s, separator)
}

// SplitWS is split_ws.
func SplitWS(s string) *List[string] {
	words := make([]string, Words(s))
	end := 0
	for i := range words {
		for isSpace(s[end]) {
			end++
		}
		start := end
		for end < len(s) && !isSpace(s[end]) {
			end++
		}
		words[i] = s[start:end]
	}
	return NewList(words...)
}

// Words is words.
func Words(s string) (count int64) {
	inSpace := true
	for i := range len(s) {
		space := isSpace(s[i])
		if inSpace && !space {
			count++
		}
		inSpace = space
	}
	return count
}

// Join is join.
func Join(parts *List[string], separator string) string { return strings.Join(parts.Items, separator) }

// IntToText is int_to_text. It inlines, so that as a part of a longer text it allocates nothing.
func IntToText(n int64) string {
	var room [20]byte
	return string(strconv.AppendInt(room[:0], n, 10))
}

// BoolToText is how interpolation shows b.
func BoolToText(b bool) string { return strconv.FormatBool(b) }

// ParseInt is parse_int. It leaves only long numbers to strconv, whose errors allocate.
func ParseInt(s string) Opt[int64] {
	s = Trim(s)
	digits := s
	if s != "" && (s[0] == '+' || s[0] == '-') {
		digits = s[1:]
	}
	var magnitude int64
	for i := range len(digits) {
		if !isDigit(digits[i]) {
			return Opt[int64]{}
		}
		magnitude = magnitude*10 + int64(digits[i]-'0')
	}
	const alwaysFit = 18
	switch {
	case digits == "":
		return Opt[int64]{}
	case len(digits) <= alwaysFit && s[0] == '-':
		return Some(-magnitude)
	case len(digits) <= alwaysFit:
		return Some(magnitude)
	}
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		return Opt[int64]{}
	}
	return Some(n)
}
