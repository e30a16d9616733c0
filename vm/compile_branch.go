package vm

import (
	"math"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
)

// truth makes a Bool of a condition.
func (c *compiler) truth(dst reg, cond typed.Expr) {
	untrue, end := c.newLabel(), c.newLabel()
	c.branch(cond, false, untrue)
	c.emitK(opConst, dst, 0, 1)
	c.jump(end)
	c.place(untrue)
	c.emitK(opConst, dst, 0, 0)
	c.place(end)
}

// branch jumps to a label if cond has the truth when, and otherwise goes on.
func (c *compiler) branch(cond typed.Expr, when bool, to label) {
	defer c.release(c.top)
	switch e := cond.(type) {
	case *typed.BoolLit:
		if e.Value == when {
			c.jump(to)
		}
	case *typed.Unary:
		c.branch(e.X, !when, to)
	case *typed.IsNil:
		c.jumpIf(either(when != e.Negated, opIfNil, opIfSome), c.operand(e.X), 0, to)
	case *typed.Binary:
		switch e.Op {
		case typed.And, typed.Or:
			c.logical(e, when, to)
		case typed.Eq, typed.Ne:
			c.equality(e, when == (e.Op == typed.Eq), to)
		default:
			c.ordering(e, when, to)
		}
	default:
		c.branchOn(c.operand(e), when, to)
	}
}

// branchOn is branch for a Bool in a register.
func (c *compiler) branchOn(r reg, when bool, to label) {
	c.jumpIf(either(when, opIfUnequalK, opIfEqualK), r, 0, to)
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func (c *compiler) logical(e *typed.Binary, when bool, to label) {
	decisive, skip := e.Op == typed.Or, c.newLabel()
	c.branch(e.X, decisive, either(when == decisive, to, skip))
	c.branch(e.Y, when, to)
	c.place(skip)
}

// equality jumps if the operands' being equal has the truth when.
func (c *compiler) equality(e *typed.Binary, when bool, to label) {
	t := e.X.Type()
	f, plain := formOf(t), !typed.IsOptional(t)
	_, isOpaque := typed.Plain(t).(*typed.Opaque)
	k, isConstant := constant(e.Y)
	switch {
	case f == wordForm && plain && isConstant:
		c.jumpIf(either(when, opIfEqualK, opIfUnequalK), c.operand(e.X), 0, to).k = k.n
	case f == wordForm || f == referenceForm && !facts.ByContent(t) && !isOpaque:
		c.jumpIf(either(when, opIfSame, opIfDiffer), c.operand(e.X), c.operand(e.Y), to)
	case f != referenceForm && plain:
		op := either(f == floatForm, opIfEqualFloat, opIfEqualText)
		c.jumpIf(op, c.operand(e.X), c.operand(e.Y), to).k = rt.BoolToInt(when)
	default:
		same, equal := c.reserve(1), equalityOf(t)
		c.apply(same, "equal", func(_ *rt.Task, a []value, _ rt.Site) value { return ofBool(equal(a[0], a[1])) }, e, e.X, e.Y)
		c.branchOn(same, when, to)
	}
}

func (c *compiler) ordering(e *typed.Binary, when bool, to label) {
	t, x := e.X.Type(), c.operand(e.X)
	strict, upward := e.Op == typed.Lt || e.Op == typed.Gt, e.Op == typed.Lt || e.Op == typed.Le
	f := formOf(t)
	if f != floatForm && !when { // with no NaN, the opposite of x < y is x >= y
		strict, upward = !strict, !upward
	}
	k, isConstant := constant(e.Y)
	if isConstant && f == wordForm && !typed.IsOptional(t) && k.n != math.MinInt64 && k.n != math.MaxInt64 {
		if strict {
			k.n += either[int64](upward, -1, 1)
		}
		c.jumpIf(either(upward, opIfAtMostK, opIfAtLeastK), x, 0, to).k = k.n
		return
	}
	y, skip := c.operand(e.Y), c.newLabel()
	if typed.IsOptional(t) {
		c.jumpIf(opIfNil, x, 0, either(when, skip, to))
		c.jumpIf(opIfNil, y, 0, either(when, skip, to))
	}
	if !upward {
		x, y = y, x
	}
	switch {
	case f == floatForm:
		c.jumpIf(either(strict, opIfLessFloat, opIfUpToFloat), x, y, to).k = rt.BoolToInt(when)
	case f == wordForm:
		c.jumpIf(either(strict, opIfLess, opIfAtMost), x, y, to)
	case strict:
		c.jumpIf(opIfLessText, x, y, to).k = 1
	default:
		c.jumpIf(opIfLessText, y, x, to)
	}
	c.place(skip)
}
