package lower

import (
	"cmp"
	"math"
	"math/big"
	"strings"

	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// Go computes constants exactly and rejects those that overflow, where the
// language wraps and rounds. So lowering keeps the value of every Go constant,
// and folds an operation itself unless Go would agree.

func literal(e typed.Expr) ir.Expr {
	switch e := e.(type) {
	case *typed.IntLit:
		return Integer(e.Value)
	case *typed.FloatLit:
		return float(e.Value)
	case *typed.BoolLit:
		return Boolean(e.Value)
	}
	return Text(e.(*typed.TextLit).Value)
}

// float spells x, also when no Go constant can.
func float(x float64) ir.Expr {
	switch {
	case math.IsNaN(x):
		return Call(GoMath("NaN"))
	case math.IsInf(x, 0):
		return Call(GoMath("Inf"), Integer(int64(math.Copysign(1, x))))
	case x == 0 && math.Signbit(x):
		return Call(GoMath("Copysign"), Integer(0), Integer(-1))
	}
	return &ir.Float{Value: x}
}

func (l *lowerer) constant(c *typed.Const) []ir.Decl {
	value := literal(c.Value)
	if HasCall(value) {
		return nil
	}
	return []ir.Decl{&ir.Values{Doc: c.Doc, Const: true, Specs: []ir.Value{{Name: l.Names.Of[c], Value: value}}}}
}

func (f *function) constRef(c *typed.Const) ir.Expr {
	switch value := literal(c.Value).(type) {
	case *ir.Int:
		return &ir.Int{Value: value.Value, Spelling: f.Named(c)}
	case *ir.Float:
		return &ir.Float{Value: value.Value, Spelling: f.Named(c)}
	case *ir.Text:
		return &ir.Text{Value: value.Value, Spelling: f.Named(c)}
	case *ir.Call:
		return value
	}
	return f.Named(c)
}

func unary(op typed.Op, x ir.Expr) ir.Expr {
	if op == typed.Not {
		return Not(x)
	}
	negated := &ir.Unary{Op: "-", X: x}
	switch x := x.(type) {
	case *ir.Int:
		if x.Spelling == nil || x.Value == math.MinInt64 {
			return Integer(-x.Value)
		}
		return &ir.Int{Value: -x.Value, Spelling: negated, Typed: x.Typed}
	case *ir.Float:
		return float(-x.Value)
	}
	return negated
}

// foldInts applies an operator that cannot trap on these operands.
func foldInts(op typed.Op, x, y *ir.Int) ir.Expr {
	exact, other := big.NewInt(x.Value), big.NewInt(y.Value)
	switch op {
	case typed.Shl:
		exact.Lsh(exact, uint(y.Value))
	case typed.Shr:
		exact.Rsh(exact, uint(y.Value))
	default:
		exactOps[op](exact, exact, other)
	}
	if exact.IsInt64() {
		isShift := op == typed.Shl || op == typed.Shr
		return &ir.Int{Value: exact.Int64(), Spelling: Binary(x, op.String(), y), Typed: x.Typed || y.Typed && !isShift}
	}
	return Integer(int64(exact.And(exact, new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
}

var exactOps = map[typed.Op]func(result, x, y *big.Int) *big.Int{
	typed.Add: (*big.Int).Add, typed.Sub: (*big.Int).Sub, typed.Mul: (*big.Int).Mul,
	typed.Div: (*big.Int).Quo, typed.Rem: (*big.Int).Rem,
	typed.BitAnd: (*big.Int).And, typed.BitOr: (*big.Int).Or, typed.BitXor: (*big.Int).Xor,
}

func foldFloats(op typed.Op, x, y float64) ir.Expr {
	switch op {
	case typed.Add:
		return float(x + y)
	case typed.Sub:
		return float(x - y)
	case typed.Mul:
		return float(x * y)
	}
	return float(x / y)
}

// compareConstants orders two Ints or two Texts, if both are constants.
func compareConstants(x, y ir.Expr) (order int, known bool) {
	switch x := x.(type) {
	case *ir.Int:
		if y, ok := y.(*ir.Int); ok {
			return cmp.Compare(x.Value, y.Value), true
		}
	case *ir.Text:
		if y, ok := y.(*ir.Text); ok {
			return cmp.Compare(x.Value, y.Value), true
		}
	}
	return 0, false
}

func concat(parts []ir.Expr) ir.Expr {
	if len(parts) == 0 {
		return Text("")
	}
	var value strings.Builder
	for _, part := range parts {
		constant, ok := part.(*ir.Text)
		if !ok {
			return Chain("+", parts)
		}
		value.WriteString(constant.Value)
	}
	return &ir.Text{Value: value.String(), Spelling: Chain("+", parts)}
}
