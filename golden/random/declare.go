package random

import (
	"slices"
	"strconv"
	"strings"
)

// A function is a function, a method or a signature of an interface.
type function struct {
	name     string // as a call spells it
	receiver *typ
	params   []parameter
	result   *typ // nil if it has none

	isRecursive bool // it has a last parameter that says how deep
}

type parameter struct {
	mode string // "", "mut " or "take "
	typ  *typ
}

func (g *generator) program() {
	g.use(g.scalarType())
	for range g.between(0, 2) {
		g.constant()
	}
	for range pick(g, []int{1, 1, 2, 2, 3}) {
		pick(g, []func(){
			g.union, g.class, g.class, g.record, g.iface,
			func() { g.use(g.compoundType()) }, func() { g.use(g.compoundType()) }, func() { g.use(listOf(g.someType())) },
		})()
	}
	if g.chance(10) { // Go takes as long to compile a table as several whole programs
		g.declareTables()
	}
	for range g.between(0, 2-len(g.tables)) {
		fn := g.signature(g.name(g.globalNames, "f"))
		fn.isRecursive = g.chance(20)
		g.add(g.define(fn, fn.name))
		g.funcs = append(g.funcs, fn)
	}
	g.add(g.main())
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
	if value := strings.Trim(g.literal(c.typ).String(), "()"); value != "0.0/0.0" {
		g.add(line("const " + c.name + " = " + value))
		g.consts = append(g.consts, c)
	}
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
	decl := line(f.name + ": " + t.name + annotation)
	if f.hasDefault = g.chance(30) && t.plain() != owner; f.hasDefault {
		g.scope = scope{vars: g.consts, depth: g.between(0, 1), loops: maxLoops, inTransaction: true}
		decl = line(f.name+": "+t.name+annotation+" = #", g.stored(t))
	}
	owner.fields = append(owner.fields, f)
	return lines(g.comment(), decl)
}

func (g *generator) fields(owner *typ, least int) *node {
	names := namespace{}
	decls := g.several(least, 2, func() *node { return g.field(owner, names, g.fieldType(), "") })
	if g.chance(20) {
		owner.shared = true
		decls = append(decls, g.field(owner, names, optional(owner), ""))
	}
	g.use(owner)
	return lines(decls...)
}

func (g *generator) record() {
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
	sig.receiver = g.use(t)
	g.add(line("interface " + t.name + " {\n" + g.header(sig, sig.name) + "\n}"))
	g.funcs = append(g.funcs, sig)
}

// adapted returns a signature that satisfies sig, often by way of conversions.
func (g *generator) adapted(sig *function) *function {
	fn := &function{name: sig.name, result: sig.result}
	for _, p := range sig.params {
		if g.chance(30) {
			p.typ = optional(p.typ)
		} else if p.typ == boolType || p.typ.kind == bareKind {
			p.typ = pick(g, []*typ{p.typ, intType})
		}
		fn.params = append(fn.params, p)
	}
	switch {
	case g.chance(50):
	case sig.result == nil:
		fn.result = g.someType()
	case sig.result == intType:
		fn.result = boolType
	default:
		fn.result = sig.result.plain()
	}
	return fn
}

func (g *generator) signature(name string) *function {
	fn := &function{name: name}
	for range g.between(0, 2) {
		fn.params = append(fn.params, parameter{pick(g, []string{"", "", "", "", "mut ", "take "}), g.someType()})
	}
	if g.chance(85) {
		fn.result = pick(g, []*typ{intType, g.someType(), g.someType(), optional(g.someType())})
	}
	return fn
}

