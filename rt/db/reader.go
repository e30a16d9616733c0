package db

import (
	"math/bits"

	"wo/rt/db/ordered"
)

// A search crosses tables of different row types, so it knows rows only by their
// ids, and reads them through the interfaces in this file.

type readable interface{ readerIn(tables) reader }

type reader interface {
	info() *tableInfo
	size() int
	has(id int64) bool
	key(id int64, column int) Key
	// warm touches at most fetchBatch rows, so that their cache misses overlap.
	warm(ids []int64)
	// pageFrom returns the nearest page that has rows, going by step from the numbered
	// one. It has none if there is no such page.
	pageFrom(number int64, step int) (found int64, live uint64)
	countBetween(first, last int64) int

	indexCount() int
	index(position int) indexReader
}

type indexReader interface {
	// positions gives those of its columns in the table.
	positions() []int
	// lookup gives the row that has key, or 0, if the index has a hash table that can tell.
	lookup(key Key) (id int64, isHashed bool)
	sorted() *ordered.Tree
	uniquelyRefersTo(*tableInfo) bool
}

// A reading is a state as a [reader].
type reading[R any] struct{ st *state[R] }

func (tb *Table[H, R]) readerIn(s tables) reader { return reading[R]{stateOf[R](s, tb.slot)} }

func (r reading[R]) info() *tableInfo               { return r.st.tableInfo }
func (r reading[R]) size() int                      { return r.st.rows.count }
func (r reading[R]) has(id int64) bool              { return r.st.has(id) }
func (r reading[R]) indexCount() int                { return len(r.st.entries) }
func (r reading[R]) index(position int) indexReader { return r.st.entries[position] }

func (r reading[R]) key(id int64, column int) Key {
	if column == byID {
		return IntKey(id)
	}
	return r.st.columns[column].key(r.st.rows.find(id))
}

func (r reading[R]) warm(ids []int64) {
	if len(r.st.columns) > 0 {
		fetch(&r.st.rows, ids, func(int64, *R) bool { return false })
	}
}

func (r reading[R]) pageFrom(number int64, step int) (found int64, live uint64) {
	s := &r.st.rows
	at, exists := s.locate(number)
	if step > 0 {
		at = max(at, s.first)
	} else if !exists {
		at--
	}
	for ; s.first <= at && at < s.pages.Len(); at += step {
		if p := s.pages.At(at); p.live != 0 {
			return p.number, p.live
		}
	}
	return 0, 0
}

func (r reading[R]) countBetween(first, last int64) int {
	return max(r.countUpTo(last)-r.countUpTo(first-1), 0)
}

// countUpTo counts the rows whose id is at most id, from the nearer end of the table.
func (r reading[R]) countUpTo(id int64) (count int) {
	s := &r.st.rows
	number, bit := pageOf(id)
	at, exists := s.locate(number)
	if exists {
		count = bits.OnesCount64(s.pages.At(at).live & (bit | (bit - 1)))
	}
	if at < s.pages.Len()/2 {
		return count + s.rowsIn(0, at)
	}
	return count + s.count - s.rowsIn(at, s.pages.Len())
}

// rowsIn counts the rows of the pages from one position up to another.
func (s *rowSet[R]) rowsIn(from, to int) (count int) {
	for at := from; at < to; at++ {
		count += bits.OnesCount64(s.pages.At(at).live)
	}
	return count
}

func (x *index[R]) positions() []int { return x.inTable }

func (e *entries[R]) lookup(key Key) (id int64, isHashed bool) {
	if e.keys == nil || !e.canHash(&key) {
		return 0, false
	}
	id, _ = e.keys.find(key)
	return id, true
}

// spanOf returns the part of an index's tree that r selects.
func spanOf(x indexReader, r *Range) ordered.Span {
	var lowRoom, highRoom [keyRoom]byte
	low, high, ok := r.limits(lowRoom[:0], highRoom[:0])
	if !ok {
		return ordered.Span{}
	}
	return x.sorted().Span(new(ordered.NewItem(low, 0)), new(ordered.NewItem(high, 0)))
}

// spanOfPrefix returns the rows whose leading columns have keys. Here a NaN is itself.
func spanOfPrefix(x indexReader, keys []Key) ordered.Span {
	var room [keyRoom]byte
	prefix := appendAll(room[:0], keys)
	return x.sorted().Span(new(ordered.NewItem(prefix, 0)), new(ordered.NewItem(append(prefix, tagEnd), 0)))
}

// spanOfKey returns the rows from first to last among those that have a whole key of x.
func spanOfKey(x indexReader, keys []Key, first, last int64) ordered.Span {
	var room [keyRoom]byte
	key := appendAll(room[:0], keys)
	return x.sorted().Span(new(ordered.NewItem(key, first)), new(ordered.NewItem(key, last+1)))
}
