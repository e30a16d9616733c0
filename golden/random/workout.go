package random

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A workout is a program of nothing but queries, on related tables with enough rows
// for the store to prefer one path to another. Only their indexes vary.

// One program in so many is a workout.
const workoutShare = 30

const workoutTables = `use json

@table(#)
class Team { name: Text @unique, rank: ?Int @unique, size: Int, members: backlink Member.team }

@table(#)
class Member { team: ref Team, boss: ?ref Member, age: Int, score: ?Float, city: ?Text, active: Bool, badges: backlink Badge.member }

@table(#)
class Badge { member: ref Member, kind: Int, level: ?Int }

fn same(n: Int) -> Int { return n }

fn loud(n: Int) -> Int {
print_int(n)
return n
}

fn show(text: Text) {
let digest = 0
for i in range(0, len(text)) { digest = (digest * 31 + byte_at(text, i)) % 1000003 }
print("${substr(text, 0, min(len(text), 60))} ${digest}")
}

fn fill(step: Int) {
for i in range(0, 12) { insert Team { name: "t${i}", rank: if i % 4 == 0 { nil } else { 12 - i }, size: i % 5 } }
let scores: multi ?Float = [nil, 0.0, -0.0, 1.5, 2.0, 0.0 / 0.0, 2.0]
for i in range(0, 140) {
let member = insert Member {
team: if i % 3 == 0 { 1 } else { 1 + i * step % 10 }, boss: if i % 4 == 1 { 1 + i / 9 } else { nil }, age: i * step % 23,
score: scores[i % 7], city: if i % 5 == 0 { nil } else { "t${i % 8}" }, active: i % 6 > 0,
}
for k in range(0, i * step % 3) { insert Badge { member: member, kind: k * (1 + i % 11), level: if i % 2 == 0 { nil } else { i % 9 } } }
}
for m in from m in Member where m.id > 20 and m.id % 7 == 0 and len(m.badges) == 0 select m { delete m }
}

fn ask(team: Team, member: Member, n: Int, some: ?Int, text: ?Text, ns: multi Int) {
#}

fn main() {
transaction { fill(#) }
ask(1, 2, 3, nil, nil, [1, 2, 2, 30])
ask(4, 9, 0, 2, "t3", [])
ask(0, 999, 11, 7, "t1", range(2, 19))
}
`

// A term is an expression of a workout. Those of one domain can be compared.
type term struct {
	text, domain string
	optional     bool
}

// workoutColumns has each table's columns. The domain of a ref is its table.
var workoutColumns = map[string][]term{
	"Team":   {{"name", "text", false}, {"rank", "int", true}, {"size", "int", false}},
	"Member": {{"team", "Team", false}, {"boss", "Member", true}, {"age", "int", false}, {"score", "float", true}, {"city", "text", true}, {"active", "bool", false}},
	"Badge":  {{"member", "Member", false}, {"kind", "int", false}, {"level", "int", true}},
}

// workoutValues has what is the same for every row, by domain. Only the first of each may be nil.
var workoutValues = map[string][]string{
	"int": {"some", "n", "same(n)", "2", "7", "n + 9"}, "text": {"text", `"t1"`, `"t3"`, `"t${n}"`},
	"float": {"nil", "0.0", "1.5", "2.0", "0.0 / 0.0"}, "bool": {"n > 2", "true", "false"},
	"Team": {"some", "team", "same(n)", "1"}, "Member": {"some", "member", "n", "70"}, "Badge": {"some", "n", "60"},
}

var (
	workoutNames     = []string{"Team", "Member", "Member", "Badge"}
	workoutBacklinks = map[string]term{"Team": {"members", "Member", false}, "Member": {"badges", "Badge", false}}
)

func (g *generator) workout() *node {
	indexes := func(table string) *node {
		return lines(g.several(0, 4, func() *node {
			var names []string
			for _, i := range g.rand.Perm(len(workoutColumns[table]))[:g.between(1, 2)] {
				names = append(names, workoutColumns[table][i].text)
			}
			return &node{form: "index: [" + strings.Join(names, ", ") + "], ", removable: true}
		})...)
	}
	badges := code("##", indexes("Badge"), code(pick(g, []string{"", "unique: [member, kind]", "unique: [kind, member]"})))
	queries := g.several(25, 25, func() *node { return line("show(json.encode(#))", (&exercise{generator: g}).use()) })
	return code(workoutTables, indexes("Team"), indexes("Member"), badges, lines(queries...), code(strconv.Itoa(g.between(1, 22))))
}

