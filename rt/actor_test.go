package rt_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
)

const (
	died  = "actor died during call"
	stray = "wo: the actor is dead, so a message from dir/main.wo:7 in work was dropped, as later ones will be\n"
)

// A job is a message that its actor runs.
type job func(self *rt.Task)

func spawnWorker(t *rt.Task) *rt.Actor {
	return rt.Spawn(t, func(self *rt.Task, j job) bool {
		j(self)
		return true
	})
}

func send(t *rt.Task, to *rt.Actor, j job) { rt.Send(t, to, j, at) }
func call(t *rt.Task, to *rt.Actor, j job) { rt.Call[bool](t, to, j, at) }

func nothing(*rt.Task) {}
func fail(*rt.Task)    { panic(rt.Failure("boom", at)) }

// stall keeps a busy until the result is called.
func stall(t *rt.Task, a *rt.Actor) (resume func()) {
	gate := make(chan struct{})
	send(t, a, func(*rt.Task) { <-gate })
	return func() { close(gate) }
}

func say(line string) job { return func(self *rt.Task) { rt.Print(self, line, at) } }

func stdout(t *rt.Task) string { return fmt.Sprint(t.Process.Stdout) }
func stderr(t *rt.Task) string { return fmt.Sprint(t.Process.Stderr) }

// inBubble runs a test on a fake clock.
func inBubble(t *testing.T, test func(t *testing.T, task *rt.Task)) {
	synctest.Test(t, func(t *testing.T) { test(t, rttest.NewTask(t)) })
}

func TestEachSendersMessagesKeepTheirOrder(t *testing.T) {
	task := rttest.NewTask(t)
	a := spawnWorker(task)
	var next [4]int // unguarded, for the race detector to watch
	var senders sync.WaitGroup
	for sender := range next {
		senders.Go(func() {
			self := task.Process.NewTask()
			for i := range 5000 {
				deliver := send
				if i%(10*sender+1) == 0 {
					deliver = call
				}
				deliver(self, a, func(*rt.Task) {
					if next[sender] == i {
						next[sender]++
					}
				})
			}
		})
	}
	senders.Wait()
	call(task, a, nothing)
	assert.Equal(t, [4]int{5000, 5000, 5000, 5000}, next)
}

func TestBadSettingsRefuseTheStart(t *testing.T) {
	for _, variable := range []string{"WO_MAILBOX", "WO_TLS_HANDSHAKE_MS"} {
		for _, value := range []string{"0", "-1", "2147483648", "3x"} {
			t.Setenv(variable, value)
			var stderr strings.Builder
			assert.Equal(t, 2, rt.Run(rt.Program{Stderr: &stderr}, nil))
			assert.Contains(t, stderr.String(), variable+` is "`+value+`"`)
		}
		t.Setenv(variable, "")
	}
}

func TestFullMailbox(t *testing.T) {
	for setting, size := range map[string]int{"": 1024, "3": 3} {
		t.Setenv("WO_MAILBOX", setting)
		task := rttest.NewTask(t)
		a := spawnWorker(task)
		resume := stall(task, a)
		for range size {
			send(task, a, nothing)
		}
		rttest.Traps(t, rt.ActorFailed, "actor mailbox full", func() { send(task, a, nothing) })
		rttest.Traps(t, rt.ActorFailed, "actor mailbox full", func() { call(task, a, nothing) })
		rt.After(task, 0, a, job(nothing), at)
		assert.Equal(t, 1, strings.Count(stderr(task), "\n"))
		resume()
	}
}

func TestDeath(t *testing.T) {
	inBubble(t, func(t *testing.T, task *rt.Task) {
		a, observer := spawnWorker(task), spawnWorker(task)
		rt.Monitor(task, a, observer, say("older"), at)
		rt.Monitor(task, a, observer, say("newer"), at)
		resume := stall(task, a)
		send(task, a, fail)
		send(task, a, say("discarded"))
		rttest.Traps(t, rt.ActorFailed, died, func() { call(rttest.Meanwhile(task, resume), a, nothing) })
		synctest.Wait()

		rttest.Traps(t, rt.ActorFailed, died, func() { call(task, a, nothing) })
		send(task, a, say("dropped"))
		rt.After(task, 0, a, say("dropped in silence"), at)
		rt.Monitor(task, a, observer, say("late"), at)
		call(task, observer, nothing)
		assert.Equal(t, "newer\nolder\nlate\n", stdout(task))
		assert.Equal(t, "wo: fiber trap 8 at work:7: boom\n  at dir/main.wo:7 in work\nwo: messages dropped from its mailbox: 2\n"+stray, stderr(task))
	})
}

func TestTheZeroActorIsDead(t *testing.T) {
	task := rttest.NewTask(t)
	rt.After(task, 0, new(rt.Actor), job(fail), at)
	assert.Equal(t, stray, stderr(task))
	send(task, new(rt.Actor), fail)
	assert.Equal(t, stray, stderr(task), "it is logged once")
	rttest.Traps(t, rt.ActorFailed, died, func() { call(task, new(rt.Actor), nothing) })
}

