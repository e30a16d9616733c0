package db

import (
	"iter"
	"slices"
	"time"

	"wo/rt"
	"wo/rt/db/shape"
)

// A Table describes a table whose handles are H and whose rows are R.
type Table[H ~int64, R any] struct {
	tableInfo
	layout[R]
	dynamic dynamicLayout
}

// A layout is what the engine knows of a row type.
type layout[R any] struct {
	columns []*column[R]
	refs    []*column[R]
	indexes []*index[R]

	texts    []*column[R] // those in the word index
	newWords func() WordIndex
}

// NewTable adds a table to s. Its name identifies the stored data.
func NewTable[H ~int64, R any](s *Schema, name string, durability Durability) *Table[H, R] {
	tb := &Table[H, R]{tableInfo: tableInfo{name: name, durability: durability, slot: len(s.tables)}}
	s.tables = append(s.tables, tb)
	return tb
}

func (tb *Table[H, R]) link(tables map[string]anyTable) {
	for _, ref := range tb.refs {
		ref.target = tables[ref.Ref].info()
		ref.leads = tb.indexLedBy(ref).position
	}
	tb.constrained = tb.refs != nil || tb.checks != nil || slices.ContainsFunc(tb.indexes, func(x *index[R]) bool { return x.unique })
}

// indexLedBy returns the narrowest index that starts with c, adding one if need be.
func (tb *Table[H, R]) indexLedBy(c *column[R]) (best *index[R]) {
	for _, x := range c.indexes {
		if x.columns[0] == c && (best == nil || len(x.columns) < len(best.columns)) {
			best = x
		}
	}
	if best == nil {
		return tb.addIndex([]*column[R]{c})
	}
	return best
}

func (tb *Table[H, R]) shape() shape.Table {
	described := shape.Table{Identity: shape.Identity{Name: tb.name, Was: tb.was}, Checked: tb.checks != nil}
	for _, c := range tb.columns {
		described.Columns = append(described.Columns, shape.Column(c.declaredColumn))
	}
	for _, x := range tb.indexes {
		if x.unique && len(x.columns) > 1 {
			described.Uniques = append(described.Uniques, x.names())
		}
	}
	return described
}

func (tb *Table[H, R]) columnAt(position int) *columnInfo { return &tb.columns[position].columnInfo }

func noSuchRow(at rt.Site) *rt.Trap { return &rt.Trap{Code: rt.DB, Msg: noSuchRowMsg, At: at} }

const noSuchRowMsg = "no such row"

// Insert adds row and returns its handle.
func (tb *Table[H, R]) Insert(t *rt.Task, row R, at rt.Site) H {
	s := sessionOf(t)
	alone := s.beginWrite()
	if t.Process.Memory.Full() {
		s.needRoom(t, alone, at)
	}
	id, trap := stateOf[R](s.tables, tb.slot).insert(t, row, at)
	s.endWrite(alone, trap, at)
	return H(id)
}

// Update assigns some columns of a row in one write. edit stores their values
// in a copy of the row, and does nothing else.
func Update[H ~int64, R any](t *rt.Task, tb *Table[H, R], h H, edit func(*R), at rt.Site, columns ...AnyColumn[R]) {
	var room [8]int
	written := room[:0]
	for _, c := range columns {
		written = append(written, c.erased().position)
	}
	s := sessionOf(t)
	alone := s.beginWrite()
	st := stateOf[R](s.tables, tb.slot)
	row := st.rows.find(int64(h))
	if row == nil {
		s.endWrite(alone, noSuchRow(at), at)
	}
	st.draft = st.copyOf(row)
	edit(&st.draft)
	if t.Process.Memory.Full() && st.draftOutgrows(row) {
		s.needRoom(t, alone, at)
	}
	trap := st.refusal(t, int64(h), row, written, at)
	if trap == nil {
		for _, column := range written {
			st.history.overwritten[column].adoptDraft(int64(h))
		}
	}
	s.endWrite(alone, trap, at)
}

