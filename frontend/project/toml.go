package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"wo/frontend/diag"
	"wo/frontend/source"
)

// A document is a TOML file being checked against a schema. It keeps the first
// fault found, so that its readers need not stop at each step.
type document struct {
	file *source.File
	err  error
}

// A section is one table of a document.
type section struct {
	*document
	path   []string
	values map[string]any
}

func parseTOML(file *source.File) (section, error) {
	top := section{document: &document{file: file}}
	err := toml.Unmarshal([]byte(file.Text), &top.values)
	if err == nil {
		return top, nil
	}
	fault := &Error{Path: file.Path, Line: 1, Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		var column int
		fault.Line, column = located.Position()
		// The library names only the first byte of a no-break space or a curly quote.
		text := file.LineText(fault.Line)
		if stray, size := utf8.DecodeRuneInString(text[min(column-1, len(text)):]); size > 1 {
			fault.Message = fmt.Sprintf("unexpected %q (%[1]U); outside strings and comments, use only ASCII letters, quotes and spaces", stray)
		}
	}
	return top, fault
}

func (s section) pathTo(key string) []string { return append(slices.Clip(s.path), key) }

func (s section) keys() []string { return slices.Sorted(maps.Keys(s.values)) }

// refuse records a fault at key or, if that is absent, at the section.
func (s section) refuse(key, format string, args ...any) {
	if s.err != nil {
		return
	}
	path := s.pathTo(key)
	s.err = &Error{
		Path:    s.file.Path,
		Line:    s.spanOf(key).Line(),
		Message: fmt.Sprintf("%#q ", strings.Join(path, ".")) + fmt.Sprintf(format, args...),
	}
}

// allow refuses all keys but the known ones.
func (s section) allow(known ...string) {
	for _, key := range s.keys() {
		if !slices.Contains(known, key) {
			hint := cmp.Or(diag.Suggest(key, slices.Values(known)), "; expected "+strings.Join(known, ", "))
			s.refuse(key, "is not a known key or section%s", hint)
		}
	}
}

// text returns the string at key, or "" if there is none.
func (s section) text(key string) string {
	text, ok := s.values[key].(string)
	if !ok && s.values[key] != nil {
		s.refuse(key, "must be a string in quotes")
	}
	return text
}

// truth returns the boolean at key, or false if there is none.
func (s section) truth(key string) bool {
	is, ok := s.values[key].(bool)
	if !ok && s.values[key] != nil {
		s.refuse(key, "must be true or false, without quotes")
	}
	return is
}

// texts returns the list of strings at key, which is empty if there is none.
func (s section) texts(key string) (texts []string) {
	items, isList := s.values[key].([]any)
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	if len(texts) < len(items) || !isList && s.values[key] != nil {
		s.refuse(key, `must be a list of strings in quotes, as in ["a", "b"]`)
	}
	return texts
}

// section returns the table at key, which is empty if there is none.
func (s section) section(key string) section {
	values, ok := s.values[key].(map[string]any)
	if !ok && s.values[key] != nil {
		s.refuse(key, "must be a table")
	}
	return section{s.document, s.pathTo(key), values}
}

// spanOf returns where key is written, or else its section, or else the start of the file.
func (s section) spanOf(key string) source.Span {
	return cmp.Or(s.find(s.pathTo(key)), s.find(s.path), source.Span{File: s.file})
}

// find returns the first header or key at or below path, or the zero span.
func (d *document) find(path []string) source.Span {
	var parser unstable.Parser
	parser.Reset([]byte(d.file.Text))
	var header []string
	for len(path) > 0 && parser.NextExpression() {
		node := parser.Expression()
		var full []string
		if node.Kind == unstable.KeyValue {
			full = slices.Clone(header)
		}
		var last unstable.Range
		for parts := node.Key(); parts.Next(); {
			full, last = append(full, string(parts.Node().Data)), parts.Node().Raw
		}
		if node.Kind != unstable.KeyValue {
			header = full
		}
		if len(full) >= len(path) && slices.Equal(full[:len(path)], path) {
			return source.Span{File: d.file, Start: int32(last.Offset), End: int32(last.Offset + last.Length)}
		}
	}
	return source.Span{}
}
