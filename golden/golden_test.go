package golden

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

var update = flag.Bool("update", false, "rewrite the generated Go and the diagnostics of the cases")

// TestCases has a subtest compile/FOLDER/NAME and another run/FOLDER/NAME for each
// case, so -run 'TestCases/./FOLDER/NAME' builds and runs one alone.
func TestCases(t *testing.T) {
	root := t.TempDir()
	var accepted []*testCase
	var programs []*batch.Program
	for _, c := range readCases(t) {
		t.Run("compile/"+c.name, func(t *testing.T) {
			c.compile(t, root)
			c.checkVerdict(t)
			if c.program.Go != nil {
				accepted = append(accepted, c)
			}
			if c.program.Go != nil && c.isBuilt() {
				programs = append(programs, c.program)
			}
			c.checkSnapshots(t)
		})
	}
	if len(accepted) == 0 {
		return
	}
	built, err := batch.Build(t.TempDir(), programs)
	require.NoError(t, err)
	t.Run("vet", func(t *testing.T) { batchtest.Vet(t, built) })
	for _, c := range accepted {
		t.Run("run/"+c.name, func(t *testing.T) {
			t.Parallel()
			c.checkRuns(t, built)
			if c.has("restarted") {
				c.checkRestarts(t, built)
			}
		})
	}
}

// isBuilt reports whether the case runs as Go too. Each with the framework takes Go seconds to compile,
// so that is left to a full run, unless the case also calls Go.
func (c *testCase) isBuilt() bool {
	return batch.Full || !strings.HasPrefix(c.name, "framework/") || c.program.UsesGo()
}

// among returns those of some back ends on which the case runs.
func (c *testCase) among(backEnds ...batch.BackEnd) []batch.BackEnd {
	return slices.DeleteFunc(slices.Clone(backEnds), func(on batch.BackEnd) bool { return on == batch.Go && !c.isBuilt() })
}

func (c *testCase) checkVerdict(t *testing.T) {
	require.Equal(t, c.has("errors"), c.program.Go == nil, "whether it is rejected, with:\n%s", c.diagnostics())
	assertHasLines(t, c.diagnostics(), c.expected["errors"], "the diagnostics")
}

func (c *testCase) checkSnapshots(t *testing.T) {
	current := c.current()
	changes := diff.Diff(c.path, c.text, "current", current)
	switch {
	case changes == nil:
	case *update:
		require.NoError(t, os.WriteFile(c.path, current, 0o666))
	default:
		t.Errorf("if this change is meant, run `go test ./golden -update`\n%s", changes)
	}
}

func (c *testCase) run(t *testing.T, built *batch.Batch, on batch.BackEnd, data string) batch.Outcome {
	opts := batch.Options{Args: strings.Fields(c.expected["args"]), Dir: c.dir, Data: data}
	outcome, err := built.Run(t.Context(), c.program, on, opts)
	require.NoError(t, err)
	return outcome
}

func (c *testCase) checkRuns(t *testing.T, built *batch.Batch) {
	stderr := map[batch.BackEnd]string{}
	for _, on := range c.among(batch.BackEnds...) {
		got := c.run(t, built, on, "")
		assert.Equal(t, c.status(t), got.Status, "status on %s, after:\n%s", on, got.Stderr)
		assertSameText(t, c.expected["stdout"], got.Stdout, "stdout on "+string(on))
		assertHasLines(t, got.Stderr, c.expected["stderr"], "stderr on "+string(on))
		stderr[on] = got.Stderr
		assertSameText(t, stderr[batch.VM], got.Stderr, "stderr on "+string(on)+", against the VM's")
	}
}

func (c *testCase) checkRestarts(t *testing.T, built *batch.Batch) {
	for _, first := range c.among(batch.VM, batch.Go) {
		for _, second := range c.among(batch.BackEnds...) {
			data := filepath.Join(t.TempDir(), "data")
			assertSameText(t, c.expected["stdout"], c.run(t, built, first, data).Stdout, "stdout on "+string(first))
			got, which := c.run(t, built, second, data), string(second)+" after "+string(first)
			assertSameText(t, c.expected["restarted"], got.Stdout, "stdout on "+which)
			assert.Empty(t, got.Stderr, "%s must find nothing to migrate", which)
		}
	}
}

func assertSameText(t *testing.T, want, got, what string) {
	t.Helper()
	if want != got {
		t.Errorf("%s:\n%s", what, diff.Diff("want", []byte(want), "got", []byte(got)))
	}
}

func assertHasLines(t *testing.T, text, lines, what string) {
	t.Helper()
	for line := range strings.Lines(lines) {
		assert.Contains(t, text, strings.TrimSuffix(line, "\n"), what)
	}
}
