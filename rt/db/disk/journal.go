package disk

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
)

// A Journal is a directory as its owner has it: the one process that writes its
// files, and so has the right to write until it closes them.
type Journal struct {
	report func(message string)
	dir    *Dir

	mu      sync.Mutex
	changed sync.Cond
	layout  Layout
	file    vfs.File // the last of layout.Logs

	zeros    []byte
	writing  bool
	paused   bool  // no write may start
	reserved int64 // the length of the file
	promised int64 // how much of that entries to come are sure of

	debris bool  // a lost frame may still be in the file
	broken error // why no more entries are accepted

	compactor
	watcher
}

// Own takes over a locked directory whose store has been read, and is the first to
// change it. live is about the size that a snapshot of the rows would have. report
// is told what goes wrong, or is put right, with no caller to tell.
func (d *Dir) Own(layout *Layout, live int64, report func(message string)) (_ *Journal, err error) {
	j := &Journal{report: report, dir: d}
	j.changed.L = &j.mu
	unfinished := layout.unfinished
	if from := layout.Version; from < Version {
		if layout, err = d.upgrade(layout); err != nil {
			return nil, err
		}
		report(fmt.Sprintf("upgraded the store in %s from format %d to %d", d.Path, from, Version))
	}
	if j.files, err = d.openFiles(layout, vfs.Update); err != nil {
		return nil, err
	}
	if j.marked, err = d.resume(layout, j.files.logs); err != nil {
		j.files.close()
		return nil, err
	}
	if unfinished > 0 {
		report(fmt.Sprintf("dropped %d bytes of an unfinished write from the end of the log in %s", unfinished, d.Path))
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.layout, j.live = *layout, live
	j.file, j.reserved = j.files.logs[len(j.files.logs)-1], j.active().Size
	j.stopWatching = d.handle.Watch(j.watch)
	j.compactIfDue()
	return j, nil
}

func (j *Journal) active() *File { return j.layout.active() }

// Head returns where the journal ends, once the write under way, if any, is over.
// Whoever has read that write from the files can then tell whether it stands.
func (j *Journal) Head() *journal.Head {
	j.mu.Lock()
	defer j.mu.Unlock()
	for end := j.layout.End; j.writing && j.layout.End == end; {
		j.changed.Wait()
	}
	return new(j.layout.Head)
}

// Err returns why the journal takes no more entries, or nil.
func (j *Journal) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.broken
}

// Read returns the store as it is in the files.
func (j *Journal) Read() (journal.Image, error) {
	im, err := j.dir.ReadInUse()
	if err != nil {
		return nil, err
	}
	return im, nil
}

// Follow reads from the files.
func (j *Journal) Follow(after journal.Position, each func(journal.Entry) error) error {
	t := j.dir.Tail()
	defer t.Close()
	return t.ReadTo(after, j.Head().End, each)
}

// Await returns once the journal does not end at after.
func (j *Journal) Await(ctx context.Context, after journal.Position) error {
	defer context.AfterFunc(ctx, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.changed.Broadcast()
	})()
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.layout.End == after && ctx.Err() == nil && j.broken != journal.ErrClosed {
		j.changed.Wait()
	}
	return ctx.Err()
}

// Lock is Follow, since the owner has the right already.
func (j *Journal) Lock(after journal.Position, each func(journal.Entry) error) error {
	return j.Follow(after, each)
}

// Unlock does nothing.
func (j *Journal) Unlock() {}

// Reserve extends the log, so that entries of that many bytes cannot find the disk full.
func (j *Journal) Reserve(bytes int64) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	err := j.ready()
	if err == nil {
		err = j.reserve(j.active().Size + bytes)
	}
	if j.stopUnlessFull(err); err == nil {
		j.promised = bytes
	}
	return err
}

func (j *Journal) ready() error {
	if j.broken != nil {
		return j.broken
	}
	return j.erase()
}

