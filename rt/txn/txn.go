// Package txn is the transaction block.
//
//   - Atomic: a block's writes are one commit, made with one write and one sync.
//     After a trap or a crash, all of them are there or none is.
//   - Serializable: a block has the store to itself, so it is never retried.
//   - Durable: Commit returns once the commit is on disk, and traps if it cannot
//     be. Other tasks may see it sooner, but cannot tell the world of it.
//
// Within a step, a migration or a transaction fn a block is a savepoint: an abort undoes its
// own writes, and the rest stand or fall with the commit around it. The body of a
// transaction fn is a savepoint in whatever is open.
package txn

import (
	"wo/rt"
	"wo/rt/db"
)

// Run runs body as a block. Whatever unwinds through it aborts the block first.
func Run(t *rt.Task, body func(), begin, end rt.Site) {
	Begin(t, begin)
	complete(t, body, end)
}

func complete(t *rt.Task, body func(), end rt.Site) {
	defer func() {
		if failure := recover(); failure != nil {
			Abort(t)
			panic(failure)
		}
	}()
	body()
	t.Poll(end) // the block may have held up writers
	Commit(t, end)
}

// Begin opens a block, once no other task has one open.
func Begin(t *rt.Task, at rt.Site) {
	if n := len(t.Nesting); n > 0 && t.Nesting[n-1] {
		panic(&rt.Trap{Code: rt.DB, Msg: "nested transaction", At: at})
	}
	open(t, true)
}

// BeginFunc opens the body of a transaction fn.
func BeginFunc(t *rt.Task, _ rt.Site) { open(t, false) }

func open(t *rt.Task, isBlock bool) {
	t.BeginBlock()
	switch s, ok := t.Session.(*db.Session); {
	case !ok: // there is nothing to undo, but the rules on nesting and waiting hold
	case s.InStep() || s.HoldsStore():
		s.Save()
	default:
		s.Acquire()
	}
	t.Nesting = append(t.Nesting, isBlock)
}

// leave ends the innermost level, and returns the session if there are tables.
func leave(t *rt.Task) (s *db.Session, hasTables bool) {
	t.Nesting = t.Nesting[:len(t.Nesting)-1]
	s, hasTables = t.Session.(*db.Session)
	return s, hasTables
}

// Commit closes the block and waits for the disk. If it traps, the block is
// closed and undone.
func Commit(t *rt.Task, at rt.Site) {
	s, ok := leave(t)
	if !ok {
		return
	}
	if s.Savepoints() > 0 {
		s.Keep()
		return
	}
	commit, ok := s.Stage()
	if !ok {
		s.Undo()
		s.Release()
		panic(s.Refusal(at))
	}
	s.Release() // before the sync, so that other tasks' commits can share it
	if commit != 0 {
		t.Wait(func() { ok = s.Await(commit) })
	}
	if !ok {
		panic(s.Failure(at))
	}
}

// Abort undoes the open block, if there is one. Nothing of it reaches the log.
func Abort(t *rt.Task) {
	if len(t.Nesting) == 0 {
		return
	}
	switch s, ok := leave(t); {
	case !ok:
	case s.Savepoints() > 0:
		s.Restore()
	default:
		s.Undo()
		s.Release()
	}
}