// header starts the scope of fn.
func (g *generator) header(fn *function, name string) string {
	g.scope = scope{vars: g.consts, depth: 2, loops: 1, result: fn.result, mayReturn: true}
	if fn.receiver != nil {
		g.declare(variable{name: "self", typ: fn.receiver, fixed: true})
	}
	var params []string
	names := namespace{}
	for _, p := range fn.params {
		v := variable{name: g.variableName(names), typ: p.typ}
		g.declare(v)
		params = append(params, p.mode+v.name+": "+p.typ.name)
	}
	if fn.isRecursive {
		params = append(params, "fuel: Int")
	}
	header := "fn " + name + "(" + strings.Join(params, ", ") + ")"
	if fn.result != nil {
		header += " -> " + fn.result.name
	}
	return header
}

func (g *generator) define(fn *function, name string) *node {
	header := g.header(fn, name)
	body := append([]*node{g.effect()}, g.several(0, 1, g.statement)...)
	if fn.isRecursive {
		body = append(body, line("if fuel > 0 {\n#\n}", g.invokeWith(fn, "fuel - 1")))
	}
	if fn.result != nil && !g.mayOmit(fn.result) {
		body = append(body, g.returnStatement())
	}
	return line(header+" {\n#}", lines(body...))
}

// mayOmit decides to leave a value of type t to be its zero.
func (g *generator) mayOmit(t *typ) bool {
	if t.kind == classKind || t.kind == interfaceKind || t.kind == payloadKind {
		return g.absent && g.chance(50)
	}
	return g.chance(10)
}

// main ends by showing its variables and all rows.
func (g *generator) main() *node {
	g.scope = scope{vars: g.consts, depth: 1, result: intType, calm: true}
	var body []*node
	for _, t := range g.types {
		if g.depth = when(g.chance(20), 1); t.kind != rowKind || g.chance(50) {
			body = append(body, g.let(t))
		}
	}
	g.calm = false
	for _, table := range g.tables {
		body = append(body, g.fill(table))
	}
	for range g.between(2, 3) + when(len(g.tables) > 0, 5) {
		g.depth = pick(g, []int{3, 3, 4})
		body = append(body, g.guarded(lines(g.nested(g.statement))))
	}
	for _, fn := range where(g.funcs, func(*function) bool { return g.chance(70) }) {
		g.depth, g.inHole = 1, true
		call := line("#", g.invoke(fn))
		if fn.result != nil {
			call = g.show(call.parts[0], fn.result)
		}
		body = append(body, g.guarded(call))
	}
	var shown []*node
	for _, v := range g.vars[len(g.consts):] {
		shown = append(shown, g.show(code(v.name), v.typ))
	}
	body = append(body, g.guarded(lines(shown...)))
	for _, table := range g.tables {
		body = append(body, line("for row in from row in "+table.name+" select row {\nprint(\"${row} ${json.encode(row)}\")\n}"))
	}
	g.depth, g.mayReturn = 1, true
	g.add(line("use json"))
	return line("fn main() -> Int {\n##}", lines(body...), g.returnStatement())
}

func (g *generator) guarded(body *node) *node {
	return line("try {\n#} catch (e) {\n"+g.reporter()+"(e)\n}", body)
}

// helper returns the name of the function that is declared with rest after its name.
func (g *generator) helper(stem, rest string) string {
	if g.helpers[rest] == "" {
		g.helpers[rest] = stem + strconv.Itoa(len(g.helpers))
		g.decls = append(g.decls, line("fn "+g.helpers[rest]+rest))
	}
	return g.helpers[rest]
}

func (g *generator) reporter() string {
	return g.helper("report", "(e: Error) {\nprint(\"${e.code} ${e.line} ${e.method} ${e.msg}\")\n}")
}

// same gives value the type t, by passing it through a function.
func (g *generator) same(t *typ, value *node) *node {
	return code(g.helper("same", "(take v: "+t.name+") -> "+t.name+" { return v }")+"(#)", value)
}

// loud is like same, and prints a number that shows when its turn came.
func (g *generator) loud(t *typ, value *node) *node {
	name := g.helper("loud", "(n: Int, take v: "+t.name+") -> "+t.name+" { print_int(n); return v }")
	return code(name+"("+strconv.Itoa(g.between(100, 999))+", #)", value)
}
