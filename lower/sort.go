package lower

import (
	"cmp"
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A tuple is a local struct that carries bindings from one loop to a later one.
type tuple struct {
	f      *function
	name   *ir.Var
	layout *ir.Struct
	fields ir.Namer
	slots  []slot
}

type slot struct {
	name string
	binding
}

// A binding is something that a loop binds: how to get its value, and how to
// bind it again.
type binding struct {
	goType  ir.Type
	save    func() ir.Expr
	restore func(ir.Expr)
}

func (f *function) newTuple(name string) *tuple {
	t := &tuple{f: f, layout: &ir.Struct{}, fields: ir.Namer{Members: true}}
	t.name = Variable(name, t.layout)
	f.Emit(&ir.LocalType{Var: t.name})
	return t
}

// member adds a field and returns its name.
func (t *tuple) member(wish string, of ir.Type) string {
	name := t.fields.Take(wish)
	t.layout.Fields = append(t.layout.Fields, ir.Member{Name: name, Type: of})
	return name
}

func (t *tuple) keep(wish string, b binding) {
	t.slots = append(t.slots, slot{t.member(wish, b.goType), b})
}

// keepVar carries a range variable, with its row if it ranges over a table.
func (t *tuple) keepVar(v *typed.Var, over *plan.Table) {
	f, name := t.f, emit.Camel(v.Name)
	t.keep(name, binding{f.GoType(v.Type), func() ir.Expr { return f.vars[v] }, func(x ir.Expr) { f.vars[v] = x }})
	if over != nil {
		row := Pointer(f.Tables[over.Class].RowType())
		t.keep(name+"Row", binding{row, func() ir.Expr { return f.queries.rows[v] }, func(x ir.Expr) { f.queries.rows[v] = x }})
	}
}

// save returns a tuple of the current bindings, and of extra.
func (t *tuple) save(extra ...ir.Item) ir.Expr {
	var items []ir.Item
	for _, s := range t.slots {
		items = append(items, ir.Item{Field: s.name, Value: s.save()})
	}
	return Composite(t.name, append(items, extra...)...)
}

func (t *tuple) restore(from ir.Expr) {
	for _, s := range t.slots {
		s.restore(Field(from, s.name))
	}
}

// collected runs rows to the end now, and returns the stage that goes over them
// again: if arranged, sorted and cut to the plan's skip and take.
// If the rows are groups, group is the binding to carry.
func (f *function) collected(p *plan.Plan, rows stage, group *binding, arranged bool) stage {
	saved := f.newTuple("candidate")
	var volatile []*plan.Volatile
	if group != nil {
		saved.keep("group", *group)
	} else {
		for _, source := range p.Sources() {
			sortsBy := func(key typed.SortKey) bool { return typed.Uses(key.Key, source.Var) }
			if typed.Uses(p.Select, source.Var) || !arranged && slices.ContainsFunc(p.Order, sortsBy) {
				saved.keepVar(source.Var, source.Table)
				volatile = append(volatile, source.Volatile)
			}
		}
	}
	var exprs []typed.Expr
	var keys []ir.Item
	if arranged {
		for _, key := range p.Order {
			exprs = append(exprs, key.Key)
			keys = append(keys, ir.Item{Field: saved.member(keyName(key.Key), f.GoType(key.Key.Type()))})
		}
	}

	candidate := func() ir.Expr {
		for i, value := range f.operands(exprs...) {
			keys[i].Value = value
		}
		return saved.save(keys...)
	}
	window := func() []ir.Expr {
		skip, take := f.window(p)
		return []ir.Expr{cmp.Or(skip, ir.Expr(Integer(0))), cmp.Or(take, Query("All"))}
	}
	var list ir.Expr
	if p.Pure && len(keys) > 0 { // the window can be known before the rows
		ranking := f.Temp("ranking", Call(Query("NewRanking"), append(window(), f.comparison(saved.name, keys, p.Order))...))
		if p.Presorted == 0 {
			rows(func() { f.Emit(Do(Method(ranking, "Add", candidate()))) })
		} else {
			leading, stop := f.Temp("leading", f.comparison(saved.name, keys, p.Order[:p.Presorted])), &ir.Branch{}
			f.Emit(breakable(stop, f.Capture(func() {
				rows(func() {
					next := f.Temp("next", candidate())
					f.Emit(When(Method(ranking, "Settled", next, leading), stop), Do(Method(ranking, "Add", next)))
				})
			}))...)
		}
		list = Method(ranking, "Rows")
	} else {
		list = f.Declare("passed", SliceOf(saved.name))
		rows(func() { f.gather(list, candidate()) })
		if arranged && (len(keys) > 0 || p.Take != nil || p.Skip != nil) {
			cut := Call(Query("Window"), append([]ir.Expr{list}, window()...)...)
			if len(keys) > 0 {
				cut.Func, cut.Args = Query("Order"), append(cut.Args, f.comparison(saved.name, keys, p.Order))
			}
			f.Emit(Assign(list, cut))
		}
	}
	return func(body func()) {
		f.ForRange(list, Variable("i", nil), Variable("c", nil), func(_, c ir.Expr) {
			saved.restore(c)
			if group != nil {
				f.unlessEmptied(p, body)
			} else {
				f.unlessVanished(body, volatile...)
			}
		})
	}
}

// gather emits appending item to a slice.
func (f *function) gather(list, item ir.Expr) {
	f.Emit(Assign(list, Call(Query("Append"), list, asElement(item))))
}

func keyName(key typed.Expr) string {
	switch key := key.(type) {
	case *typed.ColumnRef:
		return emit.Camel(key.Column.Name)
	case *typed.FieldRef:
		return emit.Camel(key.Field.Name)
	}
	return "key"
}

// comparison returns the function that orders tuples by their keys.
func (f *function) comparison(of ir.Type, keys []ir.Item, order []typed.SortKey) ir.Expr {
	a, b := Variable("a", Pointer(of)), Variable("b", Pointer(of))
	return f.Closure(GoInt, func() {
		for i, key := range order {
			x, y := Field(a, keys[i].Field), Field(b, keys[i].Field)
			if key.Descending {
				x, y = y, x
			}
			verdict := compareKeys(x, y, key.Key.Type())
			if i == len(order)-1 {
				f.Emit(Returns(verdict))
				return
			}
			result := Variable("order", nil)
			f.Emit(&ir.If{Init: Define(verdict, result), Cond: Binary(result, "!=", Integer(0)), Then: []ir.Stmt{Returns(result)}})
		}
	}, a, b)
}

func compareKeys(x, y ir.Expr, t typed.Type) ir.Expr {
	compare := GoCmp("Compare")
	switch typed.Plain(t) {
	case typed.Int:
		compare = Query("CompareInts")
	case typed.Float:
		compare = Query("CompareFloats")
	case typed.Bool:
		compare = Query("CompareBools")
	}
	if typed.IsOptional(t) {
		return Call(Query("CompareOptionals"), x, y, compare)
	}
	return Call(compare, x, y)
}
