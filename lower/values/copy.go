package values

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A copying is one of the language's deep copies.
type copying struct {
	job     string
	reaches facts.Reach
	// confines traps at a Go value, which the others pass on as it is.
	confines bool
}

var (
	cloning = copying{"clone", facts.Copied, false}
	// sending is what crosses between actors, which share nothing.
	sending = copying{"send", facts.Copied, true}
	// detaching is what a map does to a key.
	detaching = copying{"detach", facts.Changeable, false}
)

// CopyAcross copies x for another actor.
func CopyAcross(f *emit.Func, x ir.Expr, t typed.Type, at source.Span) ir.Expr {
	if typed.OpaqueWithin(t) == nil {
		return copyWith(f.Unit, cloning, x, t)
	}
	v := Variable("v", f.GoType(t))
	duplicate := f.Closure(v.Type, func() { f.Emit(Returns(copyWith(f.Unit, sending, v, t))) }, v)
	return Infer(GoCall("Across"), x, duplicate, f.Site(at))
}

func copyWith(u *emit.Unit, c copying, x ir.Expr, t typed.Type) ir.Expr {
	switch {
	case !c.reaches(t):
		return x
	case c.reaches.Revisits(t):
		return Infer(RT("Copy"), x, copierOf(u, c, t))
	}
	return Call(copierOf(u, c, t), ir.Nil, x)
}

var copierType = Pointer(RT("Copier"))

// copierOf returns the function that copies a t, or nil if it is passed on as it is.
// A nil reference copies to nil, so one function serves the optional too.
func copierOf(u *emit.Unit, c copying, t typed.Type) ir.Expr {
	switch {
	case !c.reaches(t):
		return ir.Nil
	case facts.IsText(t) && typed.IsOptional(t):
		return RT("CopyOptionalText")
	case facts.IsText(t):
		return RT("CopyText")
	}
	t = typed.Plain(t)
	return u.Helper(c.job, t, func(f *emit.Func) *ir.Closure {
		copier, v := Variable("c", copierType), Variable("v", u.GoType(t))
		return f.Closure(v.Type, func() {
			switch t := t.(type) {
			case *typed.List:
				f.Emit(Returns(Call(RT("CopyList"), copier, v, copierOf(u, c, t.Elem))))
			case *typed.Map:
				f.Emit(Returns(Call(RT("CopyMap"), copier, v, copierOf(u, c, t.Key), copierOf(u, c, t.Value))))
			case *typed.Class:
				f.Emit(Returns(copyObject(f, c, copier, v, v.Type, t.Fields)))
			case *typed.Opaque:
				if c.confines {
					Confined(f, v, t, Text(""))
				}
				f.Emit(Returns(v))
			case *typed.Union:
				f.Emit(When(Binary(v, "==", ir.Nil), Returns(ir.Nil)))
				f.SwitchOver(v, t, func(a emit.Alternative, it ir.Expr) {
					if len(a.Variant.Fields) > 0 {
						f.Emit(Returns(emit.AsUnion(copyObject(f, c, copier, it, a.GoType, a.Variant.Fields))))
					}
				})
				f.Emit(Returns(v))
			default:
				f.SwitchOver(v, t, func(a emit.Alternative, it ir.Expr) {
					if c.reaches(a.Concrete) {
						f.Emit(Returns(Call(copierOf(u, c, a.Concrete), copier, it)))
					}
				})
				f.Emit(Returns(v))
			}
		}, copier, v)
	})
}

// copyObject returns a copy of object, which has fields. Every cycle passes through here.
func copyObject(f *emit.Func, c copying, copier, object ir.Expr, goType ir.Type, fields []*typed.Field) ir.Expr {
	copyParts := func(copier, dup ir.Expr) {
		for _, part := range fields {
			if slot := Field(dup, f.Names.Of[part]); c.reaches(part.Type) {
				f.Emit(Assign(slot, Call(copierOf(f.Unit, c, part.Type), copier, slot)))
			}
		}
	}
	dup, fresh := Variable("dup", nil), Variable("fresh", nil)
	f.Emit(Define(Call(RT("Duplicate"), copier, object), dup, fresh))
	if slices.ContainsFunc(fields, func(part *typed.Field) bool { return c.reaches.Unbounded(part.Type) }) {
		inner, shallow := Variable("c", copierType), Variable("dup", goType)
		f.Emit(When(fresh, Do(Call(RT("Deepen"), copier, dup, f.Closure(nil, func() { copyParts(inner, shallow) }, inner, shallow)))))
	} else if deeper := f.Capture(func() { copyParts(copier, dup) }); deeper != nil {
		f.Emit(When(fresh, deeper...))
	}
	return dup
}

// Clone is the builtin of that name.
func Clone(u *emit.Unit, x ir.Expr, t typed.Type) ir.Expr { return copyWith(u, cloning, x, t) }
