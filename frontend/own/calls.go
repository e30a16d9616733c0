package own

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// An argument is a variable that is passed whole.
type argument struct {
	*local
	at   source.Span
	mode typed.Mode
}

// call reads all of args, and then gives away those that modeOf takes.
func (w *walker) call(args []typed.Expr, modeOf func(i int) typed.Mode) {
	for _, arg := range args {
		w.walk(arg)
	}
	var passed []argument
	for i, arg := range args {
		name := w.variableIn(arg)
		if name == nil || w.locals[name.Var] == nil {
			continue
		}
		next := argument{w.locals[name.Var], name.Span, modeOf(i)}
		if j := slices.IndexFunc(passed, func(earlier argument) bool { return earlier.local == next.local }); j >= 0 {
			w.refuseRepeat(passed[j], next)
		}
		passed = append(passed, next)
	}
	for _, arg := range passed {
		if arg.mode == typed.Take {
			w.move(arg.local, arg.at)
		}
	}
}

func (w *walker) refuseRepeat(first, again argument) {
	switch {
	case first.mode == typed.Take || again.mode == typed.Take:
		w.diags.Report(diag.UseAfterMove, again.at, "`%s` is given away by this call, so it can be only one of its arguments; pass `clone(%[1]s)` for one", again.Name).
			Relate(first.at, "also passed here")
	case first.mode == typed.Mut || again.mode == typed.Mut:
		w.diags.Report(diag.NotExclusive, again.at, "`%s` is a `mut` argument, so it cannot be another of the same call; pass `clone(%[1]s)` for one", again.Name).
			Relate(first.at, "also passed here")
	}
}

// variableIn returns the variable that e is, as it is written, or nil.
func (w *walker) variableIn(e typed.Expr) *typed.Local {
	switch e := e.(type) {
	case *typed.Convert:
		return w.variableIn(e.X)
	case *typed.Local:
		if e.Var.Name == "" {
			return w.copies[e.Var]
		}
		return e
	}
	return nil
}

// declaredModes gives the modes of a call's arguments, of which any before params are receivers.
func declaredModes(args []typed.Expr, params []*typed.Var) func(int) typed.Mode {
	return func(i int) typed.Mode {
		if i -= len(args) - len(params); i >= 0 {
			return params[i].Mode
		}
		return typed.Read
	}
}

func (w *walker) builtinCall(e *typed.BuiltinCall) {
	op := e.Func.Op
	hasMessage := op == builtin.Send || op == builtin.Call || op == builtin.Monitor || op == builtin.After
	w.call(e.Args, func(i int) typed.Mode {
		if hasMessage && i == len(e.Args)-1 {
			return typed.Take
		}
		return typed.Read
	})
	if op == builtin.Fail || op == builtin.Rethrow {
		w.now = state{}
	}
}

func (w *walker) spawn(e *typed.Spawn) {
	var fields []typed.Expr
	typed.EachChild(e.State, func(n typed.Node) { fields = append(fields, n.(typed.Expr)) })
	w.call(fields, func(int) typed.Mode { return typed.Take })
}
