package vfs

import (
	"errors"
	"io"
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

// SyncDir does nothing: NTFS journals changes to names, in order.
func (OS) SyncDir(string) error { return nil }

// Lock holds a file in dir open without sharing it.
func (OS) Lock(dir string) (io.Closer, error) {
	path := filepath.Join(dir, "lock")
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, errSharingViolation) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}
