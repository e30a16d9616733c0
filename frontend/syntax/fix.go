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

// remove deletes t with the blanks on one side, and its lines if it has them to itself.
func (p *parser) remove(t token) diag.Fix {
	text := p.src.Text
	start := int32(len(strings.TrimRight(text[:t.start], " \t")))
	end := int32(len(text) - len(strings.TrimLeft(text[t.end:], " \t")))
	startsLine, endsLine := start == 0 || text[start-1] == '\n', p.peek(int(end)) == '\n'
	switch {
	case startsLine && endsLine:
		t.start, t.end = start, end+1
	case startsLine || start == t.start:
		t.end = end
	default:
		t.start = start
	}
	return p.replace(t, "")
}

func (p *parser) parenthesise(t token) diag.Fix {
	return diag.Fix{Title: "Put it in parentheses", Edits: []diag.Edit{
		{Span: p.span(token{start: t.start, end: t.start}), Text: "("},
		{Span: p.span(token{start: t.end, end: t.end}), Text: ")"},
	}}
}
