package facts

import (
	"go/types"
	"slices"
	"strings"

	"wo/frontend/typed"
)

// inwardPackages are those whose calls, and their subpackages', the world cannot see.
var inwardPackages = []string{"bytes", "cmp", "errors", "math", "path", "regexp", "strconv", "strings", "unicode", "net/url"}

// IsOutward reports whether a call of fn must wait for the disk, as printing does.
func IsOutward(fn *typed.GoFunc) bool {
	pkg := fn.Object.Pkg() // nil for the method of error
	return pkg == nil || !IsInward(pkg.Path())
}

// IsInward reports whether the world can see neither the calls of a package nor its start.
func IsInward(importPath string) bool {
	return slices.ContainsFunc(inwardPackages, func(inward string) bool { return strings.HasPrefix(importPath+"/", inward+"/") })
}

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
	isOpaque := func(m *typed.GoMapping) bool { return m != nil && typed.OpaqueWithin(m.Type) != nil }
	return listed && !slices.Contains(partial, fn.Object.Name()) &&
		!slices.ContainsFunc(fn.Params, isOpaque) && !isOpaque(fn.Rest) && !slices.ContainsFunc(fn.Results, isOpaque)
}

// NeedsTaskForGo reports whether a call of fn involves the running task.
func NeedsTaskForGo(fn *typed.GoFunc) bool { return fn.Context || IsOutward(fn) }

// ofGo is [Facts.Own] for the nodes that reach Go. Any of them may convert a
// value that does not fit.
func ofGo(n typed.Node) Effect {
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
