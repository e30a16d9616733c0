package db

import (
	"wo/rt"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A Column describes a column of type V.
type Column[H ~int64, R, V any] struct {
	column[R]
	table *Table[H, R]
	slot  int // the table's
	of    Type[V]
	field func(*R) *V
}

// A column is a [Column] with its type hidden in functions.
type column[R any] struct {
	columnInfo
	indexes []*index[R]

	write func([]byte, *R) []byte
	read  func([]byte, *wire.Texts, *R) bool
	key   func(*R) Key

	newCells func(*state[R]) anyCells
}

type columnInfo struct {
	declaredColumn
	fillRules
	position int
	optional bool
	searched bool
	uniquely int  // the position of the index behind Unique
	needsRow bool // to be judged: it is read by a check, or is in a unique key of several

	// Of a ref.
	target *tableInfo
	leads  int // the position of an index that starts with it
}

// A declaredColumn leaves behind the methods, which every type of [Column] would inherit and Go compile.
type declaredColumn shape.Column

// OnDeleteCascade has the rows of a ref column deleted with the rows that they refer to.
func (c *columnInfo) OnDeleteCascade() { c.OnDelete = shape.Cascade }

// OnDeleteNullify has an optional ref column become nil when its row is deleted.
func (c *columnInfo) OnDeleteNullify() { c.OnDelete = shape.Nullify }

// KeepSecret records that tools should not show the column's values.
func (c *columnInfo) KeepSecret() { c.Secret = true }

// An AnyColumn is a [Column] of any type.
type AnyColumn[R any] interface {
	Subject
	erased() *column[R]
}

func (c *column[R]) erased() *column[R] { return c }

// NewColumn adds a column to tb. field returns its place in a row.
func NewColumn[H ~int64, R, V any](tb *Table[H, R], name string, of Type[V], field func(*R) *V) *Column[H, R, V] {
	write, read, key := of.write, of.read, of.key
	c := &Column[H, R, V]{table: tb, slot: tb.slot, of: of, field: field, column: column[R]{
		columnInfo: columnInfo{declaredColumn: declaredColumn{Field: namedField(name, of.text), Ref: of.target}, position: len(tb.columns), optional: of.optional},

		write: func(b []byte, row *R) []byte { return write(b, *field(row)) },
		read: func(cell []byte, texts *wire.Texts, row *R) (ok bool) {
			*field(row), ok = read(cell, texts)
			return ok
		},
		key: func(row *R) Key { return key(*field(row)) },
	}}
	c.newCells = func(st *state[R]) anyCells { return &cells[R, V]{column: &c.column, st: st, of: of, field: field} }
	tb.columns = append(tb.columns, &c.column)
	if of.target != "" {
		tb.refs = append(tb.refs, &c.column)
	}
	return c
}

// In returns the column's place in row.
func (c *Column[H, R, V]) In(row *R) *V { return c.field(row) }

// Get returns the column's value in a row.
func (c *Column[H, R, V]) Get(t *rt.Task, h H, at rt.Site) (v V) {
	s := sessionOf(t)
	mustEnd := s.beginRead() // nothing panics before its end, which a defer would make dearer
	s.sawRow(c.slot, int64(h))
	row := stateOf[R](s.tables, c.slot).rows.find(int64(h))
	if row != nil {
		v = *c.field(row)
	}
	if mustEnd {
		s.endRead()
	}
	if row == nil {
		panic(noSuchRow(at))
	}
	return v
}

// Set assigns the column in a row.
func (c *Column[H, R, V]) Set(t *rt.Task, h H, v V, at rt.Site) {
	s := sessionOf(t)
	alone := s.beginWrite()
	live := stateOf[R](s.tables, c.slot).history.overwritten[c.position].(*cells[R, V])
	if t.Process.Memory.Full() && live.wouldGrow(int64(h), v) {
		s.needRoom(t, alone, at)
	}
	s.endWrite(alone, live.assign(t, int64(h), v, false, at), at)
}

// appendCell appends the column's value in row, after its length.
func (c *column[R]) appendCell(b []byte, row *R) []byte {
	b, start := wire.OpenSpan(b)
	return wire.CloseSpan(c.write(b, row), start)
}

// cells is a column in one store. Knowing the column's type, it assigns in place,
// and keeps only the former value for undoing that.
type cells[R, V any] struct {
	deque[V]            // the former values
	column   *column[R] // not embedded, or Go would compile its methods again for each R and V
	st       *state[R]
	of       Type[V]
	field    func(*R) *V
}

// anyCells is [cells] of any type.
type anyCells interface {
	// adoptDraft gives a row the value that the draft has, and checks nothing.
	adoptDraft(id int64)
	clearDraft()

	// These deal with the former values.
	restoreLast(id int64)
	dropFront()
	endingIn(fork anyState, count int) anyCells
}

// assign writes v, if the constraints allow it or have been asked already.
func (c *cells[R, V]) assign(t *rt.Task, id int64, v V, allowed bool, at rt.Site) *rt.Trap {
	st := c.st
	row := st.rows.find(id)
	if row == nil {
		return noSuchRow(at)
	}
	rekeyed := c.rekeys(row, v)
	switch {
	case allowed || !rekeyed && !c.column.needsRow:
	case c.column.needsRow || c.column.Unique && st.entries[c.column.uniquely].keys == nil:
		st.draft = st.copyOf(row)
		*c.field(&st.draft) = v
		if trap := st.refusal(t, id, row, []int{c.column.position}, at); trap != nil {
			return trap
		}
	// The rest is the same judgement, without a copy of the row.
	case c.column.Unique && st.entries[c.column.uniquely].keys.taken(c.of.key(v)):
		return duplicateKey(c.column.Name, at)
	case c.column.target != nil && st.dangles(&c.column.columnInfo, c.of.key(v)):
		return danglingRef(c.column.Name, at)
	}
	st.beginChange(0)
	former := c.overwrite(id, row, v, rekeyed)
	st.remember(change{verb: wire.Assign, id: id, column: int32(c.column.position)})
	c.pushBack(former)
	st.store.endChange()
	if s := st.store; s.logs(st.tableInfo) {
		b, start := wire.OpenSpan(wire.AppendLen(s.openOp(wire.Assign, st.number, id), st.cellOf[c.column.position]))
		b = c.of.write(b, v)
		s.growth += len(b) - start
		s.redo = wire.CloseSpan(b, start)
		st.bytes = c.of.write(recycle(st.bytes), former)
		s.growth -= len(st.bytes)
	}
	return nil
}

func (c *cells[R, V]) wouldGrow(id int64, v V) bool {
	row := c.st.rows.find(id)
	return row != nil && outgrows(c.of.write(nil, v), c.of.write(nil, *c.field(row)))
}

func (c *cells[R, V]) adoptDraft(id int64) { c.assign(nil, id, *c.field(&c.st.draft), true, "") }

func (c *cells[R, V]) clearDraft() { *c.field(&c.st.draft) = *new(V) }

// rekeys reports whether assigning v moves row in an index.
func (c *cells[R, V]) rekeys(row *R, v V) bool {
	return (len(c.column.indexes) > 0 || c.column.searched) && c.column.key(row) != c.of.key(v)
}

// overwrite changes the row and its indexes together, and checks nothing.
func (c *cells[R, V]) overwrite(id int64, row *R, v V, rekeyed bool) (former V) {
	if c.st.rows.clock.SharesAny() {
		row = c.st.edit(id)
	}
	if rekeyed {
		c.st.withdraw(c.column.indexes, id, row)
		if c.column.searched {
			c.st.words.Change(id, c.column.key(row).text, c.of.key(v).text, c.st.rows.clock)
		}
	}
	place := c.field(row)
	if former, *place = *place, v; rekeyed {
		c.st.enter(c.column.indexes, id, row)
	}
	return former
}

func (c *cells[R, V]) restoreLast(id int64) {
	row, v := c.st.rows.find(id), c.popBack()
	c.overwrite(id, row, v, c.rekeys(row, v))
}

func (c *cells[R, V]) endingIn(fork anyState, count int) anyCells {
	return &cells[R, V]{c.ending(count), c.column, fork.(*state[R]), c.of, c.field}
}