// Delete removes a row, with those that cascade from it, and returns its id.
func (tb *Table[H, R]) Delete(t *rt.Task, h H, at rt.Site) int64 {
	s := sessionOf(t)
	alone := s.beginWrite()
	st, name := stateOf[R](s.tables, tb.slot), rowName{tb.slot, int64(h)}
	var trap *rt.Trap
	if row := st.rows.find(name.id); row == nil {
		trap = noSuchRow(at)
	} else if st.isHeld(name.id) {
		trap = s.deleteHeld(t, name, at)
	} else {
		st.dropRow(name.id, row)
		s.noteDeleted(name)
	}
	s.endWrite(alone, trap, at)
	return int64(h)
}

// Lookup returns the handle of the row that has an id, if one has.
func Lookup[H ~int64, R any](t *rt.Task, tb *Table[H, R], id int64) (h rt.Opt[H]) {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	if s.sawRow(tb.slot, id); stateOf[R](s.tables, tb.slot).has(id) {
		h = rt.Some(H(id))
	}
	return h
}

// Row returns a copy of a whole row.
func (tb *Table[H, R]) Row(t *rt.Task, h H, at rt.Site) R {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	s.sawRow(tb.slot, int64(h))
	row := stateOf[R](s.tables, tb.slot).rows.find(int64(h))
	if row == nil {
		panic(noSuchRow(at))
	}
	return tb.copyOf(row)
}

// Find returns a row in place. It is called inside [View], and the row is
// valid, for reading, only there.
func (tb *Table[H, R]) Find(t *rt.Task, h H) (*R, bool) { return tb.Finder(t).Find(h) }

// A Finder is [Table.Find] for a loop, having done once what is the same for each row.
type Finder[H ~int64, R any] struct {
	rows    *rowSet[R]
	session *Session
	slot    int
}

// Finder returns one that is valid until the end of the [View].
func (tb *Table[H, R]) Finder(t *rt.Task) Finder[H, R] {
	s := sessionOf(t)
	return Finder[H, R]{&stateOf[R](s.tables, tb.slot).rows, s, tb.slot}
}

// Find returns a row in place.
func (f Finder[H, R]) Find(h H) (*R, bool) {
	f.session.sawRow(f.slot, int64(h))
	row := f.rows.find(int64(h))
	return row, row != nil
}

// Scan yields every row in id order, under the rules of [Table.Find].
func (tb *Table[H, R]) Scan(t *rt.Task) iter.Seq2[H, *R] {
	return func(yield func(H, *R) bool) { walk[H](rowsToScan[R](t, tb.slot), 0)(yield) }
}

func rowsToScan[R any](t *rt.Task, slot int) *rowSet[R] {
	s := sessionOf(t)
	s.sawTable(slot)
	return &stateOf[R](s.tables, slot).rows
}

// Count returns the number of rows.
func (tb *Table[H, R]) Count(t *rt.Task) int64 {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	size := stateOf[R](s.tables, tb.slot).rows.count
	s.sawSize(tb.slot, size)
	return int64(size)
}

// Version returns a number that grows with every change, and every undoing of one.
func (tb *Table[H, R]) Version(t *rt.Task) int64 {
	s := sessionOf(t)
	if s.beginRead() {
		defer s.endRead()
	}
	s.sawTable(tb.slot)
	return stateOf[R](s.tables, tb.slot).version
}

// Wait returns when the version differs from seen, when ms milliseconds have
// passed if ms is positive, or at a stop request.
func (tb *Table[H, R]) Wait(t *rt.Task, seen, ms int64, at rt.Site) {
	t.RefuseInTransaction(at)
	s, stopping := sessionOf(t), t.Stopping()
	t.Wait(func() { s.awaitChange(tb.slot, seen, ms, stopping) })
}

func (s *Session) awaitChange(slot int, seen, ms int64, stopping <-chan struct{}) {
	if changed := s.store.declared[slot].base().watch(seen); changed != nil {
		var deadline <-chan time.Time
		if ms > 0 {
			deadline = time.After(rt.Millis(ms))
		}
		select {
		case <-changed:
		case <-deadline:
			return
		case <-stopping:
			return
		}
	}
	if s.store.isRemote { // see pinSafely
		s.store.log.Await(s.store.log.Latest())
	} else {
		s.ObserveAll() // so that its next snapshot has the change
	}
}
