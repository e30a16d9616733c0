package syntax

import (
	"strings"

	"wo/frontend/source"
)

// A Lexeme is a token, a comment or a directive, as it is written.
type Lexeme struct {
	Kind Token
	Span source.Span
}

// Scan returns all that src holds apart from blanks and line breaks, in every
// section whether active or not. It is for tools that work on the text itself.
func Scan(src *source.File) []Lexeme {
	l := &lexer{src: src, text: src.Text}
	var lexemes []Lexeme
	for {
		l.at = len(l.text) - len(strings.TrimLeft(l.text[l.at:], " \t\r\n"))
		if l.at == len(l.text) || l.truncated {
			return lexemes
		}
		start, kind := l.at, Invalid
		l.tokens, l.comments, l.inactive = l.tokens[:0], l.comments[:0], 0
		switch l.next(); {
		case len(l.tokens) > 0:
			kind = l.tokens[0].kind
		case len(l.comments) > 0:
			kind = Comment
		case l.text[start] == '#':
			kind = Directive
		}
		lexemes = append(lexemes, Lexeme{kind, source.Span{File: src, Start: int32(start), End: int32(l.at)}})
	}
}
