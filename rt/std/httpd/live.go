package httpd

import (
	"time"

	"wo/rt"
	"wo/rt/db"
)

// After a run, a live page rests for as long as that took, within these limits. The
// commits of that time are merged into its next run.
const leastRest, mostRest = 25 * time.Millisecond, time.Second

// The collector halves a stack that is less than a quarter used, and each run would then
// grow it back, which costs a sixth of its time. So an idle page uses this much more.
const stackBallast = 6 << 10

//go:noinline
func keep(*[stackBallast]byte) {}

// A liveRun is the latest time that a live page was made.
type liveRun struct {
	reads    *db.Reads
	restEnds time.Time
}

// Record is httpd.record. It runs body, and keeps what that read for [AwaitChange].
func Record(t *rt.Task, isRerun bool, body rt.Callback, at rt.Site) {
	x, began := current(t, at), time.Now()
	reads := db.Recording(t, isRerun, func() { body(t, 0) })
	x.live = &liveRun{reads, time.Now().Add(min(max(time.Since(began), leastRest), mostRest))}
}

// AwaitChange is httpd.await_change. It waits until a commit has changed what [Record]
// last saw read, and reports false if the event stream is over first.
func AwaitChange(t *rt.Task, at rt.Site) (hasChanged bool) {
	x, over := current(t, at), t.Stopping()
	changed, stop := x.live.reads.Watch()
	defer stop()
	t.Wait(func() {
		var ballast [stackBallast]byte
		defer keep(&ballast)
		select {
		case commit := <-changed:
			t.Session.Observe(commit)
		case <-over:
			return
		}
		if rest := time.Until(x.live.restEnds); rest > 0 {
			select {
			case <-time.After(rest):
			case <-over:
				return
			}
		}
		hasChanged = true
	})
	return hasChanged
}
