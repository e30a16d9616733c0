package rt

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestHowLongTheEndOfMainWaits(t *testing.T) {
	for name, c := range map[string]struct {
		stop, spared bool
		work, want   time.Duration
	}{
		"no stop request": {work: time.Second},
		"short work":      {stop: true, work: time.Second, want: time.Second},
		"long work":       {stop: true, work: time.Minute, want: 2 * time.Second},
		"short job":       {stop: true, spared: true, work: 5 * time.Second, want: 5 * time.Second},
		"long job":        {stop: true, spared: true, work: time.Minute, want: 10 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			status := NewProcess(nil).NewTask().runMain(Program{Main: func(main *Task, _ *List[string]) int64 {
				worker := SpawnSilent(main, func(self *Task, work time.Duration) {
					self.Spare(c.spared)
					time.Sleep(work)
				})
				relay := SpawnSilent(main, func(self *Task, work time.Duration) { Send(self, worker, work, "") })
				Send(main, relay, c.work, "")
				if c.stop {
					main.Process.RequestStop()
					panic(ErrCutOff)
				}
				return 0
			}}, nil)
			assert.Zero(t, status, name)
			assert.InDelta(t, c.want, time.Since(start), float64(2*time.Millisecond), name)
			time.Sleep(c.work)
			synctest.Wait()
		})
	}
}

func TestSparedTasksAreStoppedLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := NewProcess(nil), time.Now()
		ordinary, spared := p.NewTask(), p.NewTask()
		spared.Spare(true)
		p.RequestStop()
		<-ordinary.Stopping()
		assert.Zero(t, time.Since(start))
		<-spared.Stopping()
		assert.Equal(t, 10*time.Second, time.Since(start))
	})
}

func TestAWaitThatOutlastsTheGraceDoesNotReturn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job := NewProcess(nil).NewTask()
		job.Spare(true)
		job.Process.RequestStop()
		assert.NotPanics(t, func() { job.Wait(func() { time.Sleep(Grace / 2) }) })
		assert.PanicsWithValue(t, ErrCutOff, func() { job.Wait(func() { <-job.Stopping() }) })
	})
}
