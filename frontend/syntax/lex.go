package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"wo/frontend/diag"
	"wo/frontend/source"
)

// The lexer gives up on a file after this many mistakes.
const (
	maxLexErrors    = 2 * diag.MaxShown
	maxControlBytes = 3
)

// A token is the bytes [start, end) of the source.
type token struct {
	kind       Token
	start, end int32
}

// A mistake is a diagnostic that has not been reported yet, because it may
// turn out to be part of a larger one.
type mistake struct {
	code       diag.Code
	start, end int32
	message    string
	fixes      []diag.Fix
}

// A lexer splits a file, or the source of a hole, into tokens, and applies
// conditional compilation to them.
type lexer struct {
	src   *source.File
	text  string // the source up to the end of what is being read
	at    int
	flags []string

	tokens   []token
	comments []source.Span
	mistakes []mistake

	sections     []section
	inactive     int // how many open sections are switched off
	controlBytes int
	truncated    bool
}

// A section is an open #if.
type section struct {
	start           int
	active, sawElse bool
}

// lex reads the bytes [start, end) of src. The tokens end with EOF.
func lex(src *source.File, start, end int, flags []string) *lexer {
	l := &lexer{src: src, text: src.Text[:end], at: start, flags: flags}
	l.tokens = make([]token, 0, (end-start)/3+4)
	for l.at < end && !l.truncated {
		l.next()
	}
	if len(l.sections) > 0 && !l.truncated {
		open := l.sections[len(l.sections)-1].start
		l.report(diag.BadDirective, open, open+len("#if"), "this `#if` is never closed; add `#end`")
		l.truncated = l.truncated || l.inactive > 0
	}
	l.tokens = append(l.tokens, token{EOF, int32(end), int32(end)})
	return l
}

func (l *lexer) report(code diag.Code, start, end int, format string, args ...any) {
	l.mistakes = append(l.mistakes, mistake{code: code, start: int32(start), end: int32(end), message: fmt.Sprintf(format, args...)})
	if len(l.mistakes) >= maxLexErrors {
		l.truncated = true
	}
}

// emit adds the token that runs from start to the current position.
func (l *lexer) emit(kind Token, start int) {
	if l.inactive == 0 {
		l.tokens = append(l.tokens, token{kind, int32(start), int32(l.at)})
	}
}

// peek returns the byte at offset i, or 0 past the end.
func (l *lexer) peek(i int) byte {
	if i < len(l.text) {
		return l.text[i]
	}
	return 0
}

