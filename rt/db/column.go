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
	shape.Field
	position int
	target   *tableInfo // of a ref
	indexes  []*index[R]

	write func([]byte, *R) []byte
	read  func(*wire.Reader, *R)
	key   func(*R) Key

	newCells func(*state[R]) formerValues
}

// NewColumn adds a column to tb. field returns its place in a row.
func NewColumn[H ~int64, R, V any](tb *Table[H, R], name string, of Type[V], field func(*R) *V) *Column[H, R, V] {
	write, read, key := of.write, of.read, of.key
	c := &Column[H, R, V]{table: tb, slot: tb.slot, of: of, field: field, column: column[R]{
		Field:    shape.Field{Name: name, Type: of.text, Ref: of.target},
		position: len(tb.columns),
		write:    func(b []byte, row *R) []byte { return write(b, *field(row)) },
		read:     func(r *wire.Reader, row *R) { *field(row) = read(r) },
		key:      func(row *R) Key { return key(*field(row)) },
	}}
	c.newCells = func(st *state[R]) formerValues { return &cells[R, V]{column: &c.column, st: st, of: of, field: field} }
	tb.columns = append(tb.columns, &c.column)
	if of.target != "" {
		tb.refs = append(tb.refs, &c.column)
	}
	return c
}

// Was gives the name under which the column may still be stored.
func (c *Column[H, R, V]) Was(name string) { c.Field.Was = name }

// SetDefault gives the value for rows that were stored before the column was added.
func (c *Column[H, R, V]) SetDefault(value func(t *rt.Task) V) {
	c.Default = encodedDefault(c.of, value)
}

// In returns the column's place in row.
func (c *Column[H, R, V]) In(row *R) *V { return c.field(row) }

// Get returns the column's value in a row.
func (c *Column[H, R, V]) Get(t *rt.Task, h H, at rt.Site) V {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	row := stateOf[R](s.store, c.slot).rows.find(int64(h))
	if row == nil {
		panic(noSuchRow(at))
	}
	return *c.field(row)
}

// Set assigns the column in a row.
func (c *Column[H, R, V]) Set(t *rt.Task, h H, v V, at rt.Site) {
	s := sessionOf(t)
	alone := s.beginWrite()
	live := stateOf[R](s.store, c.slot).history.overwritten[c.position].(*cells[R, V])
	s.endWrite(alone, live.assign(int64(h), v, at), at)
}

// appendCell appends the column's value in row, after its length.
func (c *column[R]) appendCell(b []byte, row *R) []byte {
	b, start := wire.OpenSpan(b)
	return wire.CloseSpan(c.write(b, row), start)
}

// cells is a column in one store. Knowing the column's type, it assigns in place,
// and keeps only the former value for undoing that.
type cells[R, V any] struct {
	deque[V] // the former values
	*column[R]
	st    *state[R]
	of    Type[V]
	field func(*R) *V
}

func (c *cells[R, V]) assign(id int64, v V, at rt.Site) *rt.Trap {
	st := c.st
	row := st.rows.find(id)
	if row == nil {
		return noSuchRow(at)
	}
	place := c.field(row)
	former, rekeyed := *place, c.rekeys(row, v)
	if rekeyed {
		key := c.of.key(v)
		if st.collides(c.column, key) {
			return duplicateKey(at)
		}
		if c.target != nil && st.dangles(c.column, key) {
			return danglingRef(at)
		}
	}
	c.overwrite(id, row, place, v, rekeyed)
	if s := st.store; s.logs(st.tableInfo) {
		b, start := wire.OpenSpan(wire.AppendLen(s.openOp(wire.Assign, st.number, id), c.position))
		b = c.of.write(b, v)
		s.growth += len(b) - start
		s.redo = wire.CloseSpan(b, start)
		st.bytes = c.of.write(recycle(st.bytes), former)
		s.growth -= len(st.bytes)
	}
	st.remember(change{verb: wire.Assign, id: id, column: int32(c.position)})
	c.pushBack(former)
	return nil
}

// rekeys reports whether assigning v moves row in an index.
func (c *cells[R, V]) rekeys(row *R, v V) bool {
	return len(c.indexes) > 0 && c.key(row) != c.of.key(v)
}

// overwrite changes the row and its indexes together, and checks nothing.
func (c *cells[R, V]) overwrite(id int64, row *R, place *V, v V, rekeyed bool) {
	if rekeyed {
		c.st.withdraw(c.indexes, id, row)
	}
	if *place = v; rekeyed {
		c.st.enter(c.indexes, id, row)
	}
}

func (c *cells[R, V]) restoreLast(id int64) {
	row, v := c.st.rows.find(id), c.popBack()
	c.overwrite(id, row, c.field(row), v, c.rekeys(row, v))
}
