package library

import (
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// A crossing emits the conversions between a library's plain types and the
// program's own. Its border is a *host.Border.
type crossing struct {
	*emit.Func
	api    *api
	border ir.Expr
}

// helper calls the function of values.go that converts x, building it with body at first use.
func (c *crossing) helper(job string, x ir.Expr, t typed.Type, from, to ir.Type, body func(inner *crossing, v ir.Expr)) ir.Expr {
	return Call(c.Func.Helper(job, t, func(f *emit.Func) *ir.Closure {
		border, v := Variable("b", Pointer(host("Border"))), Variable("v", from)
		return f.Closure(to, func() {
			if typed.HoldsItself(t) {
				f.Emit(Do(Method(border, "Enter")), &ir.Do{Call: Method(border, "Leave"), Deferred: true})
			}
			body(&crossing{f, c.api, border}, v)
		}, border, v)
	}), c.border, x)
}

func (c *crossing) must(x ir.Expr) ir.Expr { return Infer(RT("Must"), x, Field(c.border, "At")) }

// inward converts x, of the plain type for t, to a t.
func (c *crossing) inward(x ir.Expr, t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		if t == typed.Bytes {
			return Convert(GoString, x)
		}
		return x
	case *typed.Opaque:
		return x
	case *typed.Row:
		return c.FromInt(x, t)
	}
	return c.helper("import", x, t, c.api.plainType(t), c.GoType(t), func(c *crossing, v ir.Expr) { c.importParts(v, t) })
}

func (c *crossing) importParts(v ir.Expr, t typed.Type) {
	part := func(t typed.Type) ir.Expr {
		return c.Converter(c.api.plainType(t), c.GoType(t), func(v ir.Expr) ir.Expr { return c.inward(v, t) })
	}
	fields := func(object ir.Expr, list []*typed.Field) (values []ir.Expr) {
		for _, f := range list {
			values = append(values, c.inward(Field(object, c.api.typeNames[f]), f.Type))
		}
		return values
	}
	switch t := t.(type) {
	case *typed.Optional:
		c.Emit(When(Binary(v, "==", ir.Nil), Returns(values.Zero(c.Unit, t))))
		if !plainHasNil(t.Elem) {
			v = &ir.Unary{Op: "*", X: v}
		}
		c.Emit(Returns(emit.Wrap(c.inward(v, t.Elem), t.Elem)))
	case *typed.List:
		c.Emit(Returns(Call(GoCall("FromSlice"), v, part(t.Elem))))
	case *typed.Map:
		c.Emit(Returns(Call(GoCall("FromMap"), v, part(t.Key), part(t.Value))))
	case *typed.Class:
		if plainHasNil(t) {
			c.Drop(c.must(v))
		}
		c.Emit(Returns(AddressOf(c.Filled(c.StructType(t), t.Fields, fields(v, t.Fields)))))
	case *typed.Union:
		if t.Bare {
			c.Emit(Returns(c.FromInt(Method(c.border, "Variant", Convert(GoInt64, v), Integer(int64(len(t.Variants)))), t)))
			return
		}
		// Go lets a pointer to a variant be in the interface as well.
		s := &ir.Switch{Tag: v, OnType: true, Var: Variable("it", nil)}
		for _, variant := range t.Variants {
			plain := Global(c.api.typeNames[variant])
			s.Cases = append(s.Cases,
				ir.Case{Labels: []ir.Expr{plain}, Body: []ir.Stmt{Returns(c.NewVariant(variant, fields(s.Var, variant.Fields)))}},
				ir.Case{Labels: []ir.Expr{Pointer(plain)}, Body: []ir.Stmt{Returns(c.inward(&ir.Unary{Op: "*", X: c.must(s.Var)}, t))}})
		}
		c.Emit(s, Raise(Call(RT("NullReceiver"), Field(c.border, "At"))))
	}
}

// outward converts x, a t, to its plain type.
func (c *crossing) outward(x ir.Expr, t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		if t == typed.Bytes {
			return Convert(c.api.plainType(t), x)
		}
		return x
	case *typed.Opaque:
		return x
	case *typed.Row:
		return c.AsInt(x, t)
	case *typed.Union:
		if t.Bare {
			return Convert(c.api.plainType(t), x)
		}
	}
	return c.helper("export", x, t, c.GoType(t), c.api.plainType(t), func(c *crossing, v ir.Expr) { c.exportParts(v, t) })
}

func (c *crossing) exportParts(v ir.Expr, t typed.Type) {
	part := func(t typed.Type) ir.Expr {
		return c.Converter(c.GoType(t), c.api.plainType(t), func(v ir.Expr) ir.Expr { return c.outward(v, t) })
	}
	literal := func(d typed.Decl, object ir.Expr, list []*typed.Field) ir.Expr {
		items := make([]ir.Item, len(list))
		for i, f := range list {
			items[i] = ir.Item{Field: c.api.typeNames[f], Value: c.outward(Field(object, c.Names.Of[f]), f.Type)}
		}
		return Composite(Global(c.api.typeNames[d]), items...)
	}
	switch t := t.(type) {
	case *typed.Optional:
		c.Emit(When(Not(emit.Present(v, t)), Returns(ir.Nil)))
		value := c.outward(emit.Content(v, t), t.Elem)
		if !plainHasNil(t.Elem) {
			value = Call(GoCall("Box"), value)
		}
		c.Emit(Returns(value))
	case *typed.List:
		c.Emit(Returns(Call(GoCall("Slice"), v, part(t.Elem))))
	case *typed.Map:
		c.Emit(Returns(Call(GoCall("Map"), v, part(t.Key), part(t.Value))))
	case *typed.Class:
		value := literal(t, v, t.Fields)
		if plainHasNil(t) {
			value = AddressOf(value)
		}
		c.Emit(Returns(value))
	case *typed.Union:
		c.SwitchOver(v, t, func(a emit.Alternative, it ir.Expr) { c.Emit(Returns(literal(a.Variant, it, a.Variant.Fields))) })
		c.Emit(Unreachable())
	}
}
