package gopkg

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"wo/gen"
	"wo/gen/outdir"
)

var byteOrderMark = []byte("\uFEFF")

// localPackages is what is known of the project's own Go packages.
type localPackages struct {
	// root is the import path by which they know the project: the one that it has in
	// the Go module around it, or else its name.
	root   string
	faults map[string]error // by directory; nil for those that are carried
}

// carry copies the Go package in dir, and those of the project that it imports.
// It returns its import path in the generated module.
func (l *Loader) carry(dir string) (importPath string, err error) {
	if module.CheckImportPath(dir) != nil || strings.Contains(dir, "...") {
		return "", errors.New("a directory is named from the project's root, inside it, and with what a Go import path may hold")
	}
	if l.local.faults == nil {
		l.local = localPackages{root: l.project.Name, faults: map[string]error{}}
		if _, root, err := outdir.Enclosing(l.project.Locate(".")); err == nil {
			l.local.root = root
		}
	}
	// Under its own name, an internal directory would be closed to the program.
	segments := strings.Split(dir, "/")
	for i, segment := range segments {
		if segment == "internal" || segment == "vendor" {
			segments[i] += "_"
		}
	}
	home := path.Join(gen.LocalDir, path.Join(segments...))
	if _, seen := l.local.faults[dir]; !seen {
		l.local.faults[dir] = nil // a cycle is for the go command to report
		l.local.faults[dir] = l.copyPackage(dir, home)
	}
	return path.Join(gen.ModulePath(l.project.Name), home), l.local.faults[dir]
}

func (l *Loader) copyPackage(dir, home string) error {
	onDisk := l.project.Locate(dir)
	entries, err := os.ReadDir(onDisk)
	if err != nil {
		return err
	}
	found := false
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.ContainsAny(name[:1], "._") {
			continue
		}
		l.Sources = append(l.Sources, filepath.Join(onDisk, name))
		content, err := os.ReadFile(filepath.Join(onDisk, name))
		if err == nil {
			l.Code.Local[path.Join(home, name)], err = gen.RewriteImports(path.Join(dir, name), bytes.TrimPrefix(content, byteOrderMark), l.follow)
		}
		if err != nil {
			return err
		}
		found = true
	}
	if !found {
		return fmt.Errorf("%s has no Go files", onDisk)
	}
	return nil
}

// follow returns the path in the generated module of what a project's Go file imports.
func (l *Loader) follow(imported string) (string, error) {
	dir, underRoot := strings.CutPrefix(imported, l.local.root+"/")
	// A project may have the name of a standard package.
	if _, err := os.Stat(l.project.Locate(dir)); underRoot && err == nil {
		return l.carry(dir)
	}
	return imported, l.checkOutside(imported)
}