// An exercise is a query of a workout being written.
type exercise struct {
	*generator
	rows    []term // its variables
	clauses []*node
	level   int // how many queries are around it
}

func (e *exercise) add(form string, args ...any) {
	e.clauses = append(e.clauses, &node{form: fmt.Sprintf(form+" ", args...), removable: true})
}

func (e *exercise) text() string { return lines(e.clauses...).String() }

// use returns a query, or a builtin on one.
func (e *exercise) use() *node {
	e.from("")
	for range pick(e.generator, []int{0, 0, 1, 1, 2}) {
		e.join()
	}
	finish := func(form, value string) *node { return code(fmt.Sprintf(form, "#select "+value), lines(e.clauses...)) }
	switch kind, number := e.rand.IntN(12), e.keyOf("int"); {
	case kind < 3:
		return finish("count(%s)", pick(e.generator, []string{e.rows[0].text, e.rows[0].text, e.key().text, "distinct " + e.key().text}))
	case kind == 3:
		return finish(pick(e.generator, []string{"min", "max"})+"(%s)", e.keyOf(pick(e.generator, []string{"int", "float", "text"})).text)
	case kind == 4:
		e.add("group %s by { a: %s, b: %s } into g where count(g) > 1", number.text, e.key().text, e.key().text)
		e.window()
		return finish("%s", "{ key: g.key, sum: sum(g) }")
	}
	if e.chance(75) {
		var keys []string
		for range e.between(1, 3) {
			key := e.key()
			if key.optional && e.chance(30) {
				e.add("where %s != nil", key.text)
				key.text += "!"
			}
			keys = append(keys, key.text+pick(e.generator, []string{"", " desc"}))
		}
		e.add("order by %s", strings.Join(keys, ", "))
	}
	e.window()
	var ids []string
	for _, row := range e.rows {
		ids = append(ids, e.member(row, term{text: "id"}).text+" ?? 0")
	}
	all := "[" + strings.Join(ids, ", ") + "]"
	return finish(pick(e.generator, []string{"%s", "%s", "%s", "first(%s)"}), pick(e.generator, []string{all, all, all, "distinct " + e.key().text, "loud(" + ids[0] + ")"}))
}

func (e *exercise) window() {
	if e.chance(25) {
		e.add("skip %s", pick(e.generator, []string{"n", "1"}))
	}
	if e.chance(75) {
		e.add("take %s", pick(e.generator, []string{"n", "1", "5", "40"}))
	}
}

// source declares a variable over a table, or often over a backlink of owner.
func (e *exercise) source(owner term) (row term, source string) {
	row = term{text: fmt.Sprintf("r%d%d", e.level, len(e.rows)), domain: pick(e.generator, workoutNames)}
	source = row.domain
	if link, ok := workoutBacklinks[owner.domain]; ok && !owner.optional {
		row.domain, source = link.domain, owner.text+"."+link.text
	}
	e.rows = append(e.rows, row)
	return row, source
}

func (e *exercise) someOwner() term {
	return pick(e.generator, []term{{"team", "Team", false}, {"(first(from t in Team skip 1 select t)!)", "Team", false}, {"member", "Member", false}, {}, {}, {}, {}, {}, {}, {}, {}})
}

// from starts the query. It goes through a backlink of the row outer, if that is given.
func (e *exercise) from(outer string) {
	owner := e.someOwner()
	if name, table, ok := strings.Cut(outer, " "); ok {
		owner = term{text: name, domain: table}
	}
	row, source := e.source(owner)
	e.clauses = append(e.clauses, code("from "+row.text+" in "+source+" "))
	e.filter(row)
}

func (e *exercise) filter(row term) {
	for range pick(e.generator, []int{0, 1, 1, 2}) {
		e.add("where %s", e.test(row, 2))
	}
}

func (e *exercise) join() {
	if number := e.keyOf("int"); e.chance(8) {
		e.add("join k%d in ns on k%[1]d == %s", len(e.clauses), number.text)
		return
	}
	earlier := e.rows
	row, source := e.source(e.someOwner())
	var refs, others []string
	for _, inner := range e.keysOf(row) {
		for _, outer := range e.keysOf(pick(e.generator, earlier)) {
			if pair := inner.text + " == " + outer.text; inner.domain == outer.domain && workoutColumns[inner.domain] != nil {
				refs = append(refs, pair)
			} else if inner.domain == outer.domain {
				others = append(others, pair)
			}
		}
		others = append(others, inner.text+" == ("+pick(e.generator, workoutValues[inner.domain][1:])+")")
	}
	if len(refs) == 0 && len(earlier) > 1 { // three tables could give too many rows
		e.rows = earlier
		return
	}
	keys := []string{pick(e.generator, append(refs, where(others, func(string) bool { return len(earlier) == 1 && (refs == nil || e.chance(10)) })...))}
	if e.chance(25) {
		keys = append(keys, pick(e.generator, append(refs, others...)))
	}
	word := "join"
	if e.rows[len(earlier)].optional = e.chance(20); e.rows[len(earlier)].optional {
		word = "left join"
	}
	e.clauses = append(e.clauses, code(word+" "+row.text+" in "+source+" on "+strings.Join(keys, " and ")+" "))
	e.filter(pick(e.generator, e.rows))
}

