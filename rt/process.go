package rt

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"wo/rt/memory"
	"wo/rt/meter"
)

// A Process is what the tasks of one running program share.
type Process struct {
	// Stdout and Stderr take the program's lines. Set them before any task runs.
	Stdout, Stderr io.Writer
	// NoSignals leaves all signals to the Go program that this one is part of.
	NoSignals bool
	// BeforeMain marks the process that runs fills and migrations, which no actor may outlast.
	BeforeMain bool
	// Calls gives the traps that end a task their stacks. The VM does that itself.
	Calls *CallTable
	// Requests is nil unless somebody watches.
	Requests *meter.Requests
	// Memory governs only where the program has the process to itself.
	Memory memory.Gauge

	output     sync.Mutex
	lineBuffer []byte

	main      *Task
	readiness readiness
	lasting   *lasting

	store  Store
	states sync.Map // see State

	mailboxSize int
	timers      timers
	alarms      sync.Pool
	strayMail   atomic.Bool // mail for an actor of an earlier run has been logged

	stop, graceOver latch
	watchStop       sync.Once
	ended           atomic.Bool

	signalsMu sync.Mutex
	signals   []chan os.Signal

	_          [64]byte // keeps the counters' writes off the cache lines that are only read
	busyActors atomic.Int64
	spared     atomic.Int64
}

// Grace is how long a spared task may go on after a stop request.
const Grace = 10 * time.Second

const drainTime = 2 * time.Second

// A latch is a flag that is set once, and can be waited for.
type latch struct {
	context.Context
	set context.CancelFunc
}

func newLatch() latch {
	ctx, cancel := context.WithCancel(context.Background())
	return latch{ctx, cancel}
}

// NewProcess returns a process on store, which may be nil.
func NewProcess(store Store) *Process {
	return &Process{
		Stdout: standardStream(os.Stdout), Stderr: standardStream(os.Stderr),
		store: store, mailboxSize: mailboxSetting.Value(),
		lasting: &lasting{terminated: newLatch()}, stop: newLatch(), graceOver: newLatch(),
	}
}

// Store returns the store, which may be nil.
func (p *Process) Store() Store { return p.store }

// State returns p's one value of type T, which starts as zero. It is where a
// module keeps what would otherwise be global. *T may be a [Resource].
func State[T any](p *Process) *T { return stateIn[T](&p.states) }

func stateIn[T any](states *sync.Map) *T {
	state, ok := states.Load((*T)(nil))
	if !ok {
		state, _ = states.LoadOrStore((*T)(nil), new(T))
	}
	return state.(*T)
}

// A Resource is a [State] that holds things which must not outlive their owner.
type Resource interface {
	// Release gives up what belongs to owner, an actor that has died, or
	// everything if owner is nil, because the program is ending.
	Release(owner *Task)
}

func (p *Process) release(owner *Task) {
	for _, state := range p.states.Range {
		if resource, ok := state.(Resource); ok {
			resource.Release(owner)
		}
	}
}

// OnSignal calls handle, on a goroutine of its own, when one of signals arrives.
func (p *Process) OnSignal(handle func(), signals ...os.Signal) {
	if p.NoSignals {
		return
	}
	arrived := make(chan os.Signal, 1)
	p.signalsMu.Lock()
	defer p.signalsMu.Unlock()
	p.signals = append(p.signals, arrived)
	signal.Notify(arrived, signals...)
	go func() {
		for range arrived {
			handle()
		}
	}()
}

func (p *Process) releaseSignals() {
	p.signalsMu.Lock()
	defer p.signalsMu.Unlock()
	for _, arrived := range p.signals {
		signal.Stop(arrived)
		close(arrived)
	}
	p.signals = nil
}

// WatchForStop turns SIGTERM and SIGINT into stop requests from now on.
func (p *Process) WatchForStop() {
	p.watchStop.Do(func() { p.OnSignal(p.terminate, syscall.SIGTERM, syscall.SIGINT) })
}

func (p *Process) terminate() {
	p.lasting.terminated.set()
	p.RequestStop()
}

// RequestStop ends the waits of every task: now, or after [Grace] if it is spared.
func (p *Process) RequestStop() {
	if !p.StopRequested() {
		p.stop.set()
		time.AfterFunc(Grace, p.graceOver.set)
	}
}

// StopRequested reports whether a stop has been requested.
func (p *Process) StopRequested() bool { return p.stop.Err() != nil }

// StopRequest returns a channel that is closed at a stop request, whoever is spared.
func (p *Process) StopRequest() <-chan struct{} { return p.stop.Done() }

// OnStop calls f, on a goroutine of its own, each time that tasks' contexts are
// cancelled: at the stop request, and when the grace is over.
func (p *Process) OnStop(f func()) {
	context.AfterFunc(p.stop.Context, f)
	context.AfterFunc(p.graceOver.Context, f)
}

// Drain lets the actors finish their mail, and reports whether they did. It polls, so
// that they need not report to anybody each time they go idle.
func (p *Process) Drain() (finished bool) {
	for start := time.Now(); p.busyActors.Load() > 0; time.Sleep(time.Millisecond) {
		jobRunning := p.spared.Load() > 0 && p.graceOver.Err() == nil
		if time.Since(start) >= drainTime && !jobRunning {
			return false
		}
	}
	return true
}

// Close ends the program: it cuts off its tasks, kills its children, closes its
// handles and its store, and gives back its signals.
func (p *Process) Close() error {
	defer p.releaseSignals()
	return p.end()
}

func (p *Process) end() error {
	if p.ended.Swap(true) {
		return nil
	}
	p.timers.discard()
	p.release(nil)
	p.stop.set()
	p.graceOver.set()
	if p.store == nil {
		return nil
	}
	return p.store.Close()
}
