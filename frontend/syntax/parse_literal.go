package syntax

import (
	"math"
	"strconv"
	"strings"

	"wo/frontend/diag"
)

func (p *parser) integer() *IntLit {
	first := p.tok
	digits, base := strings.ReplaceAll(p.spelling(first), "_", ""), 10
	if len(digits) > 2 && digits[1]|0x20 == 'x' {
		digits, base = digits[2:], 16
	} else if len(digits) > 2 && digits[1]|0x20 == 'b' {
		digits, base = digits[2:], 2
	}
	bits, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		p.fail("this number does not fit in 64 bits; write it as a Float, with `.0`")
	}
	isLeast := bits == 1<<63 && p.pos > 0 && p.tokens[p.pos-1].kind == Minus
	if base == 10 && bits > math.MaxInt64 && !isLeast {
		p.note(diag.NumberOutOfRange, first, "this number is too large for an `Int`, and stands for %d; write 0x%X if its bits are meant", int64(bits), bits)
	}
	p.advance()
	return &IntLit{p.from(first), int64(bits)}
}

func (p *parser) float() *FloatLit {
	first := p.tok
	digits := strings.ToLower(strings.ReplaceAll(p.spelling(first), "_", ""))
	mantissa, _, _ := strings.Cut(digits, "e")
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil { // it can only be overflow
		p.note(diag.NumberOutOfRange, first, "this number is too large for a `Float`, and stands for infinity; write `1.0 / 0.0` if that is meant")
	} else if value == 0 && strings.Trim(mantissa, "0.") != "" {
		p.note(diag.NumberOutOfRange, first, "this number is too small for a `Float`, and stands for zero; write `0.0` if that is meant")
	}
	p.advance()
	return &FloatLit{p.from(first), value}
}

func (p *parser) list() *ListLit {
	first, list := p.tok, &ListLit{}
	p.advance()
	for p.skipNewline(); !p.accept(RBracket); p.skipNewline() {
		list.Elems = append(list.Elems, p.exprIn(false))
		p.skipNewline()
		p.accept(Comma)
	}
	list.At = p.from(first)
	return list
}

// startsEntry reports whether the current `{` has a key and a `:` next, as no block does.
func (p *parser) startsEntry() bool {
	pos := p.pos + p.pastNewline(1)
	switch t := p.tokens[pos]; {
	case t.kind == LParen:
		pos = p.step(pos)
	case t.kind == Minus && p.tokens[pos+1].kind != EOF:
		pos += 2
	case t.kind == Int, t.kind == Float, t.kind == Text, isMember(t):
		pos++
	}
	return p.tokens[pos].kind == Colon && p.tokens[pos+1].kind != Equals
}

// braced reads a record or a map, which the first key tells apart.
func (p *parser) braced() Expr {
	first := p.tok
	if n := p.pastNewline(1); isMember(p.ahead(n)) && p.ahead(n+1).kind == Colon {
		inits := p.inits()
		return &RecordLit{p.from(first), inits}
	}
	p.advance()
	lit := &MapLit{}
	p.commaList(RBrace, func() {
		key := p.mapKey(len(lit.Entries) == 0)
		p.expect(Colon)
		p.continueLine()
		lit.Entries = append(lit.Entries, Entry{key, p.expr()})
	})
	lit.At = p.from(first)
	return lit
}

// mapKey reads a literal, or an expression in parentheses.
func (p *parser) mapKey(isFirst bool) Expr {
	first, n := p.tok, 0
	if first.kind == Minus {
		n = 1
	}
	switch kind := p.ahead(n).kind; {
	case first.kind == LParen:
		return p.paren()
	case (kind == Int || kind == Float || kind == Text) && p.ahead(n+1).kind == Colon:
		return p.unary()
	case isMember(first) && p.ahead(1).kind == Colon:
		name := p.spelling(first)
		p.failWith(advise("a bare key makes a record; in a map, write `\""+name+"\"` for the text, or `("+name+")` for the value",
			p.replace(first, strconv.Quote(name)), p.parenthesise(first)))
	case isFirst && startsStatement(first.kind):
		p.fail(bracesAlone)
	}
	key := p.expr()
	if p.tok.kind != Colon && p.tok.kind != FatArrow && isFirst {
		p.failAt(diag.Syntax, first, bracesAlone)
	} else if p.tok.kind == Colon {
		p.note(diag.Syntax, first, "a map's key is a literal, or an expression in parentheses")
		p.offer(safe(p.parenthesise(p.since(first))))
	}
	return key
}

