// Package text is the standard module text, but for collation. A character is
// what a reader sees as one: a grapheme cluster.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/unicode/norm"

	"wo/rt"
	"wo/rt/letters"
)

// Chars is text.chars.
func Chars(text string) *rt.List[string] {
	chars := rt.NewList[string]()
	for each := graphemes.FromString(text); each.Next(); {
		chars.Push(each.Value())
	}
	return chars
}

// Length is text.length.
func Length(text string) (n int64) {
	for each := graphemes.FromString(text); each.Next(); {
		n++
	}
	return n
}

// head returns the first n characters of text, or all if it has fewer.
func head(text string, n int64) string {
	end := 0
	for each := graphemes.FromString(text); n > 0 && each.Next(); n-- {
		end = each.End()
	}
	return text[:end]
}

// Truncate is text.truncate.
func Truncate(text string, limit int64, ending string) string {
	if len(head(text, limit)) == len(text) {
		return text
	}
	ending = head(ending, limit)
	return head(text, limit-Length(ending)) + ending
}

// IsUTF8 is text.is_utf8.
func IsUTF8(text string) bool { return utf8.ValidString(text) }

// Normalize is text.normalize.
func Normalize(text string) string { return norm.NFC.String(text) }

// Fold is text.fold.
func Fold(text string) string {
	folded := make([]byte, 0, len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if letter := letters.Of(r); letter.InWord {
			folded = append(folded, letter.Folded...)
		} else {
			folded = append(folded, text[:size]...)
		}
		text = text[size:]
	}
	return Normalize(rt.Freeze(folded))
}

// forSlugs spells out the Latin letters that folding leaves, and keeps "it's" one word.
var forSlugs = strings.NewReplacer("æ", "ae", "œ", "oe", "þ", "th", "ð", "d", "'", "", "’", "")

// Slug is text.slug.
func Slug(text string) string {
	separates := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	return strings.Join(strings.FieldsFunc(forSlugs.Replace(Fold(text)), separates), "-")
}
