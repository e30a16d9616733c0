package emit

import (
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

var some = RT("Some")

// Present tests that x, of the optional type t, is not nil.
func Present(x ir.Expr, t typed.Type) ir.Expr {
	if HasNil(t) {
		return Binary(Explicit(x), "!=", ir.Nil)
	}
	return Field(x, "OK")
}

// Content is what x, of the optional type t, holds if it is present.
func Content(x ir.Expr, t typed.Type) ir.Expr {
	if HasNil(t) {
		return x
	}
	if made, ok := x.(*ir.Call); ok && made.Func == some {
		return made.Args[0]
	}
	return Field(x, "Val")
}

// Wrap makes x, of type t, optional.
func Wrap(x ir.Expr, t typed.Type) ir.Expr {
	if HasNil(t) || typed.IsOptional(t) {
		return x
	}
	return Infer(some, x)
}

// IfPresent emits use of x's content, under a test if t is optional.
func (f *Func) IfPresent(x ir.Expr, t typed.Type, use func(ir.Expr), otherwise ...ir.Stmt) {
	if !typed.IsOptional(t) {
		use(x)
		return
	}
	if HasCall(x) {
		x = f.Keep(x)
	}
	f.Emit(&ir.If{Cond: Present(x, t), Then: f.Capture(func() { use(Content(x, t)) }), Else: otherwise})
}

// FromOpt makes a ?t of x, an rt.Opt of t.
func FromOpt(x ir.Expr, t typed.Type) ir.Expr {
	if HasNil(t) || typed.IsOptional(t) {
		return Field(x, "Val")
	}
	return x
}
