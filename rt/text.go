package rt

import (
	"strconv"
	"strings"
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
	s = trimLeft(s)
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func trimLeft(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

// ToLower is to_lower.
func ToLower(s string) string { return switchCase(s, 'A') }

// ToUpper is to_upper.
func ToUpper(s string) string { return switchCase(s, 'a') }

// switchCase changes the case of the 26 letters that begin with a.
func switchCase(s string, a byte) string {
	i := 0
	for i < len(s) && s[i]-a >= 26 {
		i++
	}
	if i == len(s) {
		return s
	}
	out := []byte(s)
	for ; i < len(out); i++ {
		if out[i]-a < 26 {
			out[i] ^= 'a' ^ 'A'
		}
	}
	return Freeze(out)
}

var htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#39;")

// Esc is esc.
func Esc(s string) string { return htmlEscaper.Replace(s) }

// Replace is replace.
func Replace(s, old, replacement string) string {
	if old == "" {
		return s
	}
	return strings.ReplaceAll(s, old, replacement)
}

// Split is split. It inlines, so that a list which does not escape costs only its items.
func Split(s, separator string, at Site) *List[string] { return &List[string]{split(s, separator, at)} }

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

// IntToText is int_to_text.
func IntToText(n int64) string { return strconv.FormatInt(n, 10) }

// BoolToText is how interpolation shows b.
func BoolToText(b bool) string { return strconv.FormatBool(b) }

// ParseInt is parse_int, which reads a prefix of s.
func ParseInt(s string) Opt[int64] {
	s = trimLeft(s)
	end := 0
	if s != "" && (s[0] == '+' || s[0] == '-') {
		end++
	}
	first, magnitude := end, int64(0)
	for ; end < len(s) && isDigit(s[end]); end++ {
		magnitude = magnitude*10 + int64(s[end]-'0')
	}
	const alwaysFit = 18
	switch {
	case end == first:
		return Opt[int64]{}
	case end-first <= alwaysFit && s[0] == '-':
		return Some(-magnitude)
	case end-first <= alwaysFit:
		return Some(magnitude)
	}
	n, err := strconv.ParseInt(s[:end], 10, 64)
	if err != nil {
		return Opt[int64]{}
	}
	return Some(n)
}
