package format

import (
	"strings"

	"wo/frontend/source"
	"wo/frontend/syntax"
)

// A token is a lexeme, with what decides the space around it.
type token struct {
	kind   syntax.Token // Name for a keyword that names a member
	text   string
	breaks int // line breaks before it
	role   role
}

// A role tells apart the uses of one spelling.
type role uint8

const (
	plain   role = iota
	prefix       // a `-` that negates
	angle        // a bracket of `map<K, V>`
	pathSep      // the `/` in a module's path
	word         // a name that serves as a keyword here, such as `where`, or the end of `catch (e)`
)

func readTokens(src *source.File) []token {
	lexemes := syntax.Scan(src)
	tokens := make([]token, len(lexemes))
	var end int32
	for i, l := range lexemes {
		t := token{kind: l.Kind, text: l.Span.Text(), breaks: strings.Count(src.Text[end:l.Span.Start], "\n")}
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
		if startsMapType(tokens, i) {
			i += markAngles(tokens[i+1:])
		}
	}
	return tokens
}

// namesMember reports whether the keyword at i is the name of a field or method.
// `default:` is left for the layout, which knows whether it is in a switch.
func namesMember(lexemes []syntax.Lexeme, i int) bool {
	return i > 0 && lexemes[i-1].Kind == syntax.Dot ||
		i+1 < len(lexemes) && lexemes[i+1].Kind == syntax.Colon && lexemes[i].Kind != syntax.KwDefault
}

func startsMapType(tokens []token, i int) bool {
	if i == 0 || i+1 == len(tokens) || tokens[i].text != "map" || tokens[i+1].kind != syntax.Lt {
		return false
	}
	switch tokens[i-1].text {
	case ":", "->", "?", "multi", "as":
		return true
	}
	return false
}

// markAngles marks the brackets of the type arguments that tokens start with,
// unless they turn out to be a comparison. It returns how many tokens it read.
func markAngles(tokens []token) int {
	var brackets []*token
	depth, hasComma := 0, false
	for i := range tokens {
		switch t := &tokens[i]; t.kind {
		case syntax.Lt:
			depth, brackets = depth+1, append(brackets, t)
		case syntax.Gt, syntax.Ge, syntax.Shr:
			depth, brackets = depth-strings.Count(t.text, ">"), append(brackets, t)
		case syntax.Comma:
			hasComma = true
		case syntax.Name, syntax.Question, syntax.Dot:
		default:
			return i
		}
		if depth <= 0 {
			for _, t := range brackets {
				if hasComma {
					t.role = angle
				}
			}
			return i
		}
	}
	return len(tokens)
}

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

func (t token) endsOperand() bool { return (t.isAtom() || t.closes()) && t.role != word }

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
	case a.role == angle && a.kind == syntax.Lt, a.kind == syntax.Question:
		return !b.isMember() && b.kind != syntax.Question
	case a.kind == syntax.Dot || a.kind == syntax.AtSign || a.role == pathSep:
		return !b.isMember()
	case a.role == prefix:
		return !b.isAtom() && !b.opens()
	}
	switch b.kind {
	case syntax.Comma, syntax.Semicolon, syntax.Colon, syntax.RParen, syntax.RBracket:
		return false
	case syntax.RBrace:
		return a.kind != syntax.LBrace
	case syntax.LParen, syntax.LBracket, syntax.Dot:
		return !a.endsOperand() && a.kind != syntax.KwPub
	case syntax.Question:
		return next.kind != syntax.Arrow
	}
	return b.role != pathSep
}
