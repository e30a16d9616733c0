package db

import (
	"iter"
	"sync"
	"sync/atomic"

	"wo/rt"
	"wo/rt/db/ordered"
)

// An Index describes an ordered index on one or more columns.
type Index[H ~int64, R any] struct{ *index[R] }

type index[R any] struct {
	table    *tableInfo
	position int // among the table's
	columns  []*column[R]
	inTable  []int // their positions
	unique   bool
	isSorted bool // it has a tree from the start, even if it is a hash table
}

// NewIndex adds an index on columns of one table.
func NewIndex[H ~int64, R, V any](first *Column[H, R, V], more ...AnyColumn[R]) *Index[H, R] {
	columns := []*column[R]{first.erased()}
	for _, c := range more {
		columns = append(columns, c.erased())
	}
	return &Index[H, R]{first.table.addIndex(columns)}
}

// NewUniqueIndex adds an index that refuses two rows with the same key, unless it has a nil in it.
func NewUniqueIndex[H ~int64, R, V any](first *Column[H, R, V], more ...AnyColumn[R]) *Index[H, R] {
	x := NewIndex(first, more...)
	x.makeUnique()
	return x
}

func (x *index[R]) makeUnique() {
	if x.unique = true; len(x.columns) == 1 {
		x.columns[0].Unique, x.columns[0].uniquely = true, x.position
		return
	}
	for _, c := range x.columns {
		c.needsRow = true
	}
}

// KeepSorted says that queries need the order of a unique index, or its nils. The
// store then sorts it as it opens, rather than stall the first of them.
func (x *Index[H, R]) KeepSorted() { x.isSorted = true }

func (x *index[R]) names() (names []string) {
	for _, c := range x.columns {
		names = append(names, c.Name)
	}
	return names
}

