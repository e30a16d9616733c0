package golden

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Updating the snapshots must not let a second message in.
func TestNewcomersGetOneMessage(t *testing.T) {
	paths, err := filepath.Glob("testdata/newcomers/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	heading, root := regexp.MustCompile(`(error|warning) WO-`), t.TempDir()
	for _, path := range paths {
		c := readCase(t, path)
		c.compile(t, root)
		assert.Len(t, heading.FindAllString(c.diagnostics(), -1), 1, "%s:\n%s", path, c.diagnostics())
	}
}
