package disk

import (
	"fmt"
	"maps"
	"slices"

	"wo/rt/db/wire"
)

// A Folded is an image reduced to the rows that it ends with. Only what the logs
// did to rows after inserting them is held in memory; the rows stream past.
type Folded struct {
	image *Image
	fates []map[int64]*fate // by table
}

// A fate lists the latest value of each assigned column of a row. A deleted row's is nil.
type fate struct {
	next   *fate
	column int
	value  []byte
	room   [8]byte // spares most values an allocation of their own
}

// maxTables bounds what a table number read from disk can make us allocate.
const maxTables = 1 << 20

// Fold reads the logs.
func (im *Image) Fold() (*Folded, error) {
	f := &Folded{image: im}
	return f, im.readLogs(operations(f.note))
}

func (f *Folded) note(op *wire.Op) error {
	if op.Verb != wire.Assign && op.Verb != wire.Delete {
		return nil
	}
	if op.Table >= maxTables {
		return wire.ErrMalformed
	}
	for len(f.fates) <= op.Table {
		f.fates = append(f.fates, map[int64]*fate{})
	}
	fates := f.fates[op.Table]
	if op.Verb == wire.Delete {
		fates[op.ID] = nil
		return nil
	}
	first := fates[op.ID]
	cell := first
	for cell != nil && cell.column != op.Column {
		cell = cell.next
	}
	if cell == nil {
		cell = &fate{next: first, column: op.Column}
		cell.value, fates[op.ID] = cell.room[:0], cell
	}
	cell.value = append(cell.value[:0], op.Body...)
	return nil
}

// Rows emits an Insert for each live row, by ascending id within a table, and
// then the LastID of each table that has ever had a row.
func (f *Folded) Rows(emit Emit) error {
	var (
		lastIDs = map[int]*int64{}
		table   = -1
		lastID  *int64 // of table; a snapshot's rows come in long runs
		cells   [][]byte
		patched []byte
	)
	err := f.image.Replay(func(op *wire.Op) (err error) {
		if op.Verb == wire.Assign || op.Verb == wire.Delete {
			return nil
		}
		if op.Table != table {
			if table = op.Table; lastIDs[table] == nil {
				lastIDs[table] = new(int64)
			}
			lastID = lastIDs[table]
		}
		if op.Verb == wire.LastID {
			*lastID = max(*lastID, op.ID)
			return nil
		}
		if op.ID <= *lastID {
			return fmt.Errorf("%w: id %d is issued twice", wire.ErrMalformed, op.ID)
		}
		*lastID = op.ID
		if op.Table >= len(f.fates) {
			return emit(op)
		}
		switch row, changed := f.fates[op.Table][op.ID]; {
		case !changed:
		case row == nil:
			return nil
		default:
			if cells, err = row.patch(cells[:0], op.Body); err != nil {
				return err
			}
			patched = wire.AppendRow(patched[:0], cells)
			op.Body = patched
		}
		return emit(op)
	})
	for _, table := range slices.Sorted(maps.Keys(lastIDs)) {
		if err == nil {
			err = emit(&wire.Op{Verb: wire.LastID, Table: table, ID: *lastIDs[table]})
		}
	}
	return err
}

// patch appends to cells those of row, as they were last assigned.
func (f *fate) patch(cells [][]byte, row []byte) ([][]byte, error) {
	cells, err := wire.Cells(cells, row)
	for ; f != nil; f = f.next {
		if f.column >= len(cells) {
			return nil, wire.ErrMalformed
		}
		cells[f.column] = f.value
	}
	return cells, err
}
