package own

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// A walker follows functions in evaluation order.
type walker struct {
	*findings
	writers map[*typed.Func]bool
	locals  map[*typed.Var]*local
	visit   func(typed.Node) // walk, bound once
	clock   int

	fn     *typed.Func
	now    state
	slots  int      // how many owners of fn can move
	lent   []*local // the aliases with live loans, oldest first
	loops  int      // how many are open
	target *loop    // of break and continue
}

func (w *walker) function(fn *typed.Func) {
	w.fn, w.now, w.slots = fn, state{reached: true}, 0
	if fn.Self != nil {
		w.declareParameter(fn.Self)
	}
	for _, param := range fn.Params {
		w.declareParameter(param)
	}
	w.walk(fn.Body)
}

// walk runs a statement, or reads an expression.
func (w *walker) walk(n typed.Node) {
	switch n := n.(type) {
	case *typed.Local:
		if isOwned(n.Var.Type) {
			w.use(w.locals[n.Var], n.Span)
		}
	case *typed.Block:
		keep := len(w.lent)
		typed.EachChild(n, w.visit)
		w.endLoans(keep)
	case *typed.Let:
		w.let(n)
	case *typed.Assign:
		w.assign(n)
	case *typed.Call:
		n.Guards = w.call(w.operandsOfCall(n))
	case *typed.InterfaceCall:
		w.call(w.operands(n.Args, n.Method.Params, 1))
	case *typed.BuiltinCall:
		w.builtinCall(n)
	case *typed.New:
		w.construct(n)
	case *typed.NewList:
		for _, elem := range n.Elems {
			w.give(elem)
		}
	case *typed.NewVariant:
		w.readThenGive(n.Args, 0)
	case *typed.Spawn:
		w.walk(n.State)
		w.crossings = append(w.crossings, n)
	default:
		w.control(n)
	}
}

// give evaluates e into a sink.
func (w *walker) give(e typed.Expr) {
	w.walk(e)
	w.sink(w.ownedPlace(e))
}

// readThenGive reads all args, and then hands over those from first on.
func (w *walker) readThenGive(args []typed.Expr, first int) {
	for _, arg := range args {
		w.walk(arg)
	}
	for _, arg := range args[first:] {
		w.sink(w.ownedPlace(arg))
	}
}

func (w *walker) construct(e *typed.New) {
	for _, init := range e.Inits {
		if isProjection := e.Class.Name == ""; isProjection {
			w.walk(init.Value)
		} else {
			w.give(init.Value)
		}
	}
}

func (w *walker) builtinCall(e *typed.BuiltinCall) {
	firstSink := len(e.Args)
	switch e.Func.Op {
	case builtin.Push, builtin.Set, builtin.Send, builtin.Call:
		firstSink = 1
	case builtin.Monitor, builtin.After:
		firstSink = 2
	}
	w.readThenGive(e.Args, firstSink)
	switch e.Func.Op {
	case builtin.Call:
		w.crossings = append(w.crossings, e)
	case builtin.Fail:
		w.now = state{}
	}
}

// control walks the nodes that branch or jump, and reads through all others.
func (w *walker) control(n typed.Node) {
	switch n := n.(type) {
	case *typed.Return:
		if n.Value != nil {
			w.give(n.Value)
		}
		w.now = state{}
	case *typed.Break:
		if lp := w.target; lp != nil {
			lp.exits.add(w.now)
			lp.hasBreak = true
		}
		w.now = state{}
	case *typed.Continue:
		if lp := w.target; lp != nil {
			lp.continues.add(w.now)
		}
		w.now = state{}
	case *typed.Binary:
		w.walk(n.X)
		skipped := w.now
		w.walk(n.Y)
		if n.Op == typed.And || n.Op == typed.Or {
			w.now = w.now.join(skipped)
		}
	case *typed.If:
		w.walk(n.Cond)
		w.now = w.branch(n.Then).join(w.branch(n.Else))
	case *typed.Try:
		w.declare(n.Err, owner)
		w.now = w.branch(n.Body).join(w.branch(n.Catch))
	case *typed.Switch:
		w.switchOnValue(n)
	case *typed.Match:
		w.match(n)
	case *typed.While:
		w.while(n)
	case *typed.For:
		w.forEach(n)
	default:
		typed.EachChild(n, w.visit)
	}
}

// branch returns the state after b, which may be nil, and leaves the current one as it is.
func (w *walker) branch(b *typed.Block) state {
	before := w.now
	if b != nil {
		w.walk(b)
	}
	after := w.now
	w.now = before
	return after
}

func (w *walker) switchOnValue(e *typed.Switch) {
	w.walk(e.Subject)
	var after meeting
	for _, c := range e.Cases {
		for _, test := range c.Tests {
			w.walk(test)
		}
		after.add(w.branch(c.Body))
	}
	after.add(w.branch(e.Default))
	w.now = after.state
}

func (w *walker) match(e *typed.Match) {
	w.walk(e.Subject)
	var after meeting
	for _, arm := range e.Arms {
		keep := len(w.lent)
		for i, name := range arm.Bindings {
			w.declarePart(name, e.Subject, payloadStep(arm, i))
		}
		after.add(w.branch(arm.Body))
		w.endLoans(keep)
	}
	if e.Default != nil {
		after.add(w.branch(e.Default))
	}
	w.now = after.state
}

// payloadStep leads from a subject to what an arm's binding i names.
func payloadStep(arm *typed.Arm, i int) step {
	if len(arm.Variants) == 0 || i >= len(arm.Variants[0].Fields) {
		return step{kind: anyIndex}
	}
	return step{kind: field, name: arm.Variants[0].Fields[i].Name}
}

func (w *walker) while(s *typed.While) {
	lp := w.beginLoop()
	if s.BodyFirst {
		w.loopBody(lp, s.Body)
	}
	w.walk(s.Cond)
	lp.exits.add(w.now)
	if !s.BodyFirst {
		w.loopBody(lp, s.Body)
	}
	w.endLoop(lp)
	if always, ok := s.Cond.(*typed.BoolLit); ok && always.Value && !s.BodyFirst && !lp.hasBreak {
		w.now = state{}
	}
}

func (w *walker) forEach(s *typed.For) {
	w.walk(s.Source)
	keep, lp := len(w.lent), w.beginLoop()
	lp.exits.add(w.now)
	w.declarePart(s.Key, s.Source)
	w.declarePart(s.Value, s.Source)
	w.loopBody(lp, s.Body)
	w.endLoans(keep)
	w.endLoop(lp)
}
