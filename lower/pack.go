package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

// packedAs names the Packer method for a basic type.
func packedAs(t typed.Basic) string {
	if basicTypes[t] == goString {
		return "Text"
	}
	return primitives[t]
}

// packer returns the function that writes a t into a column's blob.
func (l *lowerer) packer(t typed.Type) ir.Expr {
	return l.helper("pack", t, func(f *function) *ir.Closure {
		p, v := variable("p", pointer(db("Packer"))), variable("v", l.goType(t))
		return f.closure(nil, func() { f.packParts(p, v, t) }, p, v)
	})
}

// pack emits the packing of x, in place if that is short.
func (f *function) pack(p, x ir.Expr, t typed.Type) {
	if _, isBasic := t.(typed.Basic); isBasic || !hasNil(t) && !typed.IsOptional(t) {
		f.packParts(p, x, t)
		return
	}
	f.emit(do(call(f.packer(t), p, x)))
}

func (f *function) packParts(p, x ir.Expr, t typed.Type) {
	write := func(what string, value ir.Expr) { f.emit(do(method(p, what, value))) }
	fields := func(object ir.Expr, list []*typed.Field) {
		if len(list) == 0 {
			return
		}
		write("Enter", object)
		for _, part := range list {
			f.pack(p, field(object, f.names.of[part]), part.Type)
		}
		f.emit(do(method(p, "Leave")))
	}
	switch t := t.(type) {
	case typed.Basic:
		write(packedAs(t), x)
	case *typed.Row:
		write("Int", f.asInt(x, t))
	case *typed.Actor:
		write("Actor", x)
	case *typed.Optional:
		write("Present", present(x, t))
		f.ifPresent(x, t, func(x ir.Expr) { f.pack(p, x, t.Elem) })
	case *typed.List:
		write("Len", method(x, "Len"))
		f.forItems(x, func(_, item ir.Expr) { f.pack(p, item, t.Elem) })
	case *typed.Map:
		write("Len", method(x, "Len"))
		f.forEntries(x, func(key, value ir.Expr) {
			f.pack(p, key, t.Key)
			f.pack(p, value, t.Value)
		})
	case *typed.Class:
		fields(x, t.Fields)
	case *typed.Opaque:
		f.confined(x, t, field(p, "At"))
	default:
		if !hasNil(t) {
			write("Case", f.asInt(x, t))
			return
		}
		f.switchOver(x, t, func(a alternative, it ir.Expr) {
			write("Case", integer(int64(a.position)))
			if a.variant != nil {
				fields(it, a.variant.Fields)
			} else {
				f.pack(p, it, a.concrete)
			}
		})
	}
}

// unpacker returns the function that reads back what packer wrote.
func (l *lowerer) unpacker(t typed.Type) ir.Expr {
	return l.helper("unpack", t, func(f *function) *ir.Closure {
		u := variable("u", pointer(db("Unpacker")))
		return f.closure(l.goType(t), func() { f.unpackParts(u, t) }, u)
	})
}

// unpack returns an expression that reads a t.
func (l *lowerer) unpack(u ir.Expr, t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		return method(u, packedAs(t))
	case *typed.Row:
		return l.fromInt(method(u, "Int"), t)
	case *typed.Actor:
		return method(u, "Actor")
	case *typed.Union:
		if t.Bare {
			return l.fromInt(method(u, "Case"), t)
		}
	}
	return call(l.unpacker(t), u)
}

func (f *function) unpackParts(u ir.Expr, t typed.Type) {
	fields := func(list []*typed.Field) (values []ir.Expr) {
		for _, part := range list {
			values = append(values, f.unpack(u, part.Type))
		}
		return values
	}
	container := func(add string, parts ...typed.Type) {
		c := f.temp("v", f.zero(t))
		put := method(c, add)
		for _, part := range parts {
			put.Args = append(put.Args, f.unpack(u, part))
		}
		f.emit(&ir.Loop{Range: method(u, "Len"), Body: []ir.Stmt{do(put)}}, returns(c))
	}
	switch t := t.(type) {
	case *typed.Actor:
		f.emit(returns(f.unpack(u, t)))
	case *typed.Optional:
		f.emit(when(method(u, "Present"), returns(wrap(f.unpack(u, t.Elem), t.Elem))), returns(f.zero(t)))
	case *typed.List:
		container("Push", t.Elem)
	case *typed.Map:
		container("Restore", t.Key, t.Value)
	case *typed.Opaque:
		f.emit(returns(ir.Nil))
	case *typed.Class:
		f.emit(returns(addressOf(f.filled(f.structType(t), t.Fields, fields(t.Fields)))))
	default:
		s := &ir.Switch{Tag: method(u, "Case")}
		for _, a := range f.alternatives(t) {
			var value ir.Expr
			if a.variant != nil {
				value = f.newVariant(a.variant, fields(a.variant.Fields))
			} else {
				value = f.unpack(u, a.concrete)
			}
			s.Cases = append(s.Cases, ir.Case{Labels: []ir.Expr{integer(int64(a.position))}, Body: []ir.Stmt{returns(value)}})
		}
		f.emit(s, unreachable())
	}
}
