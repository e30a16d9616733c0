package gen

import (
	"go/format"
	"path"
	"strings"

	"golang.org/x/mod/module"

	"wo/lower/ir"
)

// A package for another module has no go.mod to bring the runtime in with. It
// keeps that, and the project's own Go packages, below itself.
const (
	packageRuntimeDir = "internal/" + runtimeModule
	packageLocalDir   = "internal/" + LocalDir
)

// CarriedDirs returns where a generated module, or else a package, has what it imports.
func CarriedDirs(isModule bool) []string {
	if isModule {
		return []string{runtimeDir, LocalDir}
	}
	return []string{packageRuntimeDir, packageLocalDir}
}

// Package returns prog as the package at importPath, and what the module around
// it must require. Go itself is among that, as the module "go".
func Package(prog *ir.Program, importPath string, opts Options) (Files, []module.Version, error) {
	parts, err := assembleProgram(prog, opts)
	if err != nil {
		return nil, nil, err
	}
	move := func(imported string) (string, error) {
		if rest, ok := strings.CutPrefix(imported, runtimeModule+"/"); ok {
			return path.Join(importPath, packageRuntimeDir, rest), nil
		}
		if rest, ok := strings.CutPrefix(imported, ModulePath(prog.Name)+"/"+LocalDir+"/"); ok {
			return path.Join(importPath, packageLocalDir, rest), nil
		}
		return imported, nil
	}
	files := Files{}
	for name, content := range opts.Go.embedded() {
		files[path.Join(path.Dir(packageLocalDir), name)] = content
	}
	for dir, group := range map[string]Files{".": parts.sources, path.Dir(packageLocalDir): parts.local, packageRuntimeDir: parts.runtime} {
		for name, content := range group {
			if path.Ext(name) != ".go" {
				files[path.Join(dir, name)] = content
			} else if content, err = RewriteImports(name, content, move); err == nil {
				files[path.Join(dir, name)], err = format.Source(content) // which sorts the imports again
			}
			if err != nil {
				return nil, nil, err
			}
		}
	}
	return files, append(newest(parts.needed, opts.Go.Modules), module.Version{Path: "go", Version: parts.goVersion}), nil
}
