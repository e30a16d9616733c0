package random

import "strings"

func (g *generator) statement() *node {
	deep := g.depth > 0
	compound := func(weight int, build func() *node) option {
		return option{when(deep, weight), func() *node { return g.nested(build) }}
	}
	return lines(g.comment(), g.choose(
		option{5, g.effect},
		option{5, func() *node { return g.showSome(g.someType()) }},
		option{when(deep, 2), func() *node { return with(g, where(g.types, (*typ).decodable), g.showDecoded) }},
		compound(4, g.narrowedPath),
		compound(3, g.showChain),
		compound(2, func() *node {
			return with(g, g.held(append(g.typesOf(listKind), g.typesOf(mapKind)...)), func(t *typ) *node { return g.show(g.membership(t), boolType) })
		}),
		option{when(deep && len(g.functionTypes) > 0, 3), func() *node { return g.showResult(pick(g, g.functionTypes).method) }},
		option{when(deep, 2), func() *node { return g.nested(g.clash) }},
		option{when(deep, 1), g.reassign},
		option{when(deep, 4), g.changeCopy},
		option{when(deep && len(g.tables) > 0, 6), g.showQuery},
		compound(3+when(len(g.optionalVariables()) > 0, 3), g.ifStatement),
		compound(when(g.loops < maxLoops, 7), g.loop),
		compound(1, func() *node { return line("#", g.switchOf(nil)) }),
		compound(2+when(g.loops > 0, 2)+when(g.mayBreak, 4), func() *node { return line("try {\n#} #", g.block(), g.catch(nil)) }),
		compound(1, func() *node { return line("try # #", g.exact(g.someType()), g.catch(nil)) }),
		compound(when(len(g.tables) > 0 && !g.inTransaction, 7), g.transaction),
	))
}

func (g *generator) block() *node {
	return g.nested(func() *node {
		g.depth++
		var body []*node
		if g.chance(35) {
			body = append(body, g.let(g.valueType()))
		}
		if optionals := g.optionalVariables(); len(optionals) > 0 && g.chance(15) {
			v := pick(g, optionals)
			body = append(body, pick(g, []*node{line("if # == nil {\n#}", v.read(), g.jump()), line(`assert(# != nil, "nil")`, v.read())}))
			g.narrow(v)
		}
		if (g.mayBreak || g.mayReturn) && g.chance(30) {
			body = append(body, g.jumpIf())
		}
		return lines(append(body, g.several(1, 2, g.statement)...)...)
	})
}

func (g *generator) let(t *typ) *node {
	v := variable{name: g.variableName(namespace{}), typ: t, fixed: len(g.functionTypes) > 0 && g.chance(40)}
	form, value := "let "+v.name+" = #", (*node)(nil)
	if t.zeroBacked() && !g.calm && g.chance(50) {
		value = g.mapRead(t)
	}
	switch {
	case value != nil:
		v.typ, v.proven = optional(t), true
	case g.chance(50):
		value = g.exact(t)
	default:
		form, value = "let "+v.name+": "+t.name+" = #", g.stored(t)
	}
	g.declare(v)
	return line(form, value)
}

// show prints value. A hole is scanned for quotes and braces before it is parsed,
// so it cannot hold every comment, nor every other hole.
func (g *generator) show(value *node, t *typ) *node {
	if t.plain().kind == functionKind {
		return line("print(\"a function\")\n#", value)
	}
	if text := value.String(); t.fitsHole() && !g.inHole && !strings.Contains(text, "${") && !strings.Contains(text, "--") {
		return line(`print("${#}")`, value)
	}
	return line(pick(g, []string{"print(json.encode(#))", "print(json.encode_with_secrets(#))"}), value)
}

func (g *generator) showSome(t *typ) *node {
	return g.show(g.operand(t), t)
}

// effect is a statement that changes something.
func (g *generator) effect() *node {
	return g.choose(
		option{8, func() *node {
			return g.someVariable(func(v variable) bool { return !v.fixed }, g.assignVariable)
		}},
		option{8, func() *node {
			return with(g, where(g.membersInReach(), func(m memberOf) bool { return !m.backlink && m.owner != errorType }), g.assignMember)
		}},
		option{6, func() *node { return with(g, g.held(g.typesOf(listKind)), g.changeList) }},
		option{5, func() *node { return with(g, g.held(g.typesOf(mapKind)), g.changeMap) }},
		option{when(g.depth >= 0, 3), func() *node {
			return with(g, g.callable(), func(fn *function) *node { return line("#", g.invoke(fn)) })
		}},
		option{when(g.depth >= 0, 4), func() *node { return with(g, g.tables, g.write) }},
		option{1, func() *node { return line("print_int(#)", g.operand(intType)) }},
	)
}

func (g *generator) assign(target *node, t *typ) *node {
	if (t == intType || t == floatType) && g.chance(50) {
		operators := []string{"+=", "+=", "-=", "*=", "/=", "%="}
		return line("# "+pick(g, operators[:5+when(t == intType, 1)])+" #", target, g.operand(t))
	}
	if t == textType && g.chance(30) {
		return line("# ..= substr(#, 0, 9)", target, g.operand(t))
	}
	return line("# = #", target, g.stored(t))
}

func (g *generator) assignVariable(v variable) *node {
	switch {
	case v.proven && g.chance(50):
		return line(v.name+" = #", g.same(v.typ, pick(g, []*node{code("nil"), g.stored(v.typ)})))
	case v.proven:
		return line(v.name+" = #", g.operand(v.typ.elem))
	case v.typ == textType && g.chance(50):
		return line(v.name+" = "+v.name+" .. substr(#, 0, 9)", g.operand(textType))
	}
	return g.assign(code(v.name), v.typ)
}

func (g *generator) assignMember(m memberOf) *node {
	holder := g.holder(m.owner)
	if holder.column && m.owner.kind != rowKind {
		return nil
	}
	return g.assign(m.of(holder), m.typ)
}

func (g *generator) changeList(t *typ) *node {
	list := g.holder(t)
	if list.column {
		return nil
	}
	return g.choose(
		option{4, func() *node { return line("push(#, #)", list, g.stored(t.elem)) }},
		option{3, func() *node { return g.assign(step("#[#]", list, g.position()), t.elem) }},
		option{2, func() *node { return line(pick(g, []string{"pop(#)", "shift(#)", "reverse(#)"}), list) }},
		option{when(t.elem.isKey() && t.elem.kind != optionalKind, 1), func() *node { return line("sort(#)", list) }},
	)
}

func (g *generator) changeMap(t *typ) *node {
	m := g.holder(t)
	if m.column {
		return nil
	}
	key := g.stored(t.key)
	return g.choose(
		option{4, func() *node { return g.assign(step("#[#]", m, key), t.elem) }},
		option{1, func() *node { return line("set(#, #, #)", m, key, g.stored(t.elem)) }},
		option{2, func() *node { return line("remove(#, #)", m, key) }},
	)
}
