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

// The ceiling is the collector's target. It leaves a share of the system's limit for the
// requests in flight, and more of a small one.
const (
	marginShare      = 10
	smallMarginShare = 25
	smallMargin      = 32 << 20
)

// Shares of the ceiling, in percent.
const (
	tightShare   = 60
	warningShare = 70
	fullShare    = 85
)

// The garbage that may build up is a share of the live heap, or a fixed size if that is more.
const (
	slackShare = 15
	leastSlack = 96 << 20
	// A server may have this much even if that is more than its live heap.
	servingSlack = 16 << 20
)

// The bounds on what GOGC is set to.
const (
	leastPercent   = 5
	usualPercent   = 100
	loadingPercent = 300
	servingPercent = 400 // with which Go collects no heap under servingSlack
)

const (
	glance    = 10 * time.Millisecond  // between looks at a heap that is near its ceiling
	paceGap   = 200 * time.Microsecond // between those that new work takes
	limitsAge = time.Second            // after which they are read again: a container can be resized
)

// A Gauge watches the memory of the process. Until Govern, it changes and refuses nothing.
type Gauge struct {
	full, tight atomic.Bool
	serves      atomic.Bool
	started     time.Time
	paced       atomic.Int64 // since then, when Pace last looked

	mu     sync.Mutex
	report func(message string) // nil unless it governs
	loaded bool
	timer  *time.Timer

	read           time.Time // when the limits were
	choke          int64     // the footprint at which new work waits for the collector
	least          int64     // what was needed after the last such wait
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
	g.report, g.given, g.percent, g.started = report, softLimit(), usualPercent, time.Now()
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
		g.allow(h, h.objects, loadingPercent) // much of it is newer than the last collection
	}
}

// Serves says that the process answers requests. With a small heap, their garbage
// would start a collection every few milliseconds.
func (g *Gauge) Serves() { g.serves.Store(true) }

// runningPercent is the most slack that a heap gets once its data is loaded.
func (g *Gauge) runningPercent(h heap) int64 {
	if !g.serves.Load() {
		return usualPercent
	}
	return min(max(servingSlack/(h.live/100+1), usualPercent), servingPercent)
}

// Close gives the collector its own settings back.
func (g *Gauge) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.report != nil && !g.read.IsZero() {
		g.setPercent(usualPercent)
		debug.SetMemoryLimit(g.given)
	}
	g.report = nil
	g.full.Store(false)
	g.tight.Store(false)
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
	if h.footprint() > g.choke {
		g.tight.Store(true)
	}
	// Word of a collection can come a whole cycle late, which only a small heap can afford.
	if isNear := h.needed() > g.ceiling/3; isNear || h.live > leastSlack {
		pause := glance
		if !isNear || h.objects == g.allocated {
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
	if g.loaded {
		g.allow(h, h.live, g.runningPercent(h))
	} else {
		g.allow(h, h.live, loadingPercent)
	}
	g.tight.Store(h.needed() > share(g.choke, tightShare))
	g.least = min(g.least, h.needed())
	switch needed := h.needed(); {
	case !g.warned && needed > share(g.ceiling, warningShare):
		g.warned = true
		g.report("memory is running low: " + g.describe(h) + "; delete rows or raise the limit")
	case needed < share(g.ceiling, tightShare):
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
	g.read, g.choke, g.ceiling, g.source = time.Now(), unlimited, g.given, "GOMEMLIMIT"
	for _, l := range systemLimits(h) {
		size := max(l.size, 0)
		margin := max(share(size, marginShare), min(smallMargin, share(size, smallMarginShare)))
		if g.choke = min(g.choke, size-margin); size-margin < g.ceiling {
			g.ceiling, g.source = size-margin, l.name
		}
	}
	if g.ceiling != was {
		debug.SetMemoryLimit(g.ceiling)
	}
}

// allow has the next collection end when the heap has outgrown size by its slack.
func (g *Gauge) allow(h heap, size, mostPercent int64) {
	slack := int64(unlimited)
	if g.loaded {
		slack = max(share(size, slackShare), leastSlack)
	}
	// Data that grows must be seen to pass the mark, so close in on that by halves.
	room := g.ceiling - h.needed()
	slack = min(slack, max(room/2, min(room, share(g.ceiling, 100-fullShare)/2)))
	g.setPercent(min(max((size-h.live+slack)/(h.live/100+1), leastPercent), mostPercent))
}

func (g *Gauge) setPercent(percent int64) {
	if percent != g.percent && os.Getenv("GOGC") == "" {
		g.percent = percent
		debug.SetGCPercent(int(percent))
	}
}

// Pace comes before new work, and collects first if garbage is about to overrun the system's
// limit. Go gives its collector at most half of the processors, and then lets the heap pass any.
func (g *Gauge) Pace() {
	if g.tight.Load() {
		g.pace()
	}
}

func (g *Gauge) pace() {
	if time.Since(g.started)-time.Duration(g.paced.Load()) < paceGap {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	// If the last such collection left nearly as much, it is not garbage.
	if h := readHeap(); g.report != nil && h.footprint() > g.choke && h.footprint()-h.fragments-g.least > share(g.choke, 2) {
		runtime.GC()
		h = readHeap()
		g.judge(h)
		g.least = h.needed()
	}
	g.paced.Store(int64(time.Since(g.started)))
}

// Full reports whether the data must ask Admits before it grows.
func (g *Gauge) Full() bool { return g.full.Load() }

// Admits reports whether data that has so many rows may grow. Only a collection can
// tell, so it makes one if many rows have gone, or the last is long enough ago.
func (g *Gauge) Admits(rows int64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if began := time.Now(); g.Full() && (began.After(g.nextMeasure) || rows < g.rows-g.rows/100) {
		g.mu.Unlock() // so that reads go on
		runtime.GC()
		if g.mu.Lock(); g.report == nil {
			return true
		}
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
