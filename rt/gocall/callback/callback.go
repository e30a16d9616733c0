// Package callback lets Go call a program's functions, at any time and from any
// goroutine.
//
// A function shares objects with the task that gave it to Go, and with that task's
// requests. So all of them run one at a time: each holds their baton, and lets go of
// it while it waits or is in a Go call that might lead back.
//
// Called on the goroutine of such a call, a function is part of it. It has the
// caller's task and transaction, and its trap unwinds through Go to the caller.
// Called on any other, it is a guest: a task of its own, whose trap ends only that.
package callback

import (
	"sync/atomic"

	"wo/rt"
)

// maxNesting is how many calls from Go may pile up on one goroutine. The program's
// own count of depth does not pass through Go.
const maxNesting = 1000

// A Func is a function of the program that Go holds.
type Func struct {
	giver      *rt.Task
	baton      *baton
	usesTables bool
	at         rt.Site
}

// Give comes before t hands a function to Go.
func Give(t *rt.Task, usesTables bool, at rt.Site) *Func {
	b, isShared := t.Baton().(*baton)
	if !isShared {
		b = newBaton(t)
	}
	return &Func{t, b, usesTables, at}
}

// Run runs body, which calls the function and converts what goes in and out. If Go
// takes an error from the function, a trap is stored in failure.
func (fn *Func) Run(failure *error, body func(*rt.Task)) {
	switch call := fn.baton.callOn(currentGoroutine()); {
	case call == nil:
		fn.runAsGuest(failure, body)
	case failure == nil:
		fn.runWithin(call, body)
	default:
		if trap := rt.Intercept(func() { fn.runWithin(call, body) }); trap != nil {
			*failure = trap
		}
	}
}

func (fn *Func) runWithin(call *Call, body func(*rt.Task)) {
	if call.depth >= maxNesting {
		panic(&rt.Trap{Code: rt.Stack, Msg: "calls from Go nest too deeply (1000 levels)", At: fn.at})
	}
	t := call.task
	call.busy = true
	defer func() { call.busy = false }()
	if call.waits {
		t.Enter()
		defer t.Leave()
	} else {
		fn.baton.Take(t)
		defer fn.baton.Yield(t)
	}
	body(t)
	if fn.usesTables {
		t.Outward(fn.at) // Go may tell the world what it gets
	}
}

func (fn *Func) runAsGuest(failure *error, body func(*rt.Task)) {
	t := fn.giver.NewRequest()
	g := fn.baton.admit(t, fn.usesTables)
	defer fn.baton.dismiss(t)
	defer t.Spare(false)
	trap, cutOff := t.Guard(func() {
		t.Enter()
		defer t.Leave()
		if t.Outward(fn.at); t.Session != nil {
			t.Session.ObserveAll() // the objects that it shares may tell of any commit
		}
		body(t)
		t.Outward(fn.at)
	})
	if g.stalled {
		trap = &rt.Trap{Code: rt.DB, Msg: "a function that Go called needs the tables, and a transaction that waits in Go has them", At: fn.at}
	}
	switch {
	case trap != nil && failure != nil:
		*failure = trap
	case trap != nil:
		t.Log("wo: a function that Go called has failed: " + trap.Report())
		fn.baton.fail(fn, trap)
	case cutOff && failure != nil:
		*failure = rt.ErrCutOff
	}
}

// A Call is a task's stay in Go.
type Call struct {
	task  *rt.Task
	at    rt.Site
	baton *baton // nil if Go has no function that shares objects with the task

	goroutine goroutine
	outer     *Call // the one below it on its goroutine
	depth     int
	waits     bool // it takes a context, so the task has given up its turn
	busy      bool // the program is running above it

	block   *block                  // the transaction that it holds up, if it is the outermost to
	failure atomic.Pointer[rt.Trap] // of a guest that was given to it
}

// Begin comes before a call of Go that may call the program, or wait for it.
func Begin(t *rt.Task, at rt.Site) *Call {
	b, _ := t.Baton().(*baton)
	if b == nil && !t.HoldsStore() {
		return nil
	}
	call := &Call{task: t, at: at, baton: b}
	call.block = openBlock(t, b)
	if b != nil {
		call.waits = !b.isHeldBy(t)
		b.push(call)
		b.Yield(t)
	}
	return call
}

// End, when deferred, takes the task back. It traps if a function that the call was
// given has failed where Go could not be told, since Go went on without its result.
func (call *Call) End() {
	if call == nil {
		return
	}
	defer call.block.close()
	if b := call.baton; b != nil {
		if b.pop(call); !call.waits {
			b.Take(call.task)
		}
	}
	if trap := call.failure.Load(); trap != nil {
		panic(trap)
	}
}
