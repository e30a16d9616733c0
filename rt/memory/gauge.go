// Package memory keeps a process within the memory that it may have.
//
// Left alone, Go's collector lets a heap reach twice what is in use, whatever the
// system allows. A [Gauge] gives it a ceiling below the lowest limit, and less slack as
// the heap grows. It also says when the data must stop growing, which is early enough to
// leave room for reads, for a compaction, and for loading the same data again.
package memory

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// Shares of the system's limit, in percent.
const (
	ceilingShare = 90 // the collector's target
	chokeShare   = 93 // past it, new work waits for the collector
)

// Shares of the ceiling, in percent.
const (
	warningShare = 70
	fullShare    = 85
)

// The garbage that may build up is a share of the live heap, or a fixed size if that is more.
const (
	slackShare = 20
	leastSlack = 128 << 20
)

const (
	glance    = 10 * time.Millisecond // between looks at a heap that is near its ceiling
	limitsAge = time.Second           // after which they are read again: a container can be resized
)

// A Gauge watches the memory of the process. Until Govern, it changes and refuses nothing.
type Gauge struct {
	full, choked atomic.Bool
	collecting   sync.RWMutex // held while choked

	mu     sync.Mutex
	report func(message string) // nil unless it governs
	loaded bool
	timer  *time.Timer

	read           time.Time // when the limits were
	hard           int64     // the lowest of the system's
	ceiling        int64
	source         string // of the ceiling
	given          int64  // GOMEMLIMIT
	cycle, percent int64  // the last collection seen, and the slack set for it
	allocated      int64  // the size of the objects at the last look

	warned, refusing bool
	nextMeasure      time.Time // when Admits is next to collect, whatever has been deleted
	rows             int64     // how many there were when it last did
}

// Govern has g steer the collector until Close. A program that never collects pays nothing for it.
func (g *Gauge) Govern(report func(message string)) {
	g.report, g.given, g.percent = report, softLimit(), 100
	afterCollection(g.collected)
}

// Loaded says that the data is in memory. Until then most of what is allocated
// stays, so that collecting sooner would only cost time.
func (g *Gauge) Loaded() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.loaded = true; !g.read.IsZero() {
		h := readHeap()
		g.cycle = h.cycle
		g.allow(h, h.objects)
	}
}

// Close gives the collector its own settings back.
func (g *Gauge) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.report != nil && !g.read.IsZero() {
		g.setPercent(100)
		debug.SetMemoryLimit(g.given)
	}
	g.report = nil
	g.full.Store(false)
}

func (g *Gauge) collected() {
	if g.look() {
		afterCollection(g.collected)
	}
}

// look reports whether g still governs.
func (g *Gauge) look() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.report == nil {
		return false
	}
	h := readHeap()
	if h.cycle != g.cycle {
		g.judge(h)
	}
	if h.footprint() > share(g.hard, chokeShare) && h.objects-h.live > share(g.hard, 2) {
		g.choke()
	}
	// Word of a collection can come a whole cycle late, which is too late near the ceiling.
	if h.needed() > g.ceiling/3 {
		pause := glance
		if h.objects == g.allocated {
			pause *= 10
		}
		if g.allocated = h.objects; g.timer == nil {
			g.timer = time.AfterFunc(pause, func() { g.look() })
		}
		g.timer.Reset(pause)
	}
	return true
}

// judge acts on the outcome of a collection.
func (g *Gauge) judge(h heap) {
	if g.cycle = h.cycle; time.Since(g.read) > limitsAge {
		g.readLimits(h)
	}
	g.allow(h, h.live)
	switch needed := h.needed(); {
	case !g.warned && needed > share(g.ceiling, warningShare):
		g.warned = true
		g.report("memory is running low: " + g.describe(h) + "; delete rows or raise the limit")
	case needed < share(g.ceiling, warningShare-10):
		g.warned = false
	}
	full := h.needed() > share(g.ceiling, fullShare) || h.needed()+h.fragments > g.ceiling
	if g.full.Store(full); !full {
		g.nextMeasure = time.Time{}
	}
	if g.refusing && h.needed() < share(g.ceiling, fullShare-2) && !full {
		g.refusing = false
		g.report("memory has room again")
	}
}

