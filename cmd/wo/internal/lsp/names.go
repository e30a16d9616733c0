package lsp

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wo/frontend/check"
	"wo/frontend/source"
)

// uses lists every name in p that means something, declarations included.
func (p *program) uses() []check.Use {
	if p.index == nil && p.err == nil {
		p.index = newIndex(p.Project)
		for _, file := range p.index.Program.Files {
			p.index.noteDeclarations(p.index.declared(file))
		}
	}
	if p.index == nil {
		return nil
	}
	return p.index.Uses
}

// declaration returns the name that declares what use means; zero if it is built in.
func declaration(use check.Use) source.Span {
	switch {
	case use.Decl != nil:
		return use.Decl.Declared().Span
	case use.Var != nil:
		return use.Var.Span
	}
	return source.Span{}
}

// sameMeaning compares by place, because some code is checked twice, and a generic has many instances.
func sameMeaning(a, b check.Use) bool {
	switch {
	case a.Var != nil:
		return b.Var != nil && a.Var.Span == b.Var.Span && a.Var.Name == b.Var.Name
	case a.Builtin != nil:
		return b.Builtin != nil && a.Builtin.Func == b.Builtin.Func
	case b.Decl != nil && declaration(a).File != nil:
		return declaration(a) == declaration(b)
	}
	return a.Decl == b.Decl
}

// A cursor is the name that a request points at.
type cursor struct {
	check.Use
	doc   *document
	index *index
}

// cursorAt returns nil if there is no known name at the position, or just before it.
func (s *server) cursorAt(at protocol.TextDocumentPositionParams) (*cursor, error) {
	doc, err := s.document(at.TextDocument)
	if err != nil {
		return nil, err
	}
	offset, p := doc.offset(at.Position), s.programOf(doc)
	for _, use := range slices.Backward(p.uses()) {
		if span := use.Span; span.Start <= offset && offset <= span.End && span.File.Path == doc.source.Path {
			return &cursor{use, doc, p.index}, nil
		}
	}
	return nil, nil
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	c, err := s.cursorAt(params.TextDocumentPositionParams)
	if c == nil {
		return nil, err
	}
	var text string
	switch {
	case c.Decl != nil:
		text = fenced(c.index.outline(c.Decl)) + docOf(c.Decl)
	case c.Var != nil:
		text = fenced(describeVar(c.Var))
	default:
		text = fenced(describeCall(c.Builtin))
	}
	return &protocol.Hover{
		Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text},
		Range:    new(c.doc.rangeOf(c.Span)),
	}, nil
}

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	c, err := s.cursorAt(params.TextDocumentPositionParams)
	if c != nil {
		if at, ok := s.locate(c.doc, declaration(c.Use)); ok {
			return protocol.LocationSlice{at}, nil
		}
	}
	return nil, err
}

func (s *server) References(_ context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	c, err := s.cursorAt(params.TextDocumentPositionParams)
	if c == nil {
		return nil, err
	}
	var spans []source.Span
	for _, use := range c.index.Uses {
		if sameMeaning(c.Use, use) && (params.Context.IncludeDeclaration || use.Span != declaration(use)) {
			spans = append(spans, use.Span)
		}
	}
	slices.SortFunc(spans, func(a, b source.Span) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Start, b.Start))
	})
	var found []protocol.Location
	for _, span := range slices.Compact(spans) {
		if at, ok := s.locate(c.doc, span); ok {
			found = append(found, at)
		}
	}
	return found, nil
}
