package store

import (
	"io"
	"os"
	"runtime"
	"testing"

	"wo/rt"
	"wo/rt/db"
)

type readingRow struct {
	sensor, added int64
	value         float64
}

type readings = db.Table[int64, readingRow]

// release returns a schema whose one table has a sensor column, and what more adds.
func release(more func(*readings)) (*db.Schema, *readings) {
	s := db.NewSchema()
	table := db.NewTable[int64, readingRow](s, "readings", db.Durable)
	db.NewColumn(table, "sensor", db.Int, func(r *readingRow) *int64 { return &r.sensor })
	more(table)
	return s, table
}

func valueColumn(table *readings, name string) *db.Column[int64, readingRow, float64] {
	return db.NewColumn(table, name, db.Float, func(r *readingRow) *float64 { return &r.value })
}

func addedColumn(table *readings) *db.Column[int64, readingRow, int64] {
	return db.NewColumn(table, "added", db.Int, func(r *readingRow) *int64 { return &r.added })
}

// Each iteration is the start that makes a change to a table of ten million rows.
func BenchmarkSchemaChange(b *testing.B) {
	const rows = 10_000_000
	options := db.Options{Stderr: io.Discard}
	original := b.TempDir()
	first, table := release(func(t *readings) { valueColumn(t, "value") })
	store, err := first.OpenDir(original, options)
	check(b, err)
	task := rt.NewProcess(store).NewTask()
	inBlocks(task, rows, 100_000, func(i int) { table.Insert(task, readingRow{sensor: int64(i % 1000), value: float64(i)}, at) })
	check(b, store.Close())

	for _, change := range []struct {
		name    string
		declare func(*readings)
	}{
		{"none", func(t *readings) { valueColumn(t, "value") }},
		{"rename", func(t *readings) { valueColumn(t, "level").Was("value") }},
		{"removal", func(*readings) {}},
		{"default", func(t *readings) {
			valueColumn(t, "value")
			addedColumn(t).SetDefault(func(*rt.Task) int64 { return 1 })
		}},
		{"fill", func(t *readings) {
			value := valueColumn(t, "value")
			addedColumn(t).SetFill(func(task *rt.Task, id int64) int64 { return int64(value.Get(task, id, at)) })
		}},
		{"conversion", func(t *readings) {
			addedColumn(t).SetConversion(db.OldColumn{Name: "value", Type: "Float"}, func(_ *rt.Task, _ int64, old db.Blob) int64 {
				return int64(db.Unpack(old, (*db.Unpacker).Float))
			})
		}},
	} {
		b.Run(change.name, func(b *testing.B) {
			next, _ := release(change.declare)
			for b.Loop() {
				b.StopTimer()
				dir := b.TempDir()
				check(b, os.CopyFS(dir, os.DirFS(original)))
				runtime.GC() // a new process starts with an empty heap
				b.StartTimer()
				store, err := next.OpenDir(dir, options)
				check(b, err)
				b.StopTimer()
				check(b, store.Close())
				b.ReportMetric(mebibytesIn(dir)-mebibytesIn(original), "MiB-more")
				b.StartTimer()
			}
		})
	}
}
