package plan

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// splitOffTables turns the table sources of an impure query into lists of
// candidates. As much of the query as is safe goes with them, where it can use
// indexes.
func (p *Planner) splitOffTables(plan *Plan, q *typed.Query, effects facts.Effect) {
	var beforeSelect facts.Effect
	typed.EachChild(q, func(n typed.Node) {
		if n != q.Select {
			beforeSelect |= p.facts.Of(n)
		}
	})
	// A jump cannot leave the function literal that Vanished takes.
	isVolatile := p.facts.Concurrent && !effects.Has(facts.Jumps)
	watch := func(s *Source, table *Table) {
		if handle := read(s.Var, q); isVolatile {
			s.Volatile = &Volatile{table, asID(handle)}
		}
	}
	joins := []*Join{{Source: plan.From}}
	for _, step := range plan.Steps {
		if step.Join != nil {
			joins = append(joins, step.Join)
		}
	}
	hasList := slices.ContainsFunc(joins, func(join *Join) bool { return p.tableOf(&join.Source) == nil })
	if len(joins) > 1 && !hasList && q.Group == nil && !beforeSelect.Has(facts.Impure) && !p.Scan {
		p.listTuples(plan, q)
		for i, s := range plan.Sources()[1:] {
			watch(s, p.tableOf(&joins[i].Source))
		}
		return
	}
	for i, join := range joins {
		s, table := &join.Source, p.tableOf(&join.Source)
		if table == nil {
			s.Snapshot = effects.Has(facts.Mutates | facts.ChangesLocals)
			continue
		}
		if watch(s, table); join.Optional != nil {
			watch(join.Optional, table)
		}
		if s.List != nil && p.facts.Of(s.List).Has(facts.Impure) {
			continue
		}
		candidates := &typed.Query{
			Info: infoAt(q, &typed.List{Elem: s.Var.Type}), From: &typed.Source{Var: s.Var, List: s.List}, Select: read(s.Var, q),
		}
		if s.List == nil {
			candidates.From.Table = table.Class
		}
		if s.Table, s.List = nil, candidates; i == 0 {
			p.moveFilters(plan, q, candidates, beforeSelect)
		}
	}
	plan.From = joins[0].Source
}

// tableOf returns the table that s goes through, or a backlink of, or nil.
func (p *Planner) tableOf(s *Source) *Table {
	if link, ok := s.List.(*typed.BacklinkRef); ok {
		return p.Schema.Table(link.Backlink.Source)
	}
	return s.Table
}

// moveFilters hands the pure start of a plan over to its candidates.
func (p *Planner) moveFilters(plan *Plan, q, candidates *typed.Query, beforeSelect facts.Effect) {
	// Filtering early is wrong if one row's turn can change the verdict on the next.
	if beforeSelect.Has(facts.Impure &^ facts.Acts) {
		return
	}
	for len(plan.Steps) > 0 && plan.Steps[0].Where != nil && !p.facts.Of(plan.Steps[0].Where).Has(facts.Impure) {
		candidates.Clauses = append(candidates.Clauses, &typed.Clause{Where: plan.Steps[0].Where})
		plan.Steps = plan.Steps[1:]
	}
	if len(plan.Steps) == 0 && plan.Group == nil && !beforeSelect.Has(facts.Impure) {
		candidates.Order, candidates.Take, candidates.Skip, candidates.SkipFirst = q.Order, q.Take, q.Skip, q.SkipFirst
		plan.Order, plan.Take, plan.Skip = nil, nil, nil
	}
}

// listTuples hands all but the select of a join of tables to one query, which lists
// the ids of each result's rows. The plan then binds its variables to those in turn.
func (p *Planner) listTuples(plan *Plan, q *typed.Query) {
	id := &typed.Optional{Elem: typed.Int}
	ids := &typed.NewList{Info: infoAt(q, &typed.List{Elem: id})}
	tuple := newVar("ids", ids)
	var steps []Step
	for i, s := range plan.Sources() {
		handle := &typed.Optional{Elem: typed.Plain(s.Var.Type)}
		saved := read(s.Var, q)
		restored := convert(typed.Retag, &typed.Index{Info: infoAt(q, id), X: read(tuple, q), Key: number(q, int64(i))}, handle)
		if !typed.IsOptional(s.Var.Type) {
			saved, restored = convert(typed.Wrap, saved, handle), convert(typed.Present, restored, s.Var.Type)
		}
		ids.Elems = append(ids.Elems, convert(typed.Retag, saved, id))
		steps = append(steps, Step{Join: &Join{Source: Source{Var: s.Var, Value: restored}}})
	}
	tuples := *q
	tuples.Info, tuples.Select = infoAt(q, &typed.List{Elem: ids.T}), ids
	*plan = Plan{From: Source{Var: tuple, List: &tuples}, Steps: steps, Select: q.Select}
}
