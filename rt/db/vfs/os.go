package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"
)

// OS is the real file system. What it creates only the owner can read.
type OS struct{}

// Mkdir creates a directory whose parent exists.
func (OS) Mkdir(path string) error { return os.Mkdir(path, 0o700) }

// Remove deletes an empty directory.
func (OS) Remove(path string) error { return os.Remove(path) }

// OpenDir opens a directory.
func (OS) OpenDir(path string) (Dir, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	return &osDir{Root: root}, nil
}

type osDir struct {
	*os.Root
	lock io.Closer
}

func (d *osDir) Close() (err error) {
	if d.lock != nil {
		err = d.lock.Close()
	}
	return errors.Join(err, d.Root.Close())
}

func (d *osDir) List() ([]string, error) {
	self, err := d.Root.Open(".")
	if err != nil {
		return nil, err
	}
	defer self.Close()
	return self.Readdirnames(0)
}

func (d *osDir) Watch(look func()) (stop func()) {
	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		for ticks := time.Tick(400 * time.Millisecond); ; look() {
			select {
			case <-ticks:
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

func (d *osDir) Open(name string, mode Mode) (File, error) {
	f, err := d.OpenFile(name, int(mode), 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{f, d.Root, name}, nil
}

type osFile struct {
	*os.File
	dir  *os.Root
	name string
}

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f osFile) Named() (bool, error) {
	opened, err := f.Stat()
	if err != nil {
		return false, err
	}
	named, err := f.dir.Stat(f.name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && os.SameFile(opened, named), err
}
