package rt

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
)

// A Task is one thread of a program: main, an actor or an HTTP request. Go has
// no goroutine-local state, so it is passed to whatever needs it.
type Task struct {
	Process *Process

	// Session is the task's standing with the store; nil if there are no tables.
	Session Session

	// Nesting has an entry for each open transaction, innermost last. It is true for
	// a block, and false for the body of a transaction fn. Package txn keeps it.
	Nesting []bool

	// Turn is set while the task is a request that shares an App with others.
	Turn Turn
	// SkipsTurn is set while it runs code that shares nothing with them which can change.
	SkipsTurn bool

	// Dispatches counts the requests that it is answering, one within the other,
	// and Answer is what the last to halt gave.
	Dispatches int
	Answer     string
	// Trace is nil unless the outermost of them is to be logged.
	Trace *Trace

	// UsesReserve lets its writes grow the data though memory is nearly full.
	UsesReserve bool

	// Tracer, if set, adds the task's calls to the stack of a trap. It is how the VM says where a job is.
	Tracer func(*Trap)

	job         *Job   // nil unless it is running the code of one
	steps       *Steps // nil unless it is in one
	alerted     atomic.Bool
	abandonable int
	abandoned   Ending

	circle *Task // the one that keeps the baton of all that share objects with it, if that is another
	baton  atomic.Pointer[Baton]

	bound context.Context // see EndWaitsWith

	owner   *Task // see Owner
	spared  bool
	unasked bool // it is an actor, at work on a message that wants no reply
	refused bool // a commit failed an actor that it called
	guests  int  // how many receives lie below this task on its goroutine's stack
	loans   uint // how many receives it has run on its goroutine
}

// A Store holds a program's tables.
type Store interface {
	NewSession(*Task) Session
	// Shared reports whether other programs may be running on the store.
	Shared() bool
	// Durable returns the number of the latest commit that is on disk.
	Durable() uint64
	// Close waits for the commits under way, and releases the data directory.
	// Other tasks may still be running, even with a transaction open.
	Close() error
}

// A Session is one task's view of the store.
type Session interface {
	// HoldsStore reports whether the task keeps all other writers out.
	HoldsStore() bool

	// Govern makes the task's reads and writes belong to steps, or to none if that is nil.
	Govern(*Steps)
	// Flush commits the step's writes so far, and EndStep also ends it. Neither waits
	// for the disk. If they trap, the writes are undone, as by UndoStep.
	Flush(at Site)
	EndStep(at Site)
	// FlushBeforeBlock is Flush for the writes that are older than the open block. If it traps, nothing has changed.
	FlushBeforeBlock(at Site)
	UndoStep()
	// Validate has a step that has read a snapshot take the store instead, and reports
	// whether all that it read is still so.
	Validate() bool
	// UndoPart takes back the step's writes since the latest BeginPart that has had no EndPart.
	BeginPart()
	UndoPart()
	EndPart()
	// Ahead reports whether the task has written or seen what is not on disk.
	Ahead() bool

	// AwaitDurable waits until every commit that the task could have seen is on
	// disk. It traps, once, if one of them was lost.
	AwaitDurable(at Site)

	// BeginWait and EndWait come around a wait, after which the task may know of other processes' commits.
	BeginWait()
	EndWait()

	// Refused reports whether a commit has failed the task since it last asked.
	Refused() bool

	// Seen and Observe pass on, with a message, what its sender could have seen.
	Seen() Mark
	Observe(Mark)
	// ObserveAll counts every commit so far as seen.
	ObserveAll()

	// DeferSyncs makes writes outside a block return before they are on disk.
	// Whoever turns it on calls AwaitDurable when the request is over.
	DeferSyncs(on bool)
}

// A Mark stands for the commits that a task could have seen.
type Mark struct {
	Commit uint64 // the number of the latest
	Lost   bool   // one of them is known not to have reached the disk
}

// A Turn is the right to run a server's program code.
type Turn interface {
	Lock()
	Unlock()
}

// A Baton is the right to run the code of tasks that share objects. They have one
// only once Go holds a function of theirs, which it may call at any time.
type Baton interface {
	Take(*Task)
	// Yield does nothing unless the task holds the baton.
	Yield(*Task)
}

// A Callback is how the runtime calls a program's interface value.
type Callback func(t *Task, event int64)

// NewTask returns a new task of p.
func (p *Process) NewTask() *Task {
	t := &Task{Process: p}
	t.owner = t
	if p.store != nil {
		t.Session = p.store.NewSession(t)
	}
	return t
}

// NewCall returns a new task that works for t, and shares no objects with it.
func (t *Task) NewCall() *Task {
	call := t.Process.NewTask()
	call.owner = t.owner
	return call
}

// NewRequest returns a new task for a request that t is serving.
func (t *Task) NewRequest() *Task {
	request := t.NewCall()
	request.circle = cmp.Or(t.circle, t)
	return request
}

// Baton returns the baton that t shares, or nil.
func (t *Task) Baton() Baton {
	if baton := cmp.Or(t.circle, t).baton.Load(); baton != nil {
		return *baton
	}
	return nil
}

// SetBaton is for a running task without a baton, which must hold the new one.
func (t *Task) SetBaton(baton Baton) { cmp.Or(t.circle, t).baton.Store(&baton) }

// Enter comes before t runs the program's code. It takes its turn and its baton, if it has them.
func (t *Task) Enter() {
	if t.Turn != nil && !t.SkipsTurn {
		t.Turn.Lock()
	}
	if baton := t.Baton(); baton != nil {
		baton.Take(t)
	}
}

// Leave undoes Enter.
func (t *Task) Leave() {
	if baton := t.Baton(); baton != nil {
		baton.Yield(t)
	}
	if t.Turn != nil && !t.SkipsTurn {
		t.Turn.Unlock()
	}
}

