package facts

import (
	"strconv"

	"wo/frontend/typed"
)

// Title names fn in a trap's stack. A literal reads as the function that holds it.
func Title(fn *typed.Func) string {
	switch {
	case fn.Kind == typed.Literal:
		return Title(fn.Within)
	case fn.Kind == typed.Migration:
		return "migration " + strconv.Quote(fn.Name)
	case fn.Kind == typed.Default || fn.Class == nil || fn.Class.Closure || fn.Class.Name == "":
		return fn.Name
	}
	return fn.Class.Name + "." + fn.Name
}

// ShowsCalls reports whether the calls that fn makes are lines of a trap's stack.
// Those of a default or an adapter count as made where that was called.
func ShowsCalls(fn *typed.Func) bool { return fn.Kind != typed.Default && fn.Kind != typed.Adapter }

// ReadsStack reports whether anything may look at the stack of what try catches.
func ReadsStack(try *typed.Try) (reads bool) {
	isCaught := func(n typed.Node) bool {
		local, ok := n.(*typed.Local)
		return ok && local.Var == try.Err
	}
	typed.Inspect(try.Catch, func(n typed.Node) bool {
		if read, ok := n.(*typed.FieldRef); ok && isCaught(read.X) && read.Field.Name != "stack" {
			return false
		}
		reads = reads || isCaught(n)
		return !reads
	})
	return reads
}
