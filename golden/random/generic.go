package random

// genericType uses an instance of a generic class, record or union.
func (g *generator) genericType() {
	arg := g.fieldType()
	instance := func(k kind, keyword, stem, rest string) *typ {
		name := g.helper(keyword, stem, rest)
		return &typ{kind: k, name: name + "<" + arg.name + ">", constructor: name, inferred: true}
	}
	var t *typ
	switch g.rand.IntN(3) {
	case 0:
		t = instance(classKind, "class", "Box", "<T> {\nitem: T\nfn swap(with: T) -> T {\nlet was = self.item\nself.item = with\nreturn was\n}\n}")
		t.fields = []field{{name: "item", typ: arg}}
		g.funcs = append(g.funcs, &function{name: "swap", receiver: t, params: []parameter{{name: "with", typ: arg}}, result: arg})
	case 1:
		t = instance(classKind, "typedef", "Batch", "<T> = { all: multi T, best: ?T }")
		t.fields = []field{{name: "all", typ: listOf(arg)}, {name: "best", typ: optional(arg)}}
	default:
		t = instance(payloadKind, "type", "Chain", "<T> = Ended | Linked(head: T, size: Int)")
		t.variants = []variant{{name: "Ended"}, {name: "Linked", fields: []field{{name: "head", typ: arg}, {name: "size", typ: intType}}}}
	}
	g.use(t)
}

// throughGeneric gives a t from a generic function.
func (g *generator) throughGeneric(t *typ) *node {
	call := func(weight int, stem, rest, args string, types ...*typ) option {
		return option{weight, func() *node {
			var values []*node
			for _, t := range types {
				values = append(values, g.same(t, g.stored(t)))
			}
			return code(g.helper("fn", stem, rest)+"("+args+")", values...)
		}}
	}
	isData := t.plain().kind != functionKind
	return g.choose(
		call(2, "either", "<T>(first: Bool, a: T, b: T) -> T { return if first { a } else { b } }", "#, #, #", boolType, t, t),
		call(when(isData, 2), "shown", "<T>(a: T, b: T) -> T {\nprint(\"${a == b} ${json.encode(a)}\")\nreturn b\n}", "#, #", t, t),
		call(when(t.kind == optionalKind, 2), "last", "<T>(xs: multi T) -> ?T { return try latest(xs) catch (e) nil }", "#", listOf(t.plain())),
		call(1, "via", "<A, B>(x: A, f: fn(A) -> B) -> B { return f(x) }", "#, it => it", t),
	)
}
