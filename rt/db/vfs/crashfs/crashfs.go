// Package crashfs is a file system in memory, for tests. Any call can be made to
// fail, and at any moment it can say what a power cut would leave.
//
// It promises no more than POSIX does. Until they are synced, each sector
// written, each change of length and each change of name survives or not
// independently. A failed sync may forget the writes that it was asked to save.
package crashfs

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"wo/rt/db/vfs"
)

// A Call is an operation that is about to happen.
type Call struct {
	Op   string // mkdir, list, syncdir, lock, open, create, rename, remove, read, write, size, stat, truncate or sync
	Path string
	Site string // for the two syncs, the caller's file and line
}

// ErrSkip, from an interceptor, makes a sync do nothing and report success.
var ErrSkip = errors.New("skip this sync")

// An FS is a [vfs.FS] in which time stands still between calls of [FS.Tick].
type FS struct {
	// Intercept, if set, runs before each call, with no lock held. An error fails the call.
	Intercept func(Call) error

	mu      sync.Mutex
	names   map[string]*inode
	durable map[string]*inode
	pending []link
	locked  map[string]bool
	watches []*func()
	dice    *rand.Rand
}

// A link is a change of names: it removes one, adds one, or does both at once.
type link struct {
	dir, from, to string
	node          *inode
}

func (l link) apply(names map[string]*inode) {
	if delete(names, l.from); l.to != "" {
		names[l.to] = l.node
	}
}

// New returns a file system with nothing in its root. The seed decides how calls fail.
func New(seed uint64) *FS {
	return &FS{names: map[string]*inode{}, durable: map[string]*inode{}, locked: map[string]bool{}, dice: rand.New(rand.NewPCG(seed, 0))}
}

// Kill returns what another process would find if this one died now.
func (f *FS) Kill() *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	after, copies := New(f.dice.Uint64()), map[*inode]*inode{nil: nil}
	clone := func(n *inode) *inode {
		if _, done := copies[n]; !done {
			copies[n] = &inode{n.dir, slices.Clone(n.data), slices.Clone(n.durable), slices.Clone(n.pending)}
		}
		return copies[n]
	}
	for path, n := range f.names {
		after.names[path] = clone(n)
	}
	for path, n := range f.durable {
		after.durable[path] = clone(n)
	}
	for _, l := range f.pending {
		l.node = clone(l.node)
		after.pending = append(after.pending, l)
	}
	return after
}

// Crash returns what a power cut now might leave, as dice decide.
func (f *FS) Crash(dice *rand.Rand) *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	share := []float64{0, 0.2, 0.5, 0.8, 0.97, 1}[dice.IntN(6)]
	survives := func() bool { return dice.Float64() < share }
	names := maps.Clone(f.durable)
	for _, l := range f.pending {
		if survives() {
			l.apply(names)
		}
	}
	after := New(dice.Uint64())
	for _, path := range slices.Sorted(maps.Keys(names)) {
		if after.isDir(filepath.Dir(path)) {
			data := names[path].settled(survives)
			after.names[path] = &inode{dir: names[path].dir, data: data, durable: slices.Clone(data)}
		}
	}
	after.durable = maps.Clone(after.names)
	return after
}

var fingerprints = maphash.MakeSeed()

// Fingerprint is the same for file systems that show the same names and contents.
func (f *FS) Fingerprint() (sum uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for path, n := range f.names {
		sum += maphash.Comparable(fingerprints, [2]uint64{maphash.String(fingerprints, path), maphash.Bytes(fingerprints, n.data)})
	}
	return sum
}

func (f *FS) isDir(path string) bool {
	return filepath.Dir(path) == path || f.names[path] != nil && f.names[path].dir
}

// do runs an operation under the lock, unless the interceptor fails it; then it runs failed.
func (f *FS) do(op, path string, run func() error, failed func()) (err error) {
	if f.Intercept != nil {
		call := Call{Op: op, Path: path}
		if op == "sync" || op == "syncdir" {
			_, file, line, _ := runtime.Caller(2)
			call.Site = fmt.Sprintf("%s:%d", filepath.Base(file), line)
		}
		if err = f.Intercept(call); err == ErrSkip {
			return nil
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		err = run()
	} else if failed != nil {
		failed()
	}
	if err == nil || err == io.EOF {
		return err
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

func (f *FS) relink(from, to string, n *inode) {
	l := link{filepath.Dir(max(from, to)), from, to, n}
	l.apply(f.names)
	f.pending = append(f.pending, l)
}

// Mkdir creates a directory.
func (f *FS) Mkdir(path string) error {
	return f.do("mkdir", path, func() error {
		if f.names[path] != nil {
			return fs.ErrExist
		} else if !f.isDir(filepath.Dir(path)) {
			return fs.ErrNotExist
		}
		f.relink("", path, &inode{dir: true})
		return nil
	}, nil)
}

// List returns the names in dir, sorted.
func (f *FS) List(dir string) (names []string, err error) {
	err = f.do("list", dir, func() error {
		if !f.isDir(dir) {
			return fs.ErrNotExist
		}
		names = f.namesIn(dir)
		return nil
	}, nil)
	return names, err
}

func (f *FS) namesIn(dir string) (names []string) {
	for path := range f.names {
		if filepath.Dir(path) == dir {
			names = append(names, filepath.Base(path))
		}
	}
	slices.Sort(names)
	return names
}

// Open opens a file.
func (f *FS) Open(path string, mode vfs.Mode) (vfs.File, error) {
	op, opened := "open", &file{fs: f, path: path}
	if mode == vfs.Create {
		op = "create"
	}
	err := f.do(op, path, func() error {
		switch opened.node = f.names[path]; {
		case opened.node != nil && mode == vfs.Create:
			opened.node.truncate(0)
		case opened.node != nil:
		case mode == vfs.Create && f.isDir(filepath.Dir(path)):
			opened.node = new(inode)
			f.relink("", path, opened.node)
		default:
			return fs.ErrNotExist
		}
		return nil
	}, nil)
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// Remove deletes a name.
func (f *FS) Remove(path string) error { return f.unlink("remove", path, "") }

func (f *FS) unlink(op, from, to string) error {
	return f.do(op, from, func() error {
		if f.names[from] == nil {
			return fs.ErrNotExist
		} else if len(f.namesIn(from)) > 0 {
			return fs.ErrExist
		}
		f.relink(from, to, f.names[from])
		return nil
	}, nil)
}
