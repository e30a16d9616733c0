package db

import (
	"math"

	"wo/rt/db/wire"
)

// A history holds what it takes to undo a table's recent changes: those of the
// open commit, and those of commits that the disk may yet refuse. Undoing checks
// no constraint, so each table can be undone by itself.
type history[R any] struct {
	changes deque[change]
	commits deque[sealedCommit] // divides up all but the last of them
	open    int                 // how many belong to the open commit
	marked  int                 // how many of those lie before a savepoint

	// What the changes destroyed, in the same order.
	deleted     deque[R]
	overwritten []anyCells // by column
}

// A change is one write, or a run of inserts.
type change struct {
	id     int64
	verb   wire.Verb
	more   uint16 // how many inserts followed that of id
	column int32  // of an assignment
}

type sealedCommit struct {
	number  uint64 // its changes are safe once this commit is durable
	changes int
}

// openCommit stands for the number that the open commit does not have yet.
const openCommit = math.MaxUint64

func (st *state[R]) remember(c change) {
	h := &st.history
	if h.open == 0 {
		st.store.touched = append(st.store.touched, st.slot)
	}
	h.open++
	h.changes.pushBack(c)
	st.stir()
	st.version++
}

// stir comes before the version moves on.
func (st *common) stir() {
	if st.version == st.committed {
		st.store.stirred = append(st.store.stirred, st)
	}
}

// announce follows the end of a commit that changed the table, or its undoing.
func (st *common) announce() {
	if st.committed = st.version; st.forked != nil {
		st.forked = nil
	}
	if st.heldBack > 0 { // so a commit is open again
		st.version++
	}
	if st.changed != nil {
		close(st.changed)
		st.changed = nil
	}
}

func (st *state[R]) rememberInsert(id int64) {
	if h := &st.history; h.open > h.marked {
		if last := h.changes.back(); last.verb == wire.Insert && last.more < math.MaxUint16 {
			last.more++
			st.version++
			return
		}
	}
	st.remember(change{verb: wire.Insert, id: id})
}

// prepare does the slow part of ending the open commit, which needs no latch.
func (st *state[R]) prepare() {
	st.replant()
	for _, e := range st.entries {
		if !e.hasTree && e.missed.Load() {
			e.sorted()
		}
	}
}

// seal ends the open commit, whose changes now stand or fall with the numbered one.
func (st *state[R]) seal(commit uint64) {
	h := &st.history
	st.noteLast(&h.changes, h.open)
	h.open -= st.heldBack
	h.seal(commit)
	h.open, h.marked = st.heldBack, st.heldBack
	st.rows.sweep()
}

func (h *history[R]) seal(commit uint64) {
	if h.open > 0 {
		h.commits.pushBack(sealedCommit{commit, h.open})
		h.open, h.marked = 0, 0
	}
}

// forget drops the changes that are safe, and reports whether any remain.
func (st *state[R]) forget(durable uint64) (more bool) {
	h := &st.history
	for ; !h.commits.empty() && h.commits.front().number <= durable; h.commits.dropFront() {
		for range h.commits.front().changes {
			switch c := h.changes.front(); c.verb {
			case wire.Assign:
				h.overwritten[c.column].dropFront()
			case wire.Delete:
				h.deleted.dropFront()
			}
			h.changes.dropFront()
		}
	}
	return !h.changes.empty()
}

// undo takes back, newest first, the changes of every commit later than after.
func (st *state[R]) undo(after uint64) {
	st.store.beginUndo()
	defer st.store.endChange()
	h, count := &st.history, 0
	for h.seal(openCommit); !h.commits.empty() && h.commits.back().number > after; {
		count += h.commits.popBack().changes
	}
	if count > 0 {
		if after < openCommit-1 { // others may have seen these
			st.noteAll()
		}
		st.stir()
		st.undoLast(count)
		st.rows.sweep()
		st.replant()
	}
}

func (st *state[R]) undoLast(count int) {
	h := &st.history
	for range count {
		switch c := h.changes.popBack(); c.verb {
		case wire.Insert:
			for id := c.id + int64(c.more); id >= c.id; id-- {
				st.remove(id, st.rows.find(id))
			}
		case wire.Assign:
			h.overwritten[c.column].restoreLast(c.id)
		case wire.Delete:
			st.add(c.id, new(h.deleted.popBack()))
		}
		st.version++
	}
}
