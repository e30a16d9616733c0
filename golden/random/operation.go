package random

import "cmp"

var (
	equalities  = []string{"==", "!="}
	comparisons = []string{"==", "==", "!=", "<", "<=", ">", ">="}
)

// operation is an operator or a builtin that gives a t.
func (g *generator) operation(t *typ) *node {
	switch {
	case t == intType:
		return g.intOperation()
	case t == boolType:
		return g.boolOperation()
	case t == textType:
		return g.textOperation()
	case t == floatType:
		return g.choose(
			g.apply(8, "(# "+pick(g, []string{"+", "-", "*", "/"})+" #)", t, t), g.apply(1, "(# * # + #)", t, t, t),
			g.apply(1, "(-#)", t), g.apply(2, "float(#)", intType), g.apply(1, "(parse_float(#) ?? 0.5)", textType),
			g.extreme(t),
		)
	case t == bytesType:
		return g.choose(g.apply(2, "bytes_of_text(#)", textType), g.apply(1, "bytes_slice(bytes_concat(#, #), #, 9)", t, t, intType))
	case t.kind == listKind:
		return g.listOperation(t)
	case t.kind == optionalKind:
		return g.optionalOperation(t.elem)
	}
	return nil
}

// apply is the option of filling form with operands.
func (g *generator) apply(weight int, form string, types ...*typ) option {
	return option{weight, func() *node {
		var operands []*node
		for _, t := range types {
			operands = append(operands, g.operand(t))
		}
		return code(form, operands...)
	}}
}

func (g *generator) extreme(t *typ) option {
	return g.apply(1, pick(g, []string{"min(#, #)", "max(#, #)"}), t, t)
}

func (g *generator) intOperation() *node {
	t, shift := intType, pick(g, []string{"<<", ">>"})
	return g.choose(
		g.apply(12, "(# "+pick(g, []string{"+", "+", "-", "-", "*", "&", "|", "^"})+" #)", t, t),
		g.apply(g.wild(3), "(# "+pick(g, []string{"/", "%"})+" #)", t, t),
		g.apply(1, "(# "+shift+" "+pick(g, []string{"0", "1", "31", "62", "63"})+")", t),
		g.apply(g.wild(1), "(# "+shift+" (# + 0))", t, t),
		g.apply(1, "(-#)", t),
		g.extreme(t),
		g.apply(1, "(# +\n#)", boolType, t),
		g.apply(1, pick(g, []string{"len(#)", "words(#)"}), textType),
		g.apply(1, "float_cmp(#, #)", floatType, floatType),
		g.apply(g.wild(1), "trunc(#)", floatType),
		g.apply(g.wild(1), "byte_at(#, #)", textType, t),
		option{3, func() *node {
			return with(g, append(g.typesOf(listKind), g.typesOf(mapKind)...), func(c *typ) *node { return code("len(#)", g.holder(c)) })
		}},
		option{g.wild(3), func() *node { return with(g, g.tables, func(table *typ) *node { return g.same(t, g.insert(table)) }) }},
		option{g.wild(1), func() *node { return with(g, g.tables, g.delete) }},
	)
}

