// Package deps keeps a project's checkouts of its git dependencies, and its lock,
// in line with its manifest.
package deps

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"wo/frontend/project"
)

// Fetch puts each git dependency of m at its locked commit. One that has none is
// put at its rev, and locked there.
func Fetch(m *project.Manifest) error {
	commits, err := readLock(m)
	if err != nil {
		return err
	}
	s := settlement{Manifest: m, commits: commits}
	return s.settle()
}

// Update fetches each git dependency of the project in root anew, at its rev,
// and rewrites the lock. If any of them fails, nothing changes.
func Update(root string) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return err // a single file has no dependencies
	}
	m, err := project.ReadManifest(root)
	if m == nil {
		return err
	}
	_, err = os.Stat(m.Locate(lockName))
	s := settlement{Manifest: m, update: true, commits: map[string]string{}, lockStale: err == nil}
	return s.settle()
}

// A settlement is one Fetch or Update. It clones into a scratch directory, and
// installs no clone and no lock until all dependencies are in order.
type settlement struct {
	*project.Manifest
	update    bool
	commits   map[string]string // by key
	lockStale bool
	scratch   string               // absolute; "" until needed
	cloned    []project.Dependency // each is in scratch, under its key
}

func (s *settlement) settle() error {
	defer s.removeScratch()
	for _, dep := range s.Dependencies {
		dir := s.DirectoryOf(dep)
		if dep.Git != "" {
			c, err := s.obtain(dep)
			if err == nil {
				err = c.fillSubmodules()
			}
			if err != nil {
				return s.Blame(dep, err)
			}
			dir = string(c)
		}
		if err := s.Vet(dep, dir); err != nil {
			return err
		}
	}
	return s.install()
}

// obtain returns a checkout of dep. An error reads on from the dependency's name.
func (s *settlement) obtain(dep project.Dependency) (checkout, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return "", errors.New("needs the git command, which is not installed")
	}
	cache, locked := checkout(s.DirectoryOf(dep)), s.commits[dep.Key]
	rev := cmp.Or(locked, dep.Rev)
	s.lockStale = s.lockStale || locked == ""
	if _, err := os.Lstat(string(cache)); s.update || errors.Is(err, fs.ErrNotExist) {
		return s.clone(dep, rev)
	}
	head, err := cache.commitAt("HEAD")
	switch {
	case err != nil:
		return "", fmt.Errorf("is cached in %s, which is not a git checkout; remove that directory", cache)
	case head == locked:
		return cache, nil
	case locked != "" && cache.hasForGood(locked): // wherever it came from
	case !cache.isCloneOf(dep.Git, s.Dir):
		return s.clone(dep, rev)
	case !cache.hasForGood(rev):
		if err := cache.refresh(); err != nil {
			return "", err
		}
	}
	s.commits[dep.Key], err = cache.switchTo(rev)
	return cache, err
}

func (s *settlement) clone(dep project.Dependency, rev string) (fresh checkout, err error) {
	if err := s.makeScratch(); err != nil {
		return "", fmt.Errorf("cannot be cached: %w", err)
	}
	fresh = checkout(filepath.Join(s.scratch, dep.Key))
	if err := fresh.clone(dep.Git, s.Dir); err != nil {
		return "", err
	}
	s.cloned = append(s.cloned, dep)
	s.commits[dep.Key], err = fresh.switchTo(rev)
	return fresh, err
}

func (s *settlement) install() error {
	for _, dep := range s.cloned {
		cache, fresh := s.DirectoryOf(dep), filepath.Join(s.scratch, dep.Key)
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
	cache, err := filepath.Abs(s.Locate(project.CacheName))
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
