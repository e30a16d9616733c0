package lower

import (
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// This file tells the store which rows of a table a query wants.

// narrowing returns what build gives, or its zero if the source allows for a trap there.
func (f *function) narrowing(s *plan.Source, result ir.Type, build func() ir.Expr) ir.Expr {
	if s.Narrowed == nil {
		return build()
	}
	attempt := f.Closure(result, func() {
		value := build()
		f.Emit(Returns(value))
	})
	keys := Variable("keys", nil)
	f.Emit(Define(Call(Query("Tentatively"), attempt), keys, f.bind(s.Narrowed)))
	return keys
}

// keyRange returns the db.Range of a source's probe.
func (f *function) keyRange(s *plan.Source) ir.Expr {
	p := s.Probe
	var items []ir.Item
	var equal []ir.Expr
	for _, value := range p.Equal {
		equal = append(equal, f.key(value))
	}
	if equal != nil {
		items = append(items, ir.Item{Field: "Equal", Value: Elements(SliceOf(DB("Key")), equal)})
	}
	if p.Low != nil {
		items = append(items, ir.Item{Field: "Low", Value: f.bound(p.Low)})
	}
	if p.High != nil {
		items = append(items, ir.Item{Field: "High", Value: f.bound(p.High)})
	}
	if p.SortBy > 0 {
		items = append(items, ir.Item{Field: "SortBy", Value: Integer(int64(p.SortBy))})
	}
	if p.Descending {
		items = append(items, ir.Item{Field: "Descending", Value: GoTrue})
	}
	if p.Windowed {
		items = append(items, ir.Item{Field: "Wanted", Value: f.queries.wanted[s]})
	}
	return Composite(DB("Range"), items...)
}

func (f *function) bound(c *plan.Comparison) ir.Expr {
	switch c.Op {
	case typed.Ne:
		return Call(DB("PastNil"))
	case typed.Le, typed.Ge:
		return Call(DB("Including"), f.key(c.Key))
	}
	return Call(DB("Excluding"), f.key(c.Key))
}

// key returns the db.Key of a pure expression.
func (f *function) key(e typed.Expr) ir.Expr {
	if typed.IsOptional(e.Type()) {
		return Call(DB("OptKey"), f.expr(e), keyMaker(e.Type()))
	}
	return Infer(keyMaker(e.Type()), f.expr(e))
}

// keyMaker returns the function that gives the db.Key of a t that is not nil.
func keyMaker(t typed.Type) ir.Expr {
	if basic, ok := typed.Plain(t).(typed.Basic); ok {
		return DB(values.PackedAs(basic) + "Key")
	}
	return DB("IntKey")
}

// selection returns the db.Selection of a source, and its Where.
func (f *function) selection(s *plan.Source) (selection, where ir.Expr) {
	sel, where := s.Selection, ir.Nil
	var items []ir.Item
	filters := f.narrowing(s, DB("Selection"), func() ir.Expr {
		if where = f.rowFilter(sel.Where); where != ir.Nil {
			items = append(items, ir.Item{Field: "Where", Value: where})
		}
		if hint := f.rowFilter(sel.Hint); hint != ir.Nil {
			items = append(items, ir.Item{Field: "Hint", Value: hint})
		}
		return Composite(DB("Selection"), items...)
	})
	if s.Narrowed != nil {
		where, items = Field(filters, "Where"), slices.Clone(items)
		for i, item := range items {
			items[i].Value = Field(filters, item.Field)
		}
	}
	var order []ir.Expr
	for _, by := range sel.Order {
		order = append(order, Call(DB(map[bool]string{false: "Ascending", true: "Descending"}[by.Descending]), f.subject(by.Subject)))
	}
	if order != nil {
		items = append(items, ir.Item{Field: "Order", Value: Elements(SliceOf(DB("Sort")), order)})
	}
	if sel.Windowed {
		items = append(items, ir.Item{Field: "Wanted", Value: f.queries.wanted[s]})
	}
	return Composite(DB("Selection"), items...), where
}

func (f *function) subject(s plan.Subject) ir.Expr {
	if s.Column == nil {
		return f.Tables[s.Table.Class].Descriptor
	}
	return f.Tables[s.Table.Class].ColumnVar[s.Column]
}

// rowFilter returns the db.Filter of a plan's, which is nil if it passes every row.
func (f *function) rowFilter(filter plan.Filter) ir.Expr {
	combine := func(name string, parts []plan.Filter, ifNone ir.Expr) ir.Expr {
		if len(parts) == 0 {
			return ifNone
		}
		combined := Call(DB(name))
		for _, part := range parts {
			combined.Args = append(combined.Args, f.rowFilter(part))
		}
		return combined
	}
	switch filter := filter.(type) {
	case *plan.Comparison:
		switch subject := f.subject(filter.Subject); filter.Op {
		case typed.Eq:
			return Call(DB("Equal"), subject, f.key(filter.Key))
		case typed.Lt, typed.Le:
			return Call(DB("Below"), subject, f.bound(filter))
		default:
			return Call(DB("Above"), subject, f.bound(filter))
		}
	case *plan.Among:
		list, elem, keys := f.expr(filter.Keys), typed.Parts(filter.Keys.Type())[0], DB("Keys")
		if m, ok := filter.Keys.Type().(*typed.Map); ok {
			list, elem = Method(list, "Keys"), m.Key
		}
		if typed.IsOptional(elem) {
			keys = DB("OptKeys")
		}
		return Call(DB("Among"), f.subject(filter.Subject), Call(keys, Field(list, "Items"), keyMaker(elem)))
	case *plan.Link:
		return Call(DB("Linked"), f.subject(filter.Near), f.subject(filter.Far), f.rowFilter(filter.Where))
	case *plan.Words:
		return Call(DB("Matching"), Method(f.Tables[filter.Table.Class].Words, "Query", f.Task, f.expr(filter.Query)))
	case *plan.Choice:
		chosen, cond := f.Declare("filter", DB("Filter")), f.expr(filter.Cond)
		branch := func(part plan.Filter) []ir.Stmt {
			return f.Capture(func() {
				if value := f.rowFilter(part); value != ir.Nil {
					f.Emit(Assign(chosen, value))
				}
			})
		}
		test := &ir.If{Cond: cond, Then: branch(filter.Then), Else: branch(filter.Else)}
		if test.Then == nil {
			test = When(Not(cond), test.Else...)
		}
		f.Emit(test)
		return chosen
	case plan.All:
		return combine("All", filter, ir.Nil)
	}
	return combine("Any", filter.(plan.Any), Call(DB("None")))
}