func (g *generator) boolOperation() *node {
	t, scalar := boolType, g.scalarType()
	return g.choose(
		g.apply(6, "(# "+pick(g, comparisons)+" #)", scalar, scalar),
		g.apply(5, "(# "+pick(g, []string{"and", "or"})+" #)", t, t),
		g.apply(1, "(not #)", t),
		g.apply(1, "(# "+pick(g, comparisons)+" #)", intType, t),
		g.apply(1, pick(g, []string{"starts_with(#, #)", "contains(#, #)"}), textType, textType),
		option{5, func() *node {
			some := g.someType()
			return code("(# "+pick(g, equalities)+" #)", g.exact(some), g.exact(pick(g, []*typ{some, some.plain()})))
		}},
		option{2, func() *node {
			return g.someVariable(func(v variable) bool { return v.typ.kind != functionKind }, func(v variable) *node {
				g.recent = v.name
				return code("(clone(#) == #)", v.read(), g.exact(v.typ))
			})
		}},
		option{3, func() *node { return with(g, append(g.typesOf(listKind), g.typesOf(mapKind)...), g.membership) }},
		option{2, func() *node { return code("(# "+pick(g, equalities)+" nil)", g.exact(g.someType())) }},
		option{3, func() *node {
			return with(g, g.typesOf(mapKind), func(m *typ) *node {
				read := step("#[#]", g.holder(m), g.stored(m.key))
				return g.choose(
					option{1, func() *node { return code("has(#, #)", read.parts...) }},
					option{g.wild(when(!read.column, 1)), func() *node { return code("remove(#, #)", read.parts...) }},
					option{1, func() *node { return code("(# == nil)", read) }},
					option{1, func() *node { return code("(# == #)", read, g.exact(m.elem)) }},
				)
			})
		}},
		option{3, func() *node {
			return with(g, g.optionalVariables(), func(v variable) *node {
				g.narrow(v)
				return code(pick(g, []string{"(# != nil and #)", "(nil == # or #)"}), v.read(), g.exact(t))
			})
		}},
	)
}

func (g *generator) membership(container *typ) *node {
	return code("(# in #)", g.exact(cmp.Or(container.key, container.elem)), g.holder(container))
}

// textOperation cuts all its operands but one short, so that a text which a loop
// feeds back into itself grows only a little on each pass.
func (g *generator) textOperation() *node {
	t := textType
	return g.choose(
		g.apply(3, "(# .. substr(#, 0, 9))", t, t),
		option{when(!g.inHole, 8), func() *node { // a hole in a hole may not hold every quote
			g.inHole = true
			return code(`"${#}<${#}>${#}"`, g.operand(g.scalarType()), g.operand(intType), g.operand(pick(g, []*typ{floatType, boolType})))
		}},
		g.apply(1, pick(g, []string{"trim(#)", "to_upper(#)", "to_lower(#)", "substr(esc(#), 0, 40)"}), t),
		option{when(!g.inHole, 1), func() *node {
			g.inHole = true
			markup := "substr(`<a title={{ # }} hidden={{ # }} onclick='f({{ # }})'>`, 0, 90)"
			return code(markup, g.operand(g.scalarType()), g.operand(boolType), g.operand(intType))
		}},
		g.apply(1, "substr(#, #, #)", t, intType, intType),
		g.extreme(t),
		g.apply(1, pick(g, []string{"char_of(#)", "int_to_text(#)"}), intType),
		option{g.wild(2), func() *node { return code("substr(json.encode(#), 0, 60)", g.exact(g.someType())) }},
	)
}

func (g *generator) listOperation(t *typ) *node {
	copyOf := func(builtin string, part func(*typ) *typ) option {
		maps := where(g.typesOf(mapKind), func(m *typ) bool { return part(m).is(t.elem) })
		return option{3, func() *node { return with(g, maps, func(m *typ) *node { return code(builtin+"(#)", g.holder(m)) }) }}
	}
	return g.choose(
		option{when(len(g.held([]*typ{t})) > 0, 3), func() *node { return code("slice(#, #, 9)", g.holder(t), g.position()) }},
		g.apply(when(t.elem == intType, 1), "range(# % 2, # % 5)", intType, intType),
		g.apply(when(t.elem == textType, 1), `split(substr(#, 0, 9), ",")`, textType),
		copyOf("keys", func(m *typ) *typ { return m.key }),
		copyOf("values", func(m *typ) *typ { return m.elem }),
	)
}

func (g *generator) optionalOperation(elem *typ) *node {
	return g.choose(
		g.apply(when(elem == intType, 1), "parse_int(#)", textType),
		option{g.wild(2), func() *node { return code("(try # catch (e) nil)", g.exact(elem)) }},
		option{2, func() *node { return g.mapRead(elem) }},
		option{2, func() *node {
			return with(g, g.containersOf(listKind, elem), func(list *typ) *node { return step("first(#)", g.holder(list)) })
		}},
		option{3, func() *node { return g.chain(elem) }},
		option{g.wild(when(elem.kind != functionKind && elem.decodable(), 3)), func() *node { return g.decode(elem) }},
	)
}
