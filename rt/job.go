package rt

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// A Job is one attempt at a job of the queue. It runs as steps, with a deadline on the
// wall clock, and the queue's own writes join the last of them.
type Job struct {
	ID, Attempt int64
	Kind        string
	Timeout     time.Duration // 0 for none
	Patience    time.Duration // after which it is logged as still running
	// Writes and Stateful are as in [Steps], for its own code.
	Writes, Stateful bool
	On               Callback // gets each [JobEvent]

	task    *Task
	began   time.Time
	site    Site  // the latest at which it polled, or is about to wait
	overran *Trap // where the deadline found it
	expired atomic.Bool

	mu       sync.Mutex // guards what follows against the alarm
	alarm    *time.Timer
	isOver   bool // its own code has ended
	isLogged bool
	waiting  *Trap // where, while it does
	expiry   chan struct{}
	context  context.Context
	cancel   context.CancelFunc
}

// A JobEvent is what a [Job] calls back for.
type JobEvent = int64

// The events. The framework knows their numbers.
const (
	JobPerforms JobEvent = iota // its own code is to run; once more after a conflict
	JobHasStore                 // a step has taken the store, and may have to be [Forfeited]
	JobCommits                  // a step of its own code that has the store is about to commit
	JobSettles                  // its own code has ended, and what follows is not validated
)

// Job returns the job whose own code t is running, or nil.
func (t *Task) Job() *Job { return t.job }

// Run returns once all that the job wrote is on disk. It traps if the job passes its deadline.
func (j *Job) Run(t *Task, at Site) {
	t.RefuseInTransaction(at)
	if t.steps != nil { // to a request, a job is a wait
		t.Depart(at)
		defer t.alert() // any of the request's own has been used up
		t.Wait(func() {
			t.Enter()
			defer t.Leave()
			j.Run(t, at)
		})
		return
	}
	outer, dispatches := t.job, t.Dispatches
	defer func() { t.job, t.Dispatches = outer, dispatches }()
	j.task, j.began, j.site, t.Dispatches, t.UsesReserve = t, time.Now(), at, 0, false
	j.mu.Lock()
	j.alarm = time.AfterFunc(j.untilAlarm(0), j.ring)
	j.mu.Unlock()
	defer j.stop()

	// What a job did to objects that outlive it could not be taken back after a conflict.
	ending := j.runSteps(!j.Stateful, at)
	if ending == Conflicted {
		ending = j.runSteps(false, at)
	}
	if ending == Overran {
		panic(j.overran)
	}
}

func (j *Job) runSteps(isOptimistic bool, at Site) Ending {
	t := j.task
	steps := Steps{Writes: j.Writes, Stateful: j.Stateful, Optimistic: isOptimistic, Name: j.name, job: j}
	finish := func() {}
	defer func() { finish() }()
	return steps.Run(t, at, func() {
		if t.job = j; j.expired.Load() { // the alert went with the first run
			t.alert()
		}
		ending := t.Abandonable(func() { j.On(t, JobPerforms) })
		if t.job = nil; ending != Finished && ending != Left {
			t.Abandon(ending)
		}
		j.stop()
		if t.SkipValidation(); !steps.Writes {
			t.Session.EndStep(at) // which only lets go of its snapshot
			steps.Writes = true
		}
		if j.On(t, JobSettles); len(steps.lines) > 0 {
			finish = steps.partWithLines(at)
		}
	})
}

func (j *Job) name() string { return fmt.Sprintf("job %d (%s)", j.ID, j.Kind) }

// tookStore follows each taking of the store by a step of j, which may be nil.
func (j *Job) tookStore() {
	if j != nil {
		j.On(j.task, JobHasStore)
	}
}

// commits precedes each commit of a step of j, which may be nil.
func (j *Job) commits() {
	if j != nil && j.task.job == j && j.task.HoldsStore() {
		j.On(j.task, JobCommits)
	}
}

func (j *Job) stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.isOver = true
	if j.alarm.Stop(); j.cancel != nil {
		j.cancel()
	}
}

// pollPatience is how long the report of a slow job waits for the job to say where it is.
const pollPatience = 500 * time.Millisecond

