package lower

import (
	"go/types"
	"math"
	"slices"

	"wo/frontend/typed"
	"wo/lower/ir"
)

var gocall = from(runtimeRoot + "rt/gocall")

// goMember spells a name that a Go package exports, or one of Go's own.
func (l *lowerer) goMember(object types.Object) ir.Expr {
	if object.Pkg() == nil {
		return global(object.Name())
	}
	return &ir.Global{Package: object.Pkg().Path(), Qualifier: l.names.qualifier(object.Pkg().Path(), object.Pkg().Name()), Name: object.Name()}
}

// spell writes a Go type that the checker has mapped.
func (l *lowerer) spell(t types.Type) ir.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return global(t.Name())
	case *types.Named:
		if typed.CheckGoNamed(t) != nil { // a function type, which takes its definition too
			return l.spell(t.Underlying())
		}
		return l.goMember(t.Obj())
	case *types.Pointer:
		return pointer(l.spell(t.Elem()))
	case *types.Slice:
		return sliceOf(l.spell(t.Elem()))
	case *types.Map:
		return &ir.MapType{Key: l.spell(t.Key()), Value: l.spell(t.Elem())}
	case *types.Signature:
		return &ir.FuncType{Params: l.spellAll(t.Params()), Results: l.spellAll(t.Results())}
	}
	return goAny
}

func isGoInterface(t typed.Type) bool {
	opaque, ok := typed.Plain(t).(*typed.Opaque)
	return ok && types.IsInterface(opaque.Go)
}

func equalInGo(x, y ir.Expr, t *typed.Opaque) ir.Expr {
	switch {
	case types.IsInterface(t.Go):
		return call(gocall("Equal"), x, y)
	case t.EqualsByContent():
		return call(gocall("EqualContents"), x, y)
	}
	return binary(x, "==", y)
}

// toGo converts x for a place in Go that has the mapped type.
func (f *function) toGo(x ir.Expr, m *typed.GoMapping, at blame) ir.Expr {
	switch m.Form {
	case typed.GoInteger:
		if n, ok := x.(*ir.Int); ok && fitsEverywhere(n.Value, m.Go) {
			return f.retyped(n, m.Go)
		}
		return call(gocall("Int", f.spell(m.Go)), x, at())
	case typed.GoFloat:
		return call(gocall("Float", f.spell(m.Go)), x)
	case typed.GoBytes:
		return &ir.Convert{Type: f.spell(m.Go), X: x}
	case typed.GoSlice:
		if m.Elem.Form == typed.GoSame {
			return call(goSlice("Clone"), field(x, "Items"))
		}
		return infer(gocall("Slice"), x, f.partToGo(m.Elem, at))
	case typed.GoMap:
		return infer(gocall("Map"), x, f.partToGo(m.Key, at), f.partToGo(m.Elem, at))
	case typed.GoBoxed:
		if typed.IsGoContainer(m.Go) {
			return infer(gocall("OrNil"), x)
		}
		return &ir.Unary{Op: "*", X: infer(rt("Must"), x, at())}
	case typed.GoItems:
		return field(x, "Items")
	case typed.GoFunction:
		return call(f.goCallback(m), f.task, x, at())
	case typed.GoVia:
		inner := f.toGo(x, m.Elem, at)
		if types.IsInterface(m.Go) {
			return explicit(inner)
		}
		return &ir.Convert{Type: f.spell(m.Go), X: inner}
	}
	// Left to itself, a constant in an interface would be an int.
	if c, ok := x.(*ir.Convert); ok && c.Implicit && c.X != ir.Nil {
		return explicit(c.X)
	}
	return x
}

// retyped writes the constant n for a place of the Go type t.
func (l *lowerer) retyped(n *ir.Int, t types.Type) ir.Expr {
	if spelled, ok := n.Spelling.(*ir.Convert); ok {
		return &ir.Convert{Type: l.spell(t), X: spelled.X}
	} else if n.Typed {
		return &ir.Convert{Type: l.spell(t), X: n}
	}
	return n
}

// fitsEverywhere reports whether the integer type t holds n on every target.
func fitsEverywhere(n int64, t types.Type) bool {
	bits := 8 * (&types.StdSizes{WordSize: 4}).Sizeof(t)
	if isUnsigned(t) {
		return n >= 0 && n>>bits == 0
	}
	return n >= math.MinInt64>>(64-bits) && n <= math.MaxInt64>>(64-bits)
}

func isUnsigned(t types.Type) bool { return t.Underlying().(*types.Basic).Info()&types.IsUnsigned != 0 }

// fromGo converts x, which has the mapped Go type.
func (f *function) fromGo(x ir.Expr, m *typed.GoMapping, at blame) ir.Expr {
	switch m.Form {
	case typed.GoInteger:
		if slices.Contains([]types.BasicKind{types.Uint, types.Uint64, types.Uintptr}, m.Go.Underlying().(*types.Basic).Kind()) {
			return call(gocall("FromUint"), x, at())
		}
		return convert(goInt64, x)
	case typed.GoFloat, typed.GoBytes:
		return convert(f.goType(m.Type), x)
	case typed.GoSlice:
		if m.Elem.Form == typed.GoSame {
			return call(gocall("List"), x)
		}
		return call(gocall("FromSlice"), x, f.partFromGo(m.Elem, at))
	case typed.GoMap:
		return call(gocall("FromMap"), x, f.partFromGo(m.Key, at), f.partFromGo(m.Elem, at))
	case typed.GoBoxed:
		return reference(call(gocall("Box"), x), m)
	}
	return x
}

// fromGoPlace is fromGo for a variable or field. An opaque value refers to the
// place itself, so that its methods change that and no copy.
func (f *function) fromGoPlace(place ir.Expr, m *typed.GoMapping, at blame) ir.Expr {
	if m.Form == typed.GoBoxed {
		return reference(addressOf(place), m)
	}
	return f.fromGo(place, m, at)
}

// reference makes an opaque value of a pointer, which is nil if Go's value is.
func reference(address ir.Expr, m *typed.GoMapping) ir.Expr {
	if typed.IsGoContainer(m.Go) {
		return call(gocall("NilIfNil"), address)
	}
	return address
}

func (f *function) partToGo(m *typed.GoMapping, at blame) ir.Expr {
	return f.converter(f.goType(m.Type), f.spell(m.Go), func(v ir.Expr) ir.Expr { return f.toGo(v, m, at) })
}

func (f *function) partFromGo(m *typed.GoMapping, at blame) ir.Expr {
	return f.converter(f.spell(m.Go), f.goType(m.Type), func(v ir.Expr) ir.Expr { return f.fromGo(v, m, at) })
}

// converter returns a function value that converts the elements, keys or values of a container.
func (f *function) converter(from, to ir.Type, convert func(ir.Expr) ir.Expr) ir.Expr {
	v := variable("v", from)
	var converted ir.Expr
	c := f.closure(to, func() {
		converted = convert(v)
		f.emit(returns(converted))
	}, v)
	if converted == v {
		return gocall("Same", from)
	}
	return c
}
