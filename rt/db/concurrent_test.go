package db_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/vfs/crashfs"
)

// holdSync makes the next sync wait, and then end as the returned channel says.
func holdSync(fs *crashfs.FS) (outcome chan error, syncs *atomic.Int64) {
	outcome, syncs = make(chan error), new(atomic.Int64)
	fs.Intercept = func(c crashfs.Call) error {
		if c.Op == "sync" && syncs.Add(1) == 1 {
			return <-outcome
		}
		return nil
	}
	return outcome, syncs
}

// background runs body until it blocks. The result yields the trap that it ends with.
func background(body func()) chan *rt.Trap {
	done := make(chan *rt.Trap, 1)
	go func() { done <- rt.Catch(body) }()
	synctest.Wait()
	return done
}

func TestCommitsThatAreReadyTogetherShareASync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, fs, _ := stocked(t)
		outcome, syncs := holdSync(fs)
		var writers []chan *rt.Trap
		for range 20 {
			writers = append(writers, background(func() { shopV1.orders.Insert(r.newTask(), orderRow{item: 1}, at) }))
			assert.Empty(t, writers[len(writers)-1], "a commit returned before its sync")
		}
		assert.EqualValues(t, 20, shopV1.orders.Count(r.task))
		printer := background(func() { r.task.Outward(at) })
		assert.Empty(t, printer, "output got ahead of the disk")
		r.newTask().Outward(at) // this one has seen nothing, and need not wait

		outcome <- nil
		for _, done := range append(writers, printer) {
			assert.Nil(t, <-done)
		}
		assert.EqualValues(t, 2, syncs.Load())
	})
}

func TestALostCommitReachesEveryoneWhoCouldHaveSeenIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, fs, _ := stocked(t)
		s := shopV1
		early, reader, late, told, request, response := r.newTask(), r.newTask(), r.newTask(), r.newTask(), r.newTask(), r.newTask()
		s.stock.Get(early, 1, at)

		outcome, _ := holdSync(fs)
		first := background(func() { s.stock.Set(r.newTask(), 1, 4, at) })
		second := background(func() { s.orders.Insert(r.task, orderRow{item: 1}, at) })
		assert.EqualValues(t, 4, s.stock.Get(reader, 1, at))
		s.carts.Insert(late, itemRow{}, at)
		told.Session.Observe(reader.Session.Seen())
		request.Session.DeferSyncs(true)
		s.items.Insert(request, itemRow{name: "jam"}, at)
		response.Session.ObserveAll()
		watcher := background(func() { s.items.Wait(r.newTask(), s.items.Version(reader), 0, at) })

		outcome <- syscall.ENOSPC
		assert.Equal(t, db.CommitFailed(at), <-first)
		assert.Equal(t, db.CommitFailed(at), <-second)
		assert.Nil(t, <-watcher)
		assert.Equal(t, "1:tea=5[] ", s.contents(late))
		assert.Zero(t, s.carts.Count(late), "a later commit is undone too")

		s.stock.Set(late, 1, 3, at)
		for _, task := range []*rt.Task{reader, late, told, request, response} {
			s.stock.Get(task, 1, at)
			requireLost(t, func() { task.Outward(at) })
			task.Outward(at)
		}
		early.Outward(at)
		r.task.Outward(at)
		assert.Equal(t, "1:tea=3[] ", afterRestart(t, fs))
	})
}

func TestABlockOpenAtALossTrapsAtItsEnd(t *testing.T) {
	r, fs, _ := stocked(t)
	request := r.newTask()
	request.Session.DeferSyncs(true)
	shopV1.stock.Set(request, 1, 4, at)
	failNext(fs, "sync", syscall.ENOSPC)
	assert.Equal(t, db.CommitFailed(at), block(r.task, func() {
		shopV1.carts.Insert(r.task, itemRow{}, at)
		requireLost(t, func() { r.task.Outward(at) }) // waits for the disk while holding the store
	}))
	assert.Equal(t, "1:tea=5[] ", shopV1.contents(r.task))
	r.task.Outward(at)
	requireLost(t, func() { request.Outward(at) })
}

func TestAFullDiskTrapsADeferredWriteAtOnce(t *testing.T) {
	fs := crashfs.New(1)
	r := mustStart(t, shopV1.Schema, fs)
	r.task.Session.DeferSyncs(true)
	fs.Intercept = func(c crashfs.Call) error { return map[string]error{"write": syscall.ENOSPC}[c.Op] }
	requireLost(t, func() { shopV1.items.Insert(r.task, itemRow{}, at) })
	r.task.Outward(at)
}

func TestOnlyAClosingBraceGivesUpTheTurn(t *testing.T) {
	r, fs, _ := stocked(t)
	var turn sync.Mutex
	turn.Lock()
	r.task.Turn = &turn
	var free []bool
	fs.Intercept = func(c crashfs.Call) error {
		if c.Op == "sync" {
			if free = append(free, turn.TryLock()); free[len(free)-1] {
				turn.Unlock()
			}
		}
		return nil
	}
	shopV1.stock.Set(r.task, 1, 4, at)
	require.Nil(t, block(r.task, func() { shopV1.stock.Set(r.task, 1, 3, at) }))
	assert.Equal(t, []bool{false, true}, free)
}

