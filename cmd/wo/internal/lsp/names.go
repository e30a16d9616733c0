package lsp

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wo/frontend/check"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// uses lists every name in p that means something, declarations included.
func (p *program) uses() []check.Use {
	if p.notes == nil && p.err == nil {
		p.notes = check.Annotate(p.Project)
		for _, file := range p.notes.Program.Files {
			p.noteDeclarations(file.Decls)
		}
	}
	if p.notes == nil {
		return nil
	}
	return p.notes.Uses
}

func (p *program) noteDeclarations(decls []typed.Decl) {
	for _, decl := range decls {
		p.notes.Uses = append(p.notes.Uses, check.Use{Span: decl.Declared().Span, Decl: decl})
		p.noteDeclarations(membersOf(decl))
	}
}

func membersOf(decl typed.Decl) []typed.Decl {
	switch decl := decl.(type) {
	case *typed.Class:
		return slices.Concat(asDecls(decl.Fields), asDecls(decl.Backlinks), asDecls(decl.Methods), asDecls(decl.Consts))
	case *typed.Union:
		return asDecls(decl.Variants)
	case *typed.Variant:
		return asDecls(decl.Fields)
	case *typed.Interface:
		return asDecls(decl.Methods)
	}
	return nil
}

func asDecls[T typed.Decl](list []T) []typed.Decl {
	decls := make([]typed.Decl, len(list))
	for i, decl := range list {
		decls[i] = decl
	}
	return decls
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

// sameMeaning compares variables by place, because some code is checked twice.
func sameMeaning(a, b check.Use) bool {
	switch {
	case a.Var != nil:
		return b.Var != nil && a.Var.Span == b.Var.Span && a.Var.Name == b.Var.Name
	case a.Builtin != nil:
		return b.Builtin != nil && a.Builtin.Func == b.Builtin.Func
	}
	return a.Decl == b.Decl
}

// A cursor is the name that a request points at.
type cursor struct {
	check.Use
	doc *document
	all []check.Use
}

// cursorAt returns nil if there is no known name at the position, or just before it.
func (s *server) cursorAt(at protocol.TextDocumentPositionParams) (*cursor, error) {
	doc, err := s.document(at.TextDocument)
	if err != nil {
		return nil, err
	}
	offset, uses := doc.offset(at.Position), s.programOf(doc).uses()
	for _, use := range slices.Backward(uses) {
		if span := use.Span; span.Start <= offset && offset <= span.End && span.File.Path == doc.source.Path {
			return &cursor{use, doc, uses}, nil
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
		text = fenced(outline(c.Decl)) + docOf(c.Decl)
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
	for _, use := range c.all {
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
