package check

import (
	"cmp"
	"go/types"
	"iter"
	"maps"
	"path"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// names holds the program's declarations by name. Lists are in source order.
type names struct {
	predeclared map[string]typed.Type
	types       map[string][]typed.Decl // at most one from the project and from each dependency
	variants    map[string][]*typed.Variant
	funcsByName map[string][]*typed.Func
	moduleFuncs map[moduleName]*typed.Func
	consts      map[constName]constEntry
	migrations  map[string]*typed.Func

	fields     map[memberName]*typed.Field
	links      map[memberName]*typed.Backlink
	methods    map[memberName]*typed.Func
	signatures map[memberName]*typed.Signature

	funcSyntax map[*typed.Func]*syntax.Func

	// What syntax errors may have hidden. Such names are not reported as unknown.
	dropped   map[string]bool
	truncated bool
}

type moduleName struct{ module, name string }

type memberName struct {
	owner typed.Type // a *Class or an *Interface
	name  string
}

// A constName is a constant's name in one of the scopes that are searched for it.
type constName struct {
	reach reach
	class *typed.Class
	where string // the file, module or dependency
	name  string
}

// A constEntry is the last constant that a scope has under a name, and the one before it, if any.
type constEntry struct{ constant, rival *typed.Const }

type reach uint8

const (
	inClass reach = iota
	inFile
	inModule
	inDependency
	inProgram
)

func newNames() names {
	return names{
		predeclared: map[string]typed.Type{
			"Int": typed.Int, "Float": typed.Float, "Bool": typed.Bool, "Text": typed.Text, "Bytes": typed.Bytes,
			"Html": typed.HTML, "Timestamp": typed.Int, "Id": typed.Int,
		},
		types:       map[string][]typed.Decl{},
		variants:    map[string][]*typed.Variant{},
		funcsByName: map[string][]*typed.Func{},
		moduleFuncs: map[moduleName]*typed.Func{},
		consts:      map[constName]constEntry{},
		migrations:  map[string]*typed.Func{},
		fields:      map[memberName]*typed.Field{},
		links:       map[memberName]*typed.Backlink{},
		methods:     map[memberName]*typed.Func{},
		signatures:  map[memberName]*typed.Signature{},
		funcSyntax:  map[*typed.Func]*syntax.Func{},
		dropped:     map[string]bool{},
	}
}

// mayBeDropped reports whether a syntax error could have hidden name's declaration.
func (n *names) mayBeDropped(name string) bool { return n.truncated || n.dropped[name] }

// membersOf lists the names in table that belong to owner.
func membersOf[T any](table map[memberName]T, owner typed.Type) iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range table {
			if key.owner == owner && !yield(key.name) {
				return
			}
		}
	}
}

// A file is a source file as it is seen from one declaration.
type file struct {
	*sourceFile
	instanceScope
}

// isTypeArg reports whether t is what some type parameter stands for here.
func (f *file) isTypeArg(t typed.Type) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(f.typeArgs)), func(arg typed.Type) bool { return typed.Identical(arg, t) })
}

// A sourceFile is a file with what it imports.
type sourceFile struct {
	*typed.File
	imports []*imported
	broken  []string // the qualifiers of imports that were reported
	partial bool     // some of it is not checked, so an import may only seem unused
}

// imported is a module that a file uses.
type imported struct {
	project.Import
	use       *syntax.Use
	qualifier string
	using     bool
	used      bool
	goPackage *types.Package // nil unless it is a `use go`
}

func (c *checker) declareImport(proj *project.Project, from *project.File, f *file, use *syntax.Use) {
	if len(use.Path) == 0 {
		c.declareGoImport(proj, from, f, use)
		return
	}
	qualifier := use.Path[len(use.Path)-1].Name
	module, ok := proj.Resolve(from, use, c.diags)
	if !ok {
		f.broken = append(f.broken, qualifier)
		return
	}
	for _, earlier := range f.imports {
		if earlier.Import == module {
			earlier.using = earlier.using || use.Using
			return
		}
	}
	f.imports = append(f.imports, &imported{Import: module, use: use, qualifier: qualifier, using: use.Using})
}

