package gen

import (
	"go/format"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/project"
	"wo/lower"
)

func moduleOf(t *testing.T, sources map[string]string, opts Options) Files {
	dir := t.TempDir()
	for name, text := range sources {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	loaded, err := frontend.Load(dir, project.Options{})
	require.NoError(t, err)
	require.Empty(t, loaded.Diagnostics)
	files, err := Module(lower.Program(loaded.Program), opts)
	require.NoError(t, err)
	return files
}

func TestFileNamesMeanNothingToGo(t *testing.T) {
	sources := map[string]string{"main.wo": "fn main() {}"}
	for i, name := range []string{"x_linux.wo", "_x.wo", "X.wo", "é.wo", "program.wo", "a/b_test.go.wo", "type.wo"} {
		sources[name] = "fn f" + strings.Repeat("f", i) + "() {}"
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(moduleOf(t, sources, Options{}))), func(name string) bool {
		return strings.HasPrefix(name, runtimeDir+"/")
	})
	assert.Equal(t, []string{
		"a-b-test-go.wo.go", "calls.go", "go.mod", "main.wo.go", "program.go", "program.wo.go", "source.wo.go",
		"type.wo.go", "x-linux.wo.go", "x.wo.go", "x2.wo.go",
	}, names)
}

func TestCommentsStayComments(t *testing.T) {
	source := "--go:build ignore\n-- +build ignore\n\n--line x.go:1\n-- */ \x00 \xff \ufeff \r panic(1)\nfn main() {}"
	printed := string(moduleOf(t, map[string]string{"main.wo": source}, Options{})["main.wo.go"])
	for _, line := range []string{"// go:build ignore\n", "// `+build ignore`\n", "// line x.go:1\n", "// */ \ufffd \ufffd \ufffd \ufffd panic(1)\n"} {
		assert.Contains(t, printed, line)
	}
}

func TestOnlyTheRuntimeInUseIsCarried(t *testing.T) {
	files := moduleOf(t, map[string]string{"main.wo": `fn main() { print(hex_encode(sha1(bytes_of_text("a")))) }`}, Options{})
	dirs := map[string]bool{}
	for name := range files {
		dirs[filepath.Dir(name)] = true
	}
	assert.ElementsMatch(t, []string{".", "runtime", "runtime/rt", "runtime/rt/memory", "runtime/rt/meter", "runtime/rt/std/crypto"}, slices.Collect(maps.Keys(dirs)))
	assert.NotContains(t, files, "go.sum")
}

func TestEveryFileIsFormattedAndMarked(t *testing.T) {
	source := "@table\nclass T { n: Int = 1 }\nfn main() {\n  -- why\n  if insert T {} > 0 { print_int(len(from t in T select t.n)) }\n}"
	for _, lines := range []bool{false, true} {
		files := moduleOf(t, map[string]string{"main.wo": source}, Options{Lines: lines})
		assert.Equal(t, lines, strings.Contains(string(files["main.wo.go"]), "main.wo:5:1\n\tif "))
		for name, content := range files {
			assert.True(t, strings.HasPrefix(string(content), Header+"\n"), name)
			if strings.HasSuffix(name, ".go") {
				formatted, err := format.Source(content)
				require.NoError(t, err)
				assert.Equal(t, string(formatted), string(content), name)
			}
		}
	}
}
