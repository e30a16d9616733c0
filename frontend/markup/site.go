package markup

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// A site is what a browser finds around a hole.
type site struct {
	part part
	// name is that of the attribute or, in text, of an element that holds no others.
	name string
	// value is all that the attribute or the text holds, and the hole is [start:end] of it.
	value      string
	start, end int
}

func (s site) isWholeValue() bool { return s.start == 0 && s.end == len(s.value) }

type part uint8

const (
	inNothing part = iota // that a browser keeps
	inName
	inAttribute
	inText
)

// childless lists the elements in which every browser takes tags for text. In the
// others that may, such as noscript, a hole must be safe as markup.
var childless = []string{"script", "style", "textarea", "title"}

// locate returns the site of each hole, and whether more markup could follow the pieces.
func locate(pieces []string) (sites []site, finished bool) {
	// A hole becomes a word, a number and a z. One more stands for what follows.
	word, whole := "hole", strings.ToLower(strings.Join(pieces, ""))
	for strings.Contains(whole, word) {
		word += word[1:]
	}
	var page strings.Builder
	for i, piece := range pieces {
		page.WriteString(piece + word + strconv.Itoa(i) + "z")
	}
	sites = make([]site, len(pieces))
	note := func(in part, name, value string) {
		for end := 0; ; {
			found := strings.Index(value[end:], word)
			if found < 0 {
				return
			}
			start := end + found
			end = start + len(word)
			// Character references can spell the word too, but then spoil only their own literal.
			digits, _, _ := strings.Cut(value[end:], "z")
			if i, err := strconv.Atoi(digits); err == nil && uint(i) < uint(len(sites)) {
				sites[i] = site{in, name, value, start, end + len(digits) + 1}
			}
		}
	}
	within := ""
	for tokens := html.NewTokenizer(strings.NewReader(page.String())); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			note(inText, within, token.Data)
		case html.EndTagToken:
			within = ""
		case html.StartTagToken, html.SelfClosingTagToken:
			if slices.Contains(childless, token.Data) {
				within = token.Data
			} else {
				tokens.NextIsNotRawText()
			}
			note(inName, "", token.Data)
			for _, attribute := range token.Attr {
				note(inName, "", attribute.Key)
				note(inAttribute, attribute.Key, attribute.Val)
			}
		}
	}
	end := sites[len(sites)-1]
	return sites, end.part == inText && end.name == ""
}
