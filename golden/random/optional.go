package random

func (g *generator) optionalVariables() []variable {
	return where(g.vars, func(v variable) bool { return v.typ.kind == optionalKind })
}

func (g *generator) narrow(v variable) {
	v.proven = true
	g.declare(v)
}

// fromOptional gives a t by way of `??` or `!`.
func (g *generator) fromOptional(t *typ) *node {
	maybe, isPlain := g.exact(optional(t)), t.kind != optionalKind
	return g.choose(
		option{6, func() *node { return code("(# ?? #)", maybe, g.exact(t)) }},
		option{g.wild(when(isPlain, 2)), func() *node { return code("(# ?? #)", maybe, g.jump()) }},
		option{g.wild(when(isPlain, 1)), func() *node { return &node{form: "(#!)", parts: []*node{maybe}, variable: maybe.variable} }},
	)
}

// chain is a ?elem that is reached through `?.`.
func (g *generator) chain(elem *typ) *node {
	members := where(g.membersInReach(), func(m memberOf) bool { return m.typ.plain().is(elem) && (!g.calm || m.owner.kind != rowKind) })
	methods := where(append(g.giving(elem), g.giving(optional(elem))...), func(fn *function) bool { return fn.receiver != nil && fn.name != "" })
	return g.choose(
		option{1, func() *node {
			return with(g, members, func(m memberOf) *node {
				n := step("(#?."+m.name+")", g.exact(optional(m.owner)))
				n.column = n.column || m.owner.kind == rowKind
				return n
			})
		}},
		option{g.wild(1), func() *node {
			return with(g, methods, func(fn *function) *node {
				return code("(#?."+fn.name+"(#))", g.exact(optional(fn.receiver)), g.arguments(fn, "2"))
			})
		}},
	)
}

// showChain shows one that ends in any field or method.
func (g *generator) showChain() *node {
	var ends []*typ
	for _, m := range g.membersInReach() {
		ends = append(ends, m.typ.plain())
	}
	for _, fn := range where(g.callable(), func(fn *function) bool { return fn.receiver != nil && fn.result != nil }) {
		ends = append(ends, fn.result.plain())
	}
	return with(g, ends, func(t *typ) *node {
		if chain := g.chain(t); chain != nil {
			return g.show(chain, optional(t))
		}
		return nil
	})
}

// narrowedPath tests a field, and uses it after code that may have made it nil again.
func (g *generator) narrowedPath() *node {
	isOptional := func(f field) bool { return f.typ.kind == optionalKind }
	return g.someVariable(func(v variable) bool { return len(where(v.typ.members(), isOptional)) > 0 }, func(v variable) *node {
		m := memberOf{v.typ, pick(g, where(v.typ.members(), isOptional))}
		g.recent = v.name
		between := g.choose(option{1, g.effect}, option{1, func() *node { return g.meddle(intType) }})
		return line("if # != nil {\n#\n#}", m.of(v.read()), between, g.show(g.same(m.typ.elem, m.of(v.read())), m.typ.elem))
	})
}
