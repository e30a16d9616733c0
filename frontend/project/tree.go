package project

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"wo/frontend/source"
	"wo/frontend/syntax"
)

// maxDirectories bounds the search for sources, which links can make exponential.
const maxDirectories = 100_000

// A tree is the source files below one root: the project's or a dependency's.
type tree struct {
	key  string // "" for the project
	name string // in a dependency's manifest
	dir  string // the root, as diagnostics show it
	fsys fs.FS

	modules map[string][]string // each module's files, from the root; nil until discovered
}

func diskTree(key, dir string) *tree { return &tree{key: key, dir: dir, fsys: disk(dir)} }

// disk is like os.DirFS, but takes names that are no UTF-8 and gives whole
// paths in its errors.
type disk string

func (d disk) Open(name string) (fs.File, error)     { return os.Open(below(string(d), name)) }
func (d disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(below(string(d), name)) }

// moduleAt names the module that is the directory dir of t.
func (t *tree) moduleAt(dir string) string {
	if dir == "." {
		return t.key
	}
	return path.Join(t.key, dir)
}

func (t *tree) has(module string) bool {
	_, ok := t.modules[module]
	return ok
}

// discover lists the files of t, unless that has been done.
func (t *tree) discover(tests bool) error {
	if t.modules != nil {
		return nil
	}
	t.modules = map[string][]string{t.key: nil}
	s := search{tree: t, tests: tests}
	return s.directory(".", nil)
}

// admit adds a file that is not on disk, if discovery would have found it there.
func (t *tree) admit(rel string, tests bool) {
	if isWanted(rel, tests) && !slices.ContainsFunc(strings.Split(rel, "/"), IsSkipped) {
		t.add(rel)
	}
}

func (t *tree) add(rel string) {
	module := t.moduleAt(path.Dir(rel))
	t.modules[module] = append(t.modules[module], rel)
}

func isWanted(rel string, tests bool) bool {
	return strings.HasSuffix(rel, sourceSuffix) && (tests || !IsTest(rel))
}

type search struct {
	*tree
	tests   bool
	entered int
}

func (s *search) directory(dir string, ancestors []fs.FileInfo) error {
	info, err := fs.Stat(s.fsys, dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(ancestors, func(above fs.FileInfo) bool { return os.SameFile(above, info) }) {
		return nil // a link back up
	}
	if s.entered++; s.entered > maxDirectories {
		return fmt.Errorf("%s holds more than %d directories; is it the root of a project?", s.dir, maxDirectories)
	}
	entries, err := fs.ReadDir(s.fsys, dir)
	if err != nil {
		return err
	}
	ancestors = append(ancestors, info)
	for _, entry := range entries {
		if IsSkipped(entry.Name()) {
			continue
		}
		if err := s.entry(dir, entry, ancestors); err != nil {
			return err
		}
	}
	return nil
}

// IsSkipped reports whether a directory entry of this name is no part of a project.
func IsSkipped(name string) bool {
	return name[0] == '.' || name == "target" || name == "data" || name == "node_modules"
}

// IsTest reports whether the source file at this path holds tests.
func IsTest(path string) bool { return strings.HasSuffix(path, "_test"+sourceSuffix) }

func (s *search) entry(dir string, entry fs.DirEntry, ancestors []fs.FileInfo) error {
	rel, mode := path.Join(dir, entry.Name()), entry.Type()
	wanted := isWanted(rel, s.tests)
	if mode&fs.ModeSymlink != 0 {
		target, err := fs.Stat(s.fsys, rel)
		if err == nil {
			mode = target.Mode()
		} else if wanted {
			return err
		}
	}
	switch {
	case mode.IsDir():
		return s.directory(rel, ancestors)
	case wanted && !mode.IsRegular():
		return fmt.Errorf("%s is not a regular file", below(s.dir, rel))
	case wanted:
		s.add(rel)
	}
	return nil
}

// read returns the file rel of t.
func (t *tree) read(rel string, overlay map[string][]byte) (*source.File, error) {
	shown := below(t.dir, rel)
	content, ok := t.unsaved(shown, overlay)
	if !ok {
		var err error
		if content, err = t.readAtMost(rel, syntax.MaxFileBytes); err != nil {
			return nil, err
		}
	}
	return source.NewFile(shown, path.Join(t.key, rel), content), nil
}

func (t *tree) unsaved(shown string, overlay map[string][]byte) ([]byte, bool) {
	if _, onDisk := t.fsys.(disk); !onDisk || len(overlay) == 0 {
		return nil, false
	}
	absolute, err := filepath.Abs(shown)
	content, ok := overlay[absolute]
	return content, ok && err == nil
}

func (t *tree) readAtMost(rel string, limit int) ([]byte, error) {
	file, err := t.fsys.Open(rel)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", below(t.dir, rel), limit>>20)
	}
	return content, err
}
