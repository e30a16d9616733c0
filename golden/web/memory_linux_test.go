//go:build full

package web

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"wo/golden/batch/batchtest"
)

// A limit on the address space stands in for a container's, which a test cannot set.
func TestAFullMemoryRefusesOnlyGrowth(t *testing.T) {
	if batchtest.RaceDetector() {
		t.Skip("the race detector's own memory grows with the heap")
	}
	suite.OnBoth(t, "site", func(t *testing.T, program batchtest.Program) {
		site := watch(t, program, t.TempDir(), []string{"WO_LOG=error"})
		crowd(t, site.Server, 8, 4, "GET /lumps") // so that it has its threads
		limit := uint64(statusKiB(t, site.Process, "VmData")+160<<10) << 10
		require.NoError(t, unix.Prlimit(site.Process.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: unix.RLIM_INFINITY}, nil))
		require.Less(t, site.metrics()["wo_memory_capacity_bytes"], float64(limit))

		for site.Do("POST /lumps", "").Status == 200 {
		}
		site.AwaitLog("memory is nearly full, and writes")
		assert.Len(t, crowd(t, site.Server, 8, 50, "GET /lumps")[200], 400, "reads make as much garbage as the limit")
		for range 3 { // what a refused request undid has left some room
			for site.Do("POST /lumps?count=20", "").Status == 200 {
			}
		}
		lumps := site.metrics()[`wo_rows{table="Lump"}`]
		assert.Greater(t, lumps*4096, float64(90<<20))
		assert.Equal(t, 500, site.Do("PUT /lumps", strings.Repeat("longer", 1000)).Status)
		assert.Equal(t, 200, site.Do("PUT /lumps", "shorter").Status)

		assert.Equal(t, 200, site.Do("DELETE /lumps", fmt.Sprint(int(lumps)/3)).Status)
		assert.Equal(t, 200, site.Do("POST /lumps", "").Status)
		outcome := site.Stop(syscall.SIGTERM)
		assert.Zero(t, outcome.Status)
		assert.Regexp(t, `(?s)memory is running low.*ulimit -d.*trap 9 .*as memory is nearly full.*memory has room again`, outcome.Stderr)
	})
}
