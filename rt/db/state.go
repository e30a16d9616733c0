package db

import (
	"wo/rt"
	"wo/rt/db/wire"
)

// A state is the live contents of one table in one store, guarded by its lock.
type state[R any] struct {
	*tableInfo
	*layout[R]
	store  *Store
	newRow func() R // nil if the zero R will do

	rows    rowSet[R]
	entries []*entries[R] // of each index
	lastID  int64
	version int64
	changed chan struct{} // closed at the next change; nil if nobody waits
	history history[R]

	// Scratch space. Rows are handed to column functions by address, which would
	// move a local variable to the heap.
	draft R
	bytes []byte
	cell  wire.Reader
}

// anyState is a state of any row type.
type anyState interface {
	has(id int64) bool

	// Ending commits; see history.go.
	seal(commit uint64)
	forget(durable uint64) (more bool)
	undo(after uint64)

	// Loading; see load.go.
	apply(op *wire.Op) (growth int, err error)
	indexBuilders() []func()
	verify() error
	dump(emit func(*wire.Op) error) error
}

func (tb *Table[H, R]) newState(s *Store) anyState {
	st := &state[R]{tableInfo: &tb.tableInfo, layout: &tb.layout, store: s}
	for _, x := range tb.indexes {
		st.entries = append(st.entries, newEntries(x, &st.rows))
	}
	for _, c := range tb.columns {
		st.history.overwritten = append(st.history.overwritten, c.newCells(st))
	}
	if tb.dynamic != (dynamicLayout{}) {
		st.newRow = tb.NewRow
	}
	return st
}

func stateOf[R any](s *Store, slot int) *state[R] { return s.tables[slot].(*state[R]) }

func (st *state[R]) has(id int64) bool { return st.rows.find(id) != nil }

// watch returns a channel that is closed once the version differs from seen, or
// nil if it already does.
func (st *state[R]) watch(seen int64) <-chan struct{} {
	if st.version != seen {
		return nil
	}
	if st.changed == nil {
		st.changed = make(chan struct{})
	}
	return st.changed
}

func (st *state[R]) insert(row R, at rt.Site) (int64, *rt.Trap) {
	st.draft = row
	for _, e := range st.entries {
		if e.unique && e.keys.taken(e.keys.key(&st.draft)) {
			return 0, duplicateKey(at)
		}
	}
	for _, c := range st.refs {
		if st.dangles(c, c.key(&st.draft)) {
			return 0, danglingRef(at)
		}
	}
	st.lastID++
	id := st.lastID
	st.rememberInsert(id)
	st.add(id, &st.draft)
	if s := st.store; s.logs(st.tableInfo) {
		b, start := wire.OpenSpan(s.openOp(wire.Insert, st.number, id))
		b = st.appendRow(b, &st.draft)
		s.growth += rowOverhead + len(b) - start
		s.redo = wire.CloseSpan(b, start)
	}
	return id, nil
}

func (st *state[R]) delete(id int64, at rt.Site) *rt.Trap {
	row := st.rows.find(id)
	if row == nil {
		return noSuchRow(at)
	}
	for _, x := range st.referrers {
		if x.refersTo(st.store, st.tableInfo, id) {
			return &rt.Trap{Code: rt.FK, Msg: "row is still referenced (restrict)", At: at}
		}
	}
	if s := st.store; s.logs(st.tableInfo) {
		s.redo = s.openOp(wire.Delete, st.number, id)
		s.growth -= st.rowSize(row)
	}
	st.remember(change{verb: wire.Delete, id: id})
	st.history.deleted.pushBack(*row)
	st.remove(id, row)
	return nil
}

func duplicateKey(at rt.Site) *rt.Trap {
	return &rt.Trap{Code: rt.Unique, Msg: "unique index violation", At: at}
}

func danglingRef(at rt.Site) *rt.Trap {
	return &rt.Trap{Code: rt.FK, Msg: "ref to a missing row", At: at}
}

// collides reports whether c is unique, and some row already has key in it.
func (st *state[R]) collides(c *column[R], key Key) bool {
	for _, x := range c.indexes {
		if x.unique && st.entries[x.position].keys.taken(key) {
			return true
		}
	}
	return false
}

// dangles reports whether key, in the ref column c, names a row that is not there.
func (st *state[R]) dangles(c *column[R], key Key) bool {
	return key.num != 0 && !st.store.tables[c.target.slot].has(key.num)
}

// The two steps below change rows and indexes together, and check nothing.

func (st *state[R]) add(id int64, row *R) {
	*st.rows.add(id) = *row
	st.enter(st.indexes, id, row)
}

func (st *state[R]) remove(id int64, row *R) {
	st.withdraw(st.indexes, id, row)
	st.rows.remove(id)
}

func (st *state[R]) enter(indexes []*index[R], id int64, row *R) {
	for _, x := range indexes {
		st.entries[x.position].add(id, row)
	}
}

func (st *state[R]) withdraw(indexes []*index[R], id int64, row *R) {
	for _, x := range indexes {
		st.entries[x.position].remove(id, row)
	}
}

// replant readies the indexes for readers who share the lock.
func (st *state[R]) replant() {
	var felled []func()
	for _, e := range st.entries {
		if e.unread = 0; e.felled {
			felled = append(felled, e.plant)
		}
	}
	inParallel(felled)
}

func (st *state[R]) appendRow(b []byte, row *R) []byte {
	for _, c := range st.columns {
		b = c.appendCell(b, row)
	}
	return b
}

// rowOverhead is about what a snapshot spends on a row beyond its cells. The
// sizes of rows tell the log how much of it is garbage.
const rowOverhead = 5

func (st *state[R]) rowSize(row *R) int {
	st.bytes = st.appendRow(recycle(st.bytes), row)
	return rowOverhead + len(st.bytes)
}

func (st *state[R]) cellSize(c *column[R], row *R) int {
	st.bytes = c.appendCell(recycle(st.bytes), row)
	return len(st.bytes)
}
