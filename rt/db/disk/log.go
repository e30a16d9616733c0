package disk

import (
	"errors"
	"fmt"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt/db/vfs"
)

// The limits on sizes, in bytes of the stored encoding.
const (
	MaxCommit = 1 << 30
	MaxRow    = maxBatch
	maxBatch  = 2*MaxCommit - 1<<20 // keeps a frame's length within 31 bits
)

// The reasons for refusing a commit that do not come from the disk.
var (
	ErrClosed         = errors.New("the store is closed")
	ErrCommitTooLarge = errors.New("it is larger than the limit of 1 GiB; split it into several transactions")
	ErrRowTooLarge    = errors.New("a row is larger than the limit of 2 GiB")
	ErrUnsettled      = errors.New("it builds on a commit that was lost")
)

// A Log makes commits durable. They are numbered from 1 as they are staged, and
// reach the disk in that order, in batches: the first task to wait writes all
// that is staged, so a lone writer hands nothing off and a crowd shares a sync.
// Those numbers serve this process only. The one that lasts, in a [Position], a
// commit gets as it is written.
//
// If a batch fails, it and all that is staged behind it are lost. The log is then
// unsettled, and refuses commits until its owner has undone them in memory.
type Log struct {
	report  func(message string)
	onWrite func()
	onLoss  func()

	latest    atomic.Uint64 // the last commit whose effects are in memory
	durable   atomic.Uint64 // commits up to it are on disk, or else in lost
	anyLost   atomic.Bool
	unsettled atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	dir     *Dir // nil until Start
	layout  Layout
	file    vfs.File // the last of layout.Logs

	staged   uint64
	batch    []byte // an open frame with the commits that are staged
	batched  uint64 // how many those are
	spare    []byte
	zeros    []byte
	writing  int64 // the size of the frame that is being written, or 0
	paused   bool  // no write may start
	reserved int64 // the length of the file

	lost   []span
	debris bool  // a lost frame may still be in the file
	broken error // why no more commits are accepted

	compactor
	watcher
}

// A span is the commits after one, up to and including another.
type span struct{ after, last uint64 }

// NewLog returns a log that has no files yet. report is told the causes of
// failures. With no lock held, onWrite is called as a batch is about to be written,
// and onLoss when the log becomes unsettled.
func NewLog(report func(message string), onWrite, onLoss func()) *Log {
	l := &Log{report: report, onWrite: onWrite, onLoss: onLoss, batch: openFrame(nil)}
	l.changed.L = &l.mu
	return l
}

// Start takes over a locked directory whose store has been read, and is the first
// to change it. live is about the size that a snapshot of the rows would have.
func (l *Log) Start(d *Dir, layout *Layout, live int64) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.broken != nil {
		return l.broken
	}
	unfinished := layout.unfinished
	if from := layout.Version; from < Version {
		if layout, err = d.upgrade(layout); err != nil {
			return err
		}
		l.report(fmt.Sprintf("upgraded the store in %s from format %d to %d", d.Path, from, Version))
	}
	if l.files, err = d.openFiles(layout, vfs.Update); err != nil {
		return err
	}
	if l.marked, err = d.resume(layout, l.files.logs); err != nil {
		l.files.close()
		return err
	}
	if unfinished > 0 {
		l.report(fmt.Sprintf("dropped %d bytes of an unfinished write from the end of the log in %s", unfinished, d.Path))
	}
	l.dir, l.layout, l.live = d, *layout, live
	l.file, l.reserved = l.files.logs[len(l.files.logs)-1], l.active().Size
	l.stopWatching = d.handle.Watch(l.watch)
	l.compactIfDue()
	return nil
}

func (l *Log) active() *File { return l.layout.active() }

// Latest returns the number of the last commit whose effects are in memory.
func (l *Log) Latest() uint64 { return l.latest.Load() }

// Durable returns the number of the last commit that has reached the disk.
func (l *Log) Durable() uint64 { return l.durable.Load() }

// Unsettled reports whether commits after Durable are lost, yet still in memory.
func (l *Log) Unsettled() bool { return l.unsettled.Load() }

