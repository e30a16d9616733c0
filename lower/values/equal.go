package values

import (
	"go/types"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// An equality writes the code that compares values: as == does, or as a map does its keys.
type equality struct {
	*emit.Unit
	ofKeys bool // NaN is itself
	// comparison is the one under way, for types that can hold themselves, or Go's nil.
	comparison ir.Expr
}

var comparisonType = Pointer(RT("Comparison"))

// Equal compares two values of type t as == does.
func Equal(u *emit.Unit, x, y ir.Expr, t typed.Type) ir.Expr {
	return equality{u, false, ir.Nil}.of(x, y, t)
}

func (e equality) of(x, y ir.Expr, t typed.Type) ir.Expr {
	opaque, isOpaque := typed.Plain(t).(*typed.Opaque)
	switch {
	case facts.HasEndlessContent(t):
		return Call(e.function(typed.Plain(t)), e.comparison, x, y)
	case facts.ByContent(t):
		return Call(e.function(typed.Plain(t)), x, y)
	case isOpaque:
		return equalInGo(Explicit(x), Explicit(y), opaque)
	case e.ofKeys && t == typed.Float:
		return Call(RT("SameFloat"), x, y)
	case e.ofKeys && typed.Plain(t) == typed.Float:
		return Call(RT("SameOptionalFloat"), x, y)
	case emit.HasNil(t):
		return Binary(Explicit(x), "==", Explicit(y))
	}
	return Binary(x, "==", y)
}

// function returns the one that compares the content of two t, either of which may be nil.
func (e equality) function(t typed.Type) ir.Expr {
	job := "sameKey"
	if e.ofKeys = e.ofKeys && facts.Reach(facts.ByContent).Finds(t, func(t typed.Type) bool { return t == typed.Float }); !e.ofKeys {
		job = "equal"
	}
	endless := facts.HasEndlessContent(t)
	return e.Helper(job, t, func(f *emit.Func) *ir.Closure {
		return e.comparer(f, e.GoType(t), endless, func(e equality, a, b ir.Expr) {
			f.Emit(When(Binary(Binary(a, "==", ir.Nil), "||", Binary(b, "==", ir.Nil)), Returns(Binary(a, "==", b))))
			switch t := t.(type) {
			case *typed.Union:
				e.variants(f, a, b, t, endless)
			case *typed.List:
				f.Emit(Returns(e.items(f, Field(a, "Items"), Field(b, "Items"), t.Elem)))
			case *typed.Map:
				f.Emit(Returns(Call(RT("EqualMaps"), a, b, e.literal(f, t.Value))))
			case *typed.Class:
				f.Emit(Returns(e.fields(f, a, b, e.GoType(t), t.Fields, endless)))
			}
		})
	})
}

// comparer returns a function of two operands, after the comparison if it takes one.
func (e equality) comparer(f *emit.Func, operands ir.Type, takesComparison bool, body func(e equality, a, b ir.Expr)) *ir.Closure {
	a, b := Variable("a", operands), Variable("b", operands)
	params := []*ir.Var{a, b}
	if takesComparison {
		c := Variable("c", comparisonType)
		e.comparison, params = c, []*ir.Var{c, a, b}
	}
	return f.Closure(GoBool, func() { body(e, a, b) }, params...)
}

// literal returns a function literal that compares two t.
func (e equality) literal(f *emit.Func, t typed.Type) ir.Expr {
	return e.comparer(f, e.GoType(t), false, func(e equality, a, b ir.Expr) { f.Emit(Returns(e.of(a, b, t))) })
}

// isGos reports whether Go's own == is right for a t.
func (e equality) isGos(t typed.Type) bool {
	_, isOpaque := typed.Plain(t).(*typed.Opaque)
	return !isOpaque && !facts.ByContent(t) && !(e.ofKeys && typed.Plain(t) == typed.Float)
}

func (e equality) items(f *emit.Func, a, b ir.Expr, elem typed.Type) ir.Expr {
	if e.isGos(elem) {
		return Call(GoSlice("Equal"), a, b)
	}
	return Call(GoSlice("EqualFunc"), a, b, e.literal(f, elem))
}

// fields compares two objects of a Go type. Every cycle passes through here.
func (e equality) fields(f *emit.Func, a, b ir.Expr, objects ir.Type, fields []*typed.Field, endless bool) ir.Expr {
	if endless {
		return Call(RT("Alike"), e.comparison, a, b, e.comparer(f, objects, true, func(e equality, a, b ir.Expr) {
			f.Emit(Returns(e.fields(f, a, b, objects, fields, false)))
		}))
	}
	if len(fields) == 0 {
		return GoTrue
	}
	tests := make([]ir.Expr, len(fields))
	for i, part := range fields {
		tests[i] = e.of(Field(a, e.Names.Of[part]), Field(b, e.Names.Of[part]), part.Type)
	}
	return Chain("&&", tests)
}

func (e equality) variants(f *emit.Func, a, b ir.Expr, union *typed.Union, endless bool) {
	f.Emit(When(Binary(emit.TagOf(a, union), "!=", emit.TagOf(b, union)), Returns(GoFalse)))
	f.SwitchOver(a, union, func(alt emit.Alternative, one ir.Expr) {
		if fields := alt.Variant.Fields; len(fields) > 0 {
			other := f.Temp("other", f.Payload(b, alt.Variant))
			f.Emit(Returns(e.fields(f, one, other, alt.GoType, fields, endless)))
		}
	})
	f.Emit(Returns(GoTrue))
}

func equalInGo(x, y ir.Expr, t *typed.Opaque) ir.Expr {
	switch {
	case types.IsInterface(t.Go):
		return Call(GoCall("Equal"), x, y)
	case t.EqualsByContent():
		return Call(GoCall("EqualContents"), x, y)
	}
	return Binary(x, "==", y)
}

// GoCanCompare reports whether Go's own == on a t is the language's.
func GoCanCompare(t typed.Type) bool { return equality{}.isGos(t) }
