package callback

// What programs see is tested in package golden. These tests are for the race
// detector, and for what takes too long there.

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
)

const at = "main.wo:7 main"

func inGo(t *rt.Task, work func()) {
	defer Begin(t, at).End()
	work()
}

func TestGuestsAndRequestsNeverRunAtOnce(t *testing.T) {
	const workers, rounds = 4, 200
	server, turn, shared := rt.NewProcess(nil).NewTask(), new(sync.Mutex), 0
	var all sync.WaitGroup
	server.Wait(func() {
		for range workers * rounds {
			request := server.NewRequest()
			request.Turn = turn
			all.Go(func() {
				request.Enter()
				defer request.Leave()
				fn := Give(request, false, at)
				call := func() {
					fn.Run(nil, func(task *rt.Task) {
						shared++
						task.Wait(func() {})
						inGo(task, func() {})
						shared++
					})
				}
				all.Go(call)
				inGo(request, call)
				request.Wait(func() { inGo(request, call) })
				shared++
			})
		}
		all.Wait()
	})
	assert.Equal(t, 7*workers*rounds, shared)
}

// A store stands for tables that the first task has to itself.
type store struct{ sessions int }

type session struct {
	rt.Session
	open bool
}

func (s *store) Close() error { return nil }

func (*store) Shared() bool    { return false }
func (*store) Durable() uint64 { return 0 }

func (s *store) NewSession(*rt.Task) rt.Session {
	s.sessions++
	return session{open: s.sessions == 1}
}

func (s session) HoldsStore() bool   { return s.open }
func (session) AwaitDurable(rt.Site) {}
func (session) ObserveAll()          {}
func (session) BeginWait()           {}
func (session) EndWait()             {}

func TestATransactionThatWaitsForAGuestIsNoDeadlock(t *testing.T) {
	defer func(was time.Duration) { patience = was }(patience)
	patience = 10 * time.Millisecond
	task := rt.NewProcess(new(store)).NewTask()
	elsewhere := func(usesTables bool) (ran bool, failure error) {
		fn := Give(task, usesTables, at)
		inGo(task, func() {
			var guest sync.WaitGroup
			guest.Go(func() { fn.Run(&failure, func(*rt.Task) { ran = true }) })
			guest.Wait()
		})
		return ran, failure
	}
	ran, failure := elsewhere(false)
	assert.True(t, ran)
	assert.NoError(t, failure)

	ran, failure = elsewhere(true)
	assert.False(t, ran)
	var trap *rt.Trap
	require.ErrorAs(t, failure, &trap)
	assert.Equal(t, rt.DB, trap.Code)

	// Another actor keeps its baton, as it would while it waits for the tables.
	foreign := Give(task.Process.NewTask(), false, at)
	failure = nil
	inGo(task, func() { foreign.Run(&failure, func(*rt.Task) { t.Error("it ran without the baton") }) })
	assert.ErrorAs(t, failure, &trap)
}

func BenchmarkCallFromGo(b *testing.B) {
	task := rt.NewProcess(nil).NewTask()
	fn := Give(task, false, at)
	inGo(task, func() {
		for b.Loop() {
			fn.Run(nil, func(*rt.Task) {})
		}
	})
}
