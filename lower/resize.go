package lower

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// resizeFacts tells whether a list keeps its length while some code runs. If it
// does, that code can work on the list's slice, as hand-written Go would.
//
// Two lists are taken to be one whenever their types agree, unless one is known
// to be newer than the other.
type resizeFacts struct {
	facts    *facts.Facts
	resizers []*resizers
	shifted  []typed.Expr
}

// resizers holds the functions that may resize an existing list of one type.
type resizers struct {
	list     typed.Type
	direct   []facts.Callee
	indirect map[facts.Callee]bool // direct and their callers; nil until asked for
}

func newResizeFacts(prog *typed.Program, known *facts.Facts) *resizeFacts {
	r := &resizeFacts{facts: known}
	for _, fn := range prog.Funcs {
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			if c, ok := n.(*typed.BuiltinCall); ok && c.Func.Op == builtin.Shift && known.Live(fn) {
				r.shifted = append(r.shifted, c.Args[0])
			}
			if list := resizedBy(n); list != nil && known.FreshVar(list) == nil {
				of := r.find(list.Type())
				if of == nil {
					of = &resizers{list: list.Type()}
					r.resizers = append(r.resizers, of)
				}
				of.direct = append(of.direct, fn)
			}
			return true
		})
	}
	return r
}

func (r *resizeFacts) find(list typed.Type) *resizers {
	for _, of := range r.resizers {
		if typed.Identical(of.list, list) {
			return of
		}
	}
	return nil
}

// resizedBy returns the list whose length n itself changes, if any.
func resizedBy(n typed.Node) typed.Expr {
	if c, ok := n.(*typed.BuiltinCall); ok {
		if op := c.Func.Op; op == builtin.Push || op == builtin.Pop || op == builtin.Shift {
			return c.Args[0]
		}
	}
	return nil
}

func (r *resizeFacts) resizersOf(list typed.Type) map[facts.Callee]bool {
	of := r.find(list)
	if of == nil {
		return nil
	}
	if of.indirect == nil {
		of.indirect = facts.Reached(of.direct, r.facts.Callers)
	}
	return of.indirect
}

// keepsLength reports whether list, evaluated in fn before code runs, cannot be
// resized meanwhile.
func (r *resizeFacts) keepsLength(fn *typed.Func, list typed.Expr, code typed.Node) bool {
	if facts.IsNew(list) {
		return true
	}
	keeps, resizing := true, r.resizersOf(list.Type())
	typed.Inspect(code, func(n typed.Node) bool {
		if other := resizedBy(n); other != nil && typed.Identical(other.Type(), list.Type()) {
			keeps = keeps && (r.older(fn, list, other) || r.older(fn, other, list))
		}
		for _, callee := range facts.Callees(n) {
			keeps = keeps && !resizing[callee]
		}
		// While a request waits, others run on the same objects.
		keeps = keeps && !(r.facts.Concurrent && r.facts.Own(n).Has(facts.Acts|facts.WritesTables))
		return keeps
	})
	return keeps
}

// keepsRows reports whether row, an element of a list of lists that keeps its length,
// stays the same list while code runs, and keeps its own.
func (r *resizeFacts) keepsRows(fn *typed.Func, row *typed.Index, code typed.Node) bool {
	keeps := r.keepsLength(fn, row, code)
	typed.Inspect(code, func(n typed.Node) bool {
		if list := rearrangedBy(n); list != nil && typed.Identical(list.Type(), row.X.Type()) {
			keeps = false
		}
		for _, callee := range facts.Callees(n) {
			keeps = keeps && !r.facts.OfCallee(callee).Has(facts.Mutates)
		}
		return keeps
	})
	return keeps
}

// rearrangedBy returns the container whose elements n itself may replace, if any.
func rearrangedBy(n typed.Node) typed.Expr {
	if store, ok := n.(*typed.Assign); ok {
		if target, ok := store.Target.(*typed.Index); ok {
			return target.X
		}
	} else if c, ok := n.(*typed.BuiltinCall); ok && c.Func.Has(builtin.Mutates) {
		return c.Args[0]
	}
	return nil
}

// looksLikeQueue guesses whether something shifts list, which decides only speed. It takes
// each field, and each variable that starts as a new list, to have lists of its own.
func (r *resizeFacts) looksLikeQueue(list typed.Expr) bool {
	type place struct {
		field    *typed.Field
		variable *typed.Var
	}
	home := func(e typed.Expr) place {
		if read, ok := e.(*typed.FieldRef); ok {
			return place{field: read.Field}
		}
		return place{variable: r.facts.FreshVar(e)}
	}
	return slices.ContainsFunc(r.shifted, func(other typed.Expr) bool {
		a, b := home(list), home(other)
		return (a == b || a == place{} || b == place{}) && typed.Identical(list.Type(), other.Type())
	})
}

// older reports whether b is a list that fn made, and a another such or a parameter.
func (r *resizeFacts) older(fn *typed.Func, a, b typed.Expr) bool {
	local, ok := a.(*typed.Local)
	made := r.facts.FreshVar(b)
	return ok && made != nil && made != local.Var &&
		(r.facts.FreshVar(a) != nil || !local.Var.Reassigned && slices.Contains(fn.Params, local.Var))
}
