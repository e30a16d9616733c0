// Package letters folds case and accents, alike for search and for text.fold.
package letters

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A Character is a code point.
type Character struct {
	InWord bool
	Folded string // without case or accents; empty unless InWord
}

// characters remembers what describe said, which is too slow to ask for each
// letter of a text. Every script fills only a few of its pages.
var characters [unicode.MaxRune/characterPage + 1]atomic.Pointer[[characterPage]Character]

const characterPage = 128

// Of describes r.
func Of(r rune) *Character {
	page := characters[r/characterPage].Load()
	if page == nil {
		page = new([characterPage]Character)
		for i := range page {
			page[i] = describe(r - r%characterPage + rune(i))
		}
		characters[r/characterPage].Store(page)
	}
	return &page[r%characterPage]
}

func describe(r rune) Character {
	if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Cf) {
		return Character{}
	}
	folded := norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(r))))
	return Character{true, strings.Map(unaccented, folded)}
}

// unaccented returns a part of a decomposed letter as a reader would type it, or
// -1 for a part that they would leave out.
func unaccented(r rune) rune {
	const stroked, plain = "øłđħŧı", "oldhti" // Unicode does not take these apart
	const voiced, semiVoiced = '\u3099', '\u309a'
	if i := strings.IndexRune(stroked, r); i >= 0 {
		return rune(plain[utf8.RuneCountInString(stroked[:i])])
	}
	// Marks that belong to one script are mostly its vowels, and those of kana make other syllables.
	isAccent := unicode.IsMark(r) && unicode.In(r, unicode.Inherited, unicode.Hebrew) && r != voiced && r != semiVoiced
	if isAccent || unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
