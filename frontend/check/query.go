package check

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (b *body) query(e *syntax.Query, d dest) typed.Expr {
	out := &typed.Query{Info: infoAt(e, keyword(e, "from"), nil)}
	out.From = b.source(e.Var, e.Source)
	mark := b.openScope()
	// The clauses may not run at all, so what they narrow does not last.
	clauses := b.branch(func() bool {
		b.clauses(e, out, []*variable{b.bind(out.From.Var)})
		out.Select = b.selected(e.Select, d)
		return false
	})
	b.join(clauses, outcome{})
	b.closeScope(mark)
	if out.T = listOf(withoutZero(out.Select.Type())); out.T == typed.Invalid || out.From.Var.Type == typed.Invalid {
		return invalid(e.Span(), out)
	}
	return out
}

// selected checks the value after `select`, whose destination is an element of d.
func (b *body) selected(e syntax.Expr, d dest) typed.Expr {
	list, ok := typed.Plain(d.typ).(*typed.List)
	if !ok {
		return b.value(e, dest{})
	}
	return b.convertTo(e, into(list.Elem))
}

// clauses checks all but the source and the select, given the range variables so far.
func (b *body) clauses(e *syntax.Query, out *typed.Query, vars []*variable) {
	for i := range e.Clauses {
		clause := &e.Clauses[i]
		if clause.Cond != nil {
			outer := b.inWhere
			b.inWhere = true
			cond := b.condition(clause.Cond)
			out.Clauses, b.inWhere = append(out.Clauses, &typed.Clause{Where: cond}), outer
			b.assume(cond, true)
			continue
		}
		join, v := b.joinClause(clause, vars)
		out.Clauses, vars = append(out.Clauses, &typed.Clause{Join: join}), append(vars, v)
	}
	if e.Group != nil {
		out.Group = b.group(e.Group)
		setHidden(vars, true)
		vars = []*variable{b.declare(e.Group.Var, typed.Invalid)}
		vars[0].group = out.Group
	}
	for _, key := range e.Order {
		out.Order = append(out.Order, typed.SortKey{Key: b.key(key.Key, "sorted"), Descending: key.Desc})
	}
	setHidden(vars, true)
	if e.Take != nil {
		out.Take = b.convertTo(e.Take, into(typed.Int))
	}
	if e.Skip != nil {
		out.Skip = b.convertTo(e.Skip, into(typed.Int))
		out.SkipFirst = e.Take != nil && e.Skip.Span().Start < e.Take.Span().Start
		if len(e.Order) == 0 {
			b.diags.Report(diag.TableMisuse, e.Skip.Span(), "`skip` needs an `order by` before it, to say which rows come first")
		}
	}
	setHidden(vars, false)
}

func setHidden(vars []*variable, hidden bool) {
	for _, v := range vars {
		v.hidden = hidden
	}
}

// source checks `name in e`. It makes the variable but does not bring it into scope.
func (b *body) source(name syntax.Ident, e syntax.Expr) *typed.Source {
	out := &typed.Source{Var: &typed.Var{Name: name.Name, Span: name.Span(), Type: typed.Invalid}, List: invalid(e.Span())}
	named := b.bareType(e)
	if class, ok := named.(*typed.Class); ok {
		if b.isTable(class, e) {
			out.Table, out.List, out.Var.Type = class, nil, class.ValueType()
		}
		return out
	}
	if bare, ok := e.(*syntax.Ident); ok && !b.isValue(bare.Name) && b.scope[bare.Name] == nil {
		if named != typed.Invalid {
			b.diags.Report(diag.TableMisuse, e.Span(), "`%s` is neither a table nor a list%s", bare.Name, b.suggestType(bare.Name))
		}
		return out
	}
	out.List = b.plain(e, source.Span{})
	if list, ok := out.List.Type().(*typed.List); ok {
		out.Var.Type = list.Elem
	} else if out.List.Type() != typed.Invalid {
		b.diags.Report(diag.TableMisuse, e.Span(), "a query reads a table or a `multi`, not `%s`", out.List.Type())
	}
	return out
}

// key checks an expression that rows are sorted, grouped or joined by.
func (b *body) key(e syntax.Expr, verb string) typed.Expr {
	x := orZero(b.value(e, dest{}))
	if !isKey(x.Type()) {
		b.diags.Report(diag.TableMisuse, e.Span(), "rows cannot be %s by `%s`: %s", verb, x.Type(), keyTypes)
		return invalid(e.Span(), x)
	}
	return x
}

func (b *body) joinClause(clause *syntax.Clause, earlier []*variable) (*typed.Join, *variable) {
	setHidden(earlier, true)
	out := &typed.Join{Source: b.source(clause.Var, clause.Source)}
	setHidden(earlier, false)
	repeated := slices.ContainsFunc(earlier, func(v *variable) bool { return v.Name == clause.Var.Name })
	v := b.bind(out.Source.Var)
	out.Outer, out.Inner = b.key(clause.Keys[0].X, "joined"), b.key(clause.Keys[0].Y, "joined")
	if typed.Uses(out.Outer, v.Var) {
		out.Outer, out.Inner = out.Inner, out.Outer
	}
	keys := clause.Keys[0].X.Span().To(clause.Keys[0].Y.Span())
	outer, inner := typed.Plain(out.Outer.Type()), typed.Plain(out.Inner.Type())
	switch common := b.commonType(outer, inner); {
	case repeated:
		b.diags.Report(diag.TableMisuse, clause.Var.Span(), "this query already has a variable `%s`; choose another name", v.Name)
	case outer == typed.Invalid || inner == typed.Invalid:
	case typed.Uses(out.Outer, v.Var) || !typed.Uses(out.Inner, v.Var) ||
		slices.ContainsFunc(earlier, func(other *variable) bool { return typed.Uses(out.Inner, other.Var) }):
		b.diags.Report(diag.TableMisuse, keys, "one side of `==` must use only `%s`, and the other only earlier variables; put the rest in a `where`", v.Name)
	case common == nil:
		b.diags.Report(diag.TableMisuse, keys, "`%s` cannot be joined with `%s`", out.Outer.Type(), out.Inner.Type())
	default:
		out.Outer, out.Inner = b.unify(out.Outer, out.Inner, common)
	}
	return out, v
}

func (b *body) group(e *syntax.Group) *typed.Group {
	out := &typed.Group{Key: b.key(e.Key, "grouped"), Member: orZero(b.value(e.Elem, dest{}))}
	out.KeyVar = &typed.Var{Name: "key", Span: e.Var.Span(), Type: out.Key.Type()}
	out.Members = &typed.Var{Name: e.Var.Name, Span: e.Var.Span(), Type: listOf(out.Member.Type())}
	return out
}
