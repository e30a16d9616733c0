package db

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"wo/rt"
	"wo/rt/db/journal"
	"wo/rt/db/wire"
)

// A Store is an open database.
//
// Locks are taken in the order: a request's turn, the store, and then the latch or the log. Nobody
// waits for the disk while holding the store, except a block that prints.
type Store struct {
	schema      *Schema
	log         *journal.Log // never started if the rows live in memory only
	declared    tables       // the first of tables, which are all that tasks name
	persistent  bool
	concurrent  bool
	stderr      io.Writer
	endsProcess bool    // closing it is the last thing that the process does
	meters      *Meters // nil unless somebody watches

	mu      sync.RWMutex // guards what follows; unused unless concurrent
	tables  tables
	redo    []byte    // the open commit, as the log will hold it
	growth  int       // by how many bytes it changes the size of the live rows
	touched []int     // the slots of the tables that it changed
	stirred []*common // the tables whose version it moved on, if only by undoing
	atRisk  []int     // those of the tables with changes that are not yet safe
	ledger  *ledger   // nil unless a tool asks what it has changed

	snapshots
	sharing
	succession

	notice string       // to be reported at the first write to a durable table
	create func() error // if set, makes the data directory, at the first commit that needs it
}

func (s *Schema) newStore(concurrent bool, stderr io.Writer) *Store {
	s.linked.Do(s.link)
	store := &Store{schema: s, concurrent: concurrent, stderr: stderr}
	store.exposed = concurrent
	store.log = journal.NewLog(store.report, store.syncStarts, store.commitsLost)
	store.started = make(chan struct{})
	store.behind, store.fallBehind = context.WithCancelCause(context.Background())
	store.dismissed, store.dismiss = context.WithCancelCause(context.Background())
	for _, t := range s.tables {
		store.tables = append(store.tables, t.newState(store))
	}
	store.declared = store.tables
	for _, st := range store.tables {
		st.joinTargets()
	}
	return store
}

// NewSession returns the session of a new task.
func (s *Store) NewSession(t *rt.Task) rt.Session {
	return &Session{task: t, store: s, tables: s.declared, locks: s.concurrent, stale: s.mayBeStale.Load()}
}

// Close waits for the commits and the compaction under way, and releases the
// data directory. It does not wait for an open block, which can no longer commit.
func (s *Store) Close() error {
	return s.leave(func() error {
		s.stopSharing()
		if err := s.log.Close(); err != nil || s.process == nil || s.behind.Err() == nil {
			return err
		}
		return ErrLeftBehind // which gives the program its status
	})
}

// Compact folds the log into a new snapshot now, as the store does by itself
// whenever most of the disk that it uses is history.
func (s *Store) Compact() error {
	if s.owned == nil {
		return nil
	}
	return s.owned.Compact()
}

func (s *Store) report(message string) { report(s.stderr, message) }

func report(stderr io.Writer, message string) { fmt.Fprintln(stderr, "wo:", message) }

// logs reports whether a write to the table goes in the log.
func (s *Store) logs(table *tableInfo) bool {
	if table.durability == Transient {
		return false
	}
	if s.notice != "" {
		s.report(s.notice)
		s.notice = ""
	}
	return s.persistent
}

// openOp returns the open commit with the start of one more operation.
func (s *Store) openOp(verb wire.Verb, table int, id int64) []byte {
	return wire.AppendHead(journal.GrowCommit(s.redo), verb, table, id)
}

// stage hands the open commit to the log and returns its number, or 0 if it has
// nothing for the disk. After a refusal the commit is still open.
func (s *Store) stage() (commit uint64, err error) {
	if s.log.Unsettled() {
		return 0, journal.ErrUnsettled
	}
	if len(s.redo) > 0 && !s.private {
		if commit, err = s.appendToLog(); err != nil {
			return 0, err
		}
	}
	if s.ledger != nil {
		s.enterInLedger()
	}
	if s.private {
		s.sealPrivately()
		return 0, nil
	}
	// Even a commit that writes no file builds on those before it, and falls with them.
	latest, durable := s.log.Latest(), s.log.Durable()
	s.seal(latest)
	s.log.Sealed()
	s.forget(durable)
	return commit, nil
}

// seal ends the open commit, whose changes now stand or fall with the numbered one.
func (s *Store) seal(latest uint64) { s.sealAs(latest, latest) }

// sealAs is seal for changes that the histories are to keep under another number.
func (s *Store) sealAs(number, latest uint64) {
	for _, slot := range s.touched {
		s.tables[slot].prepare()
		if !slices.Contains(s.atRisk, slot) {
			s.atRisk = append(s.atRisk, slot)
		}
	}
	if len(s.stirred) > 0 {
		s.publish(latest, func() {
			for _, slot := range s.touched {
				s.tables[slot].seal(number)
			}
		})
	}
	s.reset()
}

func (s *Store) appendToLog() (commit uint64, err error) {
	if s.create != nil {
		if err := s.create(); err != nil {
			s.report("commit failed: " + err.Error())
			return 0, err
		}
		s.create = nil
	}
	commit, s.redo, err = s.log.Stage(s.redo, int64(s.growth))
	return commit, err
}

// forget lets go of what it would take to undo the commits up to durable.
func (s *Store) forget(durable uint64) {
	kept := s.atRisk[:0]
	for _, slot := range s.atRisk {
		if s.tables[slot].forget(durable) {
			kept = append(kept, slot)
		}
	}
	s.atRisk = kept
	if v := s.front.Load(); v != nil && v.commit < durable {
		s.tidy()
	}
}

// rollback undoes the open commit.
func (s *Store) rollback() {
	for _, slot := range s.touched {
		s.tables[slot].undo(openCommit - 1)
	}
	s.touched = s.touched[:0]
	s.seal(s.log.Latest())
}

func (s *Store) reset() {
	s.redo, s.growth, s.touched = recycle(s.redo), 0, s.touched[:0]
}

// settle brings memory back to what the disk holds, if the log has lost commits.
// The log cannot wait for the lock to do that itself, because a block that holds
// the lock may be waiting for the log. So whoever takes the lock settles first.
func (s *Store) settle() {
	if !s.log.Unsettled() {
		return
	}
	s.publish(s.log.Durable(), func() {
		for _, slot := range s.atRisk {
			s.tables[slot].undo(s.log.Durable())
		}
		s.log.Settle()
	})
}

func (s *Store) lockAndSettle() {
	s.mu.Lock()
	s.settle()
	s.mu.Unlock()
}

// commitsLost settles without waiting for the next use of a table, so that tasks
// that watch one wake up. The log calls it.
func (s *Store) commitsLost() {
	if s.concurrent {
		go s.lockAndSettle()
	} else {
		s.settle()
	}
}
