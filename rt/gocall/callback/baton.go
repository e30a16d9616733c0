package callback

import (
	"sync"
	"sync/atomic"
	"time"

	"wo/rt"
)

// A baton is an [rt.Baton].
type baton struct {
	lock   sync.Mutex
	holder atomic.Pointer[rt.Task]
	blocks *blocks

	mu     sync.Mutex
	calls  map[goroutine]*Call // the innermost on each
	guests map[*rt.Task]*guest
}

// A guest is a task that Go has started.
type guest struct {
	usesTables bool
	stalled    bool // it was cut off, for want of the tables
}

// giveUp cuts g off. A trap would let its catch arms run without the baton.
func (g *guest) giveUp() {
	g.stalled = true
	panic(rt.ErrCutOff)
}

// newBaton gives t and those that share its objects a baton, which t holds.
func newBaton(t *rt.Task) *baton {
	b := &baton{blocks: rt.State[blocks](t.Process), calls: map[goroutine]*Call{}, guests: map[*rt.Task]*guest{}}
	b.Take(t)
	t.SetBaton(b)
	return b
}

// Take implements [rt.Baton].
func (b *baton) Take(t *rt.Task) {
	for b.acquire(t); ; b.acquire(t) {
		open := b.blocks.open.Load()
		if open == nil || open.task == t {
			break
		}
		g := b.guestOf(t)
		if g == nil && open.baton != b || g != nil && !g.usesTables {
			break
		}
		b.lock.Unlock()
		open.await(g)
	}
	b.holder.Store(t)
}

// acquire locks b. While another actor's block is in Go, the holder may be waiting
// for the tables and that block for this very guest, which so must be able to give up.
func (b *baton) acquire(t *rt.Task) {
	if open := b.blocks.open.Load(); open != nil && open.baton != b {
		g, start := b.guestOf(t), time.Now()
		for ; g != nil && b.blocks.open.Load() == open; time.Sleep(time.Millisecond) {
			if b.lock.TryLock() {
				return
			} else if time.Since(start) > patience {
				g.giveUp()
			}
		}
	}
	b.lock.Lock()
}

// Yield implements [rt.Baton].
func (b *baton) Yield(t *rt.Task) {
	if b.holder.CompareAndSwap(t, nil) {
		b.lock.Unlock()
	}
}

func (b *baton) isHeldBy(t *rt.Task) bool { return b.holder.Load() == t }

func (b *baton) push(call *Call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	call.goroutine = currentGoroutine()
	if call.outer = b.calls[call.goroutine]; call.outer != nil {
		call.depth = call.outer.depth + 1
	}
	b.calls[call.goroutine] = call
}

func (b *baton) pop(call *Call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.calls[call.goroutine] = call.outer; call.outer == nil {
		delete(b.calls, call.goroutine)
	}
}

// callOn returns the call that is running on g, if any. One that is busy has lent
// its goroutine to another actor.
func (b *baton) callOn(g goroutine) *Call {
	b.mu.Lock()
	defer b.mu.Unlock()
	if call := b.calls[g]; call != nil && !call.busy {
		return call
	}
	return nil
}

// fail leaves trap with the call that fn was given to, if that is still running.
func (b *baton) fail(fn *Func, trap *rt.Trap) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, call := range b.calls {
		for ; call != nil; call = call.outer {
			if call.task == fn.giver && call.at == fn.at {
				call.failure.CompareAndSwap(nil, trap)
				return
			}
		}
	}
}

func (b *baton) admit(t *rt.Task, usesTables bool) *guest {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.guests[t] = &guest{usesTables: usesTables}
	return b.guests[t]
}

func (b *baton) dismiss(t *rt.Task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.guests, t)
}

func (b *baton) guestOf(t *rt.Task) *guest {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.guests[t]
}

// A block is a transaction whose task is in Go. Whoever took its baton meanwhile,
// and then waited for the tables, would keep it from ever going on.
type block struct {
	task  *rt.Task
	baton *baton
	among *blocks
	since time.Time
	over  chan struct{}
}

// blocks is the state of a process, in which one task at a time has the tables.
type blocks struct{ open atomic.Pointer[block] }

// patience is how long a block may stay in Go before the guests that wait for it
// give up. Nothing tells whether it is slow, or is itself waiting for them.
var patience = 5 * time.Second

// openBlock returns nil unless t has a transaction on tables that is not known yet.
func openBlock(t *rt.Task, b *baton) *block {
	if !t.HoldsStore() {
		return nil
	}
	open := &block{t, b, rt.State[blocks](t.Process), time.Now(), make(chan struct{})}
	if !open.among.open.CompareAndSwap(nil, open) {
		return nil
	}
	return open
}

func (open *block) close() {
	if open != nil {
		open.among.open.Store(nil)
		close(open.over)
	}
}

// await waits until open is back from Go. The guest g, unless that is nil, may give up.
func (open *block) await(g *guest) {
	var expired <-chan time.Time
	if g != nil {
		expired = time.After(patience - time.Since(open.since))
	}
	select {
	case <-open.over:
	case <-expired:
		g.giveUp()
	}
}
