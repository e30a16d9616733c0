package store

import (
	"fmt"
	"testing"

	"wo/rt"
	"wo/rt/db"
)

func perRow(b *testing.B, rows int) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
}

func sumScores(t *rt.Task, index *db.Index[int64, playerRow], r db.Range, take int) int64 {
	return db.View(t, func() (sum int64) {
		for _, row := range index.Scan(t, r) {
			if sum, take = sum+row.score, take-1; take == 0 {
				break
			}
		}
		return sum
	})
}

func BenchmarkTable(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) { benchmarkTable(b, rows, false) })
	}
	b.Run("beside other tasks", func(b *testing.B) { benchmarkTable(b, 100_000, true) })
}

func benchmarkTable(b *testing.B, rows int, concurrent bool) {
	b.Run("load with three indexes", func(b *testing.B) {
		for b.Loop() {
			store, t := open(b, b.TempDir(), concurrent)
			loadPlayers(t, rows)
			check(b, store.Close())
		}
		perRow(b, rows)
	})

	store, t := open(b, b.TempDir(), concurrent)
	defer store.Close()
	loadPlayers(t, rows)
	each := func(name string, step func(i int)) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				step(i)
			}
		})
	}
	each("lookup by handle", func(i int) { score.Get(t, 1+scatter(i, rows), at) })
	each("lookup by number", func(i int) {
		sumScores(t, byScore, db.Range{Equal: []db.Key{db.IntKey(scatter(i*7919%rows, 1_000_003))}}, 1)
	})
	nicks := make([]string, rows)
	for i := range nicks {
		nicks[i] = nickOf(scatter(i*7919, rows))
	}
	each("lookup by text", func(i int) { sumScores(t, byNick, db.Range{Equal: []db.Key{db.TextKey(nicks[i%rows])}}, 1) })
	each("probe of 100 rows", func(i int) { sumScores(t, byTeam, db.Range{Equal: []db.Key{db.IntKey(scatter(i, rows/100))}}, -1) })
	each("top 50 below a bound", func(i int) {
		sumScores(t, byScore, db.Range{High: db.Excluding(db.IntKey(scatter(i, 1_000_003))), SortBy: 1, Descending: true}, 50)
	})
	b.Run("scan", func(b *testing.B) {
		for b.Loop() {
			db.View(t, func() (sum int64) {
				for _, row := range players.Scan(t) {
					sum += row.score
				}
				return sum
			})
		}
		perRow(b, rows)
	})
	b.Run("update a plain column", func(b *testing.B) {
		inBlocks(t, rows, rows, func(int) { counters.Insert(t, [3]int64{}, at) })
		b.ResetTimer()
		inBlocks(t, b.N, 100_000, func(i int) { hits.Set(t, int64(1+i%rows), int64(i), at) })
	})
	b.Run("update after a query", func(b *testing.B) {
		t := rt.NewProcess(schema.OpenMemory(db.Options{Concurrent: concurrent})).NewTask() // a sync would hide the rest
		loadPlayers(t, rows)
		for i := 0; b.Loop(); i++ {
			sum := sumScores(t, byNick, db.Range{Equal: []db.Key{db.TextKey(nicks[i%rows])}}, 1)
			score.Set(t, 1+scatter(i, rows), sum+1, at)
		}
	})
	b.Run("update an indexed column", func(b *testing.B) {
		inBlocks(t, b.N, 100_000, func(i int) { score.Set(t, 1+scatter(i, rows), scatter(i, 999_983), at) })
	})
}