// uses reports whether f imports the module, and notes that it is needed.
func (f *file) uses(module project.Import) bool {
	for _, imp := range f.imports {
		if imp.Import == module {
			imp.used = true
			return true
		}
	}
	return false
}

// reaches reports whether decl is in f's own module or in one that f imports,
// and notes that the import is needed.
func (f *file) reaches(decl *typed.Named) bool {
	return decl.File == nil || decl.File.Module == f.Module || f.inConsole() || f.uses(project.Import{Module: decl.File.Module})
}

func (f *file) usesStandard(module string) bool {
	return f.uses(project.Import{Module: module, Standard: true})
}

func (c *checker) reportUnusedImports(f *file) {
	for _, imp := range f.imports {
		switch {
		case imp.used || f.partial:
		case imp.goPackage != nil:
			c.diags.Report(diag.UnusedUse, imp.use.Span(), "nothing in this file uses `%s`; remove the line, or end it with `as _` to keep it for its effect", imp.Module)
		default:
			c.offerRemoval(c.diags.Report(diag.UnusedUse, imp.use.Span(), "nothing in this file uses `%s`; remove the line", imp.Module), imp)
		}
	}
}

// reportNotUsed says that name belongs to a module which the file does not import.
func (c *checker) reportNotUsed(name syntax.Ident, decl *typed.Named) {
	if module := decl.File.Module; module != "" {
		c.diags.Report(diag.ModuleNotUsed, name.Span(), "`%s` is in the module `%s`; add `use %[2]s` to this file", name.Name, module)
	} else {
		c.diags.Report(diag.ModuleNotUsed, name.Span(), "`%s` is in the root module, which cannot be imported; move it to a directory", name.Name)
	}
}

// lookupType finds the type that name means in f. It returns nil if there is
// none, and Invalid if that needs no further report. A table is its *Class.
func (c *checker) lookupType(f *file, name syntax.Ident) typed.Type {
	if arg := f.typeArgs[name.Name]; arg != nil {
		if isTypeParam(arg) {
			c.notes.decl(name, arg.(typed.Decl))
		}
		return arg
	}
	decls, predeclared := nearest(c, f, c.types[name.Name]), c.predeclared[name.Name]
	own := slices.IndexFunc(decls, func(d typed.Decl) bool { return d.Declared().File.Dependency == f.Dependency })
	switch {
	case own >= 0:
		decls = decls[own : own+1]
	case predeclared != nil && (len(decls) == 0 || f.Dependency != ""):
		if record, ok := predeclared.(*typed.Class); ok {
			c.notes.decl(name, record)
		}
		return predeclared
	case len(decls) == 0 && c.mayBeDropped(name.Name):
		return typed.Invalid
	case len(decls) == 0:
		return nil
	case len(decls) > 1:
		c.diags.Report(diag.Ambiguous, name.Span(), "both `%s` and `%s` declare a type `%s`; rename one, or do without its name here",
			decls[0].Declared().File.Module, decls[1].Declared().File.Module, name.Name)
		return typed.Invalid
	}
	f.reaches(decls[0].Declared())
	c.notes.decl(name, decls[0])
	return decls[0].(typed.Type)
}

func (c *checker) suggestType(name string) string {
	return cmp.Or(foreignHint(foreignTypes, name), c.suggest(name, maps.Keys(c.types), maps.Keys(c.predeclared)))
}

// constScopes returns the names under which a top-level constant of f is found,
// which is also the order in which code in f searches.
func constScopes(f *file, name string) [4]constName {
	return [...]constName{
		{reach: inFile, where: f.Source.Path, name: name},
		{reach: inModule, where: f.Module, name: name},
		{reach: inDependency, where: f.Dependency, name: name},
		{reach: inProgram, name: name},
	}
}

func (c *checker) enterConst(key constName, constant *typed.Const) {
	switch earlier := c.consts[key].constant; {
	case earlier == nil, c.isFrameworks(earlier.File) && !c.isFrameworks(constant.File),
		constant.File.Module == project.EntryModule: // in a console, declaring it again is how to change it
		c.consts[key] = constEntry{constant: constant}
	case c.isFrameworks(earlier.File) == c.isFrameworks(constant.File):
		c.consts[key] = constEntry{constant, earlier}
	}
}

