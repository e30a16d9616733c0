package vfs

import (
	"os"
	"syscall"
)

// Sync leaves out the file's timestamps, which would cost a journal write each time.
func (f osFile) Sync() error {
	for {
		switch err := syscall.Fdatasync(int(f.Fd())); err {
		case nil:
			return nil
		case syscall.EINTR:
		default:
			return &os.PathError{Op: "sync", Path: f.Name(), Err: err}
		}
	}
}
