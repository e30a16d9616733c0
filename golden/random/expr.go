package random

import "slices"

// There are three ways to ask for a value of type t, each allowing more than the last:
// exact has that very type, operand may need unwrapping, and stored may need any
// conversion, so it must go to a destination.

func (g *generator) exact(t *typ) *node {
	deep := g.depth > 0
	n := g.nested(func() *node {
		return g.choose(
			option{3 + when(!deep, 9), func() *node { return g.variable(t) }},
			option{1 + when(!deep, 3), func() *node { return g.construct(t) }},
			option{when(g.depth >= -1, 5), func() *node { return g.member(t) }},
			option{when(deep, 3), func() *node { return g.element(t) }},
			option{when(deep, 9), func() *node { return g.operation(t) }},
			option{when(deep, 5), func() *node { return g.fromQuery(t) }},
			option{g.wild(when(g.depth >= -1, 4)), func() *node { return g.call(t) }},
			option{g.wild(when(deep, 2)), func() *node { return g.loud(t, g.stored(t)) }},
			option{g.wild(when(g.depth >= -1, 2)), func() *node { return g.meddle(t) }},
			option{when(deep, 1+g.wild(1)), func() *node { return code("(#)", g.switchOf(t)) }},
			option{when(deep, 1), func() *node { return g.ifValue(t) }},
			option{when(deep, 3), func() *node { return g.fromOptional(t) }},
			option{g.wild(when(deep, 2)), func() *node { return g.throughGeneric(t) }},
			option{when(deep, 1), func() *node { return code("clone(#)", g.exact(t)) }},
			option{g.wild(when(deep, 2)), func() *node { return g.tryValue(t) }},
		)
	})
	n.typ = t
	return n
}

func (g *generator) operand(t *typ) *node {
	if t.kind != optionalKind && g.chance(15) {
		if n := g.nested(func() *node { return g.unwrapped(t) }); n != nil {
			n.typ = t
			return n
		}
	}
	return g.exact(t)
}

// unwrapped is an optional that stands for a t, and is seldom nil.
func (g *generator) unwrapped(t *typ) *node {
	proven := where(g.vars, func(v variable) bool { return v.proven && v.typ.elem.is(t) })
	return g.choose(
		option{g.wild(20), func() *node { return with(g, proven, variable.read) }},
		option{when(g.depth >= 0 && (!g.calm || t.zeroBacked()), 6), func() *node { return g.mapRead(t) }},
		option{g.wild(when(g.depth >= 0, 2)), func() *node { return g.call(optional(t)) }},
		option{g.wild(when(g.depth >= 0 && g.chance(30), 1)), func() *node { return g.exact(optional(t)) }},
	)
}

func (g *generator) stored(t *typ) *node {
	if g.depth < -2 {
		return code(t.least())
	}
	from := func(sources ...*typ) func() *node {
		return func() *node { return with(g, sources, g.operand) }
	}
	isOptional := t.kind == optionalKind
	return g.choose(
		option{when(!isOptional || slices.ContainsFunc(g.types, t.is), 10), from(t)},
		option{1 + when(isOptional || t.kind == rowKind, 2), func() *node { return code(t.least()) }},
		option{when(isOptional, 8), func() *node { return g.stored(t.elem) }},
		option{when(isOptional && g.depth > 0, 3), func() *node {
			return with(g, g.convertible(t.elem), func(s *typ) *node { return g.exact(optional(s)) })
		}},
		option{2 + when(t.kind == interfaceKind || t.kind == rowKind, 20), from(g.convertible(t)...)},
		option{when(t == floatType, 1), func() *node { return code("0") }},
		option{when(t.kind == listKind, 5), func() *node {
			return code("[#]", joined(", ", g.several(1, 3, func() *node { return g.nested(func() *node { return g.stored(t.elem) }) })))
		}},
		option{when(t.kind == mapKind, 3), func() *node { return g.nested(func() *node { return g.mapLiteral(t) }) }},
		option{when(t.kind == functionKind, 15), func() *node { return g.functionValue(t.method) }},
		option{when(t.kind == interfaceKind && t.method.result != nil && !g.hasTables, 1), func() *node { return g.functionValue(t.method) }},
	)
}

// convertible lists the other plain types that a destination of type t accepts.
func (g *generator) convertible(t *typ) []*typ {
	switch {
	case t == intType:
		return slices.Concat([]*typ{boolType}, g.typesOf(bareKind), g.typesOf(rowKind))
	case t == boolType:
		return []*typ{intType}
	case t == textType:
		return where(g.types, jsonType.is)
	case t == jsonType:
		return []*typ{textType}
	case t.kind == rowKind:
		return []*typ{intType, intType, t.table}
	}
	return t.impls
}

func (v variable) read() *node { return &node{form: v.name, variable: true, typ: v.typ} }

func (g *generator) variable(t *typ) *node {
	return g.someVariable(func(v variable) bool { return v.typ.is(t) }, func(v variable) *node {
		g.recent = v.name
		return v.read()
	})
}

// holder is an operand that something is to be read from or written to: most often
// a variable, so that the change shows.
func (g *generator) holder(t *typ) *node {
	if v := g.variable(t); v != nil && g.chance(80) {
		return v
	}
	if g.depth >= 0 && g.chance(60) {
		if m := g.nested(func() *node { return g.member(t) }); m != nil {
			return m
		}
	}
	return g.operand(t)
}

// A memberOf is a field with the type that has it.
type memberOf struct {
	owner *typ
	field
}

