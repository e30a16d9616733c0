package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// A try body is a function literal, which Go's own jumps cannot leave. It returns
// which jump it wants, and the code after the call makes it.

type jump int

const (
	breaking jump = iota
	continuing
	returning
)

var jumpNames = [...]string{breaking: "Break", continuing: "Continue", returning: "Return"}

// jumpScope says where jumps go from the code being lowered.
type jumpScope struct {
	loop    *ir.Loop // the innermost one in this function literal, if any
	guarded *guarded // the try body that this function literal is, if any
}

// guarded records how a try body is left.
type guarded struct {
	taken  [len(jumpNames)]bool
	result *ir.Var // holds what the body returns from the function
}

// leave emits a jump. Only a return has a use for value.
func (f *function) leave(kind jump, value ir.Expr) {
	try := f.jumps.guarded
	switch {
	case kind != returning && f.jumps.loop != nil:
		f.emit(&ir.Branch{Loop: f.jumps.loop, Continue: kind == continuing})
	case try != nil:
		if kind == returning && value != nil {
			if try.result == nil {
				try.result = variable("returned", f.goType(f.source.Result))
			}
			f.emit(assign(try.result, value))
		}
		try.taken[kind] = true
		f.emit(returns(rt(jumpNames[kind])))
	case value != nil:
		f.emit(returns(value))
	default:
		f.emit(returns())
	}
}

func (f *function) try(e *typed.Try, to sink) {
	bodyTo := to
	if to.returns {
		bodyTo = sink{target: f.declare("result", f.goType(e.Type()))}
	}

	outer, try := f.jumps, &guarded{}
	f.jumps = jumpScope{guarded: try}
	body := &ir.Closure{Body: f.body(e.Body, bodyTo)}
	f.jumps = outer

	caught := f.bind(e.Err)
	check := when(binary(caught, "!=", ir.Nil), f.body(e.Catch, to)...)
	if try.taken == (guarded{}).taken {
		check.Init = define(call(catcher(e, "Try"), body), caught)
		if len(check.Then) == 0 {
			f.emit(do(call(catcher(e, "Try"), body)))
		} else {
			f.emit(check)
		}
	} else {
		f.tryWithJumps(catcher(e, "TryJump"), try, body, caught, check)
	}
	if to.returns {
		f.deliver(bodyTo.target, to)
	}
}

// catcher returns the runtime's function of that name, in the form that finds the stack if e needs it.
func catcher(e *typed.Try, name string) ir.Expr {
	if facts.ReadsStack(e) {
		return field(ir.CallTable, name)
	}
	return rt(name)
}

func (f *function) tryWithJumps(catch ir.Expr, try *guarded, body *ir.Closure, caught *ir.Var, check *ir.If) {
	body.Results = []ir.Type{rt("Jump")}
	if !ir.Leaves(body.Body) {
		body.Body = append(body.Body, returns(rt("Fallthrough")))
	}
	var result ir.Expr
	if try.result != nil {
		f.emit(&ir.Declare{Var: try.result})
		result = try.result
	}
	taken := variable("jump", nil)
	f.emit(define(call(catch, body), taken, caught))
	for kind, name := range jumpNames {
		if try.taken[kind] {
			f.emit(when(binary(taken, "==", rt(name)), f.capture(func() { f.leave(jump(kind), result) })...))
		}
	}
	f.emit(check)
}
