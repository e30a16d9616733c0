package search

import (
	"iter"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// wordsOf yields the words of text, folded, each with the offset at which it
// ends. A word lies in *buffer, until the next takes its place.
//
// Only letters, digits and marks make words, so that "l'été" and "example.com"
// are found by their parts. Unicode's word breaks then cut the scripts that are
// written without spaces.
func wordsOf(text string, buffer *[]byte) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		for start := 0; start < len(text); {
			end, skip, isASCII := run(text, start)
			if isASCII && end > start && !yield(fold(buffer, text[start:end]), end) {
				return
			}
			if !isASCII {
				for pieces := words.FromString(text[start:end]); pieces.Next(); {
					if word := fold(buffer, pieces.Value()); len(word) > 0 && !yield(word, start+pieces.End()) {
						return
					}
				}
			}
			start = end + skip
		}
	}
}

// run returns the end of the characters from start on that can be in a word, and
// the size of the one that stopped it.
func run(text string, start int) (end, skip int, isASCII bool) {
	for end, isASCII = start, true; end < len(text); end += skip {
		r := rune(text[end])
		if skip = 1; r < utf8.RuneSelf {
			if lowerASCII[r] == 0 {
				break
			}
			continue
		}
		if r, skip = utf8.DecodeRuneInString(text[end:]); !characterOf(r).inWord {
			break
		}
		isASCII = false
	}
	return end, skip, isASCII
}

// lowerASCII has the folded form of each ASCII letter and digit, and otherwise 0.
var lowerASCII = func() (table [utf8.RuneSelf]byte) {
	for r := range rune(len(table)) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			table[r] = byte(unicode.ToLower(r))
		}
	}
	return table
}()

func fold(buffer *[]byte, word string) []byte {
	b := (*buffer)[:0]
	for _, r := range word {
		if r < utf8.RuneSelf {
			b = append(b, lowerASCII[r])
		} else {
			b = append(b, characterOf(r).folded...)
		}
	}
	*buffer = b
	return b
}

type character struct {
	inWord bool
	folded string
}

// characters remembers what describe said, which is too slow to ask for each
// letter of a text. Every script fills only a few of its pages.
var characters [unicode.MaxRune/characterPage + 1]atomic.Pointer[[characterPage]character]

const characterPage = 128

func characterOf(r rune) *character {
	page := characters[r/characterPage].Load()
	if page == nil {
		page = new([characterPage]character)
		for i := range page {
			page[i] = describe(r - r%characterPage + rune(i))
		}
		characters[r/characterPage].Store(page)
	}
	return &page[r%characterPage]
}

func describe(r rune) character {
	if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Cf) {
		return character{}
	}
	folded := norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(r))))
	return character{true, strings.Map(unaccented, folded)}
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
