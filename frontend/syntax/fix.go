package syntax

import (
	"strings"

	"wo/frontend/diag"
)

// The fixes that the parser offers. A token here may cover any run of bytes.

// safe marks the fix of a mistake that can have meant only one thing.
func safe(fix diag.Fix) diag.Fix {
	fix.Safe = true
	return fix
}

func (p *parser) replace(t token, text string) diag.Fix {
	title := "Write `" + strings.TrimSpace(text) + "`"
	if text == "" {
		title = "Remove it"
	}
	return diag.Fix{Title: title, Edits: []diag.Edit{{Span: p.span(t), Text: text}}}
}

// replaceWithWord is replace with the spaces that keep word apart from its neighbours.
func (p *parser) replaceWithWord(t token, word string) diag.Fix {
	if t.start > 0 && !strings.Contains(" \t\n([{", p.src.Text[t.start-1:t.start]) {
		word = " " + word
	}
	if next := p.peek(int(t.end)); next != ' ' && next != '\n' {
		word += " "
	}
	return p.replace(t, word)
}

func (p *parser) remove(t token) diag.Fix {
	return diag.Fix{Title: "Remove it", Edits: []diag.Edit{diag.Removal(p.span(t))}}
}

func (p *parser) parenthesise(t token) diag.Fix {
	return diag.Fix{Title: "Put it in parentheses", Edits: []diag.Edit{
		{Span: p.span(token{start: t.start, end: t.start}), Text: "("},
		{Span: p.span(token{start: t.end, end: t.end}), Text: ")"},
	}}
}
