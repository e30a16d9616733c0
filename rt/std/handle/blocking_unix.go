//go:build unix

package handle

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// blocking is the Stream of a descriptor that other processes share, such as
// stdin, and that we therefore must not make non-blocking. It is used only once
// poll says that it is ready.
type blocking struct {
	file   *os.File
	device bool
	chunk  int // the most to write at once

	mu        sync.Mutex
	closed    bool
	deadlines [2]time.Time
	wakers    [2]*os.File // closing one wakes the poll under way in that direction
}

func newBlocking(file *os.File) *blocking {
	s := &blocking{file: file, device: isDevice(file), chunk: safeWrite}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		s.chunk = 1 << 30
	}
	return s
}

func (s *blocking) Read(limit int, wait bool) (data string, err error) {
	err = s.whenReady(Input, wait, func(fd uintptr) (err error) {
		data, err = readOnce(fd, limit, s.device)
		return err
	})
	return data, err
}

func (s *blocking) Write(data string, wait bool) (written int, err error) {
	for written < len(data) && err == nil {
		err = s.whenReady(Output, wait, func(fd uintptr) error {
			n, err := writeOnce(fd, data[written:min(written+s.chunk, len(data))])
			written += n
			return err
		})
	}
	return written, err
}

func (s *blocking) whenReady(dir Direction, wait bool, op func(fd uintptr) error) error {
	return Control(s.file, func(fd uintptr) error {
		for {
			if s.isClosed() {
				return os.ErrClosed
			}
			err := ErrWouldWait
			if poll(0, pollRequest(fd, dir)) {
				err = op(fd)
			}
			if err != ErrWouldWait || !wait {
				return err
			}
			if err := s.sleep(fd, dir); err != nil {
				return err
			}
		}
	})
}

func (s *blocking) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

// sleep waits until fd is ready or the deadline has passed or changed.
func (s *blocking) sleep(fd uintptr, dir Direction) error {
	woken, waker, err := os.Pipe()
	if err != nil {
		return err
	}
	defer woken.Close()
	defer waker.Close()
	s.mu.Lock()
	deadline := s.deadlines[dir]
	s.wakers[dir] = waker
	s.mu.Unlock()

	ms := -1
	if !deadline.IsZero() {
		left := time.Until(deadline)
		if left <= 0 {
			return os.ErrDeadlineExceeded
		}
		ms = int(min(left, time.Hour).Milliseconds()) + 1
	}
	poll(ms, pollRequest(fd, dir), pollRequest(woken.Fd(), Input))
	return nil
}

func (s *blocking) SetReadDeadline(deadline time.Time) error  { return s.setDeadline(Input, deadline) }
func (s *blocking) SetWriteDeadline(deadline time.Time) error { return s.setDeadline(Output, deadline) }

func (s *blocking) setDeadline(dir Direction, deadline time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deadlines[dir] = deadline
	if waker := s.wakers[dir]; waker != nil {
		s.wakers[dir] = nil
		waker.Close()
	}
	return nil
}

func (s *blocking) Close() error {
	s.interrupt()
	return s.file.Close()
}

func (s *blocking) interrupt() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.setDeadline(Input, LongAgo())
	s.setDeadline(Output, LongAgo())
}

// standard is the Stream of stdin, stdout or stderr.
type standard struct{ *blocking }

func standardStream(file *os.File) Stream { return standard{newBlocking(file)} }

// Close puts the null device in the stream's place, or else the next file to be
// opened would get its number, and with it our output.
func (s standard) Close() error {
	s.interrupt()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	return Control(s.file, func(fd uintptr) error { return unix.Dup2(int(null.Fd()), int(fd)) })
}
