package facts

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// The compiler knows no type of the framework's. A handler is whatever stands
// behind an interface whose traits some live function asks for.

// Asked returns the interface whose traits n asks for, or nil.
func Asked(n typed.Node) *typed.Interface {
	if call, ok := n.(*typed.BuiltinCall); ok && call.Func.Op == builtin.Traits {
		return typed.Plain(call.Args[0].Type()).(*typed.Interface)
	}
	return nil
}

// findHandlers fills in Handlers, and gives the task to the functions that poll it.
func (f *Facts) findHandlers(prog *typed.Program) {
	methods := f.findJobs(prog)
	for _, fn := range prog.Funcs {
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			if iface := Asked(n); iface != nil && f.live[fn] && !slices.Contains(f.Handlers, iface) {
				f.Handlers = append(f.Handlers, iface)
				for _, sig := range iface.Methods {
					methods = append(methods, sig)
				}
			}
			return true
		})
	}
	f.inRequests = f.Reachable(methods...)
	for _, fn := range prog.Funcs {
		if f.Polls(fn) && (f.Recurses(fn) || takesTime(fn.Body)) {
			f.effects[fn] |= NeedsTask
		}
	}
}

// Polls reports whether fn must ask if its task is cut off, in each pass of a loop or
// a query, each step of a recursion, and after each call that [MayBeSlow]. Only what requests and jobs can reach pays for that.
func (f *Facts) Polls(fn *typed.Func) bool {
	return f.inRequests[fn] && fn.Kind != typed.Default && fn.Kind != typed.Condition
}

// MayBeSlow reports whether n is a call that can take any time without polling. A poll right
// after it finds the stack of a step that it made hold up writers.
func MayBeSlow(n typed.Node) bool {
	if call, ok := n.(*typed.BuiltinCall); ok {
		return call.Func.Has(builtin.Flushes | builtin.Waits)
	}
	_, isGo := n.(*typed.GoCall)
	return isGo
}

func takesTime(body *typed.Block) (found bool) {
	typed.Inspect(body, func(n typed.Node) bool {
		switch n.(type) {
		case *typed.While, *typed.For, *typed.Query:
			found = true
		default:
			found = found || MayBeSlow(n)
		}
		return !found
	})
	return found
}
