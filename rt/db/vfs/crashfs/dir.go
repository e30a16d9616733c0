package crashfs

import (
	"io/fs"
	"path/filepath"
	"slices"

	"wo/rt/db/vfs"
)

// OpenDir opens a directory. None is ever moved, so its path is handle enough.
func (f *FS) OpenDir(path string) (vfs.Dir, error) {
	return &dir{fs: f, path: path}, f.do("open", path, func() error {
		if !f.isDir(path) {
			return fs.ErrNotExist
		}
		return nil
	}, nil)
}

// Tick gives each watcher of a directory one look.
func (f *FS) Tick() {
	f.mu.Lock()
	watches := slices.Clone(f.watches)
	f.mu.Unlock()
	for _, look := range watches {
		(*look)()
	}
}

type dir struct {
	fs     *FS
	path   string
	locked bool
}

func (d *dir) file(name string) string { return filepath.Join(d.path, name) }

func (d *dir) List() ([]string, error)  { return d.fs.List(d.path) }
func (d *dir) Remove(name string) error { return d.fs.Remove(d.file(name)) }

func (d *dir) Open(name string, mode vfs.Mode) (vfs.File, error) {
	return d.fs.Open(d.file(name), mode)
}

func (d *dir) Rename(from, to string) error { return d.fs.unlink("rename", d.file(from), d.file(to)) }

func (d *dir) Sync() error {
	return d.fs.do("syncdir", d.path, func() error {
		d.fs.pending = slices.DeleteFunc(d.fs.pending, func(l link) bool {
			if l.dir == d.path {
				l.apply(d.fs.durable)
			}
			return l.dir == d.path
		})
		return nil
	}, nil)
}

func (d *dir) Lock() error {
	return d.fs.do("lock", d.path, func() error {
		if d.fs.locked[d.path] {
			return vfs.ErrLocked
		}
		d.fs.locked[d.path], d.locked = true, true
		return nil
	}, nil)
}

func (d *dir) Close() error {
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	if d.locked {
		delete(d.fs.locked, d.path)
	}
	return nil
}

func (d *dir) Watch(look func()) (stop func()) {
	d.fs.mu.Lock()
	defer d.fs.mu.Unlock()
	d.fs.watches = append(d.fs.watches, &look)
	return func() {
		d.fs.mu.Lock()
		defer d.fs.mu.Unlock()
		d.fs.watches = slices.DeleteFunc(d.fs.watches, func(w *func()) bool { return w == &look })
	}
}
