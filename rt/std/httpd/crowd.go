package httpd

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// A crowd counts a process's connections, to give their memory back when many have
// left. A quiet server collects no garbage, and would keep it for minutes.
type crowd struct {
	mu         sync.Mutex
	size, peak int
}

const (
	leastCrowd  = 256
	bytesEach   = 16 << 10 // buffers and a stack, at least
	settlingGap = 200 * time.Millisecond
)

func (c *crowd) join() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.size++
	c.peak = max(c.peak, c.size)
}

func (c *crowd) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size--; c.peak >= leastCrowd && c.size <= c.peak/8 {
		gone := uint64(c.peak)
		c.peak = c.size
		time.AfterFunc(settlingGap, func() { giveBack(gone * bytesEach) })
	}
}

// giveBack does nothing if the heap dwarfs what is to gain, so that clients cannot
// make a large server collect again and again.
func giveBack(gain uint64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if live[0].Value.Uint64() <= 8*gain {
		runtime.GC() // net/http's pools last for two collections
		debug.FreeOSMemory()
	}
}
