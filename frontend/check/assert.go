package check

import (
	"wo/frontend/builtin"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// assertEqual makes assert_eq(got, want) a comparison, and a fail that shows both.
func (b *body) assertEqual(e *syntax.Call, name syntax.Ident) typed.Expr {
	var x, y typed.Expr
	if isNil(e.Args[1]) {
		x = b.value(e.Args[0], dest{})
		y = zero(optionalOf(x.Type()), e.Args[1].Span())
	} else {
		x, y = b.sides(&syntax.Binary{X: e.Args[0], Y: e.Args[1]}, b.value)
	}
	compared := b.compare(infoAt(e, name.Span(), typed.Bool), typed.Ne, x, y)
	differ, ok := compared.(*typed.Binary)
	if !ok {
		return compared
	}
	got, want := temporary(differ.X), temporary(differ.Y)
	differ.X, differ.Y = read(got.Var, got.Span), read(want.Var, want.Span)

	text := func(s string) typed.Expr { return &typed.TextLit{Info: info(e, typed.Text), Value: s} }
	message := &typed.Concat{Info: info(e, typed.Text), Parts: []typed.Expr{text("got "), b.displayed(got), text(", want "), b.displayed(want)}}
	void := infoAt(e, name.Span(), typed.Void)
	report := &typed.Block{Info: void, Stmts: []typed.Stmt{dropValue(failure(void.Place, message))}}
	return &typed.Block{Info: void, Stmts: []typed.Stmt{got, want, &typed.If{Place: void.Place, Cond: differ, Then: report}}}
}

// displayed shows a number or a row as a hole does, and anything else as JSON.
func (b *body) displayed(let *typed.Let) typed.Expr {
	x := read(let.Var, let.Span)
	if t := x.Type(); !isTextual(t) && (isScalar(t) || isRow(t)) {
		return b.shown(x)
	}
	return &typed.BuiltinCall{Info: infoOf(let.Span, typed.Text), Func: builtin.JSONEncode, Args: []typed.Expr{x}}
}
