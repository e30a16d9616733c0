package main

import (
	"runtime"

	"wo/rt"
	"wo/rt/db"
)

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
