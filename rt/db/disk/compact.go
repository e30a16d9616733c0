package disk

import (
	"math"
	"slices"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
)

// slack is how much history a store may always keep.
const slack = 1 << 20

// compactor is the part of a [Journal] that keeps its files in proportion to the live
// rows. It starts a new log, and folds the older ones into the snapshot. That
// reads only files that no longer change, so commits go on meanwhile, and the
// snapshot holds only what is durable.
type compactor struct {
	live       int64 // an estimate of the size of a snapshot
	retryAt    int64 // after a failure, the size at which to try again
	compacting bool
}

func (j *Journal) due() bool {
	size := j.layout.Size()
	return size > 2*j.live+slack && size >= j.retryAt
}

func (j *Journal) compactIfDue() {
	if j.compacting || !j.due() {
		return
	}
	j.compacting = true
	go func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		for j.due() {
			if err := j.compact(); err != nil {
				j.report("compaction failed, and will be tried again later: " + err.Error())
				j.retryAt = j.layout.Size() + max(slack, j.layout.Size()/4)
			}
		}
		j.compacting = false
		j.changed.Broadcast()
	}()
}

// Compact compacts now, whether or not that is due.
func (j *Journal) Compact() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.compacting {
		j.changed.Wait()
	}
	if j.broken != nil {
		return j.broken
	}
	j.compacting = true
	err := j.compact()
	j.compacting = false
	j.changed.Broadcast()
	return err
}

// StopCompacting waits for a compaction under way, and lets no other start by itself. Close is then quick.
func (j *Journal) StopCompacting() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.compacting {
		j.changed.Wait()
	}
	j.retryAt = math.MaxInt64
}

// unlocked runs slow work without the lock.
func (j *Journal) unlocked(work func()) {
	j.mu.Unlock()
	defer j.mu.Lock()
	work()
}

func (j *Journal) compact() (err error) {
	old, estimate, err := j.rotate()
	if err != nil {
		return err
	}
	var snapshot File
	var file vfs.File
	if j.unlocked(func() { snapshot, file, err = old.supersede() }); err != nil {
		return err
	}
	j.unlocked(j.upkeep.Lock)
	j.layout.Snapshot, j.layout.Logs, j.layout.base = snapshot, []File{*j.active()}, old.End
	j.files = handles{file, []vfs.File{j.file}}
	j.upkeep.Unlock()
	j.live += snapshot.Size - estimate
	j.retryAt = 0
	j.unlocked(func() {
		old.Close()
		err = j.dir.removeBefore(snapshot.Number)
	})
	return err
}

// rotate switches to a new log, between two writes. It returns the store as it
// was up to there, and the estimate of its live size.
func (j *Journal) rotate() (old *Image, live int64, err error) {
	j.unlocked(j.upkeep.Lock)
	defer j.upkeep.Unlock()
	if err := j.checkFiles(); err != nil { // or it might clear away files that are not ours
		return nil, 0, err
	}
	var file vfs.File
	m := j.layout.mark(false)
	m.log++
	if j.unlocked(func() { file, err = j.addLog(m) }); err != nil {
		return nil, 0, err
	}
	for j.paused = true; j.writing; {
		j.changed.Wait()
	}
	j.paused = false
	j.changed.Broadcast()

	if err := j.switchTo(file); err != nil {
		file.Close()
		return nil, 0, err
	}
	old = &Image{Layout: j.layout, handles: j.files, dir: j.dir}
	j.layout.Logs = append(slices.Clone(j.layout.Logs), File{Number: m.log})
	j.files.logs = append(j.files.logs, file)
	return old, j.live, nil
}

// addLog creates the log that m names. The mark knows of it before it holds a
// commit, so that it cannot go missing unnoticed.
func (j *Journal) addLog(m mark) (vfs.File, error) {
	file, err := j.dir.createLog(m.log)
	if err != nil {
		return nil, err
	}
	if err := j.advanceMark(m); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (j *Journal) switchTo(file vfs.File) error {
	if err := j.erase(); err != nil {
		return err
	}
	old, reserved := j.file, j.reserved
	if j.file, j.reserved = file, 0; j.promised == 0 {
		return nil
	}
	err := j.reserve(j.promised) // these commits were promised their space
	if err != nil {
		j.file, j.reserved = old, reserved
	}
	return err
}

// supersede writes and opens the snapshot that takes the place of the image's files.
func (im *Image) supersede() (File, vfs.File, error) {
	folded, err := journal.Fold(im)
	if err != nil {
		return File{}, nil, err
	}
	next := Layout{Head: im.Head, base: im.End, Snapshot: File{Number: im.active().Number + 1}}
	if err := im.dir.writeSnapshot(&next, laterDraft, folded.Rows); err != nil {
		return File{}, nil, err
	}
	file, err := im.dir.handle.Open(numbered(snapshotPrefix, next.Snapshot.Number), vfs.Read)
	return next.Snapshot, file, err
}