const bracesAlone = "braces alone make a record, `{ id: 1 }`, or a map, `{ \"a\": 1 }`; they do not group statements"

func (p *parser) ctor(kind CtorKind) *Ctor {
	first := p.tok
	if kind != Construct {
		p.advance()
	}
	if kind == Insert {
		p.skipNewline()
	}
	ctor := &Ctor{Kind: kind, Name: p.name("a class name")}
	if p.accept(Dot) {
		ctor.Qualifier, ctor.Name = ctor.Name, p.name("a class name")
	}
	ctor.Inits = p.inits()
	ctor.At = p.from(first)
	return ctor
}

// inits reads `{ name: value, … }`.
func (p *parser) inits() (inits []Init) {
	p.expect(LBrace)
	p.commaList(RBrace, func() {
		if p.tok.kind == Text && p.ahead(1).kind == Colon {
			p.fail("a field's name has no quotes; only a map has text for keys, and then for all of them")
		}
		name := p.member()
		if !p.accept(Colon) {
			p.unexpected("`:` and a value for the field `" + name.Name + "`")
		}
		p.continueLine()
		inits = append(inits, Init{name, p.expr()})
	})
	return inits
}

// startsArrowParams reports whether the current `(` opens the parameters of a
// function literal, which no expression in parentheses can be mistaken for.
func (p *parser) startsArrowParams() bool {
	n := p.pastNewline(1)
	switch p.ahead(n).kind {
	case KwMut, KwTake:
		return true
	case Name:
		if next := p.ahead(n + 1).kind; next == Comma || next == Colon {
			return true
		}
		n = p.pastNewline(n + 1)
	}
	return p.ahead(n).kind == RParen && p.ahead(n+1).kind == FatArrow
}

// arrowLit reads `n => …` or `(a, b) => …`.
func (p *parser) arrowLit() *FuncLit {
	first, lit := p.tok, &FuncLit{Arrow: true}
	if first.kind == Name {
		name := p.takeIdent()
		lit.Params = []Param{{At: name.At, Name: name}}
	} else {
		lit.Params = p.params(ofLiteral)
	}
	switch {
	case p.tok.kind == Arrow:
		p.fail("only a literal with `fn` names its result, as in `fn(n: Int) -> Int { … }`; the short form is `(a, b) => …`")
	case !p.accept(FatArrow):
		p.fail("there are no tuples; write a record, `{ a: 1, b: 2 }`, or a function, `(a, b) => …`")
	}
	p.continueLine()
	lit.Value, lit.Block = p.body("=>")
	if lit.Value != nil && assignOperator(p.tok.kind) != EOF {
		p.fail("an assignment is a statement, so it needs a block: `x => { … }`")
	}
	lit.At = p.from(first)
	return lit
}

// funcLit reads `fn(n: Int) -> Text {…}`.
func (p *parser) funcLit() *FuncLit {
	first := p.tok
	p.advance()
	if p.tok.kind == Name || p.tok.kind == Lt {
		p.fail("a function literal has no name and no type parameters; write `fn(…) { … }`")
	}
	lit := &FuncLit{Params: p.params(ofLiteral), Result: p.result()}
	if p.tok.kind == FatArrow {
		p.fail("a function literal is `fn(n: Int) -> Int { … }` or `n => …`, not both")
	}
	lit.Block = p.block()
	lit.At = p.from(first)
	return lit
}
