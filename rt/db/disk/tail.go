package disk

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
)

// Believed runs read until it succeeds, or fails twice in the same way. A running
// program can remove or extend a file under a reader.
func Believed[T any](read func() (T, error)) (T, error) {
	const attempts = 100
	var previous string
	for attempt := 1; ; attempt++ {
		result, err := read()
		if err == nil || err.Error() == previous || attempt == attempts {
			return result, err
		}
		previous = err.Error()
	}
}

// ReadInUse is Read for a directory that may be written meanwhile.
func (d *Dir) ReadInUse() (*Image, error) { return Believed(d.Read) }

// A Tail reads the entries of a directory as they come. It keeps its place, and its
// log open, so a compaction costs it nothing unless it is a whole log behind.
type Tail struct {
	dir   *Dir
	chain journal.Chain
	file  vfs.File // nil until it has a place
	in    *bufio.Reader
	place
	earlier []place // where the latest reads began, for callers that overlap
}

// A place is the end of an entry in a log.
type place struct {
	number uint64
	offset int64
	at     journal.Position
}

// Tail returns a reader of the open directory.
func (d *Dir) Tail() *Tail { return &Tail{dir: d, in: bufio.NewReaderSize(nil, 16<<10)} }

// Close closes the log. The tail can be used again.
func (t *Tail) Close() {
	if t.file != nil {
		t.file.Close()
		t.file = nil
	}
}

// MoveToEndOf puts the tail where an image ends, which spares it a search.
func (t *Tail) MoveToEndOf(im *Image) {
	last := len(im.Logs) - 1
	for last > 0 && im.Logs[last].Size == 0 { // the log before may still be in use
		last--
	}
	t.chain, t.at, t.earlier = im.Identity.Chain(), im.End, nil
	if t.open(im.Logs[last].Number, im.Logs[last].Size) != nil {
		t.Close() // it will search after all
	}
}

func (t *Tail) open(number uint64, offset int64) error {
	file, err := t.dir.handle.Open(numbered(logPrefix, number), vfs.Read)
	if err == nil {
		t.Close()
		t.file, t.number, t.offset = file, number, offset
	}
	return err
}

// ReadTo yields the entries from after to end, which the directory's owner knows to be durable.
func (t *Tail) ReadTo(after, end journal.Position, each func(journal.Entry) error) error {
	if after == end {
		return nil
	} else if after.Commit >= end.Commit {
		return journal.ErrDiverged
	}
	err := t.reach(after, end.Commit, end.Commit, each)
	if err == nil && t.at != end {
		return t.lose()
	}
	return err
}

// ReadAll yields all the entries after a position, in a directory that has no owner.
func (t *Tail) ReadAll(after journal.Position, each func(journal.Entry) error) error {
	marked, err := t.dir.openMark(vfs.Read)
	if err != nil {
		return err
	}
	marked.Close()
	switch err := t.reach(after, marked.synced.Commit, math.MaxUint64, each); {
	case err != nil:
		return err
	case t.at.Commit < after.Commit || t.at.Commit == marked.synced.Commit && t.at != marked.synced:
		return journal.ErrDiverged
	}
	return nil
}

func (t *Tail) lose() error {
	t.Close()
	t.earlier = nil
	return journal.ErrGone
}

// reach is read up to the commit least, at least. The tail's own log may be a dead end, where the newest is not.
func (t *Tail) reach(after journal.Position, least, last uint64, each func(journal.Entry) error) (err error) {
	for range 2 {
		if err := t.read(after, last, each); err != nil || t.at.Commit >= least {
			return err
		}
		if err = t.lose(); t.at.Commit > after.Commit {
			after = t.at
		}
	}
	return err
}

// read stops at the commit last, or where the chain does.
func (t *Tail) read(after journal.Position, last uint64, each func(journal.Entry) error) error {
	if t.file == nil || t.at.Commit > after.Commit {
		if err := t.rewind(after); err != nil {
			return err
		}
	}
	if n := len(t.earlier); n == 0 || t.earlier[n-1] != t.place {
		t.earlier = append(t.earlier[max(0, n-16):], t.place)
	}
	for t.refill(); ; {
		if t.at.Commit == after.Commit && t.at != after {
			return journal.ErrDiverged
		} else if t.at.Commit >= last {
			return nil
		}
		from := t.at
		e, err := t.next()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case from.Commit >= after.Commit:
			if err := each(e); err != nil {
				return err
			}
		case t.at.Commit > after.Commit:
			return journal.ErrDiverged
		}
	}
}

// rewind goes back to an earlier place, or else to the start of the logs.
func (t *Tail) rewind(after journal.Position) error {
	for _, p := range slices.Backward(t.earlier) {
		if p.at.Commit <= after.Commit && t.open(p.number, p.offset) == nil {
			t.at = p.at
			return nil
		}
	}
	im, err := t.dir.ReadInUse()
	if err != nil {
		return err
	}
	defer im.Close()
	t.chain, t.at = im.Identity.Chain(), im.base
	if im.base.Commit > after.Commit || t.open(im.Snapshot.Number, 0) != nil {
		return t.lose()
	}
	return nil
}

// refill forgets what was read ahead, which may have been zeros that are now frames.
func (t *Tail) refill() { t.in.Reset(io.NewSectionReader(t.file, t.offset, math.MaxInt64-t.offset)) }

// next reads an entry from this log, or from a later one if it is there. Otherwise it fails with io.EOF.
func (t *Tail) next() (journal.Entry, error) {
	e, err := t.chain.ReadEntry(t.in, t.at)
	for number := t.number + 1; err == io.EOF || err == journal.ErrNoFrame; number++ {
		later := Tail{dir: t.dir, chain: t.chain, in: t.in, place: t.place, earlier: t.earlier}
		if err := later.open(number, 0); errors.Is(err, fs.ErrNotExist) {
			return e, io.EOF
		} else if err != nil {
			return e, err
		}
		later.refill()
		if e, err = t.chain.ReadEntry(t.in, t.at); err == nil {
			*t, later = later, *t
		}
		later.Close()
	}
	if err == nil {
		t.offset, t.at = t.offset+e.Size(), e.End()
	}
	return e, err
}
