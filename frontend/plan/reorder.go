package plan

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// A core is the start of a plan, as far as it is tables that are joined column to
// column. Those may be nested in any order.
type core struct {
	*Planner
	plan   *Plan
	tables []*Source // as written
	edges  []edge
	conds  []typed.Expr // as written
	rest   []Step
}

// An edge is a key of a join, between two tables of a core.
type edge struct {
	typed.JoinKey
	outer, inner *Source
}

// from returns e as it leads away from s, if it touches s.
func (e edge) from(s *Source) (_ edge, touches bool) {
	if e.inner == s {
		return edge{typed.JoinKey{Outer: e.Inner, Inner: e.Outer}, s, e.outer}, true
	}
	return e, e.outer == s
}

// Trying each order of more tables would take longer than it is likely to save.
const largestCore = 8

// coreOf returns nil if the plan does not start with a table.
func (p *Planner) coreOf(plan *Plan) *core {
	if plan.From.Table == nil || plan.Group != nil {
		return nil
	}
	c := &core{Planner: p, plan: plan, tables: []*Source{new(plan.From)}, rest: plan.Steps}
	for ; len(c.rest) > 0; c.rest = c.rest[1:] {
		if step := c.rest[0]; step.Where != nil {
			c.conds = append(c.conds, step.Where)
		} else if !c.add(step.Join) {
			break
		}
	}
	return c
}

func (c *core) vars() (vars []*typed.Var) {
	for _, s := range c.tables {
		vars = append(vars, s.Var)
	}
	return vars
}

// owner returns the table that e is a subject of, or nil.
func (c *core) owner(e typed.Expr) *Source {
	for _, s := range c.tables {
		if _, ok := s.subject(e); ok {
			return s
		}
	}
	return nil
}

func (c *core) add(join *Join) bool {
	inner := new(join.Source)
	var edges []edge
	var conds []typed.Expr
	for _, key := range join.Keys {
		_, isPlain := inner.subject(key.Inner)
		switch outer := c.owner(key.Outer); {
		case isPlain && outer != nil:
			edges = append(edges, edge{key, outer, inner})
		case isPlain && !typed.Uses(key.Outer, c.vars()...) && !c.traps(key.Outer):
			conds = append(conds, pairing(key)...)
		default:
			return false
		}
	}
	if len(edges) == 0 || join.Optional != nil || len(c.tables) == largestCore {
		return false
	}
	c.tables, c.edges, c.conds = append(c.tables, inner), append(c.edges, edges...), append(c.conds, conds...)
	return true
}

// nest makes root the plan's first source. It reports false, and changes nothing, if
// some join could then not look its rows up.
//
// A condition that might trap goes after all the joins and the conditions that were
// before it, so that it meets no row that it would not have.
func (c *core) nest(root *Source) bool {
	placed, conds, steps := []*Source{root}, slices.Clone(c.conds), []Step(nil)
	unplaced := slices.DeleteFunc(slices.Clone(c.tables), func(s *Source) bool { return s == root })
	for len(unplaced) > 0 {
		var later []*typed.Var
		for _, s := range unplaced {
			later = append(later, s.Var)
		}
		conds = slices.DeleteFunc(conds, func(cond typed.Expr) bool {
			isReady := !typed.Uses(cond, later...) && !c.mayTrap(c.plan, cond)
			if isReady {
				steps = append(steps, Step{Where: cond})
			}
			return isReady
		})
		next := slices.IndexFunc(unplaced, func(s *Source) bool { return c.canLookUp(s, c.keysTo(s, placed)) })
		if next < 0 {
			return false
		}
		s := unplaced[next]
		steps = append(steps, Step{Join: &Join{Source: *s, Keys: c.keysTo(s, placed)}})
		placed, unplaced = append(placed, s), slices.Delete(unplaced, next, next+1)
	}
	c.plan.From, c.plan.Steps = *root, slices.Concat(steps, filters(conds), c.rest)
	return true
}

func (c *core) keysTo(s *Source, placed []*Source) (keys []typed.JoinKey) {
	for _, e := range c.edges {
		if away, touches := e.from(s); touches && slices.Contains(placed, away.inner) {
			keys = append(keys, typed.JoinKey{Outer: away.Inner, Inner: away.Outer})
		}
	}
	return keys
}

func (c *core) canLookUp(s *Source, keys []typed.JoinKey) bool {
	keyed := s.Table.keyed(c.filtersOn(s)...)
	return slices.ContainsFunc(keys, func(key typed.JoinKey) bool {
		subject, _ := s.subject(key.Inner)
		return s.Table.reaches(subject.Column, keyed)
	})
}

// filter translates cond, if it is about s alone.
func (c *core) filter(s *Source, cond typed.Expr) Filter {
	if !typed.Uses(cond, s.Var) {
		return nil
	}
	return translation{c.Planner, s, c.vars()}.filter(cond)
}

func (c *core) filtersOn(s *Source) (found []Filter) {
	for _, cond := range c.conds {
		if f := c.filter(s, cond); f != nil {
			found = append(found, f)
		}
	}
	return found
}

