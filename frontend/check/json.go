package check

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// encoded checks the argument of json.encode, which alone may be a literal of a table.
func (b *body) encoded(e syntax.Expr) (x typed.Expr) {
	if isNil(e) {
		return zero(optionalOf(typed.Int), e.Span())
	}
	if ctor, ok := unparen(e).(*syntax.Ctor); !ok || ctor.Kind != syntax.Construct {
		x = orZero(b.value(e, dest{}))
	} else if class := b.ctorClass(ctor); class != nil {
		x = b.object(ctor, class)
	} else {
		return b.badCtor(ctor)
	}
	b.refuseFunctions(x.Type(), e.Span())
	return x
}

// refuseFunctions keeps function types out of JSON. A function behind an
// interface is a trap instead.
func (c *checker) refuseFunctions(t typed.Type, at source.Span) {
	var function typed.Type
	typed.EachWithin(t, func(within typed.Type) {
		if iface, ok := within.(*typed.Interface); ok && iface.Function && function == nil {
			function = iface
		}
	})
	if function != nil {
		c.diags.Report(diag.Meaningless, at, "a function cannot be in JSON, and this is or holds `%s`", function)
	}
}

// as checks `json.decode(text) as T` and `json.validate(text) as T`.
func (b *body) as(e *syntax.As) typed.Expr {
	target := b.resolveType(b.file, e.Type, e.Type.Span())
	call, name, f := b.decodeCall(e.X)
	if call == nil {
		b.diags.Report(diag.Meaningless, e.Span(),
			"`as` follows only `json.decode(…)` and `json.validate(…)`; convert with a builtin such as `float`, or annotate a `let`")
		return invalid(e.Span(), b.value(e.X, into(typed.Invalid)))
	}
	b.file.usesStandard(f.Module)
	if len(call.Args) != 1 {
		b.reportArgumentCount(call, f.String(), 1, diag.Meaningless)
		return b.badCall(call)
	}
	if !f.DecodesPayload() { // whose class jobd.name_of has judged
		if !b.isDecodable(target, f, e.Type.Span()) {
			return b.badCall(call)
		}
		b.refuseFunctions(target, e.Type.Span())
		b.refuseHTML(target, e.Type.Span())
	}
	result := optionalOf(target)
	if f != builtin.JSONDecode {
		if result = b.validation(e.Span(), result); result == typed.Invalid {
			return b.badCall(call)
		}
	}
	text := b.convertTo(call.Args[0], into(optionalOf(typed.Text)))
	return &typed.BuiltinCall{Info: infoAt(e, name.Span(), result), Func: f, Args: []typed.Expr{text}, Target: target}
}

// isDecodable reports a target that no text fits, or that only an empty list does.
func (c *checker) isDecodable(target typed.Type, by *builtin.Func, at source.Span) bool {
	switch t := target.(type) {
	case *typed.Optional:
		return c.isDecodable(t.Elem, by, at)
	case *typed.List:
		return c.isDecodable(t.Elem, by, at)
	case *typed.Map:
		return c.isDecodable(t.Value, by, at)
	case *typed.Row:
		isID := t.Ref || by.DecodesInput()
		if !isID {
			c.diags.Report(diag.TableMisuse, at, "`%s` is a table, and has no rows outside it; decode into a record, then `insert`", t)
		}
		return isID
	case *typed.Interface, *typed.Actor, *typed.Opaque:
		if c.isAbstract(t) { // a type parameter, which each instance answers for
			return true
		}
		c.diags.Report(diag.Meaningless, at, "no JSON decodes into `%s`; use a class, a record or a union", t)
		return false
	}
	return target != typed.Invalid
}

// validation returns the record that json.validate gives.
func (b *body) validation(at source.Span, value typed.Type) typed.Type {
	return b.namelessRecord(b.file, at, []*typed.Field{
		{Named: typed.Named{Name: "value", Span: at}, Type: value},
		{Named: typed.Named{Name: "problems", Span: at}, Type: listOf(b.predeclared["Problem"])},
	})
}

// decodeCall returns e, the name in it and what that names, if e is a call that `as` can follow.
func (b *body) decodeCall(e syntax.Expr) (*syntax.Call, *syntax.Ident, *builtin.Func) {
	if call, ok := unparen(e).(*syntax.Call); ok {
		if callee, ok := call.Callee.(*syntax.Selector); ok {
			module, ok := callee.X.(*syntax.Ident)
			if ok && isDecoder(module.Name, callee.Name.Name) && !b.isValue(module.Name) {
				return call, &callee.Name, builtin.Lookup(module.Name, callee.Name.Name)
			}
		}
	}
	return nil, nil, nil
}

func isDecoder(module, name string) bool {
	f := builtin.Lookup(module, name)
	return f != nil && f.Op == builtin.Decode
}

// accessor returns the member of json that `using json` makes a method of t, or nil.
func (b *body) accessor(t typed.Type, name string) *builtin.Func {
	f := builtin.Lookup("json", name)
	i := slices.IndexFunc(b.file.imports, func(imp *imported) bool { return imp.using && imp.Standard && imp.Module == "json" })
	if t != typed.JSON || i < 0 || f == nil || f.Params[0] != builtin.OptJSON {
		return nil
	}
	b.file.imports[i].used = true
	return f
}

// accessorCall checks `receiver.name(…)` as `json.name(receiver, …)`.
func (b *body) accessorCall(e *syntax.Call, name syntax.Ident, f *builtin.Func, receiver typed.Expr) typed.Expr {
	if len(e.Args) != len(f.Params)-1 {
		b.reportArgumentCount(e, f.Name, len(f.Params)-1, diag.Meaningless)
		return b.badCall(e, receiver)
	}
	call := &typed.BuiltinCall{Info: infoAt(e, name.Span(), b.builtinType(f.Result)), Func: f}
	call.Args = append(call.Args, b.convert(receiver, b.builtinType(f.Params[0]), call.At))
	for i, arg := range e.Args {
		call.Args = append(call.Args, b.convertTo(arg, into(b.builtinType(f.Params[i+1]))))
	}
	return call
}
