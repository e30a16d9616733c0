package vm

import (
	"wo/frontend/typed"
	"wo/lower/plan"
	"wo/rt"
	"wo/rt/query"
)

// A queryCompiler compiles one plan, as nested loops.
//
// The range variables lie in one row of registers, the tuple. A variable over a
// table has two: the handle, and the row itself. What has to wait for a later
// step, to be joined, sorted or selected, is kept as copies of the tuple, end to
// end in a list.
type queryCompiler struct {
	*compiler
	plan *plan.Plan
	node *typed.Query

	tuple tuple
	// inputs holds, for each source, its list or the buckets of its hash join.
	inputs map[*plan.Source]reg
	// limits is two registers: how many rows are yet to skip, and to take.
	limits reg
	// stop becomes true when take has been reached.
	stop       reg
	stopsEarly bool
}

// A tuple is a row of registers.
type tuple struct {
	first reg
	width int
}

func (c *compiler) query(dst reg, q *typed.Query) {
	p, results := c.planner.Query(q), c.reserve(1)
	c.apply(results, "new list", newList, q)
	c.runPlan(p, q, func() { c.push(results, c.operand(p.Select), p.Select.Type()) })
	c.move(dst, results)
}

// countQuery is the length of a query's list, without the list.
func (c *compiler) countQuery(dst reg, q *typed.Query) {
	p := c.planner.Query(q)
	if whole := p.WholeTable(); whole != nil {
		tb := c.tables[whole.Class]
		c.apply(dst, "count "+whole.Name, func(t *rt.Task, _ []value, _ rt.Site) value { return ofInt(tb.Count(t)) }, q)
		return
	}
	count := c.number(0)
	if probe := p.WholeProbe(); probe != nil {
		c.control("view", view, count, count, func() {
			tb, args := c.tables[p.From.Table.Class], c.probeKeys(probe)
			c.native(count, "count probe "+tb.plan.Name, tb.prober(probe).count, args, 1+len(keysOf(probe)), q)
		})
		c.move(dst, count)
		return
	}
	c.runPlan(p, q, func() {
		if p.SelectTraps {
			c.effect(p.Select)
		}
		c.emitK(opAddK, count, count, 1)
	})
	c.move(dst, count)
}

// runPlan compiles a plan, with result in the place of its select.
func (c *compiler) runPlan(p *plan.Plan, node *typed.Query, result func()) {
	defer c.release(c.top)
	q := &queryCompiler{compiler: c, plan: p, node: node, inputs: map[*plan.Source]reg{}}
	q.stop, q.limits = c.number(0), c.number(0)
	c.number(query.All)
	if p.View {
		c.control("view", view, q.stop, q.stop, func() { q.run(result) })
	} else {
		q.run(result)
	}
	for _, source := range p.Sources() {
		delete(c.rows, source.Var)
	}
}

func (q *queryCompiler) run(result func()) {
	p := q.plan
	limitsFirst := p.Pure && !q.planner.Scan
	inOrder := limitsFirst && p.Group == nil && len(p.Order) == 0
	q.stopsEarly = inOrder && p.Take != nil
	if limitsFirst {
		q.evaluateLimits()
	}
	q.openSources()

	if inOrder && p.Streams {
		q.loops(func(next label) { q.withinLimits(next, result) })
		return
	}
	kept := q.reserve(1)
	sorted := len(p.Order) > 0
	switch {
	case p.Group != nil:
		q.group(kept)
	case sorted && p.KeysEarly && limitsFirst:
		q.sort(kept, func(add func()) { q.loops(func(label) { add() }) })
		q.eachKept(kept, result)
		return
	default:
		q.apply(kept, "new list", newList, q.node)
		keep := func() { q.pushTuple(kept, q.tuple) }
		q.loops(func(next label) {
			if inOrder {
				q.withinLimits(next, keep)
			} else {
				keep()
			}
		})
	}
	if sorted {
		q.sort(kept, func(add func()) { q.eachKept(kept, add) })
	}
	if !limitsFirst {
		q.evaluateLimits()
	}
	if !limitsFirst || !inOrder && !sorted {
		q.native(kept, "cut", cutter(q.tuple.width), q.gather(kept, q.limits, q.limits+1), 3, q.node)
	}
	q.eachKept(kept, result)
}

