package db

import (
	"iter"

	"wo/rt"
	"wo/rt/db/ordered"
)

// An Index describes an ordered index on one or more columns.
type Index[H ~int64, R any] struct{ *index[R] }

type index[R any] struct {
	table    *tableInfo
	position int // among the table's
	columns  []*column[R]
	unique   bool
}

// A KeyColumn is a [Column] of any key type.
type KeyColumn[R any] interface{ erased() *column[R] }

func (c *column[R]) erased() *column[R] { return c }

// NewIndex adds an index on columns of one table.
func NewIndex[H ~int64, R, V any](first *Column[H, R, V], more ...KeyColumn[R]) *Index[H, R] {
	columns := []*column[R]{first.erased()}
	for _, c := range more {
		columns = append(columns, c.erased())
	}
	return &Index[H, R]{first.table.addIndex(columns)}
}

// NewUniqueIndex adds an index that refuses two rows with the same key.
func NewUniqueIndex[H ~int64, R, V any](c *Column[H, R, V]) *Index[H, R] {
	x := NewIndex(c)
	x.unique, c.Unique = true, true
	return x
}

func (tb *Table[H, R]) addIndex(columns []*column[R]) *index[R] {
	x := &index[R]{table: &tb.tableInfo, position: len(tb.indexes), columns: columns}
	tb.indexes = append(tb.indexes, x)
	for _, c := range columns {
		if len(c.indexes) == 0 || c.indexes[len(c.indexes)-1] != x { // a column may be named twice
			c.indexes = append(c.indexes, x)
		}
	}
	return x
}

// appendKeys appends the key that the columns have in row.
func appendKeys[R any](b []byte, columns []*column[R], row *R) []byte {
	for _, c := range columns {
		key := c.key(row)
		b = appendKey(b, &key)
	}
	return b
}

// Scan yields the rows in r, under the rules of [Table.Find]. A loop that stops
// early pays little for the rows that it did not reach.
func (x *Index[H, R]) Scan(t *rt.Task, r Range) iter.Seq2[H, *R] {
	return func(yield func(H, *R) bool) { scan(sessionOf(t).store, x.index, &r, yield) }
}

// Referrers returns, in id order, the rows whose leading column holds id, which
// is a backlink. There are none for id 0, which names no row.
func (x *Index[H, R]) Referrers(t *rt.Task, id int64) *rt.List[H] {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	var handles []H
	if id != 0 {
		scan(s.store, x.index, &Range{Equal: []Key{IntKey(id)}}, func(h H, _ *R) bool {
			handles = append(handles, h)
			return true
		})
	}
	return &rt.List[H]{Items: handles}
}

func (x *index[R]) refersTo(s *Store, target *tableInfo, id int64) bool {
	var room [24]byte
	key := IntKey(id)
	prefix := appendKey(room[:0], &key)
	low, high := ordered.NewItem(prefix, 0), ordered.NewItem(append(prefix, tagEnd), 0)
	for c := stateOf[R](s, x.table.slot).trees[x.position].Seek(&low); c.Below(&high); c = c.Next() {
		if x.table != target || c.ID() != id {
			return true
		}
	}
	return false
}
