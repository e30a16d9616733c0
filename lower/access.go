package lower

// This file tells the store which rows of a table a query wants.

import (
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// sortedIndexes has the store sort the unique columns that the plans need sorted. It
// comes after all of them have been made.
func (l *lowerer) sortedIndexes() []ir.Decl {
	var body []ir.Stmt
	for _, index := range l.planner.Sorted() {
		body = append(body, do(method(l.tables[index.Table.Class].indexes[index], "KeepSorted")))
	}
	if body == nil {
		return nil
	}
	return []ir.Decl{&ir.Func{Doc: "The unique columns whose order queries need.", Name: "init", Closure: &ir.Closure{Body: body}}}
}

// narrowing returns what build gives, or its zero if the source allows for a trap there.
func (f *function) narrowing(s *plan.Source, result ir.Type, build func() ir.Expr) ir.Expr {
	if s.Narrowed == nil {
		return build()
	}
	attempt := f.closure(result, func() {
		value := build()
		f.emit(returns(value))
	})
	keys := variable("keys", nil)
	f.emit(define(call(query("Tentatively"), attempt), keys, f.bind(s.Narrowed)))
	return keys
}

// keyRange returns the db.Range of a probe.
func (f *function) keyRange(p *plan.Probe) ir.Expr {
	var items []ir.Item
	var equal []ir.Expr
	for _, value := range p.Equal {
		equal = append(equal, f.key(value))
	}
	if equal != nil {
		items = append(items, ir.Item{Field: "Equal", Value: elements(sliceOf(db("Key")), equal)})
	}
	if p.Low != nil {
		items = append(items, ir.Item{Field: "Low", Value: f.bound(p.Low)})
	}
	if p.High != nil {
		items = append(items, ir.Item{Field: "High", Value: f.bound(p.High)})
	}
	if p.SortBy > 0 {
		items = append(items, ir.Item{Field: "SortBy", Value: integer(int64(p.SortBy))})
	}
	if p.Descending {
		items = append(items, ir.Item{Field: "Descending", Value: goTrue})
	}
	return composite(db("Range"), items...)
}

func (f *function) bound(c *plan.Comparison) ir.Expr {
	switch c.Op {
	case typed.Ne:
		return call(db("PastNil"))
	case typed.Le, typed.Ge:
		return call(db("Including"), f.key(c.Key))
	}
	return call(db("Excluding"), f.key(c.Key))
}

// key returns the db.Key of a pure expression.
func (f *function) key(e typed.Expr) ir.Expr {
	if typed.IsOptional(e.Type()) {
		return call(db("OptKey"), f.expr(e), keyMaker(e.Type()))
	}
	return infer(keyMaker(e.Type()), f.expr(e))
}

// keyMaker returns the function that gives the db.Key of a t that is not nil.
func keyMaker(t typed.Type) ir.Expr {
	if basic, ok := typed.Plain(t).(typed.Basic); ok {
		return db(packedAs(basic) + "Key")
	}
	return db("IntKey")
}

// selection returns the db.Selection of a source, and its Where.
func (f *function) selection(s *plan.Source) (selection, where ir.Expr) {
	sel, where := s.Selection, ir.Nil
	var items []ir.Item
	filters := f.narrowing(s, db("Selection"), func() ir.Expr {
		if where = f.rowFilter(sel.Where); where != ir.Nil {
			items = append(items, ir.Item{Field: "Where", Value: where})
		}
		if hint := f.rowFilter(sel.Hint); hint != ir.Nil {
			items = append(items, ir.Item{Field: "Hint", Value: hint})
		}
		return composite(db("Selection"), items...)
	})
	if s.Narrowed != nil {
		where, items = field(filters, "Where"), slices.Clone(items)
		for i, item := range items {
			items[i].Value = field(filters, item.Field)
		}
	}
	var order []ir.Expr
	for _, by := range sel.Order {
		order = append(order, call(db(map[bool]string{false: "Ascending", true: "Descending"}[by.Descending]), f.subject(by.Subject)))
	}
	if order != nil {
		items = append(items, ir.Item{Field: "Order", Value: elements(sliceOf(db("Sort")), order)})
	}
	if sel.Windowed {
		items = append(items, ir.Item{Field: "Wanted", Value: f.queries.wanted[s]})
	}
	return composite(db("Selection"), items...), where
}

func (f *function) subject(s plan.Subject) ir.Expr {
	if s.Column == nil {
		return f.tables[s.Table.Class].descriptor
	}
	return f.tables[s.Table.Class].columns[s.Column]
}

// rowFilter returns the db.Filter of a plan's, which is nil if it passes every row.
func (f *function) rowFilter(filter plan.Filter) ir.Expr {
	combine := func(name string, parts []plan.Filter, ifNone ir.Expr) ir.Expr {
		if len(parts) == 0 {
			return ifNone
		}
		combined := call(db(name))
		for _, part := range parts {
			combined.Args = append(combined.Args, f.rowFilter(part))
		}
		return combined
	}
	switch filter := filter.(type) {
	case *plan.Comparison:
		switch subject := f.subject(filter.Subject); filter.Op {
		case typed.Eq:
			return call(db("Equal"), subject, f.key(filter.Key))
		case typed.Lt, typed.Le:
			return call(db("Below"), subject, f.bound(filter))
		default:
			return call(db("Above"), subject, f.bound(filter))
		}
	case *plan.Among:
		list, elem, keys := f.expr(filter.Keys), typed.Parts(filter.Keys.Type())[0], db("Keys")
		if m, ok := filter.Keys.Type().(*typed.Map); ok {
			list, elem = method(list, "Keys"), m.Key
		}
		if typed.IsOptional(elem) {
			keys = db("OptKeys")
		}
		return call(db("Among"), f.subject(filter.Subject), call(keys, field(list, "Items"), keyMaker(elem)))
	case *plan.Link:
		return call(db("Linked"), f.subject(filter.Near), f.subject(filter.Far), f.rowFilter(filter.Where))
	case *plan.Words:
		return call(db("Matching"), method(f.tables[filter.Table.Class].words, "Query", f.task, f.expr(filter.Query)))
	case *plan.Choice:
		chosen, cond := f.declare("filter", db("Filter")), f.expr(filter.Cond)
		branch := func(part plan.Filter) []ir.Stmt {
			return f.capture(func() {
				if value := f.rowFilter(part); value != ir.Nil {
					f.emit(assign(chosen, value))
				}
			})
		}
		test := &ir.If{Cond: cond, Then: branch(filter.Then), Else: branch(filter.Else)}
		if test.Then == nil {
			test = when(not(cond), test.Else...)
		}
		f.emit(test)
		return chosen
	case plan.All:
		return combine("All", filter, ir.Nil)
	}
	return combine("Any", filter.(plan.Any), call(db("None")))
}
