package lower

import (
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// scan evaluates now what a source needs only once, and returns the stage that walks any source.
func (f *function) scan(s *plan.Source) stage {
	switch {
	case s.List != nil:
		var items ir.Expr = Field(f.expr(s.List), "Items")
		if s.Snapshot {
			items = Call(GoSlice("Clone"), items)
		}
		items = f.Temp("candidates", items)
		return func(body func()) { f.eachOf(items, s, body) }
	case s.Value != nil:
		return func(body func()) {
			value := f.expr(s.Value)
			f.Initialise(f.bind(s.Var), value)
			body()
		}
	case s.Distinct != nil:
		return func(body func()) { f.eachDistinct(s, body) }
	case s.ID != nil:
		t := f.Tables[s.Table.Class]
		finder := f.Temp(emit.Camel(s.Var.Name)+"Rows", Method(t.Descriptor, "Finder", f.Task))
		return func(body func()) { f.guarded(s.Guards, func() { f.rowWithID(s, finder, body) }) }
	}
	return func(body func()) { f.guarded(s.Guards, func() { f.eachRow(s, body) }) }
}

// eachOf binds the variable of s to each element of a slice.
func (f *function) eachOf(items ir.Expr, s *plan.Source, body func()) {
	f.ForRange(items, Variable("i", nil), f.bind(s.Var), func(_, _ ir.Expr) {
		f.poll()
		f.unlessVanished(body, s.Volatile)
	})
}

func (f *function) eachDistinct(s *plan.Source, body func()) {
	seen := f.Temp("seen", values.EmptyMap(f.Unit, s.Var.Type, GoBool))
	f.eachResult(s.Distinct, func() {
		value := f.expr(s.Distinct.Select)
		f.Initialise(f.bind(s.Var), value)
		isRepeat := &ir.Unary{Op: "*", X: f.Temp("isRepeat", Method(seen, "Slot", f.vars[s.Var]))}
		f.Emit(When(Not(isRepeat), append([]ir.Stmt{Assign(isRepeat, GoTrue)}, f.Capture(body)...)...))
	})
}

func rowVariable(s *plan.Source) *ir.Var { return Variable(emit.Camel(s.Var.Name)+"Row", nil) }

func (f *function) rowWithID(s *plan.Source, finder ir.Expr, body func()) {
	id := f.expr(s.ID)
	if !typed.Identical(s.ID.Type(), s.Var.Type) {
		id = Convert(f.GoType(s.Var.Type), id)
	}
	handle, row, ok := f.bind(s.Var), rowVariable(s), Variable("ok", nil)
	f.Initialise(handle, id)
	f.queries.rows[s.Var] = row
	f.Emit(&ir.If{Init: Define(Method(finder, "Find", handle), row, ok), Cond: ok, Then: f.Capture(body)})
}

func (f *function) eachRow(s *plan.Source, body func()) {
	t, row := f.Tables[s.Table.Class], rowVariable(s)
	rows, count := Method(t.Descriptor, "Scan", f.Task), Method(t.Descriptor, "Count", f.Task)
	switch {
	case s.Probe != nil:
		index, keys := t.IndexVar[s.Probe.Index], f.narrowing(s, DB("Range"), func() ir.Expr { return f.keyRange(s) })
		rows, count = Method(index, "Scan", f.Task, keys), Method(index, "Count", f.Task, keys)
	case s.Selection != nil:
		selection, where := f.selection(s)
		rows, count = Method(t.Descriptor, "Select", f.Task, selection), Method(t.Descriptor, "CountWhere", f.Task, where)
	}
	walk := func() {
		f.queries.rows[s.Var] = row
		f.ForRange(rows, f.bind(s.Var), row, func(_, _ ir.Expr) {
			f.poll()
			body()
		})
	}
	switch tally := Update(f.queries.tally, "+=", count); {
	case !s.Tallied:
		walk()
	case s.Narrowed == nil:
		f.Emit(tally)
	default:
		f.Emit(&ir.If{Cond: f.vars[s.Narrowed], Then: []ir.Stmt{tally}, Else: f.Capture(walk)})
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
	f.Emit(Do(Method(f.Tables[row.Table.Class].Descriptor, "Vanished", f.Task, f.expr(row.Handle), f.Closure(nil, inner))))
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
	found := f.Declare(emit.Camel(optional.Var.Name)+"Matches", SliceOf(f.GoType(optional.Var.Type)))
	return func(body func()) {
		f.Emit(Assign(found, Call(Query("Emptied"), found)))
		matches(func() { f.gather(found, f.expr(optional.Value)) })
		f.Emit(Assign(found, Call(Query("OrNil"), found)))
		f.eachOf(found, optional, body)
	}
}

// hashJoin files the inner rows under their keys, and returns the stage that pairs
// them with the current row. Go's maps treat NaN and the zeros as == does.
func (f *function) hashJoin(join *plan.Join, inner stage) stage {
	source, name := &join.Source, emit.Camel(join.Source.Var.Name)
	saved := f.newTuple(name + "Match")
	saved.keepVar(source.Var, source.Table)
	whole := f.newHashKey(name+"Key", join.Keys)
	byKey := f.Temp(name+"ByKey", Composite(&ir.MapType{Key: whole.goType, Value: SliceOf(saved.name)}))
	var innerKeys, outerKeys []typed.Expr
	for _, key := range join.Keys {
		innerKeys, outerKeys = append(innerKeys, key.Inner), append(outerKeys, key.Outer)
	}
	file := func() {
		inner(func() {
			f.ifAllPresent(innerKeys, func(parts []ir.Expr) {
				matches := &ir.Index{X: byKey, Args: []ir.Expr{whole.of(parts)}}
				f.Emit(Assign(matches, Call(Global("append"), matches, saved.save())))
			})
		})
	}
	prepare := func([]ir.Expr) {}
	if join.Sliced == 0 {
		file()
	} else {
		slice := f.newHashKey(name+"Slice", join.Keys[:join.Sliced])
		filed := f.Temp(name+"Filed", Composite(&ir.MapType{Key: slice.goType, Value: GoBool}))
		prepare = func(parts []ir.Expr) {
			isFiled := &ir.Index{X: filed, Args: []ir.Expr{slice.of(parts)}}
			f.Emit(When(Not(isFiled), append([]ir.Stmt{Assign(isFiled, GoTrue)}, f.Capture(file)...)...))
		}
	}
	return func(body func()) {
		f.ifAllPresent(outerKeys, func(parts []ir.Expr) {
			prepare(parts)
			f.ForRange(&ir.Index{X: byKey, Args: []ir.Expr{whole.of(parts)}}, Variable("i", nil), Variable("match", nil), func(_, match ir.Expr) {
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
		part := f.KeepAs("key", f.expr(key))
		if t := key.Type(); typed.IsOptional(t) {
			if test := emit.Present(part, t); !slices.ContainsFunc(tests, func(earlier ir.Expr) bool { return ir.Same(earlier, test) }) {
				tests = append(tests, test)
			}
			part = emit.Content(part, t)
		}
		parts = append(parts, part)
	}
	if tests == nil {
		use(parts)
		return
	}
	f.filter(Chain("&&", tests), func() { use(parts) })
}

// A hashKey is the type of the key of a Go map: a struct, if it has several parts.
type hashKey struct {
	goType ir.Type
	fields []string
}

func (f *function) newHashKey(name string, keys []typed.JoinKey) hashKey {
	typeOf := func(key typed.JoinKey) ir.Type { return f.GoType(typed.Plain(key.Inner.Type())) }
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
	return Composite(k.goType, items...)
}
