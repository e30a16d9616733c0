package db_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	wordsearch "wo/rt/db/search"
	"wo/rt/db/vfs/crashfs"
	"wo/rt/txn"
)

// A holder is a task that keeps a snapshot, and what that must hold.
type holder struct {
	model
	task    *rt.Task
	version int64
	unpin   func()
}

func (h *holder) check() {
	h.requireRows(h.task)
	h.probe(h.task)
	h.probe(h.task)
	h.selection(h.task)
	require.Equal(h.t, h.version, samples.Version(h.task))
}

// runWithSnapshots takes them at every kind of moment, and holds them across all that can follow.
func runWithSnapshots(t testing.TB, seed uint64, sabotage func(*db.Store)) {
	m := &model{t: t, dice: rand.New(rand.NewPCG(seed, 0)), rows: map[int64]sample{}}
	fs := crashfs.New(seed)
	r, err := start(sampleSchema, fs, dataDir)
	require.NoError(t, err)
	var holders []*holder
	hold := func(rows map[int64]sample, version int64, task *rt.Task) *holder {
		if sabotage != nil {
			sabotage(r.Store)
		}
		h := &holder{model: model{t, m.dice, maps.Clone(rows), m.lastID}, task: task, version: version, unpin: db.Pin(task)}
		holders = append(holders, h)
		return h
	}
	writes := func(count, deletes int) {
		for range count {
			m.write(r.task, deletes)
		}
	}
	const steps = 120
	for step := range steps {
		before, deletes, size := maps.Clone(m.rows), []int{1, 1, 60, 4}[step*4/steps], m.dice.IntN(25)
		if step == steps-10 {
			deletes, size = 20, 3500 // so many that the writer takes the snapshot itself
		}
		aborts, isLost := m.dice.IntN(5) == 0, m.dice.IntN(8) == 0 && sabotage == nil // whose undoing would race with it
		version := samples.Version(r.task)
		var doomed *holder
		fs.Intercept = func(c crashfs.Call) error {
			if c.Op != "sync" || !isLost || doomed != nil {
				return nil
			}
			told := r.newTask()
			told.Session.ObserveAll()
			doomed = hold(m.rows, samples.Version(told), told)
			return syscall.ENOSPC
		}
		trap := block(r.task, func() {
			writes(size, deletes)
			saved := maps.Clone(m.rows)
			rt.Catch(func() {
				txn.Do(r.task, func() {
					if writes(size, deletes); m.dice.IntN(3) == 0 || size > 100 {
						hold(before, version, r.newTask())
					}
					if m.dice.IntN(3) == 0 {
						m.rows = saved
						abort()
					}
				}, at, at)
			})
			if m.dice.IntN(6) == 0 {
				hold(before, version, r.newTask())
			}
			if aborts {
				abort()
			}
		})
		if require.Equal(t, aborts || doomed != nil, trap != nil); trap != nil {
			m.rows = before
		}
		if doomed != nil {
			require.NotNil(t, rt.Catch(func() { doomed.task.Outward(at) }), "a lost commit got out")
			m.requireRows(r.newTask())
			block(r.task, func() {}) // waits for the undoing, which moves the version on
		}
		if doomed != nil || m.dice.IntN(3) == 0 {
			hold(m.rows, samples.Version(r.task), r.newTask()).task.Outward(at)
		}
		for len(holders) > step%5 { // at times none is left, and writes are in place
			i := m.dice.IntN(len(holders))
			holders[i].check()
			holders[i].unpin()
			holders = slices.Delete(holders, i, i+1)
		}
	}
	m.requireRows(r.task)
}

func TestSnapshotsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		runWithSnapshots(t, seed, nil)
	}
}

// A panicking stands in for a test that is meant to fail.
type panicking struct{ testing.TB }

func (panicking) Errorf(string, ...any) {}
func (panicking) Fatalf(string, ...any) { panic("failed") }
func (panicking) FailNow()              { panic("failed") }

