package disk

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"wo/rt/db/vfs"
)

// watcher is the part of a [Log] that keeps the mark up with the commits, and
// notices if the files are taken away. It works beside the commits, never in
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
	err := l.checkFiles()
	l.mu.Lock()
	l.stopUnlessFull(err)
	m := l.layout.mark(false)
	l.mu.Unlock()

	err = cmp.Or(err, l.advanceMark(m))
	l.mu.Lock()
	defer l.mu.Unlock()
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

// checkFiles makes sure that a restart would find the files that commits go to.
func (l *Log) checkFiles() error {
	for _, f := range append([]vfs.File{l.files.snapshot, l.marked}, l.files.logs...) {
		if err := f.CheckName(); errors.Is(err, vfs.ErrDisplaced) {
			return fmt.Errorf("the store was damaged while in use, and a restart will not find its commits: %w", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
