package random

import (
	"slices"
	"strings"
)

func (g *generator) program() {
	g.use(g.scalarType())
	if g.chance(15) {
		g.functionType()
	}
	for range g.between(0, 2) {
		g.constant()
	}
	for range pick(g, []int{1, 1, 2, 2, 3}) {
		pick(g, []func(){
			g.union, g.class, g.class, g.typedef, g.iface, g.genericType, g.namelessRecord, g.functionType,
			func() { g.use(g.compoundType()) }, func() { g.use(g.compoundType()) }, func() { g.use(listOf(g.someType())) },
		})()
	}
	if last := g.types[len(g.types)-1]; g.chance(25) {
		g.use(pick(g, []*typ{listOf(last), optional(last)}))
	}
	if g.hasTables {
		g.declareTables()
	}
	for range g.between(0, 2-len(g.tables)) {
		fn := g.signature(g.name(g.globalNames, "f"))
		fn.isRecursive = g.chance(20)
		g.declareFunction(fn)
	}
	g.add(g.main())
}

func (g *generator) declareFunction(fn *function) {
	g.add(g.define(fn, fn.name))
	g.funcs = append(g.funcs, fn)
}

func (g *generator) add(decl *node) { g.decls = append(g.decls, g.comment(), decl) }

func (g *generator) compoundType() *typ {
	t := g.someType()
	return pick(g, []*typ{
		listOf(t), optional(t), optional(t), mapOf(g.scalarType(), t), mapOf(g.someType().plain(), g.scalarType()),
		pick(g, []*typ{bytesType, jsonType, floatType, textType}),
	})
}

func (g *generator) fieldType() *typ {
	return pick(g, []*typ{g.scalarType(), g.someType(), g.someType(), g.someType(), g.compoundType()})
}

func (g *generator) constant() {
	c := variable{name: g.name(g.globalNames, "K"), typ: pick(g, []*typ{intType, intType, floatType, textType, boolType}), fixed: true}
	g.scope = scope{vars: g.consts}
	g.add(line("const "+c.name+" = #", g.constantValue(c.typ, g.between(0, 2))))
	g.consts = append(g.consts, c)
}

func (g *generator) constantValue(t *typ, depth int) *node {
	combine := func(weight int, form string, operands *typ) option {
		return option{when(depth > 0, weight), func() *node {
			return code(form, g.constantValue(operands, depth-1), g.constantValue(operands, depth-1))
		}}
	}
	return g.choose(
		option{1, func() *node { return g.literal(t) }},
		option{1, func() *node { return g.variable(t) }},
		combine(when(t == intType, 9), "(# "+pick(g, []string{"&", "|", "^"})+" # / 3)", t),
		combine(when(t == floatType, 9), "(# "+pick(g, []string{"+", "-", "*", "/"})+" #)", t),
		combine(when(t == textType, 6), "(# .. #)", t),
		combine(when(t == textType, 3), `"${#}:${#}"`, intType),
		combine(when(t == boolType, 9), "(# "+pick(g, comparisons)+" #)", pick(g, []*typ{intType, floatType, textType})),
	)
}

func (g *generator) union() {
	u := &typ{kind: pick(g, []kind{bareKind, payloadKind}), name: g.name(g.typeNames, "U")}
	var spelled []string
	for i := range g.between(2, 3) {
		v, names := variant{name: g.name(g.globalNames, "V")}, namespace{}
		var fields []string
		for j := range when(u.kind == payloadKind && i > 0, g.between(1, 2)) {
			f := field{name: g.name(names, "p"), typ: g.fieldType()}
			if j == 1 && g.chance(30) {
				f.typ = u
			}
			v.fields, fields = append(v.fields, f), append(fields, f.name+": "+f.typ.name)
		}
		u.variants = append(u.variants, v)
		spelled = append(spelled, strings.TrimSuffix(v.name+"("+strings.Join(fields, ", ")+")", "()"))
	}
	g.add(line("type " + u.name + " = " + strings.Join(spelled, " | ")))
	g.use(u)
}

// field adds a field to owner, and returns its declaration.
func (g *generator) field(owner *typ, names namespace, t *typ, annotation string) *node {
	f := field{name: g.name(names, "m", keywordNames...), typ: t, indexed: annotation != ""}
	if owner.kind == classKind {
		annotation += g.jsonAnnotation(&f)
	}
	decl := line(f.name + ": " + t.name + annotation)
	if f.hasDefault = g.chance(30) && t.plain() != owner; f.hasDefault {
		decl = line(f.name+": "+t.name+annotation+" = #", g.defaultOf(t))
	}
	owner.fields = append(owner.fields, f)
	return lines(g.comment(), decl)
}

func (g *generator) fields(owner *typ, least int) *node {
	names := namespace{}
	decls := g.several(least, 2, func() *node { return g.field(owner, names, g.fieldType(), "") })
	if g.chance(20) {
		decls = append(decls, g.field(owner, names, optional(owner), ""))
	}
	g.use(owner)
	return lines(decls...)
}

func (g *generator) namelessRecord() {
	t, names := &typ{kind: classKind, inferred: true}, namespace{}
	var spelled []string
	for range g.between(1, 2) {
		f := field{name: g.name(names, "m", keywordNames...), typ: g.fieldType()}
		t.fields, spelled = append(t.fields, f), append(spelled, f.name+": "+f.typ.name)
	}
	t.name = "{ " + strings.Join(spelled, ", ") + " }"
	g.use(t)
}

func (g *generator) typedef() {
	t := &typ{kind: classKind, name: g.name(g.typeNames, "R")}
	g.add(line("typedef "+t.name+" = {\n#}", g.fields(t, 1)))
}

func (g *generator) class() { g.classWith(nil) }

// classWith declares a class that satisfies sig, if there is one.
func (g *generator) classWith(sig *function) *typ {
	t := &typ{kind: classKind, name: g.name(g.typeNames, "C")}
	fields := g.fields(t, when(g.chance(90), 1))
	g.add(line("class "+t.name+" {\n##}", fields, g.method(t, sig)))
	return t
}

func (g *generator) method(owner *typ, sig *function) *node {
	name := g.name(namespace{}, "act")
	if g.hostile && len(owner.fields) > 0 && g.chance(40) && !slices.Contains(keywordNames, owner.fields[0].name) {
		name = owner.fields[0].name
	}
	fn, prefix := g.signature(name), ""
	switch {
	case sig != nil:
		fn, name = g.adapted(sig), sig.name
		fn.receiver = owner
	case g.chance(15) && !g.globalNames[owner.name]:
		fn.name, prefix = owner.name+"."+name, "static "
	default:
		fn.receiver = owner
	}
	decl := line(prefix+"#", g.define(fn, name))
	g.funcs = append(g.funcs, fn)
	return lines(g.comment(), decl)
}

func (g *generator) iface() {
	t := &typ{kind: interfaceKind, name: g.name(g.typeNames, "I")}
	sig := g.signature(g.name(namespace{}, "act"))
	for i := range sig.params {
		sig.params[i].mode = ""
	}
	for range g.between(1, 2) {
		t.impls = append(t.impls, g.classWith(sig))
	}
	sig.receiver, t.method = g.use(t), sig
	g.add(line("interface "+t.name+" {\n#\n}", g.header(sig, sig.name)))
	g.funcs = append(g.funcs, sig)
}
