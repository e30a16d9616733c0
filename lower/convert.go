package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

// present tests that x, of the optional type t, is not nil.
func present(x ir.Expr, t typed.Type) ir.Expr {
	if hasNil(t) {
		return binary(explicit(x), "!=", ir.Nil)
	}
	return field(x, "OK")
}

// content is what x, of the optional type t, holds if it is present.
func content(x ir.Expr, t typed.Type) ir.Expr {
	if hasNil(t) {
		return x
	}
	return field(x, "Val")
}

// wrap makes x, of type t, optional.
func wrap(x ir.Expr, t typed.Type) ir.Expr {
	if hasNil(t) || typed.IsOptional(t) {
		return x
	}
	return infer(rt("Some"), x)
}

// ifPresent emits use of x's content, under a test if t is optional.
func (f *function) ifPresent(x ir.Expr, t typed.Type, use func(ir.Expr), otherwise ...ir.Stmt) {
	if !typed.IsOptional(t) {
		use(x)
		return
	}
	if hasCall(x) {
		x = f.keep(x)
	}
	f.emit(&ir.If{Cond: present(x, t), Then: f.capture(func() { use(content(x, t)) }), Else: otherwise})
}

func (f *function) convert(e *typed.Convert) ir.Expr {
	from, to := e.X.Type(), e.Type()
	switch e.Kind {
	case typed.Wrap:
		return wrap(f.expr(e.X), from)
	case typed.Unwrap:
		return f.unwrap(e)
	case typed.Present:
		return content(f.expr(e.X), from)
	case typed.OrZero:
		if read, ok := e.X.(*typed.Index); ok {
			if m, ok := read.X.Type().(*typed.Map); ok && !typed.IsOptional(m.Value) {
				args := f.operands(read.X, read.Key)
				return method(args[0], "Value", args[1])
			}
		}
		return content(f.expr(e.X), from)
	case typed.Format:
		return f.format(f.expr(e.X), from)
	}

	if insert, ok := e.X.(*typed.Insert); ok && typed.Identical(to, &typed.Row{Class: insert.Class}) {
		return f.insert(insert) // it yields a handle in Go
	}
	x := f.expr(e.X)
	switch {
	case e.Kind == typed.Retag && ir.Same(f.goType(typed.Plain(from)), f.goType(typed.Plain(to))):
		return x
	case e.Kind == typed.ToInterface && isGoInterface(from):
		return implicit(f.goType(to), x)
	case e.Kind == typed.ToInterface && hasNil(from):
		if _, isClass := from.(*typed.Class); !isClass {
			return infer(rt("As", f.goType(to)), x)
		}
	case typed.IsOptional(from):
		converted := f.declare("converted", f.goType(to))
		f.ifPresent(x, from, func(x ir.Expr) {
			f.emit(assign(converted, wrap(f.convertPlain(e.Kind, x, typed.Plain(to)), typed.Plain(to))))
		})
		return converted
	}
	return f.convertPlain(e.Kind, x, to)
}

func (l *lowerer) convertPlain(kind typed.Conversion, x ir.Expr, to typed.Type) ir.Expr {
	switch kind {
	case typed.BoolToInt:
		return call(rt("BoolToInt"), x)
	case typed.IntToBool:
		return binary(x, "!=", integer(0))
	case typed.ToInterface:
		return implicit(l.goType(to), explicit(x))
	}
	return convert(l.goType(to), x)
}

func (f *function) unwrap(e *typed.Convert) ir.Expr {
	x, t := f.expr(e.X), e.X.Type()
	if hasNil(t) {
		return infer(rt("Must"), x, f.siteOf(e))
	}
	return method(x, "Must", f.siteOf(e))
}

// format gives x, of type t, as a hole shows it.
func (l *lowerer) format(x ir.Expr, t typed.Type) ir.Expr {
	switch t {
	case typed.Float:
		return call(rt("FloatToText"), x)
	case typed.Bool:
		return call(rt("BoolToText"), x)
	}
	if u, ok := t.(*typed.Union); ok {
		return call(l.variantNames(u), x)
	}
	return call(rt("IntToText"), l.asInt(x, t))
}

// asInt gives the number behind an Int, a handle or a bare union.
func (l *lowerer) asInt(x ir.Expr, t typed.Type) ir.Expr {
	if l.goType(t) == goInt64 {
		return x
	}
	return convert(goInt64, x)
}

// fromInt is the reverse of asInt.
func (l *lowerer) fromInt(x ir.Expr, t typed.Type) ir.Expr {
	if l.goType(t) == goInt64 {
		return x
	}
	return convert(l.goType(t), x)
}

func (l *lowerer) variantNames(u *typed.Union) ir.Expr {
	return l.helper("nameOf", u, func(f *function) *ir.Closure {
		v := variable("v", l.named(u))
		var names []ir.Expr
		for _, variant := range u.Variants {
			names = append(names, text(variant.Name))
		}
		return f.closure(goString, func() {
			f.emit(returns(&ir.Index{X: elements(sliceOf(goString), names), Args: []ir.Expr{v}}))
		}, v)
	})
}
