package check

// A function value is an object in an interface. Its type is an interface with
// one method, and each literal is a class with that method and a field for each
// variable that it captures. Since a captured variable is never assigned again,
// a copy of it is as good as the variable.

import (
	"cmp"
	"fmt"
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// functionType returns the one type of the functions with this signature.
func (c *checker) functionType(params []typed.Type, result typed.Type) typed.Type {
	if result == typed.Invalid || slices.Contains(params, typed.Type(typed.Invalid)) {
		return typed.Invalid
	}
	key := functionKey(mapped(params, typeKey), typeKey(result))
	if c.functionTypes[key] == nil {
		t := &typed.Interface{Function: true}
		sig := &typed.Signature{Named: typed.Named{Name: typed.CallMethod}, Interface: t, Result: withoutZero(result)}
		for i, param := range params {
			sig.Params = append(sig.Params, &typed.Var{Name: fmt.Sprint("arg", i+1), Type: withoutZero(param)})
		}
		t.Methods = []*typed.Signature{sig}
		c.abstract[t] = c.isAbstract(result) || slices.ContainsFunc(params, c.isAbstract)
		c.functionTypes[key], c.prog.Interfaces = t, append(c.prog.Interfaces, t)
	}
	return c.functionTypes[key]
}

func isFunction(t typed.Type) bool {
	iface, ok := t.(*typed.Interface)
	return ok && iface.Function
}

// soleMethod returns the one method that t requires, if a function could serve as a t, or else nil.
func soleMethod(t typed.Type) (sole *typed.Signature) {
	if iface, ok := typed.Plain(t).(*typed.Interface); ok {
		for _, sig := range iface.Methods {
			if !sig.Optional {
				if sole != nil {
					return nil
				}
				sole = sig
			}
		}
	}
	return sole
}

func typesOf(vars []*typed.Var) []typed.Type {
	return mapped(vars, func(v *typed.Var) typed.Type { return v.Type })
}

// An outline is what a destination says of the function that it wants. Any of its types may be nil.
type outline struct {
	params []typed.Type
	result typed.Type
	sig    *typed.Signature // set if all of it is known

	resultIfAny typed.Type // in place of result, for a function that may also have none
}

// outlineOf returns nil if d wants no function.
func outlineOf(d dest) *outline {
	if sig := soleMethod(d.typ); sig != nil {
		return &outline{params: typesOf(sig.Params), result: sig.Result, sig: sig}
	}
	return d.outline
}

func (b *body) funcLit(e *syntax.FuncLit, d dest) typed.Expr {
	fn := &typed.Func{Named: typed.Named{Span: keyword(e, e.Span().Text()[:1]), File: b.file.File}, Kind: typed.Literal, Within: b.home}
	want := outlineOf(d)
	if want != nil && len(want.params) != len(e.Params) {
		b.diags.Report(diag.TypeMismatch, e.Span(), "a function of %s is expected here, not of %d", plural(len(want.params), "parameter"), len(e.Params))
		want, d.typ = nil, typed.Invalid
	}
	b.checkDistinct("parameter", e.Params)
	for i, p := range e.Params {
		param := &typed.Var{Name: p.Name.Name, Span: p.Name.Span(), Type: typed.Invalid}
		switch {
		case p.Type != nil:
			param.Type = b.resolveType(b.file, p.Type, source.Span{})
			b.noteGoAnnotation(b.file, p.Name, p.Type)
		case want != nil && want.params[i] != nil:
			param.Type = want.params[i]
		case d.typ != typed.Invalid:
			b.diags.Report(diag.Meaningless, param.Span, "nothing says which type `%s` has; write the function in full, as in `fn(%[1]s: Int) -> Int { … }`", param.Name)
		}
		fn.Params = append(fn.Params, param)
	}
	switch {
	case e.Result != nil:
		fn.Result = b.resolveType(b.file, e.Result, source.Span{})
	case !e.Arrow:
		fn.Result = typed.Void
	case d.typ == typed.Invalid:
		fn.Result = typed.Invalid
	case want != nil:
		fn.Result = want.result
	}
	return b.closure(e, fn, want, func() {
		if e.Arrow {
			b.arrowBody(cmp.Or(e.Block, blockOf(cmp.Or(e.Value, syntax.Expr(e)))))
		} else {
			b.function(e.Block)
		}
	})
}

// arrowBody checks what follows `=>`, whose last expression is its result. If
// the result has no type yet, the first value that it gives decides.
func (b *body) arrowBody(code *syntax.Block) {
	fn := b.fn
	if fn.Result == typed.Void {
		b.function(code)
		return
	}
	mark := b.bindParams()
	last := b.arm(code, into(fn.Result), nil)
	b.closeScope(mark)
	if last.untyped != nil {
		b.expectResult(last.untyped.Span())
		last.value = b.value(last.untyped, into(fn.Result))
	}
	fn.Body = last.block
	if last.value != nil && last.value.Type() == typed.Void || last.value != nil && fn.Result == typed.Void {
		fn.Body.Stmts, last.value = append(fn.Body.Stmts, dropValue(last.value)), nil
	}
	switch {
	case last.value != nil:
		fn.Body.Stmts = append(fn.Body.Stmts, &typed.Return{Place: *last.value.Where(), Value: b.result(last.value)})
	case fn.Result == nil:
		fn.Result = typed.Void
	case !last.leaves && fn.Result != typed.Void && fn.Result != typed.Invalid:
		b.diags.Report(diag.MissingValue, code.Span(), "this function must give a `%s`", fn.Result)
	}
}

// closure makes a value of fn, whose body check gives it.
func (b *body) closure(e syntax.Expr, fn *typed.Func, want *outline, check func()) typed.Expr {
	class := newClosure(b.closureName(), fn)
	inner := &frame{fn: fn, outer: b.frame}
	if want != nil {
		inner.resultIfAny = want.resultIfAny
	}
	b.frame = inner
	b.branch(func() bool { check(); return false })
	b.frame = inner.outer

	sig := soleMethod(b.functionTypeOf(fn, want))
	if sig == nil {
		return invalid(e.Span())
	}
	fn.Name = sig.Name
	object := &typed.New{Info: info(e, class), Class: class}
	var unpack []typed.Stmt
	for _, c := range inner.captures {
		field := &typed.Field{Named: typed.Named{Name: c.inner.Name, Span: c.inner.Span, File: fn.File}, Type: c.inner.Type}
		b.addField(class, field)
		object.Inits = append(object.Inits, typed.Init{Field: field, Value: read(b.reach(c.variable, e.Span()), e.Span())})
		value := &typed.FieldRef{Info: info(e, field.Type), X: read(fn.Self, e.Span()), Field: field}
		unpack = append(unpack, &typed.Let{Place: place(e), Var: c.inner, Value: value})
	}
	fn.Body.Stmts = append(unpack, fn.Body.Stmts...)
	return conversion(typed.ToInterface, object, sig.Interface)
}

// functionTypeOf returns the wanted interface if fn has exactly its signature, or else fn's own type.
func (c *checker) functionTypeOf(fn *typed.Func, want *outline) typed.Type {
	if want != nil && want.sig != nil && hasSignature(fn, want.sig) {
		return want.sig.Interface
	}
	return c.functionType(typesOf(fn.Params), fn.Result)
}

func (b *body) closureName() string {
	if b.home.Kind == typed.Migration {
		return "migration_func"
	}
	return b.home.Name + "_func"
}

// newClosure returns a class that has method as its only one.
func newClosure(name string, method *typed.Func) *typed.Class {
	class := &typed.Class{Named: typed.Named{Name: name, Span: method.Span, File: method.File}, Closure: true, Methods: []*typed.Func{method}}
	method.Class, method.Self = class, &typed.Var{Name: "captured", Span: method.Span, Type: class}
	return class
}

// adopt makes a closure part of the program, as a value of iface.
func (c *checker) adopt(class *typed.Class, iface *typed.Interface, abstract bool) {
	method := class.Methods[0]
	c.abstract[class], c.abstract[method], c.methods[memberName{class, method.Name}] = abstract, abstract, method
	c.prog.Classes, c.prog.Funcs = append(c.prog.Classes, class), append(c.prog.Funcs, method)
	class.File.Decls = append(class.File.Decls, class)
	c.noteConversion(class, iface)
}

// A capture is a variable of an enclosing function, and what stands for it in a literal.
type capture struct {
	*variable
	inner *typed.Var
}

// reach returns what stands for v in the function being checked, which uses it at the span at.
func (b *body) reach(v *variable, at source.Span) *typed.Var {
	if v.frame == b.frame {
		return v.Var
	}
	if inner := b.capturing(v); inner != nil {
		return inner
	}
	if v.capturedAt = at; v.depth < len(b.repeating) && b.repeating[v.depth] == v.assignedIn {
		b.reportCapturedAssignment(v, v.assignedAt)
	}
	inner := &typed.Var{Name: v.Name, Span: v.Span, Type: v.Type}
	b.captures = append(b.captures, capture{v, inner})
	return inner
}

func (f *frame) capturing(v *variable) *typed.Var {
	for _, c := range f.captures {
		if c.variable == v {
			return c.inner
		}
	}
	return nil
}

// reassign notes that v is the whole target of an assignment.
func (b *body) reassign(v *variable, at source.Span) {
	if v.Reassigned = true; v.capturedAt.File != nil {
		b.reportCapturedAssignment(v, at)
	}
	if v.depth < len(b.repeating) {
		v.assignedAt, v.assignedIn = at, b.repeating[v.depth]
	}
}

func (c *checker) reportCapturedAssignment(v *variable, at source.Span) {
	c.diags.Report(diag.CapturedAssigned, at, "`%s` cannot be assigned once a function has captured it; keep what changes in an object or a list", v.Name).
		Relate(v.capturedAt, "captured here")
}

// namedFunction makes a value of the function that e names, by checking a call
// of it with the parameters that d outlines. Declared is nil for a builtin or a Go function.
func (b *body) namedFunction(e syntax.Expr, declared *typed.Func, d dest) typed.Expr {
	want := outlineOf(d)
	if declared != nil && b.generics[declared] == nil && !b.serves(declared, want) {
		want = &outline{params: typesOf(declared.Params), result: declared.Result}
	}
	if want == nil || slices.Contains(want.params, nil) {
		if d.typ == typed.Invalid {
			return invalid(e.Span())
		}
		return b.bad(diag.Meaningless, e.Span(), "nothing says which types `%s` takes here; call it, as in `%[1]s(…)`, or annotate where it goes", e.Span().Text())
	}
	at := syntax.At{Extent: e.Span()}
	fn := &typed.Func{Named: typed.Named{Span: e.Span(), File: b.file.File}, Kind: typed.Literal, Within: b.home, Result: want.result}
	call := &syntax.Call{At: at, Callee: e}
	for i, t := range want.params {
		param := &typed.Var{Name: fmt.Sprint("arg", i+1), Span: e.Span(), Type: t}
		fn.Params, call.Args = append(fn.Params, param), append(call.Args, &checked{e, read(param, e.Span())})
	}
	if declared != nil {
		fn.Kind, fn.Within = typed.Adapter, nil
	}
	return b.closure(e, fn, want, func() { b.arrowBody(blockOf(call)) })
}

// serves reports whether a call of fn with the outlined parameters gives the outlined result.
func (c *checker) serves(fn *typed.Func, want *outline) bool {
	if want == nil || len(want.params) > len(fn.Params) {
		return false
	}
	for i, p := range fn.Params {
		if i >= len(want.params) && p.Default == nil || i < len(want.params) && (want.params[i] == nil || !c.accepts(want.params[i], p.Type)) {
			return false
		}
	}
	return want.result == nil || want.result == typed.Void || c.accepts(fn.Result, want.result)
}

// callValue calls x, which is the checked form of e's callee.
func (b *body) callValue(e *syntax.Call, x typed.Expr, at source.Span) typed.Expr {
	if x = unwrap(x, at); !isFunction(x.Type()) {
		if x.Type() != typed.Invalid {
			b.diags.Report(diag.Meaningless, e.Callee.Span(), "this is `%s`, and only a function can be called", x.Type())
		}
		return b.badCall(e, x)
	}
	sig := soleMethod(x.Type())
	if len(e.Args) != len(sig.Params) {
		b.reportArgumentCount(e, x.Type().String(), len(sig.Params), diag.Meaningless)
		return b.badCall(e, x)
	}
	out := &typed.InterfaceCall{Info: infoAt(e, at, sig.Result), Method: sig, Args: []typed.Expr{x}}
	for i, param := range sig.Params {
		out.Args = append(out.Args, b.convertTo(e.Args[i], dest{typ: param.Type, at: at}))
	}
	return out
}

// wrapFunction gives the function x the type iface, whose one method it fits.
func (c *checker) wrapFunction(x typed.Expr, iface *typed.Interface) typed.Expr {
	span, from, to := x.Where().Span, soleMethod(x.Type()), soleMethod(iface)
	named := typed.Named{Name: to.Name, Span: span, File: c.fileOf[span.File]}
	method := &typed.Func{Named: named, Kind: typed.Adapter}
	class := newClosure("wrapped_func", method)
	named.Name = "function"
	c.addField(class, &typed.Field{Named: named, Type: x.Type()})
	held := &typed.FieldRef{Info: infoOf(span, x.Type()), X: read(method.Self, span), Field: class.Fields[0]}
	call := &typed.InterfaceCall{Info: infoOf(span, from.Result), Method: from, Args: []typed.Expr{held}}
	c.forward(method, to, from.Params, call, &call.Args)
	object := &typed.New{Info: infoOf(span, class), Class: class, Inits: []typed.Init{{Field: class.Fields[0], Value: x}}}
	return conversion(typed.ToInterface, object, iface)
}

// confineFunctions keeps function values out of columns, since code is not stored.
func (c *checker) confineFunctions() {
	for _, class := range c.prog.Classes {
		if class.Table == nil {
			continue
		}
		for _, column := range class.Fields {
			typed.EachWithin(column.Type, func(t typed.Type) {
				if closure, ok := t.(*typed.Class); ok && closure.Closure {
					c.diags.Report(diag.TableMisuse, column.Span, "a function cannot be in a column, and `%s` could hold one; use a class or a union", column.Name).
						Relate(closure.Span, "this function fits it")
				} else if isFunction(t) {
					c.diags.Report(diag.TableMisuse, column.Span, "a function cannot be in a column; store a union, and `switch` on it")
				}
			})
		}
	}
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
