package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"

	"wo/rt"
	"wo/rt/db"
)

// reportLargeStore fills a store with rows that have texts and indexes, and prints how long
// a process takes to open it and end, and the most memory that one has while it reads. It needs Linux.
func (w *workshop) reportLargeStore(rows, rounds int) error {
	_, err := w.onFreshStore(w.compiled("programs/people"), rows, func(template *exec.Cmd) ([]sample, error) {
		run := func(job string) (printed float64, err error) {
			cmd := exec.Command(template.Path, slices.Concat([]string{job}, template.Args[1:])...)
			cmd.Env = template.Env
			out, err := outputOf(cmd)
			if err == nil && len(out) > 0 {
				printed, err = strconv.ParseFloat(string(out[:len(out)-1]), 64)
			}
			return printed, err
		}
		raw, err := run("fill")
		if err != nil {
			return nil, err
		}
		var seconds []float64
		for range rounds {
			began := time.Now()
			if _, err := run("open"); err != nil {
				return nil, err
			}
			seconds = append(seconds, time.Since(began).Seconds())
		}
		peakKiB, err := run("read")
		if err == nil {
			fmt.Printf("%d rows with texts and three indexes, of %.0f MB raw, reopen in %.2f s\n", rows, raw/1e6, median(seconds))
			fmt.Printf("under reads they take at most %.2f times that memory; the target is 2.5\n", peakKiB*1024/raw)
		}
		return nil, err
	})
	return err
}

// bytesPerRow returns the live heap that each of so many rows of three Ints takes, with no index.
func bytesPerRow(rows int) float64 {
	schema := db.NewSchema()
	table := db.NewTable[int64, [3]int64](schema, "triples", db.Transient)
	for i, name := range []string{"a", "b", "c"} {
		db.NewColumn(table, name, db.Int, func(r *[3]int64) *int64 { return &r[i] })
	}
	task := rt.NewProcess(schema.OpenMemory(db.Options{})).NewTask()

	before := liveHeap()
	for i := range int64(rows) {
		table.Insert(task, [3]int64{i, i, i}, "")
	}
	grown := liveHeap() - before
	return grown / float64(table.Count(task))
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools last for two collections
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