// Settle tells the log that the lost commits have been undone.
func (l *Log) Settle() {
	l.latest.Store(l.durable.Load())
	l.unsettled.Store(false)
}

// Lost reports whether a commit is known not to have reached the disk.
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
	return l.debris
}

// GrowCommit readies a commit, which may be empty, for appending an operation.
func GrowCommit(commit []byte) []byte {
	const usualOp = 256
	if len(commit) == 0 {
		return openFrame(commit) // so that it can be written without being copied
	}
	if cap(commit)-len(commit) < usualOp { // append's gentler growth would copy a big one five times over
		return append(make([]byte, 0, 2*len(commit)+usualOp), commit...)
	}
	return commit
}

// Ops returns the operations of a commit that was made with [GrowCommit], or is empty.
func Ops(commit []byte) []byte { return commit[min(len(commit), frameHeader):] }

// Stage queues a commit that was made with [GrowCommit], and returns its number.
// The space for it is claimed now, so that a full disk refuses it before anyone has
// seen it. growth is the change that it makes to the size of the live rows.
//
// The log may keep commit. It returns a buffer that the caller can reuse.
func (l *Log) Stage(commit []byte, growth int64) (number uint64, spare []byte, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ops := Ops(commit)
	if err := l.admit(len(ops)); err != nil {
		if err != ErrClosed && err != ErrUnsettled {
			l.report("commit failed: " + err.Error())
		}
		return 0, commit, err
	}
	if len(l.batch) == frameHeader {
		l.batch, commit = commit, l.batch
	} else {
		l.batch = append(l.batch, ops...)
	}
	l.live += growth
	l.unwritten += growth
	l.staged++
	l.batched++
	l.latest.Store(l.staged)
	return l.staged, commit, nil
}

func (l *Log) admit(size int) error {
	if size > MaxCommit {
		return ErrCommitTooLarge
	}
	for len(l.batch) > maxBatch-size {
		l.advance()
	}
	switch {
	case l.broken != nil:
		return l.broken
	case l.unsettled.Load():
		return ErrUnsettled
	}
	err := l.erase()
	if err == nil {
		err = l.reserve(l.active().Size + l.writing + int64(len(l.batch)+size+1))
	}
	l.stopUnlessFull(err)
	return err
}

// stopUnlessFull refuses all further commits after any error but lack of space:
// what the file then holds is anyone's guess.
func (l *Log) stopUnlessFull(err error) {
	if err != nil && !vfs.IsFull(err) && l.broken == nil {
		l.broken = fmt.Errorf("writes are stopped until the program restarts, because of an earlier error: %w", err)
	}
}

// The bounds on the space that is reserved beyond what is needed.
const leastReserve, mostReserve = 16 << 10, 256 << 10

// reserve extends the file with zeros to at least size. A sync of blocks that are
// already there is much cheaper than one that must also record new ones.
func (l *Log) reserve(size int64) error {
	if size <= l.reserved {
		return nil
	}
	err := l.zeroUpTo((size + min(max(size, leastReserve), mostReserve)) &^ (sector - 1))
	if vfs.IsFull(err) {
		err = l.zeroUpTo(size)
	}
	return err
}

func (l *Log) zeroUpTo(size int64) error {
	// Larger writes get larger units of page cache, and each sync then pays for a
	// whole one. So they stop short of the end, where later commits will go.
	const small, large = 16 << 10, 256 << 10
	for at, step := l.reserved, int64(0); at < size; at += step {
		if step = min(size-at, small); size-at >= mostReserve+large {
			step = large
		}
		if int64(len(l.zeros)) < step {
			l.zeros = make([]byte, step)
		}
		if _, err := l.file.WriteAt(l.zeros[:step], at); err != nil {
			_ = l.file.Truncate(l.reserved) // only gives space back: spare zeros do no harm
			return err
		}
	}
	l.reserved = size
	return nil
}

// Await waits until a commit is on disk, and reports false if it is lost instead.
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
		l.advance()
	}
	return false
}

