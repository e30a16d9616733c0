package syntax

import "wo/frontend/diag"

func (p *parser) block() *Block {
	first, outer := p.tok, p.head
	p.expect(LBrace)
	p.head = false
	stmts := p.stmts(false)
	p.closeBrace(first)
	p.head = outer
	return &Block{p.from(first), stmts}
}

func (p *parser) closeBrace(opener token) {
	if !p.accept(RBrace) {
		p.unclosed = true
		p.fail("the `{` on line %d is never closed; add its `}`", p.span(opener).Line())
	}
}

// stmts reads the statements of a block or an arm, recovering from errors in them.
func (p *parser) stmts(inArm bool) (stmts []Stmt) {
	p.descend()
	outer := p.statement
	for {
		for p.tok.kind == Newline || p.tok.kind == Semicolon {
			p.seek(p.pos + 1)
		}
		kind := p.tok.kind
		if kind == RBrace || kind == EOF || inArm && (kind == KwCase || kind == KwDefault) ||
			p.inFirstColumn(p.tok) && p.startsDecl(p.pos) {
			break
		}
		stmts = append(stmts, p.stmtOrBad())
	}
	p.statement = outer
	p.nesting--
	return stmts
}

func (p *parser) stmtOrBad() (stmt Stmt) {
	start, first, doc := p.pos, p.tok, p.doc()
	p.statement = first
	if p.attempt(func() { stmt = p.stmt() }) {
		stmt.setComment(doc.Comment)
		return stmt
	}
	p.skipStatement(start)
	bad := &BadStmt{At: p.from(first)}
	// `let x`, `let mut x`, `var x` and `x :=` all mean to declare x.
	for pos := start; pos < min(start+3, p.pos); pos++ {
		if t, next := p.tokens[pos], p.tokens[pos+1].kind; t.kind == Name && (first.kind == KwLet || next == Colon || next == Equals && pos > start) {
			bad.Declares = Ident{At{p.span(t)}, p.spelling(t)}
			break
		}
	}
	return bad
}

func (p *parser) stmt() Stmt {
	first := p.tok
	switch first.kind {
	case KwLet:
		return p.let()
	case KwIf:
		return p.ifChain()
	case KwFor:
		return p.forLoop()
	case KwWhile:
		p.advance()
		cond, body := p.headAndBlock()
		return &While{At: p.from(first), Cond: cond, Body: body}
	case KwDo:
		p.advance()
		loop := &DoWhile{Body: p.block()}
		p.skipNewline()
		p.expect(KwWhile)
		loop.Cond = p.expr()
		loop.At = p.from(first)
		p.end()
		return loop
	case KwReturn, KwBreak, KwContinue:
		leave := p.leave()
		p.end()
		return leave
	case KwTry:
		if p.ahead(1).kind == LBrace || p.startsTransaction(1) || p.startsUpdate(1) {
			return p.tryStmt()
		}
	case KwConst:
		p.failWith(advise("only `let` declares inside a function; write `let`, or move this to the top level", p.replace(first, "let")))
	case KwFn:
		if p.startsDecl(p.pos) {
			p.fail("only `let` declares inside a function; write `let name = fn(…) { … }`, or move this to the top level")
		}
	case KwInline:
		p.refuseInline()
		fallthrough
	case KwClass, KwType, KwTypedef, KwInterface, KwUse, KwUsing:
		p.fail("only `let` declares inside a function; move this to the top level")
	case Name:
		if p.startsTransaction(0) {
			return p.transaction()
		}
		if p.startsUpdate(0) {
			update := p.update()
			p.end()
			return update
		}
	}
	return p.simpleStmt()
}

// leave reads a `return`, `break` or `continue`, which may be inside an expression.
func (p *parser) leave() Stmt {
	first := p.tok
	p.advance()
	if first.kind != KwReturn {
		return &Jump{At: p.from(first), Keyword: first.kind}
	}
	ret := &Return{}
	switch kind := p.tok.kind; {
	case p.atEnd(), kind == RParen, kind == RBracket, kind == Comma, kind == KwCatch:
	case kind == LBrace && p.head && !p.startsEntry():
	default:
		ret.Value = p.expr()
	}
	ret.At = p.from(first)
	return ret
}

func (p *parser) simpleStmt() Stmt {
	first := p.tok
	x := p.expr()
	operator := p.tok
	op := assignOperator(operator.kind)
	if op == EOF {
		p.end()
		return &ExprStmt{At: p.from(first), X: x}
	}
	p.advance()
	p.continueLine()
	value := p.expr()
	p.end()
	return &Assign{At: p.from(first), Target: x, Op: op, OpSpan: p.span(operator), Value: value}
}

// assignOperator returns the operator that an assignment applies, Equals for
// none, or EOF if t does not assign.
func assignOperator(t Token) Token {
	switch t {
	case Equals:
		return Equals
	case PlusEquals:
		return Plus
	case MinusEquals:
		return Minus
	case StarEquals:
		return Star
	case SlashEquals:
		return Slash
	case PercentEquals:
		return Percent
	case DotDotEquals:
		return DotDot
	}
	return EOF
}

