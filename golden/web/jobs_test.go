package web

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

// The program keeps printing how many jobs are left, and is killed at random numbers.
func TestJobsCountExactlyOnceUnderKills(t *testing.T) {
	jobs, kills := 4000, 4
	if batch.Full {
		jobs, kills = 100_000, 25
	}
	suite.OnBoth(t, "jobs", func(t *testing.T, program batchtest.Program) {
		data, random, died := t.TempDir(), rand.New(rand.NewPCG(1, 2)), 0
		for round := range kills {
			fatal := jobs - (round*jobs+random.IntN(jobs))/(kills+1)
			process := program.Start(t, data, []string{"WO_DATA=" + data}, "count", fmt.Sprint(jobs))
			for left := jobs + 1; left > fatal; {
				var err error
				left, err = strconv.Atoi(process.Line())
				require.NoError(t, err)
			}
			process.Process.Signal(syscall.SIGKILL) // unless it has finished
			died += strings.Count(process.Finish().Stderr, "ended with its process")
		}
		outcome := program.Run(t, data, "count", fmt.Sprint(jobs))
		assert.Contains(t, outcome.Stdout, fmt.Sprintf("\ncounted %d, 0 dead\n", jobs))
		assert.Positive(t, died, "no kill met a running job")
	})
}

func TestRetryRunsDuringABacklog(t *testing.T) {
	suite.OnBoth(t, "jobs", func(t *testing.T, program batchtest.Program) {
		assert.Contains(t, program.Run(t, "", "traffic").Stderr, "job 1 (payment) is dead after attempt 3")
	})
}

func TestDeadlineEndsAHungJob(t *testing.T) {
	suite.OnBoth(t, "jobs", func(t *testing.T, program batchtest.Program) {
		outcome := program.Run(t, "", "hang", batchtest.FreePort(t))
		assert.Equal(t, "next\n", outcome.Stdout)
		assert.Regexp(t, `^job 1 \(silent peer\): trap 9 .* deadline of 100ms\n  at jobs.wo:30 in Runner.run\n`, outcome.Stderr)
	})
}

func TestJobThatKillsTheProcessIsDelayed(t *testing.T) {
	suite.OnBoth(t, "jobs", func(t *testing.T, program batchtest.Program) {
		for mode, survived := range map[string]string{"worker": "other\n1 pending, 0 dead\n", "drain": "1 pending, 0 dead\n"} {
			data := t.TempDir()
			for _, start := range []struct{ moment, output string }{{"1", ""}, {"1000", survived}, {"1300", ""}, {"3299", survived}} {
				process := program.Start(t, data, []string{"WO_DATA=" + data}, mode, start.moment)
				if got := process.Finish().Stdout; start.output == "" {
					assert.Empty(t, got, "%s at %s", mode, start.moment)
				} else {
					assert.True(t, strings.HasSuffix(got, start.output), "%s at %s: %s", mode, start.moment, got)
				}
			}
		}
	})
}

func TestWorkersTakeTheirOwnKindsAndNoticeTheClock(t *testing.T) {
	suite.OnBoth(t, "jobs", func(t *testing.T, program batchtest.Program) {
		assert.Equal(t, "b\nm\nb\nz\na\nan hour later\nat two\n", program.Run(t, "", "divide").Stdout)
	})
}

func TestLinesOfAJobComeBeforeNewsOfItsEnd(t *testing.T) {
	suite.OnBoth(t, "jobs", func(t *testing.T, program batchtest.Program) {
		for data, rounds := range map[string]int{"": 10000, t.TempDir(): 40} {
			printed := program.Run(t, data, "follow", strconv.Itoa(rounds)).Stdout
			assert.Equal(t, rounds, strings.Count(printed, "next\njob\n"))
			assert.Len(t, printed, rounds*len("next\njob\n"))
		}
	})
}
