package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wo/frontend/diag"
)

// escape reads the escape that text starts with, which is at the given offset in
// the source. It returns what the escape stands for, and its size.
func (p *parser) escape(text string, offset int) (value string, size int) {
	c, width := utf8.DecodeRuneInString(text[1:])
	size = 1 + width
	refuse := func(format string, args ...any) token {
		whole := token{start: int32(offset), end: int32(offset + size)}
		p.note(diag.BadEscape, whole, format, args...)
		return whole
	}
	switch i := strings.IndexRune("ntr0", c); {
	case i >= 0:
		return "\n\t\r\x00"[i : i+1], size
	case c == 'x':
		if code, n := hexPrefix(text[size:], 2); n == 2 {
			return string([]byte{byte(code)}), size + n
		}
		refuse("`\\x` takes two hexadecimal digits, as in `\\x41`")
	case c == 'u':
		code, n := codePoint(text[size:])
		switch size += n; {
		case n == 0:
			refuse("`\\u` takes four hexadecimal digits, as in `\\u00e9`, or up to six in braces, as in `\\u{1F600}`")
		case code > unicode.MaxRune:
			refuse("`%s` is past the last character, `\\u{10FFFF}`", text[:size])
		case !utf8.ValidRune(code):
			refuse("`%s` is half of a UTF-16 pair; write the whole character, as in `\\u{1F600}`", text[:size])
		}
		return string(code), size
	case unicode.IsLetter(c) || unicode.IsDigit(c):
		whole := refuse("`%s` is not an escape; write `\\%[1]s` to keep the backslash, or use backticks", text[:size])
		p.offer(p.replace(whole, `\`+text[:size]), p.replace(whole, text[1:size]))
	}
	return text[1:size], size
}

// codePoint reads the `00e9` or `{1F600}` that text starts with. Its size is 0 if there is neither.
func codePoint(text string) (code rune, size int) {
	if digits, braced := strings.CutPrefix(text, "{"); braced {
		if code, n := hexPrefix(digits, 6); n > 0 && strings.HasPrefix(digits[n:], "}") {
			return code, n + len("{}")
		}
	} else if code, n := hexPrefix(text, 4); n == 4 {
		return code, n
	}
	return 0, 0
}

// hexPrefix returns the value and the number of the hexadecimal digits that text starts with.
func hexPrefix(text string, most int) (value rune, n int) {
	for n < min(most, len(text)) && isHex(text[n]) {
		n++
	}
	parsed, _ := strconv.ParseUint(text[:n], 16, 32) // it fails only if there are none
	return rune(parsed), n
}
