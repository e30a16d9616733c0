package lower

import (
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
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
	keyField, sizeField := layout.member("key", f.GoType(g.Key.Type())), layout.member("size", GoInt64)

	var foldedFields []string
	for _, a := range g.Folded {
		foldedFields = append(foldedFields, layout.member(a.Func.String(), f.accumulator(a)))
	}
	membersField := ""
	if g.KeepsMembers {
		membersField = layout.member("members", RT("List", f.GoType(g.Member.Type())))
	}

	groups := f.Temp("groups", Method(values.EmptyMap(f.Unit, g.Key.Type(), layout.name), "Sparse"))
	rows(func() {
		key := f.KeepAs("key", f.expr(g.Key))
		member := f.KeepAs("member", f.expr(g.Member))
		slot := f.Temp("g", Method(groups, "Slot", key))
		size := Field(slot, sizeField)
		f.Emit(When(Binary(size, "==", Integer(0)), Assign(Field(slot, keyField), key)), Update(size, "++", nil))
		for i, a := range g.Folded {
			f.vars[a.Elem], f.queries.rows[a.Elem] = member, f.queries.rowOf(g.Member)
			f.accumulate(Field(slot, foldedFields[i]), a)
		}
		if membersField != "" {
			f.Emit(Do(Method(Field(slot, membersField), "Push", member)))
		}
	})

	var current ir.Expr
	carried := &binding{goType: layout.name, save: func() ir.Expr { return current }}
	carried.restore = func(x ir.Expr) {
		current = x
		f.vars[g.KeyVar], f.vars[g.Members] = Field(x, keyField), Field(x, membersField)
		size := ir.Expr(Field(x, sizeField))
		if len(g.Candidates) > 0 {
			size = Method(f.vars[g.Members], "Len")
		}
		f.queries.groups[g.Members] = &group{g, size}
		for i, a := range g.Folded {
			f.queries.folded[a] = Field(x, foldedFields[i])
		}
	}
	return func(body func()) {
		f.ForRange(Method(groups, "All"), Variable("key", nil), Variable("g", nil), func(_, x ir.Expr) {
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
	f.Emit(Do(Call(DB("UnlessEmptied"), f.Task, f.Closure(nil, func() {
		f.dropVanished(g, p.Select)
		f.unlessVanished(work, g.VolatileKeys...)
	}))))
}

func (f *function) dropVanished(g *plan.Grouping, n typed.Expr) {
	for _, candidate := range g.Candidates {
		member := Variable("member", f.GoType(g.Member.Type()))
		handle, handleType := ir.Expr(member), g.Member.Type()
		if candidate.Field != nil {
			handle, handleType = Field(member, f.Names.Of[candidate.Field]), candidate.Field.Type
		}
		get := f.Closure(f.GoType(handleType), func() { f.Emit(Returns(handle)) }, member)
		f.Emit(Do(Call(DB("Survivors"), f.Task, f.Tables[candidate.Table.Class].Descriptor, AddressOf(f.vars[g.Members]), get, f.SiteOf(n))))
	}
}

func (f *function) accumulator(a *typed.Aggregate) ir.Type {
	of := typed.Plain(a.Value.Type())
	switch a.Func {
	case typed.Sum:
		return f.GoType(of)
	case typed.Avg:
		return Query(of.String() + "Mean")
	}
	return Query(emit.Exported(a.Func.String()), f.GoType(of))
}

// accumulate emits adding the value of a's current element.
func (f *function) accumulate(accumulator ir.Expr, a *typed.Aggregate) {
	f.IfPresent(f.expr(a.Value), a.Value.Type(), func(x ir.Expr) {
		if a.Func == typed.Sum {
			f.Emit(Update(accumulator, "+=", x))
		} else {
			f.Emit(Do(Method(accumulator, "Add", x)))
		}
	})
}

func (f *function) aggregate(a *typed.Aggregate) ir.Expr {
	result := func(accumulator ir.Expr) ir.Expr {
		if a.Func == typed.Sum {
			return accumulator
		}
		var value ir.Expr = Method(accumulator, "Result")
		if !typed.IsOptional(a.Type()) { // a group is never empty
			value = Field(value, "Val")
		}
		return value
	}
	if accumulator := f.queries.folded[a]; accumulator != nil {
		return result(accumulator)
	}
	if g := lookupLocal(f.queries.groups, a.Source); g != nil {
		return f.viewed("View", len(g.Candidates) > 0, f.GoType(a.Type()), func() ir.Expr {
			f.dropVanished(g.Grouping, a)
			accumulator := f.Declare(a.Func.String()+"Of", f.accumulator(a))
			f.ForRange(Field(f.expr(a.Source), "Items"), Variable("i", nil), f.bind(a.Elem), func(_, _ ir.Expr) { f.accumulate(accumulator, a) })
			return result(accumulator)
		})
	}
	p := f.Planner.Aggregate(a)
	return f.viewedFor(p, f.GoType(a.Type()), func() ir.Expr {
		accumulator := f.Declare(a.Func.String()+"Of", f.accumulator(a))
		// Go makes a conditional move of an addition whose operand is ready. A branch
		// that is taken at random costs more than all the rest of a row.
		rest, last := p.WithoutLastFilter()
		if a.Func != typed.Sum || a.Type() != typed.Int || last == nil {
			rest, last = p, nil
		}
		f.eachResult(rest, func() {
			if f.vars[a.Elem] = f.expr(p.Select); last != nil {
				f.vars[a.Elem] = f.Temp("value", f.vars[a.Elem])
			}
			f.guarded(last, func() { f.accumulate(accumulator, a) })
		})
		return result(accumulator)
	})
}
