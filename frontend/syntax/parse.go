package syntax

import (
	"cmp"
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
)

// Limits on a source file. Past them it is refused with a syntax error.
const (
	MaxFileBytes = 32 << 20
	MaxNesting   = 1000   // brackets, blocks, types, prefix operators, `??` and `=>` inside one another
	MaxDepth     = 10_000 // links in a chain of operators, calls or `else if`, with the chains inside it
)

// Parse parses src with the given -D flags set.
func Parse(src *source.File, flags []string, diags *diag.List) *File {
	if isUnreadable(src, diags) {
		return &File{Source: src, Truncated: true}
	}
	p := newParser(lex(src, 0, len(src.Text), flags))
	file := p.file()
	file.Comments = p.comments
	if len(p.holeComments) > 0 {
		file.Comments = append(file.Comments, p.holeComments...)
		slices.SortFunc(file.Comments, func(a, b source.Span) int { return cmp.Compare(a.Start, b.Start) })
	}
	for _, m := range p.allMistakes() {
		m.report(src, diags)
	}
	return file
}

// isUnreadable reports a file that is not worth lexing.
func isUnreadable(src *source.File, diags *diag.List) bool {
	switch start := (source.Span{File: src}); {
	case len(src.Text) > MaxFileBytes:
		diags.Report(diag.Syntax, start, "this file is larger than %d MiB; split it", MaxFileBytes>>20)
	case strings.HasPrefix(src.Text, "\xFF\xFE"), strings.HasPrefix(src.Text, "\xFE\xFF"):
		diags.Report(diag.BadByte, start, "this file is UTF-16; save it as UTF-8")
	default:
		return false
	}
	return true
}

func (m mistake) report(src *source.File, diags *diag.List) {
	diags.Report(m.code, source.Span{File: src, Start: m.start, End: m.end}, "%s", m.message).Fixes = m.fixes
}

// A parser is a recursive-descent parser over the tokens of one lexer.
type parser struct {
	*lexer
	pos     int   // of tok in tokens
	tok     token // the next token to be read
	prevEnd int32 // where the last token read ended

	head   bool // a `{` here opens a body, not a constructor
	inHole bool
	// awaitsElse is set once the source has ended where an `else` could have come.
	awaitsElse bool
	nesting    int
	height     int // the most links in any chain parsed within the current one

	holeComments []source.Span
	idents       []Ident // allocated in batches, because they are most of the tree

	recovery
}

func newParser(l *lexer) *parser { return &parser{lexer: l, tok: l.tokens[0]} }

func (p *parser) advance() {
	if p.tok.kind != EOF {
		p.prevEnd = p.tok.end
		p.seek(p.pos + 1)
	}
}

func (p *parser) seek(pos int) { p.pos, p.tok = pos, p.tokens[pos] }

// ahead returns the token n places after the current one.
func (p *parser) ahead(n int) token { return p.tokens[min(p.pos+n, len(p.tokens)-1)] }

// pastNewline returns n, or n+1 if the token n places ahead is a line break.
func (p *parser) pastNewline(n int) int {
	if p.ahead(n).kind == Newline {
		return n + 1
	}
	return n
}

func (p *parser) spelling(t token) string { return p.src.Text[t.start:t.end] }

// isWord reports whether t is the identifier word.
func (p *parser) isWord(t token, word string) bool { return t.kind == Name && p.spelling(t) == word }

func (p *parser) accept(kind Token) bool {
	if p.tok.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) acceptWord(word string) bool { return p.isWord(p.tok, word) && p.accept(Name) }

// acceptOnAnyLine reads the token if it comes next, on this line or a later one.
func (p *parser) acceptOnAnyLine(kind Token) bool {
	if p.ahead(p.pastNewline(0)).kind != kind {
		return false
	}
	p.skipNewline()
	return p.accept(kind)
}

func (p *parser) expect(kind Token) {
	if !p.accept(kind) {
		p.unexpected("`" + kind.String() + "`")
	}
}

func (p *parser) expectWord(word string) {
	if !p.acceptWord(word) {
		p.unexpected("`" + word + "`")
	}
}

func (p *parser) skipNewline() {
	if p.tok.kind == Newline {
		p.seek(p.pos + 1)
	}
}

