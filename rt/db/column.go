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
	// detach, if set, stops a copy of a row from sharing this column with the original.
	detach func(*R)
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
	st := stateOf[R](s.store, c.slot)
	row := st.rows.find(int64(h))
	if row == nil {
		s.endWrite(alone, noSuchRow(at), at)
	}
	st.draft = *row
	if c.detach != nil {
		c.detach(&st.draft)
	}
	*c.field(&st.draft) = v
	s.endWrite(alone, st.assign(int64(h), row, &c.column, at), at)
}

// appendCell appends the column's value in row, after its length.
func (c *column[R]) appendCell(b []byte, row *R) []byte {
	b, start := wire.OpenSpan(b)
	return wire.CloseSpan(c.write(b, row), start)
}
