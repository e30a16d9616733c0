package pgtest

import (
	"syscall"
	"time"
)

// sleepUntil asks the kernel, since Go's own timers can be a millisecond late.
func sleepUntil(due time.Time) {
	for left := time.Until(due); left > 0; left = time.Until(due) {
		_ = syscall.Nanosleep(new(syscall.NsecToTimespec(int64(left))), nil)
	}
}
