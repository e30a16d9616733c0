package db

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A feed applies other processes' operations to one table. It makes them the changes
// of an open commit, as a task would, but checks nothing: their maker has.
type feed struct {
	table   anyState
	stored  *shape.Table
	inlets  []inlet // by stored column
	owners  []int   // by cell: the stored column, or -1
	cells   [][]byte
	scratch []byte

	passed int64 // see match
}

// An inlet is where the values of a stored column go.
type inlet struct {
	*shape.Column
	declared int          // its position in the program's table, or -1
	refs     *dormantRefs // if it is a ref that the program does not declare
	lacking  []byte       // the value for rows that have none, or nil

	updaters map[int]func(b, value []byte) ([]byte, error) // by cell, for all forms but the first
}

// feeds returns one for each table of a stored schema, which may have more than the store had so far.
func (s *Store) feeds(stored *shape.Schema) (feeds []*feed) {
	for _, t := range stored.Tables[len(s.numbered):] {
		s.addDormantTable(t.Name)
	}
	for number := range stored.Tables {
		f := &feed{table: s.numbered[number], stored: &stored.Tables[number], owners: stored.Tables[number].Owners()}
		for i := range f.stored.Columns {
			f.inlets = append(f.inlets, s.newInlet(f.table, &f.stored.Columns[i], stored))
		}
		feeds = append(feeds, f)
	}
	return feeds
}

func (s *Store) newInlet(table anyState, c *shape.Column, stored *shape.Schema) inlet {
	in := inlet{Column: c, declared: slices.Index(table.base().cellOf, c.Cell()), updaters: map[int]func(b, value []byte) ([]byte, error){}}
	if target := shape.Index(stored.Tables, c.Ref); in.declared < 0 && target >= 0 {
		in.refs = dormantRefsOf(table, c, s.numbered[target])
	}
	if c.Of.Kind == shape.Optional && !c.Defaulted {
		in.lacking = []byte(storedNil)
	}
	for _, form := range c.Forms[1:] {
		in.updaters[form.Cell] = c.Updater(form)
	}
	return in
}

func (f *feed) apply(op *wire.Op) error {
	switch st := f.table.base(); {
	case op.Verb == wire.LastID:
		st.lastID = max(st.lastID, op.ID)
	case op.Verb == wire.Fill: // of a column that is new to this process, or that it has filled itself
	case f.table.has(op.ID) == (op.Verb == wire.Insert):
		return fmt.Errorf("%w: row %d of %s is not as its last writer saw it", wire.ErrMalformed, op.ID, st.name)
	case op.Verb == wire.Insert:
		return f.put(op.ID, op.Body)
	case op.Verb == wire.Delete:
		f.remove(op.ID)
	case op.Cell >= len(f.owners):
		return wire.ErrMalformed
	case f.owners[op.Cell] >= 0:
		f.table.focusDraft(op.ID)
		return f.take(&f.inlets[f.owners[op.Cell]], op.ID, op.Cell, op.Body, true)
	}
	return nil
}

// put makes the row id as it is stored, whether or not it is there yet.
func (f *feed) put(id int64, row []byte) (err error) {
	if f.cells, err = f.stored.Split(f.cells, row); err != nil {
		return err
	}
	isThere := f.table.focusDraft(id)
	for i := 0; i < len(f.inlets) && err == nil; i++ {
		in := &f.inlets[i]
		if form := in.FormIn(f.cells); form != nil {
			err = f.take(in, id, form.Cell, f.cells[form.Cell], isThere)
		} else if in.lacking != nil {
			err = f.take(in, id, in.Cell(), in.lacking, isThere)
		} else if in.declared >= 0 {
			err = fmt.Errorf("row %d lacks %s.%s", id, f.stored.Name, in.Name)
		}
	}
	if err == nil && !isThere {
		f.table.insertDraft(id)
	}
	return err
}

