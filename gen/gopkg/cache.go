package gopkg

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"

	"golang.org/x/mod/module"

	"wo/frontend/gosig"
	"wo/gen/buildcache"
)

// findings are what the go command made of packages that can all be used.
type findings struct {
	Signatures []gosig.Package
	Modules    []module.Version
}

const findingsFile = "findings"

func (l *Loader) cache() buildcache.Cache { return buildcache.Open("signatures", l.project.Target) }

// key stands for the project as it is on disk, and for this build of ourselves.
func (l *Loader) key() (string, error) {
	probe, err := l.Code.Probe(l.project.Name)
	if err != nil {
		return "", err
	}
	ours, _ := debug.ReadBuildInfo()
	probe[""] = fmt.Appendf(nil, "%q %v", l.written, ours)
	return buildcache.Key(probe, l.Env)
}

// recall takes over the findings of an earlier run, and reports whether there were any.
func (l *Loader) recall() (bool, error) {
	key, err := l.key()
	if err != nil {
		return false, err
	}
	file, known := l.cache().Find(key, findingsFile)
	if !known {
		return false, nil
	}
	found, importer, err := readFindings(file)
	if err != nil {
		os.Remove(file) // damaged, and made again
		return false, nil
	}
	for written, pkg := range importer {
		l.outcomes[written] = outcome{pkg: pkg}
	}
	l.Code.Signatures, l.Code.Modules = found.Signatures, found.Modules
	return true, nil
}

func readFindings(file string) (found findings, importer gosig.Importer, err error) {
	content, err := os.ReadFile(file)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&found)
	}
	if err == nil {
		importer, err = gosig.Read(found.Signatures)
	}
	return found, importer, err
}

// remember is for recall. If it fails, the next run is merely slow.
func (l *Loader) remember(found findings) {
	var content bytes.Buffer
	if key, err := l.key(); err == nil && gob.NewEncoder(&content).Encode(found) == nil {
		l.cache().Obtain(key, findingsFile, func(draft string) error { return os.WriteFile(draft, content.Bytes(), 0o600) })
	}
}
