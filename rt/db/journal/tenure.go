package journal

// Where other processes write too, the tasks that want to write share a tenure of
// the right to do so. The first takes the right, and has the entries that were missed
// applied. All that come before the batch is written are admitted. When the last has
// yielded, the batch is written and the right given back.
//
// The right can be lost unawares, so what a task reads under it may be stale. If it
// commits, the journal refuses the entry. If not, it gets an empty commit, which is
// lost in the same way.
//
// With a [Remote] journal a tenure can last for many batches; see pipeline.go.

import (
	"sync/atomic"
	"time"
)

type tenure struct {
	shared  atomic.Bool
	catchUp func(lock bool) error

	phase   phase
	holders int    // admitted, and yet to yield
	next    *claim // of the tasks that wait for the next tenure, or nil

	pipeline
}

// A claim is the tasks that are admitted or refused together.
type claim struct {
	tasks   int
	decided bool
	refusal error
}

type phase uint8

const (
	vacant phase = iota
	locking
	admitting
	gathering // no more are admitted, and the batch waits for those that were
	closing
)

// gatherTime is the longest that a commit waits for other tasks to add theirs.
const gatherTime = 2 * time.Millisecond

// Share is Start for a journal that other processes write too. catchUp applies the
// entries after End, by Lock if it is asked to and else by Follow.
func (l *Log) Share(j Journal, h *Head, catchUp func(lock bool) error) {
	l.journal, l.chain, l.end, l.catchUp = j, h.Identity.Chain(), h.End, catchUp
	l.remote, _ = j.(Remote)
	l.shared.Store(true)
}

// Shared reports whether writers must Claim and Yield.
func (l *Log) Shared() bool { return l.shared.Load() }

func (l *Log) endSharing() {
	if l.shared.Swap(false) {
		_ = l.journal.Close() // it holds nothing of ours that is not durable
		l.changed.Broadcast()
	}
}

// Claim waits until the task is admitted to a tenure. If it returns nil, Yield must follow.
func (l *Log) Claim() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.doubt != nil {
		return l.doubt
	} else if l.phase == admitting {
		l.holders++
		return nil
	}
	if l.next == nil {
		l.next = new(claim)
	}
	c := l.next
	for c.tasks++; !c.decided; {
		if l.phase == vacant {
			l.takeRight(c)
		} else {
			l.changed.Wait()
		}
	}
	return c.refusal
}

func (l *Log) takeRight(c *claim) {
	if l.phase = locking; l.closed {
		c.refusal = ErrClosed
	} else if l.shared.Load() {
		l.unlocked(func() { c.refusal = l.catchUp(true) })
	}
	if l.phase = vacant; c.refusal == nil {
		if l.phase, l.holders = admitting, c.tasks; l.remote != nil {
			l.openPipeline()
		}
	}
	c.decided, l.next = true, nil
	l.changed.Broadcast()
}

// Yield ends a task's part in the tenure.
func (l *Log) Yield() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holders--; l.remote != nil {
		l.nudge()
	} else if l.holders == 0 {
		l.phase = closing
		l.changed.Broadcast()
		go l.giveBack()
	}
}

func (l *Log) giveBack() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.drain(); !l.closed {
		l.unlocked(l.journal.Unlock)
	}
	l.phase = vacant
	l.changed.Broadcast()
}

// gathers reports whether the batch is to wait for tasks that are yet to stage.
func (l *Log) gathers() bool {
	if l.phase == admitting && l.remote == nil {
		l.phase = gathering
		time.AfterFunc(gatherTime, l.stopGathering)
	}
	return l.phase == gathering
}

// stopGathering may come late, and cut a later gathering short. That costs only a write.
func (l *Log) stopGathering() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.phase == gathering {
		l.phase = closing
		l.changed.Broadcast()
	}
}

// Vouch returns a commit that becomes durable only if the tables were up to date
// until now. It is for a task that has the store to itself, and has staged nothing.
func (l *Log) Vouch() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending || l.closed || l.unsettled.Load() {
		return l.latest.Load()
	}
	return l.number()
}

// confirm fails unless end is where the journal ends.
func confirm(j Journal, end Position) error {
	return j.Follow(end, func(Entry) error { return ErrRevoked })
}

// Has reports whether the effects of the entries up to a position are in memory.
// A follower can meet this process's own entry before its Append has returned.
func (l *Log) Has(p Position) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.writing > 0 && p.Commit > l.end.Commit {
		l.changed.Wait()
	}
	return p.Commit <= l.end.Commit
}

// Forsake gives up what is staged, because another process has written first. It
// is called with the store locked, and so is what follows.
func (l *Log) Forsake() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.writing > 0 {
		l.changed.Wait()
	}
	if l.pending {
		l.lose(l.revocation())
	}
}

// Adopt numbers another process's entries, which lead to end, as one durable commit.
// End moves on only once publish has shown that to readers.
func (l *Log) Adopt(end Position, publish func(commit uint64)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.staged++
	commit := l.staged
	l.durable.Store(commit)
	l.latest.Store(commit)
	l.unlocked(func() { publish(commit) })
	l.end = end
}
