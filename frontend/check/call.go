package check

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (b *body) call(e *syntax.Call, d dest) typed.Expr {
	switch callee := e.Callee.(type) {
	case *syntax.Ident:
		return b.unqualifiedCall(e, *callee, d)
	case *syntax.Selector:
		if owner, ok := callee.X.(*syntax.Ident); ok && !b.isValue(owner.Name) {
			if x := b.qualifiedCall(e, *owner, callee.Name); x != nil {
				return x
			}
		}
		return b.methodCall(e, callee)
	}
	b.diags.Report(diag.Meaningless, e.Callee.Span(), "only a function or a method can be called, by its name; functions are not values")
	b.file.partial = true
	return b.badCall(e)
}

// badCall stands for a call whose error has been reported.
func (b *body) badCall(e *syntax.Call, receiver ...typed.Expr) typed.Expr {
	return invalid(e.Span(), append(receiver, b.checkAll(e.Args)...)...)
}

func (b *body) unqualifiedCall(e *syntax.Call, name syntax.Ident, d dest) typed.Expr {
	b.notes.probe(b, name, nil)
	if x := b.groupAggregate(e, name); x != nil {
		return x
	}
	if fn := b.moduleFuncs[moduleName{b.file.Module, name.Name}]; fn != nil {
		return b.funcCall(e, name, fn, passed)
	}
	if found := b.importedFuncs(name.Name, func(_ *imported, fn *typed.Func) bool { return fn.Pub }); len(found) > 0 {
		return b.funcCall(e, name, b.onlyFunc(name, found), passed)
	}
	if len(b.variants[name.Name]) > 0 {
		return b.variant(e, name, e.Args, d)
	}
	f := builtin.Lookup("", name.Name)
	// With one argument, min and max are aggregates.
	if f != nil && !b.dropped[name.Name] && (f.Op != builtin.Min && f.Op != builtin.Max || len(e.Args) != 1) {
		return b.builtinCall(e, name, f, d)
	}
	private := b.importedFuncs(name.Name, func(*imported, *typed.Func) bool { return true })
	if len(private) == 1 {
		return b.funcCall(e, name, b.onlyFunc(name, private), passed)
	}
	if x := b.queryAggregate(e, name); x != nil {
		return x
	}
	b.reportUnknownFunc(name, private)
	return b.badCall(e)
}

func (b *body) reportUnknownFunc(name syntax.Ident, private []*typed.Func) {
	var advice string
	switch elsewhere := b.funcsByName[name.Name]; {
	case b.mayBeDropped(name.Name) || len(b.file.broken) > 0:
		return
	case len(private) > 1:
		b.file.partial = true
		advice = fmt.Sprintf(" that is `pub`; `%s` and `%s` each have one that is not", private[0].File.Module, private[1].File.Module)
	case len(elsewhere) > 0:
		b.reportNotUsed(name, &elsewhere[max(0, slices.IndexFunc(elsewhere, func(fn *typed.Func) bool { return fn.Pub }))].Named)
		return
	case b.methods[memberName{b.fn.Class, name.Name}] != nil:
		owner := "self"
		if b.methods[memberName{b.fn.Class, name.Name}].Self == nil {
			owner = b.fn.Class.Name
		}
		advice = fmt.Sprintf("; write `%s.%s(…)`", owner, name.Name)
	case b.types[name.Name] != nil:
		advice = fmt.Sprintf("; an object is built with braces, `%s { field: value }`", name.Name)
	case b.lookupVar(name.Name) != nil:
		advice = "; a variable cannot be called"
	default:
		advice = cmp.Or(foreignHint(foreignFuncs, name.Name), standardHint(name.Name),
			b.suggest(name.Name, maps.Keys(b.funcsByName), maps.Keys(b.variants), builtinNames("")))
	}
	b.diags.Report(diag.Meaningless, name.Span(), "there is no function `%s`%s", name.Name, advice)
}

// standardHint points to a standard module that has a member called name.
func standardHint(name string) string {
	for _, module := range builtin.Modules {
		if builtin.Lookup(module, name) != nil {
			return fmt.Sprintf("; did you mean `%s.%s`?", module, name)
		}
	}
	return ""
}

