package check

import (
	"errors"
	"go/types"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// goPackageCall checks `pkg.name(…)`.
func (b *body) goPackageCall(e *syntax.Call, pkg *types.Package, name syntax.Ident) typed.Expr {
	switch member := b.goMember(pkg, name).(type) {
	case nil:
	case *types.Func:
		return b.goCall(e, name, member, nil)
	case *types.TypeName:
		return b.goConversion(e, member, name)
	default:
		b.refuseGoCallee(name, member)
	}
	return b.badCall(e)
}

// goMethodCall checks `receiver.name(…)` for an opaque receiver.
func (b *body) goMethodCall(e *syntax.Call, receiver typed.Expr, name syntax.Ident) typed.Expr {
	opaque := receiver.Type().(*typed.Opaque)
	if found, ok := b.goSelect(opaque, name); ok {
		if method, ok := found.Obj().(*types.Func); ok {
			return b.goCall(e, name, method, &typed.GoArg{Value: receiver, As: mapGoReceiver(method, opaque)})
		}
		b.refuseGoCallee(name, found.Obj())
	}
	return b.badCall(e, receiver)
}

// goConversion checks `pkg.Name(x)`, which gives a number or a function the methods of that type.
func (b *body) goConversion(e *syntax.Call, to *types.TypeName, name syntax.Ident) typed.Expr {
	as, err := b.mapGoPlace(to.Type())
	if err != nil || as.Type != typed.Int && as.Type != typed.Float && !isFunction(as.Type) || len(e.Args) != 1 || isNil(e.Args[0]) {
		b.diags.Report(diag.GoInterop, name.Span(), "`%s.%s` is a type, and values convert by themselves; pass the value as it is", to.Pkg().Name(), name.Name)
		return b.badCall(e)
	}
	arg := b.goArg(e.Args[0], as, dest{})
	b.goConversions[arg.Value] = arg.As
	return arg.Value
}

func (c *checker) refuseGoCallee(name syntax.Ident, member types.Object) {
	if _, isFunc := member.Type().Underlying().(*types.Signature); isFunc {
		c.refuseGo(name.Span(), errors.New("it holds a function value"))
	} else {
		c.diags.Report(diag.GoInterop, name.Span(), "`%s` is not a function; remove the parentheses", name.Name)
	}
}

// goCall calls callee, on receiver unless that is nil.
func (b *body) goCall(e *syntax.Call, name syntax.Ident, callee *types.Func, receiver *typed.GoArg) typed.Expr {
	var owner *typed.GoMapping
	var checked []typed.Expr
	if receiver != nil {
		owner, checked = receiver.As, []typed.Expr{receiver.Value}
	}
	fn, err := b.goFunc(callee, owner)
	if err != nil {
		b.refuseGo(name.Span(), err)
		return b.badCall(e, checked...)
	}
	if len(e.Args) < len(fn.Params) || len(e.Args) > len(fn.Params) && fn.Rest == nil {
		b.reportGoArgumentCount(e, fn)
		return b.badCall(e, checked...)
	}
	out := &typed.GoCall{Info: infoAt(e, name.Span(), fn.Result), Func: fn}
	if receiver != nil {
		out.Args = append(out.Args, *receiver)
	}
	for i, arg := range e.Args {
		as := fn.Rest
		if i < len(fn.Params) {
			as = fn.Params[i]
		}
		if d := (dest{at: name.Span()}); i == 0 && sortsInPlace(callee) {
			out.Args = append(out.Args, b.goItems(arg, d))
		} else {
			out.Args = append(out.Args, b.goArg(arg, as, d))
		}
	}
	return out
}

func (c *checker) reportGoArgumentCount(e *syntax.Call, fn *typed.GoFunc) {
	wanted, advice := plural(len(fn.Params), "argument"), ""
	if fn.Rest != nil {
		wanted = "at least " + wanted
	}
	if fn.Context {
		advice = "; the context is supplied"
	}
	c.diags.Report(diag.Meaningless, e.Span(), "`%s%s` takes %s, not %d%s",
		fn.Object.Name(), typed.GoTypeText(fn.Object.Type())[len("func"):], wanted, len(e.Args), advice)
}

// goArg checks e for a place in Go that is mapped as given.
func (b *body) goArg(e syntax.Expr, as *typed.GoMapping, d dest) typed.GoArg {
	if isNil(e) && takesGoNil(as.Go) {
		return typed.GoArg{As: as}
	}
	if as.Form == typed.GoFunction {
		return b.goCallback(e, as, d)
	}
	// A named string, slice or map also takes what its definition does, as in Go.
	var defined *typed.GoMapping
	if as.Form == typed.GoBoxed {
		defined, _ = mapGoType(as.Go.Underlying())
	}
	if d.typ = as.Type; defined != nil {
		d.typ = defined.Type
	}
	x := b.value(e, d)
	given := typed.Plain(x.Type())

	var via *typed.GoMapping
	if defined != nil && !isOpaque(given) {
		via = defined
	} else if types.IsInterface(as.Go) {
		via = b.inGoInterface(x, as.Go)
	}
	if via != nil {
		as = &typed.GoMapping{Form: typed.GoVia, Go: as.Go, Type: via.Type, Elem: via}
	}
	if d.typ = as.Type; as.Go == goAny && !isNever(x) && !b.fits(x, d.typ) {
		return typed.GoArg{As: as, Value: b.bad(diag.GoInterop, e.Span(), "Go's `any` takes a scalar or a Go value, not `%s`; pass its parts, or its `json.encode`", x.Type())}
	}
	return typed.GoArg{Value: b.coerce(x, d), As: as}
}

func takesGoNil(t types.Type) bool { return types.AssignableTo(types.Typ[types.UntypedNil], t) }

// inGoInterface returns the form in which Go expects to find x in the interface
// iface, or nil if that is how the program holds it.
func (c *checker) inGoInterface(x typed.Expr, iface types.Type) *typed.GoMapping {
	if converted := c.goConversions[x]; converted != nil && types.AssignableTo(converted.Go, iface) {
		return converted
	}
	var form types.Type
	t, number := typed.Plain(x.Type()), c.goNumberMapping(x)
	switch opaque, ok := t.(*typed.Opaque); {
	case number != nil && !iface.Underlying().(*types.Interface).Empty():
		form = number.Go
	case ok && opaque.ByValue:
		form = opaque.Go
	case t == typed.Bytes:
		form = types.NewSlice(types.Typ[types.Byte])
	case t == typed.JSON || t == typed.HTML:
		form = types.Typ[types.String]
	case isRow(t) || isBareUnion(t):
		form = types.Typ[types.Int64]
	}
	if form == nil || !types.AssignableTo(form, iface) {
		return nil
	}
	m, _ := mapGoType(form) // all of the above can be mapped
	return m
}

// goStore checks the assignment of value to a field of a Go struct.
func (b *body) goStore(s *syntax.Assign, target *typed.GoField, value syntax.Expr) typed.Stmt {
	arg := b.goArg(value, target.From, dest{at: s.OpSpan})
	return dropValue(&typed.GoStore{Info: infoAt(s, s.OpSpan, typed.Void), Target: target, Value: arg})
}

// confineGoValues keeps opaque values out of tables, actors and JSON. It runs
// before interfaces know their classes: what those hide is a trap instead.
func (c *checker) confineGoValues() {
	refuse := func(at source.Span, use string, t typed.Type) {
		if opaque := typed.OpaqueWithin(t); opaque != nil {
			c.diags.Report(diag.GoInterop, at, "a value of the Go type `%s` cannot be in %s; keep text or numbers that it can be made from", opaque, use)
		}
	}
	for _, class := range c.prog.Classes {
		if class.Table != nil {
			for _, column := range class.Fields {
				refuse(column.Span, "a column", column.Type)
			}
		}
	}
	for _, fn := range c.prog.Funcs {
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			switch n := n.(type) {
			case *typed.Spawn:
				refuse(n.Span, "an actor's state", n.State.Type())
				refuse(n.Span, "an actor's message", n.Receive.Params[0].Type)
				refuse(n.Span, "an actor's reply", n.Receive.Result)
			case *typed.BuiltinCall:
				if n.Func.Op == builtin.Encode {
					refuse(n.Span, "JSON", n.Args[0].Type())
				}
			}
			return true
		})
	}
}
