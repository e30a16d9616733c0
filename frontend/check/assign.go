package check

import (
	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// assign checks s, and appends to out what must run before it.
func (b *body) assign(out *typed.Block, s *syntax.Assign) typed.Stmt {
	if name, ok := s.Target.(*syntax.Ident); ok && !b.isValue(name.Name) && len(b.variants[name.Name]) == 0 {
		unknown := invalid(s.Span(), b.unknownName(name, "; declare it with `let "+name.Name+" = …`"), b.value(s.Value, into(typed.Invalid)))
		b.declare(*name, typed.Invalid) // its later uses are the same mistake
		return dropValue(unknown)
	}
	target := b.target(s.Target)
	if target.Type() == typed.Invalid {
		return dropValue(invalid(s.Span(), target, b.value(s.Value, into(typed.Invalid))))
	}
	written, assigned := s.Value, b.pathOf(target)
	if s.Op != syntax.Equals {
		current := &checked{s.Target, b.reread(out, s, target)}
		written = &syntax.Binary{At: s.At, Op: s.Op, OpSpan: s.OpSpan, X: current, Y: s.Value}
	}
	if field, ok := target.(*typed.GoField); ok {
		return b.goStore(s, field, written)
	}
	d := dest{typ: target.Type(), at: s.OpSpan}
	if element, ok := target.(*typed.Index); ok {
		if m, ok := element.X.Type().(*typed.Map); ok {
			element.T, d.typ = m.Value, m.Value
		}
	}
	value := b.value(written, d)
	b.noteAssignment(assigned, d.typ, value)
	if v := b.variableOf(target); v != nil {
		b.reassign(v, s.Target.Span())
	}
	stored := &typed.Assign{Place: typed.Place{Span: s.Span(), At: s.OpSpan}, Target: target, Value: b.coerce(value, d)}
	if _, isColumn := target.(*typed.ColumnRef); isColumn && s.Op != syntax.Equals {
		return asOne(out, stored)
	}
	return stored
}

// reread returns an expression that reads the target of `p += e`. The operands of
// p are evaluated once: unless nothing could tell, they go into variables first.
func (b *body) reread(out *typed.Block, s *syntax.Assign, target typed.Expr) typed.Expr {
	var operands []typed.Expr
	typed.EachChild(target, func(n typed.Node) { operands = append(operands, n.(typed.Expr)) })
	if allRepeatable(operands) {
		current := b.value(s.Target, dest{})
		if use, ok := b.optionals[current]; ok {
			use.update = s
			b.optionals[current] = use
		}
		return current
	}
	share := func(inTarget, inCopy *typed.Expr) {
		let := temporary(*inTarget)
		out.Stmts = append(out.Stmts, let)
		*inTarget, *inCopy = read(let.Var, let.Span), read(let.Var, let.Span)
	}
	switch target := target.(type) {
	case *typed.FieldRef:
		current := *target
		share(&target.X, &current.X)
		return &current
	case *typed.ColumnRef:
		current := *target
		share(&target.Row, &current.Row)
		return &current
	case *typed.GoField:
		current := *target
		share(&target.X, &current.X)
		return &current
	}
	element := target.(*typed.Index)
	current := *element
	share(&element.X, &current.X)
	share(&element.Key, &current.Key)
	return &current
}

// allRepeatable reports whether evaluating operands twice in a row is the same as once.
func allRepeatable(operands []typed.Expr) bool {
	repeatable := true
	for _, x := range operands {
		typed.Inspect(x, func(n typed.Node) bool {
			switch n := n.(type) {
			case *typed.IntLit, *typed.FloatLit, *typed.BoolLit, *typed.TextLit, *typed.Zero, *typed.ConstRef, *typed.Local,
				*typed.Unary, *typed.Binary, *typed.Concat, *typed.Convert, *typed.NewVariant, *typed.FieldRef, *typed.Index:
			case *typed.BuiltinCall:
				repeatable = repeatable && (n.Func.Op == builtin.Len || n.Func.Op == builtin.Plain && !n.Func.Has(^builtin.Traps))
			default:
				repeatable = false
			}
			return repeatable
		})
	}
	return repeatable
}

// temporary declares a variable of the checker's own that holds x.
func temporary(x typed.Expr) *typed.Let {
	return &typed.Let{Place: *x.Where(), Var: &typed.Var{Span: x.Where().Span, Type: x.Type()}, Value: x}
}

// target checks the left side of an assignment.
func (b *body) target(e syntax.Expr) typed.Expr {
	var x typed.Expr
	switch e.(type) {
	case *syntax.Ident, *syntax.Selector, *syntax.Index:
		x = b.value(e, dest{})
	}
	switch x := x.(type) {
	case *typed.Bad, *typed.GoField:
	case *typed.GoName:
		return b.bad(diag.GoInterop, e.Span(), "the names of a Go package can only be read; assign it in Go, in a `./dir` of the project")
	case *typed.Local:
		if b.variableOf(x) == nil {
			return b.bad(diag.TableMisuse, e.Span(), "`%s` can only be read here", e.Span().Text())
		}
	case *typed.FieldRef:
		b.checkWritable(e, x.X.Type().(*typed.Class), x.Field)
		b.refuseColumnPart(x)
	case *typed.ColumnRef:
		b.checkWritable(e, classOf(x.Row.Type()), x.Column)
	case *typed.Index:
		b.refuseColumnPart(x)
	case *typed.BacklinkRef:
		return b.bad(diag.TableMisuse, e.Span(), "a backlink cannot be assigned; assign `%s` in the rows of `%s`", x.Backlink.Column.Name, x.Backlink.Source)
	case *typed.ConstRef:
		return b.bad(diag.Meaningless, e.Span(), "`%s` is a constant; declare a variable with `let`", x.Const.Name)
	default:
		if id, ok := x.(*typed.Convert); ok && id.Kind == typed.Retag {
			return b.bad(diag.TableMisuse, e.Span(), "the id of a row never changes")
		}
		return b.bad(diag.Meaningless, e.Span(), "only a variable, a field or an element can be assigned")
	}
	return x
}

func (b *body) checkWritable(target syntax.Expr, class *typed.Class, field *typed.Field) {
	if field.ReadOnly && b.templateOf(b.home.Class) != b.templateOf(class) {
		b.diags.Report(diag.ReadOnlyField, target.Span(), "`%s` is `pub(read)`, so only the methods of `%s` may assign it", field.Name, class)
	}
}
