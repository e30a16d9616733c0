// Package vfs is the narrow interface through which the store touches files, so
// that tests can put a failing or crashing disk behind it.
package vfs

import (
	"errors"
	"io"
	"os"
)

// An FS is a file system.
type FS interface {
	Mkdir(path string) error
	// Remove deletes a directory, if it is empty.
	Remove(path string) error
	OpenDir(path string) (Dir, error)
}

// A Dir is an open directory, and stays the same one wherever it is moved. A new
// or changed name survives a power cut only after Sync, and a file's contents only
// after the file's own Sync.
type Dir interface {
	io.Closer
	// List returns the names in the directory, in no order.
	List() ([]string, error)
	Sync() error
	// Lock claims the directory until it is closed or the process ends.
	Lock() error
	// Watch calls look more than twice a second, until stop returns.
	Watch(look func()) (stop func())

	Open(name string, mode Mode) (File, error)
	// Rename replaces any file at to.
	Rename(from, to string) error
	Remove(name string) error
}

// A Mode says how a file is opened.
type Mode int

// The modes.
const (
	Read   = Mode(os.O_RDONLY)
	Update = Mode(os.O_RDWR)
	Create = Mode(os.O_RDWR | os.O_CREATE | os.O_TRUNC)
)

// A File is an open file. Its methods may be called concurrently.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	Sync() error
	// Named reports whether the name that it was opened by still leads to it.
	Named() (bool, error)
}

// ErrLocked is what Lock returns for a directory that is already claimed.
var ErrLocked = errors.New("locked")

// IsFull reports whether err is for lack of space.
func IsFull(err error) bool {
	for _, full := range fullErrors {
		if errors.Is(err, full) {
			return true
		}
	}
	return false
}
