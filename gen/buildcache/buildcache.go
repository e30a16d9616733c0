// Package buildcache keeps what the Go tools have made, so that the same input
// does not run them again.
//
// An entry is a directory with one file, which appears by a rename. So any number
// of processes may share a cache, and be killed at any moment.
package buildcache

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"wo/gen"
	"wo/gen/outdir"
)

// A cache keeps this many entries, and any that were used so recently that
// another process may be about to open them.
const (
	keptEntries = 32
	grace       = time.Minute
)

// settings are the variables by which the go command makes other code of the same files.
var settings = []string{
	"GOFLAGS", "GOEXPERIMENT", "GOTOOLCHAIN", "GOROOT", "GOFIPS140",
	"GOOS", "GOARCH", "GO386", "GOAMD64", "GOARM", "GOARM64",
}

// Key digests files, and all else that decides what the go command makes of them
// when env is added to its environment. It runs no tool.
func Key(files gen.Files, env []string) (string, error) {
	tool, err := exec.LookPath("go")
	if err != nil {
		return "", outdir.ErrNoGo
	}
	info, err := os.Stat(tool)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %d %d\n", tool, info.Size(), info.ModTime().UnixNano())
	written, values := writtenSettings(), map[string]string{}
	for _, setting := range slices.Concat(outdir.ThisMachine, written, os.Environ(), env) { // weakest first
		if name, value, _ := strings.Cut(setting, "="); value != "" && slices.Contains(settings, name) {
			values[name] = value
		}
	}
	fmt.Fprintf(digest, "%q %q\n", written, values)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(digest, "%q %d\n", name, len(files[name]))
		digest.Write(files[name])
	}
	return hex.EncodeToString(digest.Sum(nil)[:16]), nil
}

// writtenSettings returns what `go env -w` has stored. Like the go command, it
// takes a file that cannot be read for an empty one.
func writtenSettings() []string {
	config, _ := os.UserConfigDir()
	content, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	return strings.Split(string(content), "\n")
}

// A Cache is a directory of entries.
type Cache string

// Open returns the user's cache of the given name. An account without a home gets
// one in the directory fallback.
func Open(name, fallback string) Cache {
	if base, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(base, "wo", name); os.MkdirAll(dir, 0o700) == nil {
			return Cache(dir)
		}
	}
	return Cache(filepath.Join(fallback, "."+name))
}

// Find returns the path of an entry's file, and whether it is there.
func (c Cache) Find(key, name string) (file string, found bool) {
	file = filepath.Join(string(c), key, name)
	if _, err := os.Stat(file); err != nil {
		return file, false
	}
	os.Chtimes(filepath.Dir(file), time.Time{}, time.Now()) // if this fails, the entry merely goes sooner
	return file, true
}

// Obtain is Find, but has a missing file written, at the path draft. Of several
// processes that ask at once, one writes and the others wait.
func (c Cache) Obtain(key, name string, write func(draft string) error) (string, error) {
	file, found := c.Find(key, name)
	if found {
		return file, nil
	}
	entry := filepath.Dir(file)
	if err := os.MkdirAll(entry, 0o700); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(entry, ".lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, found := c.Find(key, name); found {
		return file, nil
	}
	c.trim()
	// The go command of a killed process may still be writing, so no draft is used twice.
	aside, err := os.MkdirTemp(entry, ".draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(aside)
	draft := filepath.Join(aside, name)
	if err := write(draft); err != nil {
		return "", err
	}
	return file, os.Rename(draft, file)
}

// trim removes the least recently used entries, as far as it can.
func (c Cache) trim() {
	entries, _ := os.ReadDir(string(c))
	var infos []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(keptEntries, len(infos)):] {
		if time.Since(info.ModTime()) > grace {
			os.RemoveAll(filepath.Join(string(c), info.Name()))
		}
	}
}
