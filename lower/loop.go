package lower

import (
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// loopState is what the loops of a function have set up for their bodies.
type loopState struct {
	depth int
	// slices holds the items of the lists that cannot be resized in this loop.
	slices map[*typed.Var]ir.Expr
	// rows holds those of the elements of such lists that it indexes in turn.
	rows map[typed.Expr]ir.Expr
	// appenders holds the buffer behind each text that some loop appends to.
	appenders map[*typed.Var]*ir.Var
	buffers   []ir.Stmt // their declarations, which open the function
}

func newLoopState() loopState {
	return loopState{slices: map[*typed.Var]ir.Expr{}, rows: map[typed.Expr]ir.Expr{}, appenders: map[*typed.Var]*ir.Var{}}
}

// loopBody returns what build emits, with break and continue acting on loop.
func (f *function) loopBody(loop *ir.Loop, build func()) []ir.Stmt {
	outer := f.jumps.loop
	f.jumps.loop = loop
	f.loops.depth++
	body := append(f.Capture(f.poll), f.Capture(build)...)
	f.loops.depth--
	f.jumps.loop = outer
	return body
}

// polled returns the value of the call e, and polls after it if it may be slow.
func (f *function) polled(e typed.Expr, call ir.Expr) (value ir.Expr) {
	if f.Source == nil || !f.Facts.Polls(f.Source) || !facts.MayBeSlow(e) {
		return call
	}
	poll := Method(f.Task, "Poll", f.SiteOf(e))
	if e.Type() != typed.Void {
		value = f.Temp("result", call)
	} else {
		f.Drop(call)
	}
	f.Emit(Do(poll))
	return value
}

// poll emits the check that cuts a request off, if one can be running here.
func (f *function) poll() {
	if f.Source != nil && f.Facts.Polls(f.Source) {
		f.Emit(Do(Method(f.Task, "Poll", f.SiteOf(&typed.Place{Span: f.Source.Span, At: f.Source.Span}))))
	}
}

func (f *function) while(s *typed.While) {
	loop := &ir.Loop{}
	cond := f.operand(s.Cond)
	body := f.loopBody(loop, func() { f.block(s.Body, discard) })
	test := func() {
		if f.Emit(cond.setup...); cond.value != GoTrue {
			f.Emit(When(Not(cond.value), &ir.Branch{Loop: loop}))
		}
	}
	loop.Body = f.Capture(func() {
		switch {
		case !s.BodyFirst && len(cond.setup) == 0:
			if cond.value != GoTrue {
				loop.Cond = cond.value
			}
			f.Emit(body...)
		case !s.BodyFirst:
			test()
			f.Emit(body...)
		case !continues(body, loop):
			f.Emit(body...)
			test()
		default:
			again := Variable("again", nil)
			loop.Init, loop.Post = Define(GoFalse, again), Assign(again, GoTrue)
			f.Emit(When(again, f.Capture(test)...))
			f.Emit(body...)
		}
	})
	f.Emit(loop)
}

func continues(body []ir.Stmt, loop *ir.Loop) bool {
	return ir.Contains(&ir.Loop{Body: body}, func(n ir.Node) bool {
		branch, ok := n.(*ir.Branch)
		return ok && branch.Loop == loop && branch.Continue
	})
}

func (f *function) forEach(s *typed.For) {
	loop := &ir.Loop{}
	var fetch []ir.Stmt
	if isRange(s.Source) {
		fetch = f.countUp(loop, s.Value, s.Source.(*typed.BuiltinCall).Args)
	} else if source := f.expr(s.Source); s.Key == nil && f.resizes.keepsLength(f.Source, s.Source, s.Body) {
		if _, isQuery := s.Source.(*typed.Query); isQuery {
			source = f.KeepAs("results", source)
		}
		loop.Range, loop.Vars = Field(source, "Items"), []*ir.Var{Variable("_", nil), f.bind(s.Value)}
	} else {
		// The body may change the container, so each pass looks at it afresh.
		source, i := f.KeepAs("source", source), Variable("i", nil)
		loop.Range, loop.Vars = Method(source, "Len"), []*ir.Var{i}
		if s.Key == nil {
			fetch = append(fetch, Define(Method(source, "At", i, f.SiteOf(s)), f.bind(s.Value)))
		} else {
			fetch = append(fetch, Define(Method(source, "Entry", i, f.SiteOf(s)), f.bind(s.Key), f.bind(s.Value)))
		}
	}
	loop.Body = append(fetch, f.loopBody(loop, func() { f.block(s.Body, discard) })...)
	f.Emit(loop)
}

func isRange(e typed.Expr) bool { return isBuiltin(e, builtin.Range) }

func isBuiltin(e typed.Expr, op builtin.Op) bool {
	c, ok := e.(*typed.BuiltinCall)
	return ok && c.Func.Op == op
}

// countUp makes loop run v over range(bounds), and returns what must open its body.
func (f *function) countUp(loop *ir.Loop, v *typed.Var, bounds []typed.Expr) []ir.Stmt {
	args := f.operands(bounds...)
	if SamePlace(args[0], Integer(0)) {
		loop.Range, loop.Vars = Explicit(args[1]), []*ir.Var{f.bind(v)}
		return nil
	}
	if HasCall(args[0]) && !IsFixed(args[1]) {
		args[0] = f.Temp("start", args[0])
	}
	end, counter := f.KeepAs("end", args[1]), f.bind(v)
	var fetch []ir.Stmt
	if v.Reassigned {
		hidden := Variable("i", nil)
		fetch, counter = append(fetch, Define(hidden, counter)), hidden
	}
	loop.Init, loop.Cond, loop.Post = Define(Explicit(args[0]), counter), Binary(counter, "<", end), Update(counter, "++", nil)
	return fetch
}