func (p *parser) let() *Let {
	first := p.tok
	p.advance()
	if p.tok.kind == KwMut && p.ahead(1).kind == Name {
		p.note(diag.Syntax, p.tok, "every variable may be reassigned; remove `mut`")
		p.offer(safe(p.remove(p.tok)))
		p.advance()
	}
	let := &Let{Name: p.name("a variable name")}
	if p.accept(Colon) {
		let.Type = p.typ()
	}
	if p.tok.kind == Comma {
		p.fail("`let` declares one variable, and a function has one result; failure is a `nil` to test for, or a trap to catch with `try`")
	}
	if p.atEnd() {
		p.fail("`let` always takes a value: `let %s = …`", let.Name.Name)
	}
	p.expectEquals()
	let.Value = p.expr()
	let.At = p.from(first)
	p.end()
	return let
}

// headAndBlock reads the expression that heads a statement, then its body.
func (p *parser) headAndBlock() (Expr, *Block) {
	outer := p.head
	p.head = true
	x := p.expr()
	body := p.block()
	p.head = outer
	return x, body
}

func (p *parser) ifChain() *If {
	first, chain := p.tok, &If{}
	outer := p.beginChain()
	for {
		keyword := p.tok
		p.advance()
		cond, body := p.headAndBlock()
		chain.Branches = append(chain.Branches, Branch{p.from(keyword), cond, body})
		if !p.acceptOnAnyLine(KwElse) {
			p.awaitsElse = p.ahead(p.pastNewline(0)).kind == EOF
			break
		}
		if p.skipNewline(); p.tok.kind != KwIf {
			chain.Else = p.block()
			break
		}
		p.link()
	}
	p.endChain(outer)
	chain.At = p.from(first)
	return chain
}

const loopForms = "a loop is `for x in xs { … }`, `for i in range(0, n) { … }` or `while condition { … }`"

func (p *parser) forLoop() *For {
	first := p.tok
	p.advance()
	if p.tok.kind == LParen || p.tok.kind == KwLet || p.tok.kind == LBrace || p.ahead(1).kind == Equals || p.ahead(1).kind == Colon {
		p.fail(loopForms)
	}
	loop := &For{Vars: []Ident{p.name("a variable name")}}
	if p.accept(Comma) {
		loop.Vars = append(loop.Vars, p.name("a variable name"))
	}
	if !p.accept(KwIn) {
		p.fail(loopForms)
	}
	loop.Source, loop.Body = p.headAndBlock()
	loop.At = p.from(first)
	return loop
}

// startsTransaction reports whether a transaction begins n tokens ahead.
func (p *parser) startsTransaction(n int) bool {
	if !p.isWord(p.ahead(n), "transaction") {
		return false
	}
	next := p.ahead(n + 1)
	if next.kind == Lt {
		p.failAt(diag.Syntax, next, "a transaction takes braces: `transaction { … }`")
	}
	return next.kind == LBrace
}

func (p *parser) transaction() *Transaction {
	first := p.tok
	p.advance()
	body := p.block()
	return &Transaction{At: p.from(first), Body: body}
}

// startsUpdate reports whether an update begins n tokens ahead.
func (p *parser) startsUpdate(n int) bool {
	if !p.isWord(p.ahead(n), "update") {
		return false
	}
	// A call of a function with that name has no brace after its last operand.
	pos := p.pos + n + 1
	if p.tokens[pos].kind != LParen {
		return p.tokens[pos].kind == Name
	}
	for {
		switch p.tokens[pos].kind {
		case LParen, LBracket, Bang, Dot, Name:
			pos = p.step(pos)
		default:
			return p.tokens[pos].kind == LBrace
		}
	}
}

func (p *parser) update() *Update {
	first := p.tok
	p.advance()
	update := &Update{Row: p.exprIn(true)}
	opener := p.tok
	if opener.kind != LBrace {
		p.fail("the columns follow in braces, as in `update row { column: value }`")
	}
	if update.Inits = p.inits(); len(update.Inits) == 0 {
		p.failAt(diag.Syntax, opener, "this `update` changes nothing; name its columns, as in `update row { column: value }`")
	}
	update.At = p.from(first)
	return update
}

func (p *parser) tryStmt() *TryStmt {
	first, try := p.tok, &TryStmt{}
	p.advance()
	switch {
	case p.tok.kind == LBrace:
		try.Body = p.block()
	case p.startsUpdate(0):
		try.Body = blockOf(p.update())
	default:
		try.Body = blockOf(p.transaction())
	}
	try.Caught = p.catchClause()
	var value Expr
	if value, try.Handler = p.body("catch (e)"); value != nil {
		try.Handler = blockOf(&ExprStmt{At: At{value.Span()}, X: value})
		p.end()
	}
	try.At = p.from(first)
	return try
}

func blockOf(s Stmt) *Block { return &Block{At{s.Span()}, []Stmt{s}} }

// catchClause reads `catch (e)`.
func (p *parser) catchClause() Ident {
	if assignOperator(p.tok.kind) != EOF {
		p.fail("`try` guards an assignment only in a block: `try { x = … } catch (e) { … }`")
	}
	if !p.acceptOnAnyLine(KwCatch) {
		p.unexpected("`catch (e)`")
	}
	if !p.accept(LParen) {
		p.fail("`catch` names its error in parentheses: `catch (e)`")
	}
	name := p.name("a variable name")
	p.expect(RParen)
	return name
}
