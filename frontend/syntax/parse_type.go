package syntax

import "slices"

func (p *parser) typ() *Type { return p.typeIn(false) }

// typeIn reads a type. At the end of one in an expression, a `<` may be a comparison.
func (p *parser) typeIn(inExpr bool) *Type {
	p.descend()
	first := p.tok
	t := &Type{Optional: p.accept(Question)}
	switch p.tok.kind {
	case LBracket:
		p.fail("a list type is written `multi T`")
	case LBrace:
		if !p.startsEntry() && p.ahead(p.pastNewline(1)).kind != Question {
			p.unexpected("a type")
		}
		p.recordType(t)
	case LParen:
		p.fail("a type has no parentheses; a function's is written `fn(Int) -> Text`")
	case Coalesce:
		p.fail("a type is optional only once; write one `?`")
	case KwFn:
		p.funcType(t, inExpr)
	default:
		p.wordType(t, inExpr)
	}
	t.At = p.from(first)
	p.nesting--
	return t
}

func (p *parser) funcType(t *Type, inExpr bool) {
	t.Kind = FuncType
	p.advance()
	p.expect(LParen)
	p.commaList(RParen, func() {
		if p.tok.kind == KwMut || p.tok.kind == KwTake || p.ahead(1).kind == Colon {
			p.fail("a function type lists only the types of its parameters, as in `fn(Int, Text) -> Bool`")
		}
		t.Args = append(t.Args, p.typ())
	})
	if p.accept(Arrow) {
		t.Elem = p.typeIn(inExpr)
	}
}

// recordType reads `{ a: Int, ?b: Text }`.
func (p *parser) recordType(t *Type) {
	t.Kind = RecordType
	p.advance()
	for p.skipNewline(); !p.accept(RBrace); p.skipNewline() {
		first := p.tok
		optional := p.accept(Question)
		field := &Field{Name: p.member()}
		p.expect(Colon)
		field.Type = p.typ()
		field.At, field.Type.Optional = p.from(first), field.Type.Optional || optional
		if p.tok.kind == Equals || p.tok.kind == AtSign {
			p.fail("a record without a name has only names and types; for defaults and annotations, declare a `typedef`")
		}
		if t.Fields = append(t.Fields, field); !p.accept(Comma) {
			p.end()
		}
	}
}

// wordType reads a type that starts with an identifier.
func (p *parser) wordType(t *Type, inExpr bool) {
	switch word := p.name("a type"); word.Name {
	case "multi":
		if p.tok.kind == Lt || p.tok.kind == LBracket {
			p.fail("a list type is written `multi T`, without brackets")
		}
		t.Kind, t.Elem = MultiType, p.typeIn(inExpr)
	case "map":
		if !p.accept(Lt) {
			p.fail("a map type is written `map<K, V>`")
		}
		t.Kind, t.Key = MapType, p.typ()
		p.expect(Comma)
		t.Elem = p.typ()
		p.closeAngle()
	case "ref":
		t.Kind, t.Name = RefType, p.name("a table name")
	case "actor":
		t.Kind, t.Name, t.Args = ActorType, p.name("a message type"), p.typeArgs(inExpr)
	case "backlink":
		t.Kind, t.Qualifier = BacklinkType, p.name("a table name")
		p.expect(Dot)
		t.Name = p.member()
	default:
		if t.Name = word; p.accept(Dot) {
			t.Qualifier, t.Name = word, p.name("a type name")
		}
		t.Args = p.typeArgs(inExpr)
	}
}

// typeArgs reads `<A, B>`, if it comes next.
func (p *parser) typeArgs(inExpr bool) (args []*Type) {
	if p.tok.kind != Lt {
		return nil
	}
	if inExpr {
		// In `f(x as T < a, b > c)`, only the `c` shows that these are comparisons.
		n, _ := spanTypeArgs(p.tokens[p.pos:])
		if next := p.ahead(n); n == 0 || startsOperand(next.kind) && !p.continuesStatement(next, true) {
			return nil
		}
	}
	p.angled(func() { args = append(args, p.typ()) })
	return args
}

func startsOperand(kind Token) bool {
	return slices.Contains([]Token{Name, Int, Float, Text, LParen, Minus}, kind)
}

// typeParams reads `<T, U: Bound>`, if it comes next.
func (p *parser) typeParams() (params []TypeParam) {
	if p.tok.kind != Lt {
		return nil
	}
	p.angled(func() {
		param := TypeParam{Name: p.name("a type parameter")}
		if p.accept(Colon) {
			param.Bound = p.typ()
		} else if p.tok.kind == Name {
			p.fail("a bound follows a `:`, as in `<%s: Named>`", param.Name.Name)
		}
		params = append(params, param)
	})
	return params
}

// angled reads one or more items between angle brackets.
func (p *parser) angled(item func()) {
	p.expect(Lt)
	for more := true; more; more = p.accept(Comma) {
		item()
	}
	p.closeAngle()
}

// closeAngle reads a `>`, which may be the first half of `>>` or `>=`.
func (p *parser) closeAngle() {
	switch p.tok.kind {
	case Shr:
		p.tok.kind = Gt
	case Ge:
		p.tok.kind = Equals
	default:
		p.expect(Gt)
		return
	}
	p.tok.start++
	p.prevEnd = p.tok.start
}

// spanTypeArgs returns how many of the tokens, which start with `<`, could be a
// list of type arguments, or 0, and whether the list would have several.
func spanTypeArgs(tokens []token) (n int, several bool) {
	angles, parens := 0, 0
	for i, t := range tokens {
		switch t.kind {
		case Lt:
			angles++
		case Gt:
			angles--
		case Shr:
			angles -= 2
		case LParen, LBrace:
			parens++
		case RParen, RBrace:
			parens--
		case Colon:
			if parens == 0 {
				return 0, false
			}
		case Comma:
			several = several || angles == 1 && parens == 0
		case Name, KwFn, Question, Dot, Arrow:
		default:
			return 0, false
		}
		if angles == 0 && parens == 0 {
			return i + 1, several
		} else if angles <= 0 || parens < 0 {
			break
		}
	}
	return 0, false
}

// refuseTypeArguments fails at `f<T>(…)` and `Page<T> {…}`, which would otherwise be
// read as comparisons that no types can satisfy.
func (p *parser) refuseTypeArguments() {
	const longest = 64 // bounds the search, which each `<` of a chain repeats
	n, several := spanTypeArgs(p.tokens[p.pos+1 : min(p.pos+longest, len(p.tokens))])
	if next := p.ahead(n + 1).kind; n > 0 && (next == LParen && !several || next == LBrace) {
		args := token{start: p.ahead(1).start, end: p.ahead(n).end}
		p.advance()
		p.failWith(advise("type arguments are inferred here; where they cannot be, give the destination a type, as in `let page: Page<Int> = …`", p.replace(args, "")))
	}
}
