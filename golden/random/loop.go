package random

import "strconv"

// maxLoops is how deep loops nest. Each makes at most a handful of passes.
const maxLoops = 2

func (g *generator) loop() *node {
	counter := "pass" + strconv.Itoa(g.rand.IntN(1000))
	start, count := "let "+counter+" = 0\n", counter+" += 1\n"
	isOutermost := g.loops == 0
	g.loops++
	body := func(vars ...variable) *node {
		return g.nested(func() *node {
			g.depth++
			g.mayBreak = true
			for _, v := range vars {
				g.declare(v)
			}
			if g.chance(40) {
				return g.block()
			}
			return lines(g.block(), line(`print("next")`)) // which shows a lost continue
		})
	}
	walk := func(t *typ) *node {
		source, names := g.holder(t), namespace{}
		vars := []variable{{name: g.variableName(names), typ: t.elem}}
		head := "for " + vars[0].name
		if t.kind == mapKind {
			vars = append(vars, variable{name: g.variableName(names), typ: t.key})
			head = "for " + vars[1].name + ", " + vars[0].name
		}
		if isOutermost {
			return line(head+" in (#) {\n#}", source, body(vars...))
		}
		return line(start+head+" in (#) {\n"+count+"if "+counter+" > 4 { break }\n#}", source, body(vars...))
	}
	return g.choose(
		option{6, func() *node { return with(g, g.held(append(g.typesOf(listKind), g.typesOf(mapKind)...)), walk) }},
		option{4, func() *node { return with(g, g.tables, func(table *typ) *node { return walk(listOf(table)) }) }},
		option{2, func() *node {
			i := variable{name: g.variableName(namespace{}), typ: intType}
			return line("for "+i.name+" in range(0, 3) {\n#}", body(i))
		}},
		option{1, func() *node {
			i := variable{name: g.variableName(namespace{}), typ: intType}
			return line("for "+i.name+" in range(# % 2, # % 5) {\n#}", g.operand(intType), g.operand(intType), body(i))
		}},
		option{1, func() *node {
			return line(start+"while "+counter+" < 3 and (#) {\n"+count+"#}", g.exact(boolType), body())
		}},
		option{1, func() *node { return with(g, g.held(g.typesOf(listKind)), g.pushingLoop) }},
		option{2, func() *node {
			return line(start+"do {\n"+count+"#} while "+counter+" < 3 and #", body(), g.exact(boolType))
		}},
	)
}

// pushingLoop has the shape for which Go makes room in a list beforehand.
func (g *generator) pushingLoop(t *typ) *node {
	g.mayBreak = false
	list := g.variable(t)
	if list == nil {
		return nil
	}
	push := line("push(#, #)", list, g.stored(t.elem))
	if g.chance(50) {
		return line("for pass in range(# % 2, # % 5) {\n#}", g.operand(intType), g.operand(intType), push)
	}
	return line("let step = 0\nwhile step < 3 {\n#step += 1\n}", push)
}
