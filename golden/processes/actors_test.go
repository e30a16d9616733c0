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

func TestMillionActorsRunInBoundedMemory(t *testing.T) {
	if runtime.GOOS != "linux" || batchtest.RaceDetector() {
		t.Skip("the limit is for Linux, without the race detector's own memory")
	}
	// The actors' lists alone would take 256 MB if they were kept.
	const limitKB = 100 << 10
	suite.OnBoth(t, "mayflies", func(t *testing.T, mayflies batchtest.Program) {
		p := mayflies.Start(t, t.TempDir(), nil, "1000000")
		require.Equal(t, batch.Outcome{Stdout: "1000000\n"}, p.Finish())
		peakKB := int(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		t.Logf("peak memory: %d KB", peakKB)
		assert.Less(t, peakKB, limitKB)
	})
}
