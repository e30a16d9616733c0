package vm

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
)

func (c *compiler) call(dst reg, e *typed.Call) {
	if v, ok := constantDefault(e.Func); ok {
		c.into(dst, v)
		return
	}
	in := c.emit(opCall, dst, c.frame(e.Args), 0)
	in.k, in.detail = c.depthMask(e.Func), c.blame(e)
	in.callee = c.functions[e.Func]
}

func (c *compiler) depthMask(callee facts.Callee) int64 {
	return -rt.BoolToInt(c.facts.Deepens(c.fn, callee))
}

// constantDefault returns the value of a field's default, if that needs no call.
func constantDefault(fn *typed.Func) (typed.Expr, bool) {
	if fn.Kind != typed.Default {
		return nil, false
	}
	result := fn.Body.Stmts[0].(*typed.Return).Value
	_, ok := constant(result)
	return result, ok
}

func (c *compiler) interfaceCall(dst reg, e *typed.InterfaceCall) {
	in := c.emit(opInvoke, dst, c.frame(e.Args), 0)
	in.k, in.detail = c.depthMask(e.Method), c.blame(e)
	in.methods, in.note = c.dispatch(e.Method), e.Method.Name
}

// frame evaluates the arguments of a call after room for its link, which it returns.
func (c *compiler) frame(args []typed.Expr) reg {
	first := c.reserve(1)
	c.window(args...)
	return first
}

// builtinArgs evaluates the arguments of a plain builtin into a row of registers.
func (c *compiler) builtinArgs(e *typed.BuiltinCall) reg {
	first := c.top
	for i, arg := range e.Args {
		if r := c.window(arg); e.Func.Params[i] == builtin.Callback {
			c.native(r, "callback", c.callbackOf(arg.Type().(*typed.Interface).Methods[0]), r, 1, e)
		}
	}
	return first
}

// callbackOf returns the native that makes an [rt.Callback] of an interface value.
func (p *Program) callbackOf(method *typed.Signature) native {
	methods := p.dispatch(method)
	return func(_ *rt.Task, a []value, at rt.Site) value {
		self := a[0]
		callee := methods.choose(&self)
		return ofPointer(new(rt.Callback(func(t *rt.Task, event int64) { callee.call(t, 0, at, self, ofInt(event)) })))
	}
}

func (c *compiler) spawn(dst reg, e *typed.Spawn) {
	receive, replied := c.functions[e.Receive], siteOf(e.Receive.Span, e.Receive)
	copyState, copyReply := c.acrossCopier(e.State.Type()), c.acrossCopier(e.Receive.Result)
	c.apply(dst, "spawn", func(t *rt.Task, a []value, at rt.Site) value {
		state := copyState(a[0], at)
		return ofPointer(rt.Spawn(t, func(t *rt.Task, msg any) value {
			return copyReply(receive.call(t, 0, at, state, ofMessage(msg)), replied)
		}))
	}, e, e.State)
}

// ofMessage takes in a message, which comes from the program or from the runtime.
func ofMessage(msg any) value {
	switch msg := msg.(type) {
	case untagged:
		return msg.value()
	case *rt.Signal:
		return ofSignal(msg)
	}
	return msg.(value)
}

// sender returns what makes a message of the value of e.
func (p *Program) sender(e typed.Expr) func(value, rt.Site) any {
	if _, isNew := e.(*typed.New); isNew && !slices.ContainsFunc(typed.Parts(e.Type()), facts.Copied) { // nothing else can reach it
		return func(v value, _ rt.Site) any { return v.boxed() }
	}
	copied := p.acrossCopier(e.Type())
	return func(v value, at rt.Site) any { return copied(v, at).boxed() }
}

// message compiles a builtin whose last argument goes to an actor.
func (c *compiler) message(dst reg, e *typed.BuiltinCall) {
	copied := c.sender(e.Args[len(e.Args)-1])
	var fn native
	switch e.Func.Op {
	case builtin.Call:
		fn = func(t *rt.Task, a []value, at rt.Site) value {
			return rt.Call[value](t, a[0].actor(), copied(a[1], at), at)
		}
	case builtin.Send:
		fn = procedure(func(t *rt.Task, a []value, at rt.Site) { rt.Send(t, a[0].actor(), copied(a[1], at), at) })
	case builtin.Monitor:
		fn = procedure(func(t *rt.Task, a []value, at rt.Site) {
			rt.Monitor(t, a[0].actor(), a[1].actor(), copied(a[2], at), at)
		})
	case builtin.After:
		fn = procedure(func(t *rt.Task, a []value, at rt.Site) { rt.After(t, a[0].int(), a[1].actor(), copied(a[2], at), at) })
	}
	c.native(dst, e.Func.String(), fn, c.window(e.Args...), len(e.Args), e)
}

// procedure makes a native of a function with no result.
func procedure(fn func(t *rt.Task, args []value, at rt.Site)) native {
	return func(t *rt.Task, args []value, at rt.Site) value {
		fn(t, args, at)
		return value{}
	}
}
