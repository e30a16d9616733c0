package lower

import (
	"slices"

	"wo/frontend/source"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// A copying is one of the language's two deep copies.
type copying struct {
	job     string
	follows func(typed.Kind) bool
}

var (
	// sending is what crosses between actors, which share nothing.
	sending = copying{"copy", func(k typed.Kind) bool { return k != typed.CopyKind }}
)

func (c copying) reaches(t typed.Type) bool { return c.follows(typed.KindOf(t)) }

// copyAcross copies x for another actor.
func (f *function) copyAcross(x ir.Expr, t typed.Type, at source.Span) ir.Expr {
	// One object can be met twice only in a value that has objects in it.
	remember := slices.ContainsFunc(typed.Parts(typed.Plain(t)), sending.reaches)
	if !f.prog.UsesGo || typed.OpaqueWithin(t) == nil {
		return f.copyWith(sending, x, t, remember)
	}
	v := variable("v", f.goType(t))
	duplicate := f.closure(v.Type, func() { f.emit(returns(f.copyWith(sending, v, t, remember))) }, v)
	return infer(gocall("Across"), x, duplicate, f.site(at))
}

func (l *lowerer) copyWith(c copying, x ir.Expr, t typed.Type, remember bool) ir.Expr {
	switch {
	case !c.reaches(t):
		return x
	case remember:
		return call(l.copier(c, t), call(rt("NewCopier")), x)
	}
	return call(l.copier(c, t), ir.Nil, x)
}

var copierType = pointer(rt("Copier"))

// copier returns the function that copies a t, or nil if it is passed on as it is.
// Nil values copy to nil, so one function serves the optional too.
func (l *lowerer) copier(c copying, t typed.Type) ir.Expr {
	if !c.reaches(t) {
		return ir.Nil
	}
	t = typed.Plain(t)
	return l.helper(c.job, t, func(f *function) *ir.Closure {
		copier, v := variable("c", copierType), variable("v", l.goType(t))
		duplicate := func(object ir.Expr, fields []*typed.Field) {
			dup, fresh := variable("dup", nil), variable("fresh", nil)
			f.emit(define(call(rt("Duplicate"), copier, object), dup, fresh))
			var deeper []ir.Stmt
			for _, part := range fields {
				if slot := field(dup, l.names.of[part]); c.reaches(part.Type) {
					deeper = append(deeper, assign(slot, call(l.copier(c, part.Type), copier, slot)))
				}
			}
			if deeper != nil {
				f.emit(when(fresh, deeper...))
			}
			f.emit(returns(dup))
		}
		return f.closure(v.Type, func() {
			switch t := t.(type) {
			case *typed.List:
				f.emit(returns(call(rt("CopyList"), copier, v, l.copier(c, t.Elem))))
			case *typed.Map:
				f.emit(returns(call(rt("CopyMap"), copier, v, l.copier(c, t.Key), l.copier(c, t.Value))))
			case *typed.Class:
				duplicate(v, t.Fields)
			case *typed.Opaque:
				f.confined(v, t, text(""))
				f.emit(returns(v))
			default:
				f.switchOver(v, t, func(a alternative, it ir.Expr) {
					if a.variant != nil && len(a.variant.Fields) > 0 {
						duplicate(it, a.variant.Fields)
					} else if a.concrete != nil && c.reaches(a.concrete) {
						f.emit(returns(call(l.copier(c, a.concrete), copier, it)))
					}
				})
				f.emit(returns(v))
			}
		}, copier, v)
	})
}

// watchDepth emits body between the calls that make a walker over values trap on a
// cycle, if t can have one.
func (f *function) watchDepth(walker ir.Expr, t typed.Type, body func()) {
	cyclic := typed.HoldsItself(t)
	if cyclic {
		f.emit(do(method(walker, "Enter")))
	}
	body()
	if cyclic {
		f.emit(do(method(walker, "Leave")))
	}
}
