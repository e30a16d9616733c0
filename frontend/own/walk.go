package own

import (
	"wo/frontend/diag"
	"wo/frontend/typed"
)

// A walker follows functions in evaluation order.
type walker struct {
	diags  *diag.List
	locals map[*typed.Var]*local
	copies map[*typed.Var]*typed.Local // what the checker's own variables were given
	visit  func(typed.Node)            // walk, bound once
	clock  int

	now    state
	slots  int   // how many variables of this function can move
	loops  int   // how many are open
	target *loop // of break and continue
}

// A local is a variable that can be given away.
type local struct {
	*typed.Var
	slot       int // in a moveSet
	declaredAt int
	uses       []use // those inside loops, in order
}

func (w *walker) function(fn *typed.Func) {
	w.now, w.slots = state{reached: true}, 0
	w.declare(fn.Self)
	w.declare(fn.Params...)
	w.walk(fn.Body)
}

// declare starts the lives of vars, any of which may be nil.
func (w *walker) declare(vars ...*typed.Var) {
	for _, v := range vars {
		if v != nil && typed.KindOf(v.Type) == typed.OwnedKind {
			w.locals[v] = &local{Var: v, slot: w.slots, declaredAt: w.tick()}
			w.slots++
		}
	}
}

// walk runs a statement, or reads an expression.
func (w *walker) walk(n typed.Node) {
	switch n := n.(type) {
	case *typed.Local:
		w.use(w.locals[n.Var], n.Span)
	case *typed.Let:
		w.walk(n.Value)
		if w.declare(n.Var); n.Var.Name == "" {
			w.copies[n.Var] = w.variableIn(n.Value)
		}
	case *typed.Assign:
		whole, ok := n.Target.(*typed.Local)
		if !ok {
			w.walk(n.Target)
		}
		if w.walk(n.Value); ok {
			w.refill(w.locals[whole.Var])
		}
	case *typed.Call:
		w.call(n.Args, declaredModes(n.Args, n.Func.Params))
	case *typed.InterfaceCall:
		w.call(n.Args, declaredModes(n.Args, n.Method.Params))
	case *typed.BuiltinCall:
		w.builtinCall(n)
	case *typed.Spawn:
		w.spawn(n)
	default:
		w.control(n)
	}
}

// control walks the nodes that branch or jump, and reads through all others.
func (w *walker) control(n typed.Node) {
	switch n := n.(type) {
	case *typed.Return:
		if n.Value != nil {
			w.walk(n.Value)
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
		w.declare(n.Err)
		w.now = w.branch(n.Body).join(w.branch(n.Catch))
	case *typed.Switch:
		w.switchOnValue(n)
	case *typed.Match:
		w.match(n)
	case *typed.While:
		w.while(n)
	case *typed.For:
		w.forEach(n)
	case *typed.Query:
		w.query(n)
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
	if e.Subject != nil {
		w.walk(e.Subject)
	}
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
		w.declare(arm.Bindings...)
		after.add(w.branch(arm.Body))
	}
	if e.Default != nil {
		after.add(w.branch(e.Default))
	}
	w.now = after.state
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
	lp := w.beginLoop()
	lp.exits.add(w.now)
	w.declare(s.Key, s.Value)
	w.loopBody(lp, s.Body)
	w.endLoop(lp)
}

// query takes all that follows the source for the body of a loop.
func (w *walker) query(e *typed.Query) {
	if e.From.List != nil {
		w.walk(e.From.List)
	}
	lp := w.beginLoop()
	lp.exits.add(w.now)
	w.declare(typed.Declares(e)...)
	typed.EachChild(e, func(clause typed.Node) {
		if clause != e.From.List {
			w.walk(clause)
		}
	})
	w.endLoop(lp)
}
