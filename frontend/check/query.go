package check

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (b *body) query(e *syntax.Query, d dest) typed.Expr {
	out := &typed.Query{Info: infoAt(e, keyword(e, "from"), nil), Distinct: e.Distinct}
	out.From = b.source(e.Var, e.Source)
	mark := b.openScope()
	// The sources, take and skip are evaluated whatever the filters find, so they are
	// checked apart from them, with the query's variables hidden.
	vars := []*variable{b.bind(out.From.Var)}
	for _, clause := range e.Clauses {
		checked := &typed.Clause{}
		if out.Clauses = append(out.Clauses, checked); clause.Cond == nil {
			b.hideSince(mark)
			checked.Join = &typed.Join{Source: b.source(clause.Var, clause.Source)}
			vars = append(vars, b.bind(checked.Join.Source.Var))
		}
	}
	b.hideSince(mark)
	// The clauses may not run at all, so what they narrow does not last.
	clauses := b.branch(func() bool {
		b.clauses(e, out, vars, mark)
		out.Select = b.selected(e.Select, d)
		return false
	})
	b.join(clauses, outcome{})
	b.hideSince(mark)
	b.window(e, out)
	b.closeScope(mark)
	keepNilTests(out)
	if e.Distinct && b.checkedMap(withoutZero(out.Select.Type()), typed.Bool, e.Select.Span()) == typed.Invalid {
		return invalid(e.Span(), out)
	}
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

// hideSince hides the variables that have been declared since a scope was opened.
func (b *body) hideSince(mark int) {
	for _, v := range b.inScope[mark:] {
		v.hidden = true
	}
}

// clauses checks what lies between the sources and the window. It shows the variable
// of each source in turn.
func (b *body) clauses(e *syntax.Query, out *typed.Query, vars []*variable, mark int) {
	vars[0].hidden = false
	shown := 1
	for i, clause := range out.Clauses {
		if clause.Join == nil {
			clause.Where = b.where(e.Clauses[i].Cond)
		} else {
			vars[shown] = b.joinClause(&e.Clauses[i], clause.Join, vars[shown], vars[:shown])
			shown++
		}
	}
	if e.Group != nil {
		out.Group = b.group(e.Group)
		b.hideSince(mark)
		b.declare(e.Group.Var, typed.Invalid).group = out.Group
		for _, cond := range e.Group.Where {
			out.Group.Where = append(out.Group.Where, b.where(cond))
		}
	}
	for _, key := range e.Order {
		out.Order = append(out.Order, typed.SortKey{Key: b.key(key.Key, "sorted"), Descending: key.Desc})
	}
}

func (b *body) where(e syntax.Expr) typed.Expr {
	outer := b.inWhere
	b.inWhere = true
	cond := b.condition(e)
	b.inWhere = outer
	b.assume(cond, true)
	return cond
}

func (b *body) window(e *syntax.Query, out *typed.Query) {
	if e.Take != nil {
		out.Take = b.convertTo(e.Take, into(typed.Int))
	}
	if e.Skip != nil {
		out.Skip = b.convertTo(e.Skip, into(typed.Int))
		out.SkipFirst = e.Take != nil && e.Skip.Span().Start < e.Take.Span().Start
	}
}

// keepNilTests keeps the run-time test on a variable that q's own filters narrow,
// wherever the other filters and the joins use it: those may be evaluated first.
func keepNilTests(q *typed.Query) {
	var early []typed.Expr
	for _, clause := range q.Clauses {
		if clause.Join == nil {
			early = append(early, clause.Where)
			continue
		}
		for _, key := range clause.Join.Keys {
			early = append(early, key.Outer, key.Inner)
		}
	}
	narrowed := map[*typed.Var]bool{}
	var note func(typed.Node)
	note = func(n typed.Node) {
		switch n := n.(type) {
		case *typed.Unary, *typed.Binary:
			typed.EachChild(n, note)
		case *typed.IsNil:
			if local, ok := n.X.(*typed.Local); ok {
				narrowed[local.Var] = true
			}
		}
	}
	for _, e := range early {
		if note(e); len(narrowed) == 0 {
			continue
		}
		typed.Inspect(e, func(n typed.Node) bool {
			if convert, ok := n.(*typed.Convert); ok && convert.Kind == typed.Present {
				if local, ok := convert.X.(*typed.Local); ok && narrowed[local.Var] {
					convert.Kind = typed.Unwrap
				}
			}
			return true
		})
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

// key checks an expression that rows are sorted or joined by.
func (b *body) key(e syntax.Expr, verb string) typed.Expr {
	return b.requireKey(e, orZero(b.value(e, dest{})), verb, isKey)
}

func (b *body) requireKey(e syntax.Expr, x typed.Expr, verb string, fits func(typed.Type) bool) typed.Expr {
	if !fits(x.Type()) {
		b.diags.Report(diag.TableMisuse, e.Span(), "rows cannot be %s by `%s`: %s", verb, x.Type(), keyTypes)
		return invalid(e.Span(), x)
	}
	return x
}

// isGroupKey also accepts a record of keys.
func isGroupKey(t typed.Type) bool {
	record, ok := t.(*typed.Class)
	return isKey(t) || ok && record.Shape != nil && !slices.ContainsFunc(typed.Parts(record), func(part typed.Type) bool { return !isKey(part) })
}

// joinClause completes out, and returns the variable that later clauses see.
func (b *body) joinClause(clause *syntax.Clause, out *typed.Join, v *variable, earlier []*variable) *variable {
	repeated := slices.ContainsFunc(earlier, func(other *variable) bool { return other.Name == v.Name })
	if repeated {
		b.diags.Report(diag.TableMisuse, clause.Var.Span(), "this query already has a variable `%s`; choose another name", clause.Var.Name)
	}
	v.hidden = false
	for _, e := range clause.Keys {
		key := typed.JoinKey{Outer: b.key(e.X, "joined"), Inner: b.key(e.Y, "joined")}
		if !repeated {
			key = b.joinKey(key, e.X.Span().To(e.Y.Span()), v, earlier)
		}
		out.Keys = append(out.Keys, key)
	}
	if clause.Left {
		v = b.declare(clause.Var, optionalOf(v.Type))
		out.Optional = v.Var
	}
	return v
}

// joinKey tells the sides of key apart, by which uses v, and gives them one type.
func (b *body) joinKey(key typed.JoinKey, at source.Span, v *variable, earlier []*variable) typed.JoinKey {
	if typed.Uses(key.Outer, v.Var) {
		key.Outer, key.Inner = key.Inner, key.Outer
	}
	outer, inner := typed.Plain(key.Outer.Type()), typed.Plain(key.Inner.Type())
	switch common := b.commonType(outer, inner); {
	case outer == typed.Invalid || inner == typed.Invalid:
	case typed.Uses(key.Outer, v.Var) || !typed.Uses(key.Inner, v.Var) ||
		slices.ContainsFunc(earlier, func(other *variable) bool { return typed.Uses(key.Inner, other.Var) }):
		b.diags.Report(diag.TableMisuse, at, "one side of `==` must use only `%s`, and the other only earlier variables; put the rest in a `where`", v.Name)
	case common == nil:
		b.diags.Report(diag.TableMisuse, at, "`%s` cannot be joined with `%s`", key.Outer.Type(), key.Inner.Type())
	default:
		key.Outer, key.Inner = b.unify(key.Outer, key.Inner, common)
	}
	return key
}

func (b *body) group(e *syntax.Group) *typed.Group {
	key := b.requireKey(e.Key, orZero(b.value(e.Key, dest{})), "grouped", isGroupKey)
	out := &typed.Group{Key: key, Member: orZero(b.value(e.Elem, dest{}))}
	out.KeyVar = &typed.Var{Name: "key", Span: e.Var.Span(), Type: out.Key.Type()}
	out.Members = &typed.Var{Name: e.Var.Name, Span: e.Var.Span(), Type: listOf(out.Member.Type())}
	return out
}
