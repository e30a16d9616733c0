package check

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// Each constant that joins two others can double the length.
const maxConstantText = 16 << 20

// A pendingConst is a constant that has no value yet.
type pendingConst struct {
	file  *file
	value syntax.Expr
	begun bool
}

func (c *checker) declareConst(f *file, class *typed.Class, decl *syntax.Const) *typed.Const {
	constant := &typed.Const{Named: f.named(decl.Name, decl.Doc, decl.Pub), Class: class}
	c.constants, c.unevaluated[constant] = append(c.constants, constant), &pendingConst{file: f, value: decl.Value}
	return constant
}

// evaluate returns the value of a constant, which it works out at first use.
func (c *checker) evaluate(constant *typed.Const) typed.Expr {
	switch pending := c.unevaluated[constant]; {
	case pending == nil:
	case pending.begun:
		return c.bad(diag.NotConstant, constant.Span, "the constant `%s` depends on itself", constant.Name)
	default:
		pending.begun = true
		b := c.newBody(pending.file, &typed.Func{Named: constant.Named, Kind: typed.Default, Class: constant.Class, Result: typed.Void})
		constant.Value = b.fold(b.value(pending.value, dest{}))
		delete(c.unevaluated, constant)
	}
	return constant.Value
}

func (c *checker) constRef(e syntax.Expr, constant *typed.Const) typed.Expr {
	t := c.evaluate(constant).Type()
	if t == typed.Invalid {
		return invalid(e.Span())
	}
	ref := &typed.ConstRef{Info: info(e, t), Const: constant}
	if c.abstract[constant.Class] {
		return c.fold(ref) // no back end sees the class
	}
	return ref
}

// trapCode checks `Trap.NAME`.
func (c *checker) trapCode(e *syntax.Selector) typed.Expr {
	code, ok := builtin.TrapCodes[e.Name.Name]
	if !ok {
		return c.bad(diag.Meaningless, e.Name.Span(), "there is no trap `%s`%s", e.Name.Name, c.suggest(e.Name.Name, maps.Keys(builtin.TrapCodes)))
	}
	value := &typed.IntLit{Info: info(e, typed.Int), Value: code}
	c.notes.decl(e.Name, &typed.Const{Named: typed.Named{Name: "Trap." + e.Name.Name}, Value: value})
	return value
}

// fold returns the literal that x would give at run time, or reports why there is none.
func (c *checker) fold(x typed.Expr) typed.Expr {
	switch x := x.(type) {
	case *typed.Bad:
		return x
	case *typed.IntLit:
		return literalFor(x, x.Value)
	case *typed.FloatLit:
		return literalFor(x, x.Value)
	case *typed.BoolLit:
		return literalFor(x, x.Value)
	case *typed.TextLit:
		return literalFor(x, x.Value)
	case *typed.ConstRef:
		value := c.fold(x.Const.Value)
		*value.Where() = x.Place
		return value
	case *typed.Unary:
		return c.foldUnary(x, c.fold(x.X))
	case *typed.Binary:
		return c.foldBinary(x, c.fold(x.X), c.fold(x.Y))
	case *typed.Concat:
		return c.foldConcat(x)
	case *typed.Convert:
		return c.foldConversion(x, c.fold(x.X))
	}
	return c.notConstant(x)
}

func (c *checker) notConstant(x typed.Expr) typed.Expr {
	return c.bad(diag.NotConstant, x.Where().Span, "a constant is made of numbers, texts, `true`, `false`, other constants and operators; use a function for this")
}

// literalFor returns a literal to stand in the place of x.
func literalFor[T int64 | float64 | bool | string](x typed.Expr, value T) typed.Expr {
	at := func(t typed.Type) typed.Info { return typed.Info{Place: *x.Where(), T: t} }
	switch value := any(value).(type) {
	case int64:
		return &typed.IntLit{Info: at(typed.Int), Value: value}
	case float64:
		return &typed.FloatLit{Info: at(typed.Float), Value: value}
	case bool:
		return &typed.BoolLit{Info: at(typed.Bool), Value: value}
	}
	return &typed.TextLit{Info: at(typed.Text), Value: any(value).(string)}
}

