package lower

import (
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// `??` and `?.` arrive as a switch whose one case is nil. This file gives them the
// forms that a Go programmer would.

// testsNil reports whether e only asks whether its subject is nil.
func testsNil(e *typed.Switch) bool {
	if e.Subject == nil || e.Default == nil || len(e.Cases) != 1 || len(e.Cases[0].Tests) != 1 {
		return false
	}
	test, ok := e.Cases[0].Tests[0].(*typed.IsNil)
	return ok && !test.Negated && readsVar(test.X, e.Var)
}

func readsVar(e typed.Expr, v *typed.Var) bool {
	local, ok := e.(*typed.Local)
	return ok && local.Var == v
}

// onlyValue returns the value of b if that is all there is to it, and otherwise nil.
func onlyValue(b *typed.Block) typed.Expr {
	if len(b.Stmts) > 0 {
		return nil
	}
	return b.Value
}

// hasFallback reports whether e is `a ?? b`, with a b that costs nothing.
func hasFallback(e *typed.Switch) bool {
	if !testsNil(e) {
		return false
	}
	kept, ok := onlyValue(e.Default).(*typed.Convert)
	return ok && kept.Kind == typed.Present && readsVar(kept.X, e.Var) && isAtom(onlyValue(e.Cases[0].Body))
}

func (f *function) fallback(e *typed.Switch) ir.Expr {
	args := f.operands(e.Subject, e.Cases[0].Body.Value)
	if emit.HasNil(e.Subject.Type()) {
		return Infer(RT("Or"), args...)
	}
	return Method(args[0], "Or", args[1])
}

// leavesOnNil reports whether e is like `a ?? return`.
func leavesOnNil(e *typed.Switch) bool {
	return testsNil(e) && e.Cases[0].Body.Value == nil && e.Default.Value != nil
}

func (f *function) guard(e *typed.Switch) ir.Expr {
	subject := f.Keep(f.expr(e.Subject))
	f.vars[e.Var] = subject
	f.Emit(When(Not(emit.Present(subject, e.Var.Type)), f.body(e.Cases[0].Body, discard)...))
	return f.expr(e.Default)
}

// ifNil lowers any other switch that [testsNil].
func (f *function) ifNil(e *typed.Switch, to sink) {
	subject, choice := f.expr(e.Subject), &ir.If{}
	if !IsFixed(subject) {
		held := Variable(emit.NameFor(subject), nil)
		choice.Init, subject = Define(Explicit(subject), held), held
	}
	f.vars[e.Var] = subject
	choice.Cond, choice.Then = emit.Present(subject, e.Var.Type), f.body(e.Default, to)
	if _, staysNil := onlyValue(e.Cases[0].Body).(*typed.Zero); !staysNil || !to.isZero {
		choice.Else = f.body(e.Cases[0].Body, to)
	}
	if len(choice.Then) == 0 {
		choice.Cond, choice.Then, choice.Else = Not(choice.Cond), choice.Else, nil
	}
	f.Emit(choice)
}
