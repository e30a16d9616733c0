package db

import (
	"wo/rt"
	"wo/rt/db/cow"
	"wo/rt/db/wire"
)

// A state is the contents of one table: the live ones, which the store's lock guards,
// or a fork of those, which has no store.
type state[R any] struct {
	common
	*layout[R]
	newRow func() R // nil if the zero R will do
	copyOf func(*R) R

	rows    rowSet[R]
	entries []*entries[R] // of each index
	history history[R]

	// draft is a row as a write would leave it. Rows are handed to column
	// functions by address, which would move a local variable to the heap.
	draft R

	inCells []*column[R] // by cell number; nil for a cell that the program does not write
	focused *R           // see loadable
}

// common is the part of a [state] that is the same for every type of row, and
// whose methods Go therefore compiles once.
type common struct {
	*tableInfo
	store     *Store
	number    int   // of the table in the log
	cellOf    []int // the cell that each column is written to
	referrers []*referrer
	words     WordIndex // nil unless the table is searched

	dormantRefs map[int]*dormantRefs // by cell

	lastID  int64
	version int64

	heldBack int // so many of the last changes are no part of the commit that is ending

	// The store's latch guards these.
	committed int64         // the version as the last commit or undoing left it
	forked    anyState      // a fork with that version, or nil
	changed   chan struct{} // closed when that changes; nil if nobody waits
	recent    recent
	watches   int // how many watched read sets have a part for it

	// Scratch space.
	bytes  []byte
	holder [1]int64
}

func (st *common) base() *common { return st }

// anyState is a state of any row type.
type anyState interface {
	base() *common
	has(id int64) bool
	eachKeys(columns []string, each func([]Key)) bool

	// Constraints; see constraint.go and delete.go.
	joinTargets()
	draftWithout(id int64, d *deletion) (written []int)
	drop(id int64)
	verify(t *rt.Task, changed bool) error

	// Ending commits; see history.go.
	prepare()
	seal(commit uint64)
	forget(durable uint64) (more bool)
	undo(after uint64)
	openChanges() deque[change]
	mark() (changes int)
	undoTo(changes int)

	fork(frozen cow.Clock) (_ anyState, undo func())

	loadable
	feedable
	indexBuilders() []func()
}

func (tb *Table[H, R]) newState(s *Store) anyState {
	st := &state[R]{common: common{tableInfo: &tb.tableInfo, store: s}, layout: &tb.layout, inCells: tb.columns, copyOf: tb.copyOf}
	for _, x := range tb.indexes {
		st.entries = append(st.entries, newEntries(x, &st.rows, s))
	}
	for _, c := range tb.columns {
		st.history.overwritten = append(st.history.overwritten, c.newCells(st))
		st.cellOf = append(st.cellOf, c.position)
	}
	if tb.newWords != nil {
		st.words = tb.newWords()
	}
	if tb.dynamic != (dynamicLayout{}) {
		st.newRow = tb.NewRow
	}
	return st
}

// tables has a state for each slot: the live ones, or those of a snapshot.
type tables []anyState

func stateOf[R any](all tables, slot int) *state[R] { return all[slot].(*state[R]) }

func (st *state[R]) has(id int64) bool { return st.rows.find(id) != nil }

// watch returns a channel that is closed once the version differs from seen, or
// nil if it already does.
func (st *common) watch(seen int64) <-chan struct{} {
	st.store.latch.Lock()
	defer st.store.latch.Unlock()
	if st.committed != seen {
		return nil
	}
	if st.changed == nil {
		st.changed = make(chan struct{})
	}
	return st.changed
}

func (st *state[R]) insert(t *rt.Task, row R, at rt.Site) (int64, *rt.Trap) {
	id := st.lastID + 1
	st.draft = row
	if st.constrained {
		if trap := st.refusal(t, id, nil, nil, at); trap != nil {
			return 0, trap
		}
	}
	st.lastID = id
	st.beginChange(1)
	st.rememberInsert(id)
	st.add(id, &st.draft)
	st.store.endChange()
	if s := st.store; s.logs(st.tableInfo) {
		b, start := wire.OpenSpan(s.openOp(wire.Insert, st.number, id))
		b = st.appendRow(b, &st.draft)
		s.growth += rowOverhead + len(b) - start
		s.redo = wire.CloseSpan(b, start)
	}
	return id, nil
}

// drop deletes a row that is there, and checks nothing.
func (st *state[R]) drop(id int64) { st.dropRow(id, st.rows.find(id)) }

func (st *state[R]) dropRow(id int64, row *R) {
	if s := st.store; s.logs(st.tableInfo) {
		s.redo = s.openOp(wire.Delete, st.number, id)
		s.growth -= st.rowSize(row)
	}
	st.beginChange(-1)
	st.remember(change{verb: wire.Delete, id: id})
	st.history.deleted.pushBack(*row)
	st.remove(id, row)
	st.store.endChange()
}

// The two steps below change rows and indexes together, and check nothing.

func (st *state[R]) add(id int64, row *R) {
	*st.rows.add(id) = *row
	st.enter(st.indexes, id, row)
	if st.words != nil {
		st.addWords(id, row)
	}
}

func (st *state[R]) remove(id int64, row *R) {
	st.withdraw(st.indexes, id, row)
	if st.words != nil {
		st.removeWords(id, row)
	}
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

// indexBuilders returns, for each index, what fills it anew. They may run together.
func (st *state[R]) indexBuilders() (builders []func()) {
	if st.rows.count == 0 {
		return nil
	}
	for _, e := range st.entries {
		builders = append(builders, e.fill)
	}
	if st.words != nil {
		builders = append(builders, st.fillWords)
	}
	return builders
}

// replant readies the indexes for readers.
func (st *state[R]) replant() {
	var lagging []func()
	for _, e := range st.entries {
		if e.unread = 0; e.lags() {
			lagging = append(lagging, e.catchUp)
		}
	}
	inParallel(lagging)
}

func (st *state[R]) appendRow(b []byte, row *R) []byte {
	for _, c := range st.inCells {
		if c == nil {
			b = append(b, 0)
		} else {
			b = c.appendCell(b, row)
		}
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
