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

// ToolEnv returns what to add to the environment of wo, wo2go and the go commands that
// build their output. In a full run, and under the race detector, they build as for a user.
func ToolEnv(t *testing.T) []string {
	if batch.Full || RaceDetector() {
		return nil
	}
	require.NoError(t, compileLibraries())
	return batch.QuickBuilds
}

// compileLibraries fills Go's cache with what a server imports from other
// modules. Builds that start together would otherwise each compile it, so the tests of
// other packages wait here.
var compileLibraries = sync.OnceValue(func() error {
	cache, err := quickGo("env", "GOCACHE")
	if err != nil {
		return err
	}
	libraries, err := quickGo("list", "-deps", "-f", "{{if not (and .Module .Module.Main)}}{{.ImportPath}}{{end}}", "wo/rt/ops", "wo/rt/std/httpd")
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
	command.Env, command.Stderr = append(command.Environ(), batch.QuickBuilds...), &complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
