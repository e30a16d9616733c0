package vm

import (
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/rt"
)

// A group is the registers of a query's current group, beyond its key and members.
type group struct {
	*plan.Grouping
	size   reg
	folded reg // the first of the results
}

// group leaves a tuple for each group in kept, and makes that the query's tuple.
func (q *queryCompiler) group(kept reg) {
	g := q.plan.Group
	q.apply(kept, "new groups", newGrouper(g), q.node)
	q.loops(func(label) {
		args := q.gather(kept)
		q.window(g.Key, g.Member)
		for _, a := range g.Folded {
			q.vars[a.Elem] = args + 2
			if row, inPlace := q.rowOf(g.Member); inPlace {
				q.rows[a.Elem] = row
			}
			q.window(a.Value)
		}
		q.native(args, "add to group", addToGroup, args, 3+len(g.Folded), q.node)
	})
	q.native(kept, "groups", groupsOf, kept, 1, q.node)
	q.tuple = tuple{q.declare(g.KeyVar), 3 + len(g.Folded)}
	q.declare(g.Members)
	q.groups[g.Members] = &group{g, q.reserve(1), q.reserve(len(g.Folded))}
	if len(g.Where) == 0 {
		return
	}
	all := q.gather(kept)
	q.apply(kept, "new list", newList, q.node)
	q.eachKept(all, func() {
		q.labelled(func(next label) {
			for _, cond := range g.Where {
				q.branch(cond, false, next)
			}
			q.pushTuple(kept, q.tuple)
		})
	})
}

// groupOf returns the group whose members e is, or nil.
func (c *compiler) groupOf(e typed.Expr) *group {
	if local, ok := e.(*typed.Local); ok {
		return c.groups[local.Var]
	}
	return nil
}

// unlessEmptied abandons the work on a group that other tasks have deleted.
func (q *queryCompiler) unlessEmptied(work func()) {
	g := q.groups[q.plan.Group.Members]
	if len(g.Candidates) == 0 {
		q.unlessVanished(work, g.VolatileKeys...)
		return
	}
	q.control("unless emptied", unlessEmptied, q.stop, q.stop, func() {
		q.dropVanished(g, q.node)
		q.unlessVanished(work, g.VolatileKeys...)
	})
}

func (c *compiler) dropVanished(g *group, n typed.Node) {
	members := c.vars[g.Members]
	for _, candidate := range g.Candidates {
		c.native(g.size, "survivors", c.tables[candidate.Table.Class].survivors(candidate.Field), members, 1, n)
	}
}

func (c *compiler) aggregate(dst reg, e *typed.Aggregate) {
	g := c.groupOf(e.Source)
	if g == nil {
		q := e.Source.(*typed.Query)
		p := c.planner.Aggregate(e)
		c.fold(dst, e, func(add func()) {
			c.runPlan(p, q, func() {
				c.vars[e.Elem] = c.operand(p.Select)
				add()
			})
		})
		return
	}
	if i := slices.Index(g.Folded, e); i >= 0 {
		c.move(dst, g.folded+reg(i))
		return
	}
	members := func(add func()) { c.eachItem(c.declare(e.Elem), c.vars[g.Members], e, func(loop) { add() }) }
	if len(g.Candidates) == 0 {
		c.fold(dst, e, members)
		return
	}
	c.control("view", view, g.size, g.size, func() {
		c.dropVanished(g, e)
		c.fold(dst, e, members)
	})
}

// fold computes an aggregate. each compiles a loop that binds e.Elem and calls add.
func (c *compiler) fold(dst reg, e *typed.Aggregate, each func(add func())) {
	if e.Func == typed.Sum && !typed.IsOptional(e.Value.Type()) {
		sum := c.number(0)
		each(func() { c.emit(either(formOf(e.Type()) == floatForm, opAddFloat, opAdd), sum, sum, c.operand(e.Value)) })
		c.move(dst, sum)
		return
	}
	args, start := c.reserve(2), accumulatorFor(e)
	c.apply(args, "new "+e.Func.String(), func(*rt.Task, []value, rt.Site) value { return ofPointer(new(start())) }, e)
	each(func() {
		c.into(args+1, e.Value)
		c.native(args+1, "accumulate", accumulate, args, 2, e)
	})
	c.native(dst, e.Func.String(), resultOf, args, 1, e)
}