func (l *lexer) next() {
	for l.at < len(l.text)-1 && l.text[l.at] == ' ' {
		l.at++
	}
	start := l.at
	switch c := l.text[start]; {
	case isLetter(c):
		l.emit(wordToken(l.word()), start)
	case c == '\n':
		l.at++
		if n := len(l.tokens); n > 0 && l.tokens[n-1].kind != Newline {
			l.emit(Newline, start)
		}
	case c == ' ' || c == '\t' || c == '\r':
		l.at++
	case isDigit(c):
		l.emit(l.number(), start)
	case c == '"' || c == '\'':
		l.emit(l.quoted(), start)
	case c == '`':
		l.emit(l.raw(), start)
	case c == '-' && l.peek(start+1) == '-':
		l.at = lineEnd(l.text, start)
		l.comments = append(l.comments, source.Span{File: l.src, Start: int32(start), End: int32(l.at)})
	case c == '#':
		l.directive()
	default:
		kind, size := punctuation(c, l.peek(start+1), l.peek(start+2))
		l.at += size
		if kind == Invalid {
			l.badByte(start)
		} else {
			l.emit(kind, start)
		}
	}
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isHex(c byte) bool    { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
func isBit(c byte) bool    { return c == '0' || c == '1' }

// lineEnd returns the offset of the first line break from offset at on.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

// word reads an identifier or keyword, or nothing if none starts here.
func (l *lexer) word() string {
	text, start, end := l.text, l.at, l.at
	if isLetter(l.peek(start)) {
		for end < len(text) && (isLetter(text[end]) || isDigit(text[end]) || text[end] == '-') {
			end++
		}
	}
	l.at = end
	return text[start:end]
}

func (l *lexer) number() Token {
	if l.text[l.at] == '0' {
		switch base, first := l.peek(l.at+1)|0x20, l.peek(l.at+2); {
		case base == 'x' && isHex(first):
			l.at += 2
			l.digits(isHex)
			return Int
		case base == 'b' && isBit(first):
			l.at += 2
			l.digits(isBit)
			return Int
		}
	}
	l.digits(isDigit)
	kind := Int
	if l.peek(l.at) == '.' && l.plainDigits(l.at+1) {
		kind = Float
	}
	if l.peek(l.at)|0x20 == 'e' {
		from := l.at + 1
		if sign := l.peek(from); sign == '+' || sign == '-' {
			from++
		}
		if l.plainDigits(from) {
			kind = Float
		}
	}
	return kind
}

// digits reads digits with single underscores between them.
func (l *lexer) digits(valid func(byte) bool) {
	for valid(l.peek(l.at)) || l.peek(l.at) == '_' && valid(l.peek(l.at+1)) {
		l.at++
	}
}

// plainDigits moves past the digits at offset from, if there are any.
func (l *lexer) plainDigits(from int) bool {
	end := from
	for isDigit(l.peek(end)) {
		end++
	}
	if end > from {
		l.at = end
	}
	return end > from
}

// punctuationForms gives, for a first byte, its token alone and before `=`.
var punctuationForms = [256]struct{ alone, withEquals Token }{
	'{': {alone: LBrace}, '}': {alone: RBrace}, '(': {alone: LParen}, ')': {alone: RParen},
	'[': {alone: LBracket}, ']': {alone: RBracket}, ',': {alone: Comma}, ';': {alone: Semicolon},
	':': {alone: Colon}, '.': {alone: Dot}, '?': {alone: Question}, '@': {alone: AtSign},
	'&': {alone: Amp}, '|': {alone: Pipe}, '^': {alone: Caret},
	'=': {Equals, Eq}, '!': {Bang, Ne}, '<': {Lt, Le}, '>': {Gt, Ge},
	'+': {Plus, PlusEquals}, '-': {Minus, MinusEquals}, '*': {Star, StarEquals},
	'/': {Slash, SlashEquals}, '%': {Percent, PercentEquals},
}

// punctuation returns the longest token that starts with the three bytes, and its size.
func punctuation(c, next, third byte) (Token, int) {
	switch forms := punctuationForms[c]; {
	case forms.alone == EOF:
		return Invalid, 1
	case next == '=' && forms.withEquals != EOF:
		return forms.withEquals, 2
	case c == '?' && next == '?':
		return Coalesce, 2
	case c == '?' && next == '.':
		return QuestionDot, 2
	case c == '.' && next == '.' && third == '=':
		return DotDotEquals, 3
	case c == '.' && next == '.':
		return DotDot, 2
	case c == '-' && next == '>':
		return Arrow, 2
	case c == '=' && next == '>':
		return FatArrow, 2
	case c == '<' && next == '<':
		return Shl, 2
	case c == '>' && next == '>':
		return Shr, 2
	default:
		return forms.alone, 1
	}
}

// badByte reports the byte at offset at, which starts no token.
func (l *lexer) badByte(at int) {
	c := l.text[at]
	var message string
	switch {
	case c == '~':
		message = "`~` is not an operator; write `x ^ -1` to flip every bit"
	case c == '$':
		message = "`$` means something only inside text, as in \"${x}\""
	case c == '\\':
		message = "`\\` means something only inside quoted text; quotes inside `${…}` need none"
	case c >= utf8.RuneSelf:
		message = fmt.Sprintf("byte 0x%02X is not ASCII; outside text and comments, use only ASCII letters, quotes and spaces", c)
	default:
		message = fmt.Sprintf("remove the control byte 0x%02X", c)
		if l.controlBytes++; l.controlBytes > maxControlBytes {
			l.mistakes, l.tokens, l.truncated = nil, nil, true
			message = fmt.Sprintf("this is not a text file: it holds control bytes such as 0x%02X", c)
		}
	}
	l.report(diag.BadByte, at, at+1, "%s", message)
}

// directive reads #if, #else or #end.
func (l *lexer) directive() {
	start := l.at
	l.at++
	word := l.word()
	end := l.at
	switch {
	case word == "if":
		for c := l.peek(l.at); c == ' ' || c == '\t' || c == '\r'; c = l.peek(l.at) {
			l.at++
		}
		name := l.word()
		if name == "" || wordToken(name) != Name {
			l.report(diag.BadDirective, start, end, "`#if` needs one flag name, as in `#if DEBUG`")
			l.at = lineEnd(l.text, l.at)
		}
		l.sections = append(l.sections, section{start: start, active: true})
		l.setActive(slices.Contains(l.flags, name))
	case word != "else" && word != "end":
		hint := "the directives are `#if`, `#else` and `#end`"
		if word == "" {
			hint = "a comment starts with `--`"
		}
		l.report(diag.BadDirective, start, end, "`#%s` is not a directive; %s", word, hint)
		l.at = lineEnd(l.text, l.at)
	case len(l.sections) == 0:
		l.report(diag.BadDirective, start, end, "`#%s` has no open `#if`", word)
	case word == "end":
		l.setActive(true)
		l.sections = l.sections[:len(l.sections)-1]
	case l.sections[len(l.sections)-1].sawElse:
		l.report(diag.BadDirective, start, end, "this `#if` already has an `#else`")
		l.setActive(false)
	default:
		open := &l.sections[len(l.sections)-1]
		open.sawElse = true
		l.setActive(!open.active)
	}
}

// setActive switches the innermost section on or off.
func (l *lexer) setActive(active bool) {
	open := &l.sections[len(l.sections)-1]
	switch {
	case open.active && !active:
		l.inactive++
	case !open.active && active:
		l.inactive--
	}
	open.active = active
}

// HasReturn reports whether f may have a `return` anywhere in it, even in a hole.
func (f *Func) HasReturn() bool {
	return slices.ContainsFunc(f.tokens, func(t token) bool {
		before, _, found := strings.Cut(f.Span().File.Text[t.start:t.end], "return")
		return t.kind == KwReturn || found && strings.Contains(before, "{")
	})
}

// SameTokens reports whether two functions are made of the same tokens,
// whatever their spacing and comments.
func SameTokens(a, b *Func) bool {
	return a.Pub == b.Pub && slices.EqualFunc(a.tokens, b.tokens, func(x, y token) bool {
		return a.Extent.File.Text[x.start:x.end] == b.Extent.File.Text[y.start:y.end]
	})
}
