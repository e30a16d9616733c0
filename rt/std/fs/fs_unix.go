//go:build unix

package fs

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

func inode(info os.FileInfo) int64 { return int64(info.Sys().(*syscall.Stat_t).Ino) }

// copyAccess gives file the owner and mode of old, as far as we are allowed to.
func copyAccess(file *os.File, old os.FileInfo) {
	stat := old.Sys().(*syscall.Stat_t)
	file.Chown(-1, int(stat.Gid))
	file.Chown(int(stat.Uid), -1)
	file.Chmod(old.Mode().Perm())
}

// syncDirectory makes a rename in dir durable, as far as the system lets us ask.
func syncDirectory(dir string) error {
	file, err := os.Open(dir)
	if errors.Is(err, os.ErrPermission) { // a drop box
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// isDescriptor reports whether path names one of our open files, as /dev/fd/1 does.
func isDescriptor(path string) bool {
	dir, name := filepath.Split(path)
	if _, err := strconv.ParseUint(name, 10, 31); err != nil {
		return false
	}
	ours, ourErr := filepath.EvalSymlinks("/dev/fd")
	dir, err := filepath.EvalSymlinks(dir)
	return cmp.Or(ourErr, err) == nil && dir == ours
}

// writeToDescriptor goes on where the last write to it ended. Opening path would
// give a file a second position, and is refused for a socket.
func writeToDescriptor(path string, data io.Reader) error {
	number, _ := strconv.Atoi(filepath.Base(path))
	syscall.ForkLock.RLock()
	copied, err := syscall.Dup(number)
	syscall.CloseOnExec(copied)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(copied), path)
	_, err = io.Copy(file, data)
	return cmp.Or(err, file.Close())
}
