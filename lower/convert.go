package lower

import (
	"go/types"

	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

func (f *function) convert(e *typed.Convert) ir.Expr {
	from, to := e.X.Type(), e.Type()
	switch e.Kind {
	case typed.Wrap:
		return emit.Wrap(f.expr(e.X), from)
	case typed.Unwrap:
		return f.unwrap(e)
	case typed.Present:
		return emit.Content(f.expr(e.X), from)
	case typed.OrZero:
		if read, ok := e.X.(*typed.Index); ok {
			if m, ok := read.X.Type().(*typed.Map); ok && !typed.IsOptional(m.Value) {
				args := f.operands(read.X, read.Key)
				return Method(args[0], "Value", args[1])
			}
		}
		return emit.Content(f.expr(e.X), from)
	case typed.Format:
		return f.format(f.expr(e.X), from)
	}

	if insert, ok := e.X.(*typed.Insert); ok && typed.Identical(to, &typed.Row{Class: insert.Class}) {
		return f.insert(insert) // it yields a handle in Go
	}
	x := f.expr(e.X)
	switch {
	case e.Kind == typed.Retag && ir.Same(f.GoType(typed.Plain(from)), f.GoType(typed.Plain(to))):
		return x
	case e.Kind == typed.ToInterface && isGoInterface(from):
		return Implicit(f.GoType(to), x)
	case e.Kind == typed.ToInterface && emit.HasNil(from):
		if _, isClass := from.(*typed.Class); !isClass {
			return Infer(RT("As", f.GoType(to)), x)
		}
	case typed.IsOptional(from):
		converted := f.Declare("converted", f.GoType(to))
		f.IfPresent(x, from, func(x ir.Expr) {
			f.Emit(Assign(converted, emit.Wrap(f.convertPlain(e.Kind, x, typed.Plain(to)), typed.Plain(to))))
		})
		return converted
	}
	return f.convertPlain(e.Kind, x, to)
}

func (f *function) convertPlain(kind typed.Conversion, x ir.Expr, to typed.Type) ir.Expr {
	switch kind {
	case typed.BoolToInt:
		return Call(RT("BoolToInt"), x)
	case typed.IntToBool:
		return Binary(x, "!=", Integer(0))
	case typed.ToInterface:
		return Implicit(f.GoType(to), Explicit(x))
	}
	return Convert(f.GoType(to), x)
}

func (f *function) unwrap(e *typed.Convert) ir.Expr {
	x, t := f.expr(e.X), e.X.Type()
	if emit.HasNil(t) {
		return Infer(RT("Must"), x, f.SiteOf(e))
	}
	return Method(x, "Must", f.SiteOf(e))
}

// format gives x, of type t, as a hole shows it.
func (f *function) format(x ir.Expr, t typed.Type) ir.Expr {
	switch t {
	case typed.Float:
		return Call(RT("FloatToText"), x)
	case typed.Bool:
		return Call(RT("BoolToText"), x)
	}
	if u, ok := t.(*typed.Union); ok {
		return Call(values.VariantNames(f.Unit, u), x)
	}
	return Call(RT("IntToText"), f.AsInt(x, t))
}

func isGoInterface(t typed.Type) bool {
	opaque, ok := typed.Plain(t).(*typed.Opaque)
	return ok && types.IsInterface(opaque.Go)
}
