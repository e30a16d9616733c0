// Package lower turns a checked program into [ir], making explicit all that Go
// would otherwise get wrong or refuse: the order of evaluation, jumps out of
// expressions, constant arithmetic, checks that trap, and names.
//
// Each source file becomes one Go file, and program.go has the entry point. What
// follows from types alone comes from the packages below this one, which see no
// statement or expression: schema makes tables.go, foreign makes gocalls.go, and
// values and json make values.go. All build on emit.
package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	"wo/lower/schema"
)

// lowerer lowers the declarations of the source files.
type lowerer struct {
	*emit.Unit
	resizes *resizeFacts
	roots   []ir.Decl // stay even if nothing mentions them
}

// Program lowers a program that has no errors and has an entry point.
func Program(prog *typed.Program) *ir.Program {
	u := emit.NewUnit(prog)
	out := Package(u, "main", &ir.File{Name: "program.go", Decls: entryPoint(u)})
	out.Profiled = u.Planner.IsService()
	return out
}

// Package lowers all of u to the package name, into which entry has the ways in.
func Package(u *emit.Unit, name string, entry *ir.File) *ir.Program {
	l := &lowerer{Unit: u, resizes: newResizeFacts(u.Prog, u.Facts)}
	out := &ir.Program{Name: u.Prog.Name, Package: name, Origins: u.Origins}
	for _, file := range u.Prog.Files {
		out.Files = append(out.Files, &ir.File{Name: u.Names.File(file), Doc: file.Doc, Decls: l.file(file)})
	}
	entry.Kept = slices.DeleteFunc(slices.Clone(u.Prog.GoImports), facts.IsInert)
	tables, nameless := &ir.File{Name: "tables.go", Decls: schema.Declare(u)}, l.namelessTypes()

	// Only now has everything been asked for.
	for i, file := range u.Prog.Files {
		out.Files[i].Decls = append(out.Files[i].Decls, u.SiteConstants(file.Source)...)
	}
	out.Files = append(out.Files, entry, tables,
		&ir.File{Name: emit.GoCallsFile, Decls: u.Declared(emit.GoCallsFile)},
		&ir.File{Name: emit.ValuesFile, Decls: append(nameless, u.Declared(emit.ValuesFile)...)})
	ir.Prune(out, slices.Concat(l.roots, entry.Decls, tables.Decls))
	for _, file := range out.Files {
		for _, d := range file.Decls {
			u.MarkFrames(d)
			ir.Settle(d)
		}
	}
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
			decls = append(decls, l.DeclareUnion(d)...)
		case *typed.Interface:
			decls = append(decls, l.iface(d))
		case *typed.Class:
			decls = append(decls, l.class(d)...)
		}
	}
	return decls
}
