// Package project finds and parses the sources of a program: a file or a
// directory, its manifest, and the dependency modules that it reaches. It is
// the only part of the front end that reads the disk. It writes nothing and runs
// nothing: whoever loads a project says how to get git dependencies and Go packages.
package project

import (
	"cmp"
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/syntax"
)

const (
	frameworkKey  = "framework"
	defaultTarget = "target"
	sourceSuffix  = ".wo"
)

// Options says how to read a project.
type Options struct {
	Flags []string // the names that #if finds true
	Tests bool     // include the project's *_test.wo files

	// Framework holds the sources of the dependency `framework`, if any.
	Framework fs.FS
	// Overlay gives text to read in place of the files at these absolute paths.
	Overlay map[string][]byte
	// Unsaved lists the paths in Overlay that are part of the project though not yet on disk.
	Unsaved []string
	// Fetch fills the directories of a manifest's git dependencies. Without it they are read as they are.
	Fetch func(*Manifest) error
	// LoadGo is called only if some file has a `use go`.
	LoadGo GoLoader
}

// A Project is the parsed sources of one program.
type Project struct {
	Name     string    // of the executable
	Target   string    // the directory for output
	Manifest *Manifest // nil if there is none
	Files    []*File   // in source order
	Entries  []*Entry  // of a console, which come after them
	Diags    diag.List // the syntax errors of Files, and the manifest's warnings
	Embedded []string  // the paths that [Project.Embed] has looked at

	own          *tree
	dependencies map[string]*tree
	goImporter   types.Importer // nil unless Go packages were loaded
}

// A File is one parsed source file. In a dependency, its Source.Rel starts with
// the key.
type File struct {
	Syntax     *syntax.File
	Module     string // "" for the root; a dependency's modules start with its key
	Dependency string // the dependency's key; "" for the project's own files
}

// Load reads the program at path. Mistakes in sources go to Diags; an error means
// that there is no program to check.
func Load(path string, opts Options) (*Project, error) {
	for _, flag := range opts.Flags {
		if !isName(flag) {
			return nil, fmt.Errorf("the build flag %q is not a bare name, such as DEBUG", flag)
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	p := &Project{Target: defaultTarget, dependencies: map[string]*tree{}}
	if opts.Framework != nil {
		p.dependencies[frameworkKey] = &tree{key: frameworkKey, name: frameworkKey, dir: frameworkKey, fsys: opts.Framework}
	}
	if info.IsDir() {
		err = p.openDirectory(path, opts)
	} else {
		p.openFile(path)
	}
	if err != nil {
		return nil, err
	}
	if err := p.parseReachable(opts); err != nil {
		return nil, err
	}
	slices.SortFunc(p.Files, func(a, b *File) int {
		return cmp.Or(cmp.Compare(a.Dependency, b.Dependency), cmp.Compare(a.Syntax.Source.Rel, b.Syntax.Source.Rel))
	})
	if err := p.loadGo(opts.LoadGo); err != nil {
		return nil, err
	}
	return p, nil
}

// IsLibrary reports whether the manifest says kind = "library".
func (p *Project) IsLibrary() bool { return p.Manifest != nil && p.Manifest.Library }

// IsFramework reports whether the dependency with this key is the framework, or a copy of it.
func (p *Project) IsFramework(key string) bool {
	home := p.dependencies[key]
	return home != nil && home.name == frameworkKey
}

func (p *Project) openFile(path string) {
	dir, name := filepath.Split(path)
	p.Name = cmp.Or(strings.TrimSuffix(name, sourceSuffix), name)
	p.own = diskTree("", dir)
	p.own.modules = map[string][]string{"": {name}}
}

func (p *Project) openDirectory(root string, opts Options) error {
	absolute, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	p.Name = filepath.Base(absolute)
	if isDirectory(below(root, frameworkKey)) {
		delete(p.dependencies, frameworkKey)
	}
	if p.Manifest, err = ReadManifest(root); err != nil {
		return err
	}
	if m := p.Manifest; m != nil {
		p.Name, p.Target = m.Name, m.Locate(m.Target)
		p.Diags.Merge(&m.warnings)
		if err := p.openDependencies(opts.Fetch); err != nil {
			return err
		}
	}
	p.own = diskTree("", root)
	if err := p.own.discover(opts.Tests); err != nil {
		return err
	}
	for _, path := range opts.Unsaved {
		if rel, err := filepath.Rel(absolute, path); err == nil {
			p.own.admit(filepath.ToSlash(rel), opts.Tests)
		}
	}
	return nil
}

// below joins dir and the slash-separated rel, leaving dir as the user spelled it.
func below(dir, rel string) string {
	rel = filepath.FromSlash(rel)
	switch {
	case dir == "" || dir == ".":
		return rel
	case rel == ".":
		return dir
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + rel
	}
	return dir + string(filepath.Separator) + rel
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
