//go:build unix && !linux

package handle

import "golang.org/x/sys/unix"

// hungUp relies on the descriptor being non-blocking, as Go's sockets are.
func hungUp(fd uintptr) bool {
	n, _, err := unix.Recvfrom(int(fd), make([]byte, 1), unix.MSG_PEEK)
	return n <= 0 && err != unix.EAGAIN && err != unix.EINTR
}
