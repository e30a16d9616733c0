//go:build unix

package fs

import (
	"os"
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
