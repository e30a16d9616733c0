package random

import "strconv"

// meddle gives a t from a call that changes the object which was read last, so that
// it matters whether that read came first.
func (g *generator) meddle(t *typ) *node {
	return g.someVariable(func(v variable) bool { return v.name == g.recent && v.typ.isMutable() }, func(v variable) *node {
		name := "meddle" + strconv.Itoa(len(g.globalNames))
		g.globalNames[name] = true
		g.add(line("fn "+name+"(it: "+v.typ.name+", kept: "+t.name+") -> "+t.name+" {\n#return kept\n}", g.changeIt(v.typ)))
		return code(name+"(#, #)", v.read(), g.stored(t))
	})
}

// changeIt alters the fields or elements of a variable named it.
func (g *generator) changeIt(t *typ) *node {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.scope = scope{vars: []variable{{name: "it", typ: t, fixed: true}}, depth: -1, loops: maxLoops, inTransaction: true, inHole: g.inHole}
	switch t.kind {
	case listKind:
		return g.changeList(t)
	case mapKind:
		return g.changeMap(t)
	}
	var changes []*node
	for _, f := range where(t.fields, func(f field) bool { return !f.backlink }) {
		changes = append(changes, g.assign(memberOf{t, f}.of(g.variable(t)), f.typ))
	}
	return lines(changes...)
}

// clash reads a field, and then changes it from a later operand.
func (g *generator) clash() *node {
	return g.someVariable(func(v variable) bool { return len(v.typ.fields) > 0 && v.typ.isMutable() }, func(v variable) *node {
		m := memberOf{v.typ, pick(g, v.typ.fields)}
		g.recent = v.name
		read, later := m.of(v.read()), g.meddle(m.typ)
		if m.typ == intType || m.typ == floatType {
			return g.choose(
				option{1, func() *node { return g.show(code("(# - #)", read, later), m.typ) }},
				option{1, func() *node { return line("# += #", read, later) }},
			)
		}
		return g.show(g.same(listOf(m.typ), code("[#, #]", read, later)), listOf(m.typ))
	})
}

// changeCopy changes an element of a copy of a list, deep or not, and shows the original.
func (g *generator) changeCopy() *node {
	return g.someVariable(func(v variable) bool { return v.typ.kind == listKind && v.typ.elem.isMutable() }, func(v variable) *node {
		copied := pick(g, []string{"clone(#)", "slice(#, 0, 9)", "(from item in (#) select item)"})
		return line("for it in "+copied+" {\n#}\n#", v.read(), g.changeIt(v.typ.elem), g.show(v.read(), v.typ))
	})
}

// reassign reads a variable, and then assigns it from a later operand.
func (g *generator) reassign() *node {
	return g.someVariable(func(v variable) bool { return !v.fixed && !v.proven && v.typ.kind != functionKind }, func(v variable) *node {
		return g.nested(func() *node {
			g.depth, g.recent = 0, v.name
			later := code("(switch 0 {\ndefault:\n##\n})", g.assignVariable(v), v.read())
			return g.show(g.same(listOf(v.typ), code("[#, #]", v.read(), later)), listOf(v.typ))
		})
	})
}
