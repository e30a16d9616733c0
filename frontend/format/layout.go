package format

import (
	"strings"

	"wo/frontend/syntax"
)

// A frame is the inside of a pair of brackets, or the file's top level. The
// frames around it never change, so copying one saves the whole state.
type frame struct {
	outer  *frame
	opener int  // the indent of the line that its bracket belongs to; -1 at top level
	arms   bool // it is the body of a switch
	caught bool // it holds the name after `catch`

	// Of the statement or list item being read.
	item    int          // the indent of its first line
	head    syntax.Token // the `if`, `while`, `for` or `switch` that still awaits its body
	headAt  int          // the indent of that keyword's line
	queries int          // those that have not reached their `select`
	inUse   bool
}

// A layout turns tokens into lines.
type layout struct {
	frame
	sections []frame // the state at each open #if, from which its #else starts again

	lines   []line
	waiting int // comment lines at the end of lines, which take the next line's indent

	base         int   // the indent that a bracket opened now belongs to
	prev, second token // the last two tokens of code
}

func layOut(tokens []token) []line {
	l := &layout{frame: frame{opener: -1}}
	endedDecl := false
	for start, end := 0, 0; start < len(tokens); start = end {
		for end++; end < len(tokens) && tokens[end].breaks == 0; {
			end++
		}
		first := tokens[start]
		afterOpener := start == 0 || l.prev.opens() && l.waiting == 0 && tokens[start-1].kind != syntax.Directive
		blank := first.breaks > 1 || endedDecl && first.text != "#else" && first.text != "#end"
		out := l.line(tokens[start:], end-start)
		out.blankAbove = blank && !afterOpener && !first.closes()
		l.lines = append(l.lines, out)
		endedDecl = first.kind == syntax.RBrace && l.outer == nil
	}
	return l.lines
}

// line lays out the first n of tokens.
func (l *layout) line(tokens []token, n int) (out line) {
	if last := tokens[n-1]; last.kind == syntax.Comment {
		out.comment, n = last.text, n-1
	}
	if n == 0 {
		l.waiting++
		return out
	}
	out.indent = l.startLine(tokens[0])
	var code strings.Builder
	for i := range n {
		next, afterNext := at(tokens, i+1), at(tokens, i+2)
		l.read(&tokens[i], next, afterNext)
		if i > 0 && spaced(tokens[i-1], tokens[i], next) {
			code.WriteByte(' ')
		}
		code.WriteString(tokens[i].text)
	}
	out.code = code.String()
	return out
}

func at(tokens []token, i int) token {
	if i < len(tokens) {
		return tokens[i]
	}
	return token{}
}

// startLine returns the indent of the line that starts with first, and indents
// the comments above it.
func (l *layout) startLine(first token) int {
	indent := l.opener + 1
	if l.arms && first.kind != syntax.KwCase && first.kind != syntax.KwDefault {
		indent++
	}
	switch {
	case first.closes():
	case l.continues(first):
		indent = l.item + 1
	default:
		l.endItem()
		l.item = indent
	}
	for ; l.waiting > 0; l.waiting-- {
		l.lines[len(l.lines)-l.waiting].indent = indent
	}
	switch l.base = indent; {
	case first.kind == syntax.Directive:
		return 0
	case first.closes():
		return max(l.opener, 0)
	}
	return indent
}

// continues reports whether a line that starts with first goes on with the one before.
func (l *layout) continues(first token) bool {
	switch prev := l.prev; {
	case l.queries > 0, selects(first.kind), prev.kind == syntax.KwInsert:
		return true
	case prev.kind == syntax.Colon:
		return !l.arms
	case prev.kind.AwaitsOperand():
		return !prev.endsOperand()
	}
	return first.kind == syntax.KwCatch && l.prev.kind != syntax.RBrace
}

func (l *layout) endItem() { l.head, l.queries, l.inUse = syntax.EOF, 0, false }

// read finds the role of t and follows its effect on the nesting.
func (l *layout) read(t *token, next, afterNext token) {
	switch t.kind {
	case syntax.Directive:
		l.directive(t.text)
		return
	case syntax.LBrace, syntax.LParen, syntax.LBracket:
		l.open(*t)
	case syntax.RBrace, syntax.RParen, syntax.RBracket:
		if l.caught {
			t.role = word
		}
		if l.outer != nil {
			l.base, l.frame = l.opener, *l.outer
		}
	case syntax.KwIf, syntax.KwWhile, syntax.KwFor, syntax.KwSwitch:
		l.head, l.headAt = t.kind, l.base
	case syntax.KwUse, syntax.KwUsing:
		l.inUse = true
	case syntax.Semicolon:
		l.endItem()
	case syntax.Slash:
		if l.inUse && l.prev.kind == syntax.Name {
			t.role = pathSep
		}
	case syntax.Minus:
		if t.breaks > 0 || !l.prev.endsOperand() {
			t.role = prefix
		}
	case syntax.Name:
		if !selects(l.prev.kind) && l.prev.kind != syntax.KwFn && l.readWord(t.text, next, afterNext) {
			t.role = word
		}
	}
	l.prev, l.second = *t, l.prev
}

// readWord reports whether the name serves as a keyword here.
func (l *layout) readWord(name string, next, afterNext token) bool {
	inClauses := l.queries > 0 && l.prev.endsOperand()
	switch name {
	case "from":
		if next.kind == syntax.Name && afterNext.kind == syntax.KwIn {
			l.queries++
			return true
		}
	case "select":
		if inClauses {
			l.queries--
		}
		return inClauses
	case "where", "join", "on", "group", "by", "into", "skip":
		return inClauses
	case "distinct":
		// Here alone the blanks have a meaning: `distinct(x)` is a call.
		isOperand := next.is("(", "[", "{") || next.is("-") && afterNext.tight
		return l.prev.role == word && l.prev.is("select") && !next.tight && isOperand
	case "delete":
		return next.kind == syntax.LParen
	}
	return false
}

func (l *layout) open(bracket token) {
	inner := frame{opener: l.base, item: l.base, caught: l.prev.kind == syntax.KwCatch}
	awaited := l.prev.role == word || l.prev.kind == l.head || l.prev.kind.AwaitsOperand() && !l.prev.endsOperand()
	isLiteral := awaited || l.second.kind == syntax.KwSpawn || strings.EqualFold(l.second.text, "insert")
	if bracket.kind == syntax.LBrace && l.head != syntax.EOF && !isLiteral {
		inner.opener, inner.arms = l.headAt, l.head == syntax.KwSwitch
		l.head = syntax.EOF
	}
	outer := l.frame
	inner.outer = &outer
	l.frame = inner
}

// directive lets both branches of an #if open or close the same bracket.
func (l *layout) directive(text string) {
	switch last := len(l.sections) - 1; text {
	case "#else":
		l.frame = l.sections[last]
	case "#end":
		l.sections = l.sections[:last]
	default:
		l.sections = append(l.sections, l.frame)
	}
}
