// Package host runs a program as a package of another Go program, which keeps
// the process, its signals and its exit to itself.
//
// Each call is a task on the caller's goroutine, and runs as [rt.Steps], as a request does.
package host

import (
	"errors"
	"os"
	"sync"

	"wo/rt"
)

// ErrClosed is the error of a call after Close, or of one that Close cut off.
var ErrClosed = errors.New("the service is closed")

// A Host is one opened program.
type Host struct {
	main     *rt.Task // owns what the calls open
	describe func(*rt.Error) error
	turn     sync.Mutex

	mu     sync.RWMutex // orders the start of calls with Close
	closed bool
	calls  sync.WaitGroup
	close  func() error
}

// New returns a host on store, which may be nil. Its calls report a trap as the
// error that describe makes of it.
func New(store rt.Store, calls *rt.CallTable, describe func(*rt.Error) error) *Host {
	process := rt.NewProcess(store)
	process.NoSignals, process.Calls = true, calls
	if os.Getenv("WO_OPS") != "" {
		process.Report("WO_OPS is set, but a Go package serves nothing there: that is left to the program that it is part of")
	}
	if err := rt.CheckSettings(); err != nil {
		process.Report(err.Error()) // whether to start is for the Go program to decide
	}
	h := &Host{main: process.NewTask(), describe: describe}
	h.close = sync.OnceValue(h.shutDown)
	return h
}

// Close is a stop request. It waits for the calls under way and for the actors'
// mail, and then closes the store.
func (h *Host) Close() error { return h.close() }

func (h *Host) shutDown() error {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	process := h.main.Process
	process.RequestStop()
	h.calls.Wait()
	process.Drain()
	return process.Close()
}

// Turn returns the lock of the stateful requests of h's handlers.
func (h *Host) Turn() *sync.Mutex { return &h.turn }

// While runs work and holds Close up meanwhile, or reports false if h is closed.
func (h *Host) While(work func()) bool {
	if !h.admit() {
		return false
	}
	defer h.calls.Done()
	work()
	return true
}

func (h *Host) admit() bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if !h.closed {
		h.calls.Add(1)
	}
	return !h.closed
}

// A Mode says whether a call may write to tables.
type Mode bool

// The modes.
const (
	Reads  Mode = false
	Writes Mode = true
)

// Do runs body as a task. It returns once all that the task wrote or saw is on disk.
func Do(h *Host, mode Mode, at rt.Site, body func(*rt.Task)) error {
	err := ErrClosed
	h.While(func() { err = h.run(mode, at, body) })
	return err
}

func (h *Host) run(mode Mode, at rt.Site, body func(*rt.Task)) error {
	task := h.main.NewCall()
	defer task.Spare(false)
	err := h.guard(task, func() {
		task.Enter()
		defer task.Leave()
		steps := rt.Steps{Writes: mode == Writes, Name: func() string { return string(at) }}
		steps.Run(task, at, func() { body(task) })
	})
	if lost := h.guard(task, func() { task.Outward(at) }); lost != nil {
		return lost
	}
	return err
}

// Call is [Do] for a body with a result.
func Call[T any](h *Host, mode Mode, at rt.Site, body func(*rt.Task) T) (T, error) {
	var result, none T
	if err := Do(h, mode, at, func(task *rt.Task) { result = body(task) }); err != nil {
		return none, err
	}
	return result, nil
}

func (h *Host) guard(task *rt.Task, body func()) error {
	switch trap, cutOff := task.Guard(body); {
	case cutOff:
		return ErrClosed
	case trap != nil:
		return h.describe(trap.Record())
	}
	return nil
}
