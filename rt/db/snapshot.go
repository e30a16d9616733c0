package db

// Readers never wait for the writer. They read a snapshot: forks of the tables, which
// share with the live ones every part that has not been changed since.
//
// A snapshot is taken only when a reader needs one, and parts are copied only while
// it is in use, so writes that nobody reads beside pay for neither. A reader may come
// in the middle of a commit. It then forks the tables between two changes, and undoes
// in its forks what the commit has done so far. To keep that short, a commit that
// grows long takes the snapshot for whoever may come.
//
// A snapshot need hold only what is on disk and what its task has seen. So under
// load, one serves for as long as a sync takes, and its readers wait for none.

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"wo/rt/db/cow"
)

// A snapshot is the tables as some commit left them.
type snapshot struct {
	tables tables
	commit uint64 // the latest in it that has a number
	stamp  cow.Stamp
	users  atomic.Int64 // negative once it is retired

	undoings []func() // its first user runs them
	undone   sync.Once

	// The latch guards these.
	outdated bool // by a change that has no number
	awaited  bool // readers are expected once its commit is on disk
}

// snapshots is the part of a [Store] that serves readers.
type snapshots struct {
	// The latch is held to fork the tables, to end a commit, and for each single
	// change while the commit is exposed. Nobody waits for anything while holding it.
	latch   sync.Mutex
	clock   cow.Clock
	taken   []*snapshot // those not retired, oldest first
	current *snapshot   // of the last commit, or nil

	latest atomic.Uint64            // the number of the last commit that has ended
	front  atomic.Pointer[snapshot] // the one for a reader to try first
	demand atomic.Int32             // for how many more syncs to have one ready

	watchers

	// These are the writer's.
	exposed bool // a reader may fork the tables
	changes int  // how many the open commit has made while exposed
}

const (
	mostExposed  = 2048 // changes that a reader may have to undo
	syncsInReach = 64   // after a reading step, another is expected within so many
)

// pin returns a snapshot with all that is on disk, and with the commit seen.
func (s *Store) pin(seen uint64) *snapshot {
	for {
		unsettled := s.log.Unsettled()
		v := s.front.Load()
		if v == nil || v.commit < s.needed(seen) || v.users.Add(1) < 0 {
			v = s.pinAnother(seen)
		}
		if !unsettled || v.commit <= s.log.Durable() {
			v.undone.Do(v.undo)
			return v
		}
		s.unpin(v) // it has commits that are known to be lost
		s.lockAndSettle()
	}
}

// needed returns the commit that a snapshot must reach. One that has not ended has been acknowledged to nobody.
func (s *Store) needed(seen uint64) uint64 { return min(max(seen, s.log.Durable()), s.latest.Load()) }

func (s *Store) pinAnother(seen uint64) *snapshot {
	s.latch.Lock()
	defer s.latch.Unlock()
	v := s.oldestWith(s.needed(seen))
	if v == nil {
		v = s.takeSnapshot()
	}
	v.users.Add(1)
	s.retire(false)
	return v
}

func (s *Store) oldestWith(commit uint64) *snapshot {
	for _, v := range s.taken {
		if !v.outdated && v.commit >= commit {
			return v
		}
	}
	return nil
}

func (v *snapshot) undo() {
	for _, undo := range v.undoings {
		undo()
	}
	v.undoings = nil
}

func (s *Store) unpin(v *snapshot) {
	if v.users.Add(-1) == 0 && v != s.front.Load() {
		s.tidy()
	}
}

// tidy lets go of the snapshots that are of no more use.
func (s *Store) tidy() {
	s.latch.Lock()
	s.retire(false)
	s.latch.Unlock()
}

// takeSnapshot returns the current one, which it makes if need be. The latch is held.
func (s *Store) takeSnapshot() *snapshot {
	if s.current != nil {
		return s.current
	}
	v := &snapshot{tables: make(tables, len(s.tables)), commit: s.latest.Load(), stamp: s.clock.Freeze()}
	for slot, st := range s.tables {
		var undo func()
		if v.tables[slot], undo = st.fork(s.clock); undo != nil {
			v.undoings = append(v.undoings, undo)
		}
	}
	s.current, s.taken = v, append(s.taken, v)
	return v
}

// retire drops the snapshots that nobody uses or can come to use. A writer that is
// about to begin also drops those that nobody is expected to. The latch is held.
func (s *Store) retire(forWriter bool) {
	needed := s.needed(0)
	s.taken = slices.DeleteFunc(s.taken, func(v *snapshot) bool {
		isSpare := v.outdated || v.commit < needed || forWriter && !v.awaited
		if !isSpare || !v.users.CompareAndSwap(0, math.MinInt64) {
			return false
		}
		if v == s.current {
			s.current = nil
		}
		return true
	})
	s.front.Store(s.oldestWith(needed))
	if len(s.taken) == 0 {
		s.clock.Thaw(0)
	} else {
		s.clock.Thaw(s.taken[len(s.taken)-1].stamp)
	}
}

// expectReaders is for a task that reads beside others like it.
func (s *Store) expectReaders() {
	if s.demand.Load() != syncsInReach {
		s.demand.Store(syncsInReach)
	}
}

// syncStarts takes a snapshot of what is about to be on disk. One taken after the
// sync would hold later commits, for which its readers would wait. The log calls it.
func (s *Store) syncStarts() {
	if s.demand.Load() <= 0 {
		return
	}
	s.demand.Add(-1)
	s.latch.Lock()
	s.takeSnapshot().awaited = true
	s.retire(false)
	s.latch.Unlock()
}

// latchChange comes before a change of an exposed commit, which it may shield instead.
// It returns the clock to go by.
func (s *Store) latchChange(isSlow bool) cow.Clock {
	s.latch.Lock()
	if s.changes++; s.changes == 1 && len(s.taken) > 0 {
		s.retire(true)
	}
	if s.changes <= mostExposed && !isSlow {
		return s.clock
	}
	defer s.latch.Unlock()
	s.takeSnapshot()
	s.exposed = false
	return s.clock
}

// beginUndo is for a change that takes back others.
func (s *Store) beginUndo() {
	if s.exposed {
		s.latch.Lock()
	}
}

func (s *Store) endChange() {
	if s.exposed {
		s.latch.Unlock()
	}
}

// publish runs finish, which ends a commit or undoes some, and has later readers see
// the outcome. Its last numbered commit is latest.
func (s *Store) publish(latest uint64, finish func()) {
	if s.concurrent || s.lone { // a guest's commit can come while the one task watches a table
		s.latch.Lock()
		defer s.latch.Unlock()
		s.advance(latest) // first, since finish wakes tasks that then read
	}
	s.exposed = false
	finish()
	for _, st := range s.stirred {
		st.announce()
	}
	s.stirred, s.exposed, s.changes = s.stirred[:0], s.concurrent, 0
}

func (s *Store) advance(latest uint64) {
	isNumbered := latest > s.latest.Swap(latest)
	if s.current = nil; isNumbered || len(s.taken) == 0 {
		return
	}
	for _, v := range s.taken {
		v.outdated = true
	}
	s.retire(false)
}
