package handle

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"wo/rt"
	"wo/rt/std/syserr"
)

// A Handle is an open [Conn] that any task may use.
type Handle struct {
	Conn Conn

	stream Stream
	unread string // guarded by the input gate
	sides  [2]side

	closed      atomic.Bool
	beforeClose atomic.Pointer[func()]
}

// A side is one direction of a handle.
type side struct {
	gate chan struct{} // a Conn has one deadline each way, so tasks pass one at a time

	mu     sync.Mutex
	waiter context.Context // that of the task that is blocked; else nil, or one never cancelled
}

// A Direction is one of the two ways that data flows.
type Direction uint8

// The directions. Accepting is input.
const (
	Input Direction = iota
	Output
)

// The ways in which a wait ends early.
var (
	ErrDeadline = errors.New("the deadline passed")
	ErrStopped  = errors.New("a stop was requested")
)

// Check ends an operation without a deadline: it cuts the task off if the wait
// was stopped, and traps on any other error.
func Check(err error, at rt.Site) {
	if err == ErrStopped {
		panic(rt.ErrCutOff)
	}
	syserr.Check(err, at)
}

// InTime ends an operation with a deadline: it reports false if the wait ended
// early, and traps on any other error.
func InTime(err error, at rt.Site) bool {
	if err == ErrDeadline || err == ErrStopped {
		return false
	}
	syserr.Check(err, at)
	return true
}

func newHandle(conn Conn, stream Stream) *Handle {
	return &Handle{Conn: conn, stream: stream, sides: [2]side{{gate: make(chan struct{}, 1)}, {gate: make(chan struct{}, 1)}}}
}

// BeforeClose sets the function that runs just before h is closed.
func (h *Handle) BeforeClose(f func()) { h.beforeClose.Store(&f) }

func (h *Handle) close() {
	if f := h.beforeClose.Load(); f != nil {
		(*f)()
	}
	h.closed.Store(true)
	h.stream.Close()
}

// Unread gives back what somebody has read ahead from the Conn, before any task reads h.
func (h *Handle) Unread(data string) { h.unread = data }

// Read returns 1 to limit bytes, or none at the end of input. Here and below, ms
// is the time allowed, if it is positive.
func (h *Handle) Read(t *rt.Task, limit, ms int64) (data string, err error) {
	if limit <= 0 {
		return "", nil
	}
	size := int(min(limit, bufferSize))
	err = h.do(t, Input, ms, func(wait bool) (err error) {
		if n := min(size, len(h.unread)); n > 0 {
			data, h.unread = h.unread[:n], h.unread[n:]
			return nil
		}
		if data, err = h.stream.Read(size, wait); err == io.EOF {
			return nil
		}
		return err
	})
	return data, err
}

// Write writes all of data.
func (h *Handle) Write(t *rt.Task, data string, ms int64) error {
	return h.do(t, Output, ms, func(wait bool) error {
		n, err := h.stream.Write(data, wait)
		data = data[n:]
		return err
	})
}

// Await runs op, an operation on h.Conn that obeys the deadline for dir and has
// no effect if that passes.
func (h *Handle) Await(t *rt.Task, dir Direction, ms int64, op func() error) error {
	return h.do(t, dir, ms, func(wait bool) error {
		if wait {
			return op()
		}
		return attempt(h.Conn, dir, op)
	})
}

// do runs op to its end, which it reaches with or without waiting, as told.
func (h *Handle) do(t *rt.Task, dir Direction, ms int64, op func(wait bool) error) (err error) {
	t.Pause("") // whether or not it comes to a wait
	var deadline time.Time
	if ms > 0 {
		deadline = time.Now().Add(rt.Millis(ms))
	}
	gate, entered := h.sides[dir].gate, false
	select {
	case gate <- struct{}{}:
		entered = true
	default:
	}

	// A write seldom waits, and a request must keep its turn unless it does. For
	// other reads, trying first would mostly be a wasted system call.
	err = ErrWouldWait
	if entered && (dir == Output || t.Turn != nil) {
		if err = op(false); err != ErrWouldWait {
			<-gate
		}
	}
	if err == ErrWouldWait {
		t.Wait(func() {
			if !entered {
				if err = enter(t.Context(), gate, deadline); err != nil {
					return
				}
			}
			err = h.wait(t.Context(), dir, deadline, op)
			<-gate
		})
	}
	if err != nil && h.closed.Load() {
		return syscall.EBADF
	}
	return err
}

func enter(stop context.Context, gate chan<- struct{}, deadline time.Time) error {
	var expired <-chan time.Time
	if !deadline.IsZero() {
		expired = time.After(time.Until(deadline))
	}
	select {
	case gate <- struct{}{}:
		return nil
	case <-expired:
		return ErrDeadline
	case <-stop.Done():
		return ErrStopped
	}
}

func (h *Handle) wait(stop context.Context, dir Direction, deadline time.Time, op func(wait bool) error) error {
	if err := h.block(stop, dir, deadline, op); !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	// Go fails an operation that is past its deadline without trying it.
	switch err := op(false); {
	case err != ErrWouldWait:
		return err
	case stop.Err() != nil:
		return ErrStopped
	}
	return ErrDeadline
}

// block runs op until it ends or times out, and leaves no deadline behind.
func (h *Handle) block(stop context.Context, dir Direction, deadline time.Time, op func(wait bool) error) error {
	if !deadline.IsZero() {
		setDeadline(h.stream, dir, deadline)
	}
	h.sides[dir].setWaiter(stop)
	err := os.ErrDeadlineExceeded
	if stop.Err() == nil {
		err = op(true)
	}
	h.sides[dir].setWaiter(context.Background())
	if stop.Err() != nil || !deadline.IsZero() {
		setDeadline(h.stream, dir, time.Time{})
	}
	return err
}

func (s *side) setWaiter(waiter context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiter = waiter
}

// interrupt ends the wait in direction dir, if it is that of a task that must stop.
func (h *Handle) interrupt(dir Direction) {
	s := &h.sides[dir]
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiter != nil && s.waiter.Err() != nil {
		setDeadline(h.stream, dir, LongAgo())
	}
}

// LongAgo returns a deadline that has passed, and so ends a wait at once.
func LongAgo() time.Time { return time.Unix(1, 0) }

func setDeadline(d Deadlines, dir Direction, deadline time.Time) {
	if dir == Input {
		d.SetReadDeadline(deadline)
	} else {
		d.SetWriteDeadline(deadline)
	}
}
