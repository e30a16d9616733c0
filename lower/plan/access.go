package plan

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// A Probe is a db.Range on an index. Its keys are expressions of any key type,
// optional ones included.
type Probe struct {
	Index      *Index
	Equal      []typed.Expr
	Low, High  *Bound
	SortBy     int
	Descending bool

	// Tentative says that a key might trap where the query as written would never
	// have evaluated it. Then the trap is dropped and the zero Range is used; the
	// plan has kept its filters for that.
	Tentative bool
}

// A Bound is one end of a range.
type Bound struct {
	Key       typed.Expr
	Inclusive bool
}

func (p *Probe) narrows() bool { return len(p.Equal) > 0 || p.Low != nil || p.High != nil }

// A condition is a filter that compares a column of the first source, or its id
// if the column is nil, with a value that is the same for every row.
type condition struct {
	step   int
	column *typed.Field
	op     typed.Op
	value  typed.Expr
}

// chooseAccess finds the cheapest way to the rows of the plan's first source.
func (p *Planner) chooseAccess(plan *Plan) {
	if plan.From.Table == nil {
		return
	}
	if last := len(plan.Order) - 1; last >= 0 && len(plan.Sources()) == 1 &&
		!plan.Order[last].Descending && isVar(asKey(plan.Order[last].Key), plan.From.Var) {
		plan.Order = plan.Order[:last] // ties come in id order anyway
	}
	conditions := conditionsOf(plan)
	for _, c := range conditions {
		if c.column == nil && c.op == typed.Eq && !p.facts.Of(c.value).Has(facts.Traps) {
			plan.From.ID = asID(c.value)
			plan.dropSteps([]condition{c})
			return
		}
	}

	var best candidate
	for _, index := range plan.From.Table.Indexes {
		if c := match(plan, index, conditions); c.worth > best.worth {
			best = c
		}
	}
	if best.worth == 0 {
		return
	}
	plan.From.Probe = best.probe
	if best.ordered {
		plan.Order = nil
	}
	best.probe.Tentative = slices.ContainsFunc(best.used, func(c condition) bool {
		return p.facts.Of(c.value).Has(facts.Traps)
	})
	if !best.probe.Tentative {
		plan.dropSteps(best.used)
	}
}

// dropSteps removes the filters that the access path has made redundant.
func (plan *Plan) dropSteps(used []condition) {
	for _, c := range used {
		plan.Steps[c.step] = Step{}
	}
	plan.Steps = slices.DeleteFunc(plan.Steps, func(s Step) bool { return s == Step{} })
}

// A candidate is what one index can do for a plan.
type candidate struct {
	probe   *Probe
	used    []condition
	ordered bool
	worth   int
}

// What an index is worth, with no statistics to go by.
const (
	worthOrder = 1 << iota
	worthRange
	worthEqual  // each column
	worthOneRow = 1 << 20
)

func match(plan *Plan, index *Index, conditions []condition) candidate {
	c := candidate{probe: &Probe{Index: index}}
	find := func(column *typed.Field, ops ...typed.Op) *condition {
		for _, cond := range conditions {
			if cond.column == column && slices.Contains(ops, cond.op) {
				c.used = append(c.used, cond)
				return &cond
			}
		}
		return nil
	}
	for _, column := range index.Columns {
		if equal := find(column, typed.Eq); equal != nil {
			c.probe.Equal = append(c.probe.Equal, equal.value)
			c.worth += worthEqual
			continue
		}
		if low := find(column, typed.Gt, typed.Ge); low != nil {
			c.probe.Low = &Bound{low.value, low.op == typed.Ge}
		}
		if high := find(column, typed.Lt, typed.Le); high != nil {
			c.probe.High = &Bound{high.value, high.op == typed.Le}
		}
		if c.probe.Low != nil || c.probe.High != nil {
			c.worth += worthRange
		}
		break
	}
	if index.Unique && len(c.probe.Equal) == len(index.Columns) {
		c.worth += worthOneRow
	}
	if c.ordered = followOrder(plan, c.probe); c.ordered {
		c.worth += worthOrder
	}
	// Of two indexes that do the same, the narrower has its rows nearer id order.
	if c.worth > 0 {
		c.worth = c.worth<<8 - len(index.Columns)
	}
	return c
}

