//go:build unix && full

package processes

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo"
	"wo/frontend"
	"wo/frontend/project"
	"wo/gen"
	"wo/golden/batch"
	"wo/lower"
)

// This compiles Go's library for three systems, so it takes the build tag full, which .ci/run gives.
func TestWholeRuntimeBuildsOfflineForEverySystem(t *testing.T) {
	t.Parallel()
	loaded, err := frontend.Load(library, project.Options{})
	require.NoError(t, err)
	files, err := gen.Module(lower.Program(loaded.Program), gen.Options{})
	require.NoError(t, err)
	carried, err := fs.Glob(wo.Sources, "rt/std/*/*.go")
	require.NoError(t, err)
	for _, name := range carried {
		_, used := files[path.Join("runtime", name)]
		isFrameworks := strings.Contains(name, "httpd") || strings.Contains(name, "jobd")
		assert.True(t, used || strings.HasSuffix(name, "_test.go") || isFrameworks, "%s is not used", name)
	}

	dir := t.TempDir()
	require.NoError(t, batch.WriteFiles(dir, files))
	for _, system := range []string{"linux", "darwin", "windows"} {
		build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags=-s -w", "-o", os.DevNull)
		build.Dir = dir
		build.Env = append(build.Environ(), "GOOS="+system, "GOFLAGS=-mod=readonly", "GOPROXY=off", "GOWORK=off", "CGO_ENABLED=0")
		said, err := build.CombinedOutput()
		assert.NoError(t, err, "%s: %s", system, said)
	}
}
