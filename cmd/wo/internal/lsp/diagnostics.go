package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"wo/frontend/diag"
)

// publish sends the diagnostics of every program that has an open document, and
// withdraws those that no longer hold.
func (s *server) publish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.diagnose()
	for id := range s.published {
		if found[id] == nil {
			found[id] = nil
		}
	}
	s.published = map[uri.URI]bool{}
	for id, list := range found {
		params := &protocol.PublishDiagnosticsParams{URI: id, Diagnostics: append([]protocol.Diagnostic{}, list...)}
		if doc := s.documents[id]; doc != nil {
			params.Version = protocol.NewOptional(doc.version)
		}
		if len(list) > 0 {
			s.published[id] = true
		}
		if s.client.PublishDiagnostics(context.Background(), params) != nil {
			return // the connection has ended, and Serve says why
		}
	}
}

// diagnose has an entry for each open document. What a document's own program
// says of it outranks what another says, to which it is a dependency.
func (s *server) diagnose() map[uri.URI][]protocol.Diagnostic {
	found := map[uri.URI][]protocol.Diagnostic{}
	byProgram := map[*program]map[uri.URI][]protocol.Diagnostic{}
	for _, doc := range s.documents {
		p := s.programOf(doc)
		if p.err != nil {
			found[doc.uri] = []protocol.Diagnostic{{Severity: protocol.DiagnosticSeverityError, Source: toolName, Message: protocol.String(p.err.Error())}}
			continue
		}
		if byProgram[p] == nil {
			byProgram[p] = s.byFile(doc, p.Diagnostics)
		}
		for id, list := range byProgram[p] {
			if s.documents[id] == nil {
				found[id] = list
			}
		}
		found[doc.uri] = byProgram[p][doc.uri]
	}
	return found
}

var toolName = protocol.NewOptional("wo")

func (s *server) byFile(from *document, diagnostics []diag.Diagnostic) map[uri.URI][]protocol.Diagnostic {
	files := map[uri.URI][]protocol.Diagnostic{}
	for _, d := range diagnostics {
		at, ok := s.locate(from, d.Span)
		if !ok || len(files[at.URI]) == diag.MaxShown {
			continue
		}
		out := protocol.Diagnostic{
			Range: at.Range, Severity: protocol.DiagnosticSeverityError, Source: toolName,
			Code: protocol.String(d.Code), Message: protocol.String(validText(d.Message)),
		}
		if d.Code.IsWarning() {
			out.Severity = protocol.DiagnosticSeverityWarning
		}
		for _, site := range d.Related {
			if related, ok := s.locate(from, site.Span); ok {
				out.RelatedInformation = append(out.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: related, Message: site.Label})
			}
		}
		files[at.URI] = append(files[at.URI], out)
	}
	return files
}
