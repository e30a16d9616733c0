package project

import (
	"cmp"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
)

// An Import is the module that a `use` names.
type Import struct {
	Module   string // as in [File.Module], or the name of a standard module
	Standard bool
}

// Resolve finds the module that use names in the file from, and reports to
// diags if there is none or the file may not use it. The result is false only
// if there is none. The use must not be of a Go package.
func (p *Project) Resolve(from *File, use *syntax.Use, diags *diag.List) (Import, bool) {
	written := usePath(use)
	home, module := p.locate(from, written)
	switch {
	case builtin.IsModule(written) && !(canBeHidden(written) && home.has(module)):
		return Import{Module: written, Standard: true}, true
	case !home.has(module):
		diags.Report(diag.UnknownModule, use.Span(), "there is no module `%s`%s", written, p.remedy(from, written))
		return Import{}, false
	case home.key != from.Dependency && slices.Contains(strings.Split(written, "/")[1:], "internal"):
		diags.Report(diag.InternalModule, use.Span(),
			"`%s` is internal to the dependency `%s`; use one of its public modules", written, home.key)
	}
	return Import{Module: module}, true
}

// canBeHidden reports whether a project's own module wins over the standard one
// of its name. It does for all that are newer than some program.
func canBeHidden(standard string) bool {
	return !slices.Contains([]string{"env", "fs", "json", "net", "proc", "signal", "term", "time"}, standard)
}

func usePath(use *syntax.Use) string {
	segments := make([]string, len(use.Path))
	for i, segment := range use.Path {
		segments[i] = segment.Name
	}
	return strings.Join(segments, "/")
}

// locate returns the tree that a path written in from leads into, and the name
// that its module has if it exists.
func (p *Project) locate(from *File, written string) (*tree, string) {
	first, _, _ := strings.Cut(written, "/")
	if from.Dependency == "" && p.IsLibrary() && written == p.Manifest.Name && !p.own.has(written) && !builtin.IsModule(written) {
		return p.own, "" // as it will be for the programs that use the library
	}
	if from.Dependency != "" && first != from.Dependency {
		home, module := p.dependencies[from.Dependency], path.Join(from.Dependency, written)
		if written == home.name && !home.has(module) && !builtin.IsModule(written) { // it cannot know its key
			return home, from.Dependency
		}
		return home, module
	}
	return cmp.Or(p.dependencies[first], p.own), written
}

// remedy ends the message about an unknown module.
func (p *Project) remedy(from *File, written string) string {
	home, _ := p.locate(from, written)
	known := slices.AppendSeq(slices.Clone(builtin.Modules), maps.Keys(home.modules))
	if from.Dependency == "" {
		known = slices.AppendSeq(known, maps.Keys(p.dependencies))
		return cmp.Or(diag.Suggest(written, slices.Values(known)),
			"; a module is a directory of .wo files, named by its path from the root")
	}
	return cmp.Or(diag.Suggest(written, slices.Values(known)),
		"; a dependency can use only its own modules and the standard ones")
}

// A pending file has been found but not read.
type pending struct {
	tree *tree
	rel  string
}

func (t *tree) appendFiles(list []pending, module string) []pending {
	for _, rel := range t.modules[module] {
		list = append(list, pending{t, rel})
	}
	return list
}

// parseReachable parses the project's files and then, wave by wave, the
// dependency modules that the files so far use.
func (p *Project) parseReachable(opts Options) (err error) {
	var wave []pending
	for _, module := range slices.Sorted(maps.Keys(p.own.modules)) {
		wave = p.own.appendFiles(wave, module)
	}
	p.Files, err = p.parseWaves(wave, map[string]bool{}, opts)
	return err
}

func (p *Project) parseWaves(wave []pending, reached map[string]bool, opts Options) (all []*File, err error) {
	for len(wave) > 0 {
		files, err := p.parse(wave, opts)
		if err != nil {
			return nil, err
		}
		all, wave = append(all, files...), nil
		for _, file := range files {
			if wave, err = p.appendUsed(wave, file, reached); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// appendUsed adds the files of the dependency modules that file is first to use.
func (p *Project) appendUsed(wave []pending, file *File, reached map[string]bool) ([]pending, error) {
	for _, decl := range file.Syntax.Decls {
		use, ok := decl.(*syntax.Use)
		if !ok || len(use.Path) == 0 {
			continue
		}
		written := usePath(use)
		home, module := p.locate(file, written)
		if home == p.own || builtin.IsModule(written) && !canBeHidden(written) || reached[module] {
			continue
		}
		if err := home.discover(false); err != nil {
			return nil, err
		}
		reached[module] = true
		wave = home.appendFiles(wave, module)
	}
	return wave, nil
}

func (p *Project) parse(wave []pending, opts Options) ([]*File, error) {
	files, diags, errs := make([]*File, len(wave)), make([]diag.List, len(wave)), make([]error, len(wave))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range wave {
		workers.Go(func() error {
			files[i], errs[i] = file.parse(opts, &diags[i])
			return errs[i]
		})
	}
	if workers.Wait() != nil {
		return nil, cmp.Or(errs...) // the first in order, not in time
	}
	for i := range diags {
		p.Diags.Merge(&diags[i])
	}
	return files, nil
}

func (f pending) parse(opts Options, diags *diag.List) (*File, error) {
	src, err := f.tree.read(f.rel, opts.Overlay)
	if err != nil {
		return nil, err
	}
	return &File{
		Syntax:     syntax.Parse(src, opts.Flags, diags),
		Module:     f.tree.moduleAt(path.Dir(f.rel)),
		Dependency: f.tree.key,
	}, nil
}
