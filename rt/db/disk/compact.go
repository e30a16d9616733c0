package disk

import (
	"slices"

	"wo/rt/db/vfs"
)

// slack is how much history a store may always keep.
const slack = 1 << 20

// compactor is the part of a [Log] that keeps its files in proportion to the live
// rows. It starts a new log, and folds the older ones into the snapshot. That
// reads only files that no longer change, so commits go on meanwhile, and the
// snapshot holds only what is durable.
type compactor struct {
	live       int64 // an estimate of the size of a snapshot
	unwritten  int64 // the part of live that the commits still in the batch account for
	retryAt    int64 // after a failure, the size at which to try again
	compacting bool
}

func (l *Log) due() bool {
	size := l.layout.Size()
	return size > 2*l.live+slack && size >= l.retryAt
}

func (l *Log) compactIfDue() {
	if l.compacting || !l.due() {
		return
	}
	l.compacting = true
	go func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for l.due() {
			if err := l.compact(); err != nil {
				l.report("compaction failed, and will be tried again later: " + err.Error())
				l.retryAt = l.layout.Size() + max(slack, l.layout.Size()/4)
			}
		}
		l.compacting = false
		l.changed.Broadcast()
	}()
}

// Compact compacts now, whether or not that is due.
func (l *Log) Compact() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.compacting {
		l.changed.Wait()
	}
	if l.dir == nil || l.broken != nil {
		return l.broken
	}
	l.compacting = true
	err := l.compact()
	l.compacting = false
	l.changed.Broadcast()
	return err
}

// unlocked runs slow work without the lock.
func (l *Log) unlocked(work func()) {
	l.mu.Unlock()
	defer l.mu.Lock()
	work()
}

func (l *Log) compact() (err error) {
	old, estimate, err := l.rotate()
	if err != nil {
		return err
	}
	var snapshot File
	var file vfs.File
	if l.unlocked(func() { snapshot, file, err = old.supersede() }); err != nil {
		return err
	}
	l.unlocked(l.upkeep.Lock)
	l.layout.Snapshot, l.layout.Logs, l.layout.base = snapshot, []File{*l.active()}, old.End
	l.files = handles{file, []vfs.File{l.file}}
	l.upkeep.Unlock()
	l.live += snapshot.Size - estimate
	l.retryAt = 0
	l.unlocked(func() {
		old.Close()
		err = l.dir.removeBefore(snapshot.Number)
	})
	return err
}

// rotate switches to a new log, between two writes. It returns the store as it
// was up to there, and the estimate of its live size.
func (l *Log) rotate() (old *Image, live int64, err error) {
	l.unlocked(l.upkeep.Lock)
	defer l.upkeep.Unlock()
	if err := l.checkFiles(); err != nil { // or it might clear away files that are not ours
		return nil, 0, err
	}
	var file vfs.File
	m := l.layout.mark(false)
	m.log++
	if l.unlocked(func() { file, err = l.addLog(m) }); err != nil {
		return nil, 0, err
	}
	for l.paused = true; l.writing > 0; {
		l.changed.Wait()
	}
	l.paused = false
	l.changed.Broadcast()

	if err := l.switchTo(file); err != nil {
		file.Close()
		return nil, 0, err
	}
	old = &Image{Layout: l.layout, handles: l.files, dir: l.dir}
	l.layout.Logs = append(slices.Clone(l.layout.Logs), File{Number: m.log})
	l.files.logs = append(l.files.logs, file)
	return old, l.live - l.unwritten, nil
}

// addLog creates the log that m names. The mark knows of it before it holds a
// commit, so that it cannot go missing unnoticed.
func (l *Log) addLog(m mark) (vfs.File, error) {
	file, err := l.dir.createLog(m.log)
	if err != nil {
		return nil, err
	}
	if err := l.advanceMark(m); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (l *Log) switchTo(file vfs.File) error {
	if err := l.erase(); err != nil {
		return err
	}
	old, reserved := l.file, l.reserved
	if l.file, l.reserved = file, 0; len(l.batch) == frameHeader {
		return nil
	}
	err := l.reserve(int64(len(l.batch) + 1)) // these commits were promised their space
	if err != nil {
		l.file, l.reserved = old, reserved
	}
	return err
}

// supersede writes and opens the snapshot that takes the place of the image's files.
func (im *Image) supersede() (File, vfs.File, error) {
	folded, err := im.Fold()
	if err != nil {
		return File{}, nil, err
	}
	next := Layout{Identity: im.Identity, Schema: im.Schema, base: im.End, Snapshot: File{Number: im.active().Number + 1}}
	if err := im.dir.writeSnapshot(&next, laterDraft, folded.Rows); err != nil {
		return File{}, nil, err
	}
	file, err := im.dir.handle.Open(numbered(snapshotPrefix, next.Snapshot.Number), vfs.Read)
	return next.Snapshot, file, err
}
