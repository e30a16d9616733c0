package lsp

import (
	"context"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wo/frontend/diag"
	"wo/frontend/format"
	"wo/frontend/source"
	"wo/frontend/syntax"
)

// A document is a file as the editor has it.
type document struct {
	uri     uri.URI
	version int32
	text    string
	source  *source.File // its Path is absolute, or empty if it was never a file
}

func newDocument(id uri.URI, version int32, text string) *document {
	path := ""
	if id.IsFile() {
		path = id.FsPath()
	}
	return &document{id, version, text, source.NewFile(path, path, []byte(text))}
}

// parse returns the tree of text, and its syntax errors.
func (s *server) parse(src *source.File) (*syntax.File, *diag.List) {
	var diags diag.List
	return syntax.Parse(src, s.defines, &diags), &diags
}

// The protocol counts lines from 0 and columns in UTF-16 units, and sources count
// bytes. Sources also lack the CR of each CR LF, which moves no column, and any
// byte-order mark, which does if the editor left it in the text.

func units(text string) (n uint32) {
	for _, r := range text {
		n += uint32(utf16.RuneLen(r))
	}
	return n
}

// margin returns how many units precede the source's own text on a line. The
// document is nil for a file that is not open.
func (d *document) margin(line uint32) uint32 {
	if d != nil && line == 0 && strings.HasPrefix(d.text, source.ByteOrderMark) {
		return 1
	}
	return 0
}

// offset returns the byte of d.source at a position, or the nearest one that exists.
func (d *document) offset(at protocol.Position) int32 {
	rest := d.source.Text
	for line := at.Line; line > 0 && rest != ""; line-- {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	start, column := len(d.source.Text)-len(rest), d.margin(at.Line)
	for i, r := range rest {
		if column >= at.Character || r == '\n' {
			return int32(start + i)
		}
		column += uint32(utf16.RuneLen(r))
	}
	return int32(len(d.source.Text))
}

func (d *document) position(file *source.File, offset int32) protocol.Position {
	at := source.Span{File: file, Start: offset}
	line := uint32(at.Line() - 1)
	return protocol.Position{Line: line, Character: d.margin(line) + units(file.Text[int(offset)-at.Column()+1:offset])}
}

func (d *document) rangeOf(span source.Span) protocol.Range {
	return protocol.Range{Start: d.position(span.File, span.Start), End: d.position(span.File, max(span.Start, span.End))}
}

// Formatting replaces the lines from the first that changes to the last. It
// leaves a document with syntax errors alone, which its diagnostics explain.
func (s *server) Formatting(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	doc, err := s.document(params.TextDocument)
	if err != nil {
		return nil, err
	}
	formatted, mistakes := format.Source(doc.source.Path, []byte(doc.text))
	if len(mistakes) > 0 || string(formatted) == doc.text {
		return []protocol.TextEdit{}, nil
	}
	before, after := strings.SplitAfter(doc.text, "\n"), strings.SplitAfter(string(formatted), "\n")
	end := protocol.Position{Line: uint32(len(before) - 1), Character: units(before[len(before)-1])}
	var start protocol.Position
	for len(before) > 1 && len(after) > 1 && before[0] == after[0] {
		before, after = before[1:], after[1:]
		start.Line++
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
		end = protocol.Position{Line: start.Line + uint32(len(before))}
	}
	return []protocol.TextEdit{{Range: protocol.Range{Start: start, End: end}, NewText: strings.Join(after, "")}}, nil
}
