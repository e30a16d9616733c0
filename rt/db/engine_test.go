package db_test

import (
	"math"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/vfs/crashfs"
	"wo/rt/txn"
)

// stocked returns a shop with one item, and a record of the disk calls from then on.
func stocked(t *testing.T) (r *running, fs *crashfs.FS, calls *[]string) {
	fs, calls = crashfs.New(1), new([]string)
	r = mustStart(t, shopV1.Schema, fs)
	shopV1.items.Insert(r.task, itemRow{"tea", 5}, at)
	fs.Intercept = func(c crashfs.Call) error {
		*calls = append(*calls, c.Op)
		return nil
	}
	return r, fs, calls
}

func afterRestart(t *testing.T, fs *crashfs.FS) string {
	return shopV1.contents(mustStart(t, shopV1.Schema, fs.Kill()).task)
}

func TestABlockIsOneWriteAndOneSync(t *testing.T) {
	r, fs, calls := stocked(t)
	require.Nil(t, block(r.task, func() {
		shopV1.items.Insert(r.task, itemRow{"jam", 1}, at)
		shopV1.orders.Insert(r.task, orderRow{item: 2}, at)
	}))
	assert.Equal(t, []string{"write", "sync"}, *calls)
	assert.Equal(t, "1:tea=5[] 2:jam=1[1] #1:0 ", shopV1.contents(r.task))
	assert.Equal(t, shopV1.contents(r.task), afterRestart(t, fs))
}

func TestAnAbortLeavesNoTrace(t *testing.T) {
	r, _, calls := stocked(t)
	s, task := shopV1, r.task
	s.orders.Insert(task, orderRow{item: 1}, at)
	before, version := s.contents(task), s.items.Version(task)
	*calls = nil

	var jam item
	trap := block(task, func() {
		jam = s.items.Insert(task, itemRow{"jam", 1}, at)
		s.name.Set(task, 1, "green tea", at)
		s.item.Set(task, 1, jam, at)
		s.items.Delete(task, 1, at)
		s.carts.Insert(task, itemRow{}, at)
		assert.Equal(t, "2:jam=1[1] #1:0 ", s.contents(task), "a block sees its own writes")
		version = s.items.Version(task)
		abort()
	})
	assert.Equal(t, rt.Failure("abort", at), trap)
	assert.Empty(t, *calls)
	assert.Equal(t, before, s.contents(task))
	assert.Zero(t, s.carts.Count(task))
	assert.Greater(t, s.items.Version(task), version)
	requireTrap(t, rt.Unique, "unique index violation", func() { s.items.Insert(task, itemRow{name: "tea"}, at) })
	assert.Equal(t, jam+1, s.items.Insert(task, itemRow{name: "green tea"}, at), "an undone id is not issued again")
}

func TestBlocksWithNothingDurableMakeNoCall(t *testing.T) {
	r, _, calls := stocked(t)
	txn.Abort(r.task)
	require.NotNil(t, block(r.task, abort))
	require.Nil(t, block(r.task, func() { shopV1.carts.Insert(r.task, itemRow{}, at) }))
	assert.Empty(t, *calls)
	assert.EqualValues(t, 1, shopV1.carts.Count(r.task))
}

func TestTrapsCaughtInsideABlockLeaveItOpen(t *testing.T) {
	r, fs, _ := stocked(t)
	s, task := shopV1, r.task
	require.Nil(t, block(task, func() {
		s.orders.Insert(task, orderRow{item: 1}, at)
		requireTrap(t, rt.DB, "nested transaction", func() { txn.Run(task, t.Fail, at, "") })
		requireTrap(t, rt.DB, "cannot wait inside a transaction", func() { s.items.Wait(task, 0, 0, at) })
		requireTrap(t, rt.DB, "no such row", func() { s.stock.Get(task, 9, at) })
		requireTrap(t, rt.DB, "no such row", func() { s.item.Set(task, -1, 9, at) })
		requireTrap(t, rt.DB, "no such row", func() { s.items.Row(task, math.MinInt64, at) })
		requireTrap(t, rt.DB, "no such row", func() { s.items.Delete(task, math.MaxInt64, at) })
		requireTrap(t, rt.FK, "ref to a missing row", func() { s.orders.Insert(task, orderRow{item: 9}, at) })
		requireTrap(t, rt.FK, "row is still referenced (restrict)", func() { s.items.Delete(task, 1, at) })
		requireTrap(t, rt.FK, "ref to a missing row", func() { s.orders.Insert(task, orderRow{}, at) })
		s.orders.Insert(task, orderRow{item: 1}, at)
	}))
	assert.Equal(t, "1:tea=5[1 2] #1:0 #2:0 ", afterRestart(t, fs))
}

