package batchtest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
)

// The tools build with -trimpath and without cgo, for which Go compiles the standard
// library a second time. These settings make that quick, and keep a go command that
// a test runs itself from needing a third.
var quickBuilds = []string{
	"CGO_ENABLED=0",
	"GOFLAGS=-trimpath '-gcflags=all=-N -l -dwarf=false' '-ldflags=-s -w'",
	batch.RareCollections,
}

// ToolEnv returns what to add to the environment of wo, wo2go and the go commands that
// build their output. In a full run, and under the race detector, they build as for a user.
func ToolEnv(t *testing.T) []string {
	if batch.Full || RaceDetector() {
		return nil
	}
	require.NoError(t, compileLibraries())
	return quickBuilds
}

// compileLibraries fills Go's cache with all that a program can import from other
// modules. Builds that start together would otherwise each compile it, so the tests of
// other packages wait here.
var compileLibraries = sync.OnceValue(func() error {
	cache, err := quickGo("env", "GOCACHE")
	if err != nil {
		return err
	}
	libraries, err := quickGo("list", "-deps", "-f", "{{if not (and .Module .Module.Main)}}{{.ImportPath}}{{end}}", "wo/vm/linked")
	if err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(cache, "wo-tests.lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	_, err = quickGo(append([]string{"build"}, strings.Fields(libraries)...)...)
	return err
})

func quickGo(args ...string) (string, error) {
	var complaints strings.Builder
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(command.Environ(), quickBuilds...), &complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
