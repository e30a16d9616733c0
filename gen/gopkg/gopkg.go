// Package gopkg reads the Go packages that a program imports with `use go`.
//
// It puts the project's Go files and its [go] requirements into a scratch module,
// and has the go command compile them as it later will for the program. The types
// come from that build's export data.
package gopkg

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"

	"wo/frontend/project"
	"wo/gen"
	"wo/gen/outdir"
)

// A Loader reads the Go packages of one project.
type Loader struct {
	// Code is what a generated module needs for them, once Load has run.
	Code gen.GoCode
	// Sources lists the project's Go files that were read.
	Sources []string

	project  *project.Project
	listed   map[string]string // the versions under [go]
	outcomes map[string]outcome
	local    localPackages
}

// An outcome is what became of one path after `use go`.
type outcome struct {
	pkg *types.Package
	err error
}

// Import returns a package that Load has read, or why it could not.
func (l *Loader) Import(path string) (*types.Package, error) {
	return l.outcomes[path].pkg, l.outcomes[path].err
}

// Load is a [project.GoLoader].
func (l *Loader) Load(p *project.Project, paths []string) (types.Importer, error) {
	*l = Loader{project: p, outcomes: map[string]outcome{}, Code: gen.GoCode{Local: gen.Files{}}}
	if err := l.readRequirements(); err != nil {
		return nil, err
	}
	written := map[string]string{} // by import path
	for _, path := range paths {
		if importPath, err := l.admit(path); err != nil {
			l.outcomes[path] = outcome{err: err}
		} else {
			written[importPath] = path
		}
	}
	if len(written) == 0 {
		return l, nil
	}
	probe, err := l.Code.Probe(p.Name)
	if err != nil {
		return nil, err
	}
	const mode = packages.NeedName | packages.NeedTypes | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	loaded, err := outdir.Resolve(probe, mode, slices.Sorted(maps.Keys(written))...)
	if errors.Is(err, outdir.ErrNoGo) {
		return nil, errors.New("the go command is not on the PATH, and a program with `use go` needs it; install Go")
	}
	for _, path := range written {
		l.outcomes[path] = outcome{err: describe(cmp.Or(err, errors.New("the go command did not find it")).Error())}
	}
	usable := 0
	for _, pkg := range loaded {
		fault := l.judge(pkg)
		if l.outcomes[written[pkg.ID]] = (outcome{pkg.Types, fault}); fault == nil {
			usable++
		}
	}
	if usable < len(written) {
		return l, nil
	}
	return l, l.keepRequirements(probe)
}

// admit returns the import path for what follows `use go`.
func (l *Loader) admit(path string) (string, error) {
	if dir, isLocal := project.LocalGoDir(path); isLocal {
		return l.carry(dir)
	}
	if slices.Contains(strings.Split(path, "/"), "internal") || strings.HasPrefix(path, "vendor/") {
		return "", errors.New("it is internal")
	}
	if slices.Contains([]string{"unsafe", "all", "std", "cmd", "tool", "work"}, path) || strings.HasPrefix(path, "cmd/") {
		return "", errors.New("it is no library")
	}
	return path, l.checkOutside(path)
}

// checkOutside refuses a package that is neither standard nor in a listed module,
// before the go command can go looking for one.
func (l *Loader) checkOutside(path string) error {
	if strings.Contains(path, "...") || module.CheckImportPath(path) != nil {
		return errors.New("that is no import path; a directory of the project is written \"./dir\", from its root")
	}
	if path == "C" {
		return errors.New("programs are built without cgo")
	}
	if host, _, _ := strings.Cut(path, "/"); !strings.Contains(host, ".") {
		return nil
	}
	for listed := range l.listed {
		if strings.HasPrefix(path+"/", listed+"/") {
			return nil
		}
	}
	return errors.New(`its module is not under [go] in wo.toml; add it there, as "MODULE" = "v1.2.3"`)
}

// judge returns why a loaded package cannot be used, if it cannot.
func (l *Loader) judge(pkg *packages.Package) error {
	for dependency := range packages.Postorder([]*packages.Package{pkg}) {
		if len(dependency.Errors) > 0 {
			fault := dependency.Errors[0]
			if _, place, isLocal := strings.Cut(filepath.ToSlash(fault.Pos), "/"+gen.LocalDir+"/"); isLocal && dependency.Module != nil && dependency.Module.Main {
				return describe(place + ": " + fault.Msg)
			}
			return describe(fault.Msg)
		}
		if m := dependency.Module; m != nil && l.listed[m.Path] != "" && l.listed[m.Path] != m.Version {
			return fmt.Errorf("it needs %s at %s, not %s; change the version under [go]", m.Path, m.Version, l.listed[m.Path])
		}
	}
	if pkg.Name == "main" {
		return errors.New("it is a program, and no library")
	}
	return nil
}

// describe makes one line of what the go command said, with the project's own paths.
func describe(said string) error {
	if _, complaints, ok := strings.Cut(said, "stderr: "); ok {
		said = complaints
	}
	var lines []string
	for line := range strings.Lines(said) {
		if !strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "go: downloading") {
			lines = append(lines, strings.TrimPrefix(line, gen.LocalDir+"/"))
		}
	}
	return errors.New(strings.Join(strings.Fields(strings.Join(lines, " ")), " "))
}

// sumFile is beside wo.lock.
func (l *Loader) sumFile() string { return filepath.Join(l.project.Manifest.Dir, "go.sum") }

func (l *Loader) readRequirements() (err error) {
	if l.project.Manifest == nil || len(l.project.Manifest.GoModules) == 0 {
		return nil
	}
	l.listed = l.project.Manifest.GoModules
	for _, path := range slices.Sorted(maps.Keys(l.listed)) {
		version := l.listed[path]
		if err = module.Check(path, version); err == nil && module.CanonicalVersion(version) != version {
			err = fmt.Errorf("%s: %q is not a whole version, such as v1.2.3", path, version)
		}
		if err != nil {
			return fmt.Errorf("%s, under [go]: %w", filepath.Join(l.project.Manifest.Dir, "wo.toml"), err)
		}
		l.Code.Modules = append(l.Code.Modules, module.Version{Path: path, Version: version})
	}
	if l.Code.Sums, err = os.ReadFile(l.sumFile()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	l.Code.Sums = bytes.TrimPrefix(l.Code.Sums, byteOrderMark)
	return err
}

// keepRequirements takes over what the go command has added to probe.
func (l *Loader) keepRequirements(probe gen.Files) error {
	resolved, err := modfile.Parse("go.mod", probe["go.mod"], nil)
	if err != nil {
		return err
	}
	l.Code.Modules = nil
	for _, r := range resolved.Require {
		l.Code.Modules = append(l.Code.Modules, r.Mod)
	}
	if l.listed == nil || bytes.Equal(l.Code.Sums, probe["go.sum"]) {
		return nil
	}
	l.Code.Sums = probe["go.sum"]
	draft := fmt.Sprintf("%s.%d", l.sumFile(), os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, l.Code.Sums, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, l.sumFile())
}
