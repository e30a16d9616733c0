package check

// A generic declaration is checked once as a template, in which each type
// parameter is an interface with only the methods of its bound. Each list of type
// arguments then gets an instance: the same source checked again, with the names
// of the parameters bound to them. Whatever mentions a type parameter is
// abstract, and is dropped before a back end sees the program.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// These stop a generic that needs ever more instances of itself.
const (
	maxTypeArgDepth = 64
	maxTypeArgParts = 10_000
	maxInstances    = 20_000
)

// A generic is a function, class or union with type parameters.
type generic struct {
	file     *file // where it is declared; for a method, in an instance of its class
	syntax   syntax.Decl
	params   []typed.Type
	template typed.Decl

	instances map[string]typed.Decl // by the keys of their arguments
	emitted   []typed.Decl          // those that the program needs, in order
}

// instances is what the checker knows of generics.
type instances struct {
	generics  map[typed.Decl]*generic // for each template and each instance
	bounds    map[typed.Type]*typed.Interface
	abstract  map[typed.Decl]bool
	unbounded []func()               // each resolves a bound, once all types have their names
	scopes    map[*typed.Class]*file // of the members of each instance

	dormant   map[*typed.Func]pendingBody // instances and their methods that nothing has used yet
	needed    []pendingBody
	postponed []func()    // until no declaration is half resolved
	resolving int         // how many declarations are
	requestAt source.Span // the use that led to the instance being checked
	tooMany   bool

	rosters rosters
}

func newInstances() instances {
	return instances{
		generics: map[typed.Decl]*generic{},
		bounds:   map[typed.Type]*typed.Interface{},
		abstract: map[typed.Decl]bool{},
		scopes:   map[*typed.Class]*file{},
		dormant:  map[*typed.Func]pendingBody{},
	}
}

// An instanceScope binds the names of type parameters.
type instanceScope struct {
	typeArgs  map[string]typed.Type
	abstract  bool
	requestAt source.Span // zero in a template
}

// bind returns f as it is seen where g's parameters are args.
func (c *checker) bind(g *generic, args []typed.Type, requestAt source.Span) *file {
	f := *g.file
	f.typeArgs = map[string]typed.Type{}
	maps.Copy(f.typeArgs, g.file.typeArgs)
	for i, param := range g.params {
		f.typeArgs[param.String()] = args[i]
	}
	f.abstract, f.requestAt = f.abstract || slices.ContainsFunc(args, c.isAbstract), cmp.Or(requestAt, f.requestAt)
	return &f
}

// parameterize makes template generic if it has type parameters, and returns the scope of its members.
func (c *checker) parameterize(f *file, template typed.Decl, decl syntax.Decl, params []syntax.TypeParam) *file {
	if len(params) == 0 {
		c.markAbstract(f, template)
		return f
	}
	g := &generic{file: f, syntax: decl, template: template}
	for _, p := range params {
		param := &typed.Interface{Named: f.named(p.Name, syntax.Doc{}, false), Parameter: true}
		if i := slices.IndexFunc(g.params, func(t typed.Type) bool { return t.String() == param.Name }); i >= 0 {
			c.reportDuplicate("type parameter", param.Span, params[i].Name.Span())
		}
		g.params, c.abstract[param] = append(g.params, param), true
		if p.Bound != nil {
			c.unbounded = append(c.unbounded, func() { c.resolveBound(f, param, p.Bound) })
		}
	}
	g.instances = map[string]typed.Decl{g.key(g.params): template}
	c.generics[template], c.abstract[template], *typeArgsOf(template) = g, true, g.params
	return c.bind(g, g.params, source.Span{})
}

func (c *checker) markAbstract(f *file, decl typed.Decl) {
	if f.abstract {
		c.abstract[decl] = true
	}
}

// resolveBounds resolves those of the type parameters declared since it last ran.
func (c *checker) resolveBounds() {
	pending := c.unbounded
	c.unbounded = nil
	for _, resolve := range pending {
		resolve()
	}
}

func (c *checker) resolveBound(f *file, param *typed.Interface, written *syntax.Type) {
	t := c.resolveType(f, written, source.Span{})
	if bound, ok := t.(*typed.Interface); ok && !bound.Function && !bound.Parameter {
		c.bounds[param] = bound
	} else if t != typed.Invalid {
		c.diags.Report(diag.BadGeneric, written.Span(), "the bound of a type parameter is an interface, not `%s`", t)
	}
}

func typeArgsOf(decl typed.Decl) *[]typed.Type {
	switch decl := decl.(type) {
	case *typed.Class:
		return &decl.TypeArgs
	case *typed.Union:
		return &decl.TypeArgs
	}
	return &decl.(*typed.Func).TypeArgs
}

// key tells g's instances apart. Records of one type can have different defaults,
// so a function, which may decode one, has an instance for each.
func (g *generic) key(args []typed.Type) string {
	key := strings.Join(mapped(args, typeKey), ",")
	if _, isFunc := g.template.(*typed.Func); isFunc {
		key += recordsIn(args)
	}
	return key
}

