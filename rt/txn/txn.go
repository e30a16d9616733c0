// Package txn is the transaction block.
//
//   - Atomic: a block's writes are one commit, made with one write and one sync.
//     After a trap or a crash, all of them are there or none is.
//   - Serializable: a block has the store to itself, so it is never retried.
//   - Durable: Commit returns once the commit is on disk, and traps if it cannot
//     be. Other tasks may see it sooner, but cannot tell the world of it.
//
// Within a migration a block is a savepoint: an abort undoes its own writes, and
// the rest stand or fall with the start's commit.
package txn

import (
	"wo/rt"
	"wo/rt/db"
)

// Run runs body as a block. Whatever unwinds through it aborts the block first.
func Run(t *rt.Task, body func(), begin, end rt.Site) {
	Begin(t, begin)
	defer func() {
		if failure := recover(); failure != nil {
			Abort(t)
			panic(failure)
		}
	}()
	body()
	Commit(t, end)
}

// Begin opens a block, once no other task has one open.
func Begin(t *rt.Task, at rt.Site) {
	switch s, ok := t.Session.(*db.Session); {
	case ok && s.Encloses() && s.Savepoints() == 0:
		s.Save()
	case t.InTransaction():
		panic(&rt.Trap{Code: rt.DB, Msg: "nested transaction", At: at})
	case ok:
		s.Acquire()
	default:
		t.Session = tableless{}
	}
}

// Commit closes the block and waits for the disk. If it traps, the block is
// closed and undone.
func Commit(t *rt.Task, at rt.Site) {
	s, ok := t.Session.(*db.Session)
	if !ok {
		t.Session = nil
		return
	}
	if s.Savepoints() > 0 {
		s.Keep()
		return
	}
	commit, ok := s.Stage()
	if !ok {
		Abort(t)
		panic(db.CommitFailed(at))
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
	switch s, ok := t.Session.(*db.Session); {
	case !ok:
		t.Session = nil
	case s.Savepoints() > 0:
		s.Restore()
	case s.InTransaction() && !s.Encloses():
		s.Undo()
		s.Release()
	}
}
