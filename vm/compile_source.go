package vm

import (
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
)

// each runs body for each value of a source.
func (q *queryCompiler) each(s *plan.Source, body func(next label)) {
	defer q.release(q.top)
	switch {
	case s.List != nil:
		q.eachItem(q.vars[s.Var], q.inputs[s], q.node, func(this loop) { q.pass(s, this, body) })
	case s.Value != nil:
		q.into(q.vars[s.Var], s.Value)
		q.labelled(body)
	case s.Distinct != nil:
		q.eachDistinct(s, body)
	default:
		q.labelled(func(end label) {
			for _, guard := range s.Guards {
				q.branch(guard, false, end)
			}
			q.eachRow(s, end, body)
		})
	}
}

func (q *queryCompiler) eachDistinct(s *plan.Source, body func(next label)) {
	kind, args := kindFor(s.Var.Type), q.reserve(2)
	q.apply(args, "new set", newSet(kind), q.node)
	all := q.newQuery(s.Distinct, q.node)
	all.breaks = q.breaks
	all.compile(func() {
		q.labelled(func(next label) {
			q.branchOn(q.stop, true, next) // sorted rows keep coming
			q.into(args+1, s.Distinct.Select)
			q.move(q.vars[s.Var], args+1)
			q.native(args+1, "is new", isNewIn(kind), args, 2, q.node)
			q.branchOn(args+1, false, next)
			q.labelled(body)
			q.move(all.stop, q.stop)
		})
	})
}

// eachRow is each for a table. It may jump to end.
func (q *queryCompiler) eachRow(s *plan.Source, end label, body func(next label)) {
	tb, handle := q.tables[s.Table.Class], q.vars[s.Var]
	if s.ID != nil {
		q.into(handle, s.ID)
		q.native(q.rows[s.Var], "find "+s.Table.Name, tb.find, handle, 1, q.node)
		q.jumpIf(opIfNil, q.rows[s.Var], 0, end)
		body(end)
		return
	}
	name, walk, count, cursor := "scan", control(tb.scan), native(tb.count), q.reserve(3)
	narrowed := q.number(1)
	switch sel := s.Selection; {
	case s.Probe != nil:
		prober := tb.prober(s.Probe)
		name, walk, count = "probe", prober.walk, prober.count
		q.narrow(s, narrowed, func() { q.window(s.Probe.Keys()...) })
		if s.Probe.Windowed {
			q.gather(q.limits, q.limits+1)
		}
	case sel != nil:
		name, walk, count = "select", tb.selector(mapSlice(sel.Order, q.sortOf)), tb.countWhere
		q.narrow(s, narrowed, func() {
			q.filter(q.reserve(1), sel.Where)
			q.filter(q.reserve(1), sel.Hint)
		})
		if sel.Windowed {
			q.gather(q.limits, q.limits+1)
		} else {
			q.gather(q.number(0))
		}
	}
	if s.Tallied {
		q.labelled(func(walked label) {
			q.branchOn(narrowed, false, walked)
			q.native(cursor, "count "+s.Table.Name, count, narrowed, int(q.top-narrowed), q.node)
			q.emit(opAdd, q.tally, q.tally, cursor)
			q.jump(end)
		})
	}
	q.control(name+" "+s.Table.Name, walk, cursor, q.stop, func() {
		q.repeat(true, func(this loop) { q.pass(s, this, body) }, func(start label) { q.jumpIf(opNextRow, handle, cursor, start) })
	})
}

// narrow compiles the keys of a source, which clear narrowed if they may trap and do.
func (q *queryCompiler) narrow(s *plan.Source, narrowed reg, keys func()) {
	if s.Narrowed == nil {
		keys()
		return
	}
	q.vars[s.Narrowed] = narrowed
	q.try(narrowed, keys, func() { q.emitK(opConst, narrowed, 0, 0) })
}

func (c *compiler) subject(s plan.Subject) db.Subject {
	tb := c.tables[s.Table.Class]
	if s.Column == nil {
		return tb.Table
	}
	return tb.columns[s.Column.Index].key()
}

func (c *compiler) sortOf(by plan.Sort) db.Sort {
	return either(by.Descending, db.Descending, db.Ascending)(c.subject(by.Subject))
}

// filter makes the db.Filter of f.
func (q *queryCompiler) filter(dst reg, f plan.Filter) {
	defer q.release(q.top)
	build := func(name string, first reg, make func(t *rt.Task, a []value) db.Filter) {
		q.native(dst, name, func(t *rt.Task, a []value, _ rt.Site) value { return ofFilter(make(t, a)) }, first, int(q.top-first), q.node)
	}
	combine := func(name string, parts []plan.Filter, combined func(...db.Filter) db.Filter) {
		first := q.top
		for _, part := range parts {
			q.filter(q.reserve(1), part)
		}
		build(name, first, func(_ *rt.Task, a []value) db.Filter { return combined(mapSlice(a, value.filter)...) })
	}
	switch f := f.(type) {
	case *plan.Comparison:
		subject := q.subject(f.Subject)
		if f.Key == nil {
			build("not nil", q.top, func(*rt.Task, []value) db.Filter { return db.Above(subject, db.PastNil()) })
			break
		}
		build(f.Op.String(), q.window(f.Key), func(_ *rt.Task, a []value) db.Filter {
			keys := []db.Key{storeKey(f.Key.Type(), a[0])}
			if f.Op == typed.Eq {
				return db.Among(subject, keys)
			}
			return either(f.Op == typed.Gt || f.Op == typed.Ge, db.Above, db.Below)(subject, bound(f, keys))
		})
	case *plan.Among:
		subject, elem, items := q.subject(f.Subject), typed.Parts(f.Keys.Type())[0], value.list
		if m, ok := f.Keys.Type().(*typed.Map); ok {
			elem, items = m.Key, mapKindOf(m).keys
		}
		build("among", q.window(f.Keys), func(_ *rt.Task, a []value) db.Filter {
			return db.Among(subject, db.Keys(items(a[0]).Items, func(v value) db.Key { return storeKey(elem, v) }))
		})
	case *plan.Link:
		near, far := q.subject(f.Near), q.subject(f.Far)
		combine("linked", []plan.Filter{f.Where}, func(where ...db.Filter) db.Filter { return db.Linked(near, far, where[0]) })
	case *plan.Words:
		words := q.tables[f.Table.Class].words
		build("matching", q.window(f.Query), func(t *rt.Task, a []value) db.Filter { return db.Matching(words.Query(t, a[0].text())) })
	case *plan.Choice:
		q.labelled(func(end label) {
			q.labelled(func(otherwise label) {
				q.branch(f.Cond, false, otherwise)
				q.filter(dst, f.Then)
				q.jump(end)
			})
			q.filter(dst, f.Else)
		})
	case plan.All:
		combine("all", f, db.All)
	case plan.Any:
		combine("any", f, db.Any)
	}
}
