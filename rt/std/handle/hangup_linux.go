package handle

import "golang.org/x/sys/unix"

// hungUp sees the peer's close also behind input that has not been read.
func hungUp(fd uintptr) bool {
	return poll(0, unix.PollFd{Fd: int32(fd), Events: unix.POLLRDHUP})
}
