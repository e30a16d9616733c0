// Package shorthand builds IR tersely. It is meant to be imported with a dot, so
// that lowering reads much like the Go that it makes.
package shorthand

import (
	"slices"

	"wo/lower/ir"
)

// Runtime names the members of one of the runtime's packages, such as rt/db.
func Runtime(dir string) func(name string, typeArgs ...ir.Type) ir.Expr { return from("wo/" + dir) }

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
	Global  = from("")
	RT      = Runtime("rt")
	DB      = Runtime("rt/db")
	Txn     = Runtime("rt/txn")
	Query   = Runtime("rt/query")
	JSON    = Runtime("rt/std/json")
	GoCmp   = from("cmp")
	GoMath  = from("math")
	GoSlice = from("slices")
	GoCall  = Runtime("rt/gocall")
)

var (
	GoInt     = Global("int")
	GoInt64   = Global("int64")
	GoFloat64 = Global("float64")
	GoBool    = Global("bool")
	GoString  = Global("string")
	GoLen     = Global("len")
	GoMin     = Global("min")
	GoMax     = Global("max")
	GoUint64  = Global("uint64")
	GoAny     = Global("any")
	GoError   = Global("error")
	GoTrue    = Global("true")
	GoFalse   = Global("false")
	TaskType  = Pointer(RT("Task"))
)

// Pointer is *t.
func Pointer(t ir.Type) ir.Type { return &ir.Unary{Op: "*", X: t} }

// SliceOf is []t.
func SliceOf(t ir.Type) ir.Type { return &ir.Unary{Op: "[]", X: t} }

// AddressOf is &x.
func AddressOf(x ir.Expr) ir.Expr { return &ir.Unary{Op: "&", X: x} }

// Integer is an untyped constant.
func Integer(n int64) *ir.Int { return &ir.Int{Value: n} }

// Text is a string constant.
func Text(s string) *ir.Text { return &ir.Text{Value: s} }

// Boolean is true or false.
func Boolean(b bool) ir.Expr {
	if b {
		return GoTrue
	}
	return GoFalse
}

// Variable makes a local, which [ir.Settle] names after wish.
func Variable(wish string, t ir.Type) *ir.Var { return &ir.Var{Name: wish, Type: t} }

// Call is fn(args).
func Call(fn ir.Expr, args ...ir.Expr) *ir.Call { return &ir.Call{Func: fn, Args: args} }

// Infer calls a generic function, which takes its types from its arguments.
func Infer(fn ir.Expr, args ...ir.Expr) *ir.Call {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = Explicit(arg)
	}
	return Call(fn, args...)
}

// Field is x.name.
func Field(x ir.Expr, name string) ir.Expr { return &ir.Select{X: Explicit(x), Name: name} }

// Method is x.name(args).
func Method(x ir.Expr, name string, args ...ir.Expr) *ir.Call { return Call(Field(x, name), args...) }

// Binary is x op y.
func Binary(x ir.Expr, op string, y ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: x, Y: y} }

// Chain joins terms with op. It returns nil if there are none.
func Chain(op string, terms []ir.Expr) (joined ir.Expr) {
	for _, term := range terms {
		if joined != nil {
			term = Binary(joined, op, term)
		}
		joined = term
	}
	return joined
}

// Not negates a condition. Orderings are left alone, because of NaN.
func Not(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case *ir.Unary:
		if x.Op == "!" {
			return x.X
		}
	case *ir.Binary:
		switch x.Op {
		case "==":
			return Binary(x.X, "!=", x.Y)
		case "!=":
			return Binary(x.X, "==", x.Y)
		}
	}
	return &ir.Unary{Op: "!", X: x}
}

// Composite is t{items}.
func Composite(t ir.Type, items ...ir.Item) ir.Expr { return &ir.Composite{Type: t, Items: items} }

// Elements is t{values}, without field names.
func Elements(t ir.Type, values []ir.Expr) ir.Expr {
	items := make([]ir.Item, len(values))
	for i, value := range values {
		items[i].Value = value
	}
	return Composite(t, items...)
}

// Convert is a Go conversion. One of a constant is a constant.
func Convert(t ir.Type, x ir.Expr) ir.Expr {
	converted := &ir.Convert{Type: t, X: x}
	if n, ok := x.(*ir.Int); ok {
		return &ir.Int{Value: n.Value, Spelling: converted, Typed: true}
	}
	return converted
}

// Implicit is x as a t, for where Go converts by itself.
func Implicit(t ir.Type, x ir.Expr) ir.Expr { return &ir.Convert{Type: t, X: x, Implicit: true} }

// Explicit returns x in a form that has its type with no help from its context.
func Explicit(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case *ir.Int:
		if !x.Typed {
			return Convert(GoInt64, x)
		}
	case *ir.Convert:
		if x.Implicit {
			return &ir.Convert{Type: x.Type, X: x.X}
		}
	}
	return x
}

// Assign is target = value.
func Assign(target, value ir.Expr) *ir.Assign { return Update(target, "=", value) }

// Update is an assignment with an operator, such as +=.
func Update(target ir.Expr, op string, value ir.Expr) *ir.Assign {
	return &ir.Assign{Targets: []ir.Expr{target}, Op: op, Value: value}
}

// Define is vars := value.
func Define(value ir.Expr, vars ...*ir.Var) *ir.Define { return &ir.Define{Vars: vars, Value: value} }

// Do makes a statement of c.
func Do(c *ir.Call) ir.Stmt { return &ir.Do{Call: c} }

// Returns is return values.
func Returns(values ...ir.Expr) ir.Stmt { return &ir.Return{Values: values} }

// When is an if without an else.
func When(cond ir.Expr, then ...ir.Stmt) *ir.If { return &ir.If{Cond: cond, Then: then} }

// Raise panics with trap.
func Raise(trap ir.Expr) ir.Stmt { return Do(Call(ir.Panic, trap)) }

// Unreachable ends a path that only the checker can see is never taken.
func Unreachable() ir.Stmt { return Raise(Text("unreachable")) }

// HasCall reports whether evaluating x could do more than yield a value.
func HasCall(x ir.Expr) bool {
	return ir.Contains(x, func(n ir.Node) bool {
		_, ok := n.(*ir.Call)
		return ok
	})
}

// SamePlace reports whether a and b are sure to give the same, being spelled
// alike and calling nothing.
func SamePlace(a, b ir.Expr) bool { return ir.Same(a, b) && !HasCall(a) }

// WithDefault gives s a default case, unless body is empty.
func WithDefault(s *ir.Switch, body []ir.Stmt) *ir.Switch {
	if len(body) > 0 {
		s.Cases = append(s.Cases, ir.Case{Body: body})
	}
	return s
}

// IsFixed reports whether x costs nothing and always gives the same.
func IsFixed(x ir.Expr) bool {
	switch x := x.(type) {
	case *ir.Int, *ir.Float, *ir.Text, *ir.Global:
		return true
	case *ir.Var:
		return !x.Mutable
	case *ir.Convert:
		return IsFixed(x.X)
	}
	return false
}
