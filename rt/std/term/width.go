package term

import (
	"unicode"

	"golang.org/x/text/width"
)

const softHyphen = 0xAD

// Width is term.width.
func Width(codePoint int64) int64 {
	r := rune(codePoint)
	switch {
	case codePoint < 0 || codePoint > unicode.MaxRune:
		return -1
	case r == 0:
		return 0
	case unicode.In(r, unicode.Cc, unicode.Cs, unicode.Zl, unicode.Zp):
		return -1
	case r == softHyphen || unicode.Is(unicode.Prepended_Concatenation_Mark, r): // formats that show
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) || continuesHangul(r):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// continuesHangul reports whether r is a vowel or a final consonant, which is
// drawn in the cells of its syllable's first letter.
func continuesHangul(r rune) bool { return 0x1160 <= r && r <= 0x11FF || 0xD7B0 <= r && r <= 0xD7FF }
