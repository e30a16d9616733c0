package syntax

import (
	"slices"
	"strings"

	"wo/frontend/diag"
)

// Text literals are read twice: the lexer finds where one ends, and the parser
// works out its value and parses its holes.

// holeEnd returns the offset of the `}` that ends the hole whose source starts
// at offset at, or -1. Ragged says that a quote in the hole was escaped, or not
// closed on its own line, which usually means that the `}` is not the intended one.
func holeEnd(text string, at int) (end int, ragged bool) { return nestedHoleEnd(text, at, 0) }

// maxRawNesting bounds the raw literals within the holes of others.
const maxRawNesting = 100

func nestedHoleEnd(text string, at, nesting int) (end int, ragged bool) {
	for depth := 0; at < len(text); at++ {
		switch c := text[at]; c {
		case '{':
			depth++
		case '}':
			if depth == 0 {
				return at, ragged
			}
			depth--
		case '\\':
			ragged = true
		case '`':
			if nesting == maxRawNesting {
				return -1, true
			}
			for at++; at < len(text) && text[at] != c; at++ {
				if opensRawHole(text, at) {
					if at, _ = nestedHoleEnd(text, at+2, nesting+1); at < 0 {
						return -1, true
					}
				}
			}
		case '"', '\'':
			for at++; at < len(text) && text[at] != c; at++ {
				ragged = ragged || text[at] == '\n'
				if text[at] == '\\' {
					at++
				}
			}
		}
	}
	return -1, true
}

// quoted moves past a quoted literal.
func (l *lexer) quoted() Token {
	start, quote := l.at, l.text[l.at]
	at, ragged := start+1, false
	for ; at < len(l.text) && l.text[at] != '\n'; at++ {
		switch c := l.text[at]; {
		case c == quote:
			l.at = at + 1
			return Text
		case c == '\\':
			if at++; at == len(l.text) {
				l.at = at
				l.report(diag.EscapeAtEnd, at-1, at, "the file ends after a `\\`; finish the text and close it with %c", quote)
				return Invalid
			}
		case c == '$' && l.peek(at+1) == '{':
			end, holeRagged := holeEnd(l.text, at+2)
			if at, ragged = end, ragged || holeRagged; end < 0 {
				at = len(l.text) - 1
			}
		}
	}
	l.at = at
	switch {
	case ragged:
		l.at = lineEnd(l.text, start)
		l.report(diag.Syntax, start, start+1, "a `${` in this text is never closed; end it with `}`, and do not escape the quotes inside it")
	case at == len(l.text):
		l.report(diag.Syntax, start, start+1, "this text is never closed; end it with %c", quote)
	default:
		l.report(diag.NewlineInText, start, at, "this text is not closed on its line; end it with %c, and use `\\n` or backticks for several lines", quote)
	}
	return Invalid
}

// opensRawHole reports whether `${` or `{{` stands at offset at.
func opensRawHole(text string, at int) bool {
	return (text[at] == '$' || text[at] == '{') && at+1 < len(text) && text[at+1] == '{'
}

// raw moves past a backtick literal.
func (l *lexer) raw() Token {
	start, kind := l.at, Text
	for at := start + 1; at < len(l.text); at++ {
		if l.text[at] == '`' {
			l.at = at + 1
			return kind
		}
		if !opensRawHole(l.text, at) {
			continue
		}
		escaped := l.text[at] == '{'
		if at, _ = holeEnd(l.text, at+2); at < 0 {
			break
		}
		if escaped && l.peek(at+1) == '}' {
			at++
		} else if escaped && kind == Text {
			l.report(diag.OpenRawText, start, start+1, "a `{{` hole in this text lacks its second `}`")
			kind = Invalid
		}
	}
	l.report(diag.OpenRawText, start, start+1, "this text, or a hole in it, is never closed; end it with a backtick")
	l.at, l.truncated = len(l.text), true
	return Invalid
}

