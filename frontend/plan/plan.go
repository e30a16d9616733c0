// Package plan decides how each query runs, and what the store is told about a
// program's tables. Both back ends follow it.
//
// A pure query, one that changes nothing and does no I/O, runs as nested loops
// over one state of the tables, using indexes and stopping early where it can.
// An impure one must let the world move between its steps, so its table sources
// are split off as pure queries that list the candidates, and what remains sees
// only lists.
//
// A pure query is planned in three passes. Its joins may be turned round, to start
// from the table that gives the order or the count (reorder.go). Each table then
// takes over the conditions that indexes can answer (join.go, filter.go). If one
// index is plainly the best for them, the table is read by a [Probe]. If that depends
// on the data or on the query's arguments, the store decides, given a [Selection]
// (access.go).
package plan

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// A Planner plans the queries of one program.
type Planner struct {
	Schema *Schema
	// Scan turns off indexes, so that tests can check them against plain loops.
	Scan bool

	facts  *facts.Facts
	sorted map[*Index]bool
}

// New returns a planner for a program without errors.
func New(prog *typed.Program, known *facts.Facts) *Planner {
	return &Planner{Schema: newSchema(prog), facts: known, sorted: map[*Index]bool{}}
}

// A Plan is a query, ready to run in the order that [typed.Query] gives.
//
// It may hold expressions that the program did not write, among them a query
// that binds one of this plan's variables for itself.
type Plan struct {
	Lets  []*typed.Let // run before the sources are evaluated
	From  Source
	Steps []Step
	Group *Grouping
	Order []typed.SortKey // empty if the rows already come in order
	// Presorted is how many of those keys the rows do come in the order of. Once Take
	// is reached, the first row that differs in them ends the query.
	Presorted int
	Take      typed.Expr
	Skip      typed.Expr
	SkipFirst bool
	Select    typed.Expr

	// Pure allows evaluating Take and Skip first, and stopping when Take is reached.
	Pure bool
	// View asks for everything to run inside one db.View. Only then can a
	// source be a table.
	View bool
	// Brief says that it reads a few rows and calls nothing, so that db.Glance will do for that.
	Brief bool
	// Streams allows running Select on each row as it passes the filters: there
	// is no Group or Order, and nobody could tell.
	Streams bool
	// KeysEarly allows evaluating each row's sort keys as it passes the filters,
	// because nobody could tell. It is false if there is a Group.
	KeysEarly bool
	// SelectTraps is false if Select may be left out when only a count is wanted.
	SelectTraps bool
}

// A Source binds Var to each of some values, which come from the one of List,
// Value, Distinct and Table that is set.
type Source struct {
	Var *typed.Var
	// Volatile is set if other tasks may delete the rows that it gives.
	Volatile *Volatile

	List typed.Expr
	// Snapshot asks for a shallow copy of List, which the query might change.
	Snapshot bool
	// Value is the only one. It is evaluated each time the source is opened.
	Value typed.Expr
	// Distinct gives its results, but for those that equal an earlier one.
	Distinct *Plan

	// Table gives the row ID if that is set, those of Probe or Selection if one of
	// them is, or else all.
	Table     *Table
	ID        typed.Expr // an Int or handle
	Probe     *Probe
	Selection *Selection
	// Guards are tested first, in order. If one is false, the table gives no rows.
	Guards []typed.Expr
	// Narrowed is set if a key of Probe or Selection might trap where the query as
	// written would never have evaluated it. It is then bound to false, the trap is
	// dropped and every row is given, to filters that the plan has kept for that.
	Narrowed *typed.Var
	// Tallied is set in a plan from [Planner.Count], if each row of the table would
	// only add one to the count, unless Narrowed is false.
	Tallied bool
}

// A Volatile is a row that another task may delete during a query. The work on it
// runs under Table.Vanished.
type Volatile struct {
	Table  *Table
	Handle typed.Expr
}

// A Step drops the rows for which Where is false, or else is a Join.
type Step struct {
	Where typed.Expr
	Join  *Join
}

// A Join pairs each row so far with values of Source.
type Join struct {
	Source Source
	// Without Keys, the source is opened anew for each row so far. With them it is a
	// hash join: the source is filed under its inner keys before the query's loops,
	// and each row so far looks up its outer ones. Nil and NaN match nothing.
	Keys []typed.JoinKey
	// Sliced puts off the filing. The source then depends on this many of the outer
	// keys, and is opened when a row first has their values.
	Sliced int
	// Filters are what is left of the join's own condition, for each row of the source.
	Filters []typed.Expr
	// Optional is what a left join binds: its Value for each match, or else nil.
	Optional *Source
}

// Query plans q.
func (p *Planner) Query(q *typed.Query) *Plan { return p.plan(q, false) }

