// Package jobd has what the framework's queue needs from the runtime. The queue
// itself is tables, and code in framework/store.
package jobd

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"wo/rt"
)

// The bits of jobd.traits that decide how a job's steps run.
const (
	writes = 1 << iota
	stateful
)

// Run is jobd.run. It runs one attempt at a job, calling on with each [rt.JobEvent].
func Run(t *rt.Task, id, attempt int64, kind string, timeoutMS, traits int64, on rt.Callback, at rt.Site) {
	job := rt.Job{
		ID: id, Attempt: attempt, Kind: kind, Timeout: rt.Millis(timeoutMS), Patience: time.Minute,
		Writes: traits&writes != 0, Stateful: traits&stateful != 0, On: on,
	}
	job.Run(t, at)
}

// Undo is jobd.undo. It takes back what the job has not committed.
func Undo(t *rt.Task) { t.UndoStep() }

// Forfeit is jobd.forfeit. It undoes the job's step and ends the attempt, whose claim is gone.
func Forfeit(t *rt.Task) { t.Abandon(rt.Forfeited) }

func running(t *rt.Task, at rt.Site) *rt.Job {
	job := t.Job()
	rt.Assert(job != nil, "no job is running here", at)
	return job
}

// ID is jobd.id.
func ID(t *rt.Task, at rt.Site) int64 { return running(t, at).ID }

// Attempt is jobd.attempt.
func Attempt(t *rt.Task, at rt.Site) int64 { return running(t, at).Attempt }

// Leave is jobd.leave. It ends the job's own code, with words that [Parting] then gives.
func Leave(t *rt.Task, words string, at rt.Site) {
	running(t, at)
	t.Answer = words
	t.Abandon(rt.Left)
}

// Parting is jobd.parting. It is empty unless the job has left.
func Parting(t *rt.Task) (words string) {
	words, t.Answer = t.Answer, ""
	return words
}

// IsShared is jobd.is_shared: whether other processes may be running this store's jobs.
func IsShared(t *rt.Task) bool { return t.Process.SharesStore() }

// WatchForStop is jobd.watch_for_stop. It turns SIGTERM and SIGINT into stop requests.
func WatchForStop(t *rt.Task) { t.Process.WatchForStop() }

// IsStopping is jobd.is_stopping. Unlike env.stopping, it only asks.
func IsStopping(t *rt.Task) bool { return t.Process.StopRequested() }

// Spare is jobd.spare.
func Spare(t *rt.Task, on bool) { t.Spare(on) }

// UseReserve is jobd.use_reserve.
func UseReserve(t *rt.Task, on bool) { t.UsesReserve = on }

// Connection is jobd.connection: the number of the one that t is serving, or 0.
func Connection(t *rt.Task) int64 {
	if turn, ok := t.Turn.(interface{ Connection() int64 }); ok {
		return turn.Connection()
	}
	return 0
}

// Random is jobd.random: a number from 0 to most.
func Random(most int64) int64 { return int64(rand.Uint64N(uint64(max(most, 0)) + 1)) }

// queue is what the tasks of one process share.
type queue struct {
	incarnation atomic.Int64
	round       atomic.Int64

	mu    sync.Mutex
	posts map[string]*post
	lists map[string]*list
}

// Incarnation is jobd.incarnation: a positive number that tells this run of the
// program from all others. It is exact as a number in JavaScript too.
func Incarnation(t *rt.Task) int64 {
	q := rt.State[queue](t.Process)
	if q.incarnation.Load() == 0 {
		q.incarnation.CompareAndSwap(0, 1+rand.Int64N(1<<53-1))
	}
	return q.incarnation.Load()
}

// Round is jobd.round: how often [NextRound] has been called.
func Round(t *rt.Task) int64 { return rt.State[queue](t.Process).round.Load() }

// NextRound is jobd.next_round.
func NextRound(t *rt.Task) { rt.State[queue](t.Process).round.Add(1) }

// A post is held by the one idle worker of a pool that watches the queue.
type post struct {
	seat   chan struct{}
	holder atomic.Pointer[rt.Task]
}

func postOf(t *rt.Task, pool string) *post {
	q := rt.State[queue](t.Process)
	q.mu.Lock()
	defer q.mu.Unlock()
	p := entry(&q.posts, pool)
	if p.seat == nil {
		p.seat = make(chan struct{}, 1)
	}
	return p
}

func entry[T any](m *map[string]*T, key string) *T {
	if *m == nil {
		*m = map[string]*T{}
	}
	if (*m)[key] == nil {
		(*m)[key] = new(T)
	}
	return (*m)[key]
}

// Watch is jobd.watch. It waits until t has the post of pool, or a stop request.
func Watch(t *rt.Task, pool string) {
	p := postOf(t, pool)
	t.Wait(func() {
		select {
		case p.seat <- struct{}{}:
			p.holder.Store(t)
		case <-t.Process.StopRequest():
		}
	})
}

// Unwatch is jobd.unwatch. It gives up the post of pool, if t has it.
func Unwatch(t *rt.Task, pool string) {
	if p := postOf(t, pool); p.holder.CompareAndSwap(t, nil) {
		<-p.seat
	}
}

// A list has texts in the order of their coming, each once.
type list struct {
	items []string
	has   map[string]bool
}

// Enlist is jobd.enlist. It adds item to the list of this name, and reports whether it is new there.
func Enlist(t *rt.Task, name, item string) bool {
	q := rt.State[queue](t.Process)
	q.mu.Lock()
	defer q.mu.Unlock()
	l := entry(&q.lists, name)
	if l.has[item] {
		return false
	} else if l.has == nil {
		l.has = map[string]bool{}
	}
	l.items, l.has[item] = append(l.items, item), true
	return true
}

// Enlisted is jobd.enlisted.
func Enlisted(t *rt.Task, name string) *rt.List[string] {
	q := rt.State[queue](t.Process)
	q.mu.Lock()
	defer q.mu.Unlock()
	return rt.NewList(slices.Clone(entry(&q.lists, name).items)...)
}
