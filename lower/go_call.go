package lower

import (
	"cmp"
	"go/constant"
	"go/types"
	"strings"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// Arguments are converted where the call stands. A Go function that cannot panic
// and has one plain result is then called directly. Any other gets a function in
// gocalls.go, which takes Go's parameters and holds the one defer that turns a
// panic into a trap. Only what Go calls back runs under that defer, so elsewhere a bug
// in what we generate stays a panic.

// A blame gives the site for a trap. It is a function, so that a site is
// declared only if something can trap there.
type blame func() ir.Expr

func (f *function) blame(n typed.Node) blame { return func() ir.Expr { return f.siteOf(n) } }

// goExpr lowers the expressions that reach Go.
func (f *function) goExpr(e typed.Expr) ir.Expr {
	switch e := e.(type) {
	case *typed.GoCall:
		return f.goCall(e)
	case *typed.GoName:
		return f.goName(e)
	case *typed.GoField:
		f.hazard |= loads
		return f.fromGoPlace(field(f.goHolder(e), e.Name), e.From, f.blame(e))
	case *typed.GoStore:
		holder := f.prepare(func() ir.Expr { return f.goHolder(e.Target) })
		args := f.sequence(holder, f.prepare(func() ir.Expr { return f.goArgs(e, e.Value)[0] }))
		f.emit(assign(field(args[0], e.Target.Name), args[1]))
		f.hazard |= mutates
		return nil
	}
	return f.goNew(e.(*typed.GoNew))
}

func (f *function) goHolder(e *typed.GoField) ir.Expr {
	return infer(rt("Must"), f.expr(e.X), f.siteOf(e))
}

// goArgs evaluates args in order, and converts them for user.
func (f *function) goArgs(user typed.Node, args ...typed.GoArg) []ir.Expr {
	list := make([]operand, len(args))
	for i, arg := range args {
		if list[i] = (operand{value: ir.Nil}); arg.Value != nil && arg.Constant() == nil {
			list[i] = f.operand(arg.Value)
		}
	}
	values := f.sequence(list...)
	for i := range f.evaluatedAhead(args) {
		values[i] = f.keep(values[i])
	}
	for i, arg := range args {
		if known := arg.Constant(); known != nil {
			values[i] = f.goMember(known)
		} else if arg.Value != nil {
			values[i] = f.toGo(values[i], arg.As, f.blame(user))
		}
	}
	return values
}

// evaluatedAhead returns how many of args go into temporaries, so that none with an
// effect runs after the conversion of another.
func (f *function) evaluatedAhead(args []typed.GoArg) (count int) {
	converts := false
	for i, arg := range args {
		if arg.Value == nil || arg.Constant() != nil {
			continue
		}
		if converts && f.facts.Of(arg.Value) != 0 {
			count = i + 1
		}
		converts = converts || arg.As.Form != typed.GoSame
	}
	return count
}

func (f *function) goNew(e *typed.GoNew) ir.Expr {
	items := make([]ir.Item, len(e.Inits))
	for i, value := range f.goArgs(e, typed.GoArgs(e)...) {
		items[i] = ir.Item{Field: e.Inits[i].Field, Value: value}
	}
	return addressOf(composite(f.spell(e.Type().(*typed.Opaque).Go), items...))
}

func (f *function) goName(e *typed.GoName) ir.Expr {
	name := f.goMember(e.Object)
	known, isConstant := e.Object.(*types.Const)
	if !isConstant {
		value := f.fromGoPlace(name, e.From, f.blame(e))
		if f.hazard |= loads; isFixed(value) { // as it only seems to be
			return f.temp(camel(e.Object.Name()), value)
		}
		return value
	}
	switch e.Type() {
	case typed.Int:
		if n, fits := constant.Int64Val(known.Val()); fits {
			return &ir.Int{Value: n, Spelling: convert(goInt64, name), Typed: true}
		}
		return call(gocall("FromUint"), convert(global("uint64"), name), f.siteOf(e))
	case typed.Float:
		x, _ := constant.Float64Val(known.Val())
		return &ir.Float{Value: x, Spelling: convert(goFloat64, name)}
	case typed.Text:
		return &ir.Text{Value: constant.StringVal(known.Val()), Spelling: name}
	}
	return f.fromGo(name, e.From, f.blame(e))
}

func (f *function) goCall(e *typed.GoCall) ir.Expr {
	defer f.noteEffects(f.facts.Own(e))
	fn, args := e.Func, f.goArgs(e, e.Args...)
	if facts.IsTotal(fn) && len(fn.Results) == 1 && !fn.Fails {
		return f.fromGo(call(f.goMember(fn.Object), args...), fn.Results[0], f.blame(e))
	}
	if fixed := len(fn.Params); fn.Rest != nil {
		if fn.Receiver != nil {
			fixed++
		}
		var rest ir.Expr = ir.Nil
		if len(args) > fixed {
			rest = elements(sliceOf(f.spell(fn.Rest.Go)), args[fixed:])
		}
		args = append(args[:fixed:fixed], rest)
	}
	if facts.NeedsTaskForGo(fn) {
		args = append([]ir.Expr{f.task}, args...)
	}
	return call(f.goWrapper(fn), append(args, f.siteOf(e))...)
}

// goWrapper returns the function of gocalls.go that calls fn, building it at first use.
func (l *lowerer) goWrapper(fn *typed.GoFunc) ir.Expr {
	if l.goWrappers[fn] == nil {
		var owner string
		if fn.Receiver != nil {
			owner = strings.TrimPrefix(typed.GoTypeText(fn.Receiver.Go), "*")
		} else {
			owner = fn.Object.Pkg().Name()
		}
		d := &ir.Func{Name: l.names.globals.Take(camel(owner) + fn.Object.Name())}
		d.Closure = l.newFunction(nil).wrapGo(fn)
		l.goWrappers[fn], l.goCalls = global(d.Name), append(l.goCalls, d)
	}
	return l.goWrappers[fn]
}

func (f *function) wrapGo(fn *typed.GoFunc) *ir.Closure {
	c := &ir.Closure{}
	param := func(name string, t ir.Type) ir.Expr {
		c.Params = append(c.Params, variable(name, t))
		return c.Params[len(c.Params)-1]
	}
	if facts.NeedsTaskForGo(fn) {
		f.task = param("task", taskType)
	}
	foreign := &ir.Call{Spread: fn.Rest != nil}
	if fn.Receiver != nil {
		foreign.Func = field(param("self", f.spell(fn.Receiver.Go)), fn.Object.Name())
	} else {
		foreign.Func = f.goMember(fn.Object)
	}
	for declared := range fn.Object.Signature().Params().Variables() {
		if fn.Context && foreign.Args == nil {
			foreign.Args = append(foreign.Args, method(f.task, "Context"))
		} else {
			foreign.Args = append(foreign.Args, param(camel(cmp.Or(declared.Name(), "arg")), f.spell(declared.Type())))
		}
	}
	f.at = param("at", rt("Site"))
	if fn.Result != typed.Void {
		c.Results = []ir.Type{f.goType(fn.Result)}
	}
	c.Body = f.capture(func() { f.callForeign(fn, foreign) })
	return c
}

// callForeign emits the body of fn's wrapper.
func (f *function) callForeign(fn *typed.GoFunc, foreign *ir.Call) {
	class := facts.ClassOfGo(fn)
	if class == facts.GoWaits {
		f.emit(do(method(f.task, "Depart", f.at)))
	} else if class != facts.GoComputes {
		f.emit(do(method(f.task, "Outward", f.at)))
	}
	switch {
	case class != facts.GoWaits && fn.Result == typed.Void:
		f.guardForeign(fn, foreign, discard)
	case class != facts.GoWaits:
		f.guardForeign(fn, foreign, sink{returns: true})
	default:
		var result sink
		if fn.Result != typed.Void {
			result.target = f.declare("result", f.goType(fn.Result))
		}
		f.emit(do(method(f.task, "Wait", f.closure(nil, func() { f.guardForeign(fn, foreign, result) }))))
		if result.target != nil {
			f.emit(returns(result.target))
		}
	}
}

// guardForeign emits the call itself, and delivers its results as one value.
func (f *function) guardForeign(fn *typed.GoFunc, foreign *ir.Call, to sink) {
	if !facts.IsTotal(fn) {
		f.emit(&ir.Do{Call: call(gocall("Guard"), f.at), Deferred: true})
	}
	if facts.MayCallBack(fn) {
		f.emit(&ir.Do{Call: method(call(callback("Begin"), f.task, f.at), "End"), Deferred: true})
	}
	at := func() ir.Expr { return f.at }
	switch {
	case len(fn.Results) == 0 && fn.Fails:
		f.emit(do(call(gocall("Check"), foreign, f.at)))
		return
	case len(fn.Results) == 0:
		f.emit(do(foreign))
		return
	case len(fn.Results) == 1 && !fn.Fails:
		f.deliver(f.fromGo(foreign, fn.Results[0], at), to)
		return
	}
	var vars []*ir.Var
	values := make([]ir.Expr, len(fn.Results))
	for i, m := range fn.Results {
		vars = append(vars, variable(camel(cmp.Or(fn.Object.Signature().Results().At(i).Name(), "r")), nil))
		values[i] = f.fromGo(vars[i], m, at)
	}
	if err := variable("err", nil); fn.Fails {
		f.emit(define(foreign, append(vars, err)...), do(call(gocall("Check"), err, f.at)))
	} else {
		f.emit(define(foreign, vars...))
	}
	switch result := fn.Result.(type) {
	case *typed.Optional:
		f.emit(&ir.If{
			Cond: values[1],
			Then: f.capture(func() { f.deliver(wrap(values[0], result.Elem), to) }),
		})
		if to.returns {
			f.deliver(f.zero(result), to)
		}
	case *typed.Class:
		f.deliver(addressOf(f.filled(f.structType(result), result.Fields, values)), to)
	default:
		f.deliver(values[0], to)
	}
}

// confined emits the trap for x, of an opaque type, where only nil may be.
func (f *function) confined(x ir.Expr, t *typed.Opaque, at ir.Expr) {
	f.emit(when(binary(x, "!=", ir.Nil), raise(call(gocall("Confined"), text(t.String()), at))))
}
