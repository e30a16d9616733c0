package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

var goAny = global("any")

// traitsOf lowers httpd.traits.
func (f *function) traitsOf(e *typed.BuiltinCall) ir.Expr {
	iface := facts.Asked(e)
	all := f.helper("traitsOf", iface, func(g *function) *ir.Closure {
		v := variable("v", goAny)
		terms := []ir.Expr{}
		for _, sig := range iface.Methods {
			terms = append(terms, call(g.methodTraits(sig), v))
		}
		return g.closure(goInt64, func() { g.emit(returns(chain("|", terms))) }, v)
	})
	return call(all, f.expr(e.Args[0]))
}

// methodTraits returns the function that gives the traits of sig for a value. That
// may come from a field of another interface.
func (l *lowerer) methodTraits(sig *typed.Signature) ir.Expr {
	return l.helper(camel(sig.Name)+"TraitsOf", sig.Interface, func(f *function) *ir.Closure {
		v := variable("v", goAny)
		return f.closure(goInt64, func() {
			f.switchOver(v, sig.Interface, func(a alternative, it ir.Expr) {
				class, isObject := a.concrete.(*typed.Class)
				if !isObject {
					class = a.concrete.(*typed.Row).Class
				}
				summary := l.traits().OfMethod(sig, class)
				own := integer(int64(summary.Traits))
				if len(summary.Questions) == 0 {
					if own.Value != 0 {
						f.emit(returns(own))
					}
					return
				}
				found := variable("traits", goInt64)
				found.Mutable = true
				f.emit(&ir.Declare{Var: found, Value: own})
				for _, q := range summary.Questions {
					held, present := it, []ir.Expr{}
					for _, step := range q.Path {
						held = field(held, l.names.of[step])
						present = append(present, binary(held, "!=", ir.Nil))
					}
					f.emit(when(chain("&&", present), update(found, "|=", call(l.methodTraits(q.Method), held))))
				}
				f.emit(returns(found))
			})
			f.emit(returns(integer(0)))
		}, v)
	})
}
