package plan

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// A Grouping is a group clause, with what its groups must keep.
type Grouping struct {
	*typed.Group
	// Folded lists the aggregates that take each member's value as its row goes by.
	Folded []*typed.Aggregate
	// KeepsMembers is set if something else needs them.
	KeepsMembers bool

	// Candidates lists where a member holds the row of a volatile source. Members
	// that lose one are dropped before the work on their group, which runs under
	// db.UnlessEmptied, and again before each aggregate.
	Candidates []Candidate
	// VolatileKeys lists where the key holds such a row too, or a ref in one, whose
	// target can go only after the group's rows have left it.
	VolatileKeys []*Volatile
}

// A Candidate is a handle in a member: its Field, or itself if that is nil.
type Candidate struct {
	Table *Table
	Field *typed.Field
}

// planGroups completes the plan's Grouping, once its sources are settled.
func (p *Planner) planGroups(plan *Plan) {
	g := plan.Group
	if g == nil {
		return
	}
	for _, s := range plan.Sources() {
		if s.Volatile == nil {
			continue
		}
		key := read(g.KeyVar, g.Key)
		p.watchKey(g, s, g.Key, key)
		if record, ok := g.Key.(*typed.New); ok {
			for _, init := range record.Inits {
				p.watchKey(g, s, init.Value, &typed.FieldRef{Info: infoAt(key, init.Field.Type), X: key, Field: init.Field})
			}
		}
		if typed.IsOptional(s.Var.Type) {
			continue
		}
		if isVar(g.Member, s.Var) {
			g.Candidates = append(g.Candidates, Candidate{Table: s.Volatile.Table})
		}
		if projection, ok := g.Member.(*typed.New); ok {
			for _, init := range projection.Inits {
				if isVar(init.Value, s.Var) {
					g.Candidates = append(g.Candidates, Candidate{s.Volatile.Table, init.Field})
				}
			}
		}
	}
	g.KeepsMembers = p.Scan || len(g.Candidates) > 0
	for _, a := range aggregatesOver(plan) {
		if !p.Scan && p.foldsEarly(plan, a) {
			g.Folded = append(g.Folded, a)
		} else {
			g.KeepsMembers = true
		}
	}
}

// watchKey notes if a part of the key, which held reads back, is a row that goes with those of s.
func (p *Planner) watchKey(g *Grouping, s *Source, part, held typed.Expr) {
	if isVar(part, s.Var) {
		g.VolatileKeys = append(g.VolatileKeys, &Volatile{s.Volatile.Table, asID(held)})
	} else if column := columnOf(part, s.Var); column != nil && s.Volatile.Table.Target(column) != nil {
		g.VolatileKeys = append(g.VolatileKeys, &Volatile{p.Schema.Table(typed.Plain(column.Type).(*typed.Row).Class), asID(held)})
	}
}

// aggregatesOver lists the aggregates of the plan's own groups.
func aggregatesOver(plan *Plan) (found []*typed.Aggregate) {
	search := func(n typed.Node) bool {
		if a, ok := n.(*typed.Aggregate); ok && isVar(a.Source, plan.Group.Members) {
			found = append(found, a)
		}
		return true
	}
	for _, cond := range plan.Group.Where {
		typed.Inspect(cond, search)
	}
	for _, key := range plan.Order {
		typed.Inspect(key.Key, search)
	}
	typed.Inspect(plan.Select, search)
	return found
}

// foldsEarly reports whether nothing can change the value that a takes from a
// member, and getting it cannot trap.
func (p *Planner) foldsEarly(plan *Plan, a *typed.Aggregate) bool {
	value := a.Value
	if column, ok := value.(*typed.ColumnRef); ok && plan.BindsRow(plan.Group.Member) {
		value = column.Row
	}
	return plan.Pure && !p.facts.Of(value).Has(facts.Traps)
}
