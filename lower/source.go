package lower

import (
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// scan evaluates a list source now, and returns the stage that walks any source.
func (f *function) scan(s *plan.Source) stage {
	switch {
	case s.List != nil:
		var items ir.Expr = field(f.expr(s.List), "Items")
		if s.Snapshot {
			items = call(goSlice("Clone"), items)
		}
		items = f.temp("candidates", items)
		return func(body func()) { f.eachOf(items, s, body) }
	case s.Value != nil:
		return func(body func()) {
			value := f.expr(s.Value)
			f.initialise(f.bind(s.Var), value)
			body()
		}
	case s.Distinct != nil:
		return func(body func()) { f.eachDistinct(s, body) }
	}
	return func(body func()) { f.guarded(s.Guards, func() { f.eachRow(s, body) }) }
}

// eachOf binds the variable of s to each element of a slice.
func (f *function) eachOf(items ir.Expr, s *plan.Source, body func()) {
	f.forRange(items, variable("i", nil), f.bind(s.Var), func(_, _ ir.Expr) {
		f.poll()
		f.unlessVanished(body, s.Volatile)
	})
}

func (f *function) eachDistinct(s *plan.Source, body func()) {
	seen := f.temp("seen", f.emptyMap(s.Var.Type, goBool))
	f.eachResult(s.Distinct, func() {
		value := f.expr(s.Distinct.Select)
		f.initialise(f.bind(s.Var), value)
		isRepeat := &ir.Unary{Op: "*", X: f.temp("isRepeat", method(seen, "Slot", f.vars[s.Var]))}
		f.emit(when(not(isRepeat), append([]ir.Stmt{assign(isRepeat, goTrue)}, f.capture(body)...)...))
	})
}

func (f *function) eachRow(s *plan.Source, body func()) {
	t, row := f.tables[s.Table.Class], variable(camel(s.Var.Name)+"Row", nil)
	if s.ID != nil {
		id := f.expr(s.ID)
		if !typed.Identical(s.ID.Type(), s.Var.Type) {
			id = convert(f.goType(s.Var.Type), id)
		}
		handle, ok := f.bind(s.Var), variable("ok", nil)
		f.initialise(handle, id)
		f.queries.rows[s.Var] = row
		f.emit(&ir.If{Init: define(method(t.descriptor, "Find", f.task, handle), row, ok), Cond: ok, Then: f.capture(body)})
		return
	}
	rows, count := method(t.descriptor, "Scan", f.task), method(t.descriptor, "Count", f.task)
	switch {
	case s.Probe != nil:
		index, keys := t.indexes[s.Probe.Index], f.narrowing(s, db("Range"), func() ir.Expr { return f.keyRange(s.Probe) })
		rows, count = method(index, "Scan", f.task, keys), method(index, "Count", f.task, keys)
	case s.Selection != nil:
		selection, where := f.selection(s)
		rows, count = method(t.descriptor, "Select", f.task, selection), method(t.descriptor, "CountWhere", f.task, where)
	}
	walk := func() {
		f.queries.rows[s.Var] = row
		f.forRange(rows, f.bind(s.Var), row, func(_, _ ir.Expr) {
			f.poll()
			body()
		})
	}
	switch tally := update(f.queries.tally, "+=", count); {
	case !s.Tallied:
		walk()
	case s.Narrowed == nil:
		f.emit(tally)
	default:
		f.emit(&ir.If{Cond: f.vars[s.Narrowed], Then: []ir.Stmt{tally}, Else: f.capture(walk)})
	}
}

// unlessVanished emits body so that it is dropped if another task deletes one of some
// rows meanwhile. Those that are nil cannot go.
func (f *function) unlessVanished(body func(), rows ...*plan.Volatile) {
	if len(rows) == 0 {
		body()
		return
	}
	row, inner := rows[0], func() { f.unlessVanished(body, rows[1:]...) }
	if row == nil {
		inner()
		return
	}
	f.emit(do(method(f.tables[row.Table.Class].descriptor, "Vanished", f.task, f.expr(row.Handle), f.closure(nil, inner))))
}

// join returns the stage that pairs the current row with its matches.
func (f *function) join(join *plan.Join) stage {
	matches := f.sifted(f.scan(&join.Source), join.Filters...)
	if len(join.Keys) > 0 {
		matches = f.hashJoin(join, matches)
	}
	optional := join.Optional
	if optional == nil {
		return matches
	}
	// Listing the matches keeps the rest of the query from being written twice.
	found := f.declare(camel(optional.Var.Name)+"Matches", sliceOf(f.goType(optional.Var.Type)))
	return func(body func()) {
		f.emit(assign(found, call(query("Emptied"), found)))
		matches(func() { f.gather(found, f.expr(optional.Value)) })
		f.emit(assign(found, call(query("OrNil"), found)))
		f.eachOf(found, optional, body)
	}
}

// hashJoin files the inner rows under their keys, and returns the stage that pairs
// them with the current row. Go's maps treat NaN and the zeros as == does.
func (f *function) hashJoin(join *plan.Join, inner stage) stage {
	source, name := &join.Source, camel(join.Source.Var.Name)
	saved := f.newTuple(name + "Match")
	saved.keepVar(source.Var, source.Table)
	whole := f.newHashKey(name+"Key", join.Keys)
	byKey := f.temp(name+"ByKey", composite(&ir.MapType{Key: whole.goType, Value: sliceOf(saved.name)}))
	var innerKeys, outerKeys []typed.Expr
	for _, key := range join.Keys {
		innerKeys, outerKeys = append(innerKeys, key.Inner), append(outerKeys, key.Outer)
	}
	file := func() {
		inner(func() {
			f.ifAllPresent(innerKeys, func(parts []ir.Expr) {
				matches := &ir.Index{X: byKey, Args: []ir.Expr{whole.of(parts)}}
				f.emit(assign(matches, call(global("append"), matches, saved.save())))
			})
		})
	}
	prepare := func([]ir.Expr) {}
	if join.Sliced == 0 {
		file()
	} else {
		slice := f.newHashKey(name+"Slice", join.Keys[:join.Sliced])
		filed := f.temp(name+"Filed", composite(&ir.MapType{Key: slice.goType, Value: goBool}))
		prepare = func(parts []ir.Expr) {
			isFiled := &ir.Index{X: filed, Args: []ir.Expr{slice.of(parts)}}
			f.emit(when(not(isFiled), append([]ir.Stmt{assign(isFiled, goTrue)}, f.capture(file)...)...))
		}
	}
	return func(body func()) {
		f.ifAllPresent(outerKeys, func(parts []ir.Expr) {
			prepare(parts)
			f.forRange(&ir.Index{X: byKey, Args: []ir.Expr{whole.of(parts)}}, variable("i", nil), variable("match", nil), func(_, match ir.Expr) {
				f.poll()
				saved.restore(match)
				f.unlessVanished(body, source.Volatile)
			})
		})
	}
}

// ifAllPresent evaluates keys, and emits use of their contents if none is nil.
func (f *function) ifAllPresent(keys []typed.Expr, use func([]ir.Expr)) {
	var parts, tests []ir.Expr
	for _, key := range keys {
		part := f.keepAs("key", f.expr(key))
		if t := key.Type(); typed.IsOptional(t) {
			if test := present(part, t); !slices.ContainsFunc(tests, func(earlier ir.Expr) bool { return ir.Same(earlier, test) }) {
				tests = append(tests, test)
			}
			part = content(part, t)
		}
		parts = append(parts, part)
	}
	if tests == nil {
		use(parts)
		return
	}
	f.filter(chain("&&", tests), func() { use(parts) })
}

// A hashKey is the type of the key of a Go map: a struct, if it has several parts.
type hashKey struct {
	goType ir.Type
	fields []string
}

func (f *function) newHashKey(name string, keys []typed.JoinKey) hashKey {
	typeOf := func(key typed.JoinKey) ir.Type { return f.goType(typed.Plain(key.Inner.Type())) }
	if len(keys) == 1 {
		return hashKey{goType: typeOf(keys[0])}
	}
	layout := f.newTuple(name)
	k := hashKey{goType: layout.name}
	for _, key := range keys {
		k.fields = append(k.fields, layout.member(keyName(key.Inner), typeOf(key)))
	}
	return k
}

// of makes a key of the leading parts.
func (k hashKey) of(parts []ir.Expr) ir.Expr {
	if k.fields == nil {
		return parts[0]
	}
	items := make([]ir.Item, len(k.fields))
	for i, name := range k.fields {
		items[i] = ir.Item{Field: name, Value: parts[i]}
	}
	return composite(k.goType, items...)
}
