//go:build full && linux

package cluster

import (
	"bufio"
	"bytes"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
	"wo/rt/db/postgres/pgtest"
	"wo/rt/db/tools"
)

// A point is a moment of a commit: how much of the append gets through, and whether the answer is then awaited.
type point struct {
	pass        func(size int) int
	afterAnswer bool
}

const executeAndSync, syncAlone = 15, 5 // the sizes of the messages that end an append

var (
	beforeSync = point{pass: func(size int) int { return size - syncAlone }}
	points     = []point{
		{pass: func(int) int { return 0 }},
		{pass: func(size int) int { return size / 2 }},
		{pass: func(size int) int { return size - executeAndSync }},
		beforeSync,
		{pass: func(size int) int { return size }},
		{afterAnswer: true},
	}
)

// strike ends the connection of a node's next commit at a point, and returns when it has.
func strike(t *testing.T, proxy *pgtest.Proxy, at point, fate pgtest.Fate) {
	var isDone atomic.Bool
	proxy.Meddle(func(toServer bool, sent []byte) (int, pgtest.Fate) {
		const frameEndAndBindEnd, inserted = "\xa7\x00\x01\x00\x01E", "INSERT 0 1"
		switch {
		case at.afterAnswer && !toServer && bytes.Contains(sent, []byte(inserted)) && !isDone.Swap(true):
			return 0, fate
		case !at.afterAnswer && toServer && bytes.Contains(sent, []byte(frameEndAndBindEnd)) && !isDone.Swap(true):
			return at.pass(len(sent)), fate
		}
		return len(sent), pgtest.Lives
	})
	batchtest.Await(t, "a commit is struck", isDone.Load)
	proxy.Meddle(nil)
}

// requireWrites requires that a node commits within 5 s.
func (b *bank) requireWrites(n *node) {
	began := time.Now()
	require.Equal(b.t, http.StatusOK, b.do(n, "POST /move", b.newMove(0, 1, 1)))
	b.t.Logf("writes resumed after %v", time.Since(began).Round(time.Millisecond))
	assert.Less(b.t, time.Since(began), 5*time.Second)
}

func (b *bank) requireJobsCountedOnce() {
	batchtest.Await(b.t, "the jobs are done", func() bool { return strings.HasPrefix(b.nodes[0].server.Load().Get("/jobs"), "200 0 pending") })
	assert.Equal(b.t, "200 0 pending, 0 not counted once", b.nodes[1].server.Load().Get("/jobs"))
}

func TestNodesAreKilledPausedAndCutOff(t *testing.T) {
	t.Parallel()
	server := startPostgres(t)
	b := openBank(t, "", server)
	b.load()
	for i := range b.nodes {
		n := &b.nodes[i]
		b.awaitMore(30)
		n.server.Load().Stop(syscall.SIGKILL)
		n.server.Store(b.launch(n).Listening())
		for _, at := range points {
			strike(t, n.proxies[0], at, pgtest.IsCut)
			b.awaitMore(5)
		}
	}

	// A long step keeps the right to write, and one whose node is paused or cut off loses it.
	assert.Equal(t, http.StatusOK, <-b.hold(&b.nodes[1], 4500))
	status := b.hold(&b.nodes[0], 300)
	require.NoError(t, b.nodes[0].server.Load().Process.Process.Signal(syscall.SIGSTOP))
	b.requireWrites(&b.nodes[1])
	require.NoError(t, b.nodes[0].server.Load().Process.Process.Signal(syscall.SIGCONT))
	assert.Equal(t, http.StatusServiceUnavailable, <-status)
	b.awaitMore(30)
	strike(t, b.nodes[2].proxies[0], beforeSync, pgtest.Hangs)
	b.requireWrites(&b.nodes[0])
	b.awaitMore(30)

	require.NoError(t, b.verdict())
	b.requireJobsCountedOnce()
	_, err := tools.Store{Path: pgtest.URL(server.Address)}.Check()
	assert.NoError(t, err)
}

func TestPostgresCrashesAndIsThenReplacedByItsStandby(t *testing.T) {
	t.Parallel()
	primary := startPostgres(t)
	standby, err := primary.Standby()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Remove()) })
	sql(t, primary, "alter system set synchronous_standby_names = 'standby'", "select pg_reload_conf()")
	batchtest.Await(t, "the standby is synchronous", func() bool { return sql(t, primary, "select sync_state from pg_stat_replication") == "sync" })

	refused := suite.Program("bank", "go").Start(t, t.TempDir(), []string{"WO_DATA=" + pgtest.URL(standby.Address)}).Finish()
	assert.Equal(t, 2, refused.Status)
	assert.Contains(t, refused.Stderr, "it is a standby")

	b := openBank(t, "", primary, standby)
	live := b.nodes[1].server.Load()
	events := bufio.NewScanner(live.Dial().Send(live.Request("GET /live", "", "accept: text/event-stream")))
	awaitEvent := func(event string) {
		for events.Text() != event {
			require.True(t, events.Scan(), "the live page has ended")
		}
	}
	awaitEvent("data: 0 last")
	b.load()
	for _, mend := range []func() error{primary.Restart, standby.Promote} {
		b.awaitMore(50)
		require.NoError(t, primary.Crash())
		for i := range b.nodes {
			n, began := &b.nodes[i], time.Now()
			assert.Equal(t, http.StatusServiceUnavailable, b.do(n, audit, move{}))
			assert.Equal(t, http.StatusServiceUnavailable, b.do(n, "POST /move", b.newMove(0, 1, 1)))
			assert.Less(t, time.Since(began), 5*time.Second)
			health, _ := b.ask(n.ops, "GET /healthz", "")
			assert.Equal(t, http.StatusServiceUnavailable, health)
		}
		require.NoError(t, mend())
	}
	b.awaitMore(50)

	require.Equal(t, http.StatusOK, b.do(&b.nodes[0], "POST /move", move{"last", 0, 1, 1}))
	awaitEvent("data: 1 last")
	for i := range b.nodes {
		b.nodes[i].server.Load().Expect("saw last 0 1 1")
		health, _ := b.ask(b.nodes[i].ops, "GET /healthz", "")
		assert.Equal(t, http.StatusOK, health)
	}
	require.NoError(t, b.verdict())
	b.requireJobsCountedOnce()

	// A failover to a standby that was behind.
	sql(t, standby, "delete from wo.wo_log where first > (select max(first) - 100 from wo.wo_log)")
	for i := range b.nodes {
		ended := b.nodes[i].server.Load().Finish()
		assert.Equal(t, 1, ended.Status)
		assert.Contains(t, ended.Stderr, "the store no longer has commits that this process has seen")
		assert.NotContains(t, ended.Stderr, "fiber trap")
	}
}

func TestAPlantedBugInTheReadCheckIsCaught(t *testing.T) {
	b := openBank(t, "old answers", startPostgres(t))
	b.load()
	b.awaitMore(200)
	assert.ErrorIs(t, b.verdict(), errIllegal)
}

func TestAPlantedBugInTheFenceIsCaught(t *testing.T) {
	server := startPostgres(t)
	for bug, want := range map[string]error{"": nil, "no fence": errIllegal} {
		b := openBank(t, bug, server)
		status := b.hold(&b.nodes[0], 1000)
		b.nodes[0].proxies[0].Cut()
		b.requireWrites(&b.nodes[1])
		<-status
		assert.Equal(t, want, isLinearizable(b.known), bug)
		for i := range b.nodes {
			b.nodes[i].server.Load().Stop(syscall.SIGKILL)
		}
		sql(t, server, "drop schema wo cascade")
	}
}
