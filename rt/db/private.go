package db

// The commits of a private store succeed, so that code runs on as it would have, but go
// to no journal. They stay in the tables' histories until they are discarded, and for so
// long the commits of other processes wait in the journal.

import "errors"

// privateCommit is the number of each. No journal gets that far, so none is forgotten.
const privateCommit = openCommit - 1

var errDiverted = errors.New("the store has commits of its own")

// sealPrivately ends the open commit of a private store.
func (s *Store) sealPrivately() {
	if len(s.touched) > 0 {
		s.diverted.Store(true)
	}
	s.sealAs(privateCommit, s.log.Latest())
}

// Discard undoes all that has been committed to a private store.
func (s *Store) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.diverted.Load() {
		return
	}
	s.publish(s.log.Latest(), func() {
		for _, slot := range s.atRisk {
			s.tables[slot].undo(privateCommit - 1)
		}
	})
	s.diverted.Store(false)
}
