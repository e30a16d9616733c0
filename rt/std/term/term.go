// Package term is the standard module term.
package term

import (
	"slices"
	"sync"

	"golang.org/x/term"

	"wo/rt"
	"wo/rt/std/handle"
	"wo/rt/std/syserr"
)

// modes holds what a program's raw terminals were like before.
type modes struct {
	mu    sync.Mutex
	saved []savedMode // oldest first
}

type savedMode struct {
	terminal *handle.Handle
	state    *term.State
	owner    *rt.Task
}

// Raw is term.raw.
func Raw(t *rt.Task, id int64, at rt.Site) {
	t.Outward(at)
	h, m := handle.Get(t, id, at), rt.State[modes](t.Process)
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.ContainsFunc(m.saved, savedFor(h)) {
		panic(syserr.Trap("term.raw: fd is already raw", at))
	}
	saved := savedMode{terminal: h, owner: t.Owner()}
	syserr.Check(handle.Control(h.Conn, func(fd uintptr) (err error) {
		saved.state, err = term.MakeRaw(int(fd))
		return err
	}), at)
	m.saved = append(m.saved, saved)
	h.BeforeClose(func() { m.restore(savedFor(h)) }) // the last chance
}

// Restore is term.restore.
func Restore(t *rt.Task, id int64, at rt.Site) {
	t.Outward(at)
	found, err := rt.State[modes](t.Process).restore(savedFor(handle.Find(t, id)))
	if !found {
		panic(syserr.Trap("term.restore: fd was never made raw", at))
	}
	syserr.Check(err, at)
}

// Release restores the terminals of an actor that has died, or of the whole program.
func (m *modes) Release(owner *rt.Task) {
	m.restore(func(saved savedMode) bool { return owner == nil || saved.owner == owner })
}

func savedFor(h *handle.Handle) func(savedMode) bool {
	return func(saved savedMode) bool { return saved.terminal == h }
}

// restore puts back the chosen modes. It goes newest first, because several
// handles may be one terminal.
func (m *modes) restore(chosen func(savedMode) bool) (found bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, saved := range slices.Backward(m.saved) {
		if chosen(saved) {
			found = true
			err = handle.Control(saved.terminal.Conn, func(fd uintptr) error { return term.Restore(int(fd), saved.state) })
		}
	}
	m.saved = slices.DeleteFunc(m.saved, chosen)
	return found, err
}

// Size is term.size.
func Size(t *rt.Task, id int64) *rt.TermSize {
	h := handle.Find(t, id)
	var cols, rows int
	if h == nil || handle.Control(h.Conn, func(fd uintptr) (err error) {
		cols, rows, err = term.GetSize(int(fd))
		return err
	}) != nil {
		return nil
	}
	return &rt.TermSize{Cols: int64(cols), Rows: int64(rows)}
}
