package check

import (
	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

var jsonDecode = builtin.Lookup("json", "decode")

// encoded checks the argument of json.encode, which alone may be a literal of a table.
func (b *body) encoded(e syntax.Expr) typed.Expr {
	if isNil(e) {
		return zero(optionalOf(typed.Int), e.Span())
	}
	ctor, ok := unparen(e).(*syntax.Ctor)
	if !ok || ctor.Kind != syntax.Construct {
		return orZero(b.value(e, dest{}))
	}
	if class := b.ctorClass(ctor); class != nil {
		return b.object(ctor, class)
	}
	return b.badCtor(ctor)
}

func (b *body) as(e *syntax.As) typed.Expr {
	target := b.resolveType(b.file, e.Type, e.Type.Span())
	call, name := b.decodeCall(e.X)
	if call == nil {
		b.diags.Report(diag.Meaningless, e.Span(), "`as` follows only `json.decode(…)`; convert with a builtin such as `float`, or annotate a `let`")
		return invalid(e.Span(), b.value(e.X, into(typed.Invalid)))
	}
	b.file.usesStandard("json")
	_, isClass := target.(*typed.Class)
	switch {
	case len(call.Args) != 1:
		b.reportArgumentCount(call, jsonDecode.String(), 1, diag.Meaningless)
	case isClass:
		text := b.convertTo(call.Args[0], into(optionalOf(typed.Text)))
		return &typed.BuiltinCall{Info: infoAt(e, name.Span(), optionalOf(target)), Func: jsonDecode, Args: []typed.Expr{text}}
	case isRow(target) && e.Type.Kind == syntax.NamedType:
		b.diags.Report(diag.TableMisuse, e.Type.Span(), "`%s` is a table, and has no rows outside it; decode into a record, then `insert`", target)
	case target != typed.Invalid:
		b.diags.Report(diag.Meaningless, e.Type.Span(), "JSON is decoded into a class or a record, not `%s`", target)
	}
	return b.badCall(call)
}

// decodeCall returns e and the name in it if e is a call of json.decode.
func (b *body) decodeCall(e syntax.Expr) (*syntax.Call, *syntax.Ident) {
	if call, ok := unparen(e).(*syntax.Call); ok {
		if callee, ok := call.Callee.(*syntax.Selector); ok && callee.Name.Name == "decode" {
			if module, ok := callee.X.(*syntax.Ident); ok && module.Name == "json" && !b.isValue("json") {
				return call, &callee.Name
			}
		}
	}
	return nil, nil
}
