package driver

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"wo/frontend/diag"
	"wo/gen"
	"wo/gen/outdir"
	"wo/lower"
	"wo/lower/ir"
)

// module puts a module around prog, which was lowered from u.
func (u *Unit) module(prog *ir.Program, opts gen.Options) (gen.Files, error) {
	opts.Go = u.goCode
	files, err := gen.Module(prog, opts)
	if err == nil && len(u.goCode.Modules) > 0 {
		// The runtime and the modules under [go] may raise each other's requirements.
		_, err = outdir.Resolve(files, packages.NeedName, ".")
	}
	return files, err
}

// RequireVM fails if the VM cannot run u, and so cannot do job.
func (u *Unit) RequireVM(job string) error {
	if u.Program.UsesGo {
		return fmt.Errorf("cannot %s: %s has a `use go`, and the VM cannot load Go code", job, u.Path)
	}
	return nil
}

// A Library says where a program is to be a Go package.
type Library struct {
	Name, Dir string
	Verify    bool // type-check the Go
}

// Package returns u as a package of the Go module around lib.Dir. It tells stderr
// of the functions that cannot be methods, and of what that module has yet to require.
func (u *Unit) Package(lib Library, opts gen.Options, stderr io.Writer) (gen.Files, error) {
	around, importPath, err := outdir.Enclosing(lib.Dir)
	if err == nil {
		err = module.CheckImportPath(importPath)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot hold a package: %w", lib.Dir, err)
	}
	var diags diag.List
	if lower.CheckLibrary(u.Program, &diags); diags.HasErrors() {
		return nil, cmp.Or(Show(stderr, diags.Sorted()), error(Rejected))
	}
	prog := lower.Library(u.Program, lib.Name)
	if lib.Verify {
		alone, err := u.module(prog, opts)
		if err == nil {
			err = outdir.Verify(alone)
		}
		if err != nil {
			return nil, err
		}
	}
	opts.Go = u.goCode
	files, needed, err := gen.Package(prog, importPath, opts)
	var lacking []string
	for _, m := range gen.Lacking(around, needed) {
		lacking = append(lacking, m.String())
	}
	if len(lacking) > 0 {
		fmt.Fprintf(stderr, "package %s needs more than the module %s requires; run:\n\tgo get %s\n", lib.Name, around.Module.Mod.Path, strings.Join(lacking, " "))
	}
	return files, err
}
