// Package values derives from a type the Go that makes its zero, and that compares,
// hashes, copies and packs its values. Each function is generated once, at first use.
package values

import (
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// Zero returns the zero of t.
func Zero(u *emit.Unit, t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		return map[ir.Type]ir.Expr{GoInt64: Integer(0), GoFloat64: &ir.Float{}, GoBool: GoFalse, GoString: Text("")}[emit.BasicTypes[t]]
	case *typed.List:
		return Call(RT("NewList", u.GoType(t.Elem)))
	case *typed.Map:
		return EmptyMap(u, t.Key, u.GoType(t.Value))
	case *typed.Row:
		return Convert(u.GoType(t), Integer(0))
	case *typed.Union:
		if t.Bare {
			return u.Tag(t.Variants[0])
		}
	}
	if emit.HasNil(t) {
		return Implicit(u.GoType(t), ir.Nil)
	}
	return Composite(u.GoType(t))
}

// VariantNames returns the function that names a value of a bare union.
func VariantNames(u *emit.Unit, union *typed.Union) ir.Expr {
	return u.Helper("nameOf", union, func(f *emit.Func) *ir.Closure {
		v := Variable("v", u.Named(union))
		var names []ir.Expr
		for _, variant := range union.Variants {
			names = append(names, Text(variant.Name))
		}
		return f.Closure(GoString, func() {
			f.Emit(Returns(&ir.Index{X: Elements(SliceOf(GoString), names), Args: []ir.Expr{v}}))
		}, v)
	})
}

// Confined emits the trap for x, of an opaque type, where only nil may be.
func Confined(f *emit.Func, x ir.Expr, t *typed.Opaque, at ir.Expr) {
	f.Emit(When(Binary(x, "!=", ir.Nil), Raise(Call(GoCall("Confined"), Text(t.String()), at))))
}
