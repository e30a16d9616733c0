package traits

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// This file refuses a handler that can write, where one that only reads is demanded.
//
// httpd.only_reads makes that demand at run time. A function that hands it a parameter makes
// the demand of its callers in turn. A call is refused only if the text shows that the run
// would refuse it too: the rest is left to the run, which knows the handler's class.

var onlyReads = builtin.Lookup("httpd", "only_reads")

// A demand is that the argument for a slot only reads.
type demand = slot

// RefuseWriters reports each live handler that is known to be able to write.
func RefuseWriters(prog *typed.Program, known *facts.Facts, diags *diag.List) {
	var a *Analysis
	var demands []demand
	refused := map[typed.Expr]bool{}
	judge := func(fn *typed.Func, handler typed.Expr) {
		if a == nil {
			a = Analyze(prog, known)
		}
		from := a.origins.of(handler)
		if d := (demand{fn, from.param - 1}); from.param > 0 && len(from.path) == 0 && from.class == nil {
			if !slices.Contains(demands, d) {
				demands = append(demands, d)
			}
		} else if why := a.knownWrite(handler, from); why != nil && !refused[handler] {
			refused[handler] = true
			report := diags.Report(diag.LiveWrites, handler.Where().Span, "this handler can write to a table, and a live one may only read")
			for ; why != nil; why = why.Next {
				report.Relate(why.At, "it "+why.What)
			}
		}
	}
	for had := -1; had < len(demands) && (had < 0 || a != nil); {
		had = len(demands)
		for _, fn := range prog.Funcs {
			if known.Live(fn) {
				typed.Inspect(fn.Body, func(n typed.Node) bool {
					for _, handler := range demanded(n, demands) {
						judge(fn, handler)
					}
					return true
				})
			}
		}
	}
}

// demanded returns the operands of n that may only read.
func demanded(n typed.Node, demands []demand) (handlers []typed.Expr) {
	switch n := n.(type) {
	case *typed.BuiltinCall:
		if n.Func == onlyReads && facts.Asked(n.Args[0]) != nil {
			return n.Args[0].(*typed.BuiltinCall).Args
		}
	case *typed.Call:
		for _, d := range demands {
			if d.callee == n.Func {
				handlers = append(handlers, n.Args[d.index])
			}
		}
	}
	return handlers
}

func (a *Analysis) knownWrite(handler typed.Expr, from origin) *Cause {
	for _, sig := range typed.Plain(handler.Type()).(*typed.Interface).Methods {
		if why := a.knownWriteOf(sig, from, maxNesting); why != nil {
			return why
		}
	}
	return nil
}

// knownWriteOf answers as httpd.traits will, as far as the classes of a value and its parts are known.
func (a *Analysis) knownWriteOf(sig *typed.Signature, value origin, nesting int) *Cause {
	if value.class == nil || nesting == 0 || implementation(sig, value.class) == nil {
		return nil
	}
	s := a.OfMethod(sig, value.class)
	why := s.causes[builtin.WritesTables]
	for _, q := range s.Questions {
		if why == nil {
			why = a.knownWriteOf(q.Method, a.origins.given(origin{param: 1, path: q.Path}, []origin{value}, 0), nesting-1)
		}
	}
	return why
}
