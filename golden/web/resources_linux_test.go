package web

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func limitFileSize(t *testing.T, p *batchtest.Process, size uint64) {
	require.NoError(t, unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
}

func TestFailingDiskAcknowledgesNoLostSale(t *testing.T) {
	eitherWay(t, func(t *testing.T, program batchtest.Program, sell string) {
		data := t.TempDir()
		till := serve(t, program, data, "100000")
		require.Equal(t, 201, till.Do(sell, "first").Status)
		limitFileSize(t, till.Process, 16<<10)
		sent := crowd(t, till, 16, 64, sell)
		require.NotEmpty(t, sent[500], "the disk must have failed")
		assert.Equal(t, 16*64, len(sent[201])+len(sent[500]))
		assert.Equal(t, 200, till.Do("GET /report", "").Status)
		limitFileSize(t, till.Process, unix.RLIM_INFINITY)
		assert.Equal(t, 201, till.Do(sell, "last").Status, "there is room again")
		till.Stop(syscall.SIGKILL)

		sales := strings.Fields(serve(t, program, data, "0").Do("GET /sales", "").Body)
		assert.Subset(t, sales, append(sent[201], "first", "last"))
	})
}

func TestNoJobRunsWhileTheDiskFails(t *testing.T) {
	suite.OnBoth(t, "drain", func(t *testing.T, program batchtest.Program) {
		server := serve(t, program, t.TempDir())
		require.Equal(t, 200, server.Do("GET /enqueue", "").Status)
		limitFileSize(t, server.Process, 1)
		for range 3 {
			assert.Equal(t, "200 1", server.Get("/pending"))
		}
		limitFileSize(t, server.Process, unix.RLIM_INFINITY)
		assert.Equal(t, "200 0", server.Get("/pending"))
		assert.Equal(t, "ran\n", server.Stop(syscall.SIGTERM).Stdout)
	})
}

func descriptors(t *testing.T, p *batchtest.Process) int {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.Process.Pid))
	require.NoError(t, err)
	return len(open)
}

func statusKiB(t *testing.T, p *batchtest.Process, row string) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	require.NoError(t, err)
	size, err := strconv.Atoi(string(regexp.MustCompile(row + `:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	return size
}

// withstand has waves of a thousand clients stall at every stage of a request and leave.
func withstand(t *testing.T, server *batchtest.Server, target string) {
	request := server.Request("GET "+target, "")
	stalls := []string{"", request[:len(request)-4], server.Request("POST "+target, "", "content-length: 1000000") + "x", request}
	require.Equal(t, 200, server.Raw(request).Status)
	atStart := descriptors(t, server.Process)
	for range 2 {
		var stalled []*batchtest.Conn
		for i := range 1000 {
			stalled = append(stalled, server.Dial().Send(stalls[i%len(stalls)]))
		}
		require.Equal(t, 200, server.Raw(request).Status)
		require.GreaterOrEqual(t, descriptors(t, server.Process), 1000)
		for _, c := range stalled {
			c.Close()
		}
		batchtest.Await(t, "the descriptors are closed", func() bool { return descriptors(t, server.Process) <= atStart })
	}
}

func TestStalledClientsDelayNobody(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) { withstand(t, site, "/echo") })
}

func TestStalledClientsLeaveNoActors(t *testing.T) {
	suite.OnBoth(t, "parallel", func(t *testing.T, p batchtest.Program) { withstand(t, serveInParallel(t, p, "0"), "/nego") })
}

// The stalled bodies would take 150 MiB if they were held, and the downloads 320.
func TestBodiesInFlightTakeBoundedMemory(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, program batchtest.Program) {
		dir := t.TempDir()
		require.NoError(t, batch.WriteFiles(dir, map[string][]byte{"public/large.zip": make([]byte, 16*mebibyte)}))
		site := program.Start(t, dir, []string{"WO_DATA=" + dir, "TMPDIR=" + dir}).Listening()
		before := statusKiB(t, site.Process, "VmRSS")
		for range 20 {
			site.Dial().Send(site.Request("GET /static/large.zip", ""))
		}
		post := site.Request("POST /count", strings.Repeat("x", mebibyte))
		var last *batchtest.Conn
		for range 150 {
			last = site.Dial().Send(post[:len(post)-1])
		}
		batchtest.Await(t, "bodies go to files", func() bool {
			spooled, _ := filepath.Glob(dir + "/wo-upload-*")
			return len(spooled) >= 100
		})
		assert.Equal(t, "200 1", site.Raw(post).String())
		assert.Equal(t, "200 2", last.Send("x").Receive().String())
		if !batchtest.RaceDetector() {
			assert.Less(t, statusKiB(t, site.Process, "VmRSS")-before, 100<<10)
		}
	})
}

func TestConnectionsPastTheLimitWait(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, program batchtest.Program) {
		site := program.Start(t, t.TempDir(), []string{"CONNECTIONS=1", "WO_DATA=" + t.TempDir()}).Listening()
		count := site.Request("POST /count", "")
		first, second := site.Dial(), site.Dial().Send(count)
		for _, want := range []string{"200 1", "200 2", "200 3"} {
			assert.Equal(t, want, first.Send(count).Receive().String())
		}
		first.Close()
		assert.Equal(t, "200 4", second.Receive().String())
	})
}

func TestClientThatDoesNotReadDelaysNobody(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		deaf := site.Dial().Send(site.Request("GET /large", ""))
		site.Expect("sending")
		assert.Equal(t, "200 1", site.Do("POST /count", "").String())
		assert.Equal(t, 16*mebibyte, len(deaf.Receive().Body))
	})
}
