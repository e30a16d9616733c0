package lower

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// loopState is what the loops of a function have set up for their bodies.
type loopState struct {
	depth int
	// slices holds the items of the lists that cannot be resized in this loop.
	slices map[*typed.Var]ir.Expr
	// appenders holds the buffer behind each text that some loop appends to.
	appenders map[*typed.Var]*ir.Var
	buffers   []ir.Stmt // their declarations, which open the function
}

func newLoopState() loopState {
	return loopState{slices: map[*typed.Var]ir.Expr{}, appenders: map[*typed.Var]*ir.Var{}}
}

// loopBody returns what build emits, with break and continue acting on loop.
func (f *function) loopBody(loop *ir.Loop, build func()) []ir.Stmt {
	outer := f.jumps.loop
	f.jumps.loop = loop
	f.loops.depth++
	body := append(f.capture(f.poll), f.capture(build)...)
	f.loops.depth--
	f.jumps.loop = outer
	return body
}

// poll emits the check that cuts a request off, if one can be running here.
func (f *function) poll() {
	if f.source != nil && f.facts.Polls(f.source) {
		f.emit(do(method(f.task, "Poll", f.siteOf(&typed.Place{Span: f.source.Span, At: f.source.Span}))))
	}
}

func (f *function) while(s *typed.While) {
	loop := &ir.Loop{}
	cond := f.operand(s.Cond)
	body := f.loopBody(loop, func() { f.block(s.Body, discard) })
	test := func() {
		if f.emit(cond.setup...); cond.value != goTrue {
			f.emit(when(not(cond.value), &ir.Branch{Loop: loop}))
		}
	}
	loop.Body = f.capture(func() {
		switch {
		case !s.BodyFirst && len(cond.setup) == 0:
			if cond.value != goTrue {
				loop.Cond = cond.value
			}
			f.emit(body...)
		case !s.BodyFirst:
			test()
			f.emit(body...)
		case !continues(body, loop):
			f.emit(body...)
			test()
		default:
			again := variable("again", nil)
			loop.Init, loop.Post = define(goFalse, again), assign(again, goTrue)
			f.emit(when(again, f.capture(test)...))
			f.emit(body...)
		}
	})
	f.emit(loop)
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
	} else if source := f.expr(s.Source); s.Key == nil && f.resizes.keepsLength(f.source, s.Source, s.Body) {
		if _, isQuery := s.Source.(*typed.Query); isQuery {
			source = f.keepAs("results", source)
		}
		loop.Range, loop.Vars = field(source, "Items"), []*ir.Var{variable("_", nil), f.bind(s.Value)}
	} else {
		// The body may change the container, so each pass looks at it afresh.
		source, i := f.keepAs("source", source), variable("i", nil)
		loop.Range, loop.Vars = method(source, "Len"), []*ir.Var{i}
		if s.Key == nil {
			fetch = append(fetch, define(method(source, "At", i, f.siteOf(s)), f.bind(s.Value)))
		} else {
			fetch = append(fetch, define(method(source, "Entry", i, f.siteOf(s)), f.bind(s.Key), f.bind(s.Value)))
		}
	}
	loop.Body = append(fetch, f.loopBody(loop, func() { f.block(s.Body, discard) })...)
	f.emit(loop)
}

func isRange(e typed.Expr) bool { return isBuiltin(e, builtin.Range) }

func isBuiltin(e typed.Expr, op builtin.Op) bool {
	c, ok := e.(*typed.BuiltinCall)
	return ok && c.Func.Op == op
}

// countUp makes loop run v over range(bounds), and returns what must open its body.
func (f *function) countUp(loop *ir.Loop, v *typed.Var, bounds []typed.Expr) []ir.Stmt {
	args := f.operands(bounds...)
	if samePlace(args[0], integer(0)) {
		loop.Range, loop.Vars = explicit(args[1]), []*ir.Var{f.bind(v)}
		return nil
	}
	if hasCall(args[0]) && !isFixed(args[1]) {
		args[0] = f.temp("start", args[0])
	}
	end, counter := f.keepAs("end", args[1]), f.bind(v)
	var fetch []ir.Stmt
	if v.Reassigned {
		hidden := variable("i", nil)
		fetch, counter = append(fetch, define(hidden, counter)), hidden
	}
	loop.Init, loop.Cond, loop.Post = define(explicit(args[0]), counter), binary(counter, "<", end), update(counter, "++", nil)
	return fetch
}

// forItems emits a loop over a list that body does not change.
func (f *function) forItems(list ir.Expr, body func(i, item ir.Expr)) {
	f.forRange(field(list, "Items"), variable("i", nil), variable("item", nil), body)
}

// forEntries is forItems for a map.
func (f *function) forEntries(m ir.Expr, body func(key, value ir.Expr)) {
	f.forRange(method(m, "All"), variable("key", nil), variable("value", nil), body)
}

func (f *function) forRange(over ir.Expr, key, value *ir.Var, body func(key, value ir.Expr)) {
	f.emit(&ir.Loop{Range: over, Vars: []*ir.Var{key, value}, Body: f.capture(func() { body(key, value) })})
}
