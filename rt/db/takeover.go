package db

// A takeover hands a directory from a running program to a new one, with no moment at
// which a connection is refused. guest.Succession lists what the two say.
//
// The new process starts as a guest. If the old one can follow its schema, both run until
// the new one is ready to serve, and a failure before that costs nothing. If not, the old
// one withdraws first: it stops its program, but keeps the sockets, on which connections
// queue. Should the new one then fail, the old one starts again, as a rollback would.

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"wo/rt"
	"wo/rt/db/disk"
	"wo/rt/db/guest"
	"wo/rt/db/journal"
	"wo/rt/sockets"
)

// succession is the part of a [Store] that deals with takeovers.
type succession struct {
	process *rt.Process
	started chan struct{} // closed once the program has had time to open its listeners
	heir    *heir         // if this process takes over

	leaving sync.Mutex
	leaver  *leaver // if this process has been asked to stop by another
	closing bool
}

// Attend implements [rt.Service].
func (s *Store) Attend(p *rt.Process) {
	s.process = p
	s.heed(p)
	sockets.Of(p) // so that systemd hears of this process before the old one can exit
	if s.heir != nil {
		s.heir.attend(p)
	}
	rt.Lasting[heldTurn](p).end()
	start := sync.OnceFunc(func() { close(s.started) })
	p.OnReady(start)
	time.AfterFunc(startTime, start) // some programs never say
}

// A heldTurn keeps other takeovers waiting. Both sides hold it, so that none can come
// while the directory is between owners, whichever of them it then goes to.
type heldTurn struct{ file *os.File }

func (t *heldTurn) end() {
	if t.file != nil {
		t.file.Close()
		t.file = nil
	}
}

// startTime is how long a main must last to count as started, if it has all its sockets and has not said so.
const startTime = 3 * time.Second

// An heir is the new process's side.
type heir struct {
	*guest.Succession
	store     *Store
	dir       string
	listeners []sockets.Socket
	turn      heldTurn
	withdrawn bool
}

var errWithdrawn = errors.New("the old process is to stop before this one starts, since they cannot run side by side")

// takeOver opens the store in a directory that another process may have.
func (s *Schema) takeOver(dir string, o Options, open func() (*Store, error)) (*Store, error) {
	const pause, patience = 50 * time.Millisecond, time.Minute
	for began := time.Now(); ; time.Sleep(pause) {
		h := &heir{dir: dir}
		var err error
		h.turn.file, err = guest.AwaitTurn(dir, func() { fmt.Fprintln(os.Stderr, "wo: waiting for another takeover to end") })
		if h.turn.file != nil {
			h.Succession, h.listeners, err = guest.TakeOver(dir, h.turn.file)
		}
		if h.Succession != nil {
			return h.start(s, o, open)
		}
		var store *Store
		if err == nil {
			store, err = open()
		}
		// Whoever has the lock, and does not answer, is starting or stopping.
		if h.turn.end(); !errors.Is(err, disk.ErrLocked) || time.Since(began) > patience {
			return store, err
		}
	}
}

func (h *heir) start(s *Schema, o Options, open func() (*Store, error)) (*Store, error) {
	j, err := guest.Open(h.dir)
	switch {
	case err != nil:
	case o.Concurrent:
		h.dir = j.Path()
		h.store, err = s.Join(j, h.dir, func(why error) error { return fmt.Errorf("%w: %w", errWithdrawn, why) }, o)
	default: // its code counts on having the tables to itself between waits
		err = cmp.Or(s.rehearseOn(j, o), fmt.Errorf("%w: it has a single task", errWithdrawn))
	}
	if h.withdrawn = errors.Is(err, errWithdrawn); h.withdrawn {
		report(o.stderr(), err.Error())
		h.Say(guest.Withdraw)
		h.Hear() // that it has finished, one way or the other
		h.store, err = open()
	}
	if err != nil {
		sockets.Close(h.listeners)
		h.turn.end()
		h.Close()
		return nil, err
	}
	h.store.heir, h.store.endsProcess = h, true
	return h.store, nil
}

