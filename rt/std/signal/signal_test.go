//go:build unix

package signal

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
)

func TestOn(t *testing.T) {
	task, got := rttest.NewTask(t), make(chan int64)
	a := rt.SpawnSilent(task, func(_ *rt.Task, s *rt.Signal) { got <- s.Sig })
	On(task, 12, a, rttest.At)
	for range 2 {
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGUSR2))
		assert.EqualValues(t, 12, <-got)
	}
	rttest.Traps(t, rt.IO, "SIGTERM/SIGINT belong to the stop latch, not signal.on", func() { On(task, 15, a, rttest.At) })
	rttest.Traps(t, rt.IO, "signal.on offers SIGWINCH/SIGCHLD/SIGHUP/SIGUSR1/SIGUSR2", func() { On(task, 9, a, rttest.At) })
}
