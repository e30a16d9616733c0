package db

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A loader replays the operations of one table, in one pass, whichever releases
// wrote them. What the program can read goes straight into the rows. The rest is
// put aside until the end, since a later operation may overwrite or delete it.
type loader struct {
	*shape.TableChange
	table   anyState
	base    *common
	columns []*intake
	cells   []cellSource // by number
	scratch []byte
	bulk    bulk

	inserted     int64
	size, unread int64 // about how many bytes are live, and how many of those never reach memory
}

// An intake is the loading of one column.
type intake struct {
	*shape.ColumnChange
	last    int64            // the latest row that was inserted with a value
	lacking rowSet[struct{}] // the rows that have none
	blank   *shape.Reader    // of the form, if any, whose one value is no bytes
	aside   valueLog
	texts   *wire.Texts
}

// A cellSource is zero for a cell that is no longer in use.
type cellSource struct {
	*intake
	reader *shape.Reader
}

// newLoader also tells the table where the log is to have its rows and columns.
func newLoader(table anyState, number int, change *shape.TableChange) *loader {
	l := &loader{TableChange: change, table: table, base: table.base(), cells: make([]cellSource, change.Cells)}
	l.base.number = number
	slab := new(wire.Slab)
	for _, column := range change.Changes {
		in := &intake{ColumnChange: column, texts: &wire.Texts{Slab: slab}}
		for _, r := range column.Readers {
			if l.cells[r.Cell] = (cellSource{in, r}); r.Of.Blank() {
				in.blank = r
			}
		}
		if l.columns = append(l.columns, in); column.Declared >= 0 {
			l.base.cellOf[column.Declared] = column.Forms[0].Cell
		}
	}
	table.arrangeCells()
	return l
}

// apply replays an operation on the rows, leaving the indexes for later.
func (l *loader) apply(op *wire.Op) error {
	if op.Verb == wire.Insert {
		return l.insert(op.ID, op.Body)
	}
	if err := l.endBulk(); err != nil {
		return err
	}
	switch {
	case op.Verb == wire.LastID:
		l.base.lastID = max(l.base.lastID, op.ID)
		return nil
	case op.Verb != wire.Delete && op.Cell >= len(l.cells):
		return wire.ErrMalformed
	case op.Verb == wire.Fill:
		return l.fill(l.cells[op.Cell], op.ID, op.Body)
	case !l.table.focus(op.ID):
		return fmt.Errorf("%w: a change to the missing row %d", wire.ErrMalformed, op.ID)
	case op.Verb == wire.Assign:
		return l.assign(l.cells[op.Cell], op.ID, op.Body)
	}
	l.size -= int64(l.table.unload(op.ID))
	for _, in := range l.columns {
		in.stopLacking(op.ID)
	}
	return nil
}

func (l *loader) insert(id int64, row []byte) error {
	if id <= l.base.lastID {
		return fmt.Errorf("%w: id %d is issued twice", wire.ErrMalformed, id)
	}
	startsPage := id/pageSize != l.base.lastID/pageSize
	l.base.lastID = id
	l.inserted++
	l.size += int64(rowOverhead + len(row))
	if isTaken, err := l.offerToBulk(id, row, startsPage); isTaken || err != nil {
		return err
	}
	return l.decode(id, row)
}

func (l *loader) decode(id int64, row []byte) error {
	l.table.load(id)
	cells, found := wire.Reader{Data: row}, 0
	for i := 0; len(cells.Data) > 0 && i < len(l.cells); i++ {
		switch value, source := cells.Span(), l.cells[i]; {
		case len(value) == 0:
		case source.intake == nil:
			l.size -= int64(len(value))
		case source.last == id:
			return wire.ErrMalformed
		default:
			source.last = id
			found++
			if err := l.take(source, id, value); err != nil {
				return err
			}
		}
	}
	for i := 0; found < len(l.columns) && i < len(l.columns); i++ {
		if in := l.columns[i]; in.last != id && in.blank == nil {
			in.lacking.add(id)
		} else if in.last != id {
			if err := l.take(cellSource{in, in.blank}, id, nil); err != nil {
				return err
			}
		}
	}
	return cells.Finish()
}

// assign ignores a cell that is out of use. No row has its value there, so another assignment follows.
func (l *loader) assign(source cellSource, id int64, value []byte) error {
	if source.intake == nil {
		return nil
	}
	if source.Declared >= 0 {
		l.size += int64(1 + len(value) - l.table.focusedSize(source.Declared))
	}
	source.stopLacking(id)
	source.aside.forget(id)
	return l.take(source, id, value)
}

