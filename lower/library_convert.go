package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

// A crossing emits the conversions between a library's plain types and the
// program's own. Its border is a *host.Border.
type crossing struct {
	*function
	api    *api
	border ir.Expr
}

// helper calls the function of values.go that converts x, building it with body at first use.
func (c *crossing) helper(job string, x ir.Expr, t typed.Type, from, to ir.Type, body func(inner *crossing, v ir.Expr)) ir.Expr {
	return call(c.function.helper(job, t, func(f *function) *ir.Closure {
		border, v := variable("b", pointer(host("Border"))), variable("v", from)
		return f.closure(to, func() {
			if typed.HoldsItself(t) {
				f.emit(do(method(border, "Enter")), &ir.Do{Call: method(border, "Leave"), Deferred: true})
			}
			body(&crossing{f, c.api, border}, v)
		}, border, v)
	}), c.border, x)
}

func (c *crossing) must(x ir.Expr) ir.Expr { return infer(rt("Must"), x, field(c.border, "At")) }

// inward converts x, of the plain type for t, to a t.
func (c *crossing) inward(x ir.Expr, t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		if t == typed.Bytes {
			return convert(goString, x)
		}
		return x
	case *typed.Opaque:
		return x
	case *typed.Row:
		return c.fromInt(x, t)
	}
	return c.helper("import", x, t, c.api.plainType(t), c.goType(t), func(c *crossing, v ir.Expr) { c.importParts(v, t) })
}

func (c *crossing) importParts(v ir.Expr, t typed.Type) {
	part := func(t typed.Type) ir.Expr {
		return c.converter(c.api.plainType(t), c.goType(t), func(v ir.Expr) ir.Expr { return c.inward(v, t) })
	}
	fields := func(object ir.Expr, list []*typed.Field) (values []ir.Expr) {
		for _, f := range list {
			values = append(values, c.inward(field(object, c.api.typeNames[f]), f.Type))
		}
		return values
	}
	switch t := t.(type) {
	case *typed.Optional:
		c.emit(when(binary(v, "==", ir.Nil), returns(c.zero(t))))
		if !plainHasNil(t.Elem) {
			v = &ir.Unary{Op: "*", X: v}
		}
		c.emit(returns(wrap(c.inward(v, t.Elem), t.Elem)))
	case *typed.List:
		c.emit(returns(call(gocall("FromSlice"), v, part(t.Elem))))
	case *typed.Map:
		c.emit(returns(call(gocall("FromMap"), v, part(t.Key), part(t.Value))))
	case *typed.Class:
		if plainHasNil(t) {
			c.drop(c.must(v))
		}
		c.emit(returns(addressOf(c.filled(c.structType(t), t.Fields, fields(v, t.Fields)))))
	case *typed.Union:
		if t.Bare {
			c.emit(returns(c.fromInt(method(c.border, "Variant", convert(goInt64, v), integer(int64(len(t.Variants)))), t)))
			return
		}
		// Go lets a pointer to a variant be in the interface as well.
		s := &ir.Switch{Tag: v, OnType: true, Var: variable("it", nil)}
		for _, variant := range t.Variants {
			plain := global(c.api.typeNames[variant])
			s.Cases = append(s.Cases,
				ir.Case{Labels: []ir.Expr{plain}, Body: []ir.Stmt{returns(c.newVariant(variant, fields(s.Var, variant.Fields)))}},
				ir.Case{Labels: []ir.Expr{pointer(plain)}, Body: []ir.Stmt{returns(c.inward(&ir.Unary{Op: "*", X: c.must(s.Var)}, t))}})
		}
		c.emit(s, raise(call(rt("NullReceiver"), field(c.border, "At"))))
	}
}

// outward converts x, a t, to its plain type.
func (c *crossing) outward(x ir.Expr, t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		if t == typed.Bytes {
			return convert(c.api.plainType(t), x)
		}
		return x
	case *typed.Opaque:
		return x
	case *typed.Row:
		return c.asInt(x, t)
	case *typed.Union:
		if t.Bare {
			return convert(c.api.plainType(t), x)
		}
	}
	return c.helper("export", x, t, c.goType(t), c.api.plainType(t), func(c *crossing, v ir.Expr) { c.exportParts(v, t) })
}

func (c *crossing) exportParts(v ir.Expr, t typed.Type) {
	part := func(t typed.Type) ir.Expr {
		return c.converter(c.goType(t), c.api.plainType(t), func(v ir.Expr) ir.Expr { return c.outward(v, t) })
	}
	literal := func(d typed.Decl, object ir.Expr, list []*typed.Field) ir.Expr {
		items := make([]ir.Item, len(list))
		for i, f := range list {
			items[i] = ir.Item{Field: c.api.typeNames[f], Value: c.outward(field(object, c.names.of[f]), f.Type)}
		}
		return composite(global(c.api.typeNames[d]), items...)
	}
	switch t := t.(type) {
	case *typed.Optional:
		c.emit(when(not(present(v, t)), returns(ir.Nil)))
		value := c.outward(content(v, t), t.Elem)
		if !plainHasNil(t.Elem) {
			value = call(gocall("Box"), value)
		}
		c.emit(returns(value))
	case *typed.List:
		c.emit(returns(call(gocall("Slice"), v, part(t.Elem))))
	case *typed.Map:
		c.emit(returns(call(gocall("Map"), v, part(t.Key), part(t.Value))))
	case *typed.Class:
		value := literal(t, v, t.Fields)
		if plainHasNil(t) {
			value = addressOf(value)
		}
		c.emit(returns(value))
	case *typed.Union:
		c.switchOver(v, t, func(a alternative, it ir.Expr) { c.emit(returns(literal(a.variant, it, a.variant.Fields))) })
		c.emit(unreachable())
	}
}
