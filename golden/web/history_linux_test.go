package web

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

// A move is an order to the bank. The zero move only reads.
type move struct {
	name             string
	from, to, amount int
}

func (m move) String() string { return fmt.Sprint(m.name, " ", m.from, " ", m.to, " ", m.amount) }

// books are three balances, and then the number of moves.
type books [4]int

// Each operation sees all of the books, so a linearizable history is a strictly serializable one.
var bank = porcupine.Model{
	Init: func() any { return books{} },
	Step: func(state, input, saw any) (bool, any) {
		b, m := state.(books), input.(move)
		legal := fmt.Sprint(b) == "["+saw.(string)+"]"
		if m.amount > 0 {
			b[m.from] -= m.amount
			b[m.to] += m.amount
			b[3]++
		}
		return legal, b
	},
}

// A history is what the clients of a bank were told, over several of its lives.
type history struct {
	began time.Time

	mu      sync.Mutex
	known   []porcupine.Operation
	inDoubt []porcupine.Operation // moves with no answer, or an error that they did not ask for
	ways    map[string]int        // how many of the known went by each
}

func (h *history) now() int64 { return int64(time.Since(h.began)) }

// add records an operation that has just ended, having seen saw or, if that is empty, failed.
func (h *history) add(way string, m move, call int64, saw string) {
	operation := porcupine.Operation{Input: m, Call: call, Output: saw, Return: h.now()}
	h.mu.Lock()
	defer h.mu.Unlock()
	if saw != "" {
		h.known = append(h.known, operation)
		h.ways[way]++
	} else if m.amount > 0 {
		h.inDoubt = append(h.inDoubt, operation)
	}
}

// awaitMore waits until each way has worked some more times.
func (h *history) awaitMore(t *testing.T, times int) {
	h.mu.Lock()
	clear(h.ways)
	h.mu.Unlock()
	batchtest.Await(t, "every way has worked", func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		least := times
		for _, way := range ways {
			least = min(least, h.ways[way])
		}
		return least == times
	})
}

// settled adds the moves in doubt that have a receipt. They may have happened at any later time.
func (h *history) settled(receipts string) []porcupine.Operation {
	saw := map[string]string{}
	for receipt := range strings.SplitSeq(receipts, "\n") {
		order, books, _ := strings.Cut(receipt, "=")
		saw[order] = books
	}
	operations := h.known
	for _, operation := range h.inDoubt {
		if books, ok := saw[operation.Input.(move).String()]; ok {
			operation.Output, operation.Return = books, math.MaxInt64
			operations = append(operations, operation)
		}
	}
	return operations
}

const audit = "GET /audit"

var ways = []string{audit, audit, audit, "POST /handler", "POST /ticketed", "POST /actor", "POST /worker"}

// A customer uses one life of the bank, until that ends.
type customer struct {
	*history
	server  *batchtest.Server
	conn    *batchtest.Conn
	tickets *sync.Map
	isCut   bool
}

var orders atomic.Int64

func (c *customer) ask(t *testing.T, what, body string) string {
	reply, err := c.conn.Try(c.server.Request(what, body))
	if c.isCut = err != nil; c.isCut || reply.Status != 200 {
		return ""
	}
	if ticket := reply.Header.Get("ticket"); ticket != "" {
		_, isTaken := c.tickets.Swap(ticket, true)
		assert.False(t, isTaken, "ticket %s was given twice", ticket)
	}
	return reply.Body
}

func (c *customer) run(t *testing.T, random *rand.Rand) {
	for !c.isCut {
		way, m := ways[random.IntN(len(ways))], move{}
		if way != audit {
			m = move{fmt.Sprint(orders.Add(1)), random.IntN(3), random.IntN(3), random.IntN(6)}
		}
		if way == "POST /worker" {
			m.amount++ // a job that trapped would be tried again and again
		}
		call := c.now()
		saw := c.ask(t, way, m.String())
		if saw == "queued" {
			for saw = ""; saw == "" && !c.isCut; saw = c.ask(t, "GET /receipt", m.String()) {
				time.Sleep(2 * time.Millisecond)
			}
		}
		c.add(way, m, call, saw)
	}
}

func TestHistoriesAreStrictlySerializable(t *testing.T) {
	const lives, customers = 3, 12
	suite.OnBoth(t, "till", func(t *testing.T, till batchtest.Program) {
		data, h := t.TempDir(), &history{began: time.Now(), ways: map[string]int{}}
		for life := range uint64(lives) {
			server := serve(t, till, data, "0", "bank")
			var group sync.WaitGroup
			var tickets sync.Map
			t.Cleanup(func() {
				server.Process.Process.Kill()
				group.Wait()
			})
			for i := range uint64(customers) {
				c := customer{history: h, server: server, conn: server.Dial(), tickets: &tickets}
				group.Go(func() { c.run(t, rand.New(rand.NewPCG(life, i))) })
			}
			h.awaitMore(t, 25)
			limitFileSize(t, server.Process, 1)
			server.AwaitLog("wal commit failed")
			limitFileSize(t, server.Process, unix.RLIM_INFINITY)
			h.awaitMore(t, 25)
			log := server.Stop(syscall.SIGKILL).Stderr
			group.Wait()
			require.NotContains(t, log, "DATA RACE")
			for line := range strings.Lines(batch.WithoutLongHolds(log)) {
				if strings.HasSuffix(line, "\n") {
					require.Regexp(t, `^  |nothing to move|wal commit failed|[Ff]ile too large|ended with its process`, line)
				}
			}
		}

		server, call := serve(t, till, data, "0", "bank"), h.now()
		h.add(audit, move{}, call, server.Do(audit, "").Body)
		operations := h.settled(server.Do("GET /receipts", "").Body)
		t.Logf("%d operations, and %d moves in doubt", len(operations), len(h.inDoubt))
		assert.Equal(t, porcupine.Ok, porcupine.CheckOperationsTimeout(bank, operations, 30*time.Second))
	})
}
