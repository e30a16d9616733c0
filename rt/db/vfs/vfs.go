// Package vfs is the narrow interface through which the store touches files, so
// that tests can put a failing or crashing disk behind it.
package vfs

import (
	"errors"
	"io"
	"os"
)

// An FS is a file system. A new or changed name survives a power cut only after
// SyncDir, and a file's contents only after Sync.
type FS interface {
	Mkdir(path string) error
	List(dir string) ([]string, error)
	SyncDir(dir string) error
	// Lock claims dir until the result is closed or the process ends.
	Lock(dir string) (io.Closer, error)

	Open(path string, mode Mode) (File, error)
	Rename(from, to string) error
	Remove(path string) error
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

// OS is the real file system. What it creates only the owner can read.
type OS struct{}

// Mkdir creates a directory whose parent exists.
func (OS) Mkdir(path string) error { return os.Mkdir(path, 0o700) }

// List returns the names in dir, sorted.
func (OS) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// Open opens a file.
func (OS) Open(path string, mode Mode) (File, error) {
	f, err := os.OpenFile(path, int(mode), 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{f}, nil
}

// Rename moves a file, replacing any at to.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove deletes a file or an empty directory.
func (OS) Remove(path string) error { return os.Remove(path) }

type osFile struct{ *os.File }

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
