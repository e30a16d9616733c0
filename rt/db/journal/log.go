package journal

import (
	"errors"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt/meter"
)

// The limits on sizes, in bytes of the stored encoding.
const (
	MaxCommit = 1 << 30
	MaxRow    = maxBatch
	maxBatch  = 2*MaxCommit - 1<<20 // keeps a frame's length within 31 bits
)

// The reasons for refusing a commit that do not come from the journal.
var (
	ErrCommitTooLarge = errors.New("it is larger than the limit of 1 GiB; split it into several transactions")
	ErrRowTooLarge    = errors.New("a row is larger than the limit of 2 GiB")
	ErrUnsettled      = errors.New("it builds on a commit that was lost")
)

// A Log makes commits durable. They are numbered from 1 as they are staged, and
// reach the journal in that order, in batches: the first task to wait writes all
// that is staged, so a lone writer hands nothing off and a crowd shares a sync.
// Those numbers serve this process only. The one that lasts, in a [Position], a
// commit gets as it is written.
//
// If a batch fails, it and all that is staged behind it are lost. The log is then
// unsettled, and refuses commits until its owner has undone them in memory.
type Log struct {
	Meters Meters

	report  func(message string)
	onWrite func()
	onLoss  func()

	latest    atomic.Uint64 // the last commit whose effects are in memory
	durable   atomic.Uint64 // commits up to it are in the journal, or else in lost
	anyLost   atomic.Bool
	unsettled atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	journal Journal // nil until Start
	chain   Chain
	end     Position // of the last entry whose effects are in memory
	closed  bool

	staged  uint64
	batch   []byte // an open frame with the commits that are staged
	batched uint64 // how many of those have operations
	growth  int64  // their effect on the size of the live rows
	pending bool   // the batch has a commit, if only an empty one
	spare   []byte
	frames  [1]Frame
	writing int64 // the size of the frames that are being written, or 0

	lost    []span
	inDoubt bool
	cause   error // of the latest loss

	tenure
}

// Meters count the work of a log.
type Meters struct {
	Syncs             meter.Histogram
	Commits, Failures atomic.Int64
}

// A span is the commits after one, up to and including another.
type span struct{ after, last uint64 }

// NewLog returns a log that has no journal yet. report is told the causes of
// failures. With no lock held, onWrite is called as a batch is about to be written,
// and onLoss when the log becomes unsettled.
func NewLog(report func(message string), onWrite, onLoss func()) *Log {
	l := &Log{report: report, onWrite: onWrite, onLoss: onLoss, batch: openFrame(nil)}
	l.changed.L = &l.mu
	return l
}

// Start has the log go on from h in j, whose right to write it has for good. No
// commit may be under way. It closes the journal that it had, if any.
func (l *Log) Start(j Journal, h *Head) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return errors.Join(ErrClosed, j.Close())
	}
	l.endSharing()
	l.journal, l.chain, l.end = j, h.Identity.Chain(), h.End
	return nil
}

// End returns the position of the last entry whose effects are in memory.
func (l *Log) End() Position {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.end
}

// Latest returns the number of the last commit whose effects are in memory.
func (l *Log) Latest() uint64 { return l.latest.Load() }

// Durable returns the number of the last commit that has reached the journal.
func (l *Log) Durable() uint64 { return l.durable.Load() }

// Unsettled reports whether commits after Durable are lost, yet still in memory.
func (l *Log) Unsettled() bool { return l.unsettled.Load() }

// Settle tells the log that the lost commits have been undone.
func (l *Log) Settle() {
	l.latest.Store(l.durable.Load())
	l.unsettled.Store(false)
}

// Lost reports whether a commit is known not to have reached the journal.
func (l *Log) Lost(commit uint64) bool {
	if !l.anyLost.Load() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.isLost(commit)
}

func (l *Log) isLost(commit uint64) bool {
	i := sort.Search(len(l.lost), func(i int) bool { return l.lost[i].last >= commit })
	return i < len(l.lost) && l.lost[i].after < commit
}

// InDoubt reports whether commits that are lost may yet be found by a restart.
func (l *Log) InDoubt() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.inDoubt
}

// Cause returns why commits were last lost, or nil.
func (l *Log) Cause() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cause
}

