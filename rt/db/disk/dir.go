package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"wo/rt/db/journal"
	"wo/rt/db/vfs"
)

// A Dir is a data directory. Once it is open, its path serves only for messages,
// so it may be moved, and another may take its place.
type Dir struct {
	Path string
	// Progress, if set, is told the number of bytes in each frame that is read.
	Progress func(bytes int64)
	// OnLock, if set, is called once the directory is locked, and its result, unless nil, just before that ends.
	OnLock    func() (unlocking func())
	unlocking func()

	fs      vfs.FS
	handle  vfs.Dir
	copying bool // see [Dir.Receive]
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
	return &Dir{fs: files, Path: path}
}

// IsReal reports whether the directory is in the real file system, where other processes can find it.
func (d *Dir) IsReal() bool { return d.fs == vfs.OS{} }

// Absent reports whether there is nothing at the path.
func (d *Dir) Absent() bool {
	handle, err := d.fs.OpenDir(d.Path)
	if err == nil {
		handle.Close()
	}
	return errors.Is(err, fs.ErrNotExist)
}

// Make creates the directory unless it exists, and reports whether it did.
func (d *Dir) Make() (created bool, err error) {
	switch err := d.fs.Mkdir(d.Path); {
	case errors.Is(err, fs.ErrExist):
		return false, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, fmt.Errorf("cannot create the data directory %s: its parent does not exist; create that first", d.Path)
	case err != nil:
		return false, fmt.Errorf("cannot create the data directory: %w; choose a place that can be written", err)
	}
	return true, nil
}

// Open opens the directory for reading.
func (d *Dir) Open() (err error) {
	d.handle, err = d.fs.OpenDir(d.Path)
	return err
}

// ErrLocked is why [Dir.Lock] fails while another process has the directory.
var ErrLocked = errors.New("is locked: another process has it open; stop that one, or use another directory")

// Lock opens the directory and claims it, as whoever changes it must.
func (d *Dir) Lock() error {
	err := d.Open()
	if err == nil {
		if err = d.handle.Lock(); err != nil {
			d.Close()
		}
	}
	if errors.Is(err, vfs.ErrLocked) {
		return fmt.Errorf("the store in %s %w", d.Path, ErrLocked)
	} else if err != nil {
		return fmt.Errorf("cannot use %s as a data directory: %w; name a directory that can be read and written", d.Path, err)
	}
	if d.OnLock != nil && d.IsReal() {
		d.unlocking = d.OnLock()
	}
	return nil
}

// Close gives the directory up.
func (d *Dir) Close() error {
	if d.unlocking != nil {
		d.unlocking()
		d.unlocking = nil
	}
	return d.handle.Close()
}

const (
	snapshotPrefix = "snapshot-"
	logPrefix      = "log-"
	markName       = "mark"
)

// A snapshot is written as a draft, and renamed when it is durable. The first one
// of a store is there before any other file, so that its name tells a store that
// is not yet made from one that has lost its snapshot.
const (
	laterDraft = "snapshot.draft"
	newDraft   = "snapshot.new"  // by a program, which may simply start again
	copyDraft  = "snapshot.copy" // by a tool, whose rows a program must not start without
)

// LastingFile returns the path of a file that a store in dir has for all its life.
func LastingFile(dir string) string { return filepath.Join(dir, markName) }

func numbered(prefix string, number uint64) string { return fmt.Sprintf("%s%08d", prefix, number) }

// numbers returns the sorted numbers of the snapshots, or the logs, among names.
func numbers(names []string, prefix string) (found []uint64) {
	for _, name := range names {
		n, err := strconv.ParseUint(strings.TrimPrefix(name, prefix), 10, 64)
		if err == nil && numbered(prefix, n) == name {
			found = append(found, n)
		}
	}
	slices.Sort(found)
	return found
}

// before returns the snapshots, and then the logs, among names that are numbered below limit.
func before(limit uint64, names []string) (found []string) {
	for _, prefix := range []string{snapshotPrefix, logPrefix} {
		for _, n := range numbers(names, prefix) {
			if n < limit {
				found = append(found, numbered(prefix, n))
			}
		}
	}
	return found
}

const anyNumber = 1<<64 - 1

func (d *Dir) path(name string) string { return filepath.Join(d.Path, name) }

func (d *Dir) size(name string) (int64, error) {
	f, err := d.handle.Open(name, vfs.Read)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.Size()
}

// Files yields the path and length of each snapshot, and then of each log, in order.
func (d *Dir) Files(yield func(path string, size int64) bool) {
	names, _ := d.handle.List()
	for _, name := range before(anyNumber, names) {
		if size, err := d.size(name); err == nil && !yield(d.path(name), size) { // else compaction has just removed it
			return
		}
	}
}

// A Layout says which files make up a store, and what they lead to.
type Layout struct {
	journal.Head
	Version  int
	Snapshot File
	Logs     []File // at least one, numbered from the snapshot's number on

	base       journal.Position // of the snapshot
	unfinished int64            // how many bytes an interrupted write has left after End
	fresh      bool             // all of it is known to be synced
}

// A File is a snapshot or a log.
type File struct {
	Number uint64
	Size   int64 // up to the end of its last whole commit
	synced int64 // how much of that was surely on disk when it was read: all, or all but one frame
}

func (l *Layout) active() *File { return &l.Logs[len(l.Logs)-1] }

// Size returns the number of bytes in use, which leaves out reserved space.
func (l *Layout) Size() int64 {
	size := l.Snapshot.Size
	for _, log := range l.Logs {
		size += log.Size
	}
	return size
}

// handles are the open files of a layout.
type handles struct {
	snapshot vfs.File
	logs     []vfs.File
}

// openFiles opens a layout's snapshot for reading, and its logs in the given mode.
func (d *Dir) openFiles(l *Layout, mode vfs.Mode) (h handles, err error) {
	if h.snapshot, err = d.handle.Open(numbered(snapshotPrefix, l.Snapshot.Number), vfs.Read); err != nil {
		return handles{}, err
	}
	for _, log := range l.Logs {
		f, err := d.handle.Open(numbered(logPrefix, log.Number), mode)
		if err != nil {
			h.close()
			return handles{}, err
		}
		h.logs = append(h.logs, f)
	}
	return h, nil
}

// close has nothing to report, since all that counts has been synced.
func (h handles) close() {
	h.snapshot.Close()
	for _, f := range h.logs {
		f.Close()
	}
}