func (tb *Table[H, R]) addIndex(columns []*column[R]) *index[R] {
	x := &index[R]{table: &tb.tableInfo, position: len(tb.indexes), columns: columns}
	tb.indexes = append(tb.indexes, x)
	for _, c := range columns {
		x.inTable = append(x.inTable, c.position)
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
	return func(yield func(H, *R) bool) {
		if s := sessionOf(t); s.reads == nil {
			scan(entriesOf(s.tables, x.index), &r, yield)
		} else {
			scanRecorded(s, x.index, &r, yield)
		}
	}
}

// Count returns the number of rows in r, without reading them. It is called inside [View].
func (x *Index[H, R]) Count(t *rt.Task, r Range) int64 {
	s := sessionOf(t)
	if s.reads != nil {
		return int64(countRecorded(s, x.index, &r))
	}
	return int64(count(entriesOf(s.tables, x.index), &r))
}

// Referrers returns, in id order, the rows whose leading column holds id, which
// is a backlink. There are none for id 0, which names no row.
func (x *Index[H, R]) Referrers(t *rt.Task, id int64) *rt.List[H] {
	s := sessionOf(t)
	if s.beginQuery() {
		defer s.endRead()
	}
	var room [32]H
	handles := room[:0]
	if id != 0 {
		for h := range x.Scan(t, Range{Equal: []Key{IntKey(id)}}) {
			handles = append(handles, h)
		}
	}
	return &rt.List[H]{Items: append([]H(nil), handles...)}
}

// holders appends the rows whose leading columns have keys, none of which is nil.
// It may stop once it has enough.
func (e *entries[R]) holders(ids []int64, enough int, keys ...Key) []int64 {
	if e.keys != nil {
		if id, row := e.keys.find(keys[0]); row != nil {
			ids = append(ids, id)
		}
		return ids
	}
	var room [keyRoom]byte
	prefix := appendAll(room[:0], keys)
	low, high := ordered.NewItem(prefix, 0), ordered.NewItem(append(prefix, tagEnd), 0)
	for c := e.sorted().Seek(&low); enough > 0 && c.Below(&high); c, enough = c.Next(), enough-1 {
		ids = append(ids, c.ID())
	}
	return ids
}

// entries is the contents of an index. A unique one of one column is a hash
// table, and gets a tree as well only if a query asks for its order or its nils.
type entries[R any] struct {
	*index[R]
	store   *Store // nil in a fork
	rows    *rowSet[R]
	keys    *keySet[R] // if it is a hash table
	tree    ordered.Tree
	hasTree bool
	planted sync.Once    // readers may ask together
	missed  *atomic.Bool // a fork had to plant a tree of its own, which the next commit spares later ones
	scratch []byte       // for writers

	// These are zero outside a commit, so only its own task ever catches up.
	unread int   // how many writes the tree has had since it was last read
	felled bool  // it has been dropped, to be built anew
	lacks  int64 // it lacks the rows from this id on
}

func newEntries[R any](x *index[R], rows *rowSet[R], store *Store) *entries[R] {
	e := &entries[R]{index: x, store: store, rows: rows, missed: new(atomic.Bool)}
	e.fill()
	return e
}

func entriesOf[R any](s tables, x *index[R]) *entries[R] {
	return stateOf[R](s, x.table.slot).entries[x.position]
}

func (e *entries[R]) add(id int64, row *R) {
	if e.keys != nil {
		e.keys.add(id, row)
	}
	switch {
	case !e.keepsTree(id):
	case e.mayLag() && e.rows.isLast(id):
		e.lacks = id
	default:
		e.tree.Insert(new(e.item(&e.scratch, id, row)), e.rows.clock)
	}
}

func (e *entries[R]) remove(id int64, row *R) {
	if e.keys != nil {
		e.keys.remove(id, row)
	}
	if e.keepsTree(id) {
		e.tree.Delete(new(e.item(&e.scratch, id, row)), e.rows.clock)
	}
}

// mayLag reports whether the tree may fall behind the rows: the commit has written
// many without reading it, and no reader can fork it.
func (e *entries[R]) mayLag() bool {
	const least = 256
	return e.unread > least && (e.store == nil || !e.store.exposed)
}

// keepsTree reports whether a write to a row must go in the tree now. New rows cost less
// in batches, and sorting all rows into a new tree costs less than changing many in an old one.
func (e *entries[R]) keepsTree(id int64) bool {
	const share = 4
	if !e.hasTree {
		return false
	}
	if e.unread++; e.unread > e.rows.count/share && e.mayLag() {
		e.tree, e.hasTree, e.felled, e.lacks = ordered.Tree{}, false, true, 0
	}
	return e.hasTree && (e.lacks == 0 || id < e.lacks)
}

func (e *entries[R]) lags() bool { return e.felled || e.lacks != 0 }

// catchUp gives a tree that lags all the rows.
func (e *entries[R]) catchUp() {
	if e.felled {
		e.plant()
		return
	}
	var keys []byte
	items := make([]ordered.Item, 0, pageSize)
	for run := e.rows.after(e.lacks - 1); run.next(); keys, items = keys[:0], items[:0] {
		for i := range run.rows {
			start := len(keys)
			keys = appendKeys(keys, e.columns, &run.rows[i])
			items = append(items, ordered.NewItem(keys[start:], run.first+int64(i)))
		}
		e.tree.InsertAll(items, e.rows.clock)
	}
	e.lacks = 0
}

// item returns the place of a row in the tree, valid until scratch is used again.
func (x *index[R]) item(scratch *[]byte, id int64, row *R) ordered.Item {
	*scratch = appendKeys((*scratch)[:0], x.columns, row)
	return ordered.NewItem(*scratch, id)
}

// fill indexes the rows anew. While stored rows break a unique key, which a
// migration may yet mend, only a tree can hold them.
func (e *entries[R]) fill() {
	if e.unique && len(e.columns) == 1 {
		e.keys = newKeySet(e.rows, e.columns[0].key)
	}
	if e.keys != nil && !e.keys.fill() {
		e.keys = nil
	}
	if e.keys == nil || e.hasTree || e.isSorted {
		e.plant()
	}
}

// sorted returns the tree, after building it if need be.
func (e *entries[R]) sorted() *ordered.Tree {
	if e.unread > 0 {
		if e.unread = 0; e.lags() {
			e.catchUp()
		}
	}
	if e.keys != nil && !e.isSorted {
		e.planted.Do(e.plantLate)
	}
	return &e.tree
}

// plantLate gives a hash table its tree.
func (e *entries[R]) plantLate() {
	if e.hasTree {
		return
	}
	tree := e.newTree()
	if e.missed.Store(true); e.store != nil {
		e.store.latch.Lock()
		defer e.store.latch.Unlock()
	}
	e.tree, e.hasTree = tree, true
}

func (e *entries[R]) plant() { e.tree, e.hasTree, e.felled, e.lacks = e.newTree(), true, false, 0 }

func (e *entries[R]) newTree() ordered.Tree {
	var b ordered.Builder
	var key []byte // not e.scratch, whose cache line another index's builder may share
	for id, row := range walk[int64](e.rows, 0) {
		key = appendKeys(key[:0], e.columns, row)
		b.Add(key, id)
	}
	return b.Tree()
}
