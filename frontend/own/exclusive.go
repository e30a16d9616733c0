package own

import (
	"wo/frontend/diag"
	"wo/frontend/typed"
)

// writingMethods finds the methods that assign to part of self outside any
// switch or catch arm.
func writingMethods(funcs []*typed.Func) map[*typed.Func]bool {
	writers := map[*typed.Func]bool{}
	for _, fn := range funcs {
		if fn.Self != nil && fn.Body != nil && assignsBelow(fn.Self, fn.Body) {
			writers[fn] = true
		}
	}
	return writers
}

func assignsBelow(self *typed.Var, n typed.Node) (found bool) {
	typed.Inspect(n, func(n typed.Node) bool {
		switch n := n.(type) {
		case *typed.Switch, *typed.Match:
			return false
		case *typed.Try:
			found = found || assignsBelow(self, n.Body)
			return false
		case *typed.Assign:
			root := rootName(n.Target)
			found = found || root != nil && root.Var == self
		}
		return !found
	})
	return found
}

func (w *walker) assign(s *typed.Assign) {
	s.Guards = nil
	typed.EachChild(s.Target, w.visit)
	switch s.Target.(type) {
	case *typed.ColumnRef, *typed.Bad:
		w.walk(s.Value)
		return
	}
	w.give(s.Value)
	target := w.placeOf(s.Target)
	switch {
	case target.root == nil:
	case target.isWhole():
		w.rebind(target)
	default:
		target.root.exempt(w.tick())
		s.Guards = w.write(target, holderOf(s.Target).Type(), 0)
	}
}

// rebind assigns a whole local. That changes no object, so it concerns only the
// loans that were taken through the local.
func (w *walker) rebind(p place) {
	w.refill(p.root)
	if !isOwned(p.root.Type) {
		return
	}
	for loan := range p.root.stands.near() {
		if p.root.parent == nil || loan.parent == p.root {
			w.refuseWrite(p, loan)
			return
		}
	}
}

// exempt frees the access at this time from the loans of l and of the aliases it came from.
func (l *local) exempt(time int) {
	for ; l != nil && l.exemptAt != time; l = l.parent {
		l.exemptAt = time
	}
}

// write checks a write to p against the live loans that are not exempt just
// now. It returns the tests needed on the written object, which is that operand.
func (w *walker) write(p place, object typed.Type, operand int) (guards []typed.Guard) {
	if p.root.stands.root.loans == nil {
		return nil
	}
	written := p.resolve()
	for loan := range written.near() {
		if loan.exemptAt == w.clock {
			continue
		}
		switch compare(written, loan.stands) {
		case overlapping:
			w.refuseWrite(p, loan)
			return nil
		case undecided:
			if canBeSame(loan.Type, object) {
				guards = append(guards, typed.Guard{
					A: typed.GuardSide{Alias: loan.Var}, B: typed.GuardSide{Operand: operand}, Exclusive: true,
				})
			}
		}
	}
	return guards
}

func (w *walker) refuseWrite(p place, loan *local) {
	w.diags.Report(diag.WriteDuringLoan, p.at, "%s cannot be changed while `%s` borrows from it; change it through `%[2]s`, or after that block",
		p, loan.Name).Relate(loan.Span, "borrowed here")
}

func canBeSame(a, b typed.Type) bool { return typed.Identical(typed.Plain(a), typed.Plain(b)) }

// An operand is a receiver or argument that is a place of owned type.
type operand struct {
	place
	index int
	mode  typed.Mode
}

func (o operand) moves() bool { return o.mode == typed.Take && o.isWholeOwner() }

func (o operand) isExclusive() bool { return o.mode == typed.Mut || o.moves() }

// operands reads args, of which the first skip have no entry in params. None of
// the result is a write.
func (w *walker) operands(args []typed.Expr, params []*typed.Var, skip int) (owned []operand) {
	for i, arg := range args {
		w.walk(arg)
		if p := w.ownedPlace(arg); p.root != nil {
			o := operand{place: p, index: i}
			if i >= skip && params[i-skip].Mode == typed.Take {
				o.mode = typed.Take
			}
			owned = append(owned, o)
		}
	}
	return owned
}

func (w *walker) operandsOfCall(e *typed.Call) []operand {
	receivers := len(e.Args) - len(e.Func.Params)
	owned := w.operands(e.Args, e.Func.Params, receivers)
	for i, o := range owned {
		if o.index < receivers && w.writers[e.Func] ||
			o.index >= receivers && e.Func.Params[o.index-receivers].Mode == typed.Mut && !e.Qualified {
			owned[i].mode = typed.Mut
		}
	}
	return owned
}

// call checks the operands of a call against each other and the live loans,
// performs its moves, and returns the tests that it needs.
func (w *walker) call(operands []operand) (guards []typed.Guard) {
	time := w.tick()
	for _, o := range operands {
		o.root.exempt(time)
	}
	for i, later := range operands {
		for _, earlier := range operands[:i] {
			if w.checkPair(earlier, later) && canBeSame(earlier.expr.Type(), later.expr.Type()) {
				guards = append(guards, typed.Guard{
					A: typed.GuardSide{Operand: earlier.index}, B: typed.GuardSide{Operand: later.index},
					Exclusive: later.isExclusive(),
				})
			}
		}
		if later.mode == typed.Mut {
			guards = append(guards, w.write(later.place, later.expr.Type(), later.index)...)
		}
	}
	for _, o := range operands {
		if o.mode == typed.Take {
			w.sink(o.place)
		}
	}
	return guards
}

// checkPair reports a conflict between two operands. It returns true if only
// the running program can tell whether there is one.
func (w *walker) checkPair(earlier, later operand) (needsTest bool) {
	if !earlier.isExclusive() && !later.isExclusive() || earlier.root.stands.root != later.root.stands.root {
		return false
	}
	a, b := earlier.resolve(), later.resolve()
	if r := compare(a, b); r != overlapping {
		return r == undecided
	}
	switch {
	case earlier.root.role == alias && len(b.steps) < len(a.steps), later.root.role == alias && len(a.steps) < len(b.steps):
		// An alias may be passed along with something that holds it.
	case earlier.moves() && later.moves():
		// The second move is reported as a use of what the first gave away.
	case earlier.moves():
		w.refuseMove(earlier, later)
	case later.moves():
		w.refuseMove(later, earlier)
	default:
		w.diags.Report(diag.WriteDuringLoan, later.at,
			"%s overlaps %s, and this call changes one of them; pass separate values", later, earlier).
			Relate(earlier.at, "also passed here")
	}
	return false
}

func (w *walker) refuseMove(moved, other operand) {
	w.diags.Report(diag.MoveDuringLoan, moved.at, "%s cannot be given away by a call that is also passed %s; pass separate values", moved, other).
		Relate(other.at, "also passed here")
}
