package emit

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// Invoke calls callee with its hidden parameters. A receiver is the first of args.
func (f *Func) Invoke(callee facts.Callee, args []ir.Expr) *ir.Call {
	name := f.Names.Of[callee]
	c := &ir.Call{Func: Global(name), Frame: &ir.Frame{Callee: name}}
	if fn, ok := callee.(*typed.Func); !ok || fn.Self != nil {
		c.Func, c.Frame.Callee, args = Field(args[0], name), "*."+name, args[1:]
	}
	if f.Calls.TakesTask[callee] {
		c.Args = append(c.Args, f.Task)
	}
	c.Args = slices.Concat(c.Args, args)
	if f.Calls.TakesDepth[callee] {
		var depth ir.Expr = Integer(0)
		if f.RecursesThrough(callee) {
			depth = Binary(f.Depth, "+", Integer(1))
		}
		c.Args = append(c.Args, depth)
	}
	return c
}

// RecursesThrough reports whether callee may lead back to f. A decoder serves many
// callers, so it assumes that any recursive default does.
func (f *Func) RecursesThrough(callee facts.Callee) bool {
	return f.Depth != nil && (f.Source == nil && f.Facts.Recurses(callee) || f.Facts.Deepens(f.Source, callee))
}

// Entered returns a function literal through which the runtime enters the
// program on a task of its choosing, which is its first parameter.
func (u *Unit) Entered(result ir.Type, build func(f *Func), params ...*ir.Var) *ir.Closure {
	f, task := u.NewFunc(), Variable("task", TaskType)
	f.Task = task
	return f.Closure(result, func() { build(f) }, append([]*ir.Var{task}, params...)...)
}

// CallDefault calls the function that gives a field or parameter its default. Its traps are blamed on at.
func (f *Func) CallDefault(fn *typed.Func, at ir.Expr) ir.Expr {
	c := f.Invoke(fn, nil)
	if c.Frame = nil; f.TakesSite(fn) {
		c.Args = append(c.Args, at)
	}
	return c
}

// TakesSite reports whether callee is a default that can trap.
func (u *Unit) TakesSite(callee facts.Callee) bool {
	fn, ok := callee.(*typed.Func)
	return ok && fn.Kind == typed.Default && u.Facts.OfCallee(fn).Has(facts.Traps)
}