func TestCallingOneself(t *testing.T) {
	task := rttest.NewTask(t)
	a := spawnWorker(task)
	call(task, a, func(self *rt.Task) {
		rttest.Traps(t, rt.ActorFailed, "actor called itself", func() { call(self, a, nothing) })
		rttest.Traps(t, rt.ActorFailed, "actor called itself", func() { call(self.NewRequest(), a, nothing) })
	})
}

func TestLongChainOfCalls(t *testing.T) {
	var depth func(*rt.Task, int64) int64
	depth = func(self *rt.Task, n int64) int64 {
		if n == 0 {
			return 0
		}
		return 1 + rt.Call[int64](self, rt.Spawn(self, depth), n-1, at)
	}
	assert.EqualValues(t, 20_000, depth(rttest.NewTask(t), 20_000))
}

func TestTimersFireInDeadlineOrder(t *testing.T) {
	inBubble(t, func(t *testing.T, task *rt.Task) {
		a := spawnWorker(task)
		for i, ms := range []int64{30, 10, 1 << 62, 10, 20, -5, 10} {
			rt.After(task, ms, a, say(fmt.Sprint(i)), at)
		}
		call(task, a, nothing)
		assert.Equal(t, "5\n", stdout(task))
		time.Sleep(29 * time.Millisecond)
		synctest.Wait()
		assert.Equal(t, "5\n1\n3\n6\n4\n", stdout(task))
		time.Sleep(time.Hour)
		assert.Equal(t, "5\n1\n3\n6\n4\n0\n", stdout(task))
	})
}

func TestCutOffAbandonsOneMessage(t *testing.T) {
	task := rttest.NewTask(t)
	a := spawnWorker(task)
	rt.Monitor(task, a, a, say("monitor"), at)
	rttest.Traps(t, rt.ActorFailed, died, func() {
		call(task, a, func(*rt.Task) { rt.Try(func() { panic(rt.ErrCutOff) }) })
	})
	call(task, a, say("alive"))
	assert.Equal(t, "alive\n", stdout(task)+stderr(task))
}

func TestAMillionActorsComeAndGo(t *testing.T) {
	task := rttest.NewTask(t)
	before := liveHeap()
	for range 1000 {
		var handled sync.WaitGroup
		handled.Add(1000)
		for range 1000 {
			send(task, spawnWorker(task), func(*rt.Task) { handled.Done() })
		}
		handled.Wait()
	}
	assert.Less(t, liveHeap()-before, int64(8<<20))
}

func TestLinesStayWhole(t *testing.T) {
	task := rttest.NewTask(t)
	var want []string
	var printers sync.WaitGroup
	for _, letter := range "abcd" {
		line := strings.Repeat(string(letter), 100_000)
		want = append(want, line, line)
		printers.Go(func() {
			say(line)(task.Process.NewTask())
			say(line)(task.Process.NewTask())
		})
	}
	printers.Wait()
	require.True(t, slices.Equal(want, slices.Sorted(strings.FieldsSeq(stdout(task)))))
}

func BenchmarkCall(b *testing.B) {
	b.Run("actor", func(b *testing.B) {
		task, total := rttest.NewTask(b), int64(0)
		a := rt.Spawn(task, func(_ *rt.Task, n *int64) int64 { total += *n; return total })
		for b.Loop() {
			rt.Call[int64](task, a, new(int64(1)), at)
		}
	})
	b.Run("channel", func(b *testing.B) {
		requests, replies := serveTotal(b)
		for b.Loop() {
			requests <- nil
			<-replies
		}
	})
}

func BenchmarkThousandSends(b *testing.B) {
	b.Run("actor", func(b *testing.B) {
		task, total := rttest.NewTask(b), int64(0)
		a := rt.Spawn(task, func(_ *rt.Task, n *int64) int64 { total += *n; return 0 })
		for b.Loop() {
			for range 1000 {
				rt.Send(task, a, new(int64(1)), at)
			}
			rt.Call[int64](task, a, new(int64), at)
		}
	})
	b.Run("channel", func(b *testing.B) {
		requests, replies := serveTotal(b)
		for b.Loop() {
			for range 1000 {
				requests <- new(int64(1))
			}
			requests <- nil
			<-replies
		}
	})
}

// serveTotal adds up numbers, and answers nil with the total.
func serveTotal(b *testing.B) (requests chan *int64, replies chan int64) {
	requests, replies = make(chan *int64, 1024), make(chan int64)
	b.Cleanup(func() { close(requests) })
	go func() {
		total := int64(0)
		for n := range requests {
			if n == nil {
				replies <- total
			} else {
				total += *n
			}
		}
	}()
	return requests, replies
}
