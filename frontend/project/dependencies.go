package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"wo/frontend/diag"
)

const cacheName = ".wo-deps"

// Update fetches each git dependency of the project in root anew, at its rev,
// and rewrites the lock. If any of them fails, nothing changes.
func Update(root string) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return err // a single file has no dependencies
	}
	m, err := readProjectManifest(root)
	if m == nil {
		return err
	}
	return settleDependencies(m, true)
}

// directoryOf returns the root of a dependency's sources.
func (m *Manifest) directoryOf(dep Dependency) string {
	if dep.Git == "" {
		return m.locate(dep.Path)
	}
	return below(m.Dir, cacheName+"/"+dep.Key)
}

// A settlement brings the cache and the lock in line with a manifest. It clones
// into a scratch directory, and installs nothing until all dependencies are in order.
type settlement struct {
	*Manifest
	update    bool
	commits   map[string]string // by key
	lockStale bool
	scratch   string       // absolute; "" until needed
	cloned    []Dependency // each is in scratch, under its key
}

func settleDependencies(m *Manifest, update bool) (err error) {
	for _, dep := range m.Dependencies {
		if isDirectory(below(m.Dir, dep.Key)) {
			return m.fault(diag.DependencyName, "the dependency `%s` has the name of a directory in the project; rename one", dep.Key)
		}
	}
	s := settlement{Manifest: m, update: update, commits: map[string]string{}}
	if update {
		_, err := os.Stat(below(m.Dir, lockName))
		s.lockStale = err == nil
	} else if s.commits, err = readLock(m); err != nil {
		return err
	}
	defer s.removeScratch()
	for _, dep := range m.Dependencies {
		dir, err := s.obtain(dep)
		if err == nil {
			err = checkDependency(dir, m.directoryOf(dep))
		}
		if _, located := errors.AsType[*Error](err); located {
			return err
		} else if err != nil {
			return m.fault(diag.BadDependency, "the dependency `%s` %v", dep.Key, err)
		}
	}
	return s.install()
}

// obtain returns a directory that holds dep. An error reads on from the dependency's name.
func (s *settlement) obtain(dep Dependency) (string, error) {
	dir := s.directoryOf(dep)
	if dep.Git == "" {
		return dir, nil
	}
	if _, err := exec.LookPath("git"); err != nil {
		return "", errors.New("needs the git command, which is not installed")
	}
	locked := s.commits[dep.Key]
	s.lockStale = s.lockStale || locked == ""
	if _, err := os.Lstat(dir); s.update || errors.Is(err, fs.ErrNotExist) {
		return s.clone(dep, cmp.Or(locked, dep.Rev))
	}
	cache := checkout(dir)
	head, err := cache.commitAt("HEAD")
	switch {
	case err != nil:
		return "", fmt.Errorf("is cached in %s, which is not a git checkout; remove that directory", dir)
	case locked == head:
		return dir, nil
	case locked != "":
		return "", fmt.Errorf("has lock drift: %s says %s, but %s is at %s; remove that directory, or run `wo update`",
			lockName, locked, dir, head)
	}
	commit := cache.find(dep.Rev)
	if commit == "" || !cache.isCloneOf(dep.Git, s.Dir) {
		return s.clone(dep, dep.Rev)
	}
	if err := cache.switchTo(commit); err != nil {
		return "", fmt.Errorf("cannot be checked out: %w", err)
	}
	s.commits[dep.Key] = commit
	return dir, nil
}

func (s *settlement) clone(dep Dependency, rev string) (dir string, err error) {
	if err := s.makeScratch(); err != nil {
		return "", fmt.Errorf("cannot be cached: %w", err)
	}
	dir = filepath.Join(s.scratch, dep.Key)
	s.commits[dep.Key], err = checkout(dir).clone(dep.Git, s.Dir, rev)
	s.cloned = append(s.cloned, dep)
	return dir, err
}

// checkDependency checks the manifest in dir, which the user knows as shownDir.
func checkDependency(dir, shownDir string) error {
	file, err := readBeside(dir, manifestName)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if file == nil {
		return fmt.Errorf("has no %s in %s", manifestName, shownDir)
	}
	file.Path = below(shownDir, manifestName)
	top, err := parseTOML(file)
	if err != nil {
		return err
	}
	if len(top.section("deps").values) > 0 {
		return errors.New("has dependencies of its own, which only a project may have")
	}
	if m := decodeManifest(top, dir); top.err == nil && m.Name == "" {
		return fmt.Errorf("has no `name` in its %s", manifestName)
	}
	return top.err
}

func (s *settlement) install() error {
	for _, dep := range s.cloned {
		cache, fresh := s.directoryOf(dep), filepath.Join(s.scratch, dep.Key)
		if head, _ := checkout(cache).commitAt("HEAD"); head == s.commits[dep.Key] && !s.lockStale {
			continue // another compiler got there first, and may be reading it
		}
		if err := os.Rename(cache, fresh+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Rename(fresh, cache); err != nil {
			return err
		}
	}
	if !s.lockStale {
		return nil
	}
	if err := s.makeScratch(); err != nil {
		return err
	}
	return writeLock(s.Manifest, s.commits, s.scratch)
}

func (s *settlement) makeScratch() error {
	if s.scratch != "" {
		return nil
	}
	cache, err := filepath.Abs(below(s.Dir, cacheName))
	if err == nil {
		err = os.MkdirAll(cache, 0o777)
	}
	if err == nil {
		s.scratch, err = os.MkdirTemp(cache, ".fetch-")
	}
	return err
}

func (s *settlement) removeScratch() {
	if s.scratch != "" {
		os.RemoveAll(s.scratch)
		os.Remove(filepath.Dir(s.scratch)) // goes only if nothing is cached
	}
}