// stopUnlessFull refuses all further commits after any error but lack of space:
// what the file then holds is anyone's guess.
func (j *Journal) stopUnlessFull(err error) {
	if err != nil && !vfs.IsFull(err) && j.broken == nil {
		j.broken = fmt.Errorf("writes are stopped until the program restarts, because of an earlier error: %w", err)
	}
}

// The bounds on the space that is reserved beyond what is needed.
const leastReserve, mostReserve = 16 << 10, 256 << 10

// reserve extends the file with zeros to at least size. A sync of blocks that are
// already there is much cheaper than one that must also record new ones.
func (j *Journal) reserve(size int64) error {
	if size <= j.reserved {
		return nil
	}
	err := j.zeroUpTo((size + min(max(size, leastReserve), mostReserve)) &^ (sector - 1))
	if vfs.IsFull(err) {
		err = j.zeroUpTo(size)
	}
	return err
}

func (j *Journal) zeroUpTo(size int64) error {
	// Larger writes get larger units of page cache, and each sync then pays for a
	// whole one. So they stop short of the end, where later commits will go.
	const small, large = 16 << 10, 256 << 10
	for at, step := j.reserved, int64(0); at < size; at += step {
		if step = min(size-at, small); size-at >= mostReserve+large {
			step = large
		}
		if int64(len(j.zeros)) < step {
			j.zeros = make([]byte, step)
		}
		if _, err := j.file.WriteAt(j.zeros[:step], at); err != nil {
			_ = j.file.Truncate(j.reserved) // only gives space back: spare zeros do no harm
			return err
		}
	}
	j.reserved = size
	return nil
}

// Append writes an entry to the log. Reserve may overlap it only if it has reserved that entry's space.
func (j *Journal) Append(e journal.Entry) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.paused {
		j.changed.Wait()
	}
	if err := j.ready(); err != nil {
		return err
	} else if !e.Follows(j.layout.End) {
		return journal.ErrRevoked
	}
	w := frameWriter{file: j.file, offset: j.active().Size}
	j.writing = true
	j.mu.Unlock()
	for i := 0; i < len(e.Frames) && err == nil; i++ {
		err = w.write(e.Frames[i])
	}
	j.mu.Lock()
	j.writing = false
	j.changed.Broadcast()
	if err != nil {
		return j.takeBack(err)
	}
	if schema := e.Schema(); schema != nil {
		j.layout.Schema = schema
	}
	j.active().Size, j.reserved, j.promised = w.offset, max(j.reserved, w.offset), max(0, j.promised-e.Size())
	j.layout.End = e.End()
	j.live += e.Growth
	j.compactIfDue()
	return nil
}

// takeBack erases a write that failed. That comes before anyone is told, or a crash could bring it back.
func (j *Journal) takeBack(cause error) error {
	j.stopUnlessFull(cause)
	j.debris, j.promised = true, 0
	err := j.erase()
	if j.stopUnlessFull(err); err != nil {
		return fmt.Errorf("%w; %w: a restart may find it, whole, because it could not be erased: %w", cause, journal.ErrInDoubt, err)
	}
	return cause
}

// erase removes from the file what a failed write may have left.
func (j *Journal) erase() error {
	if !j.debris {
		return nil
	}
	j.reserved = j.active().Size
	if err := j.file.Truncate(j.reserved); err != nil {
		return err
	}
	err := j.file.Sync()
	j.debris = err != nil
	return err
}

// Close lets a compaction finish, marks where the log ends, and unlocks the
// directory. It fails if a restart may not find the commits.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken == journal.ErrClosed {
		return nil
	}
	j.broken = journal.ErrClosed
	for j.changed.Broadcast(); j.writing || j.compacting; {
		j.changed.Wait()
	}
	j.unlocked(j.stopWatching)
	closed := j.erase() == nil
	err := errors.Join(j.checkFiles(), j.advanceMark(j.layout.mark(closed)))
	if end := j.active().Size; err == nil && j.reserved > end {
		_ = j.file.Truncate(end) // only gives space back: spare zeros do no harm
	}
	j.files.close()
	j.marked.Close()
	return errors.Join(err, j.dir.Close())
}
