package lower

import (
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	. "wo/lower/shorthand"
)

// The language has no way to ask for a list of some size, so programs push in a loop.
// This file gives such a loop the one allocation that Go's make would.

// pushOf returns the list variable and the value, if s is a push onto a variable.
func pushOf(s typed.Stmt) (*typed.Local, typed.Expr) {
	if s, ok := s.(*typed.ExprStmt); ok && isBuiltin(s.X, builtin.Push) {
		args := s.X.(*typed.BuiltinCall).Args
		if list, ok := args[0].(*typed.Local); ok {
			return list, args[1]
		}
	}
	return nil, nil
}

// fill lowers a loop that only pushes one value again and again, which is how a
// program makes an array, and reports whether s was one.
func (f *function) fill(s *typed.For) bool {
	if !isRange(s.Source) || len(s.Body.Stmts) != 1 {
		return false
	}
	list, value := pushOf(s.Body.Stmts[0])
	if list == nil || !isAtom(value) || typed.Uses(value, s.Value) {
		return false
	}
	bounds := f.operands(s.Source.(*typed.BuiltinCall).Args...)
	f.Emit(Do(Method(f.expr(list), "Fill", f.expr(value), bounds[0], bounds[1], f.SiteOf(s))))
	return true
}

// isAtom reports whether e is a literal, constant or variable.
func isAtom(e typed.Expr) bool {
	switch e.(type) {
	case *typed.IntLit, *typed.FloatLit, *typed.BoolLit, *typed.TextLit, *typed.ConstRef, *typed.Local:
		return true
	}
	return false
}

// expectPushes makes room in the list that each pass of loop pushes onto.
func (f *function) expectPushes(loop typed.Stmt) {
	var body *typed.Block
	var start, end typed.Expr
	switch loop := loop.(type) {
	case *typed.For:
		if body = loop.Body; isRange(loop.Source) {
			bounds := loop.Source.(*typed.BuiltinCall).Args
			start, end = bounds[0], bounds[1]
		}
	case *typed.While:
		if test, ok := loop.Cond.(*typed.Binary); ok && test.Op == typed.Lt && stepsByOne(loop.Body, test.X) {
			body, start, end = loop.Body, test.X, test.Y
		}
	}
	if end == nil {
		return
	}
	list := alwaysPushed(body)
	if list == nil || varying(loop)[list.Var] || f.Facts.Of(body).Has(facts.Jumps) || !isCheap(start) || !isCheap(end) ||
		shrinks(body) {
		return
	}
	passes := f.expr(end)
	if from := f.expr(start); !SamePlace(from, Integer(0)) {
		passes = arithmetic(typed.Sub, passes, from, typed.Int)
	}
	f.Emit(Do(Method(f.expr(list), "Expect", passes)))
}

// alwaysPushed returns a list variable that every way through b pushes onto, or nil.
func alwaysPushed(b *typed.Block) *typed.Local {
	for _, s := range b.Stmts {
		if list, _ := pushOf(s); list != nil {
			return list
		}
		if choice, ok := s.(*typed.If); ok && choice.Else != nil {
			if list, other := alwaysPushed(choice.Then), alwaysPushed(choice.Else); list != nil && other != nil && list.Var == other.Var {
				return list
			}
		}
	}
	return nil
}

// shrinks reports whether b itself takes elements out of a list, as with a queue.
func shrinks(b *typed.Block) bool {
	return typed.Contains(b, func(c *typed.BuiltinCall) bool { return c.Func.Op == builtin.Pop || c.Func.Op == builtin.Shift })
}

// stepsByOne reports whether b ends by adding 1 to the Int variable counter.
func stepsByOne(b *typed.Block, counter typed.Expr) bool {
	i, ok := counter.(*typed.Local)
	if !ok || i.Type() != typed.Int || len(b.Stmts) == 0 {
		return false
	}
	step, ok := b.Stmts[len(b.Stmts)-1].(*typed.Assign)
	if !ok || !typed.Uses(step.Target, i.Var) {
		return false
	}
	sum, ok := step.Value.(*typed.Binary)
	if !ok || sum.Op != typed.Add {
		return false
	}
	by, _ := facts.ConstInt(sum.Y)
	return by == 1
}

// isCheap reports whether the Int e can be evaluated once more without anyone noticing.
func isCheap(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Binary:
		return !facts.NeedsCheck(e) && isCheap(e.X) && isCheap(e.Y)
	case *typed.BuiltinCall:
		return e.Func.Op == builtin.Len && isAtom(e.Args[0])
	}
	return isAtom(e)
}
