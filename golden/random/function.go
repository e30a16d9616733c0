package random

import (
	"slices"
	"strconv"
)

// A function is a function, a method or a signature of an interface.
type function struct {
	name     string // as a call spells it; "" for that of a function type
	receiver *typ
	params   []parameter
	result   *typ // nil if it has none

	isRecursive bool // it has a last parameter that says how deep
}

type parameter struct {
	mode string // "", "mut " or "take "
	typ  *typ

	name       string // once the function is declared
	hasDefault bool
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
		fn.params = append(fn.params, parameter{mode: pick(g, []string{"", "", "", "", "mut ", "take "}), typ: g.valueType()})
	}
	if g.chance(85) {
		fn.result = pick(g, []*typ{intType, g.someType(), g.valueType(), optional(g.someType())})
	}
	return fn
}

// header starts the scope of fn.
func (g *generator) header(fn *function, name string) *node {
	defaults := make([]*node, len(fn.params))
	for i, p := range fn.params {
		if defaults[i] = code(""); p.hasDefault {
			defaults[i] = code(" = #", g.defaultOf(p.typ))
		}
	}
	g.scope = scope{vars: g.consts, depth: 2, loops: 1, result: fn.result, mayReturn: true}
	if fn.receiver != nil {
		g.declare(variable{name: "self", typ: fn.receiver, fixed: true})
	}
	var params []*node
	for i, v := range g.declareParams(fn) {
		fn.params[i].name = v.name
		params = append(params, code(fn.params[i].mode+v.name+": "+v.typ.name+"#", defaults[i]))
	}
	if fn.isRecursive {
		params = append(params, code("fuel: Int"))
	}
	if fn.result == nil {
		return code("fn "+name+"(#)", joined(", ", params))
	}
	return code("fn "+name+"(#) -> "+fn.result.name, joined(", ", params))
}

func (g *generator) declareParams(fn *function) (vars []variable) {
	names := namespace{}
	for _, p := range fn.params {
		v := variable{name: g.variableName(names), typ: p.typ, fixed: len(g.functionTypes) > 0 && g.chance(50)}
		g.declare(v)
		vars = append(vars, v)
	}
	return vars
}

// defaultOf is a default of a field or a parameter.
func (g *generator) defaultOf(t *typ) *node {
	g.scope = scope{vars: g.consts, depth: g.between(0, 1), loops: maxLoops, inTransaction: true}
	return g.stored(t)
}

func (g *generator) define(fn *function, name string) *node {
	for i := len(fn.params) - 1; i >= 0 && !fn.isRecursive && g.chance(35); i-- {
		fn.params[i].hasDefault = true
	}
	header := g.header(fn, name)
	body := append([]*node{g.effect()}, g.several(0, 1, g.statement)...)
	if fn.isRecursive {
		body = append(body, line("if fuel > 0 {\n#\n}", g.invokeWith(fn, "fuel - 1")))
	}
	if fn.result != nil {
		body = append(body, g.returnStatement())
	}
	if len(g.tables) > 0 && g.chance(25) {
		header = code("transaction #", header)
	}
	return line("# {\n#}", header, lines(body...))
}

// main ends by showing its variables and all rows.
func (g *generator) main() *node {
	g.scope = scope{vars: g.consts, depth: 1, result: intType, calm: true}
	var body []*node
	for _, t := range slices.Concat(g.types, g.functionTypes) {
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
		body = append(body, g.guarded(g.showResult(fn)))
	}
	var shown []*node
	for _, v := range g.vars[len(g.consts):] {
		shown = append(shown, g.show(code(v.name), v.typ))
		if kind := v.typ.plain().kind; (kind == interfaceKind || kind == functionKind) && g.chance(50) {
			shown = append(shown, g.show(code("httpd.traits("+v.name+")"), intType)) // which makes its methods poll
		}
	}
	body = append(body, g.guarded(lines(shown...)))
	for _, table := range g.tables {
		body = append(body, line("for row in from row in "+table.name+" select row {\nprint(\"${row} ${json.encode(row)}\")\n}"))
	}
	g.depth, g.mayReturn = 1, true
	g.add(line("use httpd\nuse json"))
	return line("fn main() -> Int {\n##}", lines(body...), g.returnStatement())
}

func (g *generator) guarded(body *node) *node {
	return line("try {\n#} catch (e) {\n"+g.reporter()+"(e)\n}", body)
}

// helper returns the name of what is declared by keyword, that name and rest.
func (g *generator) helper(keyword, stem, rest string) string {
	if g.helpers[rest] == "" {
		g.helpers[rest] = stem + strconv.Itoa(len(g.helpers))
		g.decls = append(g.decls, line(keyword+" "+g.helpers[rest]+rest))
	}
	return g.helpers[rest]
}

func (g *generator) reporter() string {
	if g.stacks {
		return g.helper("fn", "report", "(e: Error) {\nprint(\"${e.code} ${e.field} ${e.msg} ${e.stack}\")\n}")
	}
	return g.helper("fn", "report", "(e: Error) {\nprint(\"${e.code} ${e.line} ${e.method} ${e.field} ${e.msg}\")\n}")
}

// same gives value the type t, by passing it through a function.
func (g *generator) same(t *typ, value *node) *node {
	return code(g.helper("fn", "same", "(v: "+t.name+") -> "+t.name+" { return v }")+"(#)", value)
}

// loud is like same, and prints a number that shows when its turn came.
func (g *generator) loud(t *typ, value *node) *node {
	name := g.helper("fn", "loud", "(n: Int, v: "+t.name+") -> "+t.name+" { print_int(n); return v }")
	return code(name+"("+strconv.Itoa(g.between(100, 999))+", #)", value)
}
