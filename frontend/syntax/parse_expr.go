package syntax

import "wo/frontend/diag"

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
	try.Value, try.Block = p.body("catch (e)")
	try.At = p.from(first)
	return try
}

// body reads the expression or the block that comes after the given words.
func (p *parser) body(after string) (Expr, *Block) {
	switch p.tok.kind {
	case LBrace:
		if p.startsEntry() {
			p.refuseBareLiteral(after)
			return p.expr(), nil
		}
		return nil, p.block()
	case KwReturn, KwBreak, KwContinue:
		p.fail("`%s` needs a block here: `%s { %[1]s }`", p.tok.kind, after)
	}
	return p.expr(), nil
}

// refuseBareLiteral reports a record or map that stands where a brace opens a block.
func (p *parser) refuseBareLiteral(after string) {
	p.note(diag.Syntax, p.tok, "after `%s`, a brace opens a block; put a record or map in parentheses", after)
	literal := token{start: p.tok.start, end: p.tokens[p.step(p.pos)-1].end}
	p.offer(safe(p.parenthesise(literal)))
}

// binary reads operands joined by operators of at least the given precedence.
func (p *parser) binary(precedence int) Expr {
	first, outer := p.tok, p.beginChain()
	x := p.unary()
	for op := p.tok; op.kind.Precedence() >= precedence; op = p.tok {
		p.advance()
		var y Expr
		if op.kind == Coalesce {
			y = p.fallback()
		} else {
			p.continueLine()
			y = p.binary(op.kind.Precedence() + 1)
		}
		p.link()
		x = &Binary{p.from(first), op.kind, p.span(op), x, y}
	}
	p.endChain(outer)
	return x
}

// fallback reads the right side of `??`, which groups to the right.
func (p *parser) fallback() (y Expr) {
	p.descend()
	switch p.ahead(p.pastNewline(0)).kind {
	case KwReturn, KwBreak, KwContinue:
		p.skipNewline()
		leave := p.leave()
		if p.tok.kind.Precedence() >= Coalesce.Precedence() {
			p.fail("`%s` binds more tightly than `??`; put the `??` and its sides in parentheses", p.tok.kind)
		}
		y = &Leave{At{leave.Span()}, leave}
	default:
		p.continueLine()
		y = p.binary(Coalesce.Precedence())
	}
	p.nesting--
	return y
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
		p.continueLine()
		typ := p.typeIn(true)
		x = &As{p.from(first), x, typ}
	}
	return x
}

func (p *parser) postfix() Expr {
	first := p.tok
	x := p.operand()
	for {
		kind := p.tok.kind
		if kind == Newline {
			if kind = p.ahead(1).kind; kind != Dot && kind != QuestionDot {
				return x
			}
			p.skipNewline()
		}
		switch kind {
		case Dot, QuestionDot:
			p.advance()
			name := p.member()
			x = &Selector{At: p.from(first), Optional: kind == QuestionDot, X: x, Name: name}
		case Bang:
			p.advance()
			x = &Force{p.from(first), x}
		case LParen:
			p.advance()
			call := &Call{Callee: x}
			p.commaList(RParen, func() { p.argument(call) })
			call.At, x = p.from(first), call
		case LBracket:
			index := p.index()
			x = &Index{p.from(first), x, index}
		default:
			return x
		}
		p.link()
	}
}

// index reads `[i]`.
func (p *parser) index() (index Expr) {
	p.advance()
	if p.continueLine(); p.tok.kind != Colon {
		index = p.exprIn(false)
	}
	if p.tok.kind == Colon {
		p.fail("an index is one value; write `slice(xs, from, to)` for part of a list, or `substr` for text")
	}
	p.close(RBracket)
	return index
}

// close reads a closing bracket, which may start a line.
func (p *parser) close(closer Token) {
	if !p.acceptOnAnyLine(closer) {
		p.expect(closer)
	}
}

