package db

import (
	"wo/rt/db/cow"
	"wo/rt/db/wire"
)

// beginChange comes before a change to rows and indexes that adds growth rows. With
// Store.endChange it keeps readers from forking the table half way through.
func (st *state[R]) beginChange(growth int) {
	if st.store.exposed {
		st.latchChange(growth)
	}
}

func (st *state[R]) latchChange(growth int) {
	isSlow := false
	for i := 0; growth != 0 && st.rows.count > 8*mostExposed && i < len(st.entries); i++ {
		keys := st.entries[i].keys
		isSlow = isSlow || keys != nil && keys.resizes(growth)
	}
	st.rows.clock = st.store.latchChange(isSlow)
}

// edit returns the row with that id for changing.
func (st *state[R]) edit(id int64) *R {
	row := st.rows.edit(id)
	if st.newRow != nil { // its values lie elsewhere, and have no stamp
		*row = st.copyOf(row)
	}
	return row
}

// fork returns the table as the last commit left it, once undo, unless that is nil, has run.
func (st *state[R]) fork(frozen cow.Clock) (_ anyState, undo func()) {
	if st.rows.clock = frozen; st.forked != nil && st.version == st.committed {
		return st.forked, nil
	}
	f := &state[R]{layout: st.layout, newRow: st.newRow, copyOf: st.copyOf, rows: st.rows.fork(), entries: make([]*entries[R], len(st.entries))}
	f.tableInfo, f.version, f.recent = st.tableInfo, st.committed, st.recent.share()
	for i, e := range st.entries {
		f.entries[i] = e.fork(&f.rows)
	}
	if st.words != nil {
		f.words = st.words.Fork()
	}
	if st.version == st.committed {
		st.forked = f
	}
	open, version := st.history.open, st.committed
	if open == 0 {
		return f, nil
	}
	f.history = st.history.openPart(f)
	return f, func() {
		f.undoLast(open)
		f.replant()
		f.version, f.history = version, history[R]{}
	}
}

func (e *entries[R]) fork(rows *rowSet[R]) *entries[R] {
	f := &entries[R]{index: e.index, rows: rows, tree: e.tree, hasTree: e.hasTree, missed: e.missed}
	if e.keys != nil {
		f.keys = e.keys.fork(rows)
	}
	return f
}

// openPart returns a copy of what it takes to undo the open commit in a fork.
func (h *history[R]) openPart(fork anyState) history[R] {
	part := history[R]{overwritten: make([]anyCells, len(h.overwritten))}
	deleted, assigned := 0, make([]int, len(h.overwritten))
	part.changes = h.changes.ending(h.open)
	for _, c := range part.changes.last.items {
		switch c.verb {
		case wire.Delete:
			deleted++
		case wire.Assign:
			assigned[c.column]++
		}
	}
	part.deleted = h.deleted.ending(deleted)
	for column, count := range assigned {
		if count > 0 {
			part.overwritten[column] = h.overwritten[column].endingIn(fork, count)
		}
	}
	return part
}