// Count plans q for when only the number of its results is wanted.
func (p *Planner) Count(q *typed.Query) *Plan {
	plan := p.plan(q, true)
	if p.Scan || !plan.Pure || plan.Group != nil || len(plan.Order) > 0 || plan.Take != nil || plan.Skip != nil || plan.SelectTraps {
		return plan
	}
	last, rest := &plan.From, plan.Steps
	for i, step := range plan.Steps {
		if join := step.Join; join != nil {
			if last, rest = &join.Source, plan.Steps[i+1:]; len(join.Keys)+len(join.Filters) > 0 || join.Optional != nil {
				rest = plan.Steps[i:]
			}
		}
	}
	last.Tallied = last.Table != nil && last.ID == nil && !slices.ContainsFunc(rest, func(step Step) bool {
		return step.Where == nil || last.Narrowed == nil || !typed.Uses(step.Where, last.Narrowed)
	})
	return plan
}

func (p *Planner) plan(q *typed.Query, counted bool) *Plan {
	effects := p.facts.Of(q)
	plan := &Plan{Take: q.Take, Skip: q.Skip, SkipFirst: q.SkipFirst, Pure: !effects.Has(facts.Impure)}
	plan.View = plan.Pure && effects.Has(facts.ReadsTables)
	if q.Distinct {
		all := *q
		all.Distinct, all.Take, all.Skip = false, nil, nil
		plan.From = Source{Var: newVar("value", q.Select), Distinct: p.Query(&all)}
		plan.Select, plan.Streams = read(plan.From.Var, q.Select), plan.Pure
		return plan
	}
	plan.From, plan.Steps, plan.Order, plan.Select = p.source(q.From), p.steps(q.Clauses), q.Order, q.Select
	if q.Group != nil {
		plan.Group = &Grouping{Group: q.Group}
	}
	if !plan.Pure {
		p.splitOffTables(plan, q, effects)
		p.planGroups(plan)
		plan.SelectTraps, plan.KeysEarly = true, plan.Group == nil && len(plan.Steps) == 0
		return plan
	}
	if !p.Scan {
		p.openBacklinks(plan)
		if counted && plan.Group == nil && !p.mayTrap(plan, plan.Select) && !p.keysMayTrap(plan) {
			plan.Order, plan.Select = nil, truth(q, true)
			p.turnToCount(plan)
		} else {
			p.turnToOrder(plan)
		}
		p.chooseAccesses(plan)
	}
	p.planGroups(plan)
	plan.Brief = plan.View && isBrief(plan, q)
	plan.SelectTraps = p.mayTrap(plan, plan.Select)
	plan.KeysEarly = plan.Group == nil && (plan.Presorted > 0 || !(p.keysMayTrap(plan) && p.stepsMayTrap(plan)))
	plan.Streams = plan.Group == nil && len(plan.Order) == 0 && !(plan.SelectTraps && p.stepsMayTrap(plan))
	return plan
}

// isBrief reports whether each source of q gives one row at most, and nothing else in it loops.
func isBrief(plan *Plan, q *typed.Query) bool {
	brief := !slices.ContainsFunc(plan.Sources(), func(s *Source) bool {
		return s.ID == nil && (s.Probe == nil || !s.Probe.isOneRow || s.Narrowed != nil)
	})
	typed.Inspect(q, func(n typed.Node) bool {
		switch n.(type) {
		case *typed.Query:
			brief = brief && n == q
		case *typed.Call, *typed.InterfaceCall, *typed.BuiltinCall, *typed.GoCall, *typed.BacklinkRef, *typed.In, *typed.For, *typed.While:
			brief = false
		}
		return brief
	})
	return brief
}

// AsQuery returns the query that gives the list e, if planning that could spare
// making the list. Otherwise it returns nil.
func (p *Planner) AsQuery(e typed.Expr) *typed.Query {
	if p.Scan {
		return nil
	}
	if link, ok := e.(*typed.BacklinkRef); ok && !p.facts.Of(e).Has(facts.Impure) {
		row := &typed.Var{Name: "row", Span: link.Span, Type: link.Backlink.Source.ValueType()}
		return &typed.Query{Info: link.Info, From: &typed.Source{Var: row, List: link}, Select: read(row, link)}
	}
	q, _ := e.(*typed.Query)
	return q
}

// First returns a query that starts as the list e does and has at most one result,
// or nil if there is none.
func (p *Planner) First(e typed.Expr) *typed.Query {
	q := p.AsQuery(e)
	if q == nil || q.Take != nil || p.facts.Of(q.Select).Has(facts.Impure) {
		return nil
	}
	one := *q
	one.Take = number(q, 1)
	return &one
}

// Aggregate plans the query that a folds. An extreme needs only the first value in
// order, if an index has that order.
func (p *Planner) Aggregate(a *typed.Aggregate) *Plan {
	q := a.Source.(*typed.Query)
	isPlain := q.Group == nil && len(q.Order) == 0 && q.Take == nil && q.Skip == nil && !q.Distinct
	if (a.Func == typed.Min || a.Func == typed.Max) && isPlain && !p.facts.Of(q).Has(facts.Impure) {
		one := *q
		one.Order, one.Take = []typed.SortKey{{Key: q.Select, Descending: a.Func == typed.Max}}, number(q, 1)
		if typed.IsOptional(asKey(q.Select).Type()) {
			one.Clauses = append(slices.Clip(q.Clauses), &typed.Clause{Where: isPresent(asKey(q.Select))})
		}
		if plan := p.Query(&one); len(plan.Order) == 0 || plan.Presorted > 0 {
			return plan
		}
	}
	return p.Query(q)
}

