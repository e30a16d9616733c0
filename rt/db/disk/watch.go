package disk

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"wo/rt/db/vfs"
)

// watcher is the part of a [Log] that keeps the mark up with the commits, and
// notices if the files are taken away. It syncs beside the commits, not in
// their way, and writes nothing while there are none.
type watcher struct {
	upkeep   sync.Mutex // guards what follows; it is taken before the log's lock
	marked   *markFile
	files    handles
	troubled bool // the last look failed, and that was reported

	stopWatching func()
}

func (l *Log) watch() {
	l.upkeep.Lock()
	defer l.upkeep.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.checkFiles()
	l.stopUnlessFull(err)
	m := l.layout.mark(false)
	l.unlocked(func() { err = cmp.Or(err, l.advanceMark(m)) })
	if l.stopUnlessFull(err); err != nil && !l.troubled {
		l.report(err.Error())
	}
	l.troubled = err != nil
}

func (l *Log) advanceMark(m mark) error {
	if m == l.marked.mark {
		return nil
	}
	if err := l.marked.write(m); err != nil {
		return fmt.Errorf("cannot record how far the log is synced: %w", err)
	}
	return nil
}

// ErrDamagedInUse reports files that were deleted, replaced or cut short under a running program.
var ErrDamagedInUse = errors.New("the store was damaged while in use, so a restart will not find all its commits")

// checkFiles makes sure that a restart would find the files that commits go to.
func (l *Log) checkFiles() error {
	err := l.checkFile(l.files.snapshot, numbered(snapshotPrefix, l.layout.Snapshot.Number), l.layout.Snapshot.Size)
	for i, log := range l.layout.Logs {
		if l.files.logs[i] == l.file {
			log.Size = l.reserved // later commits would hide a cut behind a hole, but not reach this far
		}
		err = cmp.Or(err, l.checkFile(l.files.logs[i], numbered(logPrefix, log.Number), log.Size))
	}
	return cmp.Or(err, l.checkFile(l.marked, markName, 2*sector))
}

func (l *Log) checkFile(f vfs.File, name string, least int64) error {
	if named, err := f.Named(); err != nil {
		return err
	} else if !named {
		return fmt.Errorf("%w: %s was deleted or replaced", ErrDamagedInUse, l.dir.path(name))
	}
	size, err := f.Size()
	if err == nil && size < least {
		err = fmt.Errorf("%w: %s was cut short", ErrDamagedInUse, l.dir.path(name))
	}
	return err
}