// take gives a value to the draft of the row id, and to that row if it is there.
func (f *feed) take(in *inlet, id int64, cell int, value []byte, isThere bool) (err error) {
	if in.declared < 0 && in.refs == nil {
		return nil
	}
	if cell != in.Cell() {
		if f.scratch, err = in.updaters[cell](f.scratch[:0], value); err != nil {
			return err
		}
		value = f.scratch
	}
	switch {
	case in.refs != nil:
		in.refs.set(id, in.Forms[0].Target(value))
	case !isThere:
		err = f.table.readFocused(in.declared, value, nil)
	case !bytes.Equal(value, f.table.focusedValue(in.declared)):
		if err = f.table.readFocused(in.declared, value, nil); err == nil {
			f.table.adoptDraft(in.declared, id)
		}
	}
	return err
}

func (f *feed) remove(id int64) {
	for i := range f.inlets {
		if refs := f.inlets[i].refs; refs != nil {
			refs.forget(id)
		}
	}
	evict(f.table, id)
}

// evict deletes a row for another process, which knew nothing of the rows that only
// this one has. Those that refer to it go too, unless their rule is to be nullified.
func evict(table anyState, id int64) {
	store := table.base().store
	var room [1]rowName
	doomed := append(room[:0], rowName{table.base().slot, id})
	for i := 0; i < len(doomed); i++ {
		row, table := doomed[i], store.tables[doomed[i].table]
		if !table.has(row.id) {
			continue
		}
		table.drop(row.id)
		for _, r := range table.base().referrers {
			if store.tables[r.table].base().durability == Durable {
				continue
			}
			for _, holder := range r.holders(nil, row.id, math.MaxInt) {
				if r.rule == shape.Nullify {
					r.nullify(holder)
				} else {
					doomed = append(doomed, rowName{r.table, holder})
				}
			}
		}
	}
}

// match takes the operations of a folded image, and makes the table equal to that. removeUpTo must follow the last.
func (f *feed) match(op *wire.Op) error {
	if op.Verb != wire.Insert {
		return f.apply(op)
	}
	f.removeUpTo(op.ID - 1)
	f.passed = op.ID
	return f.put(op.ID, op.Body)
}

func (f *feed) removeUpTo(last int64) {
	for id := f.table.idAfter(f.passed); id != 0 && id <= last; id = f.table.idAfter(id) {
		f.remove(id)
	}
	f.passed = 0
}

// feedable is what a feed needs of a table, beyond what a loader does.
type feedable interface {
	// focusDraft gives the focus to a copy of a row, or to an empty one if it is not there.
	focusDraft(id int64) (isThere bool)
	focusedValue(column int) []byte
	insertDraft(id int64)
	adoptDraft(column int, id int64)
	idAfter(id int64) int64 // 0 after the last
	// writeConstant has every new row carry a value in a cell that the program does not know.
	writeConstant(cell int, value []byte)
}

func (st *state[R]) focusDraft(id int64) bool {
	row := st.rows.find(id)
	switch st.focused = &st.draft; {
	case row != nil:
		st.draft = st.copyOf(row)
	case st.newRow != nil:
		st.draft = st.newRow()
	default:
		st.draft = *new(R)
	}
	return row != nil
}

func (st *state[R]) focusedValue(column int) []byte {
	st.bytes = st.columns[column].write(recycle(st.bytes), st.focused)
	return st.bytes
}

func (st *state[R]) insertDraft(id int64) {
	st.lastID = max(st.lastID, id)
	st.beginChange(1)
	st.remember(change{verb: wire.Insert, id: id})
	st.add(id, &st.draft)
	st.store.endChange()
}

func (st *state[R]) adoptDraft(column int, id int64) { st.history.overwritten[column].adoptDraft(id) }

func (st *state[R]) idAfter(id int64) int64 {
	if run := st.rows.after(id); run.next() {
		return run.first
	}
	return 0
}

func (st *state[R]) writeConstant(cell int, value []byte) {
	st.putInCell(cell, &column[R]{write: func(b []byte, _ *R) []byte { return append(b, value...) }})
}
