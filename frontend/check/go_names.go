package check

import (
	"cmp"
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"math"
	"path"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// declareGoImport enters `use go "PATH"`.
func (c *checker) declareGoImport(proj *project.Project, from *project.File, f *file, use *syntax.Use) {
	pkg, err := proj.ImportGo(from, use)
	if err != nil {
		c.diags.Report(diag.GoInterop, use.Span(), "the Go package %q cannot be used: %v", use.GoPath, err)
		f.broken = append(f.broken, cmp.Or(use.GoName.Name, guessGoName(use.GoPath)))
		return
	}
	if !slices.Contains(c.prog.GoImports, pkg.Path()) {
		c.prog.GoImports = append(c.prog.GoImports, pkg.Path())
	}
	c.predeclared["error"] = &typed.Opaque{Go: goError}
	if use.GoName.Name == "_" {
		return // it is there for its effect
	}
	// No module has a quote in its name, so nothing else resolves through this import.
	module := project.Import{Module: fmt.Sprintf("go %q", use.GoPath)}
	f.imports = append(f.imports, &imported{Import: module, use: use, qualifier: cmp.Or(use.GoName.Name, pkg.Name()), goPackage: pkg})
}

// guessGoName looks past a major version, as in math/rand/v2.
func guessGoName(goPath string) string {
	if versioned, _ := path.Match("v[0-9]*", path.Base(goPath)); versioned {
		goPath = path.Dir(goPath)
	}
	return path.Base(goPath)
}

// checkGoQualifiers refuses the Go packages of f whose name another import has.
func (c *checker) checkGoQualifiers(f *file) {
	for _, imp := range slices.Backward(slices.Clone(f.imports)) {
		if imp.goPackage == nil {
			continue
		}
		if other := slices.IndexFunc(f.imports, func(other *imported) bool { return other != imp && other.qualifier == imp.qualifier }); other >= 0 {
			c.diags.Report(diag.GoInterop, imp.use.Span(), "another `use` in this file has the name `%s`; write `use go %q as NAME`", imp.qualifier, imp.use.GoPath).
				Relate(f.imports[other].use.Span(), "the other is here")
			f.imports = slices.DeleteFunc(f.imports, func(other *imported) bool { return other == imp })
		}
	}
}

// goPackage returns the Go package that has this name in f, if any, and notes that it is needed.
func (f *file) goPackage(qualifier string) *types.Package {
	for _, imp := range f.imports {
		if imp.goPackage != nil && imp.qualifier == qualifier {
			imp.used = true
			return imp.goPackage
		}
	}
	return nil
}

// goMember finds an exported name in pkg, or reports that there is none.
func (c *checker) goMember(pkg *types.Package, name syntax.Ident) types.Object {
	if member := pkg.Scope().Lookup(name.Name); member != nil && member.Exported() {
		return member
	}
	advice := c.suggest(name.Name, onlyExported(pkg.Scope().Names()))
	if builtin.Lookup(pkg.Name(), name.Name) != nil {
		advice = fmt.Sprintf("; the standard module has it, so write `use %s`, and import the Go package `as` another name", pkg.Name())
	}
	c.diags.Report(diag.GoInterop, name.Span(), "the Go package `%s` exports no `%s`%s", pkg.Name(), name.Name, advice)
	return nil
}

// refuseGo reports why something that Go has is out of the language's reach.
func (c *checker) refuseGo(at source.Span, why error) *typed.Bad {
	return c.bad(diag.GoInterop, at, "`%s` cannot be used: %v; write a wrapper in Go, and import it with `use go \"./dir\"`", at.Text(), why)
}

// goTypeNamed returns the type that pkg.name spells.
func (c *checker) goTypeNamed(pkg *types.Package, name syntax.Ident) typed.Type {
	member := c.goMember(pkg, name)
	if _, isType := member.(*types.TypeName); !isType {
		if member != nil {
			c.diags.Report(diag.GoInterop, name.Span(), "`%s.%s` is not a type", pkg.Name(), name.Name)
		}
		return typed.Invalid
	}
	m, err := c.mapGoPlace(member.Type())
	if err != nil {
		return c.refuseGo(name.Span(), err).Type()
	}
	if _, isStruct := m.Go.Underlying().(*types.Struct); isStruct && m.Form == typed.GoBoxed {
		return &typed.Opaque{Go: m.Go} // as a pointer, which keeps its identity
	}
	return m.Type
}

// goName reads a constant or a variable of pkg.
func (b *body) goName(e *syntax.Selector, pkg *types.Package) typed.Expr {
	member, at := b.goMember(pkg, e.Name), e.Name.Span()
	switch member.(type) {
	case nil:
		return invalid(e.Span())
	case *types.TypeName:
		return b.bad(diag.GoInterop, at, "`%s` is a type, not a value", e.Span().Text())
	case *types.Func:
		return b.refuseGo(at, errors.New("it is a function value unless it is called"))
	}
	from, err := mapGoType(types.Default(member.Type()))
	if known, ok := member.(*types.Const); ok && err == nil && overflows(known.Val(), from.Type) {
		err = errors.New("its value needs more than 64 bits")
	}
	if err != nil {
		return b.refuseGo(at, err)
	}
	return &typed.GoName{Info: infoAt(e, at, from.Type), Object: member, From: from}
}

// overflows reports whether no Go variable can hold the constant v, which is to be a t.
func overflows(v constant.Value, t typed.Type) bool {
	switch t {
	case typed.Int:
		_, signed := constant.Int64Val(v)
		_, unsigned := constant.Uint64Val(v)
		return !signed && !unsigned
	case typed.Float:
		x, _ := constant.Float64Val(v)
		return math.IsInf(x, 0)
	}
	return false
}

// goSelect finds an exported field or method of t, or reports that there is none.
func (c *checker) goSelect(t *typed.Opaque, name syntax.Ident) (types.Selection, bool) {
	found, ok := types.LookupSelection(t.Held(), true, nil, name.Name)
	if !ok || !found.Obj().Exported() {
		c.diags.Report(diag.GoInterop, name.Span(), "`%s` has no exported field or method `%s`%s", t, name.Name, c.suggest(name.Name, goMembers(t)))
		return found, false
	}
	return found, true
}

// goMembers lists the exported methods and direct fields of t.
func goMembers(t *typed.Opaque) iter.Seq[string] {
	var names []string
	for method := range types.NewMethodSet(t.Held()).Methods() {
		names = append(names, method.Obj().Name())
	}
	if fields, ok := t.Go.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			names = append(names, field.Name())
		}
	}
	return onlyExported(names)
}

