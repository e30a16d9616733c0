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
	body := f.capture(build)
	f.loops.depth--
	f.jumps.loop = outer
	return body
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
	if c, ok := s.Source.(*typed.BuiltinCall); ok && c.Func.Op == builtin.Range {
		fetch = f.countUp(loop, s.Value, c.Args)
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

// withSlices lowers a loop after loading the items of the lists that it indexes
// and cannot resize. Go would otherwise load them again after every store.
func (f *function) withSlices(loop typed.Stmt, lower func()) {
	var loaded []*typed.Var
	for _, list := range indexedInvariants(loop) {
		if f.loops.slices[list.Var] == nil && f.resizes.keepsLength(f.source, list, loop) {
			f.loops.slices[list.Var] = f.temp(camel(list.Var.Name)+"Items", field(f.vars[list.Var], "Items"))
			loaded = append(loaded, list.Var)
		}
	}
	lower()
	for _, v := range loaded {
		delete(f.loops.slices, v)
	}
}

// indexedInvariants lists the list variables that loop indexes, and that hold
// one list from before it starts until it ends.
func indexedInvariants(loop typed.Stmt) (lists []*typed.Local) {
	var indexed []*typed.Local
	varies := map[*typed.Var]bool{}
	typed.Inspect(loop, func(n typed.Node) bool {
		for _, v := range typed.Declares(n) {
			varies[v] = true
		}
		switch n := n.(type) {
		case *typed.Assign:
			if local, ok := n.Target.(*typed.Local); ok {
				varies[local.Var] = true
			}
		case *typed.Index:
			_, isList := n.X.Type().(*typed.List)
			if local, ok := n.X.(*typed.Local); ok && isList {
				indexed = append(indexed, local)
			}
		}
		return true
	})
	for _, local := range indexed {
		if !varies[local.Var] {
			lists, varies[local.Var] = append(lists, local), true
		}
	}
	return lists
}

// itemsOf returns the slice that stands for list in this loop, if there is one.
func (f *function) itemsOf(list typed.Expr) ir.Expr {
	return lookupLocal(f.loops.slices, list)
}

func (f *function) element(list typed.Expr, lowered, i, at ir.Expr) ir.Expr {
	if items := f.itemsOf(list); items != nil {
		return call(rt("At"), items, i, at)
	}
	return method(lowered, "At", i, at)
}

func (f *function) setElement(list typed.Expr, lowered, i, value, at ir.Expr) {
	if items := f.itemsOf(list); items != nil {
		f.emit(do(call(rt("Set"), items, i, value, at)))
	} else {
		f.emit(do(method(lowered, "Set", i, value, at)))
	}
}

// appendInLoop lowers `s = s .. t` inside a loop through a growing buffer, and
// reports whether the assignment was one.
func (f *function) appendInLoop(target *typed.Local, value typed.Expr) bool {
	joined, ok := value.(*typed.Concat)
	if !ok || f.source == nil || f.loops.depth == 0 || len(joined.Parts) < 2 {
		return false
	}
	if first, ok := joined.Parts[0].(*typed.Local); !ok || first.Var != target.Var {
		return false
	}
	buffer := f.loops.appenders[target.Var]
	if buffer == nil {
		buffer = variable(camel(target.Var.Name)+"Buffer", rt("Appender"))
		f.loops.appenders[target.Var] = buffer
		f.loops.buffers = append(f.loops.buffers, &ir.Declare{Var: buffer})
	}
	parts := f.operands(flatten(joined)...)
	f.emit(assign(f.vars[target.Var], method(buffer, "Append", parts...)))
	return true
}

// flatten lists the parts of a Concat, and those of the literals with holes in it.
func flatten(joined *typed.Concat) (parts []typed.Expr) {
	for _, part := range joined.Parts {
		if inner, ok := part.(*typed.Concat); ok {
			parts = append(parts, flatten(inner)...)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}
