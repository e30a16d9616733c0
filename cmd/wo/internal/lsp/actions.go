package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wo/frontend/diag"
	"wo/frontend/source"
)

// CodeAction offers the fixes of the diagnostics that touch a range and, if asked
// for it, one action with the safe fixes of the whole document.
func (s *server) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	doc, err := s.document(params.TextDocument)
	if err != nil {
		return nil, err
	}
	p, actions := s.programOf(doc), []protocol.CommandOrCodeAction{}
	if p.err != nil {
		return actions, nil
	}
	wanted := func(kind protocol.CodeActionKind) bool {
		return slices.ContainsFunc(params.Context.Only, func(only protocol.CodeActionKind) bool {
			return strings.HasPrefix(string(kind)+".", string(only)+".")
		})
	}
	start, end := doc.offset(params.Range.Start), doc.offset(params.Range.End)
	for _, d := range p.Diagnostics {
		touched := d.Span.File.Path == doc.source.Path && d.Span.Start <= end && start <= d.Span.End
		if !touched || len(params.Context.Only) > 0 && !wanted(protocol.CodeActionKindQuickFix) {
			continue
		}
		for _, fix := range d.Fixes {
			action := s.action(doc, fix.Title, protocol.CodeActionKindQuickFix, fix)
			action.IsPreferred, action.Diagnostics = &fix.Safe, s.byFile(doc, []diag.Diagnostic{d})[doc.uri]
			actions = append(actions, action)
		}
	}
	if wanted(protocol.CodeActionKindSourceFixAll) {
		for file, fixes := range p.SafeFixes() {
			if file.Path == doc.source.Path {
				actions = append(actions, s.action(doc, "Apply the safe fixes", protocol.CodeActionKindSourceFixAll, fixes...))
			}
		}
	}
	return actions, nil
}

func (s *server) action(doc *document, title string, kind protocol.CodeActionKind, fixes ...diag.Fix) *protocol.CodeAction {
	changes, lineBreak := map[uri.URI][]protocol.TextEdit{}, source.LineBreak(doc.text)
	for _, fix := range fixes {
		for _, edit := range fix.Edits {
			if at, ok := s.locate(doc, edit.Span); ok {
				text := validText(strings.ReplaceAll(edit.Text, "\n", lineBreak))
				changes[at.URI] = append(changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: text})
			}
		}
	}
	return &protocol.CodeAction{Title: validText(title), Kind: &kind, Edit: &protocol.WorkspaceEdit{Changes: changes}}
}
