package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wo/rt/db/vfs"
)

// A Dir is a data directory.
type Dir struct {
	FS   vfs.FS
	Path string
	lock io.Closer
}

// NewDir returns the directory at path in files, or in the real file system if that is nil.
func NewDir(files vfs.FS, path string) *Dir {
	if files == nil {
		files = vfs.OS{}
	}
	// A Go program that embeds a store may change its working directory later.
	if absolute, err := filepath.Abs(path); err == nil && path != "" {
		path = absolute
	}
	return &Dir{FS: files, Path: path}
}

// A Layout says which files make up a store.
type Layout struct {
	Snapshot File
	Logs     []File // at least one, numbered from the snapshot's number on

	salt  uint64
	next  uint32 // the number of the next log frame
	fresh bool   // all of it is known to be synced
}

// A File is a snapshot or a log.
type File struct {
	Number uint64
	Size   int64 // up to the end of its last frame
	last   int64 // where that frame starts
}

// Size returns the number of bytes in use, which leaves out reserved space.
func (l *Layout) Size() int64 {
	size := l.Snapshot.Size
	for _, log := range l.Logs {
		size += log.Size
	}
	return size
}

const (
	snapshotPrefix = "snapshot-"
	logPrefix      = "log-"
	draftName      = "snapshot.draft"
)

func (d *Dir) file(prefix string, number uint64) string {
	return filepath.Join(d.Path, fmt.Sprintf("%s%08d", prefix, number))
}

// numbers returns the sorted numbers of the snapshots, or the logs, among names.
func (d *Dir) numbers(names []string, prefix string) (numbers []uint64) {
	for _, name := range names {
		n, err := strconv.ParseUint(strings.TrimPrefix(name, prefix), 10, 64)
		if err == nil && filepath.Base(d.file(prefix, n)) == name {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func (d *Dir) size(path string) (int64, error) {
	f, err := d.FS.Open(path, vfs.Read)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.Size()
}

// Files yields the path and length of each snapshot, and then of each log, in order.
func (d *Dir) Files(yield func(path string, size int64) bool) {
	names, _ := d.FS.List(d.Path)
	for _, prefix := range []string{snapshotPrefix, logPrefix} {
		for _, number := range d.numbers(names, prefix) {
			path := d.file(prefix, number)
			if size, err := d.size(path); err == nil && !yield(path, size) { // else compaction has just removed it
				return
			}
		}
	}
}

// Make creates the directory unless it exists, and reports whether it did.
func (d *Dir) Make() (created bool, err error) {
	switch err := d.FS.Mkdir(d.Path); {
	case errors.Is(err, fs.ErrExist):
		return false, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, fmt.Errorf("cannot create the data directory %s: its parent does not exist; create that first", d.Path)
	case err != nil:
		return false, fmt.Errorf("cannot create the data directory: %w; choose a place that can be written", err)
	}
	return true, nil
}

// Lock claims the directory, as whoever changes it must.
func (d *Dir) Lock() (err error) {
	d.lock, err = d.FS.Lock(d.Path)
	if errors.Is(err, vfs.ErrLocked) {
		return fmt.Errorf("the store in %s is locked: another process has it open; stop that one, or use another directory", d.Path)
	} else if err != nil {
		return fmt.Errorf("cannot use %s as a data directory: %w; name a directory that can be read and written", d.Path, err)
	}
	return nil
}

// Unlock gives the directory up.
func (d *Dir) Unlock() error { return d.lock.Close() }

// Replace makes the operations that fill emits the whole contents of the store,
// all at once. old is the store's layout, or nil if there is none yet.
func (d *Dir) Replace(old *Layout, schema []byte, fill func(Emit) error) (*Layout, error) {
	layout := &Layout{Snapshot: File{Number: 1}, salt: rand.Uint64(), next: 1, fresh: true}
	// The names that the new files build on come first: the directory's own, or the old logs'.
	foundation := filepath.Join(d.Path, "..")
	if old != nil {
		foundation, layout.Snapshot.Number = d.Path, old.Logs[len(old.Logs)-1].Number+1
	}
	if err := d.FS.SyncDir(foundation); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, err // a parent that we may not read, we cannot sync either
	}
	layout.Logs = []File{{Number: layout.Snapshot.Number}}
	log, err := d.createLog(layout.Snapshot.Number)
	if err != nil {
		return nil, err
	}
	if err := log.Close(); err != nil {
		return nil, err
	}
	if err := d.writeSnapshot(layout, schema, fill); err != nil {
		return nil, err
	}
	d.removeBefore(layout.Snapshot.Number)
	return layout, nil
}

// createLog returns a new, empty log whose name is durable.
func (d *Dir) createLog(number uint64) (vfs.File, error) {
	f, err := d.FS.Open(d.file(logPrefix, number), vfs.Create)
	if err != nil {
		return nil, err
	}
	if err := d.FS.SyncDir(d.Path); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// removeBefore removes what the numbered snapshot has made obsolete. Whatever it
// fails to remove does no harm, and goes the next time.
func (d *Dir) removeBefore(number uint64) {
	names, _ := d.FS.List(d.Path)
	for _, prefix := range []string{snapshotPrefix, logPrefix} {
		for _, n := range d.numbers(names, prefix) {
			if n < number {
				_ = d.FS.Remove(d.file(prefix, n))
			}
		}
	}
	if slices.Contains(names, draftName) {
		_ = d.FS.Remove(filepath.Join(d.Path, draftName))
	}
}

// repair finishes what a process that died may have left: it drops an unfinished
// write, and syncs all that was read, because the program is about to act on it.
func (d *Dir) repair(layout *Layout) error {
	for _, log := range layout.Logs {
		f, err := d.FS.Open(d.file(logPrefix, log.Number), vfs.Update)
		if err != nil {
			return err
		}
		if err := errors.Join(repairLog(f, log), f.Close()); err != nil {
			return err
		}
	}
	if err := d.FS.SyncDir(d.Path); err != nil {
		return err
	}
	d.removeBefore(layout.Snapshot.Number)
	return nil
}

func repairLog(f vfs.File, log File) error {
	if err := f.Truncate(log.Size); err != nil {
		return err
	}
	// After a failed sync, Linux keeps serving pages that it will never write.
	// Only the last frame can be in that state, and writing it again cures it.
	last := make([]byte, log.Size-log.last)
	if _, err := f.ReadAt(last, log.last); err != nil {
		return err
	}
	if _, err := f.WriteAt(last, log.last); err != nil {
		return err
	}
	return f.Sync()
}