func TestAFailedCommitLeavesMemoryAsTheDiskIs(t *testing.T) {
	for _, failure := range []struct {
		op   string
		err  syscall.Errno
		note int
	}{
		{"write", syscall.ENOSPC, 1 << 20}, {"write", syscall.ENOSPC, 0}, {"sync", syscall.ENOSPC, 0},
		{"write", syscall.EIO, 1 << 20}, {"write", syscall.EIO, 0}, {"sync", syscall.EIO, 0},
	} {
		for _, concurrent := range []bool{false, true} {
			fs, stderr, s := crashfs.New(1), new(lockedBuffer), shopV1
			store, err := s.OpenDir(dataDir, db.Options{FS: fs, Stderr: stderr, Concurrent: concurrent})
			require.NoError(t, err)
			task := rt.NewProcess(store).NewTask()
			s.items.Insert(task, itemRow{"tea", 5}, at)
			failing := true
			fs.Intercept = func(c crashfs.Call) error {
				if c.Op == failure.op && failing {
					failing = failure.note > 0
					return failure.err
				}
				return nil
			}
			assert.Equal(t, db.CommitFailed(at), block(task, func() {
				s.stock.Set(task, 1, 4, at)
				s.orders.Insert(task, orderRow{item: 1, note: strings.Repeat("x", failure.note)}, at)
				s.carts.Insert(task, itemRow{}, at)
			}))
			failing = false
			task.Outward(at) // the task has been told already
			assert.Contains(t, stderr.String(), failure.err.Error())
			assert.Equal(t, "1:tea=5[] ", s.contents(task))
			assert.Equal(t, "1:tea=5[] ", afterRestart(t, fs))
			assert.EqualValues(t, 2, s.carts.Insert(task, itemRow{}, at))
			assert.EqualValues(t, 1, s.carts.Count(task))

			if failure.err == syscall.ENOSPC {
				s.stock.Set(task, 1, 3, at)
				assert.Equal(t, "1:tea=3[] ", afterRestart(t, fs))
			} else {
				requireLost(t, func() { s.stock.Set(task, 1, 3, at) })
				assert.Equal(t, "1:tea=5[] ", s.contents(task))
			}
		}
	}
}

func TestATrapThatLeavesMainCommitsNothing(t *testing.T) {
	fs := crashfs.New(1)
	status := rt.Run(rt.Program{
		Open:   func() (rt.Store, error) { return shopV1.OpenDir(dataDir, db.Options{FS: fs}) },
		Stderr: new(lockedBuffer),
		Main: func(task *rt.Task, _ *rt.List[string]) int64 {
			shopV1.items.Insert(task, itemRow{"tea", 5}, at)
			txn.Begin(task, at)
			shopV1.stock.Set(task, 1, 0, at)
			abort()
			return 0
		},
	}, nil)
	assert.Equal(t, 1, status)
	assert.Equal(t, "1:tea=5[] ", afterRestart(t, fs))
}

