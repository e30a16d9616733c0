package frontend

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/frontend/diag"
	"wo/frontend/project"
)

// Whatever the input, safe fixes come to an end, and none breaks the syntax.
func FuzzSafeFixes(f *testing.F) {
	reject, _ := filepath.Glob("check/testdata/*/*.wo")
	mistakes, _ := filepath.Glob("syntax/testdata/*.wo")
	require.NotEmpty(f, reject)
	for _, path := range slices.Concat(reject, mistakes) {
		content, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(content)
	}
	path := filepath.Join(f.TempDir(), "main.wo")
	require.NoError(f, os.WriteFile(path, nil, 0o666))
	f.Fuzz(func(t *testing.T, content []byte) {
		parsed := false
		for round, most := 0, len(content); ; round++ {
			result, err := Load(path, project.Options{Overlay: map[string][]byte{path: content}})
			if err != nil {
				return // it uses Go
			}
			require.False(t, parsed && result.Project.Diags.HasErrors(), "a fix broke the syntax:\n%s", content)
			parsed = !result.Project.Diags.HasErrors()
			fixes := result.SafeFixes()[result.Project.Files[0].Syntax.Source]
			if len(fixes) == 0 {
				return
			}
			require.Less(t, round, most, "the fixes do not end:\n%s", content)
			content = diag.Apply(content, fixes...)
		}
	})
}
