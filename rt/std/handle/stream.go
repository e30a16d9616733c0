package handle

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"wo/rt"
)

// A Stream is a [Conn] that can also be used without waiting, when it gives
// [ErrWouldWait] instead.
type Stream interface {
	// Read returns 1 to limit bytes, or an error, which is io.EOF at the end.
	Read(limit int, wait bool) (string, error)
	// Write returns how much of data it wrote, and an error unless that is all.
	Write(data string, wait bool) (int, error)
	Deadlines
	io.Closer
}

// ErrWouldWait is the error of an operation that was told not to wait.
var ErrWouldWait = errors.New("the operation would wait")

// A Layer is a [Conn], such as TLS, that runs over another.
type Layer interface {
	Conn
	Lower() Conn
}

// bufferSize is the most that one read returns.
const bufferSize = 64 << 10

// safeWrite is how much a descriptor that is ready for output takes without waiting.
const safeWrite = 4096

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// readWith lends read a buffer, and returns a copy of what it put there.
func readWith(limit int, read func([]byte) (int, error)) (string, error) {
	buf := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buf)
	n, err := read(buf[:min(limit, bufferSize)])
	if n > 0 {
		return string(buf[:n]), nil
	}
	return "", err
}

// opaque is the Stream of a Conn whose descriptor we can watch but not use.
type opaque struct{ Conn }

func (s opaque) Read(limit int, wait bool) (data string, err error) {
	read := func() error {
		data, err = readWith(limit, s.Conn.Read)
		return err
	}
	if wait {
		read()
	} else {
		err = attempt(s.Conn, Input, read)
	}
	return data, err
}

func (s opaque) Write(data string, wait bool) (written int, err error) {
	if wait {
		return s.Conn.Write(rt.View(data))
	}
	// No deadline here: TLS does not survive a write that times out.
	for written < len(data) && err == nil {
		if !ready(s.Conn, Output) {
			return written, ErrWouldWait
		}
		var n int
		n, err = s.Conn.Write(rt.View(data[written:min(written+safeWrite, len(data))]))
		written += n
	}
	return written, err
}

func (s opaque) Close() error {
	if layer, ok := s.Conn.(Layer); ok && !ready(layer, Output) {
		return layer.Lower().Close() // its goodbye would wait for the other end to read
	}
	return s.Conn.Close()
}

// patience is how long an attempt may take on a descriptor that seemed ready.
const patience = 20 * time.Millisecond

// attempt runs op so that it does not wait. Even if the descriptor has nothing,
// op gets to look in any buffer of its own.
func attempt(conn Conn, dir Direction, op func() error) error {
	deadline := LongAgo()
	if ready(conn, dir) {
		deadline = time.Now().Add(patience)
	}
	setDeadline(conn, dir, deadline)
	defer setDeadline(conn, dir, time.Time{})
	if err := op(); !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return ErrWouldWait
}

// HungUp reports whether either end has closed conn, even if nobody has read that yet.
func HungUp(conn Conn) (closed bool) {
	err := Control(conn, func(fd uintptr) error {
		closed = hungUp(fd)
		return nil
	})
	return closed || err == syscall.EBADF
}

// Control calls f with the file descriptor under conn.
func Control(conn Conn, f func(fd uintptr) error) error {
	if layer, ok := conn.(Layer); ok {
		return Control(layer.Lower(), f)
	}
	system, ok := conn.(syscall.Conn)
	if !ok {
		return syscall.EINVAL
	}
	raw, err := system.SyscallConn()
	if err != nil {
		return err
	}
	if raw.Control(func(fd uintptr) { err = f(fd) }) != nil {
		return syscall.EBADF
	}
	return err
}
