package check

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (b *body) list(e *syntax.ListLit, d dest) typed.Expr {
	if len(e.Elems) == 0 {
		return b.emptyList(e, d)
	}
	out := &typed.NewList{Elems: make([]typed.Expr, 0, len(e.Elems))}
	var elem typed.Type
	if list, ok := typed.Plain(d.typ).(*typed.List); ok {
		elem = list.Elem
	} else if d.typ == typed.Invalid {
		elem = typed.Invalid
	} else {
		first := b.value(e.Elems[0], dest{})
		if !b.file.isTypeArg(first.Type()) {
			first = unwrap(first, source.Span{})
		}
		out.Elems, elem = append(out.Elems, first), first.Type()
	}
	// Whether a list that starts with Html is one of Html depends on the rest.
	mayBeHTML := elem == typed.HTML && len(out.Elems) == 1
	if mayBeHTML {
		out.Elems[0], elem = b.convert(out.Elems[0], typed.Text, source.Span{}), typed.Text
	}
	for _, item := range e.Elems[len(out.Elems):] {
		out.Elems = append(out.Elems, b.convertTo(item, into(elem)))
	}
	if elem == typed.Invalid {
		return invalid(e.Span(), out.Elems...)
	}
	if out.Info = info(e, listOf(elem)); mayBeHTML {
		b.keepHTMLItems(out, false)
	}
	return out
}

// mapLit checks a map literal. With no destination, its first entry gives the types.
func (b *body) mapLit(e *syntax.MapLit, d dest) typed.Expr {
	if len(e.Entries) == 0 {
		return b.emptyMap(e, d)
	}
	var key, value typed.Type
	if m, ok := typed.Plain(d.typ).(*typed.Map); ok {
		key, value = m.Key, m.Value
	} else if d.typ == typed.Invalid {
		key, value = typed.Invalid, typed.Invalid
	}
	part := func(e syntax.Expr, t *typed.Type) typed.Expr {
		if *t != nil {
			return b.convertTo(e, into(*t))
		}
		x := orZero(b.value(e, dest{}))
		*t = x.Type()
		return x
	}
	out, seen := &typed.NewMap{}, map[string]bool{}
	for _, entry := range e.Entries {
		checked := typed.Entry{Key: part(entry.Key, &key), Value: part(entry.Value, &value)}
		if spelling := entry.Key.Span().Text(); isAtom(checked.Key) && seen[spelling] {
			b.diags.Report(diag.Meaningless, entry.Key.Span(), "the key `%s` is given twice", spelling)
		} else {
			seen[spelling] = true
		}
		out.Entries = append(out.Entries, checked)
	}
	if out.Info = info(e, b.checkedMap(key, value, e.Entries[0].Key.Span())); out.T == typed.Invalid {
		return invalid(e.Span(), out)
	}
	return out
}

func (b *body) emptyList(e syntax.Expr, d dest) typed.Expr {
	if t, ok := containerType[*typed.List](b, e, d, "list", "let xs: multi Int = []"); ok {
		return &typed.NewList{Info: info(e, t)}
	}
	return invalid(e.Span())
}

func (b *body) emptyMap(e syntax.Expr, d dest) typed.Expr {
	if t, ok := containerType[*typed.Map](b, e, d, "map", "let m: map<Text, Int> = {}"); ok {
		return &typed.NewMap{Info: info(e, t)}
	}
	return invalid(e.Span())
}

// containerType returns the type of an empty container: that of its
// destination or, without one, of the function's result.
func containerType[T typed.Type](b *body, e syntax.Expr, d dest, kind, example string) (T, bool) {
	from := d.typ
	if from == nil {
		from = b.fn.Result
	}
	t, ok := typed.Plain(from).(T)
	switch {
	case ok || from == typed.Invalid:
	case d.typ != nil:
		b.diags.Report(d.mismatchCode(), e.Span(), "expected `%s`, found an empty %s", d.typ, kind)
	default:
		b.diags.Report(diag.Meaningless, e.Span(), "nothing says what this empty %s holds; annotate it, as in `%s`", kind, example)
	}
	return t, ok
}

// hasNoType reports whether e takes its type wholly from its destination.
func (b *body) hasNoType(e syntax.Expr) bool {
	switch e := unparen(e).(type) {
	case *syntax.NilLit:
		return true
	case *syntax.MapLit:
		return len(e.Entries) == 0
	case *syntax.Call:
		name, ok := e.Callee.(*syntax.Ident)
		return ok && (name.Name == "multi_new" || name.Name == "map_new") && len(e.Args) == 0 && b.funcsByName[name.Name] == nil
	default:
		return isEmptyList(e)
	}
}

func (b *body) index(e *syntax.Index) typed.Expr {
	at := e.Span()
	at.Start = e.X.Span().End
	at.End = at.Start + 1
	x := unwrap(b.linked(e.X), at)
	switch t := x.Type().(type) {
	case *typed.List:
		return &typed.Index{Info: infoAt(e, at, t.Elem), X: x, Key: b.convertTo(e.Index, dest{typ: typed.Int, at: at})}
	case *typed.Map:
		found := &typed.Optional{Elem: typed.Plain(t.Value), ZeroBacked: slices.Contains([]typed.Type{typed.Int, typed.Float, typed.Bool}, t.Value)}
		return &typed.Index{Info: infoAt(e, at, found), X: x, Key: b.convertTo(e.Index, dest{typ: t.Key, at: at})}
	}
	if x.Type() == typed.Text {
		b.diags.Report(diag.Meaningless, e.Span(), "`Text` cannot be indexed; use `byte_at` or `substr`")
	} else if x.Type() != typed.Invalid {
		b.diags.Report(diag.Meaningless, e.Span(), "only a `multi` or a `map` can be indexed, not `%s`", x.Type())
	}
	return invalid(e.Span(), x, b.value(e.Index, into(typed.Invalid)))
}

// membership checks `x in container`. Like `==`, it never unwraps x.
func (b *body) membership(e *syntax.Binary) typed.Expr {
	var x, container typed.Expr
	if _, isLiteral := unparen(e.Y).(*syntax.ListLit); isLiteral && !b.needsHint(e.X) {
		x = orZero(b.value(e.X, dest{}))
		container = b.convertTo(e.Y, into(listOf(x.Type())))
	} else {
		container = b.plain(e.Y, e.OpSpan)
	}
	var member typed.Type = typed.Invalid
	switch t := container.Type().(type) {
	case *typed.List:
		member = t.Elem
	case *typed.Map:
		member = t.Key
	default:
		if isTextual(t) {
			b.diags.Report(diag.TypeMismatch, e.Y.Span(), "`in` looks in a `multi` or a `map`; for text, write `contains(text, part)`")
		} else if t != typed.Invalid {
			b.diags.Report(diag.TypeMismatch, e.Y.Span(), "`in` looks in a `multi` or a `map`, not in `%s`", t)
		}
	}
	if x == nil {
		x = orZero(b.value(e.X, into(member)))
	}
	result := infoAt(e, e.OpSpan, typed.Bool)
	if member == typed.Invalid || !b.checkComparable(member, e.OpSpan) {
		return invalid(e.Span(), x, container)
	}
	if !typed.IsOptional(x.Type()) || typed.IsOptional(member) {
		return &typed.In{Info: result, X: b.coerce(x, into(member)), Container: container}
	}
	g := guard(x)
	found := &typed.In{Info: result, X: b.coerce(g.content(), into(member)), Container: container}
	return g.choose(result, yielding(&typed.BoolLit{Info: result}), yielding(found))
}