func recordsIn(types []typed.Type) (key string) {
	for _, t := range types {
		if record, ok := t.(*typed.Class); ok && record.Shape != nil {
			key += fmt.Sprintf(" %p", record)
		}
		key += recordsIn(spelledParts(t))
	}
	return key
}

func isTypeParam(t typed.Type) bool {
	iface, ok := t.(*typed.Interface)
	return ok && iface.Parameter
}

// isAbstract reports whether t mentions a type parameter.
func (c *checker) isAbstract(t typed.Type) bool {
	if decl, ok := t.(typed.Decl); ok {
		return c.abstract[decl]
	}
	return slices.ContainsFunc(spelledParts(t), c.isAbstract)
}

// spelledParts returns the types that are written within t.
func spelledParts(t typed.Type) []typed.Type {
	switch t := t.(type) {
	case *typed.Class:
		if t.Name != "" {
			return t.TypeArgs
		}
	case *typed.Union:
		return t.TypeArgs
	case *typed.Actor:
		return []typed.Type{t.Message}
	case *typed.Interface:
		if !t.Function {
			return nil
		}
		return append(typesOf(t.Methods[0].Params), t.Methods[0].Result)
	}
	return typed.Parts(t)
}

// spelledWithin reports whether types can be written out within a depth, and
// with no more parts than budget has left.
func spelledWithin(types []typed.Type, depth int, budget *int) bool {
	for _, t := range types {
		if *budget--; *budget < 0 || depth == 0 || !spelledWithin(spelledParts(t), depth-1, budget) {
			return false
		}
	}
	return true
}

// genericOf returns the generic that t is the template or an instance of, or nil.
func (c *checker) genericOf(t typed.Type) *generic {
	decl, _ := t.(typed.Decl)
	return c.generics[decl]
}

// templateOf returns the class as it is declared.
func (c *checker) templateOf(class *typed.Class) *typed.Class {
	if g := c.generics[class]; g != nil {
		return g.template.(*typed.Class)
	}
	return class
}

// instanceType is instantiate for a class or union. It gives Invalid after an error.
func (c *checker) instanceType(g *generic, args []typed.Type, at source.Span) typed.Type {
	if t, ok := c.instantiate(g, args, at).(typed.Type); ok {
		return t
	}
	return typed.Invalid
}

// instantiate returns g's instance for args, or nil after an error.
func (c *checker) instantiate(g *generic, args []typed.Type, at source.Span) typed.Decl {
	if len(args) != len(g.params) || slices.Contains(args, typed.Type(typed.Invalid)) {
		return nil
	}
	c.resolving++
	defer c.resolved()
	at = cmp.Or(c.requestAt, at)
	c.postponed = append(c.postponed, func() { c.checkBounds(g, args, at) })
	key := g.key(args)
	if known := g.instances[key]; known != nil || c.tooMany {
		return known
	}
	if !spelledWithin(args, maxTypeArgDepth, new(maxTypeArgParts)) || len(c.generics) > maxInstances {
		c.tooMany = true
		c.diags.Report(diag.BadGeneric, g.template.Declared().Span,
			"`%s` needs ever more instances; type arguments nest at most %d deep, and a program has at most %d instances",
			g.template.Declared().Name, maxTypeArgDepth, maxInstances)
		return nil
	}
	f := c.bind(g, args, at)
	enter := func(instance typed.Decl) {
		g.instances[key], c.generics[instance], *typeArgsOf(instance) = instance, g, args
		c.markAbstract(f, instance)
	}
	switch template := g.template.(type) {
	case *typed.Func:
		fn := &typed.Func{Named: template.Named}
		enter(fn)
		c.within(f, func() { c.resolveDormant(f, fn, template.Class, g.syntax.(*syntax.Func)) })
	case *typed.Class:
		class := &typed.Class{Named: template.Named, Was: template.Was}
		enter(class)
		c.instantiateClass(f, class, g.syntax.(*syntax.Class))
		g.emitted = append(g.emitted, class)
	case *typed.Union:
		union := &typed.Union{Named: template.Named, Bare: template.Bare}
		enter(union)
		for _, v := range template.Variants {
			union.Variants = append(union.Variants, &typed.Variant{Named: v.Named, Union: union, Index: v.Index, Was: v.Was})
		}
		c.postponed = append(c.postponed, func() { c.within(f, func() { c.resolvePayloads(f, union, g.syntax.(*syntax.Union)) }) })
		g.emitted, c.prog.Unions = append(g.emitted, union), append(c.prog.Unions, union)
	}
	return g.instances[key]
}

func (c *checker) instantiateClass(f *file, class *typed.Class, decl *syntax.Class) {
	c.scopes[class] = f
	resolve := func() { c.within(f, func() { c.resolveFields(f, class, decl) }) }
	if decl.Record {
		// Its fields decide which type it is, so nothing can be built on it before them.
		class.Shape = class
		resolve()
		c.assignShape(class, shapeKey(class))
	} else {
		c.postponed = append(c.postponed, func() { resolve(); c.noteReceiver(class) })
	}
	c.prog.Classes = append(c.prog.Classes, class)
}

