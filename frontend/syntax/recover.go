package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wo/frontend/diag"
)

// The parser gives up on a file after this many syntax errors.
const maxSyntaxErrors = 10 * diag.MaxShown

// recovery is the parser's state for getting past syntax errors.
type recovery struct {
	reported  []mistake
	closers   []int32 // for each opening bracket, the position of its closer, or 0
	statement token   // the first token of the innermost statement or declaration
	tooDeep   bool    // a limit was passed: drop the whole declaration
	unclosed  bool    // a `}` is missing: drop the whole declaration
}

// A bailout is the panic that abandons a statement or declaration.
type bailout struct{}

// attempt runs parse, and reports whether it ended without a syntax error.
func (p *parser) attempt(parse func()) (ok bool) {
	head, nesting, height := p.head, p.nesting, p.height
	defer func() {
		if ok {
			return
		}
		if r := recover(); r != (bailout{}) {
			panic(r)
		}
		p.head, p.nesting, p.height = head, nesting, height
	}()
	parse()
	return true
}

// note reports a mistake at t that parsing can go on from.
func (p *parser) note(code diag.Code, t token, format string, args ...any) {
	p.reported = append(p.reported, mistake{code: code, start: t.start, end: t.end, message: fmt.Sprintf(format, args...)})
}

// offer gives the mistake last noted its fixes.
func (p *parser) offer(fixes ...diag.Fix) { p.reported[len(p.reported)-1].fixes = fixes }

// failWith is fail for a mistake that may have fixes.
func (p *parser) failWith(a advice) {
	if !p.followsLexError() {
		p.note(diag.Syntax, p.tok, "%s", a.message)
		p.offer(a.fixes...)
	}
	panic(bailout{})
}

// failAt reports a mistake at t and abandons the statement or declaration.
func (p *parser) failAt(code diag.Code, t token, format string, args ...any) {
	if code != diag.Syntax || !p.followsLexError() {
		p.note(code, t, format, args...)
	}
	panic(bailout{})
}

func (p *parser) fail(format string, args ...any) { p.failAt(diag.Syntax, p.tok, format, args...) }

// followsLexError reports whether the lexer has already explained why the
// current token does not fit.
func (p *parser) followsLexError() bool {
	if p.tok.kind == Invalid || p.tok.kind == EOF && p.truncated {
		return true
	}
	from := p.tokens[max(p.pos-1, 0)].start
	return slices.ContainsFunc(p.mistakes, func(m mistake) bool { return from <= m.start && m.start < p.tok.start })
}

// unexpected fails because the current token is not the one wanted.
func (p *parser) unexpected(wanted string) {
	if p.startsForeignComment() {
		// What the lexer made of the comment's words is of no interest.
		first, end, fixes := p.tok, p.foreignCommentEnd(), p.foreignCommentFixes()
		p.mistakes = slices.DeleteFunc(p.mistakes, func(m mistake) bool { return first.start <= m.start && m.start < end })
		for p.tok.kind != EOF && p.tok.start < end {
			p.advance()
		}
		p.note(diag.Syntax, first, "a comment starts with `--` and runs to the end of the line")
		p.offer(fixes...)
		panic(bailout{})
	}
	if hint := p.hint(); hint.message != "" {
		p.failWith(hint)
	}
	found := p.tok.kind.String()
	switch {
	case p.tok.kind == EOF && p.inHole:
		found = "its end"
	case p.tok.kind == Name || p.tok.kind > Invalid:
		found = "`" + p.spelling(p.tok) + "`"
	}
	p.fail("expected %s, found %s", wanted, found)
}

// allMistakes returns what the lexer and the parser found, by position.
func (p *parser) allMistakes() []mistake {
	all := slices.Concat(p.mistakes, p.reported)
	slices.SortStableFunc(all, func(a, b mistake) int { return cmp.Compare(a.start, b.start) })
	return all
}

// step returns the position after the token at pos, or after its closer if it
// is an opening bracket that has one.
func (p *parser) step(pos int) int {
	if p.closers == nil {
		p.closers = matchBrackets(p.tokens)
	}
	return max(pos, int(p.closers[pos])) + 1
}

// matchBrackets pairs brackets. A `}` abandons the other brackets left open
// inside its braces, so that one missing `)` spoils nothing else.
func matchBrackets(tokens []token) []int32 {
	closers := make([]int32, len(tokens))
	var open []int
	for pos, t := range tokens {
		switch t.kind {
		case LBrace, LParen, LBracket:
			open = append(open, pos)
		case RBrace, RParen, RBracket:
			for t.kind == RBrace && len(open) > 0 && tokens[open[len(open)-1]].kind != LBrace {
				open = open[:len(open)-1]
			}
			if n := len(open) - 1; n >= 0 && (t.kind == RBrace || tokens[open[n]].kind != LBrace) {
				closers[open[n]], open = int32(pos), open[:n]
			}
		}
	}
	return closers
}

