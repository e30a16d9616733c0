package values

import (
	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// PackedAs names the Packer method for a basic type.
func PackedAs(t typed.Basic) string {
	if emit.BasicTypes[t] == GoString {
		return "Text"
	}
	return emit.Primitives[t]
}

// packer returns the function that writes a t into a column's blob.
func packer(u *emit.Unit, t typed.Type) ir.Expr {
	return u.Helper("pack", t, func(f *emit.Func) *ir.Closure {
		p, v := Variable("p", Pointer(DB("Packer"))), Variable("v", u.GoType(t))
		return f.Closure(nil, func() { packParts(f, p, v, t) }, p, v)
	})
}

// pack emits the packing of x, in place if that is short.
func pack(f *emit.Func, p, x ir.Expr, t typed.Type) {
	if _, isBasic := t.(typed.Basic); isBasic || !emit.HasNil(t) && !typed.IsOptional(t) {
		packParts(f, p, x, t)
		return
	}
	f.Emit(Do(Call(packer(f.Unit, t), p, x)))
}

func packParts(f *emit.Func, p, x ir.Expr, t typed.Type) {
	write := func(what string, value ir.Expr) { f.Emit(Do(Method(p, what, value))) }
	fields := func(object ir.Expr, list []*typed.Field) {
		if len(list) == 0 {
			return
		}
		write("Enter", object)
		for _, part := range list {
			pack(f, p, Field(object, f.Names.Of[part]), part.Type)
		}
		f.Emit(Do(Method(p, "Leave")))
	}
	switch t := t.(type) {
	case typed.Basic:
		write(PackedAs(t), x)
	case *typed.Row:
		write("Int", f.AsInt(x, t))
	case *typed.Actor:
		write("Actor", x)
	case *typed.Optional:
		write("Present", emit.Present(x, t))
		f.IfPresent(x, t, func(x ir.Expr) { pack(f, p, x, t.Elem) })
	case *typed.List:
		write("Len", Method(x, "Len"))
		f.ForItems(x, func(_, item ir.Expr) { pack(f, p, item, t.Elem) })
	case *typed.Map:
		write("Len", Method(x, "Len"))
		f.ForEntries(x, func(key, value ir.Expr) {
			pack(f, p, key, t.Key)
			pack(f, p, value, t.Value)
		})
	case *typed.Class:
		fields(x, t.Fields)
	case *typed.Opaque:
		Confined(f, x, t, Field(p, "At"))
	default:
		if !emit.HasNil(t) {
			write("Case", f.AsInt(x, t))
			return
		}
		f.SwitchOver(x, t, func(a emit.Alternative, it ir.Expr) {
			write("Case", Integer(int64(a.Position)))
			if a.Variant != nil {
				fields(it, a.Variant.Fields)
			} else {
				pack(f, p, it, a.Concrete)
			}
		})
	}
}

// Unpacker returns the function that reads back what packer wrote.
func Unpacker(u *emit.Unit, t typed.Type) ir.Expr {
	return u.Helper("unpack", t, func(f *emit.Func) *ir.Closure {
		in := Variable("u", Pointer(DB("Unpacker")))
		return f.Closure(u.GoType(t), func() { unpackParts(f, in, t) }, in)
	})
}

// unpack returns an expression that reads a t.
func unpack(u *emit.Unit, in ir.Expr, t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		return Method(in, PackedAs(t))
	case *typed.Row:
		return u.FromInt(Method(in, "Int"), t)
	case *typed.Actor:
		return Method(in, "Actor")
	case *typed.Union:
		if t.Bare {
			return u.FromInt(Method(in, "Case"), t)
		}
	}
	return Call(Unpacker(u, t), in)
}

func unpackParts(f *emit.Func, in ir.Expr, t typed.Type) {
	fields := func(list []*typed.Field) (values []ir.Expr) {
		for _, part := range list {
			values = append(values, unpack(f.Unit, in, part.Type))
		}
		return values
	}
	container := func(add string, parts ...typed.Type) {
		c := f.Temp("v", Zero(f.Unit, t))
		put := Method(c, add)
		for _, part := range parts {
			put.Args = append(put.Args, unpack(f.Unit, in, part))
		}
		f.Emit(&ir.Loop{Range: Method(in, "Len"), Body: []ir.Stmt{Do(put)}}, Returns(c))
	}
	switch t := t.(type) {
	case *typed.Actor:
		f.Emit(Returns(unpack(f.Unit, in, t)))
	case *typed.Optional:
		f.Emit(When(Method(in, "Present"), Returns(emit.Wrap(unpack(f.Unit, in, t.Elem), t.Elem))), Returns(Zero(f.Unit, t)))
	case *typed.List:
		container("Push", t.Elem)
	case *typed.Map:
		container("Restore", t.Key, t.Value)
	case *typed.Opaque:
		f.Emit(Returns(ir.Nil))
	case *typed.Class:
		f.Emit(Returns(AddressOf(f.Filled(f.StructType(t), t.Fields, fields(t.Fields)))))
	default:
		s := &ir.Switch{Tag: Method(in, "Case")}
		for _, a := range f.Alternatives(t) {
			var value ir.Expr
			if a.Variant != nil {
				value = f.NewVariant(a.Variant, fields(a.Variant.Fields))
			} else {
				value = unpack(f.Unit, in, a.Concrete)
			}
			s.Cases = append(s.Cases, ir.Case{Labels: []ir.Expr{Integer(int64(a.Position))}, Body: []ir.Stmt{Returns(value)}})
		}
		f.Emit(s, Unreachable())
	}
}

// Stored turns x into what its column holds.
func Stored(u *emit.Unit, x ir.Expr, t typed.Type, at ir.Expr) ir.Expr {
	switch {
	case plan.IsPacked(t):
		return BlobOf(u, x, t, at)
	case !facts.IsText(t):
		return x
	case typed.IsOptional(t):
		return Call(DB("OwnOptional"), x)
	}
	return Call(DB("Own"), x)
}

// BlobOf packs x, whatever its type.
func BlobOf(u *emit.Unit, x ir.Expr, t typed.Type, at ir.Expr) ir.Expr {
	return Infer(DB("Pack"), x, packer(u, t), at)
}

// Loaded is the reverse of Stored.
func Loaded(u *emit.Unit, x ir.Expr, t typed.Type) ir.Expr {
	if plan.IsPacked(t) {
		return Call(DB("Unpack"), x, Unpacker(u, t))
	}
	return x
}
