package db_test

import (
	"maps"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db/vfs/crashfs"
	"wo/rt/txn"
)

func inStep(task *rt.Task, body func()) *rt.Trap {
	return rt.Catch(func() { (&rt.Steps{Writes: true}).Run(task, at, body) })
}

// An outward act comes at every depth of blocks, any of which may then abort, as may the step.
func TestIOInABlockCommitsAllThatCameBeforeItAndNothingOfIt(t *testing.T) {
	m := &model{t: t, dice: rand.New(rand.NewPCG(1, 0)), rows: map[int64]sample{}}
	fs := crashfs.New(1)
	r := mustStart(t, sampleSchema, fs)
	require.Nil(t, block(r.task, func() { m.write(r.task, 0) }))
	has := func(task *rt.Task, rows map[int64]sample) { (&model{t: t, rows: rows}).requireRows(task) }
	var committed, beforeBlock map[int64]sample
	var work func(depth int)
	work = func(depth int) {
		for range m.dice.IntN(7) {
			switch choice := m.dice.IntN(6); {
			case choice == 0 && depth > 0:
				r.task.Outward(at)
				committed = beforeBlock
				has(r.newTask(), committed)
				has(r.task, m.rows)
			case choice <= 2 && depth < 3:
				before := maps.Clone(m.rows)
				if depth == 0 {
					beforeBlock = maps.Clone(before)
				}
				if rt.Catch(func() { txn.Do(r.task, func() { work(depth + 1) }, at, at) }) != nil {
					m.rows = before
				}
			default:
				m.write(r.task, len(m.rows))
			}
		}
		if m.dice.IntN(3) == 0 {
			abort()
		}
	}
	for range 80 {
		if committed = maps.Clone(m.rows); inStep(r.task, func() { work(0) }) != nil {
			m.rows = committed
		}
		has(r.newTask(), m.rows)
		m.probe(r.task)
	}
	require.NoError(t, r.Close())
	has(mustStart(t, sampleSchema, fs).task, m.rows)
}

func TestAStepsWritesAreOnDiskBeforeIOInALaterBlock(t *testing.T) {
	s, fs := shopV1, crashfs.New(0)
	r, got := mustStart(t, s.Schema, fs), make(chan string, 3)
	task := r.task
	listener := rt.SpawnSilent(task, func(_ *rt.Task, text string) { got <- text })
	require.NotNil(t, inStep(task, func() {
		bolt := s.items.Insert(task, itemRow{name: "bolt"}, at)
		rt.Send(task, listener, "before", at)
		block(task, func() {
			s.orders.Insert(task, orderRow{item: bolt}, at)
			rt.Send(task, listener, "within", at)
			task.Outward(at)
			assert.Equal(t, "1:bolt=0[] ", afterRestart(t, fs))
			rt.Catch(func() { txn.Do(task, func() { s.stock.Set(task, bolt, 5, at); abort() }, at, at) })
			assert.Equal(t, "1:bolt=0[1] #1:0 ", s.contents(task))
		})
		abort()
	}))
	rt.Send(task, listener, "after", at)
	assert.Equal(t, []string{"before", "after", "1:bolt=0[] "}, []string{<-got, <-got, s.contents(task)})

	failNext(fs, "sync", syscall.ENOSPC)
	require.NotNil(t, inStep(task, func() {
		s.stock.Set(task, 1, 1, at)
		txn.Run(task, func() {
			s.stock.Set(task, 1, 2, at)
			task.Outward(at)
			t.Error("the act went ahead of the disk")
		}, at, at)
	}))
	assert.Equal(t, "1:bolt=0[] ", s.contents(r.newTask()))
}
