package random

import "strings"

// switchOf is a switch that gives a t, or a statement if t is nil.
func (g *generator) switchOf(t *typ) *node {
	unions := append(g.typesOf(bareKind), g.typesOf(payloadKind)...)
	if len(unions) > 0 && g.chance(60) {
		return g.match(pick(g, unions), t)
	}
	subject := pick(g, append([]*typ{intType, intType, textType, boolType, floatType}, where(g.typesOf(optionalKind), func(o *typ) bool {
		return o.elem.kind == basicKind
	})...))
	label := func() *node {
		switch {
		case subject.kind == optionalKind && g.chance(40):
			return code("nil")
		case g.chance(60):
			return g.construct(subject.plain())
		}
		return code("(#)", g.exact(subject.plain()))
	}
	head, mayLeave := g.exact(subject), false
	arms := g.several(1, 2, func() *node {
		arm := &node{form: "case #:\n#", parts: []*node{joined(", ", g.several(1, 2, label)), g.arm(t, mayLeave)}, removable: true}
		mayLeave = true
		return arm
	})
	return code("switch (#) {\n#default:\n#}", head, lines(arms...), g.arm(t, true))
}

func (g *generator) match(union, t *typ) *node {
	head := g.operand(union)
	var arms []*node
	for n, i := range g.rand.Perm(len(union.variants)) {
		v := union.variants[i]
		if n > 0 && g.chance(30) {
			arms = append(arms, code("default:\n#", g.arm(t, true)))
			break
		}
		arms = append(arms, g.nested(func() *node {
			g.depth++
			var bound []string
			names := namespace{}
			for _, f := range v.fields[:when(g.chance(85), len(v.fields))] {
				bound = append(bound, g.variableName(names))
				g.declare(variable{name: bound[len(bound)-1], typ: f.typ})
			}
			return code("case "+strings.TrimSuffix(v.name+"("+strings.Join(bound, ", ")+")", "()")+":\n#", g.arm(t, n > 0))
		}))
	}
	return code("switch (#) {\n#}", head, lines(arms...))
}

// arm is some statements, and then a t unless that is nil.
func (g *generator) arm(t *typ, mayLeave bool) *node {
	return g.nested(func() *node {
		g.depth++
		var body []*node
		if !g.calm && (t == nil || g.chance(70)) {
			body = append(body, g.choose(option{2, g.effect}, option{1, g.jumpIf}, option{1, g.statement}))
		}
		switch {
		case !g.calm && mayLeave && g.chance(20):
			body = append(body, g.jump())
		case t != nil:
			body = append(body, code("#\n", g.exact(t)))
		}
		return lines(body...)
	})
}

func (g *generator) ifValue(t *typ) *node {
	return code("(if (#) {\n#} else {\n#})", g.exact(boolType), g.arm(t, false), g.arm(t, true))
}

func (g *generator) tryValue(t *typ) *node {
	return code("(try # #)", g.exact(t), g.catch(t))
}

// catch is the second half of a try that gives a t, or nothing if t is nil.
func (g *generator) catch(t *typ) *node {
	return g.nested(func() *node {
		g.depth++
		name := g.variableName(namespace{})
		g.declare(variable{name: name, typ: errorType, fixed: true})
		report := code("")
		if g.chance(50) {
			report = line(g.reporter() + "(" + name + ")")
		}
		return code("catch ("+name+") {\n##}", report, g.arm(t, true))
	})
}

func (g *generator) jump() *node {
	return g.choose(
		option{when(g.mayBreak, 6), func() *node { return line(pick(g, []string{"break", "continue"})) }},
		option{when(g.mayReturn, 3), g.returnStatement},
		option{1, func() *node { return line("fail(#)", g.literal(textType)) }},
		option{6, func() *node {
			return g.someVariable(func(v variable) bool { return v.typ == errorType }, func(v variable) *node { return line("rethrow(#)", v.read()) })
		}},
	)
}

func (g *generator) jumpIf() *node {
	return g.nested(func() *node { return line("if (#) {\n#}", g.exact(boolType), g.jump()) })
}

func (g *generator) returnStatement() *node {
	if g.result == nil {
		return line("return")
	}
	return line("return #", g.stored(g.result))
}

func (g *generator) ifStatement() *node {
	if candidates := g.optionalVariables(); len(candidates) > 0 && g.chance(50) {
		v := pick(g, candidates)
		g.narrow(v)
		g.recent = v.name
		body := lines(g.effect(), g.show(g.same(v.typ.elem, v.read()), v.typ.elem), g.block())
		return line(pick(g, []string{"if # != nil {\n#}", "if not (# == nil) {\n#}"}), v.read(), body)
	}
	condition := g.operand(pick(g, []*typ{boolType, boolType, boolType, intType}))
	if g.chance(50) {
		return line("if (#) {\n#}", condition, g.block())
	}
	return line("if (#) {\n#} else {\n#}", condition, g.block(), g.block())
}
