package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
	"wo/lower/plan"
)

// scan evaluates a list source now, and returns the stage that walks any source.
func (f *function) scan(s *plan.Source) stage {
	if s.List != nil {
		var items ir.Expr = field(f.expr(s.List), "Items")
		if s.Snapshot {
			items = call(goSlice("Clone"), items)
		}
		items = f.temp("candidates", items)
		return func(body func()) {
			f.forRange(items, variable("i", nil), f.bind(s.Var), func(_, _ ir.Expr) { f.unlessVanished(body, s) })
		}
	}
	t := f.tables[s.Table.Class]
	return func(body func()) {
		row := variable(camel(s.Var.Name)+"Row", nil)
		switch {
		case s.ID != nil:
			id := f.expr(s.ID)
			if !typed.Identical(s.ID.Type(), s.Var.Type) {
				id = convert(f.goType(s.Var.Type), id)
			}
			handle, ok := f.bind(s.Var), variable("ok", nil)
			f.initialise(handle, id)
			f.queries.rows[s.Var] = row
			f.emit(&ir.If{Init: define(method(t.descriptor, "Find", f.task, handle), row, ok), Cond: ok, Then: f.capture(body)})
		default:
			rows := method(t.descriptor, "Scan", f.task)
			if s.Probe != nil {
				rows = method(t.indexes[s.Probe.Index], "Scan", f.task, f.keyRange(s.Probe))
			}
			f.queries.rows[s.Var] = row
			f.forRange(rows, f.bind(s.Var), row, func(_, _ ir.Expr) { body() })
		}
	}
}

// unlessVanished emits body so that it is dropped if another task deletes the
// current row of one of the sources meanwhile.
func (f *function) unlessVanished(body func(), sources ...*plan.Source) {
	if len(sources) == 0 {
		body()
		return
	}
	s, inner := sources[0], func() { f.unlessVanished(body, sources[1:]...) }
	if s.Volatile == nil {
		inner()
		return
	}
	f.emit(do(method(f.tables[s.Volatile.Class].descriptor, "Vanished", f.task, f.vars[s.Var], f.closure(nil, inner))))
}

// keyRange returns the db.Range of a probe.
func (f *function) keyRange(p *plan.Probe) ir.Expr {
	if !p.Tentative {
		return f.rangeLiteral(p)
	}
	return call(query("Tentatively"), f.closure(db("Range"), func() {
		value := f.rangeLiteral(p)
		f.emit(returns(value))
	}))
}

func (f *function) rangeLiteral(p *plan.Probe) ir.Expr {
	var items []ir.Item
	var equal []ir.Expr
	for _, value := range p.Equal {
		equal = append(equal, f.key(value))
	}
	if equal != nil {
		items = append(items, ir.Item{Field: "Equal", Value: elements(sliceOf(db("Key")), equal)})
	}
	bound := func(name string, b *plan.Bound) {
		if b != nil {
			kind := map[bool]string{true: "Including", false: "Excluding"}[b.Inclusive]
			items = append(items, ir.Item{Field: name, Value: call(db(kind), f.key(b.Key))})
		}
	}
	bound("Low", p.Low)
	bound("High", p.High)
	if p.SortBy > 0 {
		items = append(items, ir.Item{Field: "SortBy", Value: integer(int64(p.SortBy))})
	}
	if p.Descending {
		items = append(items, ir.Item{Field: "Descending", Value: goTrue})
	}
	return composite(db("Range"), items...)
}

// key returns the db.Key of a pure expression.
func (f *function) key(e typed.Expr) ir.Expr {
	of := db("IntKey")
	if basic, ok := typed.Plain(e.Type()).(typed.Basic); ok {
		of = db(packedAs(basic) + "Key")
	}
	if typed.IsOptional(e.Type()) {
		return call(db("OptKey"), f.expr(e), of)
	}
	return infer(of, f.expr(e))
}

// hashJoin files the inner rows under their keys now, and returns the stage that
// pairs them with the current row. Go's maps treat NaN and the zeros as == does.
func (f *function) hashJoin(join *plan.HashJoin) stage {
	source, keyType := &join.Source, join.Inner.Type()
	inner := f.scan(source)
	saved := f.newTuple(camel(source.Var.Name) + "Match")
	saved.keepVar(source.Var, source.Table)
	byKey := f.temp(camel(source.Var.Name)+"ByKey",
		composite(&ir.MapType{Key: f.goType(typed.Plain(keyType)), Value: sliceOf(saved.name)}))
	inner(func() {
		f.ifPresent(f.keepAs("key", f.expr(join.Inner)), keyType, func(key ir.Expr) {
			matches := &ir.Index{X: byKey, Args: []ir.Expr{key}}
			f.emit(assign(matches, call(global("append"), matches, saved.save())))
		})
	})
	return func(body func()) {
		f.ifPresent(f.expr(join.Outer), keyType, func(key ir.Expr) {
			f.forRange(&ir.Index{X: byKey, Args: []ir.Expr{key}}, variable("i", nil), variable("match", nil), func(_, match ir.Expr) {
				saved.restore(match)
				f.unlessVanished(body, source)
			})
		})
	}
}
