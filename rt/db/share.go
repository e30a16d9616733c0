package db

// How a store's tasks get on with other processes. Where there are none, each of the
// hooks here costs a load.

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"wo/rt"
	"wo/rt/db/disk"
	"wo/rt/db/guest"
	"wo/rt/db/journal"
	"wo/rt/db/shape"
)

// sharing is the part of a [Store] that deals with other processes.
type sharing struct {
	numbered []anyState // the durable tables, as the journal numbers them; the store's lock guards it
	follower *follower  // nil without a journal

	owned *disk.Journal // nil unless the store has a directory to itself
	host  *guest.Host   // nil unless it serves guests there
	lone  bool          // its one task holds the lock, but for when it rests

	loadedSize int64 // about that of a snapshot, when a guest started

	isRemote   bool
	private    bool
	diverted   atomic.Bool // it has private commits; changed under the store's lock
	hasPeers   atomic.Bool
	mayBeStale atomic.Bool
	behind     context.Context
	fallBehind context.CancelCauseFunc
	dismissed  context.Context // by a release that is starting
	dismiss    context.CancelCauseFunc
}

// Shared reports whether other programs may be running on the store. Tools do not count.
func (s *Store) Shared() bool { return s.hasPeers.Load() }

// Behind returns a context that ends, with an [ErrLeftBehind] as its cause, once the store is of no more use.
func (s *Store) Behind() context.Context { return s.behind }

// Health returns why the store cannot commit, or nil.
func (s *Store) Health() error {
	if err := s.log.Doubt(); err != nil {
		return err
	}
	if err := s.refresh(); err != nil || s.log.Shared() || s.owned == nil {
		return err
	}
	return s.owned.Err()
}

func (s *Store) refresh() error {
	if s.log.Shared() {
		if err := s.follower.refresh(); !errors.Is(err, errDiverted) && s.log.Shared() { // or it has just become the owner
			return err
		}
	}
	return context.Cause(s.behind)
}

// insist traps unless try succeeds. A task that nobody waits for first waits out an outage.
func (s *Session) insist(try func() error) {
	const pause = 100 * time.Millisecond
	err := try()
	for errors.Is(err, journal.ErrUnavailable) && s.task.IsPatient() && s.task.Context().Err() == nil {
		time.Sleep(pause)
		err = try()
	}
	if err == nil {
		return
	} else if errors.Is(err, journal.ErrClosed) && s.store.endsProcess {
		panic(rt.ErrCutOff)
	}
	trap := &rt.Trap{Code: rt.IO, Msg: err.Error()}
	if s.refused = true; errors.Is(err, journal.ErrUnavailable) || errors.Is(err, ErrLeftBehind) {
		trap.Code = rt.Unavailable
	}
	panic(trap)
}

// refresh comes before the first read of a step, and of any task that may have heard from outside.
func (s *Session) refresh() {
	s.insist(s.store.refresh)
	s.stale = false
}

// claim comes before the task takes the lock of a store that may be stale.
func (s *Session) claim() {
	if store := s.store; !store.log.Shared() || store.private {
		s.refresh()
	} else {
		s.insist(store.log.Claim)
		s.claimed, s.unvouched, s.stale = true, true, false
	}
}

// pinSafely is pin for a read outside steps, where a lost connection can cost commits. It
// reads only what will last, so that the loss raises no trap in a task that has merely looked.
func (s *Session) pinSafely() {
	s.store.expectReaders()
	for {
		v := s.store.pin(s.seen)
		if v.commit <= s.seen || s.store.log.Await(v.commit) {
			s.read(v)
			return
		}
		s.store.unpin(v)
	}
}

// vouch has the task's output wait until what it has read is known to have been current.
func (s *Session) vouch() {
	if s.unvouched {
		s.see(s.store.log.Vouch())
		s.unvouched = false
	}
}

// BeginWait lets guests at a store that has one task.
func (s *Session) BeginWait() {
	if store := s.store; store.lone && !s.open && !s.resting && store.log.Latest() == store.log.Durable() {
		s.resting = true
		store.mu.Unlock()
	}
}

// EndWait follows BeginWait, and the wait.
func (s *Session) EndWait() {
	if s.stale = s.store.mayBeStale.Load(); s.resting {
		s.store.mu.Lock()
		s.resting = false
	}
}

// letGuestsIn is a rest that takes no time, for a lone task that commits and never waits.
func (s *Session) letGuestsIn() {
	if s.store.lone && !s.resting {
		s.BeginWait()
		s.EndWait()
	}
}

// own has the store go on in a directory that it has to itself. stored is the schema there.
func (s *Store) own(j *disk.Journal, stored *shape.Schema) error {
	h := j.Head()
	s.owned, s.follower = j, &follower{store: s, journal: j, identity: h.Identity, stored: stored}
	return s.log.Start(j, h)
}

// serveGuests follows own. A program that cannot have guests is better than none.
func (s *Store) serveGuests(dir string) {
	var err error
	if s.lone = !s.concurrent; s.lone {
		s.mu.Lock()
	}
	if s.host, err = guest.Serve(dir, s.owned, lender{s}); err != nil {
		s.report("tools cannot write to the store while this program runs: " + err.Error())
	}
}

// A lender is a store as its host sees it.
type lender struct{ *Store }

func (l lender) Lend() (giveBack func()) {
	l.mu.Lock()
	l.log.Await(l.log.Latest())
	l.settle()
	return l.mu.Unlock
}

func (l lender) Adopt(e journal.Entry) {
	_ = l.adopt(e.End(), func() error { return l.follower.apply(e) }) // Behind tells of a failure
}

func (s *Store) stopSharing() {
	if s.host != nil {
		s.host.Close()
	}
	if s.follower != nil && s.follower.stop != nil {
		s.follower.stop()
	}
}
