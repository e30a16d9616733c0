package random

import (
	"slices"
	"strings"
)

func (g *generator) callable() []*function {
	if i := slices.Index(g.funcs, g.behind); i >= 0 {
		return g.funcs[:i]
	}
	return g.funcs
}

func (g *generator) giving(result *typ) []*function {
	return where(g.callable(), func(fn *function) bool { return fn.result.is(result) })
}

func (g *generator) call(result *typ) *node { return with(g, g.giving(result), g.invoke) }

func (g *generator) showResult(fn *function) *node {
	switch {
	case !slices.Contains(g.callable(), fn):
		return nil
	case fn.result == nil:
		return line("#", g.invoke(fn))
	}
	return g.show(g.invoke(fn), fn.result)
}

func (g *generator) invoke(fn *function) *node { return g.invokeWith(fn, "2") }

func (g *generator) invokeWith(fn *function, fuel string) *node {
	callee := code(fn.name)
	if fn.name == "" {
		callee = g.callee(fn.receiver)
	} else if fn.receiver != nil {
		callee = code("#."+fn.name, g.holder(fn.receiver))
	}
	return code("#(#)", callee, g.arguments(fn, fuel))
}

// arguments gives the first few by position, and the rest by name, in any order.
func (g *generator) arguments(fn *function, fuel string) *node {
	positional := len(fn.params)
	if fn.name != "" && !fn.isRecursive && g.chance(40) {
		positional = g.between(0, positional)
	}
	params := slices.Clone(fn.params)
	named := params[positional:]
	g.rand.Shuffle(len(named), func(i, j int) { named[i], named[j] = named[j], named[i] })
	var args []*node
	for i, p := range params {
		if i >= positional && p.hasDefault && g.chance(60) {
			continue
		}
		arg := g.stored(p.typ)
		if p.mode != "" && arg.variable { // which ownership would hold to the mode
			arg = g.same(p.typ, arg)
		}
		if i >= positional {
			arg = code(p.name+": #", arg)
		}
		args = append(args, arg)
	}
	if fn.isRecursive {
		args = append(args, code(fuel))
	}
	return joined(", ", args)
}

// functionType makes one from the types so far.
func (g *generator) functionType() {
	sig := &function{result: pick(g, []*typ{intType, g.valueType(), optional(g.someType())})}
	var spelled []string
	for range g.between(0, 2) {
		p := parameter{typ: g.valueType()}
		sig.params, spelled = append(sig.params, p), append(spelled, p.typ.name)
	}
	sig.receiver = &typ{kind: functionKind, name: "fn(" + strings.Join(spelled, ", ") + ") -> " + sig.result.name, method: sig}
	if slices.ContainsFunc(g.functionTypes, sig.receiver.is) {
		return
	}
	if g.chance(40) {
		g.declareFunction(&function{name: g.name(g.globalNames, "f"), params: slices.Clone(sig.params), result: sig.result})
	}
	g.functionTypes, g.funcs = append(g.functionTypes, sig.receiver), append(g.funcs, sig)
}

// callee is a function of type t, sometimes fetched from where it has just been put.
func (g *generator) callee(t *typ) *node {
	return g.choose(
		option{8, func() *node { return code("(#)", g.holder(t)) }},
		option{8, func() *node { return g.variable(t) }},
		option{1, func() *node { return code("([#, #][#])", g.exact(t), g.holder(t), g.position()) }},
		option{1, func() *node { return code("({ run: # }).run", g.exact(t)) }},
	)
}

// functionValue is a function that fits sig, for a destination that wants one.
func (g *generator) functionValue(sig *function) *node {
	// One whose parameters have modes would hold callers to them.
	fitting := where(g.funcs[:slices.Index(g.funcs, sig)], func(fn *function) bool {
		return fn.receiver == nil && !fn.isRecursive && fn.result.is(sig.result) &&
			slices.EqualFunc(fn.params, sig.params, func(a, b parameter) bool { return a.mode == "" && a.typ.is(b.typ) })
	})
	if len(fitting) > 0 && g.chance(50) {
		return code(pick(g, fitting).name)
	}
	return g.nested(func() *node {
		g.scope = scope{
			vars: where(g.vars, func(v variable) bool { return v.fixed }), depth: min(g.depth, 1), loops: maxLoops,
			behind: sig, result: sig.result, mayReturn: true, inTransaction: true, inHole: g.inHole,
		}
		var names, typed []string
		for _, v := range g.declareParams(sig) {
			names, typed = append(names, v.name), append(typed, v.name+": "+v.typ.name)
		}
		arrow := "((" + strings.Join(names, ", ") + ") => "
		return g.choose(
			option{2, func() *node { return code(arrow+"(#))", g.stored(sig.result)) }},
			option{when(g.depth >= 0, 1), func() *node { return code(arrow+"{\n#})", g.arm(sig.result, false)) }},
			option{when(g.depth >= 0, 2), func() *node {
				return code("(fn("+strings.Join(typed, ", ")+") -> "+sig.result.name+" {\n##})", g.effect(), g.returnStatement())
			}},
		)
	})
}
