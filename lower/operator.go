package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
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
		return f.equal(x, y, e.X.Type())
	case e.Op == typed.Ne:
		return not(f.equal(x, y, e.X.Type()))
	case e.Op.IsOrdering() && typed.IsOptional(e.X.Type()):
		return call(query(whereOrderings[e.Op]), x, y)
	case e.Op.IsOrdering():
		return binary(x, e.Op.String(), y)
	case facts.NeedsCheck(e):
		return call(rt(checkedOps[e.Op]), x, y, f.siteOf(e))
	}
	return arithmetic(e.Op, x, y, e.Type())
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
	result := binary(x, op.String(), y)
	if op == typed.Mul && t == typed.Float {
		// Without the conversion Go may fuse this with an addition, and round once.
		return convert(goFloat64, result)
	}
	return result
}

func (f *function) shortCircuit(e *typed.Binary) ir.Expr {
	left := f.expr(e.X)
	right := f.operand(e.Y)
	op := map[typed.Op]string{typed.And: "&&", typed.Or: "||"}[e.Op]
	if len(right.setup) == 0 {
		return binary(left, op, right.value)
	}
	holds := f.temp("holds", left)
	var undecided ir.Expr = holds
	if e.Op == typed.Or {
		undecided = not(holds)
	}
	f.emit(when(undecided, f.capture(func() {
		f.emit(right.setup...)
		f.emit(assign(holds, right.value))
	})...))
	return holds
}

// equal compares two values of type t as == does.
func (l *lowerer) equal(x, y ir.Expr, t typed.Type) ir.Expr {
	if u, ok := typed.Plain(t).(*typed.Union); ok && !u.Bare {
		return call(l.unionEquality(u), x, y)
	}
	if hasNil(t) {
		x, y = explicit(x), explicit(y)
	}
	return binary(x, "==", y)
}

func (l *lowerer) unionEquality(u *typed.Union) ir.Expr {
	return l.helper("equal", u, func(f *function) *ir.Closure {
		a, b := variable("a", l.named(u)), variable("b", l.named(u))
		return f.closure(goBool, func() {
			f.switchOver(a, u, func(alt alternative, one ir.Expr) {
				if len(alt.variant.Fields) == 0 {
					return
				}
				other := f.temp("other", call(rt("As", alt.goType), b))
				terms := []ir.Expr{binary(other, "!=", ir.Nil)}
				for _, part := range alt.variant.Fields {
					name := l.names.of[part]
					terms = append(terms, l.equal(field(one, name), field(other, name), part.Type))
				}
				f.emit(returns(chain("&&", terms)))
			})
			f.emit(returns(binary(a, "==", b)))
		}, a, b)
	})
}
