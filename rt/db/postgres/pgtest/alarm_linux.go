package pgtest

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An alarm is a timer of the kernel. Go's own can be a millisecond late, and a
// sleeping system call would hold up the goroutines of other connections.
type alarm struct {
	*os.File
	fd int
}

func newAlarm() (alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	return alarm{os.NewFile(uintptr(fd), "timer"), fd}, err
}

func (a alarm) sleepUntil(due time.Time) (err error) {
	if left := time.Until(due); left > 0 {
		if err = unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(left))}, nil); err == nil {
			_, err = a.Read(make([]byte, 8))
		}
	}
	return err
}
