//go:build full && linux

package cluster

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
	"wo/rt/db/postgres/pgtest"
)

// A move is an order to the bank. One with no amount only looks.
type move struct {
	name             string
	from, to, amount int
}

func (m move) String() string { return fmt.Sprint(m.name, " ", m.from, " ", m.to, " ", m.amount) }

// books are three balances, and then the number of moves.
type books [4]int

// Each operation sees all of the books, so a linearizable history is a strictly serializable one.
var model = porcupine.Model{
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

// A node is a place for a process, with its own way to each server.
type node struct {
	on      batch.BackEnd
	proxies []*pgtest.Proxy
	ops     string
	server  atomic.Pointer[batchtest.Server]
	served  atomic.Int64
}

// A bank is three nodes, their customers, and what those were told.
type bank struct {
	t      *testing.T
	nodes  [3]node
	env    []string
	began  time.Time
	client http.Client
	orders atomic.Int64

	closed    atomic.Bool
	customers sync.WaitGroup

	mu       sync.Mutex
	known    []porcupine.Operation
	inDoubt  []porcupine.Operation // moves that had no answer
	refused  []move                // with a 503
	mistakes []string              // any other answer
}

// openBank starts all nodes at once, on a store that is yet to be made.
func openBank(t *testing.T, bug string, servers ...*pgtest.Server) *bank {
	b := &bank{t: t, env: []string{"BUG=" + bug}, began: time.Now()}
	b.client.Transport = &http.Transport{MaxIdleConnsPerHost: 16}
	var starting []*batchtest.Process
	for i, on := range []batch.BackEnd{batch.Go, batch.VM, batch.Go} {
		n := &b.nodes[i]
		n.on, n.ops = on, "127.0.0.1:"+batchtest.FreePort(t)
		for _, server := range servers {
			proxy, err := pgtest.NewProxy(server.Address, time.Duration(i)*time.Millisecond) // the last has several appends under way
			require.NoError(t, err)
			t.Cleanup(proxy.Close)
			n.proxies = append(n.proxies, proxy)
		}
		starting = append(starting, b.launch(n))
	}
	for i, p := range starting {
		b.nodes[i].server.Store(p.Listening())
	}
	return b
}

func (b *bank) launch(n *node) *batchtest.Process {
	var addresses []string
	for _, p := range n.proxies {
		addresses = append(addresses, p.Address)
	}
	return suite.Program("bank", n.on).Start(b.t, b.t.TempDir(), append(b.env, "WO_DATA="+pgtest.URL(addresses...), "WO_OPS="+n.ops))
}

// ask returns the status, or 0 if there was no answer.
func (b *bank) ask(address, what, body string) (status int, answer string) {
	method, path, _ := strings.Cut(what, " ")
	request, _ := http.NewRequestWithContext(b.t.Context(), method, "http://"+address+path, strings.NewReader(body))
	request.GetBody = nil // or it might be sent again
	response, err := b.client.Do(request)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, ""
	}
	return response.StatusCode, string(text)
}

const audit = "GET /audit"

func (b *bank) newMove(from, to, amount int) move {
	return move{fmt.Sprint(b.orders.Add(1)), from, to, amount}
}

// do makes one operation of the history.
func (b *bank) do(n *node, way string, m move) (status int) {
	call := int64(time.Since(b.began))
	status, saw := b.ask(n.server.Load().Address, way, m.String())
	operation := porcupine.Operation{Input: m, Call: call, Output: saw, Return: int64(time.Since(b.began))}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch status {
	case http.StatusOK:
		b.known = append(b.known, operation)
		n.served.Add(1)
	case http.StatusServiceUnavailable:
		b.refused = append(b.refused, m)
	case 0:
		b.inDoubt = append(b.inDoubt, operation)
	default:
		b.mistakes = append(b.mistakes, fmt.Sprint(way, " ", m, ": ", status))
	}
	return status
}

// load gives each node some customers.
func (b *bank) load() {
	ways := []string{audit, audit, "POST /move", "POST /move", "POST /actor"}
	b.t.Cleanup(b.close)
	for i := range uint64(12) {
		random := rand.New(rand.NewPCG(1, i))
		b.customers.Go(func() {
			for ; !b.closed.Load(); time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond) {
				way, m := ways[random.IntN(len(ways))], move{}
				if way != audit {
					m = b.newMove(random.IntN(3), random.IntN(3), random.IntN(6))
				}
				b.do(&b.nodes[i%3], way, m)
			}
		})
	}
}

func (b *bank) close() {
	b.closed.Store(true)
	b.customers.Wait()
}

// awaitMore waits until each node has served some more.
func (b *bank) awaitMore(times int64) {
	b.t.Helper()
	for i := range b.nodes {
		b.nodes[i].served.Store(0)
	}
	for i := range b.nodes {
		batchtest.Await(b.t, fmt.Sprint("node ", i, " serves"), func() bool { return b.nodes[i].served.Load() >= times })
	}
}

// hold has a node take the right to write for a while. The status comes later.
func (b *bank) hold(n *node, ms int) <-chan int {
	status, m := make(chan int, 1), b.newMove(0, 1, 1)
	b.customers.Go(func() { status <- b.do(n, fmt.Sprint("POST /hold/", ms), m) })
	batchtest.Await(b.t, "it holds", func() bool {
		held, _ := os.ReadFile(filepath.Join(n.server.Load().Dir, "holding"))
		return string(held) == m.String()
	})
	return status
}

// verdict closes the bank, and has a node that starts anew say what has lasted.
func (b *bank) verdict() error {
	b.close()
	witness := &node{on: batch.Go, proxies: b.nodes[0].proxies, ops: "127.0.0.1:0"}
	witness.server.Store(b.launch(witness).Listening())
	b.do(witness, audit, move{})
	saw := map[string]string{}
	for receipt := range strings.SplitSeq(witness.server.Load().Do("GET /receipts", "").Body, "\n") {
		order, books, _ := strings.Cut(receipt, "=")
		saw[order] = books
	}
	operations := b.known
	for _, operation := range b.inDoubt {
		if books, ok := saw[operation.Input.(move).String()]; ok { // it may have happened at any later time
			operation.Output, operation.Return = books, math.MaxInt64
			operations = append(operations, operation)
		}
	}
	b.t.Logf("%d operations, %d without an answer, and %d refused", len(operations), len(b.inDoubt), len(b.refused))
	for _, m := range b.refused {
		if saw[m.String()] != "" {
			b.mistakes = append(b.mistakes, fmt.Sprint(m, " was refused, and yet made"))
		}
	}
	if b.mistakes != nil {
		return fmt.Errorf("wrong answers: %q", b.mistakes)
	}
	return isLinearizable(operations)
}

var errIllegal = errors.New("the history is not strictly serializable")

func isLinearizable(operations []porcupine.Operation) error {
	switch porcupine.CheckOperationsTimeout(model, operations, 30*time.Second) {
	case porcupine.Ok:
		return nil
	case porcupine.Illegal:
		return errIllegal
	}
	return fmt.Errorf("the history of %d operations could not be checked in time", len(operations))
}
