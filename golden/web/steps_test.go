package web

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

// inTrouble runs test against a till with a stock of 100, whose requests may compute for limitMS.
func inTrouble(t *testing.T, limitMS string, test func(*testing.T, *batchtest.Server)) {
	suite.OnBoth(t, "till", func(t *testing.T, till batchtest.Program) {
		env := []string{"WO_DATA=data", "WO_MAILBOX=4"}
		test(t, till.Start(t, t.TempDir(), env, "100", "trouble", limitMS).Listening())
	})
}

const noLimit = "0"

func TestActorAndHandlersLoseNoUpdate(t *testing.T) {
	inTrouble(t, noLimit, func(t *testing.T, till *batchtest.Server) {
		restocking := till.Dial().Send(till.Request("POST /clerk", "restock"))
		assert.Len(t, crowd(t, till, 8, 10, "POST /plain")[201], 80)
		assert.Equal(t, 200, restocking.Receive().Status)
		assert.Equal(t, "200 stock=120 sales=80 jobs=80", till.Get("/report"))
	})
}

func TestEndlessReadersHoldUpNobody(t *testing.T) {
	inTrouble(t, noLimit, func(t *testing.T, till *batchtest.Server) {
		till.Dial().Send(till.Request("POST /clerk", "report"))
		till.Expect("reporting")
		till.Dial().Send(till.Request("GET /spin", ""))
		till.Expect("spinning on 100")
		assert.Len(t, crowd(t, till, 4, 2, "POST /plain")[201], 8)
		assert.Equal(t, "200 stock=92 sales=8 jobs=8", till.Get("/report"))
	})
}

// If the print made the write before it durable, the trap could not undo that.
func TestPrintCommitsNothing(t *testing.T) {
	inTrouble(t, noLimit, func(t *testing.T, till *batchtest.Server) {
		assert.Equal(t, internalError, till.Do("POST /loud", "trap").String())
		till.Expect("before trap", "after trap")
		assert.Len(t, crowd(t, till, 16, 2, "POST /loud")[201], 32)
		assert.Equal(t, "200 stock=68 sales=0 jobs=0", till.Get("/report"))
		assert.Equal(t, 32, strings.Count(till.Stop(syscall.SIGKILL).Stdout, "after "))
	})
}

func TestEndlessLoopIsCutOffAndUndone(t *testing.T) {
	inTrouble(t, "300", func(t *testing.T, till *batchtest.Server) {
		assert.Equal(t, internalError, till.Do("POST /spin", "").String())
		assert.Equal(t, internalError, till.Do("POST /nested", "").String(), "the time is that of the outer request")
		assert.Equal(t, 201, till.Do("POST /block", "").Status)
		assert.Equal(t, "200 stock=99 sales=1 jobs=1", till.Get("/report"))
		outcome := till.Stop(syscall.SIGKILL)
		assert.Empty(t, outcome.Stdout, "no catch stops it")
		assert.Regexp(t, `wo: POST /spin was cut off and undone after computing for 300ms\n  at `, outcome.Stderr)
	})
}

func TestLongHoldIsLoggedWithItsStack(t *testing.T) {
	inTrouble(t, noLimit, func(t *testing.T, till *batchtest.Server) {
		assert.Equal(t, 200, till.Do("POST /nap", "").Status)
		till.Dial().Send(till.Request("POST /hold", ""))
		till.AwaitLog(" in hold\n")
		assert.Regexp(t, `^wo: POST /nap has held up all other writers for \S+\n  at .+ in nap\n(  at .+\n)+`+
			`wo: POST /hold has held up all other writers for \S+\n  at .+ in hold\n(  at .+\n)+$`, till.Stop(syscall.SIGKILL).Stderr)
	})
}

func TestQueuedRequestIsDroppedWithItsClient(t *testing.T) {
	inTrouble(t, noLimit, func(t *testing.T, till *batchtest.Server) {
		holder := till.Dial().Send(till.Request("POST /hold", ""))
		till.Expect("holding 100")
		gone := till.Dial().Send(till.Request("POST /loud", "gone"))
		till.Expect("before gone")
		require.NoError(t, gone.CloseWrite())
		patient := till.Dial().Send(till.Request("POST /loud", "patient"))
		till.Expect("before patient")
		for range 10 { // which also gives the server time to see who has left
			assert.Equal(t, "200 stock=100 sales=0 jobs=0", till.Get("/report"), "readers pass a writer")
			time.Sleep(10 * time.Millisecond)
		}

		require.NoError(t, os.WriteFile(filepath.Join(till.Dir, "release"), nil, 0o666))
		assert.Equal(t, 200, holder.Receive().Status)
		assert.Equal(t, 201, patient.Receive().Status)
		gone.Rest()
		assert.Equal(t, "200 stock=-1 sales=0 jobs=0", till.Get("/report"))
	})
}

func TestHeldSendTakesItsPlaceOrTraps(t *testing.T) {
	inTrouble(t, noLimit, func(t *testing.T, till *batchtest.Server) {
		assert.Equal(t, 200, till.Do("POST /notes", "3").Status)
		assert.Equal(t, "200 3 notes", till.Do("POST /clerk", "count").String())
		assert.Equal(t, internalError, till.Do("POST /notes", "20").String())
		till.AwaitLog("actor mailbox full")
		var count batchtest.Reply
		batchtest.Await(t, "the mailbox has room", func() bool {
			count = till.Do("POST /clerk", "count")
			return count.Status == 200
		})
		assert.Equal(t, "3 notes", count.Body)
		assert.Equal(t, "200 stock=99 sales=1 jobs=1", till.Get("/report"))
	})
}

func TestStopSparesTheActorOfARequest(t *testing.T) {
	inTrouble(t, noLimit, func(t *testing.T, till *batchtest.Server) {
		gateway, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		require.NoError(t, err)
		defer gateway.Close()
		gateway.SetDeadline(time.Now().Add(time.Minute))
		idle := till.Dial().Send(till.Request("GET /report", ""))
		idle.Receive()
		client := till.Dial().Send(till.Request("POST /charge", fmt.Sprint(gateway.Addr().(*net.TCPAddr).Port)))
		charge, err := gateway.Accept()
		require.NoError(t, err)
		defer charge.Close()

		require.NoError(t, till.Process.Process.Signal(syscall.SIGTERM))
		idle.Rest() // the stop has begun
		fmt.Fprint(charge, "charged")
		assert.Equal(t, "200 charged", client.Receive().String())
		assert.Zero(t, till.Finish().Status)
	})
}