// skipStatement moves past the broken statement that began at position start.
func (p *parser) skipStatement(start int) {
	if p.tooDeep || p.unclosed || p.tok.kind == EOF || len(p.reported) >= maxSyntaxErrors {
		panic(bailout{})
	}
	pos, inQuery := start, false
	inHead := p.tokens[start].kind == KwFor || p.tokens[start].kind == KwIf // where other languages have `;`
	for ; ; pos = p.step(pos) {
		t := p.tokens[pos]
		inQuery = inQuery && !p.isWord(t, "select") || p.isWord(t, "from") && p.tokens[pos+1].kind == Name
		if t.kind == EOF || t.kind == RBrace && pos >= p.pos {
			break
		}
		inHead = inHead && t.kind != LBrace
		if pos < p.pos-1 || t.kind != Newline && (t.kind != Semicolon || inHead) {
			continue
		}
		if last := p.tokens[max(pos-1, 0)].kind; pos > p.pos+1 && last.AwaitsOperand() && last != Gt && !startsStatement(p.tokens[pos+1].kind) {
			continue
		}
		if !p.continuesStatement(p.tokens[pos+1], inQuery) && (pos >= p.pos || p.tok.kind != Invalid && startsStatement(p.tok.kind)) {
			break
		}
	}
	p.seek(pos)
	p.prevEnd = p.tokens[pos-1].end
}

// continuesStatement reports whether a line that starts with t belongs to the one before.
func (p *parser) continuesStatement(t token, inQuery bool) bool {
	switch t.kind {
	case KwElse, KwCatch, LBrace, Dot, QuestionDot, Coalesce, DotDot, KwAnd, KwOr:
		return true
	case KwTake:
		return inQuery
	}
	return inQuery && slices.Contains([]string{"where", "left", "join", "on", "group", "by", "into", "order", "desc", "skip", "select"}, p.spelling(t))
}

func startsStatement(kind Token) bool {
	switch kind {
	case KwLet, KwReturn, KwIf, KwWhile, KwFor, KwDo, KwBreak, KwContinue:
		return true
	}
	return false
}

// startsDecl reports whether only a declaration can begin at position pos.
func (p *parser) startsDecl(pos int) bool {
	switch t := p.tokens[pos]; t.kind {
	case KwClass, KwType, KwTypedef, KwInterface, KwUse, KwUsing, KwConst, KwPub, KwInline, AtSign:
		return true
	case KwFn:
		return p.tokens[pos+1].kind != LParen
	case Name:
		return p.tokens[pos+1].kind == Text && p.isWord(t, "migration") || p.isTransactionFn(pos)
	}
	return false
}

func (p *parser) inFirstColumn(t token) bool { return t.start == 0 || p.src.Text[t.start-1] == '\n' }

// resumesAt reports whether a broken declaration is over at position pos. In a
// body that is never closed, only the layout can tell its members from what follows.
func (p *parser) resumesAt(pos int, inBody bool) bool {
	t, before := p.tokens[pos], p.tokens[pos-1].kind
	if p.startsDecl(pos) {
		return p.inFirstColumn(t) || !inBody && (before == Newline || before == Semicolon || before == RBrace)
	}
	return !inBody && before == RBrace && t.kind == Newline && pos > p.pos
}

// skipDecl moves past the broken declaration that began at position start,
// and notes in file the names that it may have declared.
func (p *parser) skipDecl(start int, file *File) {
	pos := start
	annotating := p.tokens[start].kind == AtSign // the class still to come is part of the declaration
	inBody := false                              // of braces that are never closed
	for ; p.tokens[pos].kind != EOF; pos = p.step(pos) {
		t := p.tokens[pos]
		if pos > start && pos >= p.pos && !annotating && p.resumesAt(pos, inBody) {
			break
		}
		annotating = annotating && (t.kind == AtSign || t.kind == KwPub || !p.startsDecl(pos))
		inBody = inBody || t.kind == LBrace && p.step(pos) == pos+1
		if (t.kind == Name || t.kind == Text && p.isWord(p.tokens[start], "import")) && !inBody {
			file.Dropped = append(file.Dropped, Ident{At{p.span(t)}, strings.Trim(p.spelling(t), `"'`)})
		}
	}
	if len(p.reported) >= maxSyntaxErrors {
		pos, p.truncated = len(p.tokens)-1, true
	}
	p.seek(pos)
	p.tooDeep, p.unclosed = false, false
}
