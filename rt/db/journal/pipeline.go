package journal

// Each call of a [Remote] journal costs a round trip, so a tenure there has a steward: a
// goroutine that sends the batches, and does not wait for their outcomes.
//
// While no other process wants the right, tasks are admitted at once and the tenure goes
// on, so a commit takes one round trip. Otherwise it is a single batch, which is sent when
// the last task has yielded, and takes the right back with it.

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

type pipeline struct {
	remote Remote
	nudges chan struct{}

	flights  []flight // oldest first
	inFlight uint64   // the commits in them
	doubt    error    // why the outcome of the first is overdue, or nil

	// A commit stays here until this process's readers can see it, or another's could tell of it first.
	unsealed atomic.Bool
}

// A flight is a batch that has been sent.
type flight struct {
	frame   []byte
	commits uint64   // those with operations
	last    uint64   // the number of its last commit, or 0 if it only gives the right back
	end     Position // that it leads to
	isLast  bool
	sent    time.Time
}

// idleTicks is for how many times [gatherTime] a tenure outlasts its use.
const idleTicks = 2

// Sealed says that readers can see the commit that was last staged.
func (l *Log) Sealed() {
	if l.unsealed.Load() {
		l.unsealed.Store(false)
	}
}

// Doubt returns why the log admits no writers for now, or nil.
func (l *Log) Doubt() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.doubt
}

func (l *Log) openPipeline() {
	if l.nudges == nil {
		l.nudges = make(chan struct{}, 1)
	}
	go l.steward()
}

// nudge wakes the steward, if it has something to do.
func (l *Log) nudge() {
	if l.isOver() || l.isDue(false) {
		select {
		case l.nudges <- struct{}{}:
		default:
		}
	}
}

// isOver reports whether the right is to go back with the next batch.
func (l *Log) isOver() bool { return l.holders == 0 && (l.phase == closing || l.remote.Contended()) }

// isDue reports whether to send the batch, and go on. One that has others before it
// waits until it has its share of their size, which spreads them over the round trip.
func (l *Log) isDue(isLate bool) bool {
	if !l.pending || l.unsealed.Load() || !isLate && l.remote.Contended() {
		return false
	}
	return l.writing == 0 || l.batched*uint64(l.remote.Depth()) >= max(l.inFlight, 1)
}

func (l *Log) steward() {
	ticks := time.NewTicker(gatherTime)
	defer ticks.Stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	for idle, isLate := 0, false; !l.isOver(); {
		if l.isDue(isLate) {
			l.send(false)
			idle, isLate = 0, false
			continue
		}
		l.unlocked(func() {
			select {
			case <-l.nudges:
			case <-ticks.C:
				isLate = true
				idle++
			}
		})
		if l.holders > 0 || l.writing > 0 || l.pending {
			idle = 0
		}
		if idle >= idleTicks || isLate && l.remote.Contended() {
			l.phase = closing
		}
	}
	l.phase = closing
	l.send(true)
}

func (l *Log) send(isLast bool) {
	f, growth := flight{frame: l.batch, commits: l.batched, end: l.end, isLast: isLast}, l.growth
	if l.pending {
		f.last = l.staged
	}
	if n := len(l.flights); n > 0 {
		f.end = l.flights[n-1].end
	}
	l.batch, l.spare = openFrame(l.spare), nil
	l.batched, l.growth, l.pending = 0, 0, false
	l.writing += int64(len(f.frame))
	l.inFlight += f.commits
	l.unlocked(func() {
		var e Entry
		if f.commits > 0 {
			l.onWrite()
			f.end = f.end.Next(f.commits)
			e = Entry{[]Frame{l.chain.close(f.frame, Plain, &f.end)}, growth}
		}
		f.sent = time.Now()
		l.remote.Send(e, isLast)
	})
	if l.flights = append(l.flights, f); len(l.flights) == 1 {
		go l.receive()
	}
}

// receive lands flights until there are none.
func (l *Log) receive() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.flights) > 0 {
		var err error
		l.unlocked(func() { err = l.remote.Receive() })
		if errors.Is(err, ErrInDoubt) {
			l.turnAway(err)
		} else {
			l.land(l.flights[0], err)
		}
	}
}

// turnAway refuses writers for as long as an outcome is open. Those whose commit it is go on waiting.
func (l *Log) turnAway(doubt error) {
	if l.doubt = doubt; l.next != nil {
		l.next.decided, l.next.refusal = true, doubt
		l.next = nil
	}
	if l.changed.Broadcast(); l.closed { // nobody is left to be told
		l.abandon(doubt)
	}
}

func (l *Log) land(f flight, err error) {
	switch {
	case f.last == 0 || l.isLost(f.last):
	case err != nil:
		l.lose(err)
	default:
		l.end = f.end
		l.durable.Store(f.last)
		l.Meters.Commits.Add(int64(f.commits))
		if f.commits > 0 {
			l.Meters.Syncs.Since(f.sent)
		}
	}
	if l.flights, l.doubt = slices.Delete(l.flights, 0, 1), nil; cap(f.frame) <= 1<<20 {
		l.spare = f.frame
	}
	l.writing -= int64(len(f.frame))
	if l.inFlight -= f.commits; f.isLast {
		l.phase = vacant
	}
	l.changed.Broadcast()
	l.nudge()
}

// abandon gives up on the outcomes of all flights.
func (l *Log) abandon(doubt error) {
	for len(l.flights) > 0 {
		l.land(l.flights[0], doubt)
	}
	l.doubt = doubt
}

// revocation is why commits are lost when another process has written first. On a
// remote journal that is a passing trouble, like any other that cuts a process off.
func (l *Log) revocation() error {
	if l.remote != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, ErrRevoked)
	}
	return ErrRevoked
}
