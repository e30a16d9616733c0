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
			startsDecl(kind) && p.inFirstColumn(p.tok) {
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
	case KwReturn:
		p.advance()
		ret := &Return{}
		if !p.atEnd() {
			ret.Value = p.expr()
		}
		ret.At = p.from(first)
		p.end()
		return ret
	case KwBreak, KwContinue:
		p.advance()
		p.end()
		return &Jump{At: p.from(first), Keyword: first.kind}
	case KwTry:
		if p.ahead(1).kind == LBrace || p.startsTransaction(1) {
			return p.tryStmt()
		}
	case KwConst:
		p.fail("only `let` declares inside a function; write `let`, or move this to the top level")
	case KwInline:
		p.refuseInline()
		fallthrough
	case KwFn, KwClass, KwType, KwTypedef, KwInterface, KwUse, KwUsing:
		p.fail("only `let` declares inside a function; move this to the top level")
	case Name:
		if p.startsTransaction(0) {
			return p.transaction()
		}
	}
	return p.simpleStmt()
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
	}
	return EOF
}

func (p *parser) let() *Let {
	first := p.tok
	p.advance()
	if p.tok.kind == KwMut && p.ahead(1).kind == Name {
		p.fail("every variable may be reassigned; remove `mut`")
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
	p.expect(Equals)
	let.Value = p.expr()
	let.At = p.from(first)
	p.end()
	return let
}

// headAndBlock reads the expression that heads a statement, then its body.
func (p *parser) headAndBlock() (Expr, *Block) {
	p.head = true
	x := p.expr()
	body := p.block()
	p.head = false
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

func (p *parser) tryStmt() *TryStmt {
	first, try := p.tok, &TryStmt{}
	p.advance()
	if p.tok.kind == LBrace {
		try.Body = p.block()
	} else {
		txn := p.transaction()
		try.Body = &Block{txn.At, []Stmt{txn}}
	}
	try.Caught = p.catchClause()
	try.Handler = p.block()
	try.At = p.from(first)
	return try
}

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
