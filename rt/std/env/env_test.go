//go:build unix

package env

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
)

func TestEmptyIsNotUnset(t *testing.T) {
	t.Setenv("WO_TEST_EMPTY", "")
	assert.Equal(t, rt.Some(""), Get("WO_TEST_EMPTY"))
	assert.Zero(t, Get("WO_TEST_UNSET"))
}

func TestSignalsBecomeStopRequests(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		task := rttest.NewTask(t)
		require.False(t, Stopping(task))
		require.NoError(t, syscall.Kill(os.Getpid(), sig))
		<-task.Stopping()
		assert.True(t, Stopping(task))
	}
}
