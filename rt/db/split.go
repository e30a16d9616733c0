package db

import (
	"slices"

	"wo/rt"
	"wo/rt/db/journal"
)

// FlushBeforeBlock commits the step's writes that are older than its open block. Those
// of the block become the open commit. If it traps, nothing has changed.
func (s *Session) FlushBeforeBlock(at rt.Site) {
	if !s.open || len(s.savepoints[0].changes) == 0 {
		return
	}
	store, block := s.store, s.savepoints[0]
	whole, touched := s.here(), slices.Clone(store.touched)
	ops := slices.Clone(journal.Ops(store.redo)[block.opBytes():])
	for i, slot := range touched {
		store.tables[slot].base().heldBack = whole.changesOf(i) - block.changesOf(i)
	}
	store.redo, store.growth = store.redo[:block.redo], block.growth
	ok := s.stageStep()
	if store.growth += whole.growth - block.growth; len(ops) > 0 {
		store.redo = append(journal.GrowCommit(store.redo), ops...)
	}
	for _, slot := range touched {
		st := store.tables[slot].base()
		if ok && st.heldBack > 0 {
			store.stirred = append(store.stirred, st)
		}
		st.heldBack = 0
	}
	if !ok {
		panic(s.Refusal(at))
	}
	clear(s.parts)
	s.rebase(block, whole, touched)
}

func (p *savepoint) opBytes() int { return max(p.redo-journal.HeaderSize, 0) }

func (p *savepoint) changesOf(position int) int {
	if position < len(p.changes) {
		return p.changes[position]
	}
	return 0
}

// rebase has the savepoints, and the list of tables that goes with them, count from
// base. The open commit was whole, and had those tables.
func (s *Session) rebase(base, whole savepoint, touched []int) {
	var kept []int // positions in touched
	isKept := make([]bool, len(touched))
	from := func(p savepoint) savepoint {
		for i := range touched {
			if !isKept[i] && p.changesOf(i) > base.changesOf(i) {
				kept, isKept[i] = append(kept, i), true
			}
		}
		rebased := savepoint{growth: p.growth - base.growth}
		if size := p.opBytes() - base.opBytes(); size > 0 {
			rebased.redo = journal.HeaderSize + size
		}
		for _, i := range kept {
			rebased.changes = append(rebased.changes, p.changesOf(i)-base.changesOf(i))
		}
		return rebased
	}
	for i, p := range s.savepoints {
		s.savepoints[i] = from(p)
	}
	from(whole)
	for _, i := range kept {
		s.store.touched = append(s.store.touched, touched[i])
	}
}
