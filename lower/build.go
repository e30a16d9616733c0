package lower

import (
	"slices"

	"wo/lower/ir"
)

// This file is shorthand for building IR.

// runtimeRoot is the module that generated code imports the runtime from.
const runtimeRoot = "wo/"

func from(pkg string) func(name string, typeArgs ...ir.Type) ir.Expr {
	return func(name string, typeArgs ...ir.Type) ir.Expr {
		var named ir.Expr = &ir.Global{Package: pkg, Name: name}
		if len(typeArgs) > 0 {
			named = &ir.Index{X: named, Args: typeArgs}
		}
		return named
	}
}

// The packages that lowering itself refers to. Builtins name their own.
var (
	global  = from("")
	rt      = from(runtimeRoot + "rt")
	db      = from(runtimeRoot + "rt/db")
	txn     = from(runtimeRoot + "rt/txn")
	query   = from(runtimeRoot + "rt/query")
	json    = from(runtimeRoot + "rt/std/json")
	goCmp   = from("cmp")
	goMath  = from("math")
	goSlice = from("slices")

	importNames = []string{"rt", "db", "txn", "query", "json", "gocall", "cmp", "math", "slices"}
)

var (
	goInt     = global("int")
	goInt64   = global("int64")
	goFloat64 = global("float64")
	goBool    = global("bool")
	goString  = global("string")
	goLen     = global("len")
	goMin     = global("min")
	goMax     = global("max")
	goUint64  = global("uint64")
	goTrue    = global("true")
	goFalse   = global("false")
	taskType  = pointer(rt("Task"))
)

func pointer(t ir.Type) ir.Type   { return &ir.Unary{Op: "*", X: t} }
func sliceOf(t ir.Type) ir.Type   { return &ir.Unary{Op: "[]", X: t} }
func addressOf(x ir.Expr) ir.Expr { return &ir.Unary{Op: "&", X: x} }
func integer(n int64) *ir.Int     { return &ir.Int{Value: n} }
func text(s string) *ir.Text      { return &ir.Text{Value: s} }

func boolean(b bool) ir.Expr {
	if b {
		return goTrue
	}
	return goFalse
}

func variable(wish string, t ir.Type) *ir.Var { return &ir.Var{Name: wish, Type: t} }

func call(fn ir.Expr, args ...ir.Expr) *ir.Call { return &ir.Call{Func: fn, Args: args} }

// infer calls a generic function, which takes its types from its arguments.
func infer(fn ir.Expr, args ...ir.Expr) *ir.Call {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = explicit(arg)
	}
	return call(fn, args...)
}

func field(x ir.Expr, name string) ir.Expr { return &ir.Select{X: explicit(x), Name: name} }

func method(x ir.Expr, name string, args ...ir.Expr) *ir.Call { return call(field(x, name), args...) }

func binary(x ir.Expr, op string, y ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: x, Y: y} }

// chain joins terms with op. It returns nil if there are none.
func chain(op string, terms []ir.Expr) (joined ir.Expr) {
	for _, term := range terms {
		if joined != nil {
			term = binary(joined, op, term)
		}
		joined = term
	}
	return joined
}

// not negates a condition. Orderings are left alone, because of NaN.
func not(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case *ir.Unary:
		if x.Op == "!" {
			return x.X
		}
	case *ir.Binary:
		switch x.Op {
		case "==":
			return binary(x.X, "!=", x.Y)
		case "!=":
			return binary(x.X, "==", x.Y)
		}
	}
	return &ir.Unary{Op: "!", X: x}
}

func composite(t ir.Type, items ...ir.Item) ir.Expr { return &ir.Composite{Type: t, Items: items} }

func elements(t ir.Type, values []ir.Expr) ir.Expr {
	items := make([]ir.Item, len(values))
	for i, value := range values {
		items[i].Value = value
	}
	return composite(t, items...)
}

// convert is a Go conversion. One of a constant is a constant.
func convert(t ir.Type, x ir.Expr) ir.Expr {
	converted := &ir.Convert{Type: t, X: x}
	if n, ok := x.(*ir.Int); ok {
		return &ir.Int{Value: n.Value, Spelling: converted, Typed: true}
	}
	return converted
}

// implicit is x as a t, for where Go converts by itself.
func implicit(t ir.Type, x ir.Expr) ir.Expr { return &ir.Convert{Type: t, X: x, Implicit: true} }

// explicit returns x in a form that has its type with no help from its context.
func explicit(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case *ir.Int:
		if !x.Typed {
			return convert(goInt64, x)
		}
	case *ir.Convert:
		if x.Implicit {
			return &ir.Convert{Type: x.Type, X: x.X}
		}
	}
	return x
}

func assign(target, value ir.Expr) *ir.Assign { return update(target, "=", value) }

func update(target ir.Expr, op string, value ir.Expr) *ir.Assign {
	return &ir.Assign{Targets: []ir.Expr{target}, Op: op, Value: value}
}

func define(value ir.Expr, vars ...*ir.Var) *ir.Define { return &ir.Define{Vars: vars, Value: value} }
func do(c *ir.Call) ir.Stmt                            { return &ir.Do{Call: c} }
func returns(values ...ir.Expr) ir.Stmt                { return &ir.Return{Values: values} }
func when(cond ir.Expr, then ...ir.Stmt) *ir.If        { return &ir.If{Cond: cond, Then: then} }
func raise(trap ir.Expr) ir.Stmt                       { return do(call(ir.Panic, trap)) }
func unreachable() ir.Stmt                             { return raise(text("unreachable")) }

// hasCall reports whether evaluating x could do more than yield a value.
func hasCall(x ir.Expr) bool {
	return ir.Contains(x, func(n ir.Node) bool {
		_, ok := n.(*ir.Call)
		return ok
	})
}

// samePlace reports whether a and b are sure to give the same, being spelled
// alike and calling nothing.
func samePlace(a, b ir.Expr) bool { return ir.Same(a, b) && !hasCall(a) }
