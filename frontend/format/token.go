package format

import (
	"slices"
	"strings"

	"wo/frontend/source"
	"wo/frontend/syntax"
)

// A token is a lexeme, with what decides the space around it.
type token struct {
	kind   syntax.Token // Name for a keyword that names a member
	text   string
	breaks int  // line breaks before it
	tight  bool // nothing parts it from the token before
	role   role
}

// A role tells apart the uses of one spelling.
type role uint8

const (
	plain   role = iota
	prefix       // a `-` that negates
	angle        // a bracket of type parameters or arguments
	pathSep      // the `/` in a module's path
	word         // a name that serves as a keyword here, such as `where`, or the end of `catch (e)`
)

func readTokens(src *source.File) []token {
	lexemes := syntax.Scan(src)
	tokens := make([]token, len(lexemes))
	var end int32
	for i, l := range lexemes {
		t := token{kind: l.Kind, text: l.Span.Text(), breaks: strings.Count(src.Text[end:l.Span.Start], "\n"), tight: end == l.Span.Start}
		switch {
		case t.kind == syntax.Comment:
			t.text = strings.TrimRight(t.text, " \t\r")
		case t.kind == syntax.Directive:
			t.text = strings.Join(strings.Fields(t.text), " ")
		case t.kind.IsKeyword() && namesMember(lexemes, i):
			t.kind = syntax.Name
		}
		tokens[i], end = t, l.Span.End
	}
	for i := 0; i < len(tokens); i++ {
		if i > 1 && tokens[i].kind == syntax.Lt && tokens[i-1].kind == syntax.Name {
			i += markAngles(tokens[i:], introducer(tokens[:i-1]))
		}
	}
	return tokens
}

// namesMember reports whether the keyword at i is the name of a field or method.
// `default:` is left for the layout, which knows whether it is in a switch.
func namesMember(lexemes []syntax.Lexeme, i int) bool {
	return i > 0 && selects(lexemes[i-1].Kind) ||
		i+1 < len(lexemes) && lexemes[i+1].Kind == syntax.Colon && lexemes[i].Kind != syntax.KwDefault
}

func selects(kind syntax.Token) bool { return kind == syntax.Dot || kind == syntax.QuestionDot }

// introducer returns the token that introduces a name, given all that come before
// it. It passes over a qualifier.
func introducer(before []token) token {
	if n := len(before); n > 2 && before[n-1].kind == syntax.Dot {
		return before[n-3]
	}
	return before[len(before)-1]
}

// markAngles marks the brackets of the type parameters or arguments that tokens
// start with, unless they turn out to be comparisons. The name before them follows
// intro. It returns how many tokens after the first need no second look.
func markAngles(tokens []token, intro token) int {
	declares := intro.is("fn", "class", "type", "typedef")
	var brackets []*token
	angles, others := 0, 0
	for i := range tokens {
		switch t := &tokens[i]; {
		case t.breaks > 0:
			return max(i-1, 0)
		case t.is("<"):
			angles, brackets = angles+1, append(brackets, t)
		case t.is(">", ">=", ">>"):
			angles, brackets = angles-strings.Count(t.text, ">"), append(brackets, t)
		case t.is("(") && tokens[i-1].is("fn"), t.is("{") && (tokens[i-1].awaitsType() || tokens[i-1].is("<", ",", "(")):
			others++
		case t.closes():
			others--
		case t.kind != syntax.Name && !t.is(",", "?", ".", "fn", "->") && !(t.is(":") && (declares || others > 0)):
			return i
		}
		if angles > 0 && others >= 0 {
			continue
		}
		// A comparison would need an operand next.
		if angles == 0 && others == 0 && (declares || intro.awaitsType() || at(tokens, i+1).is(",", ")")) {
			for _, t := range brackets {
				t.role = angle
			}
		}
		return i
	}
	return len(tokens)
}

func (t token) is(spellings ...string) bool { return slices.Contains(spellings, t.text) }

func (t token) awaitsType() bool { return t.is(":", "->", "?", "multi", "actor", "as") }

func (t token) opens() bool {
	return t.kind == syntax.LBrace || t.kind == syntax.LParen || t.kind == syntax.LBracket
}

func (t token) closes() bool {
	return t.kind == syntax.RBrace || t.kind == syntax.RParen || t.kind == syntax.RBracket
}

func (t token) isMember() bool { return t.kind == syntax.Name || t.kind.IsKeyword() }

func (t token) isAtom() bool {
	switch t.kind {
	case syntax.Name, syntax.Int, syntax.Float, syntax.Text, syntax.KwTrue, syntax.KwFalse, syntax.KwNil:
		return true
	}
	return false
}

func (t token) endsOperand() bool {
	closesAngle := t.role == angle && (t.kind == syntax.Gt || t.kind == syntax.Shr)
	return (t.isAtom() || t.closes() || t.kind == syntax.Bang || closesAngle) && t.role != word
}

// spaced reports whether a space parts a from b, which follows it on one line
// and comes before next. No two tokens are joined that would then read as others.
func spaced(a, b, next token) bool {
	switch {
	case a.kind == syntax.Directive || b.kind == syntax.Directive:
		return true
	case a.kind == syntax.LParen || a.kind == syntax.LBracket:
		return false
	case b.role == angle:
		return a.role == angle
	case a.role == angle && a.kind == syntax.Lt:
		return !b.isMember() && b.kind != syntax.Question && b.kind != syntax.LBrace
	case a.kind == syntax.Question:
		return !b.isMember() && b.kind != syntax.LBrace
	case selects(a.kind) || a.kind == syntax.AtSign || a.role == pathSep:
		return !b.isMember()
	case a.role == prefix:
		return !b.isAtom() && !b.opens() && !b.isMember()
	}
	switch b.kind {
	case syntax.Comma, syntax.Semicolon, syntax.Colon, syntax.RParen, syntax.RBracket:
		return false
	case syntax.RBrace:
		return a.kind != syntax.LBrace
	case syntax.LParen:
		return !a.endsOperand() && a.kind != syntax.KwPub && a.kind != syntax.KwFn
	case syntax.LBracket, syntax.Dot, syntax.QuestionDot, syntax.Bang:
		return !a.endsOperand()
	case syntax.Question:
		return next.kind != syntax.Arrow
	}
	return b.role != pathSep
}