func TestWaitEndsAtAChangeADeadlineOrAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _, _ := stocked(t)
		s := shopV1
		wait := func(ms int64) chan *rt.Trap {
			task := r.newTask()
			return background(func() { s.items.Wait(task, s.items.Version(task), ms, at) })
		}
		patient, brief := wait(1<<62), wait(50)
		s.orders.Insert(r.task, orderRow{item: 1}, at)
		time.Sleep(time.Minute)
		assert.Len(t, brief, 1)
		assert.Empty(t, patient)
		s.stock.Set(r.task, 1, 4, at)
		assert.Nil(t, <-patient)
		s.items.Wait(r.task, -1, 0, at)
		forever := wait(0)
		r.task.Process.RequestStop()
		assert.Nil(t, <-forever)
	})
}

func TestVanishedForgivesOnlyAnotherTasksDelete(t *testing.T) {
	r, _, _ := stocked(t)
	s, task := shopV1, r.task
	mine, theirs := s.items.Insert(task, itemRow{name: "a"}, at), s.items.Insert(task, itemRow{name: "b"}, at)
	reading := func(candidate, read item) bool {
		return s.items.Vanished(task, candidate, func() { s.stock.Get(task, read, at) })
	}
	s.items.Delete(r.newTask(), theirs, at)
	assert.False(t, s.items.Vanished(task, 1, func() { s.items.Delete(task, mine, at) }))
	assert.True(t, reading(theirs, theirs))
	requireTrap(t, rt.DB, "no such row", func() { reading(mine, mine) })
	requireTrap(t, rt.DB, "no such row", func() { reading(1, theirs) })
}

const accounts = 4

type balances [accounts]int64

// A transfer moves an amount; with none it only looks.
type transfer struct {
	from, to int
	amount   int64
}

// A receipt is what a transfer saw at its start, and whether it took effect.
type receipt struct {
	saw       balances
	committed bool
}

// Each block is one operation on the whole store, so a linearizable history is a
// strictly serializable one.
var bank = porcupine.Model{
	Init: func() any { return balances{} },
	Step: func(state, input, output any) (bool, any) {
		b, move, result := state.(balances), input.(transfer), output.(receipt)
		legal := result.saw == b
		if result.committed {
			b[move.from] -= move.amount
			b[move.to] += move.amount
		}
		return legal, b
	},
}

func readBalances(task *rt.Task) (b balances) {
	for i := range b {
		b[i] = shopV1.stock.Get(task, item(i+1), at)
		runtime.Gosched()
	}
	return b
}

func (move transfer) run(task *rt.Task, aborts bool) (result receipt) {
	if move.amount == 0 {
		return receipt{saw: db.View(task, func() balances { return readBalances(task) })}
	}
	result.committed = nil == block(task, func() {
		result.saw = readBalances(task)
		from, to := item(move.from+1), item(move.to+1)
		shopV1.stock.Set(task, from, result.saw[move.from]-move.amount, at)
		runtime.Gosched()
		if shopV1.stock.Set(task, to, shopV1.stock.Get(task, to, at)+move.amount, at); aborts {
			abort()
		}
	})
	return result
}

func TestConcurrentHistoriesAreSerializable(t *testing.T) {
	for _, flaky := range []bool{false, true} {
		fs := crashfs.New(1)
		r := mustStart(t, shopV1.Schema, fs)
		for i := range accounts {
			shopV1.items.Insert(r.task, itemRow{name: fmt.Sprint(i)}, at)
		}
		var clock, syncs atomic.Int64
		fs.Intercept = func(c crashfs.Call) error {
			if runtime.Gosched(); flaky && c.Op == "sync" && syncs.Add(1)%17 == 0 {
				return syscall.ENOSPC
			}
			return nil
		}
		var mu sync.Mutex
		var history []porcupine.Operation
		perform := func(client int, task *rt.Task, move transfer, aborts bool) {
			called := clock.Add(1)
			result := move.run(task, aborts)
			// What saw a lost commit never gets past the gate, so it is no part of the history.
			if rt.Catch(func() { task.Outward(at) }) == nil && (result.committed || move.amount == 0 || !flaky) {
				mu.Lock()
				defer mu.Unlock()
				history = append(history, porcupine.Operation{ClientId: client, Input: move, Output: result, Call: called, Return: clock.Add(1)})
			}
		}
		var clients sync.WaitGroup
		for client := range 6 {
			clients.Go(func() {
				task, dice := r.newTask(), rand.New(rand.NewPCG(7, uint64(client)))
				for step := range 300 {
					perform(client, task, transfer{dice.IntN(accounts), dice.IntN(accounts), dice.Int64N(4)}, dice.IntN(5) == 0)
					if client == 0 && step%20 == 0 {
						assert.True(t, r.Compact() == nil || flaky)
					}
				}
			})
		}
		clients.Wait()
		// Closing syncs the mark, and rightly fails if that does. The commits must be there all the same.
		if err := r.Close(); !flaky || !errors.Is(err, syscall.ENOSPC) {
			require.NoError(t, err)
		}
		perform(0, mustStart(t, shopV1.Schema, fs.Crash(rand.New(rand.NewPCG(1, 1)))).task, transfer{}, false)
		assert.Greater(t, len(history), 500)
		assert.True(t, porcupine.CheckOperations(bank, history))
	}
}
