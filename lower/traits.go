package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// traitsOf lowers httpd.traits.
func (f *function) traitsOf(e *typed.BuiltinCall) ir.Expr {
	iface := facts.Asked(e)
	all := f.Helper("traitsOf", iface, func(g *emit.Func) *ir.Closure {
		v := Variable("v", GoAny)
		terms := []ir.Expr{}
		for _, sig := range iface.Methods {
			terms = append(terms, Call(methodTraits(g.Unit, sig), v))
		}
		return g.Closure(GoInt64, func() { g.Emit(Returns(Chain("|", terms))) }, v)
	})
	return Call(all, f.expr(e.Args[0]))
}

// methodTraits returns the function that gives the traits of sig for a value. That
// may come from a field of another interface.
func methodTraits(u *emit.Unit, sig *typed.Signature) ir.Expr {
	return u.Helper(emit.Camel(sig.Name)+"TraitsOf", sig.Interface, func(f *emit.Func) *ir.Closure {
		v := Variable("v", GoAny)
		return f.Closure(GoInt64, func() {
			f.SwitchOver(v, sig.Interface, func(a emit.Alternative, it ir.Expr) {
				class, isObject := a.Concrete.(*typed.Class)
				if !isObject {
					class = a.Concrete.(*typed.Row).Class
				}
				summary := u.Traits().OfMethod(sig, class)
				own := Integer(int64(summary.Traits))
				if len(summary.Questions) == 0 {
					if own.Value != 0 {
						f.Emit(Returns(own))
					}
					return
				}
				found := Variable("traits", GoInt64)
				found.Mutable = true
				f.Emit(&ir.Declare{Var: found, Value: own})
				for _, q := range summary.Questions {
					held, present := it, []ir.Expr{}
					for _, step := range q.Path {
						held = Field(held, u.Names.Of[step])
						present = append(present, Binary(held, "!=", ir.Nil))
					}
					f.Emit(When(Chain("&&", present), Update(found, "|=", Call(methodTraits(u, q.Method), held))))
				}
				f.Emit(Returns(found))
			})
			f.Emit(Returns(Integer(0)))
		}, v)
	})
}
