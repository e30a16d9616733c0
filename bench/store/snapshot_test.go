package store

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"wo/rt"
	"wo/rt/db"
)

// A crowd is tasks that each repeat something until they are stopped.
type crowd struct {
	process *rt.Process
	stopped atomic.Bool
	running sync.WaitGroup
	rounds  atomic.Int64
}

func (c *crowd) start(tasks int, step func(t *rt.Task, round int)) {
	for range tasks {
		c.running.Go(func() {
			for t := c.process.NewTask(); !c.stopped.Load(); {
				step(t, int(c.rounds.Add(1)))
			}
		})
	}
}

func (c *crowd) stop() {
	c.stopped.Store(true)
	c.running.Wait()
}

func sumOfAll(t *rt.Task) (sum int64) {
	for _, row := range players.Scan(t) {
		sum += row.score
	}
	return sum
}

func p99(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)*99/100].Microseconds()) / 1000
}

// BenchmarkBesideAScan times a read and a durable write each millisecond, while a query of 200 ms loops.
func BenchmarkBesideAScan(b *testing.B) {
	const rows, scanTime = 1_000_000, 200 * time.Millisecond
	store, t := open(b, b.TempDir(), true)
	defer store.Close()
	loadPlayers(t, rows)
	others := &crowd{process: t.Process}
	others.start(1, func(t *rt.Task, _ int) {
		db.View(t, func() (sum int64) {
			for start := time.Now(); time.Since(start) < scanTime; {
				sum += sumOfAll(t)
			}
			return sum
		})
	})
	var reads, writes []time.Duration
	timed := func(times *[]time.Duration, work func()) {
		time.Sleep(time.Millisecond)
		start := time.Now()
		work()
		*times = append(*times, time.Since(start))
	}
	others.start(1, func(t *rt.Task, i int) {
		timed(&writes, func() { score.Set(t, 1+scatter(i, rows), int64(i), at) })
	})
	for i := 0; b.Loop(); i++ {
		timed(&reads, func() {
			sumScores(t, byNick, db.Range{Equal: []db.Key{db.TextKey(nickOf(scatter(i, rows)))}}, 1)
			t.Outward(at)
		})
	}
	others.stop()
	b.ReportMetric(p99(reads), "ms-p99-read")
	b.ReportMetric(p99(writes), "ms-p99-write")
}

// BenchmarkParallelReads is for -cpu 1,2.
func BenchmarkParallelReads(b *testing.B) {
	const rows = 100_000
	store, first := open(b, b.TempDir(), true)
	defer store.Close()
	loadPlayers(first, rows)
	b.ResetTimer()
	b.RunParallel(func(p *testing.PB) {
		for t, i := first.Process.NewTask(), 0; p.Next(); i++ {
			sumScores(t, byTeam, db.Range{Equal: []db.Key{db.IntKey(scatter(i, rows/100))}}, -1)
		}
	})
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkHeldSnapshot keeps one for as long as -benchtime says, while 64 tasks rewrite all rows and indexes.
func BenchmarkHeldSnapshot(b *testing.B) {
	const rows = 200_000
	store, t := open(b, b.TempDir(), true)
	defer store.Close()
	loadPlayers(t, rows)
	before, writers := liveHeap(), &crowd{process: t.Process}
	held := db.View(t, func() float64 {
		sum := sumOfAll(t)
		writers.start(64, func(t *rt.Task, i int) {
			id := 1 + scatter(i, rows)
			inBlocks(t, 1, 1, func(int) {
				nick.Set(t, id, nickOf(int64(rows+i)), at)
				team.Set(t, id, scatter(i/7, rows/100), at)
				score.Set(t, id, scatter(i, 999_983), at)
			})
		})
		for b.Loop() {
			time.Sleep(time.Millisecond)
		}
		if writers.stop(); sumOfAll(t) != sum {
			b.Error("the snapshot has changed")
		}
		check(b, store.Compact()) // so that none is under way
		return liveHeap()
	})
	after := liveHeap()
	b.ReportMetric((held-after)/before, "copies")
	b.ReportMetric(float64(writers.rounds.Load())/b.Elapsed().Seconds(), "commits/s")
}
