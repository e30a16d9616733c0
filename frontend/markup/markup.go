// Package markup works out where each hole of an Html literal stands, and so how
// its value must be escaped.
//
// It reads no HTML itself. html/template knows the languages within a page: given
// the literal with an action for each hole, it adds escapers to the actions, and
// their names are the answer. The tokenizer of x/net/html reads as browsers do:
// given the literal with a word for each hole, it tells the element and attribute
// around each, which decide what no escaper can make safe.
package markup

import (
	"cmp"
	"errors"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template/parse"
)

// A Place is where a hole stands.
type Place struct {
	Kind Kind
	// Escapers names the functions of rt/std/html that a text goes through, in order.
	Escapers []string
	// Refusal says why no text is safe here. Digits are safe anywhere.
	Refusal string
	// Flag is set if the hole is the whole value of an attribute such as `checked`.
	Flag *Flag
}

// A Kind says what a place can hold.
type Kind uint8

// The kinds of place.
const (
	Code    Kind = iota // a part of a URL, a script or a style, or a value without quotes
	Content             // between tags, where elements may go
	Words               // a plain attribute, a title or a textarea
	Value               // an expression of a script; its escapers start from JSON
)

// A Flag is an attribute that is on whenever it is present.
type Flag struct {
	Name          string
	Before, After int // how many bytes on each side of the hole belong to it
}

// ErrUnfinished is the fault of a literal that would change the meaning of what follows it.
var ErrUnfinished = errors.New("it ends inside a tag, a comment, or a `script`, `style`, `title` or `textarea` element; close that in the same literal")

// Places returns the place of the hole between each piece and the next.
func Places(pieces []string) ([]Place, error) {
	sites, finished := locate(pieces)
	if !finished {
		return nil, ErrUnfinished
	}
	chains, err := escapersBetween(pieces)
	if err != nil {
		return nil, err
	}
	places := make([]Place, len(chains))
	for i, chain := range chains {
		places[i] = sites[i].place(chain, pieces[i], pieces[i+1])
	}
	return places, nil
}

// ours has our name for each escaper of html/template that we have.
var ours = map[string]string{
	"htmlescaper": "Text", "rcdataescaper": "Text", "attrescaper": "Text", "nospaceescaper": "Bare",
	"urlfilter": "SafeURL", "urlnormalizer": "URL", "urlescaper": "Query", "srcsetescaper": "Srcset",
	"jsvalescaper": "ScriptValue", "jsstrescaper": "ScriptString", "jstmpllitescaper": "ScriptTemplate", "jsregexpescaper": "ScriptRegexp",
	"cssvaluefilter": "StyleValue", "cssescaper": "StyleString",
}

// escapersBetween returns the escapers that html/template picks for each hole, with
// "" for one that we lack.
func escapersBetween(pieces []string) (chains [][]string, err error) {
	// The pieces go in after parsing, so that they may hold any delimiters.
	page := template.Must(template.New("").Parse("-" + strings.Repeat("{{.}}-", len(pieces)-1)))
	nodes := page.Tree.Root.Nodes
	for i, piece := range pieces {
		nodes[2*i].(*parse.TextNode).Text = []byte(piece)
	}
	if fault, ok := errors.AsType[*template.Error](page.Execute(io.Discard, "")); ok {
		if fault.ErrorCode == template.ErrEndContext {
			return nil, ErrUnfinished
		}
		return nil, errors.New("browsers may read it in several ways: " + fault.Description)
	}
	for i := 1; i < len(nodes); i += 2 {
		var chain []string
		for _, command := range nodes[i].(*parse.ActionNode).Pipe.Cmds[1:] {
			chain = append(chain, ours[strings.TrimPrefix(command.String(), "_html_template_")])
		}
		chains = append(chains, chain)
	}
	return chains, nil
}

var (
	startsEndTag = regexp.MustCompile(`</[a-zA-Z]*$`)
	startsValue  = regexp.MustCompile(`=\s*$`)
	startsFlag   = lazyPattern(`(?i)\b(async|autofocus|autoplay|checked|controls|default|defer|disabled|formnovalidate|` +
		`hidden|inert|loop|multiple|muted|novalidate|open|playsinline|readonly|required|reversed|selected)\s*=\s*(["']?)$`)
)

// lazyPattern spares each start of the tools the compiling of a long one.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// place combines a site with the escapers for it and the pieces around it.
func (s site) place(chain []string, before, after string) Place {
	p := Place{Escapers: chain}
	switch {
	case s.part == inName:
		p.Refusal = "it is in the name of an element or an attribute; to switch one on and off, write `checked={{ a_bool }}`"
	case s.part == inNothing || slices.Contains(chain, ""):
		p.Refusal = "it is in a comment, a declaration or an end tag"
	case s.part == inAttribute:
		s.refineAttribute(&p, before, after)
	case !s.admits(chain[0]):
		p.Refusal = "it is in a script that is not JavaScript or JSON, or one that a `</script` in a string or a comment has ended"
	case s.name != "" && (startsEndTag.MatchString(before) || s.name != "script" && strings.HasSuffix(before, "<")):
		p.Refusal = "it could complete the end tag of this `" + s.name + "`"
	}
	switch {
	case chain[0] == "ScriptValue":
		p.Kind = Value
	case chain[0] != "Text":
	case s.part == inText && s.name == "":
		p.Kind = Content
	default:
		p.Kind = Words
	}
	return p
}

// admits reports whether both readers agree on the language of a site in text.
func (s site) admits(escaper string) bool {
	return (s.name == "script") == strings.HasPrefix(escaper, "Script") && (s.name == "script" || s.name == "style") == (escaper != "Text")
}

func (s site) refineAttribute(p *Place, before, after string) {
	last := &p.Escapers[len(p.Escapers)-1]
	if *last == "Bare" && startsValue.MatchString(before) {
		if s.isWholeValue() {
			*last = "BareValue"
		} else if after == "" {
			p.Refusal = "it starts a value that could be empty and has no quotes; add them"
		}
	}
	if match := startsFlag().FindStringSubmatch(before); match != nil && s.isWholeValue() && strings.EqualFold(match[1], s.name) {
		p.Flag = &Flag{Name: match[1], Before: len(match[0]), After: len(match[2])}
	}
	if s.name == "srcdoc" {
		p.Refusal = "`srcdoc` is a page of its own; serve that page, and name it in `src`"
	}
	if first := p.Escapers[0]; s.name != "style" && (first == "SafeURL" || first == "URL" || first == "Query") {
		p.Refusal = cmp.Or(p.Refusal, s.refineURL(p))
	}
}

// refineURL keeps holes from choosing a scheme, and out of URLs that are programs.
func (s site) refineURL(p *Place) (refusal string) {
	url := strings.ToLower(strings.Join(strings.Fields(s.value[:s.start]), ""))
	rest := s.value[s.end:]
	switch end := strings.IndexAny(rest, ":/?#"); {
	case strings.HasPrefix(url, "javascript:") || strings.HasPrefix(url, "data:text/html"):
		return "it is in a URL that the browser runs; use a `script` element or an attribute such as `onclick`"
	case strings.ContainsAny(url, ":/?#"):
	case end >= 0 && rest[end] == ':':
		return "it is in the scheme of a URL; put the whole URL in one hole"
	case p.Escapers[0] != "SafeURL":
		p.Escapers = slices.Insert(p.Escapers, 0, "SafeURL")
	}
	return ""
}