// rehearseOn returns why a start on j would be refused, and closes j.
func (s *Schema) rehearseOn(j *guest.Journal, o Options) error {
	defer j.Close()
	im, err := j.Read()
	if err != nil {
		return err
	}
	defer im.Close()
	if err := s.checkFit(im, j.Path()); err != nil {
		return err
	}
	rehearsal, err := s.Rehearse(im, j.Path(), o)
	return cmp.Or(err, rehearsal.Refusal)
}

func (h *heir) attend(p *rt.Process) {
	set := sockets.Of(p)
	set.Inherit(h.listeners)
	hushed := make(chan struct{})
	p.OnReady(func() {
		if h.store.behind.Err() != nil {
			return // it is stopping
		}
		h.Say(guest.Serving)
		select {
		case <-hushed:
		case <-time.After(time.Second): // it has stalled, and so serves nobody either
		}
	})
	go func() { // a main that has no server to start may never say that it is ready
		for time.Sleep(startTime); set.HasSpare() && !p.StopRequested(); {
			time.Sleep(startTime)
		}
		if !p.StopRequested() {
			p.Ready()
		}
	}()
	go func() {
		defer h.turn.end()
		hush := sync.OnceFunc(func() { close(hushed) })
		cue, conn := h.Hear()
		for ; cue == guest.Done || cue == guest.Passed; cue, conn = h.Hear() {
			if hush(); cue == guest.Passed {
				set.Resume(conn)
			}
		}
		hush()
		for !h.withdrawn && !h.inherit() {
			time.Sleep(100 * time.Millisecond)
		}
		h.Close()
	}()
}

// inherit makes the guest the directory's owner, between two of its commits. It reports false if it must be tried again.
func (h *heir) inherit() bool {
	s := h.store
	if err := s.log.Claim(); err != nil {
		return errors.Is(err, journal.ErrClosed) || errors.Is(err, ErrLeftBehind)
	}
	defer s.log.Yield()
	defer lender{s}.Lend()()
	h.Say(guest.Release)
	h.Hear() // it hangs up

	s.leaving.Lock()
	defer s.leaving.Unlock()
	if s.closing {
		return true
	}
	dir := disk.NewDir(nil, h.dir)
	if guest.AwaitLock(dir, func() {}) != nil {
		return false
	}
	if err := s.becomeOwner(dir); err != nil {
		_ = dir.Close() // its journal may have done so already
		s.leaveBehind(fmt.Errorf("it cannot take over %s: %w", h.dir, err))
		return true
	}
	s.serveGuests(h.dir)
	s.report("took over the store in " + h.dir)
	return true
}

// becomeOwner is for a guest that has locked its own tables, and now the directory.
func (s *Store) becomeOwner(dir *disk.Dir) (err error) {
	im, err := dir.Read()
	if err != nil {
		return err
	}
	im.Close()
	j, err := dir.Own(&im.Layout, s.loadedSize, s.report)
	if err != nil {
		return err
	}
	defer closeUnless(&err, j)
	s.follower.stop()
	adopt := func(e journal.Entry) error { return s.adopt(e.End(), func() error { return s.follower.apply(e) }) }
	if err := j.Follow(s.log.End(), adopt); err != nil { // a tool may have come between
		return err
	}
	s.owned = j
	if err := s.log.Start(j, j.Head()); err != nil {
		return err
	}
	s.mayBeStale.Store(false)
	s.hasPeers.Store(false)
	return nil
}

// A leaver is the old process's side.
type leaver struct {
	*guest.Succession
	listeners []sockets.Socket
	turn      heldTurn
	withdrew  bool
	verdict   chan guest.Cue // Release, Serving after a withdrawal, or HungUp

	mu      sync.Mutex
	serving bool // the new process is
	parked  []sockets.Socket
}