func (q *queryCompiler) evaluateLimits() {
	p := q.plan
	if p.Skip != nil && p.SkipFirst {
		q.into(q.limits, p.Skip)
	}
	if p.Take != nil {
		q.into(q.limits+1, p.Take)
	}
	if p.Skip != nil && !p.SkipFirst {
		q.into(q.limits, p.Skip)
	}
}

// withinLimits applies skip and take to rows as they come.
func (q *queryCompiler) withinLimits(next label, use func()) {
	skip, take := q.limits, q.limits+1
	if q.plan.Skip != nil {
		wanted := q.newLabel()
		q.jumpIf(opIfAtMostK, skip, 0, wanted)
		q.emitK(opAddK, skip, skip, -1)
		q.jump(next)
		q.place(wanted)
	}
	use()
	if q.stopsEarly {
		q.emitK(opAddK, take, take, -1)
		q.jumpIf(opIfAtLeastK, take, 0, next).k = 1
		q.emitK(opConst, q.stop, 0, 1)
	}
}

func widthOf(s *plan.Source) int { return either(s.Table != nil, 2, 1) }

// openSources lays out the tuple, evaluates the lists and builds the hash joins.
func (q *queryCompiler) openSources() {
	sources := q.plan.Sources()
	for _, s := range sources {
		q.tuple.width += widthOf(s)
	}
	q.tuple.first = q.reserve(q.tuple.width)
	joins := map[*plan.Source]*plan.HashJoin{}
	for _, step := range q.plan.Steps {
		if step.Hash != nil {
			joins[&step.Hash.Source] = step.Hash
		}
	}
	place := q.tuple.first
	for _, s := range sources {
		if s.List != nil {
			q.inputs[s] = q.window(s.List)
		}
		if s.Snapshot {
			q.native(q.inputs[s], "snapshot", snapshot, q.inputs[s], 1, q.node)
		}
		// Only now, since a list of candidates binds the same variable for itself.
		if q.vars[s.Var] = place; s.Table != nil {
			q.rows[s.Var] = place + 1
		}
		place += reg(widthOf(s))
		if join := joins[s]; join != nil {
			q.inputs[s] = q.buildJoin(join)
		}
	}
}

func (q *queryCompiler) tupleOf(s *plan.Source) tuple { return tuple{q.vars[s.Var], widthOf(s)} }

func (q *queryCompiler) buildJoin(join *plan.HashJoin) (buckets reg) {
	buckets = q.reserve(1)
	q.apply(buckets, "new buckets", newBuckets(join.Inner.Type()), q.node)
	q.each(&join.Source, func(label) {
		q.pushTuple(q.bucket(buckets, join.Inner, "bucket", bucketOf), q.tupleOf(&join.Source))
	})
	return buckets
}

// bucket returns a register with the list that find gives for key.
func (q *queryCompiler) bucket(buckets reg, key typed.Expr, name string, find native) reg {
	args := q.gather(buckets)
	q.window(key)
	q.native(args, name, find, args, 2, q.node)
	return args
}

// loops runs body for each tuple that passes all the steps. It may jump to its
// label to go on with the next.
func (q *queryCompiler) loops(body func(next label)) {
	end := q.newLabel()
	if q.stopsEarly {
		q.jumpIf(opIfAtMostK, q.limits+1, 0, end)
	}
	q.each(&q.plan.From, func(next label) { q.steps(q.plan.Steps, next, body) })
	q.place(end)
}

func (q *queryCompiler) steps(steps []plan.Step, next label, body func(next label)) {
	for len(steps) > 0 && steps[0].Where != nil {
		q.branch(steps[0].Where, false, next)
		steps = steps[1:]
	}
	rest := func(next label) { q.steps(steps[1:], next, body) }
	switch {
	case len(steps) == 0:
		body(next)
	case steps[0].Nested != nil:
		q.each(steps[0].Nested, rest)
	default:
		join := steps[0].Hash
		matches := q.bucket(q.inputs[&join.Source], join.Outer, "matches", matchesOf(join.Outer.Type()))
		q.eachTuple(matches, q.tupleOf(&join.Source), func(this loop) { q.pass(&join.Source, this, rest) })
	}
}

