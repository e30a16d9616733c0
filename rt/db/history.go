package db

import (
	"math"
	"slices"

	"wo/rt/db/wire"
)

// A history holds what it takes to undo a table's recent changes: those of the
// open commit, and those of commits that the disk may yet refuse. Undoing checks
// no constraint, so each table can be undone by itself.
type history[R any] struct {
	changes []change[R]
	first   int // those before it are forgotten
	open    int // those from it on belong to the open commit
}

// A change is the undoing of one write, or of a run of inserts.
type change[R any] struct {
	commit uint64 // it is safe once this commit is durable
	verb   wire.Verb
	id     int64
	more   int64      // how many inserts followed that of id
	moved  *column[R] // as for state.replace
	old    R
}

// openCommit stands for the number that the open commit does not have yet.
const openCommit = math.MaxUint64

func (st *state[R]) remember(c change[R]) {
	h := &st.history
	if h.open == len(h.changes) {
		st.store.touched = append(st.store.touched, st.slot)
	}
	c.commit = openCommit
	if len(h.changes) == cap(h.changes) { // append's gentler growth would copy a big block's changes five times over
		h.changes = slices.Grow(h.changes, len(h.changes))
	}
	h.changes = append(h.changes, c)
	st.version++
}

func (st *state[R]) rememberInsert(id int64) {
	if h := &st.history; h.open < len(h.changes) {
		if last := &h.changes[len(h.changes)-1]; last.verb == wire.Insert {
			last.more++
			st.version++
			return
		}
	}
	st.remember(change[R]{verb: wire.Insert, id: id})
}

// seal ends the open commit, whose changes now stand or fall with the numbered one.
func (st *state[R]) seal(commit uint64) {
	h := &st.history
	for ; h.open < len(h.changes); h.open++ {
		h.changes[h.open].commit = commit
	}
	st.settled()
}

// forget drops the changes that are safe, and reports whether any remain.
func (st *state[R]) forget(durable uint64) (more bool) {
	h := &st.history
	for h.first < len(h.changes) && h.changes[h.first].commit <= durable {
		h.changes[h.first] = change[R]{}
		h.first++
	}
	if h.first*2 >= len(h.changes) {
		rest := h.changes[h.first:]
		h.changes = append(recycle(h.changes), rest...)
		clear(rest)
		h.first, h.open = 0, h.open-h.first
	}
	return len(h.changes) > 0
}

// undo takes back, newest first, the changes of every commit later than after.
func (st *state[R]) undo(after uint64) {
	h := &st.history
	end := len(h.changes)
	for ; end > h.first && h.changes[end-1].commit > after; end-- {
		switch c := &h.changes[end-1]; c.verb {
		case wire.Insert:
			for id := c.id + c.more; id >= c.id; id-- {
				st.remove(id, st.rows.find(id))
			}
		case wire.Assign:
			st.replace(c.id, st.rows.find(c.id), &c.old, c.moved)
		case wire.Delete:
			st.add(c.id, &c.old)
		}
	}
	if end == len(h.changes) {
		return
	}
	clear(h.changes[end:])
	if h.changes, h.open = h.changes[:end], end; end == 0 {
		h.changes = recycle(h.changes)
	}
	st.version++
	st.settled()
}

// settled follows the end of a commit that changed the table, or its undoing.
func (st *state[R]) settled() {
	st.rows.sweep()
	if st.changed != nil {
		close(st.changed)
		st.changed = nil
	}
}