// Leave serves a process that wants to take over, until it has or has failed.
func (l lender) Leave(to *guest.Succession) {
	s := l.Store
	_, passed := to.Hear()
	v := &leaver{Succession: to, turn: heldTurn{passed.File}, verdict: make(chan guest.Cue)}
	defer v.turn.end()
	if !s.endsProcess { // it is part of a Go program, which is not ours to stop
		return
	}
	<-s.started
	p, set := s.process, sockets.Of(s.process)
	listeners, err := set.Copy()
	if err != nil || p.StopRequested() {
		sockets.Close(listeners)
		return
	}
	s.hasPeers.Store(true)
	for _, listener := range listeners {
		to.Pass(listener)
	}
	to.Say(guest.Done)

	cue, _ := to.Hear()
	v.listeners, v.withdrew = listeners, cue == guest.Withdraw
	if cue != guest.Withdraw && cue != guest.Serving || !s.beginLeaving(v) {
		sockets.Close(listeners)
		return
	}
	set.Leave(v.passOn)
	p.RequestStop()
	overdue := time.AfterFunc(overdue, s.abandonProgram)
	defer overdue.Stop()
	if v.withdrew {
		cue, _ = to.Hear()
	}
	if cue == guest.Serving {
		set.AwaitHush()
		v.handOver()
	}
	if !v.withdrew {
		cue, _ = to.Hear()
	}
	v.verdict <- cue
	<-v.verdict
}

func (s *Store) beginLeaving(v *leaver) bool {
	s.leaving.Lock()
	defer s.leaving.Unlock()
	if !s.closing {
		s.leaver = v
	}
	return !s.closing
}

// abandonProgram is for a main that has not heeded the stop request.
func (s *Store) abandonProgram() {
	s.leaving.Lock()
	heeded := s.closing
	if s.leaver != nil && (s.leaver.withdrew || s.lone) { // it could neither run again, nor lend the store
		s.leaver = nil
	}
	if s.leaving.Unlock(); !heeded {
		s.report("main has not returned since it was asked to, and is cut off")
		if err := s.process.Close(); err != nil { // it cannot be run again, since it may never end
			s.report(err.Error())
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func (v *leaver) passOn(conn sockets.Socket) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.serving {
		v.Pass(conn)
		conn.Close()
	} else {
		v.parked = append(v.parked, conn)
	}
}

func (v *leaver) handOver() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.Say(guest.Done)
	for _, conn := range v.parked {
		v.Pass(conn)
	}
	sockets.Close(v.parked)
	sockets.Close(v.listeners)
	v.serving, v.parked = true, nil
}

// leave closes the store once the program has ended, in step with the process that takes over, if any.
func (s *Store) leave(closeStore func() error) (err error) {
	s.leaving.Lock()
	v := s.leaver
	s.closing, s.leaver = true, nil
	if s.leaving.Unlock(); v == nil {
		return closeStore()
	}
	var overdue <-chan time.Time
	if v.withdrew {
		err = closeStore()
	} else {
		s.owned.StopCompacting() // or the new process's writers would wait for that
		if overdue = time.After(rt.Grace); s.lone {
			s.mu.Unlock() // its task has ended
		}
	}
	v.Say(guest.Finished)
	var verdict guest.Cue
	select {
	case verdict = <-v.verdict:
		defer close(v.verdict)
	case <-overdue:
	case <-s.process.Terminated():
	}
	if !v.withdrew {
		return closeStore()
	}
	select {
	case <-s.process.Terminated():
		return err
	default:
	}
	if err != nil || verdict == guest.Serving {
		return err
	}
	set := sockets.Of(s.process)
	set.Leave(nil)
	set.Inherit(v.listeners)
	for _, conn := range v.parked {
		set.Resume(conn)
	}
	*rt.Lasting[heldTurn](s.process), v.turn = v.turn, heldTurn{}
	return rt.ErrRunAgain
}
