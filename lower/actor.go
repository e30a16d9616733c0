package lower

import (
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

func (f *function) spawn(e *typed.Spawn) ir.Expr {
	state := f.Temp("state", f.crossing(e.State, f.expr(e.State), e))
	msg, reply := Variable("msg", f.GoType(e.Receive.Params[0].Type)), e.Receive.Result
	if reply == typed.Void {
		return Call(RT("SpawnSilent"), f.Task, f.Entered(nil, func(g *emit.Func) {
			g.Drop(g.Invoke(e.Receive, []ir.Expr{state, msg}))
		}, msg))
	}
	return Call(RT("Spawn"), f.Task, f.Entered(f.GoType(reply), func(g *emit.Func) {
		g.Source = e.Receive
		g.Emit(Returns(values.CopyAcross(g, g.Invoke(e.Receive, []ir.Expr{state, msg}), reply, e.Receive.Span)))
	}, msg))
}

var messageFuncs = map[builtin.Op]string{
	builtin.Send: "Send", builtin.Call: "Call", builtin.Monitor: "Monitor", builtin.After: "After",
}

// message lowers a builtin whose last argument goes to another actor.
func (f *function) message(e *typed.BuiltinCall) ir.Expr {
	last := len(e.Args) - 1
	args := f.operands(e.Args...)
	args[last] = Explicit(f.crossing(e.Args[last], args[last], e))

	fn := RT(messageFuncs[e.Func.Op])
	if e.Func.Op == builtin.Call {
		fn = RT("Call", f.GoType(e.Type()))
	}
	return Call(fn, f.withTraits(e, args)...)
}

// crossing copies value, which e gave, unless the sender cannot have kept any of it.
func (f *function) crossing(e typed.Expr, value ir.Expr, user typed.Node) ir.Expr {
	if isUnshared(e) {
		return value
	}
	return values.CopyAcross(f.Func, value, e.Type(), user.Where().At)
}

func isUnshared(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Zero, *typed.TextLit, *typed.ConstRef:
		return true
	case *typed.Call:
		if e.Func.Kind == typed.Default { // it can see nothing that exists already
			return true
		}
	case *typed.New, *typed.NewVariant, *typed.NewList, *typed.NewMap, *typed.Convert:
		unshared := true
		typed.EachChild(e, func(part typed.Node) { unshared = unshared && isUnshared(part.(typed.Expr)) })
		if unshared {
			return true
		}
	}
	return !facts.Copied(e.Type())
}