func (e *exercise) member(row, column term) term {
	dot := "."
	if row.optional {
		dot = "?."
	}
	return term{row.text + dot + column.text, column.domain, row.optional || column.optional}
}

// keysOf lists row and its columns.
func (e *exercise) keysOf(row term) []term {
	keys := []term{row}
	for _, column := range workoutColumns[row.domain] {
		keys = append(keys, e.member(row, column))
	}
	return keys
}

// reach gives one of the keys of row, or sometimes of a row that it refers to.
func (e *exercise) reach(row term) term {
	key := pick(e.generator, e.keysOf(row))
	if key != row && workoutColumns[key.domain] != nil && e.chance(40) {
		return e.reach(key)
	}
	return key
}

func (e *exercise) key() term { return e.reach(pick(e.generator, e.rows)) }

// keyOf gives a key of a domain if it can, and otherwise an Int.
func (e *exercise) keyOf(domain string) term {
	keys := e.keysOf(pick(e.generator, e.rows))
	if fitting := where(keys, func(key term) bool { return key.domain == domain }); len(fitting) > 0 {
		return pick(e.generator, fitting)
	}
	return e.keyOf("int")
}

// test is a condition on row.
func (e *exercise) test(row term, depth int) string {
	key := e.reach(row)
	values := workoutValues[key.domain]
	plain := pick(e.generator, values[1:])
	switch kind := e.rand.IntN(7 + 5*min(depth, 1)); {
	case kind == 0 && key.optional:
		return key.text + " " + pick(e.generator, equalities) + " nil"
	case kind == 1 && values[0] != "nil" && key.domain != "bool":
		return fmt.Sprintf("(%s == nil or %s == %[1]s)", values[0], key.text)
	case kind == 2 && key.domain == "int" && !key.optional:
		return key.text + " in " + pick(e.generator, []string{"ns", "range(n, 9)", "{ (n): 1, 2: 1 }"})
	case kind == 2:
		return fmt.Sprintf("%s in [%s, %s]", key.text, plain, pick(e.generator, values[1:]))
	case (kind == 3 || kind == 4) && key.domain == "bool" && !key.optional:
		return pick(e.generator, []string{"", "not "}) + key.text
	case kind == 3:
		return fmt.Sprintf("%s %s %s", key.text, pick(e.generator, comparisons), plain)
	case kind == 4:
		return fmt.Sprintf("%s %s %s", plain, pick(e.generator, comparisons), key.text)
	case kind == 7, kind == 8:
		return "(" + e.test(row, depth-1) + " or " + e.test(row, depth-1) + ")"
	case kind == 9:
		return "(" + e.test(row, depth-1) + " and " + e.test(row, depth-1) + ")"
	case kind > 9 && e.level == 0 && !row.optional:
		return e.subquery(row, key)
	case key.optional && e.chance(30):
		return fmt.Sprintf("%s == (%s)", key.text, values[0])
	}
	return fmt.Sprintf("%s == (%s)", key.text, plain)
}

// subquery asks whether row has a backlink of some kind, or key is among the results of a query.
func (e *exercise) subquery(row, key term) string {
	inner := &exercise{generator: e.generator, level: e.level + 1}
	if e.chance(50) {
		inner.from(row.text + " " + row.domain)
		return fmt.Sprintf(pick(e.generator, []string{"count(%s) > 0", "first(%s) != nil", "count(%s) == 0"}), inner.text()+"select "+inner.rows[0].text)
	}
	inner.from("")
	keys := inner.keysOf(inner.rows[0])
	if i := slices.IndexFunc(keys, func(k term) bool { return k.domain == key.domain && (k.optional || !key.optional) }); i >= 0 {
		return fmt.Sprintf("%s in (%sselect %s)", key.text, inner.text(), keys[i].text)
	}
	return "n > 2"
}
