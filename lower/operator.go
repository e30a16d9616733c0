package lower

import (
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

var (
	checkedOps     = map[typed.Op]string{typed.Div: "Div", typed.Rem: "Rem", typed.Shl: "Shl", typed.Shr: "Shr"}
	whereOrderings = map[typed.Op]string{typed.Lt: "Less", typed.Le: "AtMost", typed.Gt: "Greater", typed.Ge: "AtLeast"}
)

func (f *function) binary(e *typed.Binary) ir.Expr {
	if e.Op == typed.And || e.Op == typed.Or {
		return f.shortCircuit(e)
	}
	args := f.operands(e.X, e.Y)
	x, y := args[0], args[1]
	switch {
	case e.Op == typed.Eq:
		return values.Equal(f.Unit, x, y, e.X.Type())
	case e.Op == typed.Ne:
		return Not(values.Equal(f.Unit, x, y, e.X.Type()))
	case e.Op.IsOrdering() && typed.IsOptional(e.X.Type()):
		return Call(Query(whereOrderings[e.Op]), x, y)
	case e.Op.IsOrdering():
		return Binary(x, e.Op.String(), y)
	case !facts.NeedsCheck(e):
		return arithmetic(e.Op, x, y, e.Type())
	}
	return Call(RT(checkedOps[e.Op]), x, y, f.SiteOf(e))
}

func arithmetic(op typed.Op, x, y ir.Expr, t typed.Type) ir.Expr {
	switch x := x.(type) {
	case *ir.Int:
		if y, ok := y.(*ir.Int); ok {
			return foldInts(op, x, y)
		}
	case *ir.Float:
		if y, ok := y.(*ir.Float); ok {
			return foldFloats(op, x.Value, y.Value)
		}
	}
	result := Binary(x, op.String(), y)
	if op == typed.Mul && t == typed.Float {
		// Without the conversion Go may fuse this with an addition, and round once.
		return Convert(GoFloat64, result)
	}
	return result
}

func (f *function) shortCircuit(e *typed.Binary) ir.Expr {
	left := f.expr(e.X)
	right := f.operand(e.Y)
	op := map[typed.Op]string{typed.And: "&&", typed.Or: "||"}[e.Op]
	if len(right.setup) == 0 && !looksMistaken(left, op, right.value) {
		return Binary(left, op, right.value)
	}
	holds := f.Temp("holds", left)
	var undecided ir.Expr = holds
	if e.Op == typed.Or {
		undecided = Not(holds)
	}
	f.Emit(When(undecided, f.Capture(func() {
		f.Emit(right.setup...)
		f.Emit(Assign(holds, right.value))
	})...))
	return holds
}

// looksMistaken reports whether go vet would take `left op right` for a slip: it
// repeats a term, or asks one thing to equal two constants. Programs may do that.
func looksMistaken(left ir.Expr, op string, right ir.Expr) bool {
	clash := map[string]string{"&&": "==", "||": "!="}[op]
	subject := func(term ir.Expr) ir.Expr {
		test, ok := term.(*ir.Binary)
		switch {
		case ok && test.Op == clash && isConstant(test.Y):
			return test.X
		case ok && test.Op == clash && isConstant(test.X):
			return test.Y
		}
		return term
	}
	return anyTerm(right, op, func(b ir.Expr) bool {
		b = subject(b)
		return anyTerm(left, op, func(a ir.Expr) bool { return ir.Same(subject(a), b) })
	})
}

// anyTerm tries match on the operands of a chain of op, in order.
func anyTerm(x ir.Expr, op string, match func(ir.Expr) bool) bool {
	if link, ok := x.(*ir.Binary); ok && link.Op == op {
		return anyTerm(link.X, op, match) || anyTerm(link.Y, op, match)
	}
	return match(x)
}

// isConstant reports whether Go can tell the value of x, or might.
func isConstant(x ir.Expr) bool {
	return !ir.Contains(x, func(n ir.Node) bool {
		_, isVar := n.(*ir.Var)
		return isVar
	})
}

// extreme lowers min and max.
func (f *function) extreme(e *typed.BuiltinCall) ir.Expr {
	args, isMin := f.operands(e.Args...), e.Func.Op == builtin.Min
	if e.Type() == typed.Float { // Go's own would give NaN for either
		return Call(RT(emit.Exported(e.Func.Name)+"Float"), args...)
	}
	switch order, known := compareConstants(args[0], args[1]); {
	case known && (order < 0) == isMin:
		return args[0]
	case known:
		return args[1]
	case isMin:
		return Call(GoMin, args...)
	}
	return Call(GoMax, args...)
}

// in lowers a search of a list, a map or a range.
func (f *function) in(e *typed.In) ir.Expr {
	if isRange(e.Container) {
		bounds := e.Container.(*typed.BuiltinCall).Args
		args := f.operands(e.X, bounds[0], bounds[1])
		return Call(RT("InRange"), args...)
	}
	args := f.operands(e.X, e.Container)
	wanted, container, t := args[0], args[1], e.X.Type()
	_, isMap := e.Container.Type().(*typed.Map)
	isPlain := isMap || values.GoCanCompare(t)
	if HasCall(wanted) || !isPlain { // Go comes to it after the container
		wanted = f.KeepAs("wanted", wanted)
	}
	if isMap {
		return Method(container, "Has", wanted)
	}
	items := Field(container, "Items")
	if _, isLiteral := e.Container.(*typed.NewList); isLiteral && HasCall(container) { // unless it is in a temporary
		items = Elements(SliceOf(f.GoType(t)), container.(*ir.Call).Args)
	}
	if f.hazard |= loads; isPlain {
		return Call(GoSlice("Contains"), items, asElement(wanted))
	}
	item := Variable("item", f.GoType(t))
	return Call(GoSlice("ContainsFunc"), items, f.Closure(GoBool, func() { f.Emit(Returns(values.Equal(f.Unit, wanted, item, t))) }, item))
}
