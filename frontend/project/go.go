package project

import (
	"errors"
	"go/types"
	"path"
	"slices"
	"strings"

	"wo/frontend/syntax"
)

// A GoLoader reads the Go packages that a project uses, all at once so that they
// share their types. A path that starts with "./" is for [Project.Locate]. What is
// wrong with one package is the importer's to say; an error here ends the command.
type GoLoader func(p *Project, paths []string) (types.Importer, error)

const localPrefix = "./"

// LocalGoDir returns the directory that a Go path names, if it is in the project.
func LocalGoDir(goPath string) (dir string, isLocal bool) {
	return strings.CutPrefix(goPath, localPrefix)
}

// Locate returns where a directory is on disk. It is given from the project's
// root, with a dependency's key standing for that dependency's root.
func (p *Project) Locate(dir string) string {
	key, rest, _ := strings.Cut(dir, "/")
	if dependency := p.dependencies[key]; dependency != nil {
		return below(dependency.dir, path.Clean(rest))
	}
	return below(p.own.dir, dir)
}

// ImportGo returns the Go package that use names in the file from.
func (p *Project) ImportGo(from *File, use *syntax.Use) (*types.Package, error) {
	if from.Module == EntryModule && !slices.Contains(p.goPaths(), use.GoPath) {
		return nil, errors.New("a console has only the Go packages that the program uses")
	}
	if p.goImporter == nil {
		return nil, errors.New("this tool does not load Go packages")
	}
	return p.goImporter.Import(goPath(from, use))
}

// goPath makes a dependency's own directory start with its key.
func goPath(from *File, use *syntax.Use) string {
	if dir, isLocal := LocalGoDir(use.GoPath); isLocal && from.Dependency != "" {
		return localPrefix + from.Dependency + "/" + dir
	}
	return use.GoPath
}

// goPaths returns the Go packages that the files use, in order and once each.
func (p *Project) goPaths() (paths []string) {
	for _, file := range p.Files {
		for _, decl := range file.Syntax.Decls {
			if use, ok := decl.(*syntax.Use); ok && len(use.Path) == 0 {
				paths = append(paths, goPath(file, use))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (p *Project) loadGo(load GoLoader) (err error) {
	if paths := p.goPaths(); len(paths) > 0 && load != nil {
		p.goImporter, err = load(p, paths)
	}
	return err
}