func (l *loader) fill(source cellSource, upTo int64, value []byte) error {
	for source.intake != nil && source.lacking.count > 0 {
		id := source.firstLacking()
		if id > upTo {
			break
		}
		source.lacking.remove(id)
		l.size += int64(len(value))
		l.table.focus(id)
		if err := l.take(source, id, value); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) firstLacking() int64 {
	p := in.lacking.pages.At(in.lacking.first)
	return p.number*pageSize + int64(bits.TrailingZeros64(p.live))
}

func (in *intake) stopLacking(id int64) {
	if in.lacking.count > 0 && in.lacking.find(id) != nil {
		in.lacking.remove(id)
	}
}

// take gives a stored value to the row id, which has the focus.
func (l *loader) take(source cellSource, id int64, value []byte) (err error) {
	switch r := source.reader; {
	case source.Declared < 0 || !r.Wanted():
		if r.InUse = true; source.Ref != "" || source.Consumer != nil {
			source.aside.add(id, r.Cell, value)
		}
		l.unread += int64(len(value))
		return nil
	case !r.Direct:
		converted, err := r.Read(l.scratch[:0], value)
		if errors.Is(err, wire.ErrMalformed) {
			return err
		} else if err != nil {
			source.aside.add(id, r.Cell, value)
			return nil
		}
		l.scratch, value = converted, converted
	}
	source.reader.InUse = true
	return l.table.readFocused(source.Declared, value, source.texts)
}

// finish follows the last operation. It returns about how many bytes a snapshot would take.
func (l *loader) finish() (size int64) {
	l.Rows = l.table.rowCount()
	for _, in := range l.columns {
		in.Values = l.Rows - int64(in.lacking.count)
		in.aside.settle(l.table.has)
	}
	if l.Rows < l.inserted { // what deleted rows had on disk alone can only be guessed
		l.size -= int64(float64(l.unread) * float64(l.inserted-l.Rows) / float64(l.inserted))
	}
	return max(l.size, 0)
}

// A valueLog keeps stored values as they come, and sorts out later which still count.
type valueLog struct {
	entries []loggedValue
	data    []byte // for each, its cell plus 1 and the value; or 0 if the row's value is not here
}

type loggedValue struct {
	id int64
	at int // in data
}

func (v *valueLog) add(id int64, cell int, value []byte) {
	if len(v.entries) == cap(v.entries) { // append's gentler growth would copy a big column five times over
		v.entries, v.data = slices.Grow(v.entries, len(v.entries)), slices.Grow(v.data, len(v.data))
	}
	v.entries = append(v.entries, loggedValue{id, len(v.data)})
	v.data = wire.AppendText(wire.AppendLen(v.data, cell+1), value)
}

func (v *valueLog) forget(id int64) {
	if len(v.entries) > 0 {
		v.add(id, -1, nil)
	}
}

// settle leaves the last value of each row that is live, by ascending id.
func (v *valueLog) settle(live func(id int64) bool) {
	slices.SortFunc(v.entries, func(a, b loggedValue) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.at, b.at)) })
	kept := v.entries[:0]
	for i, e := range v.entries {
		if isLast := i == len(v.entries)-1 || v.entries[i+1].id != e.id; isLast && v.data[e.at] != 0 && live(e.id) {
			kept = append(kept, e)
		}
	}
	v.entries = kept
}

// valueOf returns a value that was put aside, and its reader.
func (l *loader) valueOf(in *intake, e loggedValue) (*shape.Reader, []byte) {
	r := wire.Reader{Data: in.aside.data[e.at:]}
	return l.cells[r.Len()-1].reader, r.Span()
}

// loadable is what a loader needs of a table. One row at a time has the focus.
type loadable interface {
	arrangeCells()
	decodeBatch(*batch) (addRows func())
	load(id int64) // adds an empty row, which gets the focus
	focus(id int64) (found bool)
	readFocused(column int, value []byte, texts *wire.Texts) error
	focusedSize(column int) int
	unload(id int64) (size int) // removes the row that has the focus
	rowCount() int64
}

// arrangeCells follows a change to cellOf.
func (st *state[R]) arrangeCells() {
	st.inCells = nil
	for position, cell := range st.cellOf {
		st.putInCell(cell, st.columns[position])
	}
}

func (st *state[R]) putInCell(cell int, c *column[R]) {
	st.inCells = append(st.inCells, make([]*column[R], max(0, cell+1-len(st.inCells)))...)
	st.inCells[cell] = c
}

func (st *state[R]) load(id int64) {
	if st.focused = st.rows.add(id); st.newRow != nil {
		*st.focused = st.newRow()
	}
}

func (st *state[R]) focus(id int64) bool {
	st.focused = st.rows.find(id)
	return st.focused != nil
}

func (st *state[R]) readFocused(column int, value []byte, texts *wire.Texts) error {
	if !st.columns[column].read(value, texts, st.focused) {
		return wire.ErrMalformed
	}
	return nil
}

func (st *state[R]) focusedSize(column int) int { return st.cellSize(st.columns[column], st.focused) }

func (st *state[R]) unload(id int64) (size int) {
	size = st.rowSize(st.focused)
	st.rows.remove(id)
	st.rows.sweep()
	return size
}

func (st *state[R]) rowCount() int64 { return int64(st.rows.count) }
