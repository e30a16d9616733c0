// Package foreign generates the calls into Go packages, and Go's calls back.
//
// Arguments are converted where the call stands. A Go function that cannot panic
// and has one plain result is then called directly. Any other gets a function in
// gocalls.go, which takes Go's parameters and holds the one defer that turns a
// panic into a trap. Only what Go calls back runs under that defer, so elsewhere a bug
// in what we generate stays a panic.
package foreign

import (
	"cmp"
	"fmt"
	"strings"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// A Blame gives the site for a trap. It is a function, so that a site is
// declared only if something can trap there.
type Blame func() ir.Expr

// Wrapper returns the function of gocalls.go that calls fn, building it at first use.
func Wrapper(u *emit.Unit, fn *typed.GoFunc) ir.Expr {
	var owner string
	if fn.Receiver != nil {
		owner = strings.TrimPrefix(typed.GoTypeText(fn.Receiver.Go), "*")
	} else {
		owner = fn.Object.Pkg().Name()
	}
	return u.Once(emit.GoCallsFile, fmt.Sprintf("call %p", fn), emit.Camel(owner)+fn.Object.Name(), func(name string) ir.Decl {
		return &ir.Func{Name: name, Closure: wrap(u.NewFunc(), fn)}
	})
}

func wrap(f *emit.Func, fn *typed.GoFunc) *ir.Closure {
	c := &ir.Closure{}
	param := func(name string, t ir.Type) ir.Expr {
		c.Params = append(c.Params, Variable(name, t))
		return c.Params[len(c.Params)-1]
	}
	if facts.NeedsTaskForGo(fn) {
		f.Task = param("task", TaskType)
	}
	foreign := &ir.Call{Spread: fn.Rest != nil}
	if fn.Receiver != nil {
		foreign.Func = Field(param("self", f.Spell(fn.Receiver.Go)), fn.Object.Name())
	} else {
		foreign.Func = f.GoMember(fn.Object)
	}
	for declared := range fn.Object.Signature().Params().Variables() {
		if fn.Context && foreign.Args == nil {
			foreign.Args = append(foreign.Args, Method(f.Task, "Context"))
		} else {
			foreign.Args = append(foreign.Args, param(emit.Camel(cmp.Or(declared.Name(), "arg")), f.Spell(declared.Type())))
		}
	}
	f.At = param("at", RT("Site"))
	if fn.Result != typed.Void {
		c.Results = []ir.Type{f.GoType(fn.Result)}
	}
	c.Body = f.Capture(func() { call(f, fn, foreign) })
	return c
}

// call emits the body of fn's wrapper.
func call(f *emit.Func, fn *typed.GoFunc, foreign *ir.Call) {
	class := facts.ClassOfGo(fn)
	if f.Facts.WaitsInJobs(fn) {
		waits, isDeaf := Boolean(class == facts.GoWaits), Boolean(facts.IsDeaf(fn))
		manner := Composite(GoCall("Manner"), ir.Item{Field: "Waits", Value: waits}, ir.Item{Field: "IsDeaf", Value: isDeaf})
		callWithin(f, fn, foreign, func(call ir.Expr) *ir.Call { return Call(GoCall("Outward"), f.Task, manner, f.At, call) })
		return
	}
	if class == facts.GoWaits {
		f.Emit(Do(Method(f.Task, "Depart", f.At)))
	} else if class != facts.GoComputes {
		f.Emit(Do(Method(f.Task, "Outward", f.At)))
	}
	if class != facts.GoWaits {
		guard(f, fn, foreign, func(value ir.Expr) ir.Stmt { return Returns(value) })
		if typed.IsOptional(fn.Result) {
			f.Emit(Returns(values.Zero(f.Unit, fn.Result)))
		}
		return
	}
	callWithin(f, fn, foreign, func(call ir.Expr) *ir.Call { return Method(f.Task, "Wait", call) })
}

// callWithin emits the call as a function literal, which run hands to the runtime.
func callWithin(f *emit.Func, fn *typed.GoFunc, foreign *ir.Call, run func(call ir.Expr) *ir.Call) {
	var result ir.Expr
	if fn.Result != typed.Void {
		result = f.Declare("result", f.GoType(fn.Result))
	}
	f.Emit(Do(run(f.Closure(nil, func() {
		guard(f, fn, foreign, func(value ir.Expr) ir.Stmt { return Assign(result, value) })
	}))))
	if result != nil {
		f.Emit(Returns(result))
	}
}

// guard emits the call itself, and delivers its results as one value, unless Go says that there is none.
func guard(f *emit.Func, fn *typed.GoFunc, foreign *ir.Call, deliver func(ir.Expr) ir.Stmt) {
	if !facts.IsTotal(fn) {
		f.Emit(&ir.Do{Call: Call(GoCall("Guard"), f.At), Deferred: true})
	}
	if facts.MayCallBack(fn) {
		f.Emit(&ir.Do{Call: Method(Call(callback("Begin"), f.Task, f.At), "End"), Deferred: true})
	}
	at := func() ir.Expr { return f.At }
	switch {
	case len(fn.Results) == 0 && fn.Fails:
		f.Emit(Do(Call(GoCall("Check"), foreign, f.At)))
		return
	case len(fn.Results) == 0:
		f.Emit(Do(foreign))
		return
	case len(fn.Results) == 1 && !fn.Fails:
		f.Emit(deliver(FromGo(f, foreign, fn.Results[0], at)))
		return
	}
	var vars []*ir.Var
	values := make([]ir.Expr, len(fn.Results))
	for i, m := range fn.Results {
		vars = append(vars, Variable(emit.Camel(cmp.Or(fn.Object.Signature().Results().At(i).Name(), "r")), nil))
		values[i] = FromGo(f, vars[i], m, at)
	}
	if err := Variable("err", nil); fn.Fails {
		f.Emit(Define(foreign, append(vars, err)...), Do(Call(GoCall("Check"), err, f.At)))
	} else {
		f.Emit(Define(foreign, vars...))
	}
	switch result := fn.Result.(type) {
	case *typed.Optional:
		f.Emit(When(values[1], deliver(emit.Wrap(values[0], result.Elem))))
	case *typed.Class:
		f.Emit(deliver(AddressOf(f.Filled(f.StructType(result), result.Fields, values))))
	default:
		f.Emit(deliver(values[0]))
	}
}
