package vm

import (
	"wo/frontend/plan"
	"wo/frontend/typed"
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
	// inputs holds the list of each source that has one, and buckets those of each hash join.
	inputs  map[*plan.Source]reg
	buckets map[*plan.Join]reg
	// limits is two registers: how many rows are yet to skip, and to take.
	limits reg
	// stop becomes true when take has been reached.
	stop       reg
	stopsEarly bool // rows are counted as they come
	breaks     bool // the loops heed stop
	// tally is the count, in a plan for one.
	tally reg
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
	p := c.planner.Count(q)
	if whole := p.WholeTable(); whole != nil {
		c.apply(dst, "count "+whole.Name, c.tables[whole.Class].count, q)
		return
	}
	count := c.number(0)
	counting := c.newQuery(p, q)
	counting.tally = count
	counting.compile(func() {
		if p.SelectTraps {
			c.effect(p.Select)
		}
		c.emitK(opAddK, count, count, 1)
	})
	c.move(dst, count)
}

// runPlan compiles a plan, with result in the place of its select.
func (c *compiler) runPlan(p *plan.Plan, node *typed.Query, result func()) {
	c.newQuery(p, node).compile(result)
}

func (c *compiler) newQuery(p *plan.Plan, node *typed.Query) *queryCompiler {
	for _, x := range c.planner.Sorted() {
		if !c.isOpen { // else the first query that needs it sorts it
			c.tables[x.Table.Class].indexes[x].KeepSorted()
		}
	}
	return &queryCompiler{compiler: c, plan: p, node: node, inputs: map[*plan.Source]reg{}, buckets: map[*plan.Join]reg{}}
}

func (q *queryCompiler) compile(result func()) {
	defer q.release(q.top)
	q.stop, q.limits = q.number(0), q.number(0)
	q.number(query.All)
	if q.plan.View {
		q.control("view", either(q.plan.Brief, glance, view), q.stop, q.stop, func() { q.run(result) })
	} else {
		q.run(result)
	}
	for _, source := range q.plan.Sources() {
		delete(q.rows, source.Var)
	}
}

func (q *queryCompiler) run(result func()) {
	p := q.plan
	for _, let := range p.Lets {
		q.stmt(let)
	}
	limitsFirst := p.Pure && !q.planner.Scan
	inOrder := limitsFirst && p.Group == nil && len(p.Order) == 0
	q.stopsEarly = inOrder && p.Take != nil
	q.breaks = q.breaks || q.stopsEarly || p.Presorted > 0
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
	places := map[*plan.Source]reg{}
	q.tuple.first = q.top
	for _, s := range q.plan.Sources() {
		places[s] = q.reserve(widthOf(s))
		q.tuple.width += widthOf(s)
	}
	open := func(s *plan.Source) {
		if s.List != nil {
			q.inputs[s] = q.window(s.List)
		}
		if s.Snapshot {
			q.native(q.inputs[s], "snapshot", snapshot, q.inputs[s], 1, q.node)
		}
		place, isInTuple := places[s]
		if !isInTuple {
			place = q.reserve(widthOf(s))
		}
		// Only now, since a list of candidates binds the same variable for itself.
		if q.vars[s.Var] = place; s.Table != nil {
			q.rows[s.Var] = place + 1
		}
	}
	open(&q.plan.From)
	for _, step := range q.plan.Steps {
		if join := step.Join; join != nil {
			if open(&join.Source); join.Optional != nil {
				open(join.Optional)
			}
			q.startJoin(join)
		}
	}
}

func (q *queryCompiler) tupleOf(s *plan.Source) tuple { return tuple{q.vars[s.Var], widthOf(s)} }

// startJoin makes the buckets of a hash join, and fills them unless that is put off.
func (q *queryCompiler) startJoin(join *plan.Join) {
	if len(join.Keys) == 0 {
		return
	}
	q.buckets[join] = q.reserve(1)
	if q.apply(q.buckets[join], "new buckets", newBuckets(join.Keys), q.node); join.Sliced == 0 {
		q.file(join)
	}
}