// UseTurn has t, which has entered, hold its turn or not from now on.
func (t *Task) UseTurn(holds bool) {
	if t.SkipsTurn == holds {
		t.Leave() // the turn comes before the baton
		t.SkipsTurn = !holds
		t.Enter()
	}
}

// Owner returns the task of the actor, or of main, that t works for: t itself
// unless it is a request.
func (t *Task) Owner() *Task { return t.owner }

// Context returns a context that is cancelled when t's waits must end because
// of a stop request, or the deadline of its job.
func (t *Task) Context() context.Context {
	if t.bound != nil {
		return t.job.within(t.bound)
	}
	if t.spared {
		return t.job.within(t.Process.graceOver.Context)
	}
	return t.job.within(t.Process.stop.Context)
}

// EndWaitsWith has t's waits end with ctx, and at a stop request even if t is spared. It
// returns the context for both, and what must be called once t is done.
func (t *Task) EndWaitsWith(ctx context.Context) (both context.Context, release func()) {
	both, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(t.Process.stop.Context, cancel)
	t.bound = both
	return both, func() { stop(); cancel() }
}

// Stopping returns a channel that is closed when t's [Task.Context] is cancelled.
func (t *Task) Stopping() <-chan struct{} { return t.Context().Done() }

// Spare sets whether a stop request leaves t's waits alone for [Grace], and the
// process waits that long for it. It returns the former setting. An actor stops
// being spared when its receive ends.
func (t *Task) Spare(on bool) (was bool) {
	was, t.spared = t.spared, on
	if on != was {
		t.Process.spared.Add(BoolToInt(on) - BoolToInt(was))
	}
	return was
}

// ErrCutOff is the panic that abandons a task which would have to wait after a
// stop request, or is still running when its program has ended. It is no trap,
// so only [Task.Guard] catches it.
var ErrCutOff = errors.New("task cut off because the program is stopping")

// Guard runs body as the outermost code of t, and tells how it ended.
func (t *Task) Guard(body func()) (trap *Trap, cutOff bool) {
	defer func() {
		recovered := recover()
		if cutOff = recovered == ErrCutOff; !cutOff {
			trap = AsTrap(recovered)
		}
		if calls := t.Process.Calls; trap != nil && calls != nil {
			trap.capture()
			calls.resolve(trap)
		}
	}()
	body()
	return nil, false
}

// checkEnded keeps a task that outlives its program from acting on what the
// clean-up did, such as killing its child.
func (t *Task) checkEnded() {
	if t.Process.ended.Load() {
		panic(ErrCutOff)
	}
}

// mark returns the commits that t could have seen.
func (t *Task) mark() Mark {
	if t.Session == nil {
		return Mark{}
	}
	return t.Session.Seen()
}

func (t *Task) observe(m Mark) {
	if t.Session != nil {
		t.Session.Observe(m)
	}
}

// wasRefused reports whether a commit has failed t, or an actor that it called,
// since it last asked.
func (t *Task) wasRefused() (refused bool) {
	refused, t.refused = t.Session != nil && t.Session.Refused() || t.refused, false
	return refused
}

// IsPatient reports whether nobody waits for what t is doing, so that it can wait for a store that is away.
func (t *Task) IsPatient() bool {
	return (t.IsMain() || t.unasked) && (t.steps == nil || t.steps.job != nil)
}

// InTransaction reports whether t has a transaction block open.
func (t *Task) InTransaction() bool {
	return len(t.Nesting) > 0 || t.steps == nil && t.Session != nil && t.Session.HoldsStore()
}

// HoldsStore reports whether t keeps other writers out, by a block or a step.
func (t *Task) HoldsStore() bool { return t.Session != nil && t.Session.HoldsStore() }

// RefuseInTransaction traps if t has a block open. It comes before waits that
// only another user of the tables could end.
func (t *Task) RefuseInTransaction(at Site) {
	if t.Reached(at); t.InTransaction() {
		panic(&Trap{Code: DB, Msg: "cannot wait inside a transaction", At: at})
	}
}

// Outward comes before every act that the world can see, so that nothing leaves
// the process ahead of the disk. A step's writes are committed first, but for those of an open block.
func (t *Task) Outward(at Site) {
	t.Reached(at)
	switch t.Validate(); {
	case t.steps != nil && t.InTransaction():
		t.steps.flushBeforeBlock(at)
	case t.steps != nil:
		t.steps.flush(at)
	case t.Session != nil:
		t.Session.AwaitDurable(at)
	}
	t.checkEnded()
}

// Depart is Outward for an act that waits. It ends the step, so that other writers can share its sync.
func (t *Task) Depart(at Site) {
	if t.steps != nil {
		t.steps.wait(func() { t.Outward(at) }, at)
	} else {
		t.Outward(at)
	}
}

// Pause ends the step, if t is in one. It is for a wait that could not survive a refused commit.
func (t *Task) Pause(at Site) {
	if t.steps != nil {
		t.steps.wait(func() {}, at)
	}
}

// Wait runs a blocking operation. A task ends its step, and gives up its turn and baton
// meanwhile, unless it has a transaction open. A spared task that has used up its grace is cut
// off, or it would take a shortened wait for a finished one.
func (t *Task) Wait(block func()) {
	if t.job != nil {
		defer t.job.waits()()
	}
	if t.steps == nil && !t.InTransaction() {
		t.Leave()
		defer t.Enter()
		if t.Session != nil {
			t.Session.BeginWait()
			defer t.Session.EndWait()
		}
	}
	if t.steps != nil {
		t.steps.wait(block, "")
	} else {
		block()
	}
	if t.spared && t.Process.graceOver.Err() != nil {
		panic(ErrCutOff)
	}
	t.checkEnded()
}
