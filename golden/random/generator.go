// Package random tests the two back ends against each other on generated programs.
//
// [Generate] writes a well-typed program that ends and is deterministic. A [Judge]
// builds many of them as one Go package, runs them, and compares each with the VM,
// which scans where Go uses indexes. [Shrink] cuts a failing program down.
//
// The tests make a short run, on fixed seeds. With -fresh they start from a seed
// of their own, which they print:
//
//	go test ./golden/random -run TestBackEndsAgree -v -timeout 0 -programs 10000 -fresh
package random

import (
	"math/rand/v2"
	"slices"
)

// A generator writes one program. Each has only a few types and variables, so that
// what one operand changes is likely to be what its neighbour reads.
type generator struct {
	rand *rand.Rand

	hostile    bool // names and comments
	hasTables  bool // or will have, so that no interface may hold a function
	stacks     bool // caught traps show where they have been
	edgy       int  // the percentage of literals that are edge cases
	favourites []string

	typeNames, globalNames namespace
	decls                  []*node
	types, tables          []*typ
	functionTypes          []*typ      // apart from types, since JSON, columns and == take no function
	funcs                  []*function // each calls only those before it, so that calls form no cycle
	consts                 []variable
	helpers                map[string]string // their names, by the rest of their declarations

	recent string // the variable that was read last

	scope
}

// A scope is what the code being written may use and do.
type scope struct {
	vars  []variable
	depth int // how much deeper expressions and blocks may nest
	loops int // around this code, counting a function that may be called from one

	// A literal runs when the signature that it stands behind is called, so it
	// calls only the functions before that one.
	behind *function

	result                *typ
	mayReturn, mayBreak   bool
	inTransaction, inHole bool

	// Calm code has no effects and cannot trap, so an index may skip it. The only
	// rows that it reads are the live ones, which a query has just found.
	calm bool
	live []variable
}

type variable struct {
	name   string
	typ    *typ
	fixed  bool // it is never assigned, so a literal may capture it
	proven bool // an optional that is narrowed or zero-backed
}

// Generate returns the program for a seed.
func Generate(seed uint64) Program {
	g := &generator{
		rand:      rand.New(rand.NewPCG(seed, 0)),
		typeNames: namespace{}, globalNames: namespace{}, helpers: map[string]string{},
		types: []*typ{intType},
	}
	if seed%workoutShare == workoutShare-1 {
		return Program{seed, g.workout()}
	}
	g.hostile, g.stacks, g.edgy = g.chance(50), g.chance(25), pick(g, []int{5, 15, 60})
	g.hasTables = g.chance(9) // Go takes as long to compile a table as several whole programs
	from := g.rand.IntN(len(hostileNames))
	g.favourites = slices.Clone(hostileNames[from:min(from+5, len(hostileNames))])
	for range 5 {
		g.favourites = append(g.favourites, pick(g, hostileNames))
	}
	g.program()
	return Program{seed, lines(g.decls...)}
}

func (g *generator) chance(percent int) bool { return g.rand.IntN(100) < percent }

func (g *generator) between(low, high int) int { return low + g.rand.IntN(high-low+1) }

func pick[T any](g *generator, from []T) T { return from[g.rand.IntN(len(from))] }

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// with applies use to one of from, and gives nil if there is none.
func with[T any](g *generator, from []T, use func(T) *node) *node {
	if len(from) == 0 {
		return nil
	}
	return use(pick(g, from))
}

func (g *generator) several(low, high int, build func() *node) (parts []*node) {
	for range g.between(low, high) {
		parts = append(parts, build())
	}
	return parts
}

// An option is one way to write something. It gives nil if it does not apply.
type option struct {
	weight int
	build  func() *node
}

// choose tries options at random until one applies.
func (g *generator) choose(options ...option) *node {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	for total > 0 {
		i := 0
		for n := g.rand.IntN(total); n >= options[i].weight; i++ {
			n -= options[i].weight
		}
		if built := options[i].build(); built != nil {
			return built
		}
		total -= options[i].weight
		options[i].weight = 0
	}
	return nil
}

// when is a weight that holds under a condition.
func when(condition bool, weight int) int {
	if condition {
		return weight
	}
	return 0
}

// wild is the weight of an option that has effects or can trap.
func (g *generator) wild(weight int) int { return when(!g.calm, weight) }

// nested runs build one level down, and drops what it does to the scope.
func (g *generator) nested(build func() *node) *node {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.depth--
	return build()
}

// declare adds v to the scope, where it hides any other of its name.
func (g *generator) declare(v variable) {
	differs := func(other variable) bool { return other.name != v.name }
	g.vars, g.live = append(where(g.vars, differs), v), where(g.live, differs)
}

// variableName often gives one that is in scope already.
func (g *generator) variableName(siblings namespace) string {
	hiding := builtinNames[:when(len(g.functionTypes) == 0, len(builtinNames))] // a variable that holds a function would
	for {
		name := g.name(siblings, "v"+string(rune('a'+g.rand.IntN(26))), hiding...)
		if !g.globalNames[name] && !g.typeNames[name] {
			return name
		}
	}
}

// someVariable favours the one that was read last.
func (g *generator) someVariable(keep func(variable) bool, use func(variable) *node) *node {
	vars := where(g.vars, keep)
	if i := slices.IndexFunc(vars, func(v variable) bool { return v.name == g.recent }); i >= 0 && g.chance(60) {
		return use(vars[i])
	}
	return with(g, vars, use)
}

// held mostly narrows types to those of variables and their fields, where a change shows.
func (g *generator) held(types []*typ) []*typ {
	isAny := g.chance(10)
	return where(types, func(t *typ) bool {
		return isAny || slices.ContainsFunc(g.vars, func(v variable) bool {
			return v.typ.is(t) || slices.ContainsFunc(v.typ.members(), func(f field) bool { return f.typ.is(t) })
		})
	})
}

func (g *generator) typesOf(k kind) []*typ {
	return where(g.types, func(t *typ) bool { return t.kind == k })
}

func (g *generator) someType() *typ { return pick(g, g.types) }

// valueType is for what need not be data: a variable, a parameter or a result.
func (g *generator) valueType() *typ {
	if len(g.functionTypes) > 0 && g.chance(30) {
		return pick(g, g.functionTypes)
	}
	return g.someType()
}

func (g *generator) scalarType() *typ {
	return pick(g, append([]*typ{intType, intType, textType, floatType, boolType}, g.typesOf(bareKind)...))
}

func (g *generator) use(t *typ) *typ {
	if !slices.ContainsFunc(g.types, t.is) {
		g.types = append(g.types, t)
	}
	return t
}
