package foreign

import (
	"go/types"
	"math"
	"slices"

	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// ToGo converts x for a place in Go that has the mapped type.
func ToGo(f *emit.Func, x ir.Expr, m *typed.GoMapping, at Blame) ir.Expr {
	switch m.Form {
	case typed.GoInteger:
		if n, ok := x.(*ir.Int); ok && fitsEverywhere(n.Value, m.Go) {
			return retyped(f.Unit, n, m.Go)
		}
		return Call(GoCall("Int", f.Spell(m.Go)), x, at())
	case typed.GoFloat:
		return Call(GoCall("Float", f.Spell(m.Go)), x)
	case typed.GoBytes:
		return &ir.Convert{Type: f.Spell(m.Go), X: x}
	case typed.GoSlice:
		if m.Elem.Form == typed.GoSame {
			return Call(GoSlice("Clone"), Field(x, "Items"))
		}
		return Infer(GoCall("Slice"), x, partToGo(f, m.Elem, at))
	case typed.GoMap:
		return Infer(GoCall("Map"), x, partToGo(f, m.Key, at), partToGo(f, m.Elem, at))
	case typed.GoBoxed:
		if typed.IsGoContainer(m.Go) {
			return Infer(GoCall("OrNil"), x)
		}
		return &ir.Unary{Op: "*", X: Infer(RT("Must"), x, at())}
	case typed.GoItems:
		return Field(x, "Items")
	case typed.GoFunction:
		return Call(giver(f.Unit, m), f.Task, x, at())
	case typed.GoVia:
		inner := ToGo(f, x, m.Elem, at)
		if types.IsInterface(m.Go) {
			return Explicit(inner)
		}
		return &ir.Convert{Type: f.Spell(m.Go), X: inner}
	}
	// Left to itself, a constant in an interface would be an int.
	if c, ok := x.(*ir.Convert); ok && c.Implicit && c.X != ir.Nil {
		return Explicit(c.X)
	}
	return x
}

// retyped writes the constant n for a place of the Go type t.
func retyped(u *emit.Unit, n *ir.Int, t types.Type) ir.Expr {
	if spelled, ok := n.Spelling.(*ir.Convert); ok {
		return &ir.Convert{Type: u.Spell(t), X: spelled.X}
	} else if n.Typed {
		return &ir.Convert{Type: u.Spell(t), X: n}
	}
	return n
}

// fitsEverywhere reports whether the integer type t holds n on every target.
func fitsEverywhere(n int64, t types.Type) bool {
	bits := 8 * (&types.StdSizes{WordSize: 4}).Sizeof(t)
	if isUnsigned(t) {
		return n >= 0 && n>>bits == 0
	}
	return n >= math.MinInt64>>(64-bits) && n <= math.MaxInt64>>(64-bits)
}

func isUnsigned(t types.Type) bool { return t.Underlying().(*types.Basic).Info()&types.IsUnsigned != 0 }

// FromGo converts x, which has the mapped Go type.
func FromGo(f *emit.Func, x ir.Expr, m *typed.GoMapping, at Blame) ir.Expr {
	switch m.Form {
	case typed.GoInteger:
		if slices.Contains([]types.BasicKind{types.Uint, types.Uint64, types.Uintptr}, m.Go.Underlying().(*types.Basic).Kind()) {
			return Call(GoCall("FromUint"), x, at())
		}
		return Convert(GoInt64, x)
	case typed.GoFloat, typed.GoBytes:
		return Convert(f.GoType(m.Type), x)
	case typed.GoSlice:
		if m.Elem.Form == typed.GoSame {
			return Call(GoCall("List"), x)
		}
		return Call(GoCall("FromSlice"), x, partFromGo(f, m.Elem, at))
	case typed.GoMap:
		return Call(GoCall("FromMap"), x, partFromGo(f, m.Key, at), partFromGo(f, m.Elem, at))
	case typed.GoBoxed:
		return reference(Call(GoCall("Box"), x), m)
	}
	return x
}

// FromGoPlace is FromGo for a variable or field. An opaque value refers to the
// place itself, so that its methods change that and no copy.
func FromGoPlace(f *emit.Func, place ir.Expr, m *typed.GoMapping, at Blame) ir.Expr {
	if m.Form == typed.GoBoxed {
		return reference(AddressOf(place), m)
	}
	return FromGo(f, place, m, at)
}

// reference makes an opaque value of a pointer, which is nil if Go's value is.
func reference(address ir.Expr, m *typed.GoMapping) ir.Expr {
	if typed.IsGoContainer(m.Go) {
		return Call(GoCall("NilIfNil"), address)
	}
	return address
}

func partToGo(f *emit.Func, m *typed.GoMapping, at Blame) ir.Expr {
	return f.Converter(f.GoType(m.Type), f.Spell(m.Go), func(v ir.Expr) ir.Expr { return ToGo(f, v, m, at) })
}

func partFromGo(f *emit.Func, m *typed.GoMapping, at Blame) ir.Expr {
	return f.Converter(f.Spell(m.Go), f.GoType(m.Type), func(v ir.Expr) ir.Expr { return FromGo(f, v, m, at) })
}
