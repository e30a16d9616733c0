package random

import (
	"cmp"
	"slices"
)

// An index or a take may skip a clause that only traps, where a scan would not. So
// clauses are calm until one prints, after which nothing may be skipped.

// A querying is a query being written.
type querying struct {
	*generator
	outer   scope
	names   namespace
	ranges  []variable
	clauses []*node
}

// fromQuery is a query, or a builtin on one, that gives a t.
func (g *generator) fromQuery(t *typ) *node {
	if len(g.tables) == 0 && g.chance(70) {
		return nil
	}
	of := func(weight int, form string, elem *typ) option {
		return option{weight, func() *node {
			if q := g.query(elem, form == "(#)"); q != nil {
				return code(form, q)
			}
			return nil
		}}
	}
	isNumber := t.plain() == intType || t.plain() == floatType
	isOptional := t.kind == optionalKind
	return g.choose(
		of(when(t.kind == listKind, 1), "(#)", t.elem),
		of(when(t == intType, 1), "count(#)", g.someType()),
		of(when(isNumber && !isOptional, 1), "sum(#)", t),
		of(when(isNumber && isOptional, 1), pick(g, []string{"avg(#)", "min(#)", "max(#)"}), t.elem),
		of(when(isOptional, 1), "first(#)", t.elem),
	)
}

func (g *generator) showQuery() *node {
	return g.nested(func() *node {
		return g.choose(
			option{3, func() *node { return line("print(json.encode(#))", g.query(nil, true)) }},
			option{1, func() *node {
				t := pick(g, []*typ{intType, floatType, optional(intType), optional(floatType), optional(pick(g, g.tables))})
				return line("print(json.encode(#))", g.fromQuery(t))
			}},
		)
	})
}

// query selects an elem, or anything if that is nil. It gives nil if there is no source.
func (g *generator) query(elem *typ, isWhollyUsed bool) *node {
	if len(g.tables)+len(g.typesOf(listKind)) == 0 {
		return nil
	}
	return g.nested(func() *node {
		q := &querying{generator: g, outer: g.scope, names: namespace{}}
		q.depth = min(max(q.depth, 0), 1)
		q.source("from")
		q.calm, q.loops = true, maxLoops
		for range pick(g, []int{0, 1, 1, 1, 2}) {
			q.filter()
		}
		isJoin := g.chance(20)
		if isJoin {
			q.join()
		}
		if elem == nil && g.chance(35) {
			return q.group()
		}
		q.order(q.sortKey)
		q.window(isJoin && elem != nil)
		if isWhollyUsed && q.mayAct() && g.chance(30) {
			q.calm, q.live = false, nil
		}
		if (elem == nil || elem.isKey()) && q.chance(15) {
			return q.selecting(code("distinct (#)", q.exact(cmp.Or(elem, q.scalarType()))))
		}
		return q.selecting(q.selection(elem))
	})
}

// mayAct holds where a query that makes its own source longer is run only once.
func (q *querying) mayAct() bool { return !q.outer.calm && q.outer.loops == 0 }

func (q *querying) add(form string, parts ...*node) {
	q.clauses = append(q.clauses, &node{form: form + " ", parts: parts, removable: true})
}

func (q *querying) selecting(value *node) *node { return code("#select #", lines(q.clauses...), value) }

// outside builds what cannot see the range variables.
func (q *querying) outside(build func() *node) *node {
	return q.nested(func() *node {
		q.vars = where(q.outer.vars, func(v variable) bool { return !q.names[v.name] })
		q.live = where(q.live, func(v variable) bool { return !q.names[v.name] })
		return build()
	})
}

func (q *querying) source(word string) variable {
	var v variable
	var source *node
	lists := q.typesOf(listKind)
	for _, table := range q.tables {
		for _, f := range where(table.fields, func(f field) bool { return f.backlink }) {
			lists = append(lists, f.typ)
		}
	}
	isTable := len(lists) == 0 || len(q.tables) > 0 && q.chance(80)
	if isTable {
		v.typ = pick(q.generator, q.tables)
		source = code(v.typ.name)
	} else {
		list := pick(q.generator, lists)
		v.typ, source = list.elem, code("(#)", q.outside(func() *node { return q.holder(list) }))
	}
	v.name, v.fixed = q.variableName(q.names), true
	q.add(word+" "+v.name+" in #", source)
	q.declare(v)
	q.ranges = append(q.ranges, v)
	if isTable && (q.calm || word == "from") {
		q.live = append(slices.Clone(q.live), v)
	}
	return v
}

// keys lists what can be compared of v without a trap. Indexed columns come often.
func (q *querying) keys(v variable) (keys []*node) {
	if v.typ.isKey() {
		keys = append(keys, v.read())
	}
	isLive := slices.ContainsFunc(q.live, func(live variable) bool { return live.name == v.name })
	if isLive || v.typ.kind == classKind {
		for _, f := range keyFields(v.typ) {
			for range 2 + when(f.indexed, 4) {
				keys = append(keys, memberOf{v.typ, f}.of(v.read()))
			}
		}
	}
	return keys
}

