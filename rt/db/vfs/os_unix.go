//go:build unix

package vfs

import (
	"errors"
	"os"
	"syscall"
)

var fullErrors = [...]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}

// Sync succeeds on a file system that cannot sync a directory, since nothing more can be done there.
func (d *osDir) Sync() error {
	self, err := d.Root.Open(".")
	if err != nil {
		return err
	}
	defer self.Close()
	if err := self.Sync(); !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// Lock locks the directory itself, which leaves no file behind.
func (d *osDir) Lock() error {
	self, err := d.Root.Open(".")
	if err != nil {
		return err
	}
	if err := syscall.Flock(int(self.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		self.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return ErrLocked
		}
		return &os.PathError{Op: "lock", Path: d.Name(), Err: err}
	}
	d.lock = flock{self}
	return nil
}

type flock struct{ dir *os.File }

// Close unlocks first: a child between fork and exec still shares the descriptor.
func (l flock) Close() error {
	return errors.Join(syscall.Flock(int(l.dir.Fd()), syscall.LOCK_UN), l.dir.Close())
}
