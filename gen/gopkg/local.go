package gopkg

import (
	"bytes"
	"errors"
	"fmt"
	"go/build"
	"go/build/constraint"
	"io/fs"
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
	root    string
	faults  map[string]error // by directory; nil for those that are carried
	sources []string         // the files that were read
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
	var copied []fs.FileInfo
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || isHidden(name) {
			continue
		}
		content, err := l.read(filepath.Join(onDisk, name))
		if err != nil {
			return err
		}
		if content = bytes.TrimPrefix(content, byteOrderMark); isIgnored(content) {
			continue
		}
		if l.Code.Local[path.Join(home, name)], err = gen.RewriteImports(path.Join(dir, name), content, l.follow); err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		copied = append(copied, info)
	}
	if len(copied) == 0 {
		return fmt.Errorf("%s has no Go files", onDisk)
	}
	return l.copyEmbedded(onDisk, copied, home)
}

func (l *Loader) read(file string) ([]byte, error) {
	l.local.sources = append(l.local.sources, file)
	return os.ReadFile(file)
}

func isHidden(name string) bool { return strings.ContainsAny(name[:1], "._") }

// isIgnored reports whether a Go file is in no build at all, for want of the tag
// ignore. Those for other systems stay, because the module may be built there.
func isIgnored(content []byte) bool {
	for line := range strings.Lines(string(content)) { // not parsed: it may be a template
		if strings.HasPrefix(line, "package ") {
			break
		}
		if condition, err := constraint.Parse(strings.TrimSpace(line)); err == nil && !mayBe(true, condition) {
			return true
		}
	}
	return false
}

// mayBe reports whether condition can have the given truth while the tag ignore is not set.
func mayBe(truth bool, condition constraint.Expr) bool {
	operands := func(x, y constraint.Expr, both bool) bool {
		if both {
			return mayBe(truth, x) && mayBe(truth, y)
		}
		return mayBe(truth, x) || mayBe(truth, y)
	}
	switch c := condition.(type) {
	case *constraint.NotExpr:
		return mayBe(!truth, c.X)
	case *constraint.AndExpr:
		return operands(c.X, c.Y, truth)
	case *constraint.OrExpr:
		return operands(c.X, c.Y, !truth)
	}
	return !truth || condition.String() != "ignore"
}

// copyEmbedded copies what the //go:embed lines of some files in dir match. Mistakes
// in those are for the go command to report.
func (l *Loader) copyEmbedded(dir string, files []fs.FileInfo, home string) error {
	reader := build.Context{Compiler: "gc", UseAllFiles: true, ReadDir: func(string) ([]fs.FileInfo, error) { return files, nil }}
	pkg, _ := reader.ImportDir(dir, 0)
	for _, pattern := range pkg.EmbedPatterns {
		pattern, all := strings.CutPrefix(pattern, "all:")
		matches, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, match := range matches {
			if err := l.copyMatch(dir, match, home, all); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyMatch copies the file or tree match. Unless all, hidden files below it stay out.
func (l *Loader) copyMatch(dir, match, home string, all bool) error {
	tree := os.DirFS(dir)
	for step := match; step != "."; step = path.Dir(step) {
		if info, err := fs.Lstat(tree, step); err == nil && info.Mode().Type() == fs.ModeSymlink {
			return fmt.Errorf("%s is a link, which Go does not embed", filepath.Join(dir, step))
		}
	}
	return fs.WalkDir(tree, match, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		skipped := name != match && !all && isHidden(entry.Name())
		if skipped && entry.IsDir() {
			return fs.SkipDir
		} else if !skipped && entry.Type().IsRegular() {
			l.Code.Embedded[path.Join(home, name)], err = l.read(filepath.Join(dir, name))
		}
		return err
	})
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
