package syntax

import (
	"strconv"
	"strings"

	"wo/frontend/diag"
)

func (p *parser) expr() (x Expr) {
	p.descend()
	if p.tok.kind == KwTry {
		x = p.try()
	} else {
		x = p.binary(KwOr.Precedence())
	}
	p.nesting--
	return x
}

// exprIn reads an expression in head mode or out of it.
func (p *parser) exprIn(head bool) Expr {
	outer := p.head
	p.head = head
	x := p.expr()
	p.head = outer
	return x
}

func (p *parser) try() *Try {
	first := p.tok
	p.advance()
	try := &Try{X: p.binary(KwOr.Precedence()), Caught: p.catchClause()}
	switch p.tok.kind {
	case LBrace:
		try.Block = p.block()
	case KwReturn, KwBreak, KwContinue:
		p.fail("`%s` needs a block here: `catch (e) { %[1]s }`", p.tok.kind)
	default:
		try.Value = p.expr()
	}
	try.At = p.from(first)
	return try
}

// binary reads operands joined by operators of at least the given precedence.
func (p *parser) binary(precedence int) Expr {
	first, outer := p.tok, p.beginChain()
	x := p.unary()
	for op := p.tok; op.kind.Precedence() >= precedence; op = p.tok {
		p.advance()
		y := p.binary(op.kind.Precedence() + 1)
		p.link()
		x = &Binary{p.from(first), op.kind, p.span(op), x, y}
	}
	p.endChain(outer)
	return x
}

func (p *parser) unary() Expr {
	first := p.tok
	if first.kind == Minus || first.kind == KwNot {
		p.descend()
		p.advance()
		x := p.unary()
		p.nesting--
		return &Unary{p.from(first), first.kind, x}
	}
	x := p.postfix()
	for p.accept(KwAs) {
		p.link()
		typ := p.typ()
		x = &As{p.from(first), x, typ}
	}
	return x
}

func (p *parser) postfix() Expr {
	first := p.tok
	x := p.operand()
	for {
		switch {
		case p.accept(Dot):
			name := p.member()
			x = &Selector{At: p.from(first), X: x, Name: name}
		case p.accept(LParen):
			call := &Call{Callee: x}
			p.commaList(RParen, func() { call.Args = append(call.Args, p.argument()) })
			call.At, x = p.from(first), call
		case p.accept(LBracket):
			var index Expr
			if p.tok.kind != Colon {
				index = p.exprIn(false)
			}
			if p.tok.kind == Colon {
				p.fail("an index is one value; write `slice(xs, from, to)` for part of a list, or `substr` for text")
			}
			p.expect(RBracket)
			x = &Index{p.from(first), x, index}
		default:
			return x
		}
		p.link()
	}
}

func (p *parser) argument() Expr {
	x := p.expr()
	if _, isName := x.(*Ident); isName && p.tok.kind == Equals {
		p.fail("arguments have no names; pass the values in order, or write `==` to compare")
	}
	return x
}

func (p *parser) operand() Expr {
	first := p.tok
	switch first.kind {
	case Name:
		return p.wordOperand()
	case Int:
		return p.integer()
	case Float:
		return p.float()
	case Text:
		return p.text()
	case KwTrue, KwFalse:
		p.advance()
		return &BoolLit{p.from(first), first.kind == KwTrue}
	case KwNil:
		p.advance()
		return &NilLit{p.from(first)}
	case LParen:
		p.advance()
		x := p.exprIn(false)
		p.expect(RParen)
		return &Paren{p.from(first), x}
	case LBracket:
		return p.list()
	case LBrace:
		if !p.head {
			return p.emptyMap()
		}
	case KwSpawn:
		return p.ctor(Spawn)
	case KwInsert:
		return p.ctor(Insert)
	case KwSwitch:
		return p.switchExpr()
	case KwTry:
		p.fail("as an operand, `try … catch` needs parentheses")
	case KwFn:
		p.fail("functions are not values; pass an object that satisfies an interface")
	case KwSelect:
		p.refuseSelect()
	}
	p.unexpected("an expression")
	return nil
}

// wordOperand reads an operand that starts with an identifier.
func (p *parser) wordOperand() Expr {
	first, next := p.tok, p.ahead(1).kind
	switch p.spelling(first) {
	case "from":
		if next == Name && p.ahead(2).kind == KwIn {
			return p.query()
		}
	case "insert":
		if n := p.pastNewline(1); p.ahead(n).kind == Name && p.ahead(n+1).kind == LBrace {
			return p.ctor(Insert)
		}
	case "delete":
		if next == Name || next == LParen {
			p.advance()
			row := p.expr()
			return &Delete{p.from(first), row}
		}
	case "select":
		p.refuseSelect()
	}
	p.refuseWord()
	if !p.head && (next == LBrace || next == Dot && p.ahead(2).kind == Name && p.ahead(3).kind == LBrace) {
		return p.ctor(Construct)
	}
	if len(p.idents) == cap(p.idents) {
		p.idents = make([]Ident, 0, min(64, len(p.tokens)-p.pos))
	}
	p.idents = append(p.idents, p.takeIdent())
	return &p.idents[len(p.idents)-1]
}

func (p *parser) refuseSelect() {
	p.fail("`select` comes last in a query: `from x in Table where … select x`")
}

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
	p.advance()
	return &IntLit{p.from(first), int64(bits)}
}

func (p *parser) float() *FloatLit {
	first := p.tok
	// The only possible error is overflow, where the value is rightly infinite.
	value, _ := strconv.ParseFloat(strings.ReplaceAll(p.spelling(first), "_", ""), 64)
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

func (p *parser) emptyMap() *MapLit {
	first := p.tok
	p.advance()
	if p.skipNewline(); !p.accept(RBrace) {
		p.failAt(diag.Syntax, first, "braces alone make only the empty map `{}`: fill a map with `m[k] = v`, and build an object with `Name { … }`")
	}
	return &MapLit{At: p.from(first)}
}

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
		name := p.member()
		if !p.accept(Colon) {
			p.unexpected("`:` and a value for the field `" + name.Name + "`")
		}
		inits = append(inits, Init{name, p.expr()})
	})
	return inits
}

func (p *parser) switchExpr() *Switch {
	first, outer := p.tok, p.head
	p.advance()
	sw := &Switch{Subject: p.exprIn(true)}
	opener := p.tok
	p.expect(LBrace)
	p.head = false
	hasDefault := false
	for p.skipNewline(); p.tok.kind != RBrace && p.tok.kind != EOF && !startsDecl(p.tok.kind); {
		if p.tok.kind == KwDefault && hasDefault {
			p.fail("this `switch` already has a `default`")
		}
		hasDefault = hasDefault || p.tok.kind == KwDefault
		sw.Arms = append(sw.Arms, p.arm())
	}
	p.closeBrace(opener)
	sw.At, p.head = p.from(first), outer
	return sw
}

func (p *parser) arm() Arm {
	first, arm := p.tok, Arm{Doc: p.doc()}
	if p.accept(KwCase) {
		for more := true; more; more = p.accept(Comma) {
			arm.Labels = append(arm.Labels, p.expr())
		}
	} else if !p.accept(KwDefault) {
		p.unexpected("`case`, `default` or `}`")
	}
	colon := p.tok
	p.expect(Colon)
	stmts := p.stmts(true)
	arm.At, arm.Body = p.from(first), &Block{p.from(colon), stmts}
	return arm
}
