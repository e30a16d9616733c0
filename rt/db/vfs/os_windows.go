package vfs

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

const (
	errSharingViolation syscall.Errno = 32
	errHandleDiskFull   syscall.Errno = 39
	errDiskFull         syscall.Errno = 112
)

var fullErrors = [...]syscall.Errno{errHandleDiskFull, errDiskFull}

// Sync does nothing: NTFS journals changes to names, in order.
func (*osDir) Sync() error { return nil }

// Lock holds a file open without sharing it, which also keeps the directory in its place.
func (d *osDir) Lock() error {
	path := filepath.Join(d.Name(), "lock")
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, errSharingViolation) {
		return ErrLocked
	} else if err != nil {
		return &os.PathError{Op: "lock", Path: path, Err: err}
	}
	d.lock = os.NewFile(uintptr(handle), path)
	return nil
}
