package db

import (
	"errors"
	"time"

	"wo/rt"
	"wo/rt/db/journal"
)

// A Session is one task's standing with a store. It holds the task's share of
// the lock, and is the gate that keeps the task's output behind the disk.
type Session struct {
	task   *rt.Task // nil in a start
	store  *Store
	tables tables // what it reads: those of the store, or of pinned
	pinned *snapshot
	reads  *Reads // nil unless it records them
	locks  bool   // a read must take the lock or a snapshot: other tasks exist, and this one holds neither
	open   bool   // it has the store to itself, for a block or one write

	fills bool // it belongs to a start, and may not write

	// See share.go.
	stale     bool // other processes may have committed what the task has heard of
	claimed   bool // it has a part in the right to write
	unvouched bool // and has staged nothing that the journal would refuse if that were lost
	resting   bool

	steps      *rt.Steps // nil outside them
	savepoints []savepoint
	parts      []savepoint // unlike those, they may outlast a commit

	seen     uint64 // the latest commit that the task could have seen
	lost     bool   // an earlier one was lost, and the task has yet to trap
	refused  bool   // see Refused
	stranded bool   // its last commit was refused because an earlier one was lost
	deferred bool   // writes outside a block do not wait for the disk
	unwaited uint64 // the latest of those writes

	searches searches

	guards  int              // the depth of calls to Vanished and UnlessEmptied
	deleted map[rowName]bool // what the task itself deleted within them
	emptied *rt.Trap         // the latest that Survivors raised
}

func sessionOf(t *rt.Task) *Session {
	s, ok := t.Session.(*Session)
	if !ok {
		panic(&rt.Trap{Code: rt.DB, Msg: "the tables are not open yet"})
	}
	return s
}

// CommitFailed returns the trap for a commit that did not reach the disk.
func CommitFailed(at rt.Site) *rt.Trap {
	return &rt.Trap{Code: rt.IO, Msg: "wal commit failed", At: at}
}

// Failure is [CommitFailed] for a commit that Await gave up on, which the disk may have kept after all.
func (s *Session) Failure(at rt.Site) *rt.Trap {
	s.refused = true
	trap := s.store.lossTrap(at)
	if s.store.log.InDoubt() {
		trap.Msg += ", and its outcome is unknown"
	}
	return trap
}

// Refusal is [CommitFailed] for a commit that Stage has just refused.
func (s *Session) Refusal(at rt.Site) *rt.Trap {
	if s.stranded {
		return s.store.lossTrap(at)
	}
	return CommitFailed(at)
}

// lossTrap tells commits that an outage has cost, which are worth trying again, from others.
func (s *Store) lossTrap(at rt.Site) *rt.Trap {
	if cause := s.log.Cause(); errors.Is(cause, journal.ErrUnavailable) && !errors.Is(cause, journal.ErrInDoubt) {
		return &rt.Trap{Code: rt.Unavailable, Msg: cause.Error(), At: at}
	}
	return CommitFailed(at)
}

// Refused reports whether a commit has failed the task since it last asked.
func (s *Session) Refused() (refused bool) {
	refused, s.refused = s.refused, false
	return refused
}

// beginRead comes before a read that takes no time. It reports whether it took the
// lock or a snapshot, which endRead then gives back.
func (s *Session) beginRead() bool { return s.locks && s.enter(true) }

// beginQuery is beginRead for a read of any length.
func (s *Session) beginQuery() bool { return s.locks && s.enter(false) }

// enter is the part of those two that Go does not inline. A brief read takes the live
// tables if no writer is in the way, which spares the next one copying.
func (s *Session) enter(isBrief bool) (mustEnd bool) {
	if s.steps != nil {
		s.joinStep()
		return false
	}
	if s.stale {
		s.refresh()
	}
	if store := s.store; store.isRemote {
		s.pinSafely()
		return true
	} else if isBrief && store.mu.TryRLock() {
		if !store.log.Unsettled() {
			s.locks = false
			s.see(store.log.Latest())
			return true
		}
		store.mu.RUnlock()
	}
	s.pin()
	return true
}

func (s *Session) endRead() {
	if s.pinned != nil {
		s.unpin()
	} else {
		s.locks = true
		s.store.mu.RUnlock()
	}
}

// pin has the task read one snapshot until unpin.
func (s *Session) pin() { s.read(s.store.pin(s.seen)) }

func (s *Session) read(pinned *snapshot) {
	s.pinned = pinned
	s.tables, s.locks = s.pinned.tables, false
	s.see(s.pinned.commit)
}

func (s *Session) unpin() {
	s.searches.forget()
	s.store.unpin(s.pinned)
	s.pinned, s.tables, s.locks = nil, s.store.declared, true
}

// beginWrite reports whether the write is a commit of its own.
func (s *Session) beginWrite() (alone bool) { return !s.open && s.enterToWrite() }

func (s *Session) enterToWrite() (alone bool) {
	if s.steps != nil {
		s.joinStepToWrite()
		return false
	}
	s.Acquire()
	return true
}