func (q *queryCompiler) file(join *plan.Join) {
	q.eachMatch(join, func(label) {
		bucket := q.onBuckets(join, "bucket", bucketOf, mapSlice(join.Keys, func(key typed.JoinKey) typed.Expr { return key.Inner }))
		q.pushTuple(bucket, q.tupleOf(&join.Source))
	})
}

// onBuckets returns a register with what use gives for a join's buckets and some keys.
func (q *queryCompiler) onBuckets(join *plan.Join, name string, use native, keys []typed.Expr) reg {
	args := q.gather(q.buckets[join])
	q.window(keys...)
	q.native(args, name, use, args, 1+len(keys), q.node)
	return args
}

// eachMatch runs body for each value of a join's source that passes its filters.
func (q *queryCompiler) eachMatch(join *plan.Join, body func(next label)) {
	q.each(&join.Source, func(next label) {
		for _, cond := range join.Filters {
			q.branch(cond, false, next)
		}
		body(next)
	})
}

// join runs body for each value that the current row is paired with.
func (q *queryCompiler) join(join *plan.Join, body func(next label)) {
	if join.Optional == nil {
		q.matches(join, body)
		return
	}
	found := q.reserve(1)
	q.apply(found, "new list", newList, q.node)
	q.matches(join, func(label) { q.emit(opPush, found, q.operand(join.Optional.Value), 0) })
	q.native(found, "or nil", orNil, found, 1, q.node)
	q.eachItem(q.vars[join.Optional.Var], found, q.node, func(this loop) { q.pass(join.Optional, this, body) })
}

func (q *queryCompiler) matches(join *plan.Join, body func(next label)) {
	if len(join.Keys) == 0 {
		q.eachMatch(join, body)
		return
	}
	outer := mapSlice(join.Keys, func(key typed.JoinKey) typed.Expr { return key.Outer })
	if join.Sliced > 0 {
		q.labelled(func(filed label) {
			q.branchOn(q.onBuckets(join, "is new slice", isNewSlice, outer[:join.Sliced]), false, filed)
			q.file(join)
		})
	}
	q.eachTuple(q.onBuckets(join, "matches", matchesOf, outer), q.tupleOf(&join.Source), func(this loop) { q.pass(&join.Source, this, body) })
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
	if len(steps) == 0 {
		body(next)
		return
	}
	q.join(steps[0].Join, func(next label) { q.steps(steps[1:], next, body) })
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
	q.unlessVanished(func() { q.labelled(body) }, s.Volatile)
	if q.breaks {
		q.branchOn(q.stop, true, this.end)
	}
}

// unlessVanished abandons work if another task has deleted one of some rows, which may be nil.
func (q *queryCompiler) unlessVanished(work func(), rows ...*plan.Volatile) {
	if len(rows) == 0 {
		work()
		return
	}
	row, rest := rows[0], func() { q.unlessVanished(work, rows[1:]...) }
	if row == nil {
		rest()
		return
	}
	defer q.release(q.top)
	q.control("unless vanished", q.tables[row.Table.Class].unlessVanished, q.operand(row.Handle), q.stop, rest)
}

// sort leaves in kept the tuples for which the loop of each calls add, in order
// and within the limits, if those have been evaluated.
func (q *queryCompiler) sort(kept reg, each func(add func())) {
	defer q.release(q.top)
	order, width, ranking := q.plan.Order, q.tuple.width, q.reserve(1)
	q.native(ranking, "new ranking", newRanking(order, q.plan.Presorted, width), q.limits, 2, q.node)
	each(func() {
		args := q.gather(ranking)
		for i := range reg(width) {
			q.gather(q.tuple.first + i)
		}
		for _, key := range order {
			q.window(key.Key)
		}
		q.native(either(q.plan.Presorted > 0, q.stop, args), "rank", rank, args, 1+width+len(order), q.node)
	})
	q.native(kept, "ranked", ranked(width), ranking, 1, q.node)
}

// eachKept runs work with the query's variables set from each tuple in kept.
func (q *queryCompiler) eachKept(kept reg, work func()) {
	q.eachTuple(kept, q.tuple, func(loop) {
		if q.plan.Group != nil {
			q.unlessEmptied(work)
		} else {
			q.unlessVanished(work, mapSlice(q.plan.Sources(), func(s *plan.Source) *plan.Volatile { return s.Volatile })...)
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
