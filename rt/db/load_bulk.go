package db

// Most of a large store is long runs of inserts, in the form that the program itself writes.
// A loader cuts those into batches of whole pages, which are decoded on all cores and
// then join the table in order. Anything else waits for them, and goes the ordinary way.

import (
	"runtime"
	"slices"

	"wo/rt/db/wire"
)

// A batch has about so many rows or bytes, and batches start after a run as long as one.
const batchRows, batchBytes = 4096, 1 << 20

// bulk is the part of a [loader] that keeps the batches.
type bulk struct {
	run     int      // how many inserts have come in a row
	filling *batch   // nil unless they go in batches
	busy    []*batch // oldest first
}

type batch struct {
	ids   []int64
	rows  []byte        // each after its length
	texts []*wire.Texts // by column
	// decoded gives what adds the rows to the table, or nil if one is of another form.
	decoded chan func()
}

func (l *loader) newBatch() *batch {
	b, slab := &batch{decoded: make(chan func(), 1)}, new(wire.Slab)
	for range l.columns {
		b.texts = append(b.texts, &wire.Texts{Slab: slab})
	}
	return b
}

// isPlain reports whether a row can be read just as the program writes it, and such rows have been seen.
func (l *loader) isPlain() bool {
	return l.Declared >= 0 && !slices.ContainsFunc(l.columns, func(in *intake) bool {
		if in.Declared < 0 {
			return true
		}
		r := l.cells[l.base.cellOf[in.Declared]].reader
		return r == nil || !r.Wanted() || !r.Direct || !r.InUse
	})
}

// offerToBulk reports whether a batch has taken the row.
func (l *loader) offerToBulk(id int64, row []byte, startsPage bool) (isTaken bool, err error) {
	if len(row) > batchBytes/pageSize { // not worth a copy
		return false, l.endBulk()
	}
	k := &l.bulk
	switch k.run++; {
	case !startsPage:
	case k.filling == nil:
		if k.run > batchRows && l.isPlain() {
			k.filling = l.newBatch()
		}
	case len(k.filling.ids) >= batchRows || len(k.filling.rows) >= batchBytes:
		if err := l.nextBatch(); err != nil {
			return false, err
		}
	}
	if b := k.filling; b != nil {
		b.ids, b.rows = append(b.ids, id), wire.AppendText(b.rows, row)
	}
	return k.filling != nil, nil
}

// nextBatch has the batch that is full decoded, and starts another.
func (l *loader) nextBatch() error {
	k := &l.bulk
	full := k.filling
	go func() { full.decoded <- l.table.decodeBatch(full) }()
	if k.busy = append(k.busy, full); len(k.busy) <= 2*runtime.GOMAXPROCS(0) {
		k.filling = l.newBatch()
		return nil
	}
	k.filling, k.busy = k.busy[0], k.busy[1:]
	return l.adopt(k.filling, <-k.filling.decoded)
}

// adopt empties a batch into the table.
func (l *loader) adopt(b *batch, addRows func()) error {
	ids, rows := b.ids, wire.Reader{Data: b.rows}
	if b.ids, b.rows = b.ids[:0], b.rows[:0]; addRows != nil {
		addRows()
		return nil
	}
	for _, id := range ids {
		if err := l.decode(id, rows.Span()); err != nil {
			return err
		}
	}
	return nil
}

// endBulk gives the table all the rows that are in batches.
func (l *loader) endBulk() (err error) {
	k := l.bulk
	if l.bulk = (bulk{}); k.filling == nil {
		return nil
	}
	for _, b := range k.busy {
		if addRows := <-b.decoded; err == nil {
			err = l.adopt(b, addRows)
		}
	}
	if err != nil {
		return err
	}
	return l.adopt(k.filling, nil)
}

// decodeBatch reads nothing of st that a load changes.
func (st *state[R]) decodeBatch(b *batch) (addRows func()) {
	var set rowSet[R]
	rows := wire.Reader{Data: b.rows}
	for _, id := range b.ids {
		row, cells := set.add(id), wire.Reader{Data: rows.Span()}
		if st.newRow != nil {
			*row = st.newRow()
		}
		for _, c := range st.inCells {
			if value := cells.Span(); (c == nil) != (len(value) == 0) || c != nil && !c.read(value, b.texts[c.position], row) {
				return nil
			}
		}
		if cells.Finish() != nil {
			return nil
		}
	}
	return func() { st.rows.extend(&set) }
}
