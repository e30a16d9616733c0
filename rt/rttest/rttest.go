// Package rttest has what the runtime's tests share.
package rttest

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
)

// At is a site to blame.
const At rt.Site = "dir/main.wo:7 work"

// NewTask returns the main task of a process that ends with the test. Its
// Stdout and Stderr are each an [*Output].
func NewTask(t testing.TB) *rt.Task {
	p := rt.NewProcess(nil)
	p.Stdout, p.Stderr = new(Output), new(Output)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p.NewTask()
}

// Output collects what tasks print.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Traps asserts that body raises the given trap at [At].
func Traps(t testing.TB, code rt.Code, msg string, body func()) {
	t.Helper()
	assert.Equal(t, &rt.Trap{Code: code, Msg: msg, At: At}, rt.Catch(body))
}

// CutsOff asserts that body cuts its task off.
func CutsOff(t testing.TB, body func()) {
	t.Helper()
	assert.PanicsWithValue(t, rt.ErrCutOff, body)
}

// A Turn counts how often its task has given it up to wait.
type Turn struct {
	Waits atomic.Int64
	// OnWait, if set, is started each time.
	OnWait func()
}

// Lock takes the turn back.
func (*Turn) Lock() {}

// Unlock gives the turn up.
func (turn *Turn) Unlock() {
	turn.Waits.Add(1)
	if turn.OnWait != nil {
		go turn.OnWait()
	}
}

// Meanwhile returns another task of t's process, whose every wait starts act.
func Meanwhile(t *rt.Task, act func()) *rt.Task {
	waiter := t.Process.NewTask()
	waiter.Turn = &Turn{OnWait: act}
	return waiter
}

// KillActor runs body in a new actor, which then dies.
func KillActor(t testing.TB, task *rt.Task, body func(*rt.Task)) {
	t.Helper()
	doomed := rt.SpawnSilent(task, func(self *rt.Task, _ int64) {
		body(self)
		panic(rt.Failure("doomed", At))
	})
	Traps(t, rt.ActorFailed, "actor died during call", func() { rt.Call[any](task, doomed, int64(0), At) })
}
