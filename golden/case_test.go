package golden

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"wo/gen"
	"wo/golden/batch"
)

const (
	diagnosticsSection = "diagnostics"
	goPrefix           = "go/"
)

var expectationSections = []string{"args", "stdout", "stderr", "status", "restarted", "errors"}

// A testCase is one file of testdata.
type testCase struct {
	name, path string
	text       []byte
	written    txtar.Archive // without the snapshots
	expected   map[string]string
	sources    map[string][]byte

	dir     string // the working directory, which has the sources under app
	program *batch.Program
}

func readCases(t *testing.T) (cases []*testCase) {
	require.NoError(t, filepath.WalkDir("testdata", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			cases = append(cases, readCase(t, path))
		}
		return err
	}))
	return cases
}

func readCase(t *testing.T, path string) *testCase {
	name, isCase := strings.CutSuffix(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), ".txtar")
	require.True(t, isCase, "%s is an orphan: it belongs to no case", path)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	archive := txtar.Parse(text)
	c := &testCase{name: name, path: path, text: text, expected: map[string]string{}, sources: map[string][]byte{}}
	c.written.Comment = archive.Comment
	for _, file := range archive.Files {
		switch {
		case file.Name == diagnosticsSection || strings.HasPrefix(file.Name, goPrefix):
			continue
		case slices.Contains(expectationSections, file.Name):
			c.expected[file.Name] = string(file.Data)
		default:
			require.NotEmpty(t, filepath.Ext(file.Name), "%s has the unknown section %s", path, file.Name)
			c.sources[file.Name] = file.Data
		}
		c.written.Files = append(c.written.Files, file)
	}
	return c
}

func (c *testCase) compile(t *testing.T, root string) {
	c.dir = filepath.Join(root, filepath.FromSlash(c.name))
	app := filepath.Join(c.dir, "app")
	require.NoError(t, batch.WriteFiles(app, c.sources))
	program, err := batch.Compile(app)
	require.NoError(t, err)
	c.program = program
}

// diagnostics names the files as they are named in the case.
func (c *testCase) diagnostics() string {
	return strings.ReplaceAll(c.program.Diagnostics, c.program.Path+string(filepath.Separator), "")
}

// current returns the case with snapshots of what the compiler does now.
func (c *testCase) current() []byte {
	archive := txtar.Archive{Comment: c.written.Comment, Files: slices.Clone(c.written.Files)}
	if shown := c.diagnostics(); shown != "" {
		archive.Files = append(archive.Files, txtar.File{Name: diagnosticsSection, Data: []byte(shown)})
	}
	for _, name := range c.snapshotNames() {
		archive.Files = append(archive.Files, txtar.File{Name: goPrefix + name, Data: c.program.Go[name]})
	}
	return txtar.Format(&archive)
}

// snapshotNames leaves out the framework's Go, and with it the files that the whole
// program shares, which are mostly the framework's and alike in every case. It also
// leaves out the table of calls, whose line numbers would only add noise.
func (c *testCase) snapshotNames() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.program.Go)), func(name string) bool { return name == gen.CallsFile })
	isFramework := func(name string) bool { return strings.HasPrefix(name, "framework-") }
	if !slices.ContainsFunc(names, isFramework) {
		return names
	}
	return slices.DeleteFunc(names, func(name string) bool { return isFramework(name) || !strings.HasSuffix(name, ".wo.go") })
}

func (c *testCase) has(section string) bool {
	_, found := c.expected[section]
	return found
}

func (c *testCase) status(t *testing.T) int {
	status, err := strconv.Atoi(cmp.Or(strings.TrimSpace(c.expected["status"]), "0"))
	require.NoError(t, err)
	return status
}