// Stage queues a commit that was made with [GrowCommit], and returns its number.
// The space for it is claimed now, so that a full disk refuses it before anyone has
// seen it. growth is the change that it makes to the size of the live rows.
//
// The log may keep commit. It returns a buffer that the caller can reuse. Unless it fails, Sealed must follow.
func (l *Log) Stage(commit []byte, growth int64) (number uint64, spare []byte, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ops := Ops(commit)
	if err := l.admit(len(ops)); err != nil {
		if err != ErrClosed && err != ErrUnsettled {
			l.fail(err)
		}
		return 0, commit, err
	}
	if len(l.batch) == HeaderSize {
		l.batch, commit = commit, l.batch
	} else {
		l.batch = append(l.batch, ops...)
	}
	l.growth += growth
	if l.batched++; l.remote != nil {
		l.unsealed.Store(true)
	}
	return l.number(), commit, nil
}

// number gives the next commit its place in the batch.
func (l *Log) number() uint64 {
	l.staged++
	l.pending = true
	l.latest.Store(l.staged)
	return l.staged
}

func (l *Log) admit(size int) error {
	if size > MaxCommit {
		return ErrCommitTooLarge
	}
	for len(l.batch) > maxBatch-size {
		l.advance()
	}
	switch {
	case l.closed:
		return ErrClosed
	case l.unsettled.Load():
		return ErrUnsettled
	}
	err := l.journal.Reserve(l.writing + int64(len(l.batch)+size+1))
	l.inDoubt = l.inDoubt && err != nil
	return err
}

// Await waits until a commit is durable, and reports false if it is lost instead.
func (l *Log) Await(commit uint64) bool {
	if commit <= l.durable.Load() {
		return !l.Lost(commit)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.isLost(commit) {
		if commit <= l.durable.Load() {
			return true
		}
		if l.gathers() {
			l.changed.Wait()
		} else {
			l.advance()
		}
	}
	return false
}

// advance writes the batch, or waits for the write that is in the way of that.
func (l *Log) advance() {
	if l.remote != nil {
		l.nudge()
	}
	if l.writing > 0 || l.remote != nil {
		l.changed.Wait()
		return
	}
	journal, last, commits, at := l.journal, l.staged, l.batched, l.end
	frame, entry := l.batch, Entry{l.frames[:], l.growth}
	l.batch, l.spare, l.writing = openFrame(l.spare), nil, int64(len(frame)+1)
	l.batched, l.growth, l.pending = 0, 0, false

	l.mu.Unlock()
	var err error
	if l.onWrite(); commits == 0 {
		err = confirm(journal, at)
	} else {
		at = at.Next(commits)
		frame = l.chain.close(frame, Plain, &at)
		l.frames[0] = frame
		began := time.Now()
		err = journal.Append(entry)
		l.Meters.Syncs.Since(began)
		l.frames[0] = nil
	}
	l.mu.Lock()

	if cap(frame) <= 1<<20 {
		l.spare = frame
	}
	l.writing = 0
	l.changed.Broadcast()
	if err != nil {
		l.lose(err)
		return
	}
	l.end = at
	l.durable.Store(last)
	l.Meters.Commits.Add(int64(commits))
}

func (l *Log) fail(cause error) {
	l.Meters.Failures.Add(1)
	l.report("commit failed: " + cause.Error())
}

// drain writes all that is staged.
func (l *Log) drain() {
	for l.writing > 0 || l.pending {
		l.advance()
	}
}

// lose gives up every commit that is not yet durable.
func (l *Log) lose(cause error) {
	l.fail(cause)
	l.batch, l.batched, l.growth, l.pending = openFrame(nil), 0, 0, false
	if n := len(l.lost); n > 0 && l.lost[n-1].after == l.durable.Load() {
		l.lost = l.lost[:n-1]
	}
	l.lost, l.inDoubt = append(l.lost, span{l.durable.Load(), l.staged}), errors.Is(cause, ErrInDoubt)
	l.cause = cause
	l.anyLost.Store(true)
	l.unsettled.Store(true)
	l.changed.Broadcast()
	l.unlocked(l.onLoss)
}

// unlocked runs slow work without the lock.
func (l *Log) unlocked(work func()) {
	l.mu.Unlock()
	defer l.mu.Lock()
	work()
}

// Close writes what is staged, and closes the journal.
func (l *Log) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	was := l.closed
	if l.closed = true; was || l.journal == nil {
		return nil
	}
	l.drain()
	l.changed.Broadcast()
	journal, err := l.journal, l.doubt
	l.unlocked(func() { err = errors.Join(err, journal.Close()) })
	return err
}
