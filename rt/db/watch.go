package db

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt"
)

// watchers is the part of a [Store] that tells read sets of changes. One goroutine checks
// them all on one snapshot, and runs only while a table that some of them read is changing.
type watchers struct {
	isRecorded atomic.Bool // some task has made a read set, so tables list their changes

	isQuiet bool // the commit that is ending; this is the writer's

	watchMu sync.Mutex
	watched map[*Reads]chan<- rt.Mark

	// The latch guards these.
	isDue, isChecking bool
}

// The checker rests for some times as long as it worked, which merges the commits of a busy table.
const (
	restFactor          = 3
	leastRest, mostRest = time.Millisecond, 50 * time.Millisecond
)

// wakesPerYield keeps the tasks that it wakes from crowding all others out of the scheduler.
const wakesPerYield = 32

// Watch returns a channel that gives one commit by which something in r, which may be nil,
// has changed. The watch takes r over, and must be stopped. The store must be concurrent.
func (r *Reads) Watch() (changed <-chan rt.Mark, stop func()) {
	if r == nil || len(r.tables) == 0 {
		return nil, func() {}
	}
	s, signal := r.store, make(chan rt.Mark, 1)
	slots, positions := make([]int, len(r.tables)), make([]int64, len(r.tables))
	for i, p := range r.tables {
		slots[i], positions[i] = p.slot, p.position
	}
	s.watchMu.Lock()
	if s.watched == nil {
		s.watched = map[*Reads]chan<- rt.Mark{}
	}
	s.watched[r] = signal
	s.watchMu.Unlock()

	s.latch.Lock()
	defer s.latch.Unlock()
	for i, slot := range slots {
		st := s.tables[slot].base()
		if st.watches++; st.recent.end() != positions[i] {
			st.stirWatchers()
		}
	}
	return signal, func() {
		s.unwatch(r)
		s.latch.Lock()
		defer s.latch.Unlock()
		for _, slot := range slots {
			s.tables[slot].base().watches--
		}
	}
}

// unwatch returns the channel of r, or nil if that is no longer watched.
func (s *Store) unwatch(r *Reads) chan<- rt.Mark {
	s.watchMu.Lock()
	defer s.watchMu.Unlock()
	defer delete(s.watched, r)
	return s.watched[r]
}

// stirWatchers follows a change to the table. The latch is held.
func (st *common) stirWatchers() {
	if s := st.store; st.watches > 0 {
		if s.isDue = true; !s.isChecking {
			s.isChecking = true
			go s.checkWatched()
		}
	}
}

func (s *Store) checkWatched() {
	for s.takeDue() {
		began := time.Now()
		s.watchMu.Lock()
		all := slices.Collect(maps.Keys(s.watched))
		s.watchMu.Unlock()
		now := s.pin(s.latest.Load())
		seen := rt.Mark{Commit: now.commit}
		v := review{now: now.tables, skipsQuiet: true}
		changed := slices.DeleteFunc(all, func(r *Reads) bool { return !v.finds(r) })
		s.unpin(now)
		for i, r := range changed {
			if signal := s.unwatch(r); signal != nil {
				signal <- seen
			}
			if i%wakesPerYield == wakesPerYield-1 {
				runtime.Gosched()
			}
		}
		time.Sleep(min(max(restFactor*time.Since(began), leastRest), mostRest))
	}
}

func (s *Store) takeDue() bool {
	s.latch.Lock()
	defer s.latch.Unlock()
	s.isChecking, s.isDue = s.isDue, false
	return s.isChecking
}
