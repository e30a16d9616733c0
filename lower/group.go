package lower

import (
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// A group is the current group of a query.
type group struct {
	*plan.Grouping
	size ir.Expr
}

// grouped runs rows to the end now, and returns the stage that goes over their
// groups. A group keeps its members only for aggregates that cannot be folded on
// the way.
func (f *function) grouped(p *plan.Plan, rows stage) (stage, *binding) {
	g := p.Group
	layout := f.newTuple("group")
	keyField, sizeField := layout.member("key", f.goType(g.Key.Type())), layout.member("size", goInt64)

	var foldedFields []string
	for _, a := range g.Folded {
		foldedFields = append(foldedFields, layout.member(a.Func.String(), f.accumulator(a)))
	}
	membersField := ""
	if g.KeepsMembers {
		membersField = layout.member("members", rt("List", f.goType(g.Member.Type())))
	}

	groups := f.temp("groups", f.emptyMap(g.Key.Type(), layout.name))
	rows(func() {
		key := f.keepAs("key", f.expr(g.Key))
		member := f.keepAs("member", f.expr(g.Member))
		slot := f.temp("g", method(groups, "Slot", key))
		size := field(slot, sizeField)
		f.emit(when(binary(size, "==", integer(0)), assign(field(slot, keyField), key)), update(size, "++", nil))
		for i, a := range g.Folded {
			f.vars[a.Elem], f.queries.rows[a.Elem] = member, f.queries.rowOf(g.Member)
			f.accumulate(field(slot, foldedFields[i]), a)
		}
		if membersField != "" {
			f.emit(do(method(field(slot, membersField), "Push", member)))
		}
	})

	var current ir.Expr
	carried := &binding{goType: layout.name, save: func() ir.Expr { return current }}
	carried.restore = func(x ir.Expr) {
		current = x
		f.vars[g.KeyVar], f.vars[g.Members] = field(x, keyField), field(x, membersField)
		size := ir.Expr(field(x, sizeField))
		if len(g.Candidates) > 0 {
			size = method(f.vars[g.Members], "Len")
		}
		f.queries.groups[g.Members] = &group{g, size}
		for i, a := range g.Folded {
			f.queries.folded[a] = field(x, foldedFields[i])
		}
	}
	return func(body func()) {
		f.forRange(method(groups, "All"), variable("key", nil), variable("g", nil), func(_, x ir.Expr) {
			carried.restore(x)
			f.unlessEmptied(p, body)
		})
	}, carried
}

// unlessEmptied emits the work on a group so that it is dropped if other tasks
// delete all its members meanwhile, or its key.
func (f *function) unlessEmptied(p *plan.Plan, work func()) {
	g := p.Group
	if len(g.Candidates) == 0 {
		f.unlessVanished(work, g.VolatileKeys...)
		return
	}
	f.emit(do(call(db("UnlessEmptied"), f.task, f.closure(nil, func() {
		f.dropVanished(g, p.Select)
		f.unlessVanished(work, g.VolatileKeys...)
	}))))
}

func (f *function) dropVanished(g *plan.Grouping, n typed.Expr) {
	for _, candidate := range g.Candidates {
		member := variable("member", f.goType(g.Member.Type()))
		handle, handleType := ir.Expr(member), g.Member.Type()
		if candidate.Field != nil {
			handle, handleType = field(member, f.names.of[candidate.Field]), candidate.Field.Type
		}
		get := f.closure(f.goType(handleType), func() { f.emit(returns(handle)) }, member)
		f.emit(do(call(db("Survivors"), f.task, f.tables[candidate.Table.Class].descriptor, addressOf(f.vars[g.Members]), get, f.siteOf(n))))
	}
}

func (l *lowerer) accumulator(a *typed.Aggregate) ir.Type {
	of := typed.Plain(a.Value.Type())
	if a.Func == typed.Avg {
		return query(of.String() + "Mean")
	}
	return query(exported(a.Func.String()), l.goType(of))
}

// accumulate emits adding the value of a's current element.
func (f *function) accumulate(accumulator ir.Expr, a *typed.Aggregate) {
	f.ifPresent(f.expr(a.Value), a.Value.Type(), func(x ir.Expr) { f.emit(do(method(accumulator, "Add", x))) })
}

func (f *function) aggregate(a *typed.Aggregate) ir.Expr {
	result := func(accumulator ir.Expr) ir.Expr {
		var value ir.Expr = method(accumulator, "Result")
		if a.Func != typed.Sum && !typed.IsOptional(a.Type()) { // a group is never empty
			value = field(value, "Val")
		}
		return value
	}
	if accumulator := f.queries.folded[a]; accumulator != nil {
		return result(accumulator)
	}
	if g := lookupLocal(f.queries.groups, a.Source); g != nil {
		return f.viewed(len(g.Candidates) > 0, f.goType(a.Type()), func() ir.Expr {
			f.dropVanished(g.Grouping, a)
			accumulator := f.declare(a.Func.String()+"Of", f.accumulator(a))
			f.forRange(field(f.expr(a.Source), "Items"), variable("i", nil), f.bind(a.Elem), func(_, _ ir.Expr) { f.accumulate(accumulator, a) })
			return result(accumulator)
		})
	}
	p := f.planner.Aggregate(a)
	return f.viewed(p.View, f.goType(a.Type()), func() ir.Expr {
		accumulator := f.declare(a.Func.String()+"Of", f.accumulator(a))
		f.eachResult(p, func() {
			f.vars[a.Elem] = f.expr(p.Select)
			f.accumulate(accumulator, a)
		})
		return result(accumulator)
	})
}
