package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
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
		f.Emit(&ir.Branch{Loop: f.jumps.loop, Continue: kind == continuing})
	case try != nil:
		if kind == returning && value != nil {
			if try.result == nil {
				try.result = Variable("returned", f.GoType(f.Source.Result))
			}
			f.Emit(Assign(try.result, value))
		}
		try.taken[kind] = true
		f.Emit(Returns(RT(jumpNames[kind])))
	case value != nil:
		f.Emit(Returns(value))
	default:
		f.Emit(Returns())
	}
}

func (f *function) try(e *typed.Try, to sink) {
	bodyTo := to
	if to.returns {
		bodyTo = sink{target: f.Declare("result", f.GoType(e.Type()))}
	}

	outer, try := f.jumps, &guarded{}
	f.jumps = jumpScope{guarded: try}
	body := &ir.Closure{Body: f.body(e.Body, bodyTo)}
	f.jumps = outer

	caught := f.bind(e.Err)
	check := When(Binary(caught, "!=", ir.Nil), f.body(e.Catch, to)...)
	if try.taken == (guarded{}).taken {
		check.Init = Define(Call(catcher(e, "Try"), body), caught)
		if len(check.Then) == 0 {
			f.Emit(Do(Call(catcher(e, "Try"), body)))
		} else {
			f.Emit(check)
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
		return Field(ir.CallTable, name)
	}
	return RT(name)
}

func (f *function) tryWithJumps(catch ir.Expr, try *guarded, body *ir.Closure, caught *ir.Var, check *ir.If) {
	body.Results = []ir.Type{RT("Jump")}
	if !ir.Leaves(body.Body) {
		body.Body = append(body.Body, Returns(RT("Fallthrough")))
	}
	var result ir.Expr
	if try.result != nil {
		f.Emit(&ir.Declare{Var: try.result})
		result = try.result
	}
	taken := Variable("jump", nil)
	f.Emit(Define(Call(catch, body), taken, caught))
	for kind, name := range jumpNames {
		if try.taken[kind] {
			f.Emit(When(Binary(taken, "==", RT(name)), f.Capture(func() { f.leave(jump(kind), result) })...))
		}
	}
	f.Emit(check)
}
