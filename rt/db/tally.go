package db

import (
	"cmp"
	"slices"

	"wo/rt/db/wire"
)

// A Tally is how many rows of a table some commits have changed. A row counts once,
// and not at all if they both inserted and deleted it.
type Tally struct {
	Table                      string
	Inserted, Changed, Deleted int
}

// A ledger has the changes that this process has committed, for [Store.TakeTallies].
type ledger struct{ pages []ledgerPage }

// A ledgerPage is what one commit did to one table.
type ledgerPage struct {
	commit  uint64
	slot    int
	changes deque[change]
}

// A fate is all that has been done to a row.
type fate struct{ inserted, deleted bool }

// TakeTallies returns what this process has committed since the last call, in the order
// of the tables' names. Until the first call, a store counts nothing.
func (s *Store) TakeTallies() (tallies []Tally) {
	s.mu.Lock()
	taken := s.ledger
	s.ledger = new(ledger)
	s.mu.Unlock()
	if taken == nil {
		return nil
	}
	for slot, rows := range taken.fates(s.log.Lost) {
		tally := Tally{Table: s.schema.tables[slot].info().name}
		for _, row := range rows {
			switch {
			case row.inserted && row.deleted:
			case row.inserted:
				tally.Inserted++
			case row.deleted:
				tally.Deleted++
			default:
				tally.Changed++
			}
		}
		if tally.Inserted+tally.Changed+tally.Deleted > 0 {
			tallies = append(tallies, tally)
		}
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Compare(a.Table, b.Table) })
	return tallies
}

// fates returns those of the rows that were written to, by the slot of their table and their id.
func (l *ledger) fates(isLost func(commit uint64) bool) map[int]map[int64]fate {
	fates := map[int]map[int64]fate{}
	for _, page := range l.pages {
		if isLost(page.commit) {
			continue
		}
		if fates[page.slot] == nil {
			fates[page.slot] = map[int64]fate{}
		}
		for rows := fates[page.slot]; !page.changes.empty(); {
			c := page.changes.popBack()
			for id := c.id; id <= c.id+int64(c.more); id++ {
				rows[id] = fate{rows[id].inserted || c.verb == wire.Insert, rows[id].deleted || c.verb == wire.Delete}
			}
		}
	}
	return fates
}

// enterInLedger notes the open commit, which is about to be sealed.
func (s *Store) enterInLedger() {
	for _, slot := range s.touched {
		s.ledger.pages = append(s.ledger.pages, ledgerPage{s.log.Latest(), slot, s.tables[slot].openChanges()})
	}
}

func (st *state[R]) openChanges() deque[change] {
	changes := st.history.changes.ending(st.history.open)
	for range st.heldBack {
		changes.popBack()
	}
	return changes
}
