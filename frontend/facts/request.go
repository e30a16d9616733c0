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
		if f.Polls(fn) && (f.Recurses(fn) || loops(fn.Body)) {
			f.effects[fn] |= NeedsTask
		}
	}
}

// Polls reports whether fn must ask if its task is cut off, in each pass of a loop or
// a query and each step of a recursion. Only what requests and jobs can reach pays for that.
func (f *Facts) Polls(fn *typed.Func) bool {
	return f.inRequests[fn] && fn.Kind != typed.Default && fn.Kind != typed.Condition
}

func loops(body *typed.Block) (found bool) {
	typed.Inspect(body, func(n typed.Node) bool {
		switch n.(type) {
		case *typed.While, *typed.For, *typed.Query:
			found = true
		}
		return !found
	})
	return found
}