func (q *querying) sortKey() *node {
	if rank := q.search("relevance"); rank != nil && q.chance(20) {
		rank.typ = floatType
		return rank
	}
	if keys := q.keys(pick(q.generator, q.ranges)); len(keys) > 0 && q.chance(85) {
		return pick(q.generator, keys)
	}
	return q.exact(q.scalarType())
}

func (q *querying) filter() {
	comparison := func() *node {
		key := q.sortKey()
		value := q.outside(func() *node { return q.exact(key.typ.plain()) })
		operator := pick(q.generator, comparisons)
		if key.typ.kind == optionalKind && q.chance(30) {
			return code("(# "+pick(q.generator, equalities)+" nil)", key)
		}
		if len(key.parts) == 0 && key.typ.kind == optionalKind || key.typ.kind == optionalKind && !key.column {
			operator = "==" // a declared optional may not be ordered
		}
		if q.chance(25) {
			key, value = value, key
		}
		return code("(# "+operator+" #)", key, value)
	}
	q.add("where #", q.choose(
		option{8, comparison},
		option{6, func() *node { return q.search("matches") }},
		option{2, func() *node { return code("# and #", comparison(), comparison()) }},
		option{2, func() *node { return code("# or #", comparison(), comparison()) }},
		option{2, func() *node { return code("(#)", q.exact(boolType)) }},
		option{when(q.mayAct(), 2), func() *node {
			q.calm, q.live = false, nil
			return q.loud(boolType, q.exact(boolType))
		}},
	))
}

func (q *querying) join() {
	earlier := q.keys(q.ranges[0])
	before, clauses := q.scope, q.clauses
	var pairs [][]*node
	for _, inner := range q.keys(q.source("join")) {
		for _, outer := range where(earlier, func(outer *node) bool { return joinable(outer.typ.plain(), inner.typ.plain()) }) {
			pairs = append(pairs, []*node{outer, inner}, []*node{inner, outer})
		}
	}
	if len(pairs) == 0 {
		q.scope, q.clauses, q.ranges = before, clauses, q.ranges[:1]
		return
	}
	head := q.clauses[len(clauses)]
	q.clauses = clauses
	keys := joined(" and ", q.several(1, 2, func() *node { return code("# == #", pick(q.generator, pairs)...) }))
	if v := q.ranges[1]; q.chance(30) {
		head, v.typ = code("left #", head), optional(v.typ)
		q.declare(v)
		q.ranges[1] = v
	}
	q.add("#on #", head, keys)
	if q.chance(30) {
		q.filter()
	}
}

func joinable(a, b *typ) bool { return a.is(b) || a.table.is(b.table) }

func (q *querying) order(key func() *node) {
	if q.chance(50) {
		return
	}
	q.add("order by #", joined(", ", q.several(1, 2, func() *node {
		return code(pick(q.generator, []string{"(#)", "(#) desc"}), key())
	})))
}

// window adds skip and take. A bounded query cannot give a list longer than its source.
func (q *querying) window(isBounded bool) {
	for _, i := range q.rand.Perm(2) {
		word := []string{"take", "skip"}[i]
		switch {
		case word == "take" && isBounded:
			q.add("take 5")
		case q.chance(25):
			q.add(word+" (#)", q.outside(func() *node { return pick(q.generator, []*node{q.exact(intType), code("2")}) }))
		}
	}
}

func (q *querying) selection(elem *typ) *node {
	switch {
	case elem != nil:
		return code("(#)", q.exact(elem))
	case q.chance(40):
		return pick(q.generator, q.ranges).read()
	}
	return q.projection(func() *node { return q.sortKey() }, func() *node { return q.exact(q.someType()) })
}

func (q *querying) projection(values ...func() *node) *node {
	var inits []*node
	names := namespace{}
	for _, value := range values {
		inits = append(inits, code(q.name(names, "p", keywordNames...)+": #", value()))
	}
	return code("{ # }", joined(", ", inits))
}

func (q *querying) group() *node {
	member, name := pick(q.generator, q.ranges), q.variableName(q.names)
	aggregates := []string{name + ".key", "count(" + name + ")"}
	offer := func(path string, t *typ) {
		switch t.plain() {
		case intType, floatType:
			aggregates = append(aggregates, "sum("+path+")", "avg("+path+")")
			fallthrough
		case textType:
			aggregates = append(aggregates, "min("+path+")", "max("+path+")")
		}
	}
	grouped := member.read()
	if q.chance(50) {
		grouped = q.sortKey()
	} else if len(q.keys(member)) > 1 {
		for _, f := range member.typ.members() {
			offer(name+"."+f.name, f.typ)
		}
	}
	offer(name, grouped.typ)
	key := q.sortKey()
	if q.chance(30) {
		key, aggregates = q.projection(q.sortKey, q.sortKey), aggregates[1:]
	}
	q.add("group (#) by (#) into "+name, grouped, key)
	aggregate := func() *node { return code(pick(q.generator, aggregates)) }
	if q.chance(30) {
		q.add("where count(" + name + ") " + pick(q.generator, comparisons) + " 2")
	}
	q.order(aggregate)
	q.window(false)
	return q.selecting(q.projection(func() *node { return code(name + ".key") }, aggregate, aggregate))
}