// membersInReach lists the fields of the variables' types and, now and then, of all types.
func (g *generator) membersInReach() (members []memberOf) {
	owners := slices.Clone(g.types[:when(g.depth > 0 && g.chance(25), len(g.types))])
	for _, v := range g.vars {
		owners = append(owners, v.typ)
	}
	for _, owner := range owners {
		for _, f := range owner.members() {
			members = append(members, memberOf{owner, f})
		}
	}
	return members
}

func (m memberOf) of(holder *node) *node {
	n := step("#."+m.name, holder)
	n.typ, n.column = m.typ, n.column || m.owner.kind == rowKind
	return n
}

func (g *generator) member(t *typ) *node {
	return with(g, where(g.membersInReach(), func(m memberOf) bool { return m.typ.is(t) }), func(m memberOf) *node {
		if g.calm && m.owner.kind == rowKind {
			live := where(g.live, func(v variable) bool { return v.typ.is(m.owner) })
			return with(g, live, func(v variable) *node { return m.of(v.read()) })
		}
		return m.of(g.holder(m.owner))
	})
}

func (g *generator) containersOf(k kind, elem *typ) []*typ {
	return where(g.typesOf(k), func(c *typ) bool { return c.elem.is(elem) })
}

func (g *generator) position() *node {
	if g.chance(70) {
		return code(pick(g, []string{"0", "0", "1"}))
	}
	return code("(# & 1)", g.operand(intType))
}

func (g *generator) mapRead(elem *typ) *node {
	return with(g, g.containersOf(mapKind, elem), func(m *typ) *node {
		return step("#[#]", g.holder(m), g.stored(m.key))
	})
}

func (g *generator) element(t *typ) *node {
	if g.calm {
		return nil
	}
	lists, maps := g.containersOf(listKind, t), g.containersOf(mapKind, t)
	return g.choose(
		option{4, func() *node {
			return with(g, lists, func(list *typ) *node {
				return step(pick(g, []string{"#[#]", "#[#]", "get(#, #)"}), g.holder(list), g.position())
			})
		}},
		option{2, func() *node {
			return with(g, lists, func(list *typ) *node {
				return step(pick(g, []string{"pop(#)", "shift(#)", "latest(#)"}), g.holder(list))
			})
		}},
		option{1, func() *node {
			return with(g, maps, func(m *typ) *node { return step("get(#, #)", g.holder(m), g.stored(m.key)) })
		}},
		option{1, func() *node {
			return with(g, maps, func(m *typ) *node { return step("val_at(#, #)", g.holder(m), g.position()) })
		}},
	)
}

func (g *generator) literal(t *typ) *node {
	usual, edge := smallInts, edgeInts
	switch t {
	case floatType:
		usual, edge = smallFloats, edgeFloats
	case textType:
		usual, edge = smallTexts, edgeTexts
	case boolType:
		return code(pick(g, []string{"true", "false"}))
	}
	if g.chance(g.edgy) {
		return code(pick(g, edge))
	}
	return code(pick(g, usual))
}

// construct is a literal of type t, or the nearest that there is to one.
func (g *generator) construct(t *typ) *node {
	switch {
	case t == bytesType:
		return code("bytes_of_text(#)", g.literal(textType))
	case t == jsonType:
		return g.same(t, code("'"+pick(g, jsonTexts)+"'"))
	case t.kind == basicKind:
		return g.literal(t)
	case t.kind == bareKind || t.kind == payloadKind:
		return g.settled(t, g.variant(pick(g, t.variants)))
	case t.kind == classKind && t.built() == "" && g.chance(50):
		return g.record(t)
	case t.kind == classKind:
		return g.settled(t, code("("+t.built()+" { # })", g.inits(t)))
	case t.kind == listKind && t.elem.kind != optionalKind && t.elem.kind != interfaceKind:
		return code("[#]", joined(", ", g.several(1, 3, func() *node { return g.exact(t.elem) })))
	case t.kind == mapKind:
		return g.same(t, g.mapLiteral(t))
	case t.kind == functionKind:
		return g.same(t, g.functionValue(t.method))
	case t.kind == rowKind:
		return g.same(t, code(pick(g, []string{"1", "1", "2", "3"})))
	}
	return g.same(t, g.stored(t))
}

// settled gives a constructor of t a destination, if it needs one.
func (g *generator) settled(t *typ, value *node) *node {
	if t.inferred {
		return g.same(t, value)
	}
	return value
}

func (g *generator) variant(v variant) *node {
	if len(v.fields) == 0 {
		return code(v.name)
	}
	var args []*node
	for _, f := range v.fields {
		args = append(args, g.stored(f.typ))
	}
	return code(v.name+"(#)", joined(", ", args))
}

// record is a literal that has the nameless type t by itself.
func (g *generator) record(t *typ) *node {
	var given []*node
	for _, f := range t.fields {
		given = append(given, code(f.name+": #", g.same(f.typ, g.stored(f.typ))))
	}
	return code("({ # })", joined(", ", given))
}

func (g *generator) mapLiteral(t *typ) *node {
	entries := []*node{code("(#): #", g.stored(t.key), g.stored(t.elem))}
	if g.chance(50) { // two equal literals as keys would be an error
		entries = append(entries, code("(#): #", g.same(t.key, g.stored(t.key)), g.stored(t.elem)))
	}
	return code("({ # })", joined(", ", entries))
}

// inits gives the fields of t in any order, without some that can be left out.
func (g *generator) inits(t *typ) *node {
	var given []*node
	for _, i := range g.rand.Perm(len(t.fields)) {
		f := t.fields[i]
		omissible := f.hasDefault && !g.calm || !f.hasDefault && f.typ.kind == optionalKind && !t.inferred
		if !f.backlink && (!omissible || g.chance(50)) {
			given = append(given, code(f.name+": #", g.stored(f.typ)))
		}
	}
	return joined(", ", given)
}