func (g *Gauge) readLimits(h heap) {
	was := g.ceiling
	g.read, g.hard, g.ceiling, g.source = time.Now(), unlimited, g.given, "GOMEMLIMIT"
	for _, l := range systemLimits(h) {
		g.hard = min(g.hard, l.size)
		if ceiling := share(max(l.size, 0), ceilingShare); ceiling < g.ceiling {
			g.ceiling, g.source = ceiling, l.name
		}
	}
	if g.ceiling != was {
		debug.SetMemoryLimit(g.ceiling)
	}
}

// allow has the next collection end when the heap has outgrown size by its slack.
func (g *Gauge) allow(h heap, size int64) {
	slack := int64(unlimited)
	if g.loaded {
		slack = max(share(size, slackShare), leastSlack)
	}
	// Data that grows must be seen to pass the mark, so close in on that by halves.
	room := g.ceiling - h.needed()
	slack = min(slack, max(room/2, min(room, share(g.ceiling, 100-fullShare)/2)))
	g.setPercent(min(max((size-h.live+slack)/(h.live/100+1), 5), 100))
}

func (g *Gauge) setPercent(percent int64) {
	if percent != g.percent && os.Getenv("GOGC") == "" {
		g.percent = percent
		debug.SetGCPercent(int(percent))
	}
}

// choke collects while new work waits. Go gives its collector at most half of the
// processors, and then lets the heap pass any limit.
func (g *Gauge) choke() {
	g.collecting.Lock()
	defer g.collecting.Unlock()
	g.choked.Store(true)
	defer g.choked.Store(false)
	runtime.GC()
	g.judge(readHeap())
}

// Pace comes before new work, and waits while garbage is about to overrun the limit.
func (g *Gauge) Pace() {
	if g.choked.Load() {
		g.collecting.RLock()
		defer g.collecting.RUnlock()
	}
}

// Full reports whether the data must ask Admits before it grows.
func (g *Gauge) Full() bool { return g.full.Load() }

// Admits reports whether data that has so many rows may grow. Only a collection can
// tell, so it makes one if many rows have gone, or the last is long enough ago.
func (g *Gauge) Admits(rows int64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if began := time.Now(); g.Full() && (began.After(g.nextMeasure) || rows < g.rows-g.rows/100) {
		runtime.GC()
		g.read = time.Time{}
		g.judge(readHeap())
		g.nextMeasure, g.rows = time.Now().Add(max(time.Second, 10*time.Since(began))), rows
	}
	if g.Full() && !g.refusing {
		g.refusing = true
		g.report("memory is nearly full, and writes that add data fail until there is room: " + g.describe(readHeap()))
	}
	return !g.Full()
}

func (g *Gauge) describe(h heap) string {
	return fmt.Sprintf("%d MiB are in use, and %s leaves room for %d MiB", h.needed()>>20, g.source, share(g.ceiling, fullShare)>>20)
}

// A Reading is the state of the memory, in bytes.
type Reading struct {
	Needed    int64 // by the data and the runtime, as of the last collection
	Footprint int64 // the same, with garbage
	Capacity  int64 // the most that may be needed before growth is refused; 0 if no limit is known
}

// Read returns the state of the memory that g governs.
func (g *Gauge) Read() Reading {
	g.mu.Lock()
	defer g.mu.Unlock()
	h := readHeap()
	if g.report != nil {
		g.readLimits(h)
	}
	r := Reading{Needed: h.needed(), Footprint: h.footprint()}
	if g.ceiling != unlimited {
		r.Capacity = share(g.ceiling, fullShare)
	}
	return r
}

func share(size, percent int64) int64 { return size / 100 * percent }