func TestTheModelNoticesBugsInSnapshots(t *testing.T) {
	for bug, sabotage := range db.Sabotages {
		assert.Panics(t, func() { runWithSnapshots(panicking{t}, 0, sabotage) }, bug)
	}
}

// A ledger is a table as the VM has it. Its amounts add up to 0, and each row's
// words name the sign of its amount.
type ledger struct {
	*db.Schema
	rows             *db.Table[int64, db.DynamicRow]
	serial, amount   *db.Column[int64, db.DynamicRow, int64]
	note             *db.Column[int64, db.DynamicRow, string]
	bySerial, bySize *db.Index[int64, db.DynamicRow]
	words            *db.Search[int64, db.DynamicRow]
}

func newLedger() *ledger {
	l := &ledger{Schema: db.NewSchema()}
	l.rows = db.NewDynamicTable(l.Schema, "ledger", db.Durable)
	l.serial, l.amount = db.NewDynamicColumn(l.rows, "serial", db.Int), db.NewDynamicColumn(l.rows, "amount", db.Int)
	l.note = db.NewDynamicColumn(l.rows, "note", db.Text)
	l.bySerial, l.bySize, l.words = db.NewUniqueIndex(l.serial), db.NewIndex(l.amount), db.NewSearch(l.rows, wordsearch.New, l.note)
	return l
}

var serials atomic.Int64

func (l *ledger) open(task *rt.Task, count int) {
	for range count {
		row := l.rows.NewRow()
		*l.serial.In(&row), *l.note.In(&row) = serials.Add(1), "zero"
		l.rows.Insert(task, row, at)
	}
}

func (l *ledger) add(task *rt.Task, id, amount int64) {
	amount += l.amount.Get(task, id, at)
	l.amount.Set(task, id, amount, at)
	l.serial.Set(task, id, serials.Add(1), at)
	l.note.Set(task, id, fmt.Sprint([]string{"debit", "zero", "credit"}[1+cmp.Compare(amount, 0)], " n", amount), at)
}

// audit reads all of one snapshot, by every way that there is.
func (l *ledger) audit(t *testing.T, task *rt.Task) {
	version := l.rows.Version(task)
	var sum, debits, rows int64
	credits := l.words.Query(task, "cred*")
	for id, row := range l.rows.Scan(task) {
		amount := *l.amount.In(row)
		if sum, rows = sum+amount, rows+1; amount < 0 {
			debits++
		}
		found := l.bySerial.Count(task, db.Range{Equal: []db.Key{db.IntKey(*l.serial.In(row))}})
		if found != 1 || credits.Has(id) != (amount > 0) {
			t.Errorf("the indexes do not have row %d as it is", id)
			return
		}
		if id%512 == 0 {
			runtime.Gosched()
		}
	}
	assert.Equal(t, []int64{0, debits, debits, rows, rows, version}, []int64{
		sum,
		l.bySize.Count(task, db.Range{High: db.Excluding(db.IntKey[int64](0))}),
		int64(l.words.Query(task, "debit").Count()),
		l.bySerial.Count(task, db.Range{Low: db.Including(db.IntKey[int64](0))}), // by a tree that is planted late
		l.rows.Count(task),
		l.rows.Version(task),
	})
}

