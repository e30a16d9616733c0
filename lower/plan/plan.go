// Package plan decides how each query runs, and what the store is told about a
// program's tables. Both back ends follow it.
//
// A pure query, one that changes nothing and does no I/O, runs as nested loops
// over one state of the tables, using indexes and stopping early where it can.
// An impure one must let the world move between its steps, so its table sources
// are split off as pure queries that list the candidates, and what remains sees
// only lists.
package plan

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// A Planner plans the queries of one program.
type Planner struct {
	Schema *Schema
	// Scan turns off indexes, so that tests can check them against plain loops.
	Scan bool

	facts *facts.Facts
}

// New returns a planner for a program without errors.
func New(prog *typed.Program, known *facts.Facts) *Planner {
	return &Planner{Schema: newSchema(prog), facts: known}
}

// A Plan is a query, ready to run in the order that [typed.Query] gives.
//
// It may hold expressions that the program did not write, among them a query
// that binds one of this plan's variables for itself.
type Plan struct {
	From      Source
	Steps     []Step
	Group     *Grouping
	Order     []typed.SortKey // empty if the rows already come in order
	Take      typed.Expr
	Skip      typed.Expr
	SkipFirst bool
	Select    typed.Expr

	// Pure allows evaluating Take and Skip first, and stopping when Take is reached.
	Pure bool
	// View asks for everything to run inside one db.View. Only then can a
	// source be a table.
	View bool
	// Streams allows running Select on each row as it passes the filters: there
	// is no Group or Order, and nobody could tell.
	Streams bool
	// KeysEarly allows evaluating each row's sort keys as it passes the filters,
	// because nobody could tell. It is false if there is a Group.
	KeysEarly bool
	// SelectTraps is false if Select may be left out when only a count is wanted.
	SelectTraps bool
}

// A Source binds Var to each element of List, or else to rows of Table: the row
// ID if that is set, those that Probe finds if that is, or all of them.
type Source struct {
	Var *typed.Var

	List typed.Expr
	// Snapshot asks for a shallow copy of List, which the query might change.
	Snapshot bool
	// Volatile is the table whose rows List holds, if other tasks may delete them
	// during the query. The work for each runs under Table.Vanished.
	Volatile *Table

	Table *Table
	ID    typed.Expr // an Int or handle
	Probe *Probe
}

// A Step is one of three things.
type Step struct {
	// Where drops the rows for which it is false.
	Where typed.Expr
	// Nested is a join by lookup: the source is opened anew for each row so far.
	Nested *Source
	// Hash is a join through a table of inner keys, which is built once.
	Hash *HashJoin
}

// A HashJoin pairs rows whose keys are equal. Nil and NaN match nothing.
type HashJoin struct {
	Source       Source
	Outer, Inner typed.Expr
}

// Query plans q.
func (p *Planner) Query(q *typed.Query) *Plan {
	plan := &Plan{
		From: p.source(q.From), Steps: p.steps(q.Clauses), Order: q.Order,
		Take: q.Take, Skip: q.Skip, SkipFirst: q.SkipFirst, Select: q.Select,
		SelectTraps: true,
	}
	if q.Group != nil {
		plan.Group = &Grouping{Group: q.Group}
	}
	effects := p.facts.Of(q)
	if effects.Has(facts.Impure) {
		p.splitOffTables(plan, q, effects)
		p.planGroups(plan)
		plan.KeysEarly = plan.Group == nil && len(plan.Steps) == 0
		return plan
	}
	plan.Pure, plan.View = true, effects.Has(facts.ReadsTables)
	if !p.Scan {
		p.chooseAccess(plan)
		p.chooseJoins(plan)
	}
	p.planGroups(plan)
	plan.SelectTraps = p.mayTrap(plan, plan.Select)
	keysTrap := slices.ContainsFunc(plan.Order, func(key typed.SortKey) bool { return p.mayTrap(plan, key.Key) })
	plan.KeysEarly = plan.Group == nil && !(keysTrap && p.stepsMayTrap(plan))
	plan.Streams = plan.Group == nil && len(plan.Order) == 0 && !(plan.SelectTraps && p.stepsMayTrap(plan))
	return plan
}

// First returns a query that starts as q does, for when only its first result
// is wanted.
func (p *Planner) First(q *typed.Query) *typed.Query {
	if q.Take != nil || p.facts.Of(q.Select).Has(facts.Impure) {
		return q
	}
	one := *q
	one.Take = &typed.IntLit{Info: typed.Info{Place: q.Place, T: typed.Int}, Value: 1}
	return &one
}

// WholeTable returns the table if the plan has one result for each of its rows
// and its count is all there is to know. Otherwise it returns nil.
func (plan *Plan) WholeTable() *Table {
	from := plan.From
	narrowed := from.ID != nil || from.Probe != nil && from.Probe.narrows()
	if narrowed || !plan.onlyLists() {
		return nil
	}
	return from.Table
}

// WholeProbe is the same for the rows that a probe finds.
func (plan *Plan) WholeProbe() *Probe {
	if !plan.onlyLists() {
		return nil
	}
	return plan.From.Probe
}

func (plan *Plan) onlyLists() bool {
	return len(plan.Steps)+len(plan.Order) == 0 && plan.Group == nil && plan.Take == nil && plan.Skip == nil && !plan.SelectTraps
}

// Sources lists the plan's sources, outermost first.
func (plan *Plan) Sources() []*Source {
	sources := []*Source{&plan.From}
	for _, step := range plan.Steps {
		switch {
		case step.Nested != nil:
			sources = append(sources, step.Nested)
		case step.Hash != nil:
			sources = append(sources, &step.Hash.Source)
		}
	}
	return sources
}

func (p *Planner) source(s *typed.Source) Source {
	return Source{Var: s.Var, List: s.List, Table: p.Schema.Table(s.Table)}
}

// steps makes a step of each join and of each conjunct of each where.
func (p *Planner) steps(clauses []*typed.Clause) (steps []Step) {
	var conjuncts func(typed.Expr)
	conjuncts = func(e typed.Expr) {
		if and, ok := e.(*typed.Binary); ok && and.Op == typed.And {
			conjuncts(and.X)
			conjuncts(and.Y)
			return
		}
		steps = append(steps, Step{Where: e})
	}
	for _, clause := range clauses {
		if join := clause.Join; join != nil {
			steps = append(steps, Step{Hash: &HashJoin{p.source(join.Source), join.Outer, join.Inner}})
		} else {
			conjuncts(clause.Where)
		}
	}
	return steps
}

// BindsRow reports whether e is a variable that one of the plan's table sources
// binds. Its columns can always be read.
func (plan *Plan) BindsRow(e typed.Expr) bool {
	return slices.ContainsFunc(plan.Sources(), func(s *Source) bool { return s.Table != nil && isVar(e, s.Var) })
}

// mayTrap reports whether e can trap in a pure plan.
func (p *Planner) mayTrap(plan *Plan, e typed.Expr) (traps bool) {
	typed.Inspect(e, func(n typed.Node) bool {
		if column, ok := n.(*typed.ColumnRef); ok && plan.BindsRow(column.Row) {
			return false
		}
		traps = traps || p.facts.Own(n).Has(facts.Traps)
		return !traps
	})
	return traps
}

// stepsMayTrap takes any join to be able to.
func (p *Planner) stepsMayTrap(plan *Plan) bool {
	return slices.ContainsFunc(plan.Steps, func(step Step) bool { return step.Where == nil || p.mayTrap(plan, step.Where) })
}
