package plan

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// splitOffTables turns the table sources of an impure query into lists of
// candidates. As much of the query as is safe goes with them, where it can use
// indexes.
func (p *Planner) splitOffTables(plan *Plan, q *typed.Query, effects facts.Effect) {
	for i, source := range plan.Sources() {
		if source.Table == nil {
			source.Snapshot = effects.Has(facts.Mutates | facts.ChangesLocals)
			continue
		}
		info := typed.Info{Place: q.Place, T: source.Var.Type}
		candidates := &typed.Query{
			Info:   typed.Info{Place: q.Place, T: &typed.List{Elem: source.Var.Type}},
			From:   &typed.Source{Var: source.Var, Table: source.Table.Class},
			Select: &typed.Local{Info: info, Var: source.Var},
		}
		if i == 0 {
			p.moveFilters(plan, q, candidates)
		}
		// A jump cannot leave the function literal that Vanished takes.
		if p.facts.Concurrent && !effects.Has(facts.Jumps) {
			source.Volatile = source.Table
		}
		source.Table, source.List = nil, candidates
	}
}

// moveFilters hands the pure start of a plan over to its candidates.
func (p *Planner) moveFilters(plan *Plan, q, candidates *typed.Query) {
	var beforeSelect facts.Effect
	typed.EachChild(q, func(n typed.Node) {
		if n != q.Select {
			beforeSelect |= p.facts.Of(n)
		}
	})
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