// turnToOrder starts a query with a take from the table that its first sort key is of,
// if an index of that may have the order. The other tables still narrow it, as hints.
// Ties are put back as they would have come, by the ids of the tables as written.
func (p *Planner) turnToOrder(plan *Plan) {
	c := p.coreOf(plan)
	if c == nil || plan.Take == nil || len(plan.Order) == 0 {
		return
	}
	written := c.vars()
	order := c.joinReferent(plan.Order)
	root := c.owner(unwrapped(order[0].Key))
	if root == nil || root == c.tables[0] {
		return
	}
	n := &need{Source: root, filters: c.filtersOn(root), windowed: true}
	for _, e := range c.edges {
		if away, touches := e.from(root); touches {
			near, _ := root.subject(away.Outer)
			n.hints = append(n.hints, &Link{Near: near})
		}
	}
	n.order, _ = root.sorts(order, filters(c.conds))
	// A condition that the store cannot see might be what leaves few rows.
	isHidden := func(cond typed.Expr) bool {
		return typed.Uses(cond, c.vars()...) && !typed.Uses(cond, root.Var) &&
			!slices.ContainsFunc(c.tables, func(s *Source) bool { return c.filter(s, cond) != nil })
	}
	if n.servable() == 0 || slices.ContainsFunc(c.conds, isHidden) || !c.nest(root) {
		return
	}
	for _, v := range written {
		order = append(order, typed.SortKey{Key: read(v, plan.Select)})
	}
	plan.Order = order
}

// joinReferent returns a copy of order. If that starts with `row.ref.column`, the
// table that ref points to is joined, and the keys that go through ref read it.
func (c *core) joinReferent(order []typed.SortKey) []typed.SortKey {
	order = slices.Clone(order)
	ref, _ := ownerOf(asKey(order[0].Key), false)
	holder := c.owner(ref)
	if holder == nil {
		return order
	}
	column := columnOf(ref, holder.Var)
	if column == nil || holder.Table.Target(column) == nil {
		return order
	}
	referent := &Source{Var: newVar(column.Name, ref), Table: c.Schema.Table(column.Type.(*typed.Row).Class)}
	row := read(referent.Var, ref)
	c.tables, c.edges = append(c.tables, referent), append(c.edges, edge{typed.JoinKey{Outer: ref, Inner: row}, holder, referent})
	for i, key := range order {
		if through, part := ownerOf(asKey(key.Key), false); columnOf(through, holder.Var) == column {
			order[i].Key = columnRef(row, part)
		} else if columnOf(asKey(key.Key), holder.Var) == column {
			order[i].Key = row
		}
	}
	return order
}

// turnToCount rearranges the joins of a query whose order does not matter, so that
// as much of it as can be is counted rather than read.
func (p *Planner) turnToCount(plan *Plan) {
	c := p.coreOf(plan)
	if c == nil || len(c.tables) == 1 {
		return
	}
	first, count := c.tables[0], len(c.tables)
	for slices.ContainsFunc(c.tables, c.fold) {
	}
	isNarrowed := func(s *Source) bool {
		n := &need{Source: s, filters: c.filtersOn(s)}
		return slices.ContainsFunc(n.pick(n.driving()), func(f Filter) bool {
			comparison, ok := f.(*Comparison)
			return !ok || comparison.Op == typed.Eq
		})
	}
	root := c.tables[max(slices.IndexFunc(c.tables, isNarrowed), 0)]
	if root != first || len(c.tables) < count {
		c.nest(root)
	}
}

// fold replaces the join of a table by a condition on its neighbour, if it is joined by
// its id alone and nothing else needs its rows. It reports whether it did.
func (c *core) fold(s *Source) bool {
	var only *edge
	for _, e := range c.edges {
		if away, touches := e.from(s); touches && only != nil {
			return false
		} else if touches {
			only = &away
		}
	}
	if only == nil || !isVar(asKey(only.Outer), s.Var) || slices.ContainsFunc(c.rest, func(step Step) bool { return step.uses(s.Var) }) {
		return false
	}
	q := &typed.Query{Info: infoAt(only.Outer, &typed.List{Elem: s.Var.Type}), From: &typed.Source{Var: s.Var, Table: s.Table.Class}}
	q.Clauses, q.Select = []*typed.Clause{{Where: binary(only.Outer, typed.Eq, only.Inner)}}, read(s.Var, q)
	var kept []typed.Expr
	at := 0 // where the condition goes, so that it sees no more rows than its parts did
	for _, cond := range c.conds {
		switch {
		case !typed.Uses(cond, s.Var):
			kept = append(kept, cond)
		case c.filter(s, cond) == nil:
			return false
		default:
			if q.Clauses = append(q.Clauses, &typed.Clause{Where: cond}); c.mayTrap(c.plan, cond) {
				at = len(kept)
			}
		}
	}
	if slices.ContainsFunc(kept[:at], func(cond typed.Expr) bool { return c.mayTrap(c.plan, cond) }) {
		return false
	}
	count := &typed.BuiltinCall{Info: infoAt(q, typed.Int), Func: builtin.Lookup("", "count"), Args: []typed.Expr{q}}
	exists := binary(count, typed.Gt, number(q, 0))
	if ref := asKey(only.Inner); len(q.Clauses) == 1 {
		if column := columnOf(ref, only.inner.Var); column != nil && only.inner.Table.Target(column) == s.Table.Class.Table {
			exists = namesRow(ref)
		}
	}
	c.conds = slices.Insert(kept, at, exists)
	c.tables = slices.DeleteFunc(slices.Clone(c.tables), func(other *Source) bool { return other == s })
	c.edges = slices.DeleteFunc(c.edges, func(e edge) bool { return e.outer == s || e.inner == s })
	return true
}

func (step Step) uses(v *typed.Var) bool {
	if step.Where != nil {
		return typed.Uses(step.Where, v)
	}
	return slices.ContainsFunc(step.Join.Keys, func(key typed.JoinKey) bool { return typed.Uses(key.Outer, v) })
}
