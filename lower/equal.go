package lower

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// An equality writes the code that compares values: as == does, or as a map does its keys.
type equality struct {
	*lowerer
	ofKeys bool // NaN is itself
	// comparison is the one under way, for types that can hold themselves, or Go's nil.
	comparison ir.Expr
}

var comparisonType = pointer(rt("Comparison"))

// equal compares two values of type t as == does.
func (l *lowerer) equal(x, y ir.Expr, t typed.Type) ir.Expr {
	return equality{l, false, ir.Nil}.of(x, y, t)
}

func (e equality) of(x, y ir.Expr, t typed.Type) ir.Expr {
	opaque, isOpaque := typed.Plain(t).(*typed.Opaque)
	switch {
	case facts.HasEndlessContent(t):
		return call(e.function(typed.Plain(t)), e.comparison, x, y)
	case facts.ByContent(t):
		return call(e.function(typed.Plain(t)), x, y)
	case isOpaque:
		return equalInGo(explicit(x), explicit(y), opaque)
	case e.ofKeys && t == typed.Float:
		return call(rt("SameFloat"), x, y)
	case e.ofKeys && typed.Plain(t) == typed.Float:
		return call(rt("SameOptionalFloat"), x, y)
	case hasNil(t):
		return binary(explicit(x), "==", explicit(y))
	}
	return binary(x, "==", y)
}

// function returns the one that compares the content of two t, either of which may be nil.
func (e equality) function(t typed.Type) ir.Expr {
	job := "sameKey"
	if e.ofKeys = e.ofKeys && facts.Reach(facts.ByContent).Finds(t, func(t typed.Type) bool { return t == typed.Float }); !e.ofKeys {
		job = "equal"
	}
	endless := facts.HasEndlessContent(t)
	return e.helper(job, t, func(f *function) *ir.Closure {
		return e.comparer(f, e.goType(t), endless, func(e equality, a, b ir.Expr) {
			if union, ok := t.(*typed.Union); ok {
				e.variants(f, a, b, union, endless)
				return
			}
			f.emit(when(binary(binary(a, "==", ir.Nil), "||", binary(b, "==", ir.Nil)), returns(binary(a, "==", b))))
			switch t := t.(type) {
			case *typed.List:
				f.emit(returns(e.items(f, field(a, "Items"), field(b, "Items"), t.Elem)))
			case *typed.Map:
				f.emit(returns(call(rt("EqualMaps"), a, b, e.literal(f, t.Value))))
			case *typed.Class:
				f.emit(returns(e.fields(f, a, b, e.goType(t), t.Fields, endless)))
			}
		})
	})
}

// comparer returns a function of two operands, after the comparison if it takes one.
func (e equality) comparer(f *function, operands ir.Type, takesComparison bool, body func(e equality, a, b ir.Expr)) *ir.Closure {
	a, b := variable("a", operands), variable("b", operands)
	params := []*ir.Var{a, b}
	if takesComparison {
		c := variable("c", comparisonType)
		e.comparison, params = c, []*ir.Var{c, a, b}
	}
	return f.closure(goBool, func() { body(e, a, b) }, params...)
}

// literal returns a function literal that compares two t.
func (e equality) literal(f *function, t typed.Type) ir.Expr {
	return e.comparer(f, e.goType(t), false, func(e equality, a, b ir.Expr) { f.emit(returns(e.of(a, b, t))) })
}

// isGos reports whether Go's own == is right for a t.
func (e equality) isGos(t typed.Type) bool {
	_, isOpaque := typed.Plain(t).(*typed.Opaque)
	return !isOpaque && !facts.ByContent(t) && !(e.ofKeys && typed.Plain(t) == typed.Float)
}

func (e equality) items(f *function, a, b ir.Expr, elem typed.Type) ir.Expr {
	if e.isGos(elem) {
		return call(goSlice("Equal"), a, b)
	}
	return call(goSlice("EqualFunc"), a, b, e.literal(f, elem))
}

// fields compares two objects of a Go type. Every cycle passes through here.
func (e equality) fields(f *function, a, b ir.Expr, objects ir.Type, fields []*typed.Field, endless bool) ir.Expr {
	if endless {
		return call(rt("Alike"), e.comparison, a, b, e.comparer(f, objects, true, func(e equality, a, b ir.Expr) {
			f.emit(returns(e.fields(f, a, b, objects, fields, false)))
		}))
	}
	if len(fields) == 0 {
		return goTrue
	}
	tests := make([]ir.Expr, len(fields))
	for i, part := range fields {
		tests[i] = e.of(field(a, e.names.of[part]), field(b, e.names.of[part]), part.Type)
	}
	return chain("&&", tests)
}

func (e equality) variants(f *function, a, b ir.Expr, union *typed.Union, endless bool) {
	f.switchOver(a, union, func(alt alternative, one ir.Expr) {
		if fields := alt.variant.Fields; len(fields) > 0 {
			other := f.temp("other", call(rt("As", alt.goType), b))
			f.emit(returns(binary(binary(other, "!=", ir.Nil), "&&", e.fields(f, one, other, alt.goType, fields, endless))))
		}
	})
	f.emit(returns(binary(a, "==", b)))
}

// in lowers a search of a list, a map or a range.
func (f *function) in(e *typed.In) ir.Expr {
	if isRange(e.Container) {
		bounds := e.Container.(*typed.BuiltinCall).Args
		args := f.operands(e.X, bounds[0], bounds[1])
		return call(rt("InRange"), args...)
	}
	args := f.operands(e.X, e.Container)
	wanted, container, t := args[0], args[1], e.X.Type()
	_, isMap := e.Container.Type().(*typed.Map)
	isPlain := isMap || equality{lowerer: f.lowerer}.isGos(t)
	if hasCall(wanted) || !isPlain { // Go comes to it after the container
		wanted = f.keepAs("wanted", wanted)
	}
	if isMap {
		return method(container, "Has", wanted)
	}
	items := field(container, "Items")
	if _, isLiteral := e.Container.(*typed.NewList); isLiteral && hasCall(container) { // unless it is in a temporary
		items = elements(sliceOf(f.goType(t)), container.(*ir.Call).Args)
	}
	if f.hazard |= loads; isPlain {
		return call(goSlice("Contains"), items, asElement(wanted))
	}
	item := variable("item", f.goType(t))
	return call(goSlice("ContainsFunc"), items, f.closure(goBool, func() { f.emit(returns(f.equal(wanted, item, t))) }, item))
}
