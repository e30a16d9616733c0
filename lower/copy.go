package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
	"wo/lower/ir"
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

// copyAcross copies x for another actor.
func (f *function) copyAcross(x ir.Expr, t typed.Type, at source.Span) ir.Expr {
	if typed.OpaqueWithin(t) == nil {
		return f.copyWith(cloning, x, t)
	}
	v := variable("v", f.goType(t))
	duplicate := f.closure(v.Type, func() { f.emit(returns(f.copyWith(sending, v, t))) }, v)
	return infer(gocall("Across"), x, duplicate, f.site(at))
}

func (l *lowerer) copyWith(c copying, x ir.Expr, t typed.Type) ir.Expr {
	switch {
	case !c.reaches(t):
		return x
	case c.reaches.Revisits(t):
		return infer(rt("Copy"), x, l.copier(c, t))
	}
	return call(l.copier(c, t), ir.Nil, x)
}

var copierType = pointer(rt("Copier"))

// copier returns the function that copies a t, or nil if it is passed on as it is.
// A nil reference copies to nil, so one function serves the optional too.
func (l *lowerer) copier(c copying, t typed.Type) ir.Expr {
	switch {
	case !c.reaches(t):
		return ir.Nil
	case facts.IsText(t) && typed.IsOptional(t):
		return rt("CopyOptionalText")
	case facts.IsText(t):
		return rt("CopyText")
	}
	t = typed.Plain(t)
	return l.helper(c.job, t, func(f *function) *ir.Closure {
		copier, v := variable("c", copierType), variable("v", l.goType(t))
		return f.closure(v.Type, func() {
			switch t := t.(type) {
			case *typed.List:
				f.emit(returns(call(rt("CopyList"), copier, v, l.copier(c, t.Elem))))
			case *typed.Map:
				f.emit(returns(call(rt("CopyMap"), copier, v, l.copier(c, t.Key), l.copier(c, t.Value))))
			case *typed.Class:
				f.copyObject(c, copier, v, v.Type, t.Fields)
			case *typed.Opaque:
				if c.confines {
					f.confined(v, t, text(""))
				}
				f.emit(returns(v))
			default:
				f.switchOver(v, t, func(a alternative, it ir.Expr) {
					if a.variant != nil && len(a.variant.Fields) > 0 {
						f.copyObject(c, copier, it, a.goType, a.variant.Fields)
					} else if a.concrete != nil && c.reaches(a.concrete) {
						f.emit(returns(call(l.copier(c, a.concrete), copier, it)))
					}
				})
				f.emit(returns(v))
			}
		}, copier, v)
	})
}

// copyObject emits the return of a copy of object, which has fields. Every cycle passes through here.
func (f *function) copyObject(c copying, copier, object ir.Expr, goType ir.Type, fields []*typed.Field) {
	copyParts := func(copier, dup ir.Expr) {
		for _, part := range fields {
			if slot := field(dup, f.names.of[part]); c.reaches(part.Type) {
				f.emit(assign(slot, call(f.copier(c, part.Type), copier, slot)))
			}
		}
	}
	dup, fresh := variable("dup", nil), variable("fresh", nil)
	f.emit(define(call(rt("Duplicate"), copier, object), dup, fresh))
	if slices.ContainsFunc(fields, func(part *typed.Field) bool { return c.reaches.Unbounded(part.Type) }) {
		inner, shallow := variable("c", copierType), variable("dup", goType)
		f.emit(when(fresh, do(call(rt("Deepen"), copier, dup, f.closure(nil, func() { copyParts(inner, shallow) }, inner, shallow)))))
	} else if deeper := f.capture(func() { copyParts(copier, dup) }); deeper != nil {
		f.emit(when(fresh, deeper...))
	}
	f.emit(returns(dup))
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
