package store

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"
)

func mebibytesIn(dir string) float64 {
	var total int64
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil { // else compaction has just removed it
			total += info.Size()
		}
	}
	return float64(total) / (1 << 20)
}

func BenchmarkUpkeepAfterTenMillionUpdates(b *testing.B) {
	const rows, updates = 1000, 10_000_000
	for b.Loop() {
		dir := b.TempDir()
		store, t := open(b, dir, false)
		inBlocks(t, rows, rows, func(int) { counters.Insert(t, [3]int64{}, at) })
		var peak float64
		inBlocks(t, updates, 1000, func(i int) {
			if hits.Set(t, 1+scatter(i, rows), int64(i), at); i%20_000 == 0 {
				peak = max(peak, mebibytesIn(dir))
			}
		})
		check(b, store.Close())
		b.ReportMetric(peak, "MiB-at-peak")
		b.ReportMetric(mebibytesIn(dir), "MiB-left")
	}
}

// The longest commit beside a compaction is shown with the longest of as many
// without one, which is the machine's own doing.
func BenchmarkUpkeepCommitsBesideACompaction(b *testing.B) {
	const rows = 1_000_000
	store, t := open(b, b.TempDir(), true)
	defer store.Close()
	loadPlayers(t, rows)
	commit := func(i int) time.Duration {
		start := time.Now()
		score.Set(t, 1+scatter(i, rows), int64(i), at)
		return time.Since(start)
	}
	var beside, alone []time.Duration
	for b.Loop() {
		inBlocks(t, rows/2, 100_000, func(i int) { team.Set(t, 1+scatter(i, rows), int64(i), at) })
		done := make(chan error, 1)
		go func() { done <- store.Compact() }()
		for len(done) == 0 {
			beside = append(beside, commit(len(beside)))
		}
		check(b, <-done)
		for len(alone) < len(beside) {
			alone = append(alone, commit(len(alone)))
		}
	}
	b.ReportMetric(float64(len(beside)), "commits")
	b.ReportMetric(slices.Max(beside).Seconds()*1000, "ms-longest")
	b.ReportMetric(slices.Max(alone).Seconds()*1000, "ms-longest-alone")
}

func BenchmarkUpkeepReopen(b *testing.B) {
	for _, rows := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(rows, " rows with three indexes"), func(b *testing.B) {
			dir := b.TempDir()
			store, t := open(b, dir, false)
			loadPlayers(t, rows)
			check(b, store.Close())
			for b.Loop() {
				b.StopTimer()
				runtime.GC() // a new process starts with an empty heap
				b.StartTimer()
				store, t := open(b, dir, false)
				if count := players.Count(t); count != int64(rows) {
					b.Fatalf("reopened %d rows", count)
				}
				check(b, store.Close())
			}
		})
	}
}