func (c *checker) foldUnary(e *typed.Unary, x typed.Expr) typed.Expr {
	switch x := x.(type) {
	case *typed.IntLit:
		return literalFor(e, -x.Value)
	case *typed.FloatLit:
		return literalFor(e, -x.Value)
	case *typed.BoolLit:
		return literalFor(e, !x.Value)
	}
	return x
}

func (c *checker) foldConcat(e *typed.Concat) typed.Expr {
	var joined strings.Builder
	for _, part := range e.Parts {
		text, ok := c.fold(part).(*typed.TextLit)
		if !ok {
			return invalid(e.Span)
		}
		if joined.Len()+len(text.Value) > maxConstantText {
			return c.bad(diag.NotConstant, e.Span, "this constant is longer than %d MiB", maxConstantText>>20)
		}
		joined.WriteString(text.Value)
	}
	return literalFor(e, joined.String())
}

func (c *checker) foldConversion(e *typed.Convert, x typed.Expr) typed.Expr {
	switch x := x.(type) {
	case *typed.Bad:
		return x
	case *typed.IntLit:
		if e.Kind == typed.Format {
			return literalFor(e, strconv.FormatInt(x.Value, 10))
		}
	case *typed.BoolLit:
		if e.Kind == typed.Format {
			return literalFor(e, strconv.FormatBool(x.Value))
		}
	}
	return c.bad(diag.NotConstant, e.Span, "a constant cannot convert `%s` to `%s`; use a function for this", e.X.Type(), e.T)
}

func (c *checker) foldBinary(e *typed.Binary, x, y typed.Expr) typed.Expr {
	if y.Type() == typed.Invalid {
		return y
	}
	switch x := x.(type) {
	case *typed.IntLit:
		return c.foldInts(e, x.Value, y.(*typed.IntLit).Value)
	case *typed.FloatLit:
		return foldNumbers(e, x.Value, y.(*typed.FloatLit).Value)
	case *typed.TextLit:
		return foldComparison(e, x.Value, y.(*typed.TextLit).Value)
	case *typed.BoolLit:
		a, b := x.Value, y.(*typed.BoolLit).Value
		return literalFor(e, map[typed.Op]bool{typed.And: a && b, typed.Or: a || b, typed.Eq: a == b, typed.Ne: a != b}[e.Op])
	}
	return x
}

func (c *checker) foldInts(e *typed.Binary, x, y int64) typed.Expr {
	switch op := e.Op; {
	case (op == typed.Div || op == typed.Rem) && (y == 0 || y == -1 && x == -1<<63):
		return c.bad(diag.NotConstant, e.At, "this constant has no value: it divides %d by %d", x, y)
	case (op == typed.Shl || op == typed.Shr) && uint64(y) > 63:
		return c.bad(diag.ShiftCount, e.Y.Where().Span, badShiftCount, y)
	case op == typed.Rem:
		return literalFor(e, x%y)
	case op == typed.BitAnd:
		return literalFor(e, x&y)
	case op == typed.BitOr:
		return literalFor(e, x|y)
	case op == typed.BitXor:
		return literalFor(e, x^y)
	case op == typed.Shl:
		return literalFor(e, x<<y)
	case op == typed.Shr:
		return literalFor(e, x>>y)
	}
	return foldNumbers(e, x, y)
}

func foldNumbers[T int64 | float64](e *typed.Binary, x, y T) typed.Expr {
	switch e.Op {
	case typed.Add:
		return literalFor(e, x+y)
	case typed.Sub:
		return literalFor(e, x-y)
	case typed.Mul:
		return literalFor(e, x*y)
	case typed.Div:
		return literalFor(e, x/y)
	}
	return foldComparison(e, x, y)
}

func foldComparison[T cmp.Ordered](e *typed.Binary, x, y T) typed.Expr {
	return literalFor(e, map[typed.Op]bool{
		typed.Eq: x == y, typed.Ne: x != y, typed.Lt: x < y, typed.Le: x <= y, typed.Gt: x > y, typed.Ge: x >= y,
	}[e.Op])
}