func onlyExported(names []string) iter.Seq[string] {
	return slices.Values(slices.DeleteFunc(names, func(name string) bool { return !token.IsExported(name) }))
}

// goField reads the field that e names from x, whose type is t.
func (b *body) goField(e *syntax.Selector, x typed.Expr, t *typed.Opaque) typed.Expr {
	found, ok := b.goSelect(t, e.Name)
	at := e.Name.Span()
	if !ok {
		return invalid(e.Span(), x)
	}
	if found.Kind() != types.FieldVal {
		return b.refuseGo(at, errors.New("it is a method, and so a function value unless it is called"))
	}
	// An embedded pointer may be nil, so the way through it is spelled out.
	holder := t.Go
	for step, index := range found.Index() {
		field := holder.Underlying().(*types.Struct).Field(index)
		holder = field.Type()
		pointer, isPointer := types.Unalias(holder).(*types.Pointer)
		if isPointer {
			holder = pointer.Elem()
		}
		if step < len(found.Index())-1 && !isPointer && !field.Exported() {
			continue
		}
		from, err := b.mapGoPlace(field.Type())
		if err == nil && !field.Exported() {
			err = fmt.Errorf("`%s` is not exported", field.Name())
		}
		if err != nil {
			return b.refuseGo(at, err)
		}
		x = &typed.GoField{Info: infoAt(e, at, from.Type), X: x, Name: field.Name(), From: from}
	}
	return x
}

// goCtor checks `pkg.Name { … }`.
func (b *body) goCtor(e *syntax.Ctor, pkg *types.Package) typed.Expr {
	t := b.goTypeNamed(pkg, e.Name)
	opaque, ok := t.(*typed.Opaque)
	if !ok || e.Kind != syntax.Construct || !hasGoLiteral(opaque.Go) {
		if t != typed.Invalid {
			b.diags.Report(diag.GoInterop, e.Name.Span(), "`%s.%s` cannot be made this way; a Go struct is built as `pkg.Name { … }`", pkg.Name(), e.Name.Name)
		}
		return b.badCtor(e)
	}
	out := &typed.GoNew{Info: infoAt(e, e.Name.Span(), opaque)}
	for _, init := range e.Inits {
		as := b.goCtorField(out, init.Name)
		if as == nil {
			b.value(init.Value, into(typed.Invalid))
			continue
		}
		out.Inits = append(out.Inits, typed.GoInit{Field: init.Name.Name, GoArg: b.goArg(init.Value, as, dest{})})
	}
	return out
}

func hasGoLiteral(t types.Type) bool {
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct || typed.IsGoContainer(t)
}

// goCtorField returns the mapping of a field that literal may still be given, or nil after an error.
func (c *checker) goCtorField(literal *typed.GoNew, name syntax.Ident) *typed.GoMapping {
	found, ok := c.goSelect(literal.T.(*typed.Opaque), name)
	switch {
	case !ok:
	case found.Kind() != types.FieldVal || len(found.Index()) > 1:
		c.diags.Report(diag.GoInterop, name.Span(), "`%s` is not one of the fields that `%s` itself declares", name.Name, literal.T)
	case slices.ContainsFunc(literal.Inits, func(init typed.GoInit) bool { return init.Field == name.Name }):
		c.diags.Report(diag.Meaningless, name.Span(), "the field `%s` is given twice", name.Name)
	default:
		as, err := c.mapGoPlace(found.Type())
		if err != nil {
			c.refuseGo(name.Span(), err)
		}
		return as
	}
	return nil
}
