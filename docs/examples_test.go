package docs

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

// buildTool returns the path of a fresh wo.
func buildTool(t *testing.T) string {
	// go test reuses a result until something that the test read changes, and does not see what go build reads.
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if path == filepath.Join("..", ".git") {
			return fs.SkipDir
		}
		return err
	}))
	dir := t.TempDir()
	said, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir, "wo/cmd/wo").CombinedOutput()
	require.NoError(t, err, "%s", said)
	return filepath.Join(dir, "wo")
}

// An example is the project that a block stands for.
type example struct {
	declarations map[string]string // by file
	statements   string
}

const mainFile = "main.wo"

var declarationStart = regexp.MustCompile(`^(@|#|(pub|use|using|const|fn|transaction fn|class|type|typedef|migration|interface) )`)

// add sorts the lines of b. One that is indented, or closes a bracket, goes with the line before it.
func (e *example) add(b *block) {
	declaring := true
	for line := range strings.Lines(b.text) {
		if !strings.ContainsAny(line[:1], " \n-}])`") {
			declaring = b.file() != "" || declarationStart.MatchString(line)
		}
		if declaring {
			e.declarations[cmp.Or(b.file(), mainFile)] += line
		} else {
			e.statements += line
		}
	}
}

func (e *example) files() map[string]string {
	files := maps.Clone(e.declarations)
	if e.statements != "" {
		files[mainFile] += "fn main() {\n" + e.statements + "}\n"
	}
	return files
}

func TestExamples(t *testing.T) {
	t.Parallel()
	wo := buildTool(t)
	for _, p := range allPages(t) {
		if p.path == tutorialPage {
			continue
		}
		earlier := map[string]string{}
		for _, b := range p.blocks {
			if b.language != "wo" || b.has("signatures") {
				continue
			}
			e := &example{declarations: map[string]string{}}
			if b.has("continued") {
				maps.Copy(e.declarations, earlier)
			}
			e.add(b)
			earlier = e.declarations
			t.Run(b.place, func(t *testing.T) {
				t.Parallel()
				checkExample(t, wo, e.files(), b.output)
			})
		}
	}
}

var (
	markedLine   = regexp.MustCompile(`(?m)^(.*-- (WO-[EW]\d+))$`)
	reportedLine = regexp.MustCompile(`(?m)^\S+: (?:error|warning) (WO-[EW]\d+): .*\n(.*)`)
)

func checkExample(t *testing.T, wo string, files map[string]string, output *block) {
	dir := t.TempDir()
	var marked, reported []string
	for name, text := range files {
		writeFile(t, filepath.Join(dir, name), text)
		for _, mark := range markedLine.FindAllStringSubmatch(text, -1) {
			marked = append(marked, mark[2]+" at "+mark[1])
		}
	}
	_, diagnostics, err := runTool(t, wo, dir, "check")
	for _, report := range reportedLine.FindAllStringSubmatch(diagnostics, -1) {
		reported = append(reported, report[1]+" at "+report[2])
	}
	require.ElementsMatch(t, marked, reported, diagnostics)
	if len(marked) == 0 {
		require.NoError(t, err, diagnostics)
	}
	if output != nil {
		callsGo := strings.Contains(files[mainFile], "use go ")
		if callsGo { // which links a VM
			batchtest.RequireFull(t)
		}
		stdout, stderr, err := runTool(t, wo, dir, "run")
		require.NoError(t, err, stderr)
		assert.Equal(t, output.text, stdout)
		if callsGo {
			differences, stderr, err := runTool(t, wo, dir, "diff")
			assert.NoError(t, err, differences+stderr)
		}
	}
}

func runTool(t *testing.T, wo, dir string, args ...string) (stdout, stderr string, err error) {
	var complaints strings.Builder
	command := exec.Command(wo, args...)
	command.Dir, command.Stderr = dir, &complaints
	command.Env = append(append(command.Environ(), "WO_DATA=", "WO_EPHEMERAL=1"), batchtest.ToolEnv(t)...)
	printed, err := command.Output()
	return string(printed), complaints.String(), err
}

func writeFile(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}