func (p *parser) argument(call *Call) {
	switch next := p.ahead(1); {
	case p.tok.kind == Name && next.kind == Equals:
		name := p.takeIdent().Name
		p.failWith(advise("a named argument is written `"+name+": value`; write `==` to compare",
			p.replace(token{start: p.prevEnd, end: next.end}, ":"), p.replace(next, "==")))
	case isMember(p.tok) && next.kind == Colon:
		call.Names = append(call.Names, p.name("a parameter name"))
		p.advance()
		p.continueLine()
	case len(call.Names) > 0:
		p.fail("an argument after a named one needs a name too")
	}
	call.Args = append(call.Args, p.expr())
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
		if p.startsArrowParams() {
			return p.arrowLit()
		}
		return p.paren()
	case LBracket:
		return p.list()
	case LBrace:
		if !p.head || p.startsEntry() || p.ahead(1).kind == RBrace {
			return p.braced()
		}
	case KwSpawn:
		return p.ctor(Spawn)
	case KwInsert:
		return p.ctor(Insert)
	case KwSwitch:
		return p.switchExpr()
	case KwIf:
		chain := p.ifChain()
		return &IfExpr{chain.At, chain}
	case KwTry:
		p.fail("as an operand, `try … catch` needs parentheses")
	case KwFn:
		return p.funcLit()
	case Bang:
		p.failWith(advise("`!` goes only after an optional; write `not` to negate", safe(p.replaceWithWord(first, "not"))))
	case KwSelect:
		p.refuseSelect()
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) paren() *Paren {
	first := p.tok
	p.advance()
	p.continueLine()
	x := p.exprIn(false)
	p.close(RParen)
	return &Paren{p.from(first), x}
}

// wordOperand reads an operand that starts with an identifier.
func (p *parser) wordOperand() Expr {
	first, next := p.tok, p.ahead(1).kind
	switch next {
	case FatArrow:
		return p.arrowLit()
	case Lt:
		p.refuseTypeArguments()
	}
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
	if p.head && p.startsStrayCtor() {
		first := p.tok
		p.note(diag.Syntax, first, "here a brace after a name starts the body; put the constructor in parentheses")
		ctor := p.ctor(Construct)
		p.offer(safe(p.parenthesise(p.since(first))))
		return ctor
	}
	if len(p.idents) == cap(p.idents) {
		p.idents = make([]Ident, 0, min(64, len(p.tokens)-p.pos))
	}
	p.idents = append(p.idents, p.takeIdent())
	return &p.idents[len(p.idents)-1]
}

// startsStrayCtor reports whether a name in a header has fields in braces, after which
// the header goes on. They can then be neither a body nor the columns of an update.
func (p *parser) startsStrayCtor() bool {
	field := p.pastNewline(2)
	if p.ahead(1).kind != LBrace || p.ahead(field).kind != Name || p.ahead(field+1).kind != Colon {
		return false
	}
	after := p.tokens[p.step(p.pos+1)]
	return after.kind == LBrace || after.kind == Dot || after.kind.Precedence() > 0 || p.isWord(after, "select")
}

func (p *parser) refuseSelect() {
	p.fail("`select` comes last in a query: `from x in Table where … select x`")
}

func (p *parser) switchExpr() *Switch {
	first, outer := p.tok, p.head
	p.advance()
	sw := &Switch{Subject: p.exprIn(true)}
	opener := p.tok
	p.expect(LBrace)
	p.head = false
	hasDefault := false
	for p.skipNewline(); p.tok.kind != RBrace && p.tok.kind != EOF && !p.startsDecl(p.pos); {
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

const armForm = "an arm is `case value: …`, with no arrow"

func (p *parser) arm() Arm {
	first, arm := p.tok, Arm{Doc: p.doc()}
	if p.accept(KwCase) {
		for more := true; more; more = p.accept(Comma) {
			p.continueLine()
			label := p.expr()
			if lit, ok := label.(*FuncLit); ok && lit.Arrow {
				p.failAt(diag.Syntax, first, armForm)
			}
			arm.Labels = append(arm.Labels, label)
		}
	} else if !p.accept(KwDefault) {
		p.unexpected("`case`, `default` or `}`")
	}
	colon := p.tok
	if colon.kind == FatArrow || colon.kind == Arrow {
		p.failWith(advise(armForm, safe(p.replace(token{start: p.prevEnd, end: colon.end}, ":"))))
	}
	p.expect(Colon)
	stmts := p.stmts(true)
	arm.At, arm.Body = p.from(first), &Block{p.from(colon), stmts}
	return arm
}
