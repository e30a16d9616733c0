package store

import (
	"sync"
	"testing"
	"time"

	"wo/rt/db/vfs"
)

// BenchmarkCommit alternates with the bare disk, so that both meet the same noise.
func BenchmarkCommit(b *testing.B) {
	const turn, record, reserved = 50, 30, 1 << 20
	store, t := open(b, b.TempDir(), false)
	defer store.Close()
	dir, err := vfs.OS{}.OpenDir(b.TempDir())
	check(b, err)
	defer dir.Close()
	bare, err := dir.Open("bare", vfs.Create)
	check(b, err)
	defer bare.Close()
	zeros := make([]byte, 4096)
	for offset := 0; offset < reserved; offset += len(zeros) {
		_, err := bare.WriteAt(zeros, int64(offset))
		check(b, err)
	}
	check(b, bare.Sync())

	var ours, disk time.Duration
	for written := 0; b.Loop(); {
		start := time.Now()
		for i := range int64(turn) {
			counters.Insert(t, [3]int64{i, i, i}, at)
		}
		middle := time.Now()
		for range turn {
			written += record
			_, err := bare.WriteAt(zeros[:record], int64(written%(reserved-record)))
			check(b, err)
			check(b, bare.Sync())
		}
		ours, disk = ours+middle.Sub(start), disk+time.Since(middle)
	}
	b.ReportMetric(float64(ours.Microseconds())/float64(b.N*turn), "µs/commit")
	b.ReportMetric(100*float64(disk)/float64(ours), "%-of-bare-rate")
}

func BenchmarkCommitOf64Writers(b *testing.B) {
	const writers = 64
	store, first := open(b, b.TempDir(), true)
	defer store.Close()
	var running sync.WaitGroup
	for range writers {
		running.Go(func() {
			t := first.Process.NewTask()
			inBlocks(t, 1+b.N/writers, 1, func(int) { counters.Insert(t, [3]int64{}, at) })
		})
	}
	running.Wait()
}
