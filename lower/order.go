package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

// The language evaluates strictly left to right. Go promises that only among
// calls: it may read a field or variable before or after a call beside it. And
// a statement that an operand needs runs ahead of the whole expression. Either
// way the cure is to put the earlier operands in temporaries.

// hazard is what an operand does that can make its turn matter.
type hazard uint8

const (
	loads   hazard = 1 << iota // reads a field
	mutates                    // calls something that may change one
	assigns                    // assigns a variable
)

// An operand is a lowered expression whose statements have not been emitted yet.
type operand struct {
	setup  []ir.Stmt
	value  ir.Expr
	hazard hazard
}

// prepare runs lower, holding back what it emits.
func (f *function) prepare(lower func() ir.Expr) (o operand) {
	outer := f.hazard
	f.hazard = 0
	o.setup = f.Capture(func() { o.value = lower() })
	o.hazard = f.hazard
	f.hazard |= outer
	return o
}

func (f *function) operand(e typed.Expr) operand {
	return f.prepare(func() ir.Expr { return f.expr(e) })
}

// operands lowers exprs to values that Go will evaluate in order.
func (f *function) operands(exprs ...typed.Expr) []ir.Expr {
	return f.sequence(f.prepareAll(exprs)...)
}

func (f *function) prepareAll(exprs []typed.Expr) []operand {
	list := make([]operand, len(exprs))
	for i, e := range exprs {
		list[i] = f.operand(e)
	}
	return list
}

// sequence emits the operands' statements and returns their values.
func (f *function) sequence(list ...operand) []ir.Expr {
	early, laterHazard := 0, make([]hazard, len(list)+1)
	for i := len(list) - 1; i >= 0; i-- {
		own, later := list[i].hazard, laterHazard[i+1]
		laterHazard[i] = own | later
		if len(list[i].setup) > 0 {
			early = max(early, i)
		}
		if own&loads != 0 && later&mutates != 0 || own&mutates != 0 && later&loads != 0 {
			early = max(early, i+1)
		}
	}
	values := make([]ir.Expr, len(list))
	for i, o := range list {
		f.Emit(o.setup...)
		values[i] = o.value
		_, isVar := o.value.(*ir.Var)
		if i < early && (!isVar || laterHazard[i+1]&assigns != 0) {
			values[i] = f.Keep(o.value)
		}
	}
	return values
}
