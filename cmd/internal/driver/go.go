package driver

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/gen"
	"wo/gen/gopkg"
	"wo/gen/outdir"
	"wo/lower/ir"
	"wo/lower/library"
)

// module puts a module around prog, which was lowered from u.
func (u *Unit) module(prog *ir.Program, opts gen.Options) (gen.Files, error) {
	opts.Go = u.goCode
	return gen.Module(prog, opts)
}

// Settle completes the go.mod and go.sum of u's module, in which the runtime and
// the modules under [go] may raise each other's requirements.
func (u *Unit) Settle(files gen.Files) (err error) {
	if len(u.goCode.Modules) > 0 {
		_, err = outdir.Resolve(files, &packages.Config{Mode: packages.NeedName}, ".")
	}
	return err
}

// VM returns the module of the VM that has u's Go packages linked in.
func (u *Unit) VM() (gen.Files, error) {
	return gen.VM(u.Project.Name, u.goCode, u.Project.Manifest != nil && u.Project.Manifest.Postgres)
}

// CheckToRun is [Check] for a program that will run on this machine, whatever
// GOOS and GOARCH say.
func CheckToRun(path string, opts project.Options, stderr io.Writer) (*Unit, error) {
	u, err := load(path, opts, &gopkg.Loader{Env: outdir.ThisMachine})
	if err != nil {
		return nil, err
	}
	return u, u.Report(stderr)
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
	if library.Check(u.Program, &diags); diags.HasErrors() {
		return nil, cmp.Or(Show(stderr, diags.Sorted()), error(Rejected))
	}
	prog := library.Lower(u.Program, lib.Name)
	if lib.Verify {
		alone, err := u.module(prog, opts)
		if err == nil {
			err = u.Settle(alone)
		}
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
