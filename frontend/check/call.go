package check

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (b *body) call(e *syntax.Call, d dest) typed.Expr {
	x := b.dispatch(e, d)
	if len(e.Names) > 0 && !b.matched[e] && x.Type() != typed.Invalid {
		b.diags.Report(diag.Meaningless, e.Names[0].Span(), "only declared functions, methods and variants take named arguments; give these in order")
	}
	return x
}

// dispatch checks e by the kind of its callee.
func (b *body) dispatch(e *syntax.Call, d dest) typed.Expr {
	switch callee := e.Callee.(type) {
	case *syntax.Ident:
		if v := b.lookupVar(callee.Name); v == nil || !isFunction(typed.Plain(v.Type)) {
			return b.unqualifiedCall(e, *callee, d)
		}
	case *syntax.Selector:
		if owner, ok := callee.X.(*syntax.Ident); ok && (!b.isValue(owner.Name) || b.yieldsToModule(owner.Name, callee.Name.Name)) {
			if x := b.qualifiedCall(e, *owner, callee.Name, d); x != nil {
				return x
			}
		}
		return b.methodCall(e, callee, d)
	}
	return b.callValue(e, b.linked(e.Callee), lastByte(e.Callee))
}

// yieldsToModule reports whether `owner.name(…)` calls into a module although owner is
// a variable: a text has no methods, so `password.hash(password)` can mean nothing else.
func (b *body) yieldsToModule(owner, name string) bool {
	v := b.lookupVar(owner)
	if v == nil || typed.Plain(v.Type) != typed.Text || len(b.importedFuncs(name, func(imp *imported, _ *typed.Func) bool { return imp.using })) > 0 {
		return false
	}
	return slices.ContainsFunc(b.file.imports, func(imp *imported) bool { return imp.qualifier == owner })
}

// lookupFunc finds the function of this module, or the public one of an import,
// that name means. It is nil if there are several, which is reported.
func (b *body) lookupFunc(name syntax.Ident) (fn *typed.Func, found bool) {
	if fn := b.moduleFuncs[moduleName{b.file.Module, name.Name}]; fn != nil {
		return fn, true
	}
	if public := b.importedFuncs(name.Name, func(_ *imported, fn *typed.Func) bool { return fn.Pub }); len(public) > 0 {
		return b.onlyFunc(name, public), true
	}
	return nil, false
}

// qualifiedFunc returns the static method or the module's function that `owner.name` is, or nil.
func (b *body) qualifiedFunc(owner *syntax.Ident, name string) *typed.Func {
	if method := b.method(b.lookupType(b.file, *owner), name); method != nil && method.Self == nil {
		return method
	}
	if found := b.importedFuncs(name, func(imp *imported, _ *typed.Func) bool { return imp.qualifier == owner.Name }); len(found) > 0 {
		return found[0]
	}
	return nil
}

