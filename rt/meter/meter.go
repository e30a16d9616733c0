// Package meter counts what a running program does, for package ops to show.
package meter

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Bounds are the longest durations that a [Histogram]'s buckets hold.
var Bounds = [...]time.Duration{
	100 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond,
	10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2500 * time.Millisecond, 10 * time.Second,
}

// A Histogram counts durations.
type Histogram struct {
	buckets [len(Bounds) + 1]atomic.Int64
	micros  atomic.Int64 // nanoseconds would overflow within weeks of many long requests
}

// Since counts the time since began.
func (h *Histogram) Since(began time.Time) {
	took := time.Since(began)
	bucket, _ := slices.BinarySearch(Bounds[:], took)
	h.buckets[bucket].Add(1)
	h.micros.Add(took.Round(time.Microsecond).Microseconds())
}

// Read returns how many durations were within each bound, and then how many there were in all.
func (h *Histogram) Read() (counts []int64, seconds float64) {
	var total int64
	for i := range h.buckets {
		total += h.buckets[i].Load()
		counts = append(counts, total)
	}
	return counts, float64(h.micros.Load()) / 1e6
}

// Requests counts those of a process's servers.
type Requests struct {
	Running   atomic.Int64
	Answered  Family[Outcome, atomic.Int64]
	Durations Family[Route, Histogram]
}

// A Route is a kind of request. Clients must not be able to make up new ones.
type Route struct{ Method, Pattern string }

// An Outcome is a kind of request and its answer.
type Outcome struct {
	Route
	Status int
}

// A Family has a meter for each key.
type Family[K comparable, M any] struct {
	mu     sync.RWMutex
	meters map[K]*M
}

// Of returns the meter of key, which starts at zero.
func (f *Family[K, M]) Of(key K) *M {
	f.mu.RLock()
	m := f.meters[key]
	f.mu.RUnlock()
	if m != nil {
		return m
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.meters == nil {
		f.meters = map[K]*M{}
	}
	if f.meters[key] == nil {
		f.meters[key] = new(M)
	}
	return f.meters[key]
}

// All returns the meters so far.
func (f *Family[K, M]) All() map[K]*M {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return maps.Clone(f.meters)
}
