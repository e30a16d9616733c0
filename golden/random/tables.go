package random

import (
	"slices"
	"strings"
)

// declareTables declares one table, or two of which the second refers to the first.
func (g *generator) declareTables() {
	tables := []*typ{g.newTable()}
	if g.chance(25) {
		tables = append(tables, g.newTable())
	}
	parent, child := tables[0], tables[len(tables)-1]
	names := map[*typ]namespace{parent: {}, child: {}}
	members := map[*typ][]*node{}
	for _, t := range tables {
		members[t] = g.several(2, 3, func() *node { return g.column(t, names[t]) })
	}
	if child != parent || g.chance(30) {
		ref, rule := optional(refTo(parent)), pick(g, []string{"", " @cascade", " @nullify"})
		if child != parent && rule != " @nullify" && g.chance(70) { // a table that needs a row of its own never has one
			ref = ref.plain()
		}
		members[child] = append(members[child], g.field(child, names[child], ref, rule))
		back := field{name: g.name(names[parent], "back"), typ: listOf(child), backlink: true}
		members[parent] = append(members[parent], line(back.name+": backlink "+child.name+"."+child.fields[len(child.fields)-1].name))
		parent.fields = append(parent.fields, back)
		g.use(ref.plain())
		if g.chance(30) { // whose check can read the ref
			members[child] = append(members[child], g.column(child, names[child]))
		}
	}
	g.tables = tables
	for _, t := range tables {
		g.use(t)
	}
	for _, t := range tables {
		if g.chance(20) {
			members[t] = append(members[t], g.method(t, nil))
		}
		g.add(line("@table(##)\nclass "+t.name+" {\n#}", g.indexes(t), g.wordIndex(t), lines(members[t]...)))
	}
}

func (g *generator) newTable() *typ {
	t := &typ{kind: rowKind, name: g.name(g.typeNames, "T")}
	t.table = t
	return t
}

func (g *generator) column(table *typ, names namespace) *node {
	t, annotation := pick(g, []*typ{g.scalarType(), g.scalarType(), optional(g.scalarType()), g.fieldType()}), ""
	if len(table.fields) == 0 {
		t = g.scalarType()
	}
	if t.isKey() && g.chance(12) {
		annotation = " @unique"
	}
	if keys := keyFields(table); len(keys) > 0 && g.chance(25) {
		annotation += " @check(" + g.condition(keys[len(keys)-1]) + " or " + g.condition(pick(g, keys)) + `, "refused")`
	}
	return g.field(table, names, t, annotation)
}

// condition is a test of a column that most rows pass.
func (g *generator) condition(column field) string {
	switch value := "self." + column.name; {
	case column.typ.kind == optionalKind:
		return value + " != nil"
	case column.typ == intType:
		return pick(g, []string{value + " % 3 != 1", "6 / " + value + " != 6"})
	case column.typ == textType:
		return "len(" + value + ") != 1"
	case column.typ == boolType:
		return value
	}
	return "self != 4" // not self.id, which a column may be called
}

func (g *generator) wordIndex(table *typ) *node {
	var columns []string
	for _, f := range where(table.fields, func(f field) bool { return f.typ.plain() == textType }) {
		columns = append(columns, f.name)
	}
	if table.searched = columns != nil && g.chance(70); !table.searched {
		return code("")
	}
	return code("search: [" + strings.Join(columns, ", ") + "]")
}

// search asks a row in the query about some words, by matches or relevance.
func (q *querying) search(builtin string) *node {
	rows := where(q.live, func(v variable) bool { return v.typ.searched && q.names[v.name] })
	if len(rows) == 0 {
		return nil
	}
	words := q.outside(func() *node { return q.exact(textType) })
	return code(builtin+"(#, "+pick(q.generator, []string{"#", `# .. "*"`, `# .. " a*"`})+")", pick(q.generator, rows).read(), words)
}

func keyFields(t *typ) []field {
	return where(t.members(), func(f field) bool { return f.typ.isKey() })
}

func (g *generator) indexes(table *typ) *node {
	keys := keyFields(table)
	return lines(g.several(0, 2, func() *node {
		var columns []string
		for _, i := range g.rand.Perm(len(keys))[:g.between(1, min(2, len(keys)))] {
			columns = append(columns, keys[i].name)
			table.fields[slices.IndexFunc(table.fields, func(f field) bool { return f.name == keys[i].name })].indexed = true
		}
		return &node{form: pick(g, []string{"index", "index", "unique"}) + ": [" + strings.Join(columns, ", ") + "], ", removable: true}
	})...)
}

// fill inserts a few rows, with keys that repeat.
func (g *generator) fill(table *typ) *node {
	var inits []*node
	for _, f := range where(table.fields, func(f field) bool { return !f.backlink }) {
		values := g.several(3, 3, func() *node {
			return g.nested(func() *node {
				g.calm, g.depth = true, 0
				if f.typ.plain().kind == rowKind {
					return code(pick(g, []string{"0", "1", "1", "1", "2", "2", "3"}))
				}
				if f.typ.kind == basicKind && g.chance(70) {
					return g.construct(f.typ)
				}
				return g.stored(f.typ)
			})
		})
		list := listOf(f.typ)
		if f.typ.isKey() {
			inits = append(inits, code(f.name+": #[pass "+[]string{"% 3", "/ 2", "* 5 / 3 % 3"}[len(inits)%3]+"]", g.same(list, code("[#]", joined(", ", values)))))
		} else {
			inits = append(inits, code(f.name+": #", values[0]))
		}
	}
	return line("for pass in range(0, 6) {\n#}", g.guarded(line("insert "+table.name+" { # }", joined(", ", inits))))
}

func (g *generator) insert(table *typ) *node {
	return code("(insert "+table.name+" { # })", g.inits(table))
}

func (g *generator) delete(table *typ) *node { return code("(delete (#))", g.holder(table)) }

func (g *generator) update(table *typ) *node {
	columns := where(table.fields, func(f field) bool { return !f.backlink })
	row := g.holder(table)
	var given []*node
	for _, i := range g.rand.Perm(len(columns))[:g.between(1, len(columns))] {
		given = append(given, code(columns[i].name+": #", g.stored(columns[i].typ)))
	}
	return line("update (#) { # }", row, joined(", ", given))
}

func (g *generator) write(table *typ) *node {
	return g.choose(
		option{2, func() *node { return line("#", g.insert(table)) }},
		option{2, func() *node { return line("#", g.delete(table)) }},
		option{2, func() *node { return g.update(table) }},
		option{3, func() *node {
			return g.assignMember(memberOf{table, pick(g, where(table.fields, func(f field) bool { return !f.backlink }))})
		}},
	)
}

func (g *generator) transaction() *node {
	body := g.nested(func() *node {
		g.inTransaction, g.mayBreak, g.mayReturn = true, false, false
		steps := append([]*node{g.write(pick(g, g.tables))}, g.several(1, 2, g.statement)...)
		if g.chance(50) {
			steps = append(steps, line(`assert(#, "undone")`, g.exact(boolType)))
		}
		return lines(steps...)
	})
	if g.chance(30) {
		return line("transaction {\n#}", body)
	}
	return line("try transaction {\n#} #", body, g.catch(nil))
}