// untilAlarm returns how long ring has nothing to do, at this age of the job.
func (j *Job) untilAlarm(age time.Duration) time.Duration {
	wait := Millis(1 << 62)
	if !j.isLogged {
		if wait = j.Patience - age; wait <= 0 {
			wait += pollPatience
		}
	}
	if j.Timeout > 0 && !j.expired.Load() {
		wait = min(wait, j.Timeout-age)
	}
	return wait
}

func (j *Job) ring() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.isOver {
		return
	}
	age := time.Since(j.began)
	if j.waiting != nil || age >= j.Patience+pollPatience {
		j.logIfSlow(j.waiting)
	}
	if j.Timeout > 0 && age >= j.Timeout && !j.expired.Swap(true) {
		if j.expiry != nil {
			close(j.expiry)
		}
		if j.cancel != nil {
			j.cancel()
			go j.task.Process.interruptWaits()
		}
	}
	j.task.alert()
	j.alarm.Reset(j.untilAlarm(age))
}

// logIfSlow tells of nothing in the tables, and so is not held. here may be nil.
func (j *Job) logIfSlow(here *Trap) {
	age := time.Since(j.began)
	if j.isLogged || age < j.Patience {
		return
	}
	j.isLogged = true
	line := fmt.Sprintf("wo: %s has been running for %v", OneLine(j.name()), age.Round(time.Second))
	if here != nil {
		line += j.resolved(here).Trace()
	}
	p := j.task.Process
	p.writeLine(p.Stderr, line)
}

// Reached notes the site of a wait or a poll, for what may be reported of a job there.
func (t *Task) Reached(at Site) {
	if t.job != nil && at != "" {
		t.job.site = at
	}
}

// here returns the job's place, with a stack that any goroutine can have [Job.resolved].
func (j *Job) here() *Trap {
	here := &Trap{At: j.site}
	if t := j.task; t.Tracer != nil {
		t.Tracer(here)
	} else if t.Process.Calls != nil {
		here.capture()
	}
	return here
}

func (j *Job) resolved(here *Trap) *Trap {
	if calls := j.task.Process.Calls; calls != nil {
		calls.resolve(here)
	}
	return here
}

// attend is [Task.Attend] for j, which may be nil.
func (j *Job) attend() {
	if j != nil && (j.expired.Load() || time.Since(j.began) >= j.Patience) {
		j.attendAt(j.here())
	}
}

func (j *Job) attendAt(here *Trap) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting = nil
	if j.logIfSlow(here); j.expired.Load() {
		here.Code, here.Msg = IO, fmt.Sprintf("the job has passed its deadline of %v", j.Timeout)
		here.stack.rethrown = j.resolved(here).Stack() // it is raised elsewhere
		j.overran = here
		j.task.Abandon(Overran)
	}
}

// waits precedes a wait of the job. What it returns follows the wait, however that ends.
func (j *Job) waits() (ends func()) {
	here := j.here()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting = here
	return func() { j.attendAt(here) }
}

// Expiry returns a channel that is closed at the deadline of j, or never if j is nil.
// A wait that it ends must be within [Task.Wait].
func (j *Job) Expiry() <-chan struct{} {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.expiry == nil {
		if j.expiry = make(chan struct{}); j.expired.Load() {
			close(j.expiry)
		}
	}
	return j.expiry
}

// within returns stop, but cancelled at the deadline too. It is made only for a job that waits.
func (j *Job) within(stop context.Context) context.Context {
	if j == nil {
		return stop
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.context == nil {
		if j.context, j.cancel = context.WithCancel(stop); j.expired.Load() {
			j.cancel()
		}
	}
	return j.context
}

// interrupters has what ends the waits that do not watch their task's context.
type interrupters struct {
	mu  sync.Mutex
	all []func()
}

// OnInterrupt calls f, on a goroutine of its own, each time that some task's context
// is cancelled: as [Process.OnStop] does, and at the deadline of a job.
func (p *Process) OnInterrupt(f func()) {
	p.OnStop(f)
	list := State[interrupters](p)
	list.mu.Lock()
	defer list.mu.Unlock()
	list.all = append(list.all, f)
}

func (p *Process) interruptWaits() {
	list := State[interrupters](p)
	list.mu.Lock()
	defer list.mu.Unlock()
	for _, f := range list.all {
		f()
	}
}

// SharesStore reports whether other processes may be running the jobs of p's store.
func (p *Process) SharesStore() bool { return p.store != nil && p.store.Shared() }