func TestARowMayBeDeletedWhileOnlyItRefersToItself(t *testing.T) {
	schema := db.NewSchema()
	nodes := db.NewDynamicTable(schema, "nodes", db.Durable)
	parent := db.NewDynamicColumn(nodes, "parent", db.Optional(db.Ref[int64]("nodes")))
	task := rt.NewProcess(schema.OpenMemory(db.Options{})).NewTask()
	root, child := nodes.Insert(task, nodes.NewRow(), at), nodes.Insert(task, nodes.NewRow(), at)
	before := nodes.Row(task, root, at)
	parent.Set(task, root, rt.Some(root), at)
	parent.Set(task, child, rt.Some(root), at)
	assert.False(t, parent.In(&before).OK, "a copy of a dynamic row does not change")
	requireTrap(t, rt.FK, "row is still referenced (restrict)", func() { nodes.Delete(task, root, at) })
	nodes.Delete(task, child, at)
	assert.Equal(t, root, nodes.Delete(task, root, at))
}

func TestBlobsKeepActorsOnlyForThisRun(t *testing.T) {
	schema := db.NewSchema()
	hooks := db.NewDynamicTable(schema, "hooks", db.Durable)
	to := db.NewDynamicColumn(hooks, "to", db.Packed("multi actor"))
	unpack := func(u *db.Unpacker) (actors []*rt.Actor) {
		for range u.Len() {
			actors = append(actors, u.Actor())
		}
		return actors
	}
	fs, address := crashfs.New(1), new(rt.Actor)
	r, row := mustStart(t, schema, fs), hooks.NewRow()
	*to.In(&row) = db.Pack(address, func(p *db.Packer, a *rt.Actor) { p.Len(2); p.Actor(nil); p.Actor(a) }, at)
	hooks.Insert(r.task, row, at)
	now := db.Unpack(to.Get(r.task, 1, at), unpack)
	later := db.Unpack(to.Get(mustStart(t, schema, fs.Kill()).task, 1, at), unpack)
	assert.True(t, now[0] == nil && now[1] == address)
	assert.True(t, later[0] == nil && later[1] != nil && later[1] != address)
}

func itemNamed(task *rt.Task, name string) item {
	return db.View(task, func() item {
		for h := range shopV1.byName.Scan(task, db.Range{Equal: []db.Key{db.TextKey(name)}}) {
			return h
		}
		return 0
	})
}

func TestProbesAndWritesDoNotAllocate(t *testing.T) {
	s := shopV1
	task := rt.NewProcess(s.OpenMemory(db.Options{Concurrent: true})).NewTask()
	tea := s.items.Insert(task, itemRow{"a name that is too long to be held inline", 5}, at)
	s.orders.Insert(task, orderRow{item: tea}, at)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		found := itemNamed(task, s.name.Get(task, tea, at))
		if db.View(task, func() (count int) {
			for range s.byItem.Scan(task, db.Range{Equal: []db.Key{db.IntKey(found)}}) {
				count++
			}
			return count
		}) != 1 {
			t.Fail()
		}
	}))
	assert.Zero(t, testing.AllocsPerRun(100, func() { // the snapshot of those probes is out of use, so nothing is copied
		txn.Run(task, func() { s.stock.Set(task, tea, s.stock.Get(task, tea, at)+1, at) }, at, at)
		s.stock.Get(task, tea, at)
	}))
}

func heapInUse() int64 {
	runtime.GC()
	runtime.GC() // what earlier tests left in pools, or with finalizers, outlasts one collection
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryFollowsLiveRows(t *testing.T) {
	schema := db.NewSchema()
	jobs := db.NewTable[int64, [3]int64](schema, "jobs", db.Transient)
	const rows = 200_000
	for _, load := range []struct {
		name      string
		keepEvery int64
		perRow    int64
	}{{"all stay", 1, 26}, {"one in ten stays", 10, 48}, {"one in 200 stays", 200, 200}} {
		task := rt.NewProcess(schema.OpenMemory(db.Options{})).NewTask()
		before := heapInUse()
		for range rows {
			if id := jobs.Insert(task, [3]int64{}, at) - 100; id > 0 && id%load.keepEvery != 0 {
				jobs.Delete(task, id, at)
			}
		}
		used := heapInUse() - before
		assert.LessOrEqual(t, used/jobs.Count(task), load.perRow, load.name)
	}
}
