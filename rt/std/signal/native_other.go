//go:build !unix

package signal

import "syscall"

// native knows the one signal that can be sent here. None can be received.
func native(number int64) (syscall.Signal, bool) {
	return syscall.SIGKILL, number == int64(syscall.SIGKILL)
}