// advance writes the batch, or waits for whoever is in the way of that.
func (l *Log) advance() {
	if l.writing > 0 || l.paused {
		l.changed.Wait()
		return
	}
	file, offset, last := l.file, l.active().Size, l.staged
	chain, at := l.layout.Identity.chain(), l.after(l.batched)
	l.unwritten, l.batched = 0, 0
	frame := l.batch
	l.batch, l.spare, l.writing = openFrame(l.spare), nil, int64(len(frame)+1)

	l.mu.Unlock()
	l.onWrite()
	frame = chain.close(frame, plainFrame, &at)
	_, err := file.WriteAt(frame, offset)
	if err == nil {
		err = file.Sync()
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
	l.active().Size += int64(len(frame))
	l.layout.End = at
	l.durable.Store(last)
	l.compactIfDue()
}

// after returns what to close a frame with that ends so many more commits.
func (l *Log) after(commits uint64) Position {
	return Position{l.layout.End.Commit + commits, time.Now().UnixNano(), l.layout.End.Sum}
}

// ChangeSchema makes one commit, of any size, of a schema and the operations that
// fill emits, and returns when it is on disk. No other commit may be under way.
// live is about the size that a snapshot of the rows then has.
func (l *Log) ChangeSchema(schema []byte, live int64, fill func(Emit) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.admit(0); err != nil {
		return err
	}
	w := frameWriter{chain: l.layout.Identity.chain(), at: l.after(1), file: l.file, offset: l.active().Size, frameSize: 1 << 20}
	if err := w.write(schema, fill); err != nil {
		return l.takeBack(err)
	}
	l.active().Size, l.reserved = w.offset, max(l.reserved, w.offset)
	l.layout.Schema, l.layout.End, l.live = schema, w.at, live
	l.compactIfDue()
	return nil
}

// takeBack erases a write that failed. That comes before anyone is told, or a crash could bring it back.
func (l *Log) takeBack(cause error) error {
	l.stopUnlessFull(cause)
	l.debris = true
	err := l.erase()
	if l.stopUnlessFull(err); err != nil {
		return fmt.Errorf("%w; its outcome is unknown: a restart may find it, whole, because it could not be erased: %w", cause, err)
	}
	return cause
}

// lose gives up every commit that is not yet durable.
func (l *Log) lose(cause error) {
	l.report("commit failed: " + l.takeBack(cause).Error())
	l.batch, l.batched, l.live, l.unwritten = openFrame(nil), 0, l.live-l.unwritten, 0
	if n := len(l.lost); n > 0 && l.lost[n-1].after == l.durable.Load() {
		l.lost = l.lost[:n-1]
	}
	l.lost = append(l.lost, span{l.durable.Load(), l.staged})
	l.anyLost.Store(true)
	l.unsettled.Store(true)
	l.mu.Unlock()
	defer l.mu.Lock()
	l.onLoss()
}

// erase removes from the file what a failed write may have left.
func (l *Log) erase() error {
	if !l.debris {
		return nil
	}
	l.reserved = l.active().Size
	if err := l.file.Truncate(l.reserved); err != nil {
		return err
	}
	err := l.file.Sync()
	l.debris = err != nil
	return err
}

// Close writes what is staged, lets a compaction finish, marks where the log ends,
// and unlocks the directory. It fails if a restart may not find the commits.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	was := l.broken
	if l.broken = ErrClosed; was == ErrClosed || l.dir == nil {
		return nil
	}
	for l.writing > 0 || l.compacting || len(l.batch) > frameHeader {
		if len(l.batch) > frameHeader {
			l.advance()
		} else {
			l.changed.Wait()
		}
	}
	l.unlocked(l.stopWatching)
	closed := l.erase() == nil
	err := errors.Join(l.checkFiles(), l.advanceMark(l.layout.mark(closed)))
	if end := l.active().Size; err == nil && l.reserved > end {
		_ = l.file.Truncate(end) // only gives space back: spare zeros do no harm
	}
	l.files.close()
	l.marked.Close()
	return errors.Join(err, l.dir.Close())
}
