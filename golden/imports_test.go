package golden

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// importRules says which of our packages the code under a folder may import. The
// first folder that fits applies, and a pattern ending in /... includes what is
// below it. Folders that are not listed, and tests, may import anything.
var importRules = []struct {
	folder  string
	allowed []string
}{
	{"frontend", []string{"wo/frontend/..."}},
	{"cmd/internal/deps", []string{"wo/frontend/..."}},
	{"lower/ir", []string{"wo/frontend/source"}},
	{"lower/shorthand", []string{"wo/lower/ir"}},
	{"lower/emit", []string{"wo/frontend/...", "wo/lower/ir", "wo/lower/shorthand"}},
	{"lower/values", fromTypes},
	{"lower/json", fromTypes},
	{"lower/foreign", fromTypes},
	{"lower/schema", fromTypes},
	{"lower", []string{"wo/frontend/...", "wo/lower/..."}},
	{"gen", []string{"wo", "wo/frontend/...", "wo/lower/ir", "wo/gen/..."}},
	{"vm/linked", []string{"wo/framework", "wo/frontend/...", "wo/vm/..."}},
	{"vm", []string{"wo/frontend/...", "wo/rt/...", "wo/vm/..."}},
	{"rt/db", []string{"wo/rt", "wo/rt/letters", "wo/rt/memory", "wo/rt/meter", "wo/rt/sockets", "wo/rt/db/..."}},
	{"rt/txn", []string{"wo/rt", "wo/rt/db"}},
	{"rt", []string{"wo/rt/..."}},
}

// fromTypes serves the parts of lowering that work from types, and see no statement or expression.
var fromTypes = []string{"wo/frontend/...", "wo/lower/ir", "wo/lower/shorthand", "wo/lower/emit", "wo/lower/values"}

func matches(pattern, name string) bool {
	if parent, ok := strings.CutSuffix(pattern, "/..."); ok {
		return strings.HasPrefix(name+"/", parent+"/")
	}
	return name == pattern
}

func mayImport(dir, imported string) bool {
	if !matches("wo/...", imported) {
		return imported != "C" && !(matches("frontend/...", dir) && imported == "os/exec")
	}
	for _, rule := range importRules {
		if matches(rule.folder+"/...", dir) {
			return slices.ContainsFunc(rule.allowed, func(pattern string) bool { return matches(pattern, imported) })
		}
	}
	return true
}

// The files are read, not loaded, so that those for every system count.
func TestImportRules(t *testing.T) {
	module, checked := os.DirFS(".."), 0
	require.NoError(t, fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			assert.True(t, mayImport(path.Dir(name), imported), "%s imports %s", name, imported)
			checked++
		}
		return nil
	}))
	assert.NotZero(t, checked)
}
