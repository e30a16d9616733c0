package random

import (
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
	for range g.between(2, 3) + when(len(g.tables) > 0, 3) {
		g.depth = pick(g, []int{3, 3, 4})
		body = append(body, g.guarded(lines(g.nested(g.statement))))
	}
	for range when(len(g.tables) > 0, 5) {
		g.depth = 1
		body = append(body, g.guarded(g.showQuery()))
	}
	for _, fn := range where(g.funcs, func(*function) bool { return g.chance(70) }) {
		g.depth = 1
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
