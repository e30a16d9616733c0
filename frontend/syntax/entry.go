package syntax

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
)

// A ConsoleEntry is one input of a console: declarations and statements, up to a line
// break that ends one of them.
type ConsoleEntry struct {
	File  *File     // with its declarations
	Body  *Block    // with its statements
	Diags diag.List // its syntax errors
	// AwaitsElse is set if the source ends with this entry's `if`, to which a further line could add an `else`.
	AwaitsElse bool
}

// ParseEntries parses src as the input of a console. It also reports whether src
// stops in the middle of an entry, whose errors more lines could then mend.
func ParseEntries(src *source.File, flags []string) (entries []*ConsoleEntry, isUnfinished bool) {
	rest := &ConsoleEntry{File: &File{Source: src}, Body: &Block{At: At{source.Span{File: src}}}}
	if isUnreadable(src, &rest.Diags) {
		return []*ConsoleEntry{rest}, false
	}
	p := newParser(lex(src, 0, len(src.Text), flags))
	isUnfinished = len(p.sections) > 0 || slices.ContainsFunc(p.mistakes, func(m mistake) bool { return m.code == diag.OpenRawText })
	for p.skipNewline(); p.tok.kind != EOF; p.skipNewline() {
		start, entry := p.pos, &ConsoleEntry{File: &File{Source: src}, Body: &Block{}}
		isWhole := p.attempt(func() { p.entry(entry) })
		if !isWhole {
			isUnfinished = p.skipEntry(start) || isUnfinished
		}
		entry.Body.At, entry.AwaitsElse = p.from(p.tokens[start]), p.awaitsElse
		if p.reportSoFar(&entry.Diags); !isWhole && !entry.Diags.HasErrors() { // the parser counted on a mistake of the lexer's
			entry.Diags.Report(diag.Syntax, p.span(p.tokens[start]), "this entry is not finished")
		}
		entries = append(entries, entry)
	}
	if p.reportSoFar(&rest.Diags); rest.Diags.HasErrors() {
		entries = append(entries, rest)
	}
	return entries, isUnfinished
}

func (p *parser) entry(e *ConsoleEntry) {
	for p.tok.kind != Newline && p.tok.kind != EOF {
		switch p.statement = p.tok; {
		case p.accept(Semicolon):
		case p.startsDecl(p.pos):
			e.File.Decls = append(e.File.Decls, p.decl())
		default:
			e.Body.Stmts = append(e.Body.Stmts, p.stmt())
		}
	}
}

// skipEntry moves past the broken entry that began at position start, and reports
// whether it is still open at the end of the source. No part of a block may be left
// over, or that would run as an entry of its own.
func (p *parser) skipEntry(start int) (isOpen bool) {
	p.tooDeep, p.unclosed = false, false
	last := len(p.tokens) - 1
	isOpen = p.pos == last || p.pos == last-1 && p.pos > start && p.tok.kind == Newline && p.tokens[p.pos-1].kind.AwaitsOperand()
	pos := start
	for ; pos < last; pos = p.step(pos) {
		kind := p.tokens[pos].kind
		if kind == LBrace && p.step(pos) == pos+1 {
			p.seek(last)
			return true
		}
		if kind == Newline && pos >= p.pos-1 && !p.continuesStatement(p.tokens[pos+1], true) {
			break
		}
	}
	p.seek(pos)
	return isOpen
}

// reportSoFar hands over the parser's mistakes, and the lexer's up to the current token.
func (p *parser) reportSoFar(diags *diag.List) {
	var later []mistake
	for _, m := range p.mistakes {
		if m.start < p.tok.end || p.tok.kind == EOF {
			m.report(p.src, diags)
		} else {
			later = append(later, m)
		}
	}
	for _, m := range p.reported {
		m.report(p.src, diags)
	}
	p.mistakes, p.reported = later, nil
}