// resolved ends the resolution of a declaration. After the outermost, it does what was postponed.
func (c *checker) resolved() {
	for c.resolving == 1 && len(c.postponed) > 0 {
		last := len(c.postponed) - 1
		next := c.postponed[last]
		c.postponed = c.postponed[:last]
		next()
	}
	c.resolving--
}

func (c *checker) checkBounds(g *generic, args []typed.Type, at source.Span) {
	for i, param := range g.params {
		switch bound := c.bounds[param]; {
		case bound == nil:
		case c.methodOwner(args[i]) == nil || isFunction(args[i]):
			c.diags.Report(diag.MissingMethod, at, "`%s` needs `%s` to be a `%s`, and `%s` has no methods", g.template.Declared().Name, param, bound, args[i])
		case !c.satisfies(args[i], bound):
			c.diags.Report(diag.MissingMethod, at, "`%s` needs `%s` to be a `%s`, but `%s` %s",
				g.template.Declared().Name, param, bound, args[i], c.explainUnsatisfied(args[i], bound))
		}
	}
}

// within runs check on source that is seen through f. In an instance, only errors
// are news, since the template has been checked.
func (c *checker) within(f *file, check func()) {
	if f.requestAt.File == nil {
		check()
		return
	}
	diags, notes, requestAt := c.diags, c.notes, c.requestAt
	c.diags, c.notes, c.requestAt = &diag.List{}, nil, f.requestAt
	check()
	for _, found := range c.diags.Sorted() {
		if !found.Code.IsWarning() {
			d := diags.Report(found.Code, found.Span, "%s", found.Message)
			if d.Related = found.Related; len(d.Related) == 0 && found.Span != f.requestAt {
				d.Relate(f.requestAt, "for the types used here")
			}
		}
	}
	c.diags, c.notes, c.requestAt = diags, notes, requestAt
}

// method returns owner's method of this name, or nil. An instance gets its
// methods as they are asked for, so that those it never uses need not suit it.
func (c *checker) method(owner typed.Type, name string) *typed.Func {
	key := memberName{owner, name}
	class, _ := owner.(*typed.Class)
	if c.methods[key] != nil || c.scopes[class] == nil {
		return c.methods[key]
	}
	template := c.methods[memberName{c.templateOf(class), name}]
	if template == nil {
		return nil
	}
	decl, method := c.funcSyntax[template], &typed.Func{Named: template.Named}
	c.methods[key] = method
	c.within(c.scopes[class], func() {
		f := c.parameterize(c.scopes[class], method, decl, decl.TypeParams)
		c.resolveBounds()
		c.resolveDormant(f, method, class, decl)
	})
	return method
}

// resolveDormant gives fn its signature. Its body waits until it is needed.
func (c *checker) resolveDormant(f *file, fn *typed.Func, class *typed.Class, decl *syntax.Func) {
	setClass(fn, class, decl)
	c.resolveFunc(f, fn, decl)
	c.dormant[fn] = pendingBody{f, fn, func(b *body) { b.function(decl.Body) }}
}

// need makes fn part of the program, if it is not yet.
func (c *checker) need(fn *typed.Func) *typed.Func {
	if pending, ok := c.dormant[fn]; ok && !c.abstract[fn] {
		delete(c.dormant, fn)
		if c.needed = append(c.needed, pending); fn.Class != nil {
			fn.Class.Methods = append(fn.Class.Methods, fn)
		} else {
			c.generics[fn].emitted = append(c.generics[fn].emitted, fn)
		}
	}
	return fn
}

// checkInstances checks the bodies that are needed, newest first so that runaway
// recursion soon meets its limit. After an error they would only repeat it.
func (c *checker) checkInstances() {
	for len(c.needed) > 0 {
		last := len(c.needed) - 1
		pending := c.needed[last]
		if c.needed = c.needed[:last]; !c.diags.HasErrors() {
			c.within(pending.file, func() { c.checkBody(pending) })
		}
	}
}

// dropAbstract leaves in the program only what a back end can compile.
func (c *checker) dropAbstract() {
	if len(c.generics) == 0 {
		return
	}
	for _, f := range c.prog.Files {
		var decls []typed.Decl
		for _, decl := range f.Decls {
			g := c.generics[decl]
			if g == nil {
				decls = append(decls, decl)
				continue
			}
			decls, f.Generics = append(decls, g.emitted...), append(f.Generics, decl)
		}
		f.Decls = concrete(c, decls)
	}
	c.prog.Funcs, c.prog.Classes = concrete(c, c.prog.Funcs), concrete(c, c.prog.Classes)
	c.prog.Unions, c.prog.Interfaces = concrete(c, c.prog.Unions), concrete(c, c.prog.Interfaces)
	for _, class := range c.prog.Classes {
		for _, method := range class.Methods {
			if c.abstract[method] {
				class.File.Generics = append(class.File.Generics, method)
			}
		}
		class.Methods = concrete(c, class.Methods)
	}
}

func concrete[D typed.Decl](c *checker, decls []D) []D {
	return slices.DeleteFunc(decls, func(d D) bool { return c.abstract[d] })
}
