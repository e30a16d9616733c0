package rt

import (
	"sync/atomic"
	"time"
)

// Now is now: wall-clock milliseconds since 1970.
func Now() int64 {
	if stopped := stoppedAt.Load(); stopped != nil {
		return *stopped
	}
	return time.Now().UnixMilli()
}

// stoppedAt is the time that a test has set, or nil.
var stoppedAt atomic.Pointer[int64]

// StopClock is httpd.stop_clock. [Now] gives ms until the test or the program ends.
func StopClock(t *Task, ms int64) {
	State[stoppedClock](t.Process)
	stoppedAt.Store(&ms)
}

// A stoppedClock is the [Resource] that starts the clock again.
type stoppedClock struct{}

func (*stoppedClock) Release(owner *Task) {
	if owner == nil {
		stoppedAt.Store(nil)
	}
}

// Millis converts a program's milliseconds, of which there may be more than a
// Duration can count. A century is as good as for ever, and a negative number is 0.
func Millis(ms int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(max(ms, 0), century.Milliseconds())) * time.Millisecond
}