// text parses the current token, a text literal.
func (p *parser) text() Expr {
	literal := p.tok
	var pieces []string // one more than there are holes
	var holes []Part
	if p.src.Text[literal.start] == '`' {
		pieces, holes = p.rawPieces()
	} else if content := p.src.Text[literal.start+1 : literal.end-1]; strings.ContainsAny(content, `\$`) {
		pieces, holes = p.quotedPieces()
	} else {
		p.advance()
		return &TextLit{p.from(literal), content}
	}
	p.advance()
	if len(holes) == 0 {
		return &TextLit{p.from(literal), pieces[0]}
	}
	parts := make([]Part, 0, len(pieces)+len(holes))
	for i, piece := range pieces {
		if piece != "" {
			parts = append(parts, Part{Text: piece})
		}
		if i < len(holes) {
			parts = append(parts, holes[i])
		}
	}
	return &Template{p.from(literal), parts}
}

func (p *parser) quotedPieces() (pieces []string, holes []Part) {
	text := p.src.Text[:p.tok.end-1]
	var piece []byte
	for at := int(p.tok.start) + 1; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			value, size := p.escape(text[at:], at)
			piece, at = append(piece, value...), at+size-1
		case strings.HasPrefix(text[at:], "${"):
			end, _ := holeEnd(text, at+2)
			pieces, piece = append(pieces, string(piece)), piece[:0]
			holes = append(holes, Part{Hole: p.hole(at+2, end)})
			at = end
		default:
			piece = append(piece, text[at])
		}
	}
	return append(pieces, string(piece)), holes
}

func (p *parser) rawPieces() (pieces []string, holes []Part) {
	const standIn = '`' // for a hole: the one byte that the content cannot hold
	text := p.src.Text[:p.tok.end-1]
	var content []byte
	for at := int(p.tok.start) + 1; at < len(text); at++ {
		if !opensRawHole(text, at) {
			content = append(content, text[at])
			continue
		}
		end, _ := holeEnd(text, at+2)
		hole := Part{Hole: p.hole(at+2, end), Escaped: text[at] == '{'}
		content, holes = append(content, standIn), append(holes, hole)
		if at = end; hole.Escaped {
			at++
		}
	}
	return strings.Split(removeMargin(string(content)), string(standIn)), holes
}

// removeMargin takes the common indentation off the lines of a raw literal.
func removeMargin(content string) string {
	if !strings.Contains(content, "\n") {
		return content
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	lines := strings.Split(strings.TrimPrefix(content, "\n"), "\n")
	margin := -1
	for _, line := range lines {
		if n := indent(line); n < len(line) && (margin < 0 || n < margin) {
			margin = n
		}
	}
	for i, line := range lines {
		lines[i] = line[min(max(margin, 0), indent(line)):]
	}
	if last := len(lines) - 1; last > 0 && indent(lines[last]) == len(lines[last]) {
		lines[last] = ""
	}
	return strings.Join(lines, "\n")
}

// hole parses the bytes [start, end) of the current literal as one expression.
// Whatever is wrong in it, bar an escape, is reported once, at the literal.
func (p *parser) hole(start, end int) Expr {
	inner := newParser(lex(p.src, start, end, p.flags))
	inner.nesting, inner.inHole = p.nesting, true
	var x Expr
	inner.attempt(func() {
		if inner.tok.kind == EOF {
			inner.fail("it is empty; write `\\${` for the characters themselves")
		}
		x = inner.expr()
		if inner.skipNewline(); inner.tok.kind != EOF {
			inner.unexpected("the end of the hole")
		}
	})
	mistakes := inner.allMistakes()
	if first := slices.IndexFunc(mistakes, func(m mistake) bool { return m.code != diag.BadEscape && !m.code.IsWarning() }); first >= 0 {
		const prefix = "malformed hole in this text: "
		p.tooDeep = inner.tooDeep
		p.failWith(advice{prefix + strings.TrimPrefix(mistakes[first].message, prefix), mistakes[first].fixes})
	}
	p.reported = append(p.reported, mistakes...)
	p.height = max(p.height, inner.height)
	p.holeComments = append(append(p.holeComments, inner.comments...), inner.holeComments...)
	return x
}