// namesFunction reports whether `owner.name` is a function, of any origin.
func (b *body) namesFunction(owner *syntax.Ident, name string) bool {
	if pkg := b.file.goPackage(owner.Name); pkg != nil {
		_, isFunc := pkg.Scope().Lookup(name).(*types.Func)
		return isFunc
	}
	return b.qualifiedFunc(owner, name) != nil || builtin.Lookup(owner.Name, name) != nil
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
	if fn, found := b.lookupFunc(name); found && (fn == nil || !b.givesWay(b.file, &fn.Named) || !b.hasNearVariant(name.Name)) {
		return b.funcCall(e, name, fn, d)
	}
	if len(b.variantsCalled(name.Name)) > 0 {
		return b.variant(e, name, e, d)
	}
	f := builtin.Lookup("", name.Name)
	// With one argument, min and max are aggregates.
	if f != nil && !b.dropped[name.Name] && (f.Op != builtin.Min && f.Op != builtin.Max || len(e.Args) != 1) {
		return b.builtinCall(e, name, f, d)
	}
	private := b.importedFuncs(name.Name, func(*imported, *typed.Func) bool { return true })
	if len(private) == 1 {
		return b.funcCall(e, name, b.onlyFunc(name, private), d)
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
	case b.mayBeDropped(name.Name) || len(b.file.broken) > 0 || b.lookupVar(name.Name) != nil && b.lookupVar(name.Name).Type == typed.Invalid:
		return
	case len(private) > 1:
		b.file.partial = true
		advice = fmt.Sprintf(" that is `pub`; `%s` and `%s` each have one that is not", private[0].File.Module, private[1].File.Module)
	case len(elsewhere) > 0:
		b.reportNotUsed(name, &elsewhere[max(0, slices.IndexFunc(elsewhere, func(fn *typed.Func) bool { return fn.Pub }))].Named)
		return
	case b.method(b.home.Class, name.Name) != nil:
		owner := "self"
		if b.method(b.home.Class, name.Name).Self == nil {
			owner = b.home.Class.Name
		}
		advice = fmt.Sprintf("; write `%s.%s(…)`", owner, name.Name)
	case b.types[name.Name] != nil:
		advice = fmt.Sprintf("; an object is built with braces, `%s { field: value }`", name.Name)
	case b.lookupVar(name.Name) != nil:
		advice = fmt.Sprintf("; the variable is `%s`, which cannot be called", b.lookupVar(name.Name).Type)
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
func (b *body) funcCall(e *syntax.Call, name syntax.Ident, fn *typed.Func, d dest, receiver ...typed.Expr) typed.Expr {
	if fn == nil {
		return b.badCall(e, receiver...)
	}
	b.notes.decl(name, fn)
	first := 0
	if fn.Self == nil {
		first = len(receiver)
	}
	args, ok := b.matchArguments(e, fn.Name, fn.Params[first:], fn.Result)
	if !ok {
		return b.badCall(e, receiver...)
	}
	if fn = b.instanceFor(name, fn, args, receiver, d); fn == nil {
		return invalid(e.Span(), receiver...)
	}
	call := b.pass(args, fn.Params[first:], receiver, name.Span(), func(values []typed.Expr) typed.Expr {
		return &typed.Call{Info: infoAt(e, name.Span(), fn.Result), Func: b.need(fn), Args: values}
	})
	if fn.Self == nil && b.neverReturns(fn) {
		return b.leavingCall(call)
	}
	return call
}

func (b *body) interfaceCall(e *syntax.Call, name syntax.Ident, sig *typed.Signature, receiver typed.Expr) typed.Expr {
	b.notes.decl(name, sig)
	args, ok := b.matchArguments(e, sig.Name, sig.Params, sig.Result)
	if !ok {
		return b.badCall(e, receiver)
	}
	return b.pass(args, sig.Params, []typed.Expr{receiver}, name.Span(), func(values []typed.Expr) typed.Expr {
		return &typed.InterfaceCall{Info: infoAt(e, name.Span(), sig.Result), Method: sig, Args: values}
	})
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
	if found == nil && b.file.inConsole() {
		return b.modulesCalled(qualifier)
	}
	return found
}

// qualifiedCall checks `owner.name(…)` if owner is a class or a module, and otherwise returns nil.
func (b *body) qualifiedCall(e *syntax.Call, owner, name syntax.Ident, d dest) typed.Expr {
	t := b.lookupType(b.file, owner)
	method := b.methods[memberName{t, name.Name}]
	if method != nil && method.Self == nil {
		return b.funcCall(e, name, method, d)
	}
	if len(b.variantsCalled(owner.Name)) > 0 {
		return nil
	}
	if pkg := b.file.goPackage(owner.Name); pkg != nil {
		return b.goPackageCall(e, pkg, name)
	}
	if imports := b.qualifiedBy(owner.Name); len(imports) > 0 {
		return b.moduleCall(e, name, imports, d)
	}
	switch {
	case t == typed.Invalid || slices.Contains(b.file.broken, owner.Name):
	case method != nil:
		b.diags.Report(diag.Meaningless, name.Span(), "`%s` is not `static`; call it on an object of `%s`", name.Name, t)
	case b.variantOf(t, name.Name) != nil:
		b.diags.Report(diag.Meaningless, e.Callee.Span(), "variants are never qualified; write `%s(…)`", name.Name)
	case t != nil:
		b.diags.Report(diag.Meaningless, name.Span(), "`%s` has no static method `%s`%s", owner.Name, name.Name, b.suggest(name.Name, membersOf(b.methods, t)))
	case isDecoder(owner.Name, name.Name):
		return b.builtinCall(e, name, builtin.Lookup(owner.Name, name.Name), dest{})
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
func (b *body) moduleCall(e *syntax.Call, name syntax.Ident, imports []*imported, d dest) typed.Expr {
	var all []*typed.Func
	var standard *builtin.Func
	for _, imp := range imports {
		if imp.Standard {
			standard = builtin.Lookup(imp.Module, name.Name)
		}
		if fn := b.moduleFuncs[moduleName{imp.Module, name.Name}]; fn != nil && !imp.Standard {
			all = append(all, fn)
		}
	}
	public := slices.DeleteFunc(slices.Clone(all), func(fn *typed.Func) bool { return !fn.Pub && !b.file.seesPrivate(fn) })
	switch module := imports[0].Module; {
	case standard != nil && len(public) == 0:
		return b.builtinCall(e, name, standard, dest{})
	case len(public) > 0:
		return b.funcCall(e, name, b.onlyFunc(name, nearest(b.checker, b.file, public)), d)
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

func (b *body) methodCall(e *syntax.Call, callee *syntax.Selector, d dest) typed.Expr {
	name, receiver := callee.Name, b.owner(callee)
	t := receiver.Type()
	b.notes.probe(b, name, t)
	if t == typed.Invalid {
		b.file.partial = true
		return b.badCall(e, receiver)
	}
	key := memberName{b.methodOwner(t), name.Name}
	method, sig, field := b.method(key.owner, name.Name), b.signatures[key], b.fields[key]
	extensions := b.importedFuncs(name.Name, func(imp *imported, fn *typed.Func) bool {
		return imp.using && fn.Pub && len(fn.Params) > 0 && b.extends(fn, t)
	})
	var member *typed.Named
	if method != nil {
		member = &method.Named
	} else if sig != nil {
		member = &sig.Named
	}
	if member != nil && len(extensions) > 0 {
		switch isFar := b.givesWay(b.file, &extensions[0].Named); {
		case isFar == b.givesWay(b.file, member):
		case isFar:
			extensions = nil
		default:
			member = nil
		}
	}
	switch {
	case len(extensions) > 0 && member != nil:
		b.file.partial = true
		b.diags.Report(diag.ExtensionClash, name.Span(), "`%s` is both a method of `%s` and an extension from `%s`; rename one, or import with `use`",
			name.Name, t, extensions[0].File.Module)
	case len(extensions) > 0:
		return b.funcCall(e, name, b.onlyFunc(name, extensions), d, receiver)
	case b.accessor(t, name.Name) != nil:
		return b.accessorCall(e, name, b.accessor(t, name.Name), receiver)
	case isOpaque(t):
		return b.goMethodCall(e, receiver, name)
	case b.goNumberMapping(receiver) != nil:
		return b.goNumberCall(e, receiver, b.goNumberMapping(receiver), name)
	case method != nil && method.Self != nil:
		return b.funcCall(e, name, method, d, receiver)
	case method != nil:
		b.diags.Report(diag.Meaningless, name.Span(), "`%s` is `static`; write `%s.%[1]s(…)`", name.Name, method.Class)
	case sig != nil:
		return b.interfaceCall(e, name, sig, receiver)
	case field != nil && isFunction(typed.Plain(field.Type)):
		function := b.field(callee, receiver)
		b.noteOptional(callee, function)
		return b.callValue(e, function, name.Span())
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
	owner := b.methodOwner(t)
	advice := b.suggest(name.Name, membersOf(b.methods, owner), membersOf(b.signatures, owner))
	switch {
	case b.fields[memberName{owner, name.Name}] != nil:
		advice = "; it is a field, so remove the parentheses"
	case advice != "":
	case isTypeParam(t):
		advice = fmt.Sprintf("; a type parameter has only the methods of its bound, as in `<%s: Named>`", t)
	case builtin.Lookup("", name.Name) != nil || b.funcsByName[name.Name] != nil:
		advice = "; it is a function, so write `" + name.Name + "(x, …)`"
	case t == typed.Int && b.prog.UsesGo() && token.IsExported(name.Name):
		advice = "; if it is a number of a Go type, say which, as in `time.Duration(n)." + name.Name + "()`"
	case owner == nil:
		advice = foreignHint(foreignFuncs, name.Name)
	}
	b.diags.Report(diag.Meaningless, name.Span(), "`%s` has no method `%s`%s", t, name.Name, advice)
}
