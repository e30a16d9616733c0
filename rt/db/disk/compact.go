package disk

import "slices"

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
	if err := l.rotate(); err != nil {
		return err
	}
	closed, estimate := l.layout, l.live-l.unwritten
	closed.Logs = slices.Clone(closed.Logs[:len(closed.Logs)-1])
	var snapshot File
	if l.unlocked(func() { snapshot, err = l.dir.fold(&closed) }); err != nil {
		return err
	}
	l.layout.Snapshot, l.layout.Logs = snapshot, []File{*l.active()}
	l.live += snapshot.Size - estimate
	l.retryAt = 0
	return nil
}

// rotate switches to a new log, between two writes.
func (l *Log) rotate() (err error) {
	next, file := File{Number: l.active().Number + 1}, l.file
	if l.unlocked(func() { file, err = l.dir.createLog(next.Number) }); err != nil {
		return err
	}
	for l.paused = true; l.writing > 0; {
		l.changed.Wait()
	}
	l.paused = false
	l.changed.Broadcast()

	old, reserved := l.file, l.reserved
	if err = l.erase(); err == nil {
		l.file, l.reserved = file, 0
		if len(l.batch) > frameHeader { // these commits were promised their space
			err = l.reserve(int64(len(l.batch) + 1))
		}
		if err != nil {
			l.file, l.reserved = old, reserved
		}
	}
	if err != nil {
		file.Close()
		return err
	}
	l.layout.Logs = append(l.layout.Logs, next)
	old.Close() // all of it is synced
	return nil
}

// fold writes the snapshot that replaces a snapshot and its closed logs.
func (d *Dir) fold(closed *Layout) (File, error) {
	var numbers []uint64
	for _, log := range closed.Logs {
		numbers = append(numbers, log.Number)
	}
	im, err := d.open(closed.Snapshot.Number, numbers)
	if err != nil {
		return File{}, err
	}
	defer im.Close()
	im.Logs, im.measured = closed.Logs, true
	folded, err := im.Fold()
	if err != nil {
		return File{}, err
	}
	next := Layout{Snapshot: File{Number: numbers[len(numbers)-1] + 1}, salt: closed.salt, next: closed.next}
	if err := d.writeSnapshot(&next, im.Schema, folded.Rows); err != nil {
		return File{}, err
	}
	d.removeBefore(next.Snapshot.Number)
	return next.Snapshot, nil
}
