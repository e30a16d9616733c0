package web

import (
	"go/parser"
	"go/token"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func TestBackoffDeathAndRevival(t *testing.T) {
	suite.OnBoth(t, "workers", func(t *testing.T, workers batchtest.Program) {
		outcome := workers.Run(t, t.TempDir(), "revive")
		assert.Equal(t, `waited 0 ms: true
waited 40 ms: true
waited 80 ms: true
waited 100 ms: true
dead after 4: out of
paper
not yet: 0 pending
waited 0 ms: true
dead: 0
`, outcome.Stdout)
		assert.Regexp(t, `^(job .* \(flaky\): trap .*: out of%0Apaper\n(  at .*\n)+){4}job 1 \(flaky\) is dead after attempt 4: out of%0Apaper\n$`, outcome.Stderr)
	})
}

func TestStoppedWorkerFinishesOnlyItsOwnJob(t *testing.T) {
	suite.OnBoth(t, "workers", func(t *testing.T, workers batchtest.Program) {
		data := t.TempDir()
		worker := workers.Start(t, data, []string{"WO_DATA=" + data}, "work", "a b")
		worker.Expect("begins a")
		assert.Equal(t, batch.Outcome{Stdout: "ends a, rested: true\n"}, worker.Stop(syscall.SIGTERM))
		assert.Equal(t, batch.Outcome{Stdout: "pending b after 0\n"}, workers.Run(t, data, "list"))
	})
}

func TestCrashUsesUpAnAttempt(t *testing.T) {
	suite.OnBoth(t, "workers", func(t *testing.T, workers batchtest.Program) {
		data := t.TempDir()
		for _, enqueued := range []string{"a", ""} {
			worker := workers.Start(t, data, []string{"WO_DATA=" + data}, "work", enqueued)
			worker.Expect("begins a")
			worker.Stop(syscall.SIGKILL)
		}
		assert.Equal(t, "pending a after 2\n", workers.Run(t, data, "list").Stdout)
		assert.Equal(t, batch.Outcome{Stderr: `job 1 (slow) has failed: attempt 2 ended with its process
job 1 (slow) is dead after attempt 2: its last attempt did not finish
`}, workers.Run(t, data, "work", ""))
		assert.Equal(t, "dead a after 2\n", workers.Run(t, data, "list").Stdout)
	})
}

// A job that ran twice would trap on the tally's unique key, and never leave the queue.
func TestFailingJobsStarveNobody(t *testing.T) {
	suite.OnBoth(t, "workers", func(t *testing.T, workers batchtest.Program) {
		outcome := workers.Run(t, "", "tally", "20000", "200", "4")
		assert.Regexp(t, "^20000 tallied, 200 left\n", outcome.Stdout)
		assert.NotContains(t, outcome.Stderr, "(tally)")
	})
}

func TestProgramsLinkOnlyWhatTheyUse(t *testing.T) {
	t.Parallel()
	for path, wanted := range map[string][]string{
		"../processes/testdata/release-1.wo": nil,
		"testdata/workers.wo":                {"net/http"}, // for WO_OPS
		"testdata/dispatch.wo":               {"net/http"},
		"testdata/till.wo":                   {"net/http"},
		"testdata/site.wo":                   {"net/http", "github.com/coder/websocket"},
	} {
		program, err := batch.Compile(path)
		require.NoError(t, err)
		var imports []string
		for name, source := range program.Go {
			file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
			require.NoError(t, err)
			for _, spec := range file.Imports {
				imports = append(imports, strings.Trim(spec.Path.Value, `"`))
			}
		}
		linked, err := exec.Command("go", append([]string{"list", "-deps"}, imports...)...).Output()
		require.NoError(t, err)
		for _, heavy := range []string{"net/http", "github.com/coder/websocket"} {
			assert.Equal(t, slices.Contains(wanted, heavy), slices.Contains(strings.Fields(string(linked)), heavy), "%s in %s", heavy, path)
		}
	}
}
