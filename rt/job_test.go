package rt_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"wo/rt"
)

// lines passes on each write.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func TestSlowJobIsLoggedOnceWithItsPlace(t *testing.T) {
	const report = `^wo: job 7 \(Slow\) has been running for \d+s\n`
	const place = `  at main.wo:3 in perform\n`
	at := rt.NewSite("main.wo", 3, "perform")
	for name, c := range map[string]struct {
		want  string
		stall func(*rt.Task, lines)
	}{
		"waiting": {report + place + "$", func(task *rt.Task, log lines) {
			task.Reached(at)
			task.Wait(func() { log <- <-log })
		}},
		"looping": {report + place + "$", func(task *rt.Task, log lines) {
			for len(log) == 0 {
				task.Poll(at)
			}
		}},
		"stuck": {report + "$", func(_ *rt.Task, log lines) { log <- <-log }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			process, log := rt.NewProcess(nil), make(lines, 2)
			process.Stdout, process.Stderr = io.Discard, log
			job := rt.Job{ID: 7, Kind: "Slow", Patience: 20 * time.Millisecond, Writes: true, On: func(task *rt.Task, event rt.JobEvent) {
				if event == rt.JobPerforms {
					c.stall(task, log)
					task.Wait(func() {})
				}
			}}
			job.Run(process.NewTask(), "")
			assert.Regexp(t, c.want, <-log)
			assert.Empty(t, log)
		})
	}
}
