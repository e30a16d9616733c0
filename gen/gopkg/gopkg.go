// Package gopkg reads the Go packages that a program imports with `use go`.
//
// It puts the project's Go files and its [go] requirements into a scratch module,
// and has the go command compile them as it later will for the program. The types
// come from that build's export data. They are then kept, so that the go command
// runs again only when something changes that it would see.
package gopkg

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/token"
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

	"wo/frontend/gosig"
	"wo/frontend/project"
	"wo/gen"
	"wo/gen/outdir"
)

// A Loader reads the Go packages of one project.
type Loader struct {
	// Env is added to the environment of the go command.
	Env []string
	// Code is what a generated module needs for the packages, once Load has run.
	Code gen.GoCode

	project  *project.Project
	listed   map[string]string // the versions under [go]
	written  map[string]string // what follows `use go`, by import path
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
	if err := l.gather(p, paths); err != nil || len(l.written) == 0 {
		return l, err
	}
	known, err := l.recall()
	if errors.Is(err, outdir.ErrNoGo) {
		return nil, errors.New("the go command is not on the PATH, and a program with `use go` needs it; install Go")
	}
	if known || err != nil {
		return l, err
	}
	return l, l.resolve()
}

// Sources lists the files of the project that Load would read. It runs no tool.
func Sources(p *project.Project, paths []string) []string {
	var l Loader
	l.gather(p, paths) // what is wrong is for Load to report
	return l.local.sources
}

// gather reads all that the project itself has to say about its Go packages.
func (l *Loader) gather(p *project.Project, paths []string) error {
	*l = Loader{
		Env: l.Env, Code: gen.GoCode{Local: gen.Files{}, Embedded: gen.Files{}},
		project: p, written: map[string]string{}, outcomes: map[string]outcome{},
	}
	if err := l.readRequirements(); err != nil {
		return err
	}
	for _, path := range paths {
		if importPath, err := l.admit(path); err != nil {
			l.outcomes[path] = outcome{err: err}
		} else {
			l.written[importPath] = path
		}
	}
	return nil
}

// resolve has the go command read the packages.
func (l *Loader) resolve() error {
	probe, err := l.Code.Probe(l.project.Name)
	if err != nil {
		return err
	}
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedExportFile | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Env:  l.Env, Fset: token.NewFileSet(),
	}
	importPaths := slices.Sorted(maps.Keys(l.written))
	loaded, err := outdir.Resolve(probe, config, importPaths...)
	if len(loaded) == 0 && err == nil { // when it asks for export data, packages drops the go command's complaint
		err = outdir.Compile(probe, l.Env, importPaths)
	}
	for _, path := range l.written {
		l.outcomes[path] = outcome{err: describe(cmp.Or(err, errors.New("the go command did not find it")).Error())}
	}
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return cmp.Compare(a.ID, b.ID) })
	for _, pkg := range loaded {
		fault := l.judge(pkg)
		if l.outcomes[l.written[pkg.ID]] = (outcome{pkg.Types, fault}); fault != nil {
			continue
		}
		signatures, err := gosig.Write(l.written[pkg.ID], pkg.Types, config.Fset)
		if err != nil {
			return err
		}
		l.Code.Signatures = append(l.Code.Signatures, signatures)
	}
	if len(l.Code.Signatures) < len(l.written) {
		return nil
	}
	return l.keep(probe)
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

// keep takes over what the go command has added to probe, and remembers the packages.
func (l *Loader) keep(probe gen.Files) error {
	resolved, err := modfile.Parse("go.mod", probe["go.mod"], nil)
	if err != nil {
		return err
	}
	if err := l.keepSums(probe["go.sum"]); err != nil {
		return err
	}
	found := findings{Signatures: l.Code.Signatures}
	for _, r := range resolved.Require {
		found.Modules = append(found.Modules, r.Mod)
	}
	l.remember(found)
	l.Code.Modules = found.Modules
	return nil
}

func (l *Loader) keepSums(sums []byte) error {
	if l.listed == nil || bytes.Equal(l.Code.Sums, sums) {
		return nil
	}
	l.Code.Sums = sums
	draft := fmt.Sprintf("%s.%d", l.sumFile(), os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, l.Code.Sums, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, l.sumFile())
}
