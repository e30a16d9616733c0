package rt_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

type fakeStore struct{ closed bool }

func (*fakeStore) Shared() bool                   { return false }
func (*fakeStore) Durable() uint64                { return 0 }
func (*fakeStore) NewSession(*rt.Task) rt.Session { return new(fakeSession) }

func (s *fakeStore) Close() error {
	s.closed = true
	return nil
}

type fakeSession struct {
	rt.Session
	seen    rt.Mark
	inBlock bool
}

func (s *fakeSession) HoldsStore() bool { return s.inBlock }
func (s *fakeSession) Refused() bool    { return false }
func (s *fakeSession) BeginWait()       {}
func (s *fakeSession) EndWait()         {}
func (s *fakeSession) Seen() rt.Mark    { return s.seen }

func (s *fakeSession) Observe(m rt.Mark) {
	s.seen = rt.Mark{Commit: max(s.seen.Commit, m.Commit), Lost: s.seen.Lost || m.Lost}
}

func (s *fakeSession) AwaitDurable(at rt.Site) {
	if s.seen.Lost {
		s.seen.Lost = false
		panic(&rt.Trap{Code: rt.IO, Msg: "wal commit failed", At: at})
	}
}

func TestHowAProgramEnds(t *testing.T) {
	for name, c := range map[string]struct {
		main           job
		status         int
		stdout, stderr string
	}{
		"returns": {main: say("hi\n"), status: 255, stdout: "hi\n\n"},
		"traps":   {main: fail, status: 1, stderr: "trap 8 in work at line 7: boom\n  at dir/main.wo:7 in work\n"},
		"cut off": {main: func(*rt.Task) { panic(rt.ErrCutOff) }},
		"saw a lost commit": {
			main:   func(t *rt.Task) { t.Session.Observe(rt.Mark{Lost: true}) },
			status: 1, stderr: "trap 9 in main at line 9: wal commit failed\n  at main.wo:9 in main\n",
		},
	} {
		var stdout, stderr rttest.Output
		store := new(fakeStore)
		status := rt.Run(rt.Program{
			Main: func(task *rt.Task, args *rt.List[string]) int64 {
				c.main(task)
				return -args.Len()
			},
			Open: func() (rt.Store, error) { return store, nil },
			End:  "main.wo:9 main", Stdout: &stdout, Stderr: &stderr,
		}, []string{"one"})
		assert.Equal(t, []any{c.status, c.stdout, c.stderr}, []any{status, stdout.String(), stderr.String()}, name)
		assert.True(t, store.closed, name)
	}
}

func TestRefusalLeavesMainUnrun(t *testing.T) {
	var stderr rttest.Output
	open := func() (rt.Store, error) { return nil, errors.New("in use") }
	assert.Equal(t, 2, rt.Run(rt.Program{Open: open, Stderr: &stderr}, nil))
	assert.Equal(t, "in use\n", stderr.String())
}

func TestTasksAreCutOffOnceTheProgramHasEnded(t *testing.T) {
	task := rttest.NewTask(t)
	assert.NoError(t, task.Process.Close())
	rttest.CutsOff(t, func() { say("too late")(task) })
	assert.Empty(t, stdout(task))
}

func TestMessagesPassOnWhatWasSeen(t *testing.T) {
	for name, pass := range map[string]func(*rt.Task, *rt.Actor){
		"send":    func(t *rt.Task, a *rt.Actor) { send(t, a, nothing) },
		"call":    func(t *rt.Task, a *rt.Actor) { call(t, a, nothing) },
		"timer":   func(t *rt.Task, a *rt.Actor) { rt.After(t, 0, a, job(nothing), at) },
		"monitor": func(t *rt.Task, a *rt.Actor) { rt.Monitor(t, new(rt.Actor), a, job(nothing), at) },
	} {
		p := rt.NewProcess(new(fakeStore))
		p.Stderr = new(rttest.Output)
		writer, reader := p.NewTask(), p.NewTask()
		a := spawnWorker(writer)
		writer.Session.Observe(rt.Mark{Commit: 5, Lost: true})
		pass(writer, a)
		call(reader, a, nothing)
		assert.EqualValues(t, 5, reader.Session.Seen().Commit, name)
		reader.Log("logging does not use the trap up")
		rttest.Traps(t, rt.IO, "wal commit failed", func() { say("unsafe")(reader) })
		call(reader, a, nothing)
		assert.False(t, reader.Session.Seen().Lost, "the actor passes a loss on once")
	}
}

func TestWaitingInsideATransaction(t *testing.T) {
	task, turn := rt.NewProcess(new(fakeStore)).NewTask(), new(rttest.Turn)
	task.Turn = turn
	call(task, spawnWorker(task), nothing)
	task.Session.(*fakeSession).inBlock = true
	task.Wait(func() {})
	assert.EqualValues(t, 1, turn.Waits.Load(), "only the call outside the block gives up the turn")
	rttest.Traps(t, rt.DB, "cannot wait inside a transaction", func() { call(task, new(rt.Actor), nothing) })
}

func TestAProgramThatCannotServeOpsSaysSo(t *testing.T) {
	t.Setenv("WO_OPS", "127.0.0.1:0")
	var stderr strings.Builder
	assert.Equal(t, 7, rt.Run(rt.Program{Main: func(*rt.Task, *rt.List[string]) int64 { return 7 }, Stderr: &stderr}, nil))
	assert.Contains(t, stderr.String(), "WO_OPS is set, but nothing is served")
}
