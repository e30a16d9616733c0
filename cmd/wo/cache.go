package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"wo/cmd/internal/driver"
	"wo/gen"
	"wo/gen/outdir"
)

// The cache keeps this many executables, and any that were used so recently
// that another process may be about to start them.
const (
	cachedExecutables = 32
	cacheGrace        = time.Minute
)

// buildSettings are the variables by which the go command builds other code from the same files.
var buildSettings = []string{"GOFLAGS", "GOEXPERIMENT", "GOTOOLCHAIN", "GOROOT", "GOAMD64", "GOARM64", "GOFIPS140"}

// cachedExecutable builds unit for this machine, unless the same Go has been
// built before, and returns the executable's path.
func cachedExecutable(ctx context.Context, unit *driver.Unit) (string, error) {
	files, err := unit.Transpile(gen.Options{})
	if err != nil {
		return "", err
	}
	key, err := buildKey(files)
	if err != nil {
		return "", err
	}
	cache, err := openCache(unit)
	if err != nil {
		return "", err
	}
	entry := filepath.Join(cache, key)
	executable := filepath.Join(entry, executableName(unit, runtime.GOOS))
	if _, err := os.Stat(executable); err == nil {
		os.Chtimes(entry, time.Time{}, time.Now()) // if this fails, the entry merely goes sooner
		return executable, nil
	}
	trimCache(cache)
	return executable, buildEntry(ctx, files, executable)
}

func openCache(unit *driver.Unit) (string, error) {
	if base, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(base, "wo", "run"); os.MkdirAll(dir, 0o700) == nil {
			return dir, nil
		}
	}
	dir := filepath.Join(unit.Project.Target, ".run") // for accounts without a home
	return dir, os.MkdirAll(dir, 0o700)
}

// buildKey digests all that decides the executable.
func buildKey(files gen.Files) (string, error) {
	tool, err := exec.LookPath("go")
	if err != nil {
		return "", outdir.ErrNoGo
	}
	info, err := os.Stat(tool)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	fmt.Fprintln(digest, tool, info.Size(), info.ModTime().UnixNano(), runtime.GOOS, runtime.GOARCH)
	for _, name := range buildSettings {
		fmt.Fprintf(digest, "%q\n", os.Getenv(name))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(digest, "%q %d\n%s", name, len(files[name]), files[name])
	}
	return hex.EncodeToString(digest.Sum(nil)[:16]), nil
}

// buildEntry builds aside and renames, so that no one runs half an executable.
func buildEntry(ctx context.Context, files gen.Files, executable string) error {
	entry := filepath.Dir(executable)
	if err := os.MkdirAll(entry, 0o700); err != nil {
		return err
	}
	aside, err := os.MkdirTemp(entry, ".build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	ctx, stop := untilInterrupt(ctx)
	defer stop()
	draft := filepath.Join(aside, filepath.Base(executable))
	if err := outdir.Build(ctx, files, draft, "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH); err != nil {
		return err
	}
	return os.Rename(draft, executable)
}

// trimCache removes the least recently used entries, as far as it can.
func trimCache(cache string) {
	entries, _ := os.ReadDir(cache)
	var infos []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(cachedExecutables, len(infos)):] {
		if time.Since(info.ModTime()) > cacheGrace {
			os.RemoveAll(filepath.Join(cache, info.Name()))
		}
	}
}
