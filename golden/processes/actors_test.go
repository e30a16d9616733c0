//go:build unix

package processes

import (
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func TestConcurrentTransfersKeepTheirTotal(t *testing.T) {
	suite.OnBoth(t, "transfers", func(t *testing.T, transfers batchtest.Program) {
		for _, storage := range []string{"WO_EPHEMERAL=1", "WO_DATA=data"} {
			got := transfers.Start(t, t.TempDir(), []string{storage, "GOMAXPROCS=4"}).Finish()
			assert.Equal(t, batch.Outcome{Stdout: "total 800, wrong audits 0\n"}, got, storage)
		}
	})
}

func runsInBoundedMemory(t *testing.T, name, stdout string, args ...string) {
	if runtime.GOOS != "linux" || batchtest.RaceDetector() {
		t.Skip("the limit is for Linux, without the race detector's own memory")
	}
	const limitKB = 100 << 10
	suite.OnBoth(t, name, func(t *testing.T, program batchtest.Program) {
		p := program.Start(t, t.TempDir(), []string{"WO_EPHEMERAL=1"}, args...)
		require.Equal(t, batch.Outcome{Stdout: stdout}, p.Finish())
		peakKB := int(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		t.Logf("peak memory: %d KB", peakKB)
		assert.Less(t, peakKB, limitKB)
	})
}

// The actors' lists alone would take 256 MB if they were kept. A full run has a
// million, so that what the runtime itself keeps of each would show too.
func TestForgottenActorsAreFreed(t *testing.T) {
	count, ballast := "125000", "256"
	if batch.Full {
		count, ballast = "1000000", "32"
	}
	runsInBoundedMemory(t, "mayflies", count+"\n", count, ballast)
}

// Any one piece that shared its body's bytes would keep 200 MB.
func TestKeptPiecesDoNotKeepTheirWholes(t *testing.T) {
	runsInBoundedMemory(t, "pieces", "600 200 200 200 200\n")
}
