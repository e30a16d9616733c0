package disk

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"wo/rt/db/vfs"
)

// watcher is the part of a [Journal] that keeps the mark up with the commits, and
// notices if the files are taken away. It syncs beside the commits, not in
// their way, and writes nothing while there are none.
type watcher struct {
	upkeep   sync.Mutex // guards what follows; it is taken before the journal's lock
	marked   *markFile
	files    handles
	troubled bool // the last look failed, and that was reported

	stopWatching func()
}

func (j *Journal) watch() {
	j.upkeep.Lock()
	defer j.upkeep.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	err := j.checkFiles()
	j.stopUnlessFull(err)
	m := j.layout.mark(false)
	j.unlocked(func() { err = cmp.Or(err, j.advanceMark(m)) })
	if j.stopUnlessFull(err); err != nil && !j.troubled {
		j.report(err.Error())
	}
	j.troubled = err != nil
}

func (j *Journal) advanceMark(m mark) error {
	if m == j.marked.mark {
		return nil
	}
	if err := j.marked.write(m); err != nil {
		return fmt.Errorf("cannot record how far the log is synced: %w", err)
	}
	return nil
}

// ErrDamagedInUse reports files that were deleted, replaced or cut short under a running program.
var ErrDamagedInUse = errors.New("the store was damaged while in use, so a restart will not find all its commits")

// checkFiles makes sure that a restart would find the files that commits go to.
func (j *Journal) checkFiles() error {
	err := j.checkFile(j.files.snapshot, numbered(snapshotPrefix, j.layout.Snapshot.Number), j.layout.Snapshot.Size)
	for i, log := range j.layout.Logs {
		if j.files.logs[i] == j.file {
			log.Size = j.reserved // later commits would hide a cut behind a hole, but not reach this far
		}
		err = cmp.Or(err, j.checkFile(j.files.logs[i], numbered(logPrefix, log.Number), log.Size))
	}
	return cmp.Or(err, j.checkFile(j.marked, markName, 2*sector))
}

func (j *Journal) checkFile(f vfs.File, name string, least int64) error {
	if named, err := f.Named(); err != nil {
		return err
	} else if !named {
		return fmt.Errorf("%w: %s was deleted or replaced", ErrDamagedInUse, j.dir.path(name))
	}
	size, err := f.Size()
	if err == nil && size < least {
		err = fmt.Errorf("%w: %s was cut short", ErrDamagedInUse, j.dir.path(name))
	}
	return err
}