// chooseConst returns the constant that name stands for, and warns if another is as near.
func (c *checker) chooseConst(name source.Span, entry constEntry) *typed.Const {
	if entry.rival != nil {
		d := c.diags.Report(diag.RivalConstants, name, "two constants named `%s` are equally near; rename or remove one", entry.constant.Name)
		d.Relate(entry.constant.Span, "this one is used")
		d.Relate(entry.rival.Span, "and this one is not")
	}
	return entry.constant
}

func (c *checker) classConst(class *typed.Class, name string) constEntry {
	return c.consts[constName{reach: inClass, class: c.templateOf(class), name: name}]
}

func (b *body) lookupConst(name string) constEntry {
	if entry := b.classConst(b.home.Class, name); entry.constant != nil {
		return entry
	}
	if b.consts[constName{reach: inProgram, name: name}].constant == nil {
		return constEntry{}
	}
	for _, key := range constScopes(b.file, name) {
		if entry := b.consts[key]; entry.constant != nil {
			if b.givesWay(b.file, &entry.constant.Named) && (b.isFrameworks(b.file.File) || b.hasNearVariant(name)) {
				break
			}
			b.file.reaches(&entry.constant.Named)
			return entry
		}
	}
	return constEntry{}
}

// variantOf returns the variant of the union t that has this name, if any.
func (c *checker) variantOf(t typed.Type, name string) *typed.Variant {
	union, ok := typed.Plain(t).(*typed.Union)
	for _, v := range c.variants[name] {
		if g := c.generics[v.Union]; ok && (union == v.Union || g != nil && g == c.generics[union]) {
			return union.Variants[v.Index]
		}
	}
	return nil
}

// chooseVariant picks among the variants called name, of which there is at least
// one. If it cannot, it reports that and returns nil.
func (b *body) chooseVariant(name syntax.Ident, expected typed.Type) *typed.Variant {
	all := b.variantsCalled(name.Name)
	only := func(keep func(*typed.File) bool) *typed.Variant {
		if kept := slices.DeleteFunc(slices.Clone(all), func(v *typed.Variant) bool { return !keep(v.File) }); len(kept) == 1 {
			return kept[0]
		}
		return nil
	}
	chosen := all[0]
	if len(b.variants[name.Name]) > 1 {
		chosen = cmp.Or(b.variantOf(expected, name.Name),
			only(func(*typed.File) bool { return true }),
			only(func(f *typed.File) bool { return f.Module == b.file.Module }),
			only(func(f *typed.File) bool { return f.Dependency != "" && f.Dependency == b.file.Dependency }))
	}
	if chosen != nil {
		b.file.reaches(&chosen.Named)
		b.notes.decl(name, chosen)
	} else if expected != typed.Invalid {
		b.diags.Report(diag.Ambiguous, name.Span(), "`%s` is a variant of both `%s` and `%s`; say which, as in `let v: %[2]s = %[1]s`",
			name.Name, all[0].Union, all[1].Union)
	}
	return chosen
}

// importedFuncs returns the nearest functions called name in those of the file's
// imports that keep accepts.
func (b *body) importedFuncs(name string, keep func(*imported, *typed.Func) bool) (found []*typed.Func) {
	for _, imp := range b.file.imports {
		if fn := b.moduleFuncs[moduleName{imp.Module, name}]; fn != nil && !imp.Standard && keep(imp, fn) {
			found = append(found, fn)
		}
	}
	return nearest(b.checker, b.file, found)
}

// onlyFunc returns the first of found, and reports if there are others.
func (b *body) onlyFunc(name syntax.Ident, found []*typed.Func) *typed.Func {
	for _, fn := range found {
		b.file.uses(project.Import{Module: fn.File.Module})
	}
	if len(found) > 1 {
		b.diags.Report(diag.Ambiguous, name.Span(), "both `%s` and `%s` have a function `%s`; say which, as in `%s.%[3]s(…)`",
			found[0].File.Module, found[1].File.Module, name.Name, path.Base(found[0].File.Module))
		return nil
	}
	return found[0]
}

// builtinNames lists the members of a standard module, or the free builtins.
func builtinNames(module string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range builtin.All() {
			if f.Module == module && !yield(f.Name) {
				return
			}
		}
	}
}
