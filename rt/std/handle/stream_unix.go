//go:build unix

package handle

import (
	"cmp"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"wo/rt"
)

// NewStream returns the stream of conn.
func NewStream(conn Conn) Stream {
	// A listener has a descriptor too, but Go does not lend it for reading.
	system, ok := conn.(syscall.Conn)
	_, isSocket := conn.(interface{ CloseWrite() error })
	file, isFile := conn.(*os.File)
	if !ok || !isSocket && !isFile {
		return opaque{conn}
	}
	if isFile && !pollable(file) {
		return newBlocking(file)
	}
	raw, err := system.SyscallConn()
	if err != nil {
		return opaque{conn}
	}
	return &polled{conn, raw, isFile && isDevice(file)}
}

func pollable(file *os.File) bool {
	var flags int
	Control(file, func(fd uintptr) (err error) {
		flags, err = unix.FcntlInt(fd, unix.F_GETFL, 0)
		return err
	})
	return flags&unix.O_NONBLOCK != 0 && file.SetDeadline(time.Time{}) == nil
}

func isDevice(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// polled is the Stream of a non-blocking descriptor in Go's poller. A read holds
// no buffer while it waits, so idle connections are cheap.
type polled struct {
	Conn
	raw    syscall.RawConn
	device bool
}

func (s *polled) Read(limit int, wait bool) (data string, err error) {
	waitErr := s.raw.Read(func(fd uintptr) bool {
		data, err = readOnce(fd, limit, s.device)
		return !wait || err != ErrWouldWait
	})
	return data, cmp.Or(waitErr, err)
}

func (s *polled) Write(data string, wait bool) (written int, err error) {
	waitErr := s.raw.Write(func(fd uintptr) bool {
		for err = nil; written < len(data) && err == nil; {
			var n int
			n, err = writeOnce(fd, data[written:])
			written += n
		}
		return !wait || err != ErrWouldWait
	})
	return written, cmp.Or(waitErr, err)
}

func readOnce(fd uintptr, limit int, device bool) (string, error) {
	data, err := readWith(limit, func(buf []byte) (int, error) {
		return transfer(syscall.Read, fd, buf)
	})
	// A terminal whose other side has gone reports EIO.
	if data == "" && (err == nil || device && err == syscall.EIO) {
		return "", io.EOF
	}
	return data, err
}

func writeOnce(fd uintptr, data string) (int, error) {
	return transfer(syscall.Write, fd, rt.View(data[:min(len(data), 1<<30)]))
}

func transfer(call func(int, []byte) (int, error), fd uintptr, buf []byte) (int, error) {
	for {
		switch n, err := call(int(fd), buf); err {
		case syscall.EINTR:
		case syscall.EAGAIN:
			return 0, ErrWouldWait
		default:
			return max(n, 0), err
		}
	}
}

// ready reports whether an operation on conn would end at once, if only by failing.
func ready(conn Conn, dir Direction) (ok bool) {
	err := Control(conn, func(fd uintptr) error {
		ok = poll(0, pollRequest(fd, dir))
		return nil
	})
	return ok || err == syscall.EBADF
}

func pollRequest(fd uintptr, dir Direction) unix.PollFd {
	return unix.PollFd{Fd: int32(fd), Events: [...]int16{Input: unix.POLLIN, Output: unix.POLLOUT}[dir]}
}

// poll waits up to ms for any of requests, and reports whether the first is ready.
func poll(ms int, requests ...unix.PollFd) bool {
	for {
		if _, err := unix.Poll(requests, ms); err != syscall.EINTR || ms != 0 {
			return requests[0].Revents != 0
		}
	}
}
