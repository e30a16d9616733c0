package rt

import (
	"cmp"
	"container/heap"
	"sync"
	"time"
)

// After is time.after.
func After[M any](t *Task, ms int64, to *Actor, msg M, at Site) {
	t.Process.timers.set(Millis(ms), notice{t.Process, to, msg, t.mark(), t.gate(), at})
}

// timers holds a process's pending timers. One alarm serves them all, because
// Go's own timers would fire in no certain order.
type timers struct {
	mu      sync.Mutex
	pending timerHeap
	serial  uint64
	alarm   *time.Timer
}

type timer struct {
	deadline time.Time
	serial   uint64
	notice   notice
}

func (ts *timers) set(delay time.Duration, n notice) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.serial++
	t := &timer{time.Now().Add(delay), ts.serial, n}
	heap.Push(&ts.pending, t)
	if delay == 0 || ts.pending[0] == t {
		ts.fireDue()
	}
}

// fireDue sends what is due, and sets the alarm for the rest. It sends with the
// lock held, which keeps the order.
func (ts *timers) fireDue() {
	now := time.Now()
	for len(ts.pending) > 0 && !ts.pending[0].deadline.After(now) {
		heap.Pop(&ts.pending).(*timer).notice.send()
	}
	switch {
	case len(ts.pending) == 0:
	case ts.alarm == nil:
		ts.alarm = time.AfterFunc(time.Until(ts.pending[0].deadline), ts.ring)
	default:
		ts.alarm.Reset(time.Until(ts.pending[0].deadline))
	}
}

func (ts *timers) ring() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.fireDue()
}

func (ts *timers) discard() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.pending = nil
	if ts.alarm != nil {
		ts.alarm.Stop()
	}
}

// A timerHeap has the next timer to fire first.
type timerHeap []*timer

func (h timerHeap) Len() int      { return len(h) }
func (h timerHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *timerHeap) Push(t any)   { *h = append(*h, t.(*timer)) }

func (h timerHeap) Less(i, j int) bool {
	return cmp.Or(h[i].deadline.Compare(h[j].deadline), cmp.Compare(h[i].serial, h[j].serial)) < 0
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return t
}