// each runs body for each element or row of a source.
func (q *queryCompiler) each(s *plan.Source, body func(next label)) {
	defer q.release(q.top)
	if s.Table == nil {
		q.eachItem(q.vars[s.Var], q.inputs[s], q.node, func(this loop) { q.pass(s, this, body) })
		return
	}
	tb, handle := q.tables[s.Table.Class], q.vars[s.Var]
	if s.ID != nil {
		q.labelled(func(end label) {
			q.into(handle, s.ID)
			q.native(q.rows[s.Var], "find "+s.Table.Name, tb.find, handle, 1, q.node)
			q.jumpIf(opIfNil, q.rows[s.Var], 0, end)
			body(end)
		})
		return
	}
	name, walk, cursor := "scan", tb.scan, q.reserve(3)
	if s.Probe != nil {
		name, walk = "probe", tb.prober(s.Probe).walk
		q.probeKeys(s.Probe)
	}
	q.control(name+" "+s.Table.Name, walk, cursor, q.stop, func() {
		q.repeat(true, func(this loop) { q.pass(s, this, body) }, func(start label) { q.jumpIf(opNextRow, handle, cursor, start) })
	})
}

// probeKeys evaluates what [prober.keyRange] takes, and returns the first register.
func (c *compiler) probeKeys(probe *plan.Probe) reg {
	keys := keysOf(probe)
	usable := c.number(1)
	if probe.Tentative {
		c.try(usable, func() { c.window(keys...) }, func() { c.emitK(opConst, usable, 0, 0) })
	} else {
		c.window(keys...)
	}
	return usable
}

// labelled compiles body with a label for its end.
func (q *queryCompiler) labelled(body func(end label)) {
	defer q.release(q.top)
	end := q.newLabel()
	body(end)
	q.place(end)
}

// pass is one pass of a loop that binds the variable of s.
func (q *queryCompiler) pass(s *plan.Source, this loop, body func(next label)) {
	q.unlessVanished([]*plan.Source{s}, func() { q.labelled(body) })
	if q.stopsEarly {
		q.branchOn(q.stop, true, this.end)
	}
}

// unlessVanished abandons work if another task has deleted one of the sources' rows.
func (q *queryCompiler) unlessVanished(sources []*plan.Source, work func()) {
	if len(sources) == 0 {
		work()
		return
	}
	s, rest := sources[0], func() { q.unlessVanished(sources[1:], work) }
	if s.Volatile == nil {
		rest()
		return
	}
	q.control("unless vanished", q.tables[s.Volatile.Class].unlessVanished, q.vars[s.Var], q.stop, rest)
}

// sort leaves in kept the tuples for which the loop of each calls add, in order
// and within the limits, if those have been evaluated.
func (q *queryCompiler) sort(kept reg, each func(add func())) {
	defer q.release(q.top)
	order, width, ranking := q.plan.Order, q.tuple.width, q.reserve(1)
	q.native(ranking, "new ranking", newRanking(order, width), q.limits, 2, q.node)
	each(func() {
		args := q.gather(ranking)
		for i := range reg(width) {
			q.gather(q.tuple.first + i)
		}
		for _, key := range order {
			q.window(key.Key)
		}
		q.native(args, "rank", rank, args, 1+width+len(order), q.node)
	})
	q.native(kept, "ranked", ranked(width), ranking, 1, q.node)
}

// eachKept runs work with the query's variables set from each tuple in kept.
func (q *queryCompiler) eachKept(kept reg, work func()) {
	q.eachTuple(kept, q.tuple, func(loop) {
		if q.plan.Group != nil {
			q.unlessEmptied(work)
		} else {
			q.unlessVanished(q.plan.Sources(), work)
		}
	})
}

func (q *queryCompiler) pushTuple(list reg, t tuple) {
	for i := range reg(t.width) {
		q.emit(opPush, list, t.first+i, 0)
	}
}

// eachTuple runs body with each tuple of a list in t.
func (q *queryCompiler) eachTuple(list reg, t tuple, body func(loop)) {
	cursor := q.top // where eachItem keeps its place
	q.eachItem(t.first, list, q.node, func(this loop) {
		for i := 1; i < t.width; i++ {
			loaded := q.newLabel()
			q.jumpIf(opNextItem, t.first+reg(i), cursor, loaded)
			q.place(loaded)
		}
		body(this)
	})
}