// Sorted lists the unique columns whose order or nils the plans so far need. The
// store has only a hash table of any other.
func (p *Planner) Sorted() (indexes []*Index) {
	for _, table := range p.Schema.Tables {
		for _, index := range table.Indexes {
			if p.sorted[index] && index.Unique && len(index.Columns) == 1 {
				indexes = append(indexes, index)
			}
		}
	}
	return indexes
}

// WholeTable returns the table if the number of its rows is the plan's count, or else nil.
func (plan *Plan) WholeTable() *Table {
	if from := plan.From; from.Tallied && from.Probe == nil && from.Selection == nil && len(from.Guards) == 0 {
		return from.Table
	}
	return nil
}

// Sources lists what binds the variables that the plan's steps leave to its later
// clauses, outermost first.
func (plan *Plan) Sources() []*Source {
	sources := []*Source{&plan.From}
	for _, step := range plan.Steps {
		if join := step.Join; join != nil && join.Optional != nil {
			sources = append(sources, join.Optional)
		} else if join != nil {
			sources = append(sources, &join.Source)
		}
	}
	return sources
}

func (p *Planner) source(s *typed.Source) Source {
	return Source{Var: s.Var, List: s.List, Table: p.Schema.Table(s.Table)}
}

// steps makes a hash join of each join, and a step of each conjunct of each where.
func (p *Planner) steps(clauses []*typed.Clause) (steps []Step) {
	for _, clause := range clauses {
		if clause.Join == nil {
			steps = append(steps, filters(operandsOf(clause.Where, typed.And))...)
			continue
		}
		join := &Join{Source: p.source(clause.Join.Source), Keys: clause.Join.Keys}
		if v := clause.Join.Optional; v != nil {
			at := join.Keys[0].Inner
			join.Optional = &Source{Var: v, Value: wrapLike(read(v, at), read(join.Source.Var, at))}
		}
		steps = append(steps, Step{Join: join})
	}
	return steps
}

func filters(conds []typed.Expr) (steps []Step) {
	for _, cond := range conds {
		steps = append(steps, Step{Where: cond})
	}
	return steps
}

// WithoutLastFilter splits off the plan's last step, if that is a filter, and Select is so
// cheap and harmless that it may as well be evaluated first. Otherwise last is nil.
func (plan *Plan) WithoutLastFilter() (rest *Plan, last []typed.Expr) {
	at := len(plan.Steps) - 1
	if at < 0 || plan.Steps[at].Where == nil || !plan.Streams || plan.Take != nil || plan.Skip != nil || !plan.isAtHand(plan.Select) {
		return plan, nil
	}
	rest = new(*plan)
	rest.Steps = plan.Steps[:at]
	return rest, []typed.Expr{plan.Steps[at].Where}
}

// isAtHand reports whether e is an Int column of a row that the plan binds, or simple arithmetic on such.
func (plan *Plan) isAtHand(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.ColumnRef:
		return e.Type() == typed.Int && plan.BindsRow(e.Row)
	case *typed.Binary:
		return (e.Op == typed.Add || e.Op == typed.Sub || e.Op == typed.Mul) && plan.isAtHand(e.X) && plan.isAtHand(e.Y)
	}
	return false
}

// BindsRow reports whether e is a variable that one of the plan's table sources
// binds. Its columns can always be read.
func (plan *Plan) BindsRow(e typed.Expr) bool {
	return slices.ContainsFunc(plan.Sources(), func(s *Source) bool { return s.Table != nil && isVar(e, s.Var) })
}

// mayTrap reports whether e can trap in a pure plan.
func (p *Planner) mayTrap(plan *Plan, e typed.Expr) (traps bool) {
	var rows []*typed.Var // of the queries in e
	isThere := func(row typed.Expr) bool {
		return plan.BindsRow(row) || slices.ContainsFunc(rows, func(v *typed.Var) bool { return isVar(row, v) })
	}
	typed.Inspect(e, func(n typed.Node) bool {
		switch n := n.(type) {
		case *typed.Query:
			if n.From.Table != nil {
				rows = append(rows, n.From.Var)
			}
		case *typed.ColumnRef:
			if isThere(n.Row) {
				return false
			}
		case *typed.BuiltinCall:
			if (n.Func.Op == builtin.Matches || n.Func.Op == builtin.Relevance) && isThere(n.Args[0]) {
				return !traps
			}
		}
		traps = traps || p.facts.Own(n).Has(facts.Traps)
		return !traps
	})
	return traps
}

func (p *Planner) keysMayTrap(plan *Plan) bool {
	return slices.ContainsFunc(plan.Order, func(key typed.SortKey) bool { return p.mayTrap(plan, key.Key) })
}

// stepsMayTrap takes any join to be able to.
func (p *Planner) stepsMayTrap(plan *Plan) bool {
	return slices.ContainsFunc(plan.Steps, func(step Step) bool { return step.Where == nil || p.mayTrap(plan, step.Where) })
}