// followOrder makes probe deliver the plan's order, if its index can.
func followOrder(plan *Plan, probe *Probe) bool {
	if plan.Group != nil || len(plan.Order) == 0 {
		return false
	}
	fixed, free := probe.Index.Columns[:len(probe.Equal)], probe.Index.Columns[len(probe.Equal):]
	sortBy, descending := 0, false
	for _, key := range plan.Order {
		column := columnOf(asKey(key.Key), plan.From.Var)
		if slices.Contains(fixed, column) {
			continue
		}
		if sortBy == len(free) || column != free[sortBy] || sortBy > 0 && key.Descending != descending {
			return false
		}
		sortBy, descending = sortBy+1, key.Descending
	}
	probe.SortBy, probe.Descending = sortBy, descending
	return true
}

var mirrored = map[typed.Op]typed.Op{
	typed.Eq: typed.Eq, typed.Lt: typed.Gt, typed.Le: typed.Ge, typed.Gt: typed.Lt, typed.Ge: typed.Le,
}

func conditionsOf(plan *Plan) (conditions []condition) {
	row, sources := plan.From.Var, plan.Sources()
	for i, step := range plan.Steps {
		add := func(subject typed.Expr, op typed.Op, value typed.Expr) {
			column := columnOf(asKey(subject), row)
			varies := slices.ContainsFunc(sources, func(s *Source) bool { return typed.Uses(value, s.Var) })
			if !varies && (column != nil || isVar(asKey(subject), row)) {
				conditions = append(conditions, condition{i, column, op, asKey(value)})
			}
		}
		is := func(subject typed.Expr, truth bool) {
			add(subject, typed.Eq, &typed.BoolLit{Info: infoAt(subject, typed.Bool), Value: truth})
		}
		switch e := step.Where.(type) {
		case *typed.Binary:
			if mirror, comparison := mirrored[e.Op]; comparison {
				add(e.X, e.Op, e.Y)
				add(e.Y, mirror, e.X)
			}
		case *typed.IsNil:
			if !e.Negated {
				add(e.X, typed.Eq, &typed.Zero{Info: infoAt(e, e.X.Type())})
			}
		case *typed.ColumnRef:
			is(e, true)
		case *typed.Unary:
			is(e.X, false)
		}
	}
	return conditions
}

// chooseJoins looks inner rows up by id or index where it can, which spares
// reading the whole inner table.
func (p *Planner) chooseJoins(plan *Plan) {
	var steps []Step
	for _, step := range plan.Steps {
		if join := step.Hash; join != nil && join.Source.Table != nil {
			source, inner, outer := join.Source, asKey(join.Inner), asKey(join.Outer)
			if isVar(inner, source.Var) {
				source.ID = asID(outer)
				step = Step{Nested: &source}
			} else if index := source.Table.IndexOn(columnOf(inner, source.Var)); index != nil {
				if typed.IsOptional(outer.Type()) { // a probe would match nil with nil
					steps = append(steps, Step{Where: &typed.IsNil{Info: infoAt(outer, typed.Bool), X: outer, Negated: true}})
				}
				source.Probe = &Probe{Index: index, Equal: []typed.Expr{outer}}
				step = Step{Nested: &source}
			}
		}
		steps = append(steps, step)
	}
	plan.Steps = steps
}

// asKey strips the conversions that do not change a value's place in key order.
func asKey(e typed.Expr) typed.Expr {
	for {
		convert, ok := e.(*typed.Convert)
		if !ok || convert.Kind != typed.Wrap && convert.Kind != typed.Retag && convert.Kind != typed.BoolToInt {
			return e
		}
		e = convert.X
	}
}

// asID makes a row id of a key. Nil becomes 0, which names no row.
func asID(key typed.Expr) typed.Expr {
	if plain := typed.Plain(key.Type()); plain != key.Type() {
		key = &typed.Convert{Info: infoAt(key, plain), Kind: typed.OrZero, X: key}
	}
	if key.Type() == typed.Bool {
		key = &typed.Convert{Info: infoAt(key, typed.Int), Kind: typed.BoolToInt, X: key}
	}
	return key
}

func infoAt(e typed.Expr, t typed.Type) typed.Info { return typed.Info{Place: *e.Where(), T: t} }

func isVar(n typed.Node, v *typed.Var) bool {
	local, ok := n.(*typed.Local)
	return ok && local.Var == v
}

// columnOf returns the column of row that n reads, if that is all n is.
func columnOf(n typed.Node, row *typed.Var) *typed.Field {
	if ref, ok := n.(*typed.ColumnRef); ok && isVar(ref.Row, row) {
		return ref.Column
	}
	return nil
}
