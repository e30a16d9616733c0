package explain

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"wo/cmd/internal/driver"
	"wo/frontend/format"
	"wo/golden/batch/batchtest"
)

var code = regexp.MustCompile(`WO-[EW]\d{3}`)

func TestEveryCodeIsExplained(t *testing.T) {
	declared, err := os.ReadFile("../../../../frontend/diag/code.go")
	require.NoError(t, err)
	var explained []string
	for _, entry := range All() {
		explained = append(explained, string(entry.Code))
	}
	assert.ElementsMatch(t, code.FindAllString(string(declared), -1), explained)
}

// codesOf writes files into dir, and returns the codes that the project there gets.
func codesOf(t *testing.T, dir string, files []txtar.File) (codes []string) {
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		// One example needs a file that ends in mid-line.
		require.NoError(t, os.WriteFile(path, bytes.TrimSuffix(file.Data, []byte("\n")), 0o666))
	}
	unit, err := driver.Load(dir, nil)
	if err != nil {
		_, message, _ := strings.Cut(err.Error(), ": error ")
		return []string{code.FindString(message)}
	}
	for _, d := range unit.Diagnostics {
		t.Log(d.Message)
		codes = append(codes, string(d.Code))
	}
	return slices.Compact(codes)
}

func TestExamplesAndFixes(t *testing.T) {
	for _, setting := range batchtest.ToolEnv(t) { // some examples use Go packages
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	for _, entry := range All() {
		t.Run(string(entry.Code), func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "app")
			assert.Equal(t, []string{string(entry.Code)}, codesOf(t, dir, entry.Wrong))
			assert.Empty(t, codesOf(t, dir, entry.Fixed))
			for _, file := range entry.Fixed {
				if filepath.Ext(file.Name) == ".wo" {
					formatted, _ := format.Source(file.Name, file.Data)
					assert.Equal(t, string(formatted), string(file.Data))
				}
			}
		})
	}
}
