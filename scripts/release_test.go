//go:build unix && full

// Package scripts tests the scripts beside it. That builds the tools anew, so it
// takes the build tag full, which .ci/run gives.
package scripts

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReleasedToolsNeedNoCheckoutAndNoGo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my downloads")
	archive := run(t, exec.Command("./release", dir, runtime.GOOS+"/"+runtime.GOARCH))
	t.Chdir(dir)
	run(t, exec.Command("shasum", "-c", "SHA256SUMS"))
	run(t, exec.Command("tar", "-xzf", archive))

	unpacked := strings.TrimSuffix(archive, ".tar.gz")
	assert.FileExists(t, filepath.Join(unpacked, "docs", "tutorial.md"))
	t.Setenv("PATH", unpacked)
	version := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(unpacked), "wo-"), "-"+runtime.GOOS+"-"+runtime.GOARCH)
	assert.NotEmpty(t, version)
	assert.Contains(t, run(t, exec.Command("wo", "version")), version)
	run(t, exec.Command("wo", "new", "app"))
	assert.Contains(t, run(t, exec.Command("wo", "test", "app")), " passed, 0 failed")
	run(t, exec.Command("wo2go", "-o", "generated", "app"))
	assert.FileExists(t, filepath.Join("generated", "go.mod"))
}

func run(t *testing.T, command *exec.Cmd) string {
	command.Stderr = t.Output()
	printed, err := command.Output()
	require.NoError(t, err, "%s\n%s", command, printed)
	return strings.TrimSpace(string(printed))
}
