package facts

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// Job code is whatever a [builtin.Polled] builtin can reach through its callback.

// findJobs returns those callbacks, fills in Runners, and notes the Go functions that job code calls.
func (f *Facts) findJobs(prog *typed.Program) (roots []Callee) {
	for _, fn := range prog.Funcs {
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			if call, ok := n.(*typed.BuiltinCall); ok && call.Func.Has(builtin.Polled) {
				roots = append(roots, Callees(n)...)
			} else if ok && call.Func == builtin.RunnerTraits {
				f.Runners = append(f.Runners, Asked(n))
			}
			return f.live[fn]
		})
	}
	f.goInJobs = map[*typed.GoFunc]bool{}
	for callee := range f.Reachable(roots...) {
		if fn, ok := callee.(*typed.Func); ok {
			typed.Inspect(fn.Body, func(n typed.Node) bool {
				if call, ok := n.(*typed.GoCall); ok && ClassOfGo(call.Func) != GoComputes {
					f.goInJobs[call.Func] = true
				}
				return true
			})
		}
	}
	return roots
}

// WaitsInJobs reports whether a job may call fn, and must then treat that as a wait.
func (f *Facts) WaitsInJobs(fn *typed.GoFunc) bool { return f.goInJobs[fn] }

// IsDeaf reports whether nothing can end a call of fn, and it never runs the program's code.
func IsDeaf(fn *typed.GoFunc) bool { return !fn.Context && !MayCallBack(fn) }
