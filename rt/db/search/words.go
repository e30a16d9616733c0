package search

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"

	"wo/rt/letters"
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
		if r, skip = utf8.DecodeRuneInString(text[end:]); !letters.Of(r).InWord {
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
			b = append(b, letters.Of(r).Folded...)
		}
	}
	*buffer = b
	return b
}
