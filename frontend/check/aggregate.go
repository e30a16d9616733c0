package check

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func aggregateCalled(name string) (typed.AggregateFunc, bool) {
	for f := typed.Sum; f <= typed.Max; f++ {
		if f.String() == name {
			return f, true
		}
	}
	return 0, false
}

// groupAggregate checks e if it aggregates a group, and otherwise returns nil.
func (b *body) groupAggregate(e *syntax.Call, name syntax.Ident) typed.Expr {
	f, ok := aggregateCalled(name.Name)
	if !ok && name.Name != countItems.Name || len(e.Args) != 1 {
		return nil
	}
	group, path := b.groupPath(e.Args[0])
	if group == nil {
		return nil
	}
	members := read(group.Members, e.Args[0].Span())
	switch {
	case members.T == typed.Invalid:
		return invalid(e.Span())
	case !ok && len(path) == 0:
		return &typed.BuiltinCall{Info: infoAt(e, name.Span(), typed.Int), Func: countItems, Args: []typed.Expr{members}}
	}
	out := newAggregate(e, name, f, members)
	out.Value = b.partOf(out.Value, path)
	if !ok && out.Value.Type() != typed.Invalid { // a count of the values that are not nil
		isThere := &typed.IsNil{Info: infoOf(out.Span, typed.Bool), X: b.convert(out.Value, optionalOf(out.Value.Type()), out.At), Negated: true}
		out.Func, out.Value = typed.Sum, conversion(typed.BoolToInt, isThere, typed.Int)
	}
	return b.finishAggregate(out, typed.IsOptional(out.Value.Type()))
}

// partOf reads a path of fields from x.
func (b *body) partOf(x typed.Expr, path []*syntax.Selector) typed.Expr {
	if len(path) == 0 {
		return x
	}
	if step := path[0]; step.Optional && typed.IsOptional(x.Type()) {
		g := guard(x)
		return b.orNil(g, b.partOf(b.field(step, g.content()), path[1:]))
	}
	return b.partOf(b.field(path[0], unwrap(x, path[0].Name.Span())), path[1:])
}

// groupPath splits e if it is a group, or a path of fields from one other than its key.
func (b *body) groupPath(e syntax.Expr) (*typed.Group, []*syntax.Selector) {
	var path []*syntax.Selector
	e = unparen(e)
	for step, ok := e.(*syntax.Selector); ok; step, ok = e.(*syntax.Selector) {
		path, e = append(path, step), step.X
	}
	slices.Reverse(path)
	if root, ok := e.(*syntax.Ident); ok && (len(path) == 0 || path[0].Name.Name != "key") {
		if v := b.lookupVar(root.Name); v != nil && v.frame == b.frame {
			return v.group, path
		}
	}
	return nil, nil
}

// queryAggregate checks e if it aggregates a query, and otherwise returns nil.
func (b *body) queryAggregate(e *syntax.Call, name syntax.Ident) typed.Expr {
	f, ok := aggregateCalled(name.Name)
	if !ok || len(e.Args) != 1 {
		return nil
	}
	query, ok := unparen(e.Args[0]).(*syntax.Query)
	if !ok {
		return nil
	}
	list, ok := b.query(query, dest{}).(*typed.Query)
	if !ok {
		return invalid(e.Span())
	}
	// A map read counts as zero here, as it does in any list of plain values.
	list.Select = orZero(list.Select)
	list.T = listOf(list.Select.Type())
	return b.finishAggregate(newAggregate(e, name, f, list), true)
}

// newAggregate starts an aggregate of the elements of list themselves.
func newAggregate(e *syntax.Call, name syntax.Ident, f typed.AggregateFunc, list typed.Expr) *typed.Aggregate {
	span := e.Args[0].Span()
	elem := &typed.Var{Span: span, Type: list.Type().(*typed.List).Elem}
	return &typed.Aggregate{Info: infoAt(e, name.Span(), nil), Func: f, Source: list, Elem: elem, Value: read(elem, span)}
}

func (b *body) finishAggregate(out *typed.Aggregate, mayLackValues bool) typed.Expr {
	out.T = typed.Plain(out.Value.Type())
	picks := out.Func == typed.Min || out.Func == typed.Max
	if out.T != typed.Int && out.T != typed.Float && (out.T != typed.Text || !picks) {
		needs := "`Int` or `Float`"
		if picks {
			needs = "`Int`, `Float` or `Text`"
		}
		if out.T != typed.Invalid {
			b.diags.Report(diag.TableMisuse, out.Value.Where().Span, "`%s` needs %s values, not `%s`", out.Func, needs, out.T)
		}
		return invalid(out.Span, out.Source)
	}
	if mayLackValues && out.Func != typed.Sum {
		out.T = optionalOf(out.T)
	}
	return out
}
