package lower

import (
	"cmp"
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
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
	t.name = variable(name, t.layout)
	f.emit(&ir.LocalType{Var: t.name})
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
	f, name := t.f, camel(v.Name)
	t.keep(name, binding{f.goType(v.Type), func() ir.Expr { return f.vars[v] }, func(x ir.Expr) { f.vars[v] = x }})
	if over != nil {
		row := pointer(f.tables[over.Class].rowType())
		t.keep(name+"Row", binding{row, func() ir.Expr { return f.queries.rows[v] }, func(x ir.Expr) { f.queries.rows[v] = x }})
	}
}

// save returns a tuple of the current bindings, and of extra.
func (t *tuple) save(extra ...ir.Item) ir.Expr {
	var items []ir.Item
	for _, s := range t.slots {
		items = append(items, ir.Item{Field: s.name, Value: s.save()})
	}
	return composite(t.name, append(items, extra...)...)
}

func (t *tuple) restore(from ir.Expr) {
	for _, s := range t.slots {
		s.restore(field(from, s.name))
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
			keys = append(keys, ir.Item{Field: saved.member(keyName(key.Key), f.goType(key.Key.Type()))})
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
		return []ir.Expr{cmp.Or(skip, ir.Expr(integer(0))), cmp.Or(take, query("All"))}
	}
	var list ir.Expr
	if p.Pure && len(keys) > 0 { // the window can be known before the rows
		ranking := f.temp("ranking", call(query("NewRanking"), append(window(), f.comparison(saved.name, keys, p.Order))...))
		if p.Presorted == 0 {
			rows(func() { f.emit(do(method(ranking, "Add", candidate()))) })
		} else {
			leading, stop := f.temp("leading", f.comparison(saved.name, keys, p.Order[:p.Presorted])), &ir.Branch{}
			f.emit(breakable(stop, f.capture(func() {
				rows(func() {
					next := f.temp("next", candidate())
					f.emit(when(method(ranking, "Settled", next, leading), stop), do(method(ranking, "Add", next)))
				})
			}))...)
		}
		list = method(ranking, "Rows")
	} else {
		list = f.declare("passed", sliceOf(saved.name))
		rows(func() { f.gather(list, candidate()) })
		if arranged && (len(keys) > 0 || p.Take != nil || p.Skip != nil) {
			cut := call(query("Window"), append([]ir.Expr{list}, window()...)...)
			if len(keys) > 0 {
				cut.Func, cut.Args = query("Order"), append(cut.Args, f.comparison(saved.name, keys, p.Order))
			}
			f.emit(assign(list, cut))
		}
	}
	return func(body func()) {
		f.forRange(list, variable("i", nil), variable("c", nil), func(_, c ir.Expr) {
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
	f.emit(assign(list, call(query("Append"), list, asElement(item))))
}

func keyName(key typed.Expr) string {
	switch key := key.(type) {
	case *typed.ColumnRef:
		return camel(key.Column.Name)
	case *typed.FieldRef:
		return camel(key.Field.Name)
	}
	return "key"
}

// comparison returns the function that orders tuples by their keys.
func (f *function) comparison(of ir.Type, keys []ir.Item, order []typed.SortKey) ir.Expr {
	a, b := variable("a", pointer(of)), variable("b", pointer(of))
	return f.closure(goInt, func() {
		for i, key := range order {
			x, y := field(a, keys[i].Field), field(b, keys[i].Field)
			if key.Descending {
				x, y = y, x
			}
			verdict := compareKeys(x, y, key.Key.Type())
			if i == len(order)-1 {
				f.emit(returns(verdict))
				return
			}
			result := variable("order", nil)
			f.emit(&ir.If{Init: define(verdict, result), Cond: binary(result, "!=", integer(0)), Then: []ir.Stmt{returns(result)}})
		}
	}, a, b)
}

func compareKeys(x, y ir.Expr, t typed.Type) ir.Expr {
	compare := goCmp("Compare")
	switch typed.Plain(t) {
	case typed.Int:
		compare = query("CompareInts")
	case typed.Float:
		compare = query("CompareFloats")
	case typed.Bool:
		compare = query("CompareBools")
	}
	if typed.IsOptional(t) {
		return call(query("CompareOptionals"), x, y, compare)
	}
	return call(compare, x, y)
}
