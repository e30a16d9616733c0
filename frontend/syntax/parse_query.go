package syntax

func (p *parser) query() *Query {
	first, q := p.tok, &Query{}
	p.advance()
	q.Var, q.Source = p.rangeVariable()
	for {
		p.skipNewline()
		keyword := p.tok
		var clause Clause
		if p.acceptWord("where") {
			clause.Cond = p.exprIn(true)
		} else if p.acceptWord("join") {
			clause = p.join()
		} else if p.acceptWord("left") {
			p.expectWord("join")
			clause = p.join()
			clause.Left = true
		} else {
			break
		}
		clause.At = p.from(keyword)
		q.Clauses = append(q.Clauses, clause)
	}
	if p.isWord(p.tok, "group") {
		q.Group = p.group()
	}
	if p.acceptClause("order") {
		q.Order = p.sortKeys()
	}
	for range 2 {
		if q.Take == nil && p.acceptOnAnyLine(KwTake) {
			q.Take = p.exprIn(true)
		} else if q.Skip == nil && p.acceptClause("skip") {
			q.Skip = p.exprIn(true)
		}
	}
	if !p.acceptClause("select") {
		if p.isWord(p.tok, "asc") {
			p.fail("there is no `asc`; ascending is the default")
		}
		p.unexpected("`select` (clauses go in the order `where` or `join`, `group` and its `where`, `order by`, `take` or `skip`, `select`)")
	}
	q.Distinct = p.startsDistinct() && p.acceptWord("distinct")
	q.Select = p.expr()
	q.At = p.from(first)
	return q
}

// acceptClause reads a clause word, which may start a line.
func (p *parser) acceptClause(word string) bool {
	p.skipNewline()
	return p.acceptWord(word)
}

func (p *parser) expectClause(word string) {
	p.skipNewline()
	p.expectWord(word)
}

// rangeVariable reads `name in source`.
func (p *parser) rangeVariable() (Ident, Expr) {
	name := p.name("a variable name")
	p.expect(KwIn)
	return name, p.exprIn(true)
}

func (p *parser) join() (join Clause) {
	join.Var, join.Source = p.rangeVariable()
	p.expectClause("on")
	p.descend()
	outer := p.head
	p.head = true
	for more := true; more; more = p.acceptOnAnyLine(KwAnd) {
		p.skipNewline()
		x := p.binary(Coalesce.Precedence())
		p.expect(Eq)
		p.skipNewline()
		join.Keys = append(join.Keys, JoinKey{x, p.binary(Coalesce.Precedence())})
	}
	p.head = outer
	p.nesting--
	return join
}

func (p *parser) group() *Group {
	first := p.tok
	p.advance()
	group := &Group{Elem: p.exprIn(true)}
	p.expectClause("by")
	group.Key = p.exprIn(true)
	p.expectClause("into")
	group.Var = p.name("a variable name")
	for p.acceptClause("where") {
		group.Where = append(group.Where, p.exprIn(true))
	}
	group.At = p.from(first)
	return group
}

func (p *parser) sortKeys() (keys []SortKey) {
	p.expectClause("by")
	for {
		key := SortKey{Key: p.exprIn(true)}
		key.Desc = p.isWord(p.ahead(p.pastNewline(0)), "desc") && p.acceptClause("desc")
		if keys = append(keys, key); !p.accept(Comma) {
			return keys
		}
		p.skipNewline()
	}
}

// startsDistinct tells the word `distinct` from a name of the program's own: a
// blank follows it, and then a value.
func (p *parser) startsDistinct() bool {
	next, after := p.ahead(1), p.ahead(p.pastNewline(2))
	if !p.isWord(p.tok, "distinct") || next.start == p.tok.end {
		return false
	}
	switch next.kind {
	case Name, Int, Float, Text, KwTrue, KwFalse, KwNil, KwNot, KwIf, KwSwitch, KwTry, LParen, LBracket:
		return true
	case Minus:
		return after.start == next.end
	case LBrace:
		return !p.head || p.ahead(p.pastNewline(2)+1).kind == Colon
	}
	return false
}
