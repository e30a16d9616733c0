package db

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A follower keeps a store up with the commits of other processes.
type follower struct {
	store    *Store
	journal  journal.Journal
	identity journal.Identity

	applying sync.Mutex // taken before the store's lock, and guards what follows
	stored   *shape.Schema
	feeds    []*feed // nil until they are needed

	asking sync.Mutex
	next   *question // the one that tasks can still join
	asks   bool      // a goroutine is at work on them

	stop context.CancelFunc
}

// A question to the journal, of where it ends, is shared by the tasks that came before it was sent.
type question struct {
	answered chan struct{}
	err      error
}

// share has the store go on from h beside other processes. stored is the schema that its tables fit.
func (s *Store) share(j journal.Journal, h *journal.Head, stored *shape.Schema) {
	s.follower = &follower{store: s, journal: j, identity: h.Identity, stored: stored}
	s.log.Share(j, h, s.follower.catchUp)
	_, s.isRemote = j.(journal.Remote)
	s.mayBeStale.Store(true)
}

// watch follows the journal while no task asks, so that those which wait for a table wake.
func (f *follower) watch() {
	const pause = 100 * time.Millisecond
	var open context.Context
	open, f.stop = context.WithCancel(context.Background())
	go func() {
		for open.Err() == nil && f.store.behind.Err() == nil {
			if f.journal.Await(open, f.store.log.End()) != nil || f.refresh() != nil {
				time.Sleep(pause)
			}
		}
	}()
}

// refresh returns once the tables hold every commit that was acknowledged before it was called.
func (f *follower) refresh() error {
	f.asking.Lock()
	if f.next == nil {
		f.next = &question{answered: make(chan struct{})}
	}
	q, mustAsk := f.next, !f.asks
	f.asks = true
	if f.asking.Unlock(); mustAsk {
		f.ask()
	}
	<-q.answered
	return q.err
}

// ask sends the next question, and leaves any that has formed meanwhile to another goroutine.
func (f *follower) ask() {
	f.asking.Lock()
	q := f.next
	f.next = nil
	f.asking.Unlock()

	q.err = f.catchUp(false)
	close(q.answered)

	f.asking.Lock()
	defer f.asking.Unlock()
	if f.asks = f.next != nil; f.asks {
		go f.ask()
	}
}

// catchUp applies the entries that the store lacks, having taken the right to write if lock is set.
func (f *follower) catchUp(lock bool) error {
	if f.store.diverted.Load() {
		return errDiverted
	}
	read := f.journal.Follow
	if lock {
		read = f.journal.Lock
	}
	for f.store.behind.Err() == nil {
		switch err := read(f.store.log.End(), f.accept); {
		case errors.Is(err, journal.ErrDiverged):
			f.store.leaveBehind(err)
		case !errors.Is(err, journal.ErrGone):
			return err
		default:
			if err := f.reload(); err != nil {
				return err
			}
		}
	}
	return context.Cause(f.store.behind)
}

func (f *follower) accept(e journal.Entry) error {
	return f.advance(e.End(), func() error { return f.apply(e) })
}

// advance takes the store to a later position, unless it has got there meanwhile.
func (f *follower) advance(end journal.Position, change func() error) error {
	f.applying.Lock()
	defer f.applying.Unlock()
	s := f.store
	if s.log.Has(end) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.diverted.Load() {
		return errDiverted
	}
	if s.log.Forsake(); s.log.Has(end) {
		return nil
	}
	s.settle()
	return s.adopt(end, change)
}

// adopt makes one commit of what change does for other processes. The store is locked, and all its own commits are durable.
func (s *Store) adopt(end journal.Position, change func() error) error {
	if err := context.Cause(s.behind); err != nil {
		return err
	}
	s.persistent = false // the journal has it already
	err := change()
	if s.persistent = true; err != nil {
		s.rollback()
		return s.leaveBehind(err)
	}
	s.log.Adopt(end, s.seal)
	s.forget(s.log.Durable())
	return nil
}

// ErrLeftBehind is why a store can be of no more use: it cannot follow what other processes have done.
var ErrLeftBehind = errors.New("this process can no longer follow the store")

func (s *Store) leaveBehind(cause error) error {
	s.fallBehind(fmt.Errorf("%w: %w", ErrLeftBehind, cause))
	s.mayBeStale.Store(true)
	return context.Cause(s.behind)
}

func (f *follower) apply(e journal.Entry) error {
	if !e.Follows(f.store.log.End()) {
		return journal.ErrDiverged
	}
	if err := f.follow(e.Schema(), e.Replay); err != nil {
		return err
	}
	return e.Replay(f.toFeed((*feed).apply))
}

func (f *follower) toFeed(do func(*feed, *wire.Op) error) journal.Emit {
	return func(op *wire.Op) error {
		if op.Table >= len(f.feeds) {
			return wire.ErrMalformed
		}
		return do(f.feeds[op.Table], op)
	}
}

// follow readies the feeds for a schema, unless that is nil. The commit that adds a
// column has a fill of no rows for it, whose value this process is to give the rows that it inserts.
func (f *follower) follow(schema []byte, replay func(journal.Emit) error) error {
	if schema == nil {
		if f.feeds == nil {
			f.feeds = f.store.feeds(f.stored)
		}
		return nil
	}
	later, err := shape.Decode(schema)
	if err != nil {
		return err
	}
	added, err := f.stored.Additions(later)
	if err != nil {
		return fmt.Errorf("another release has changed its schema: %w", err)
	}
	unknown := slices.Clone(added)
	err = replay(func(op *wire.Op) error {
		isOf := func(a shape.Addition) bool { return a.Table == op.Table && a.Cell() == op.Cell }
		switch {
		case op.Verb != wire.Fill:
		case !slices.ContainsFunc(added, isOf):
			return errors.New("another release has filled a column")
		case op.ID == 0:
			f.store.numbered[op.Table].writeConstant(op.Cell, slices.Clone(op.Body))
			unknown = slices.DeleteFunc(unknown, isOf)
		}
		return nil
	})
	if err == nil && len(unknown) > 0 {
		err = fmt.Errorf("another release has added %s.%s", later.Tables[unknown[0].Table].Name, unknown[0].Name)
	}
	if err == nil {
		f.stored, f.feeds = later, f.store.feeds(later)
	}
	return err
}

// reload makes the tables equal to an image, by changing the rows that differ.
func (f *follower) reload() error {
	im, err := f.journal.Read()
	if err != nil {
		return err
	}
	defer im.Close()
	folded, err := journal.Fold(im)
	if err != nil {
		return err
	}
	h := im.Current()
	if h.Identity != f.identity {
		return f.store.leaveBehind(errors.New("another store has taken its place"))
	}
	return f.advance(h.End, func() error {
		err := f.follow(h.Schema, func(journal.Emit) error { return nil })
		if err == nil {
			err = folded.Rows(f.toFeed((*feed).match))
		}
		for i := 0; i < len(f.feeds) && err == nil; i++ {
			f.feeds[i].removeUpTo(math.MaxInt64)
		}
		return err
	})
}
