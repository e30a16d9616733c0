package project

import (
	"errors"
	"fmt"

	"wo/frontend/diag"
)

// CacheName is the directory of a project that has the checkouts of its git dependencies.
const CacheName = ".wo-deps"

// DirectoryOf returns the root of a dependency's sources.
func (m *Manifest) DirectoryOf(dep Dependency) string {
	if dep.Git == "" {
		return m.Locate(dep.Path)
	}
	return m.Locate(CacheName + "/" + dep.Key)
}

// Blame returns the fault that err, which reads on from the name of dep, tells of.
func (m *Manifest) Blame(dep Dependency, err error) error {
	if _, located := errors.AsType[*Error](err); located || err == nil {
		return err
	}
	return m.fault(diag.BadDependency, "the dependency `%s` %v", dep.Key, err)
}

// Vet returns what keeps the directory dir from serving as dep.
func (m *Manifest) Vet(dep Dependency, dir string) error {
	_, err := checkDependency(dir, m.DirectoryOf(dep))
	return m.Blame(dep, err)
}

// checkDependency checks the manifest in dir, which the user knows as shownDir, and returns its name.
func checkDependency(dir, shownDir string) (name string, err error) {
	file, err := ReadBeside(dir, manifestName)
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	if file == nil {
		return "", fmt.Errorf("has no %s in %s", manifestName, shownDir)
	}
	file.Path = below(shownDir, manifestName)
	top, err := parseTOML(file)
	if err != nil {
		return "", err
	}
	if len(top.section("deps").values) > 0 {
		return "", errors.New("has dependencies of its own, which only a project may have")
	}
	if name = decodeManifest(top, dir).Name; top.err == nil && name == "" {
		return "", fmt.Errorf("has no `name` in its %s", manifestName)
	}
	return name, top.err
}

func (p *Project) openDependencies(fetch func(*Manifest) error) error {
	m := p.Manifest
	if fetch != nil {
		if err := fetch(m); err != nil {
			return err
		}
	}
	for _, dep := range m.Dependencies {
		home := diskTree(dep.Key, m.DirectoryOf(dep))
		name, err := checkDependency(home.dir, home.dir)
		if err != nil {
			return m.Blame(dep, err)
		}
		home.name, p.dependencies[dep.Key] = name, home
	}
	return nil
}
