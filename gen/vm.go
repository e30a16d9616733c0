package gen

import (
	"fmt"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"wo"
	"wo/frontend/gosig"
	"wo/frontend/typed"
)

// VM returns the module of a VM that has code linked in, for the project of this
// name. Nothing in it depends on the project's .wo files.
func VM(name string, code GoCode, withPostgres bool) (Files, error) {
	sources, err := code.Library("main")
	if err != nil {
		return nil, err
	}
	sources["main.go"] = []byte("package main\n\nimport \"wo/vm/linked\"\n\nfunc main() { linked.Main(Library) }\n")
	if withPostgres {
		sources["postgres.go"] = []byte("package main\n\nimport _ \"wo/rt/db/postgres\"\n")
	}
	p, err := assemble(sources, code)
	if err != nil {
		return nil, err
	}
	if err := addTree(p.runtime, "framework"); err != nil {
		return nil, err
	}
	return p.module(code.modulePath(name), code)
}

// addTree adds the files below one of our directories, for the package there to embed.
func addTree(files Files, dir string) error {
	return fs.WalkDir(wo.Sources, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Ext(name) != ".go" {
			files[name], err = wo.Sources.ReadFile(name)
		}
		return err
	})
}

// Library returns files of the package pkg, which declare Library: the
// linked.Library of code. They are made at every `wo run` and read by no one, so
// they are plain text, which is quicker than jennifer.
func (code GoCode) Library(pkg string) (Files, error) {
	importer, err := gosig.Read(code.Signatures)
	if err != nil {
		return nil, err
	}
	files, table := Files{}, symbolTable{aliases: map[string]string{}}
	var embeds, signatures []byte
	for i, s := range code.Signatures {
		name := fmt.Sprint("signatures", i)
		files[name+".bin"] = s.Data
		embeds = fmt.Appendf(embeds, "//go:embed %s.bin\nvar %[1]s []byte\n\n", name)
		signatures = fmt.Appendf(signatures, "\t\t{Written: %q, Path: %q, Data: %s},\n", s.Written, s.Path, name)
		table.addPackage(importer[s.Written])
	}
	var imports []byte
	for _, imported := range slices.Sorted(maps.Keys(table.aliases)) {
		imports = fmt.Appendf(imports, "\t%s %q\n", table.aliases[imported], imported)
	}
	files["library.go"] = fmt.Appendf(nil, libraryFile, pkg, imports, embeds, signatures, table.entries)
	return files, nil
}

const libraryFile = `package %s

import (
	_ "embed"

	"wo/frontend/gosig"
	"wo/vm"
	"wo/vm/linked"

%s)

%svar Library = linked.Library{
	Signatures: []gosig.Package{
%s	},
	Symbols: vm.GoSymbols{
%s	},
}
`

// A symbolTable gathers the entries of a vm.GoSymbols.
type symbolTable struct {
	aliases map[string]string // by import path
	entries []byte
	seen    typeutil.Map
}

func (t *symbolTable) addPackage(pkg *types.Package) {
	if t.aliases[pkg.Path()] == "" {
		t.aliases[pkg.Path()] = "_"
	}
	for _, name := range pkg.Scope().Names() {
		member := pkg.Scope().Lookup(name)
		if !member.Exported() {
			continue
		}
		switch member := member.(type) {
		case *types.Func:
			if member.Signature().TypeParams().Len() == 0 {
				t.add(member, "%s")
			}
		case *types.Var:
			t.add(member, "&%s")
		case *types.Const:
			if !typed.IsGoUntyped(member) {
				t.add(member, "%s")
			}
		}
		t.addTypesIn(member.Type())
	}
}

// add enters object, whose name goes into the expression format.
func (t *symbolTable) add(object types.Object, format string) {
	from := object.Pkg().Path()
	if t.aliases[from] == "" || t.aliases[from] == "_" {
		t.aliases[from] = fmt.Sprint("p", len(t.entries))
	}
	t.entries = fmt.Appendf(t.entries, "\t\t%q: "+format+",\n", from+"."+object.Name(), t.aliases[from]+"."+object.Name())
}

// addTypesIn enters the named types that a program can come by from a value of
// typ, whichever package they are in.
func (t *symbolTable) addTypesIn(typ types.Type) {
	if typ = types.Unalias(typ); t.seen.Set(typ, true) != nil {
		return
	}
	switch typ := typ.(type) {
	case *types.Named:
		if typ.Obj().Pkg() != nil && typed.CheckGoNamed(typ) == nil {
			t.add(typ.Obj(), "(*%s)(nil)")
		}
		t.addTypesIn(typ.Underlying())
		for method := range typ.Methods() {
			t.addTypesOf(method)
		}
	case *types.Interface:
		for method := range typ.Methods() {
			t.addTypesOf(method)
		}
	case *types.Struct:
		for field := range typ.Fields() {
			if field.Exported() || field.Embedded() {
				t.addTypesIn(field.Type())
			}
		}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(typ.Params().Variables()), typ.Results().Variables()) {
			t.addTypesIn(v.Type())
		}
	case *types.Map:
		t.addTypesIn(typ.Key())
		t.addTypesIn(typ.Elem())
	case interface{ Elem() types.Type }:
		t.addTypesIn(typ.Elem())
	}
}

func (t *symbolTable) addTypesOf(method *types.Func) {
	if method.Exported() {
		t.addTypesIn(method.Type())
	}
}