// funcCall calls fn, which is nil after an error. A receiver goes before the
// arguments, and is fn's self or else its first parameter.
func (b *body) funcCall(e *syntax.Call, name syntax.Ident, fn *typed.Func, u use, receiver ...typed.Expr) typed.Expr {
	if fn == nil {
		return b.badCall(e, receiver...)
	}
	b.notes.decl(name, fn)
	params := fn.Params
	if fn.Self == nil {
		params = params[len(receiver):]
	}
	if len(e.Args) != len(params) {
		b.reportArgumentCount(e, describeFunc(fn.Name, fn.Params, fn.Result), len(params), diag.Meaningless)
		return b.badCall(e, receiver...)
	}
	return &typed.Call{Info: infoAt(e, name.Span(), fn.Result), Func: fn, Args: b.arguments(e, name, params, u, receiver)}
}

func (b *body) arguments(e *syntax.Call, name syntax.Ident, params []*typed.Var, u use, receiver []typed.Expr) []typed.Expr {
	args := append(make([]typed.Expr, 0, len(receiver)+len(params)), receiver...)
	for i, param := range params {
		args = append(args, b.convertTo(e.Args[i], dest{typ: param.Type, use: u, at: name.Span()}))
	}
	return args
}

func (c *checker) reportArgumentCount(e *syntax.Call, callee string, wanted int, code diag.Code) *diag.Diagnostic {
	return c.diags.Report(code, e.Span(), "`%s` takes %s, not %d", callee, plural(wanted, "argument"), len(e.Args))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// qualifiedBy returns the imports that have this qualifier, and notes that they are needed.
func (b *body) qualifiedBy(qualifier string) (found []*imported) {
	for _, imp := range b.file.imports {
		if imp.qualifier == qualifier {
			imp.used, found = true, append(found, imp)
		}
	}
	return found
}

// qualifiedCall checks `owner.name(…)` if owner is a class or a module, and otherwise returns nil.
func (b *body) qualifiedCall(e *syntax.Call, owner, name syntax.Ident) typed.Expr {
	t := b.lookupType(b.file, owner)
	method := b.methods[memberName{t, name.Name}]
	if method != nil && method.Self == nil {
		return b.funcCall(e, name, method, passed)
	}
	if len(b.variants[owner.Name]) > 0 {
		return nil
	}
	if pkg := b.file.goPackage(owner.Name); pkg != nil {
		return b.goPackageCall(e, pkg, name)
	}
	if imports := b.qualifiedBy(owner.Name); len(imports) > 0 {
		return b.moduleCall(e, name, imports)
	}
	switch {
	case t == typed.Invalid || slices.Contains(b.file.broken, owner.Name):
	case method != nil:
		b.diags.Report(diag.Meaningless, name.Span(), "`%s` is not `static`; call it on an object of `%s`", name.Name, t)
	case b.variantOf(t, name.Name) != nil:
		b.diags.Report(diag.Meaningless, e.Callee.Span(), "variants are never qualified; write `%s(…)`", name.Name)
	case t != nil:
		b.diags.Report(diag.Meaningless, name.Span(), "`%s` has no static method `%s`%s", owner.Name, name.Name, b.suggest(name.Name, membersOf(b.methods, t)))
	case owner.Name == "json" && name.Name == "decode":
		return b.builtinCall(e, name, jsonDecode, dest{})
	default:
		module := b.moduleCalled(owner.Name)
		if module == "" {
			return nil
		}
		b.diags.Report(diag.Meaningless, owner.Span(), "this file does not use the module `%s`; add `use %[1]s`", module)
	}
	return b.badCall(e)
}

// moduleCalled returns a module that would have this qualifier, or "".
func (c *checker) moduleCalled(qualifier string) string {
	if builtin.IsModule(qualifier) {
		return qualifier
	}
	for _, f := range c.files {
		if path.Base(f.Module) == qualifier {
			return f.Module
		}
	}
	return ""
}

// moduleCall calls a function of one of the imports, which share a qualifier.
func (b *body) moduleCall(e *syntax.Call, name syntax.Ident, imports []*imported) typed.Expr {
	for _, imp := range imports {
		if f := builtin.Lookup(imp.Module, name.Name); imp.Standard && f != nil {
			return b.builtinCall(e, name, f, dest{})
		}
	}
	all := b.importedFuncs(name.Name, func(imp *imported, _ *typed.Func) bool { return slices.Contains(imports, imp) })
	public := slices.DeleteFunc(slices.Clone(all), func(fn *typed.Func) bool { return !fn.Pub })
	switch module := imports[0].Module; {
	case len(public) > 0:
		x := b.funcCall(e, name, b.onlyFunc(name, public), anyUse)
		if call, ok := x.(*typed.Call); ok {
			call.Qualified = true
		}
		return x
	case len(all) > 0:
		b.diags.Report(diag.NotPublic, name.Span(), "`%s` is private to `%s`; declare it `pub fn`", name.Name, all[0].File.Module).
			Relate(all[0].Span, "declared here")
	case imports[0].Standard:
		b.diags.Report(diag.NoStdMember, name.Span(), "`%s` has no member `%s`%s", module, name.Name, b.suggest(name.Name, builtinNames(module)))
	case !b.mayBeDropped(name.Name):
		b.diags.Report(diag.Meaningless, name.Span(), "the module `%s` has no function `%s`%s", module, name.Name,
			b.suggest(name.Name, func(yield func(string) bool) {
				for key := range b.moduleFuncs {
					if key.module == module && !yield(key.name) {
						return
					}
				}
			}))
	}
	return b.badCall(e)
}

func (b *body) methodCall(e *syntax.Call, callee *syntax.Selector) typed.Expr {
	name := callee.Name
	b.lenient++
	receiver := b.plain(callee.X, name.Span())
	b.lenient--
	t := receiver.Type()
	b.notes.probe(b, name, t)
	if t == typed.Invalid {
		b.file.partial = true
		return b.badCall(e, receiver)
	}
	key := memberName{methodOwner(t), name.Name}
	method, sig := b.methods[key], b.signatures[key]
	extensions := b.importedFuncs(name.Name, func(imp *imported, fn *typed.Func) bool {
		return imp.using && fn.Pub && len(fn.Params) > 0 && typed.Identical(fn.Params[0].Type, t)
	})
	switch {
	case len(extensions) > 0 && (method != nil || sig != nil):
		b.file.partial = true
		b.diags.Report(diag.ExtensionClash, name.Span(), "`%s` is both a method of `%s` and an extension from `%s`; rename one, or import with `use`",
			name.Name, t, extensions[0].File.Module)
	case len(extensions) > 0:
		return b.funcCall(e, name, b.onlyFunc(name, extensions), passed, receiver)
	case isOpaque(t):
		return b.goMethodCall(e, receiver, name)
	case method != nil && method.Self != nil:
		return b.funcCall(e, name, method, passed, receiver)
	case method != nil:
		b.diags.Report(diag.Meaningless, name.Span(), "`%s` is `static`; write `%s.%[1]s(…)`", name.Name, method.Class)
	case sig != nil && len(sig.Params) == len(e.Args):
		b.notes.decl(name, sig)
		args := b.arguments(e, name, sig.Params, passed, []typed.Expr{receiver})
		return &typed.InterfaceCall{Info: infoAt(e, name.Span(), sig.Result), Method: sig, Args: args}
	case sig != nil:
		b.reportArgumentCount(e, describeFunc(sig.Name, sig.Params, sig.Result), len(sig.Params), diag.Meaningless)
	default:
		b.reportUnknownMethod(t, name)
	}
	return b.badCall(e, receiver)
}

func (b *body) reportUnknownMethod(t typed.Type, name syntax.Ident) {
	if row, ok := t.(*typed.Row); ok && !b.isTable(row.Class, &name) {
		return
	}
	if slices.ContainsFunc(b.file.imports, func(imp *imported) bool { return imp.using }) && b.mayBeDropped(name.Name) {
		return
	}
	owner := methodOwner(t)
	advice := b.suggest(name.Name, membersOf(b.methods, owner), membersOf(b.signatures, owner))
	switch {
	case b.fields[memberName{owner, name.Name}] != nil:
		advice = "; it is a field, so remove the parentheses"
	case advice != "":
	case builtin.Lookup("", name.Name) != nil || b.funcsByName[name.Name] != nil:
		advice = "; it is a function, so write `" + name.Name + "(x, …)`"
	case owner == nil:
		advice = foreignHint(foreignFuncs, name.Name)
	}
	b.diags.Report(diag.Meaningless, name.Span(), "`%s` has no method `%s`%s", t, name.Name, advice)
}