// endWrite raises the trap that refused the write, or commits it if it is alone.
func (s *Session) endWrite(alone bool, refusal *rt.Trap, at rt.Site) {
	if alone || refusal != nil {
		s.finishWrite(alone, refusal, at)
	}
}

func (s *Session) finishWrite(alone bool, refusal *rt.Trap, at rt.Site) {
	if refusal != nil {
		if alone {
			s.Release()
		}
		panic(refusal)
	}
	commit, ok := s.Stage()
	if !ok {
		s.Undo()
	}
	s.Release()
	switch {
	case !ok:
		panic(s.Refusal(at))
	case commit == 0:
	case s.deferred:
		s.unwaited = commit
	case !s.Await(commit):
		panic(s.Failure(at))
	}
}

// The steps of a commit follow. Package txn puts them in order.

// Acquire waits until the task has the store to itself.
func (s *Session) Acquire() {
	if s.fills {
		panic(fillWrites())
	}
	if s.pinned != nil {
		panic(&rt.Trap{Code: rt.DB, Msg: "cannot write while reading a snapshot"})
	}
	if meters := s.store.meters; meters != nil {
		defer meters.Waits.Since(time.Now())
	}
	if s.store.mayBeStale.Load() {
		s.claim()
	}
	if s.store.concurrent {
		s.store.mu.Lock()
		s.store.settle()
		s.see(s.store.log.Latest())
	}
	s.open, s.locks = true, false
}

// Release lets other tasks at the store again.
func (s *Session) Release() {
	if s.open = false; s.claimed {
		s.vouch()
		s.claimed = false
		defer s.store.log.Yield()
	}
	if s.store.concurrent {
		s.locks = true
		s.store.mu.Unlock()
	}
}

// Stage makes one commit of the writes since Acquire, and gives it its place in
// the log. The number is 0 if there is nothing to wait for. If the commit is
// refused, the caller undoes it and traps.
func (s *Session) Stage() (commit uint64, ok bool) {
	var err error
	if s.claimed && s.lost { // or its trap would come after a commit that stands
		s.lost, err = false, journal.ErrUnsettled
	} else {
		commit, err = s.store.stage()
	}
	switch {
	case commit != 0:
		s.see(commit)
		s.unvouched = false
	case err == nil:
		s.vouch()
	case err == journal.ErrClosed && s.store.endsProcess: // main has returned, which ends other tasks without a word
		s.Undo()
		s.Release()
		panic(rt.ErrCutOff)
	case err != nil && s.store.log.Lost(s.seen):
		s.excuse()
	}
	s.refused, s.stranded = s.refused || err != nil, err == journal.ErrUnsettled
	return commit, err == nil
}

// Undo takes back the writes since Acquire.
func (s *Session) Undo() { s.store.rollback() }

// Await waits until a staged commit is on disk. If it reports false, the commit
// is undone, and the caller traps.
func (s *Session) Await(commit uint64) bool {
	if !s.store.log.Await(commit) {
		s.excuse()
		return false
	}
	// Let go now of the old rows, which may be large, unless that would mean waiting.
	if store := s.store; !store.concurrent && !s.resting {
		store.forget(commit)
		s.letGuestsIn()
	} else if store.mu.TryLock() {
		store.forget(store.log.Durable())
		store.mu.Unlock()
	}
	return true
}

// excuse spares a task that is about to trap a second trap for the same loss.
// A lost write that it did not wait for is another matter: nothing told it of that.
func (s *Session) excuse() { s.seen, s.unwaited = s.unwaited, 0 }

// see moves on to a later state, without forgetting that an earlier one was lost.
func (s *Session) see(commit uint64) {
	if commit != s.seen {
		s.lost = s.lost || s.store.log.Lost(s.seen)
		s.seen = commit
	}
}

// HoldsStore reports whether the task keeps all other writers out.
func (s *Session) HoldsStore() bool { return s.open }

// AwaitDurable waits until every commit that the task could have seen is on
// disk. It traps, once, if one of them was lost.
func (s *Session) AwaitDurable(at rt.Site) {
	if s.seen == 0 && !s.lost {
		return
	}
	ok := s.store.log.Await(s.seen) && !s.lost
	s.seen, s.unwaited, s.lost = 0, 0, false
	if !ok {
		panic(s.Failure(at))
	}
}

// Seen returns what the task could have seen.
func (s *Session) Seen() rt.Mark {
	return rt.Mark{Commit: s.seen, Lost: s.lost || s.store.log.Lost(s.seen)}
}

// Observe adds what another task could have seen.
func (s *Session) Observe(m rt.Mark) {
	earlier := min(m.Commit, s.seen)
	s.lost = s.lost || m.Lost || s.store.log.Lost(earlier)
	s.seen, s.stale = max(m.Commit, s.seen), s.store.mayBeStale.Load()
}

// ObserveAll counts every commit so far as seen.
func (s *Session) ObserveAll() { s.Observe(rt.Mark{Commit: s.store.log.Latest()}) }

// DeferSyncs makes writes outside a block return before they are on disk. A
// lone task has nobody to share a sync with, and goes on waiting.
func (s *Session) DeferSyncs(on bool) { s.deferred = on && s.store.concurrent }
