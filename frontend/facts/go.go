package facts

import (
	"go/types"
	"slices"

	"wo/frontend/typed"
)

// totalPackages compute with nothing but their arguments. Each lists those of its
// functions on plain values that panic for some of them.
var totalPackages = map[string][]string{
	"bytes":         {"Repeat"},
	"math":          nil,
	"math/bits":     {"Div", "Div32", "Div64", "Rem", "Rem32", "Rem64"},
	"path":          nil,
	"strconv":       {"AppendFloat", "AppendInt", "AppendUint", "FormatFloat", "FormatInt", "FormatUint"},
	"strings":       {"Repeat"},
	"unicode":       nil,
	"unicode/utf16": nil,
	"unicode/utf8":  {"EncodeRune"},
}

// IsTotal reports whether fn never panics and has no effect.
func IsTotal(fn *typed.GoFunc) bool {
	if fn.Receiver != nil {
		return false
	}
	partial, listed := totalPackages[fn.Object.Pkg().Path()]
	isForeign := func(m *typed.GoMapping) bool {
		return m != nil && (m.Form == typed.GoFunction || typed.OpaqueWithin(m.Type) != nil)
	}
	return listed && !slices.Contains(partial, fn.Object.Name()) &&
		!slices.ContainsFunc(fn.Params, isForeign) && !isForeign(fn.Rest) && !slices.ContainsFunc(fn.Results, isForeign)
}

// MayCallBack reports whether a call of fn may run a function that the program has
// given to Go, or wait for one to run. A package that only computes keeps none of its own.
func MayCallBack(fn *typed.GoFunc) bool {
	return len(fn.Callbacks) > 0 && (ClassOfGo(fn) != GoComputes || holds(fn, isCode))
}

// goCallees is [Callees] for a call of Go.
func goCallees(n *typed.GoCall) (callees []Callee) {
	if MayCallBack(n.Func) {
		for _, sig := range n.Func.Callbacks {
			callees = append(callees, sig)
		}
	}
	return callees
}

// CallbackUsesTables reports whether a function that goes to Go as m may need the store.
func (f *Facts) CallbackUsesTables(m *typed.GoMapping) bool {
	return f.OfCallee(m.Method()).Has(ReadsTables)
}

// NeedsTaskForGo reports whether a call of fn involves the running task.
func NeedsTaskForGo(fn *typed.GoFunc) bool { return ClassOfGo(fn) != GoComputes || MayCallBack(fn) }

// ofGo is [Facts.Own] for the nodes that reach Go. Any of them may convert a
// value that does not fit.
func ofGo(n typed.Node) Effect {
	if len(typed.GivenToGo(n)) > 0 {
		return Traps | Mutates | Acts | NeedsTask | StartsTasks
	}
	switch n := n.(type) {
	case *typed.GoCall:
		if NeedsTaskForGo(n.Func) {
			return Traps | Mutates | Acts | NeedsTask
		} else if !IsTotal(n.Func) {
			return Traps | Mutates
		}
	case *typed.GoStore:
		return Traps | Mutates
	case *typed.GoName:
		_, isConstant := n.Object.(*types.Const)
		return trapsIf(!isConstant || n.Type() == typed.Int)
	}
	return Traps
}