// continueLine moves to the next line for what an operator still needs, unless
// that line plainly starts something else.
func (p *parser) continueLine() {
	if p.tok.kind != Newline {
		return
	}
	next := p.ahead(1).kind
	if next == KwIf || !startsStatement(next) && !p.startsDecl(p.pos+1) && next != RBrace && next != EOF {
		p.skipNewline()
	}
}

// expectEquals reads the `=` before a value, which may be on the next line.
func (p *parser) expectEquals() {
	p.expect(Equals)
	p.continueLine()
}

func (p *parser) atEnd() bool {
	kind := p.tok.kind
	return kind == Newline || kind == Semicolon || kind == RBrace || kind == EOF
}

// end reads what ends a simple statement or declaration.
func (p *parser) end() {
	if !p.atEnd() {
		p.unexpected("`;` or the end of the line")
	}
	if p.tok.kind == Semicolon {
		p.seek(p.pos + 1)
	}
}

func (p *parser) span(t token) source.Span {
	return source.Span{File: p.src, Start: t.start, End: t.end}
}

// from returns the extent from the token first to the last one read.
func (p *parser) from(first token) At {
	return At{source.Span{File: p.src, Start: first.start, End: p.prevEnd}}
}

// since is from as a token, for a mistake or a fix that covers several.
func (p *parser) since(first token) token { return token{start: first.start, end: p.prevEnd} }

func (p *parser) takeIdent() Ident {
	id := Ident{At{p.span(p.tok)}, p.spelling(p.tok)}
	p.advance()
	return id
}

// name reads an identifier; what says what it would name.
func (p *parser) name(what string) Ident {
	if p.tok.kind.IsKeyword() {
		p.fail("`%s` is a keyword, so it cannot be %s", p.tok.kind, what)
	}
	if p.tok.kind != Name {
		p.unexpected(what)
	}
	return p.takeIdent()
}

func isMember(t token) bool { return t.kind == Name || t.kind.IsKeyword() }

// member reads the name of a field or method, which may be a keyword.
func (p *parser) member() Ident {
	if !isMember(p.tok) {
		p.unexpected("a field name")
	}
	return p.takeIdent()
}

// commaList reads items up to and including closer. Lines may break around the
// commas, and a last comma is allowed.
func (p *parser) commaList(closer Token, item func()) {
	outer := p.head
	p.head = false
	for p.skipNewline(); p.tok.kind != closer; p.skipNewline() {
		item()
		if p.skipNewline(); !p.accept(Comma) {
			break
		}
	}
	if !p.accept(closer) {
		p.unexpected("`,` or `" + closer.String() + "`")
	}
	p.head = outer
}

// descend counts one more level of nesting. The caller undoes it.
func (p *parser) descend() {
	if p.nesting++; p.nesting > MaxNesting {
		p.tooDeep = true
		p.fail("this is nested more than %d deep; move parts of it into variables or functions", MaxNesting)
	}
}

// beginChain starts to count the links of a chain, which grows the tree
// without nesting in the source. Its result goes to endChain.
func (p *parser) beginChain() (outer int) {
	outer, p.height = p.height, 0
	return outer
}

func (p *parser) link() {
	if p.height++; p.height > MaxDepth {
		p.tooDeep = true
		p.fail("this chain has more than %d links; split it into several statements", MaxDepth)
	}
}

func (p *parser) endChain(outer int) { p.height = max(p.height, outer) }

// doc returns the comment lines directly above the current token.
func (p *parser) doc() Doc {
	end, _ := slices.BinarySearchFunc(p.comments, p.tok.start, func(c source.Span, at int32) int { return cmp.Compare(c.Start, at) })
	first, below := end, p.tok.start
	for ; first > 0; first-- {
		c := p.comments[first-1]
		if c.Start < p.prevEnd || strings.TrimRight(p.src.Text[c.End:below], " \t") != "\n" {
			break
		}
		if before := strings.TrimRight(p.src.Text[:c.Start], " \t"); before != "" && !strings.HasSuffix(before, "\n") {
			break
		}
		below = c.Start
	}
	var doc Doc
	for _, c := range p.comments[first:end] {
		doc.Comment = append(doc.Comment, c.Text()[len("--"):])
	}
	return doc
}
