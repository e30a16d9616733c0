// Package lower turns a checked program into [ir], making explicit all that Go
// would otherwise get wrong or refuse: the order of evaluation, jumps out of
// expressions, constant arithmetic, checks that trap, and names.
//
// Each source file becomes one Go file. Others hold what no source file spells
// out: program.go the entry point, tables.go the schema, gocalls.go the calls
// into Go packages, and values.go the functions that copy, compare, pack and
// encode particular types.
package lower

import (
	"slices"
	"sync"

	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/source"
	"wo/frontend/traits"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// lowerer holds what is known about the program as a whole.
type lowerer struct {
	prog    *typed.Program
	facts   *facts.Facts
	traits  func() *traits.Analysis
	planner *plan.Planner
	names   *names
	calls   *callGraph
	resizes *resizeFacts
	tables  map[*typed.Class]*table
	sites   sites
	origins map[ir.Node]source.Span

	helperNames map[helperKey]ir.Expr
	helpers     []ir.Decl // of values.go

	goWrappers map[*typed.GoFunc]ir.Expr
	goCalls    []ir.Decl // of gocalls.go
}

// Program lowers a program that has no errors and has an entry point.
func Program(prog *typed.Program) *ir.Program {
	l := newLowerer(prog, false)
	return l.lower("program.go", l.entryPoint)
}

func newLowerer(prog *typed.Program, isLibrary bool) *lowerer {
	var mounted []facts.Callee
	if isLibrary {
		mounted = mountedCallbacks(prog)
	}
	known := facts.Analyze(prog, mounted...)
	known.Concurrent = known.Concurrent || isLibrary
	l := &lowerer{
		prog:        prog,
		facts:       known,
		planner:     plan.New(prog, known),
		names:       newNames(prog, isLibrary),
		calls:       newCallGraph(prog, known),
		sites:       sites{map[site]string{}, map[*source.File][]site{}, map[ir.Expr]string{}},
		origins:     map[ir.Node]source.Span{},
		helperNames: map[helperKey]ir.Expr{},
		goWrappers:  map[*typed.GoFunc]ir.Expr{},
	}
	l.traits = sync.OnceValue(func() *traits.Analysis { return traits.Analyze(prog, known) })
	l.resizes = newResizeFacts(l.calls, known)
	l.nameTables()
	return l
}

// lower builds all files, with what enter declares in the one called entryFile.
func (l *lowerer) lower(entryFile string, enter func() []ir.Decl) *ir.Program {
	prog := l.prog
	declared := make([][]ir.Decl, len(prog.Files))
	for i, file := range prog.Files {
		declared[i] = l.file(file)
	}
	entry, schema := enter(), l.schema()
	schema = append(schema, l.sortedIndexes()...)

	out := &ir.Program{Name: prog.Name, Package: "main", Origins: l.origins}
	add := func(name, doc string, decls []ir.Decl) {
		for _, d := range decls {
			l.sites.markFrames(d)
			ir.Settle(d)
		}
		if len(decls) > 0 {
			out.Files = append(out.Files, &ir.File{Name: name, Doc: doc, Decls: decls})
		}
	}
	for i, file := range prog.Files {
		add(l.names.file(file), file.Doc, append(declared[i], l.sites.declare(file.Source)...))
	}
	add(entryFile, "", entry)
	out.Files[len(out.Files)-1].Kept = slices.DeleteFunc(slices.Clone(prog.GoImports), facts.IsInert)
	add("tables.go", "", schema)
	add("gocalls.go", "", l.goCalls)
	add("values.go", "", append(l.namelessTypes(), l.helpers...))
	return out
}

func (l *lowerer) file(file *typed.File) (decls []ir.Decl) {
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *typed.Const:
			decls = append(decls, l.constant(d)...)
		case *typed.Func:
			decls = append(decls, l.function(d)...)
		case *typed.Union:
			decls = append(decls, l.union(d)...)
		case *typed.Interface:
			decls = append(decls, l.iface(d))
		case *typed.Class:
			decls = append(decls, l.class(d)...)
		}
	}
	return decls
}

// A helperKey names the generated function that does one job for one type.
type helperKey struct{ job, subject string }

// helper returns the function of values.go that does job for t, building it at
// first use. The name exists before the body does, for recursive types.
func (l *lowerer) helper(job string, t typed.Type, build func(f *function) *ir.Closure) ir.Expr {
	key := helperKey{job, typeKey(t)}
	if l.helperNames[key] == nil {
		fn := &ir.Func{Name: l.names.globals.Take(job + l.names.label(t))}
		l.helperNames[key] = global(fn.Name)
		l.helpers = append(l.helpers, fn)
		fn.Closure = build(l.newFunction(nil))
	}
	return l.helperNames[key]
}
