package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
	"wo/lower/plan"
)

// grouped runs rows to the end now, and returns the stage that goes over their
// groups. A group keeps its members only for aggregates that cannot be folded on
// the way.
func (f *function) grouped(p *plan.Plan, rows stage) (stage, *binding) {
	g := p.Group
	layout := f.newTuple("group")
	keyField, sizeField := layout.member("key", f.goType(g.Key.Type())), layout.member("size", goInt64)

	var folded []*typed.Aggregate
	var foldedFields []string
	membersField := ""
	for _, a := range aggregatesOver(p) {
		if f.foldsEarly(p, a) {
			folded, foldedFields = append(folded, a), append(foldedFields, layout.member(a.Func.String(), f.accumulator(a)))
		} else if membersField == "" {
			membersField = layout.member("members", rt("List", f.goType(g.Member.Type())))
		}
	}

	groups := f.temp("groups", call(rt("NewMap", f.goType(g.Key.Type()), layout.name)))
	rows(func() {
		key := f.keepAs("key", f.expr(g.Key))
		member := f.keepAs("member", f.expr(g.Member))
		group := f.temp("g", method(groups, "Slot", groupKey(key, g.Key.Type())))
		size := field(group, sizeField)
		f.emit(when(binary(size, "==", integer(0)), assign(field(group, keyField), key)), update(size, "++", nil))
		for i, a := range folded {
			f.vars[a.Elem], f.queries.rows[a.Elem] = member, f.queries.rowOf(g.Member)
			f.accumulate(field(group, foldedFields[i]), a)
		}
		if membersField != "" {
			f.emit(do(method(field(group, membersField), "Push", member)))
		}
	})

	var current ir.Expr
	group := &binding{goType: layout.name, save: func() ir.Expr { return current }}
	group.restore = func(x ir.Expr) {
		current = x
		f.vars[g.KeyVar], f.queries.sizes[g.Members] = field(x, keyField), field(x, sizeField)
		f.vars[g.Members] = field(x, membersField)
		for i, a := range folded {
			f.queries.folded[a] = field(x, foldedFields[i])
		}
	}
	return func(body func()) {
		f.forRange(method(groups, "All"), variable("key", nil), variable("g", nil), func(_, x ir.Expr) {
			group.restore(x)
			body()
		})
	}, group
}

// aggregatesOver lists the aggregates of the plan's own groups.
func aggregatesOver(p *plan.Plan) (found []*typed.Aggregate) {
	search := func(n typed.Node) bool {
		if a, ok := n.(*typed.Aggregate); ok {
			if local, ok := a.Source.(*typed.Local); ok && local.Var == p.Group.Members {
				found = append(found, a)
			}
		}
		return true
	}
	for _, key := range p.Order {
		typed.Inspect(key.Key, search)
	}
	typed.Inspect(p.Select, search)
	return found
}

// foldsEarly reports whether a may take each member's value as its row goes by:
// nothing can change that value later, and getting it cannot trap.
func (f *function) foldsEarly(p *plan.Plan, a *typed.Aggregate) bool {
	value := a.Value
	if column, ok := value.(*typed.ColumnRef); ok && p.BindsRow(p.Group.Member) {
		value = column.Row
	}
	return p.Pure && !f.facts.Of(value).Has(facts.Traps)
}

// groupKey gives all keys that are one in key order the same bits.
func groupKey(key ir.Expr, t typed.Type) ir.Expr {
	switch {
	case typed.Plain(t) != typed.Float:
		return key
	case typed.IsOptional(t):
		return call(rt("Maybe"), call(query("FloatKey"), content(key, t)), present(key, t))
	}
	return call(query("FloatKey"), key)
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
	q, overQuery := a.Source.(*typed.Query)
	if !overQuery {
		accumulator := f.declare(a.Func.String()+"Of", f.accumulator(a))
		f.forRange(field(f.expr(a.Source), "Items"), variable("i", nil), f.bind(a.Elem), func(_, _ ir.Expr) { f.accumulate(accumulator, a) })
		return result(accumulator)
	}
	p := f.planner.Query(q)
	return f.viewed(p, f.goType(a.Type()), func() ir.Expr {
		accumulator := f.declare(a.Func.String()+"Of", f.accumulator(a))
		f.eachResult(p, func() {
			f.vars[a.Elem] = f.expr(p.Select)
			f.accumulate(accumulator, a)
		})
		return result(accumulator)
	})
}