func TestReadersBesideWritersSeeWholeCommits(t *testing.T) {
	const first = 24_000 // the unique hash is about to grow
	l, fs := newLedger(), crashfs.New(1)
	r := mustStart(t, l.Schema, fs)
	require.Nil(t, block(r.task, func() { l.open(r.task, first) }))
	var syncs, audits atomic.Int64
	fs.Intercept = func(c crashfs.Call) error {
		if c.Op == "sync" && syncs.Add(1)%23 == 0 {
			return syscall.ENOSPC
		}
		return nil
	}
	var tasks sync.WaitGroup
	for writer := range uint64(3) {
		tasks.Go(func() {
			task, dice := r.newTask(), rand.New(rand.NewPCG(writer, 0))
			for round := 0; round < 100 || audits.Load() < 20; round++ {
				block(task, func() {
					for range pick(dice, 1, 1, 1, 1, 1, 2, 5, 400*(round%20/19)) {
						l.add(task, 1+dice.Int64N(first), 3)
						runtime.Gosched()
						l.add(task, 1+dice.Int64N(first), -3)
					}
					if l.open(task, 4); dice.IntN(6) == 0 {
						abort()
					}
				})
			}
		})
	}
	for range 2 {
		tasks.Go(func() {
			for task := r.newTask(); audits.Add(1) < 20; {
				unpin := db.Pin(task)
				l.audit(t, task)
				unpin()
			}
		})
	}
	tasks.Wait()
	defer db.Pin(r.task)()
	l.audit(t, r.task)
}

func TestASnapshotCostsACopyAtMostAndOnlyWhileItIsHeld(t *testing.T) {
	const rows = 50_000
	l := newLedger()
	process, empty := rt.NewProcess(l.OpenMemory(db.Options{Concurrent: true})), heapInUse()
	writer, reader := process.NewTask(), process.NewTask()
	rewrite := func() (size float64) {
		for id := range int64(rows) {
			l.add(writer, 1+id, 1)
		}
		return float64(heapInUse() - empty)
	}
	l.open(writer, rows)
	alone, unpin := rewrite(), db.Pin(reader)
	rewrite()
	assert.Less(t, rewrite(), 2.1*alone)
	unpin()
	assert.Less(t, float64(heapInUse()-empty), 1.15*alone)
	runtime.KeepAlive(writer)
}

func TestReadersWaitForNeitherAWriterNorItsSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, fs, _ := stocked(t)
		s := shopV1
		read := func() (stock int64) {
			task := r.newTask()
			defer task.Outward(at)
			defer db.Pin(task)()
			return s.stock.Get(task, 1, at)
		}
		s.stock.Set(r.task, 1, 4, at)
		wake := make(chan struct{})
		outcome, _ := holdSync(fs)
		sleeper := background(func() {
			txn.Run(r.task, func() {
				s.stock.Set(r.task, 1, 3, at)
				<-wake
			}, at, at)
		})
		assert.EqualValues(t, 4, s.stock.Get(r.newTask(), 1, at))
		assert.EqualValues(t, 4, read())
		close(wake)
		synctest.Wait()
		assert.EqualValues(t, 4, read(), "nobody has been told of the commit")

		next := background(func() { s.stock.Set(r.newTask(), 1, 2, at) })
		first, second := outcome, make(chan error)
		fs.Intercept = func(c crashfs.Call) error {
			if c.Op == "sync" {
				return <-second
			}
			return nil
		}
		first <- nil
		assert.Nil(t, <-sleeper)
		assert.EqualValues(t, 3, read(), "which is on disk, while the next is not")
		close(second)
		assert.Nil(t, <-next)
		assert.EqualValues(t, 2, read())

		s.carts.Insert(r.newTask(), itemRow{}, at)
		defer db.Pin(r.task)()
		assert.EqualValues(t, 1, s.carts.Count(r.task), "a commit that the log does not number counts too")
		assert.Equal(t, rt.DB, rt.Catch(func() { s.stock.Set(r.task, 1, 1, at) }).Code)
	})
}

func TestALostCommitIsHiddenEvenBeforeItCanBeUndone(t *testing.T) {
	r, fs, _ := stocked(t)
	request, stock := r.newTask(), make(chan int64, 1)
	request.Session.DeferSyncs(true)
	shopV1.stock.Set(request, 1, 4, at)
	failNext(fs, "sync", syscall.ENOSPC)
	block(r.task, func() {
		requireLost(t, func() { request.Outward(at) })
		go func() { stock <- shopV1.stock.Get(r.newTask(), 1, at) }()
		time.Sleep(20 * time.Millisecond) // for a wrong answer to come
	})
	assert.EqualValues(t, 5, <-stock)
}
