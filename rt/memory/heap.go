package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A heap is what Go's runtime says of its memory, in bytes.
type heap struct {
	cycle     int64 // the number of the last collection
	live      int64 // what that found in use
	objects   int64 // the same, and all that has been allocated since
	fragments int64 // free, but only for objects of certain sizes
	idle      int64 // free for anything
	mapped    int64 // those three, and the runtime's own
}

func readHeap() heap {
	samples := [...]metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/total:bytes"},
	}
	metrics.Read(samples[:])
	at := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return heap{cycle: at(0), live: at(1), objects: at(2), fragments: at(3), idle: at(4) + at(5), mapped: at(6)}
}

// footprint is what cannot be given back to the system now.
func (h heap) footprint() int64 { return h.mapped - h.idle }

// needed is what no collection could free.
func (h heap) needed() int64 { return h.footprint() - h.objects - h.fragments + h.live }

// softLimit returns GOMEMLIMIT, which the runtime has parsed. A gauge never raises it.
func softLimit() int64 {
	if setting := os.Getenv("GOMEMLIMIT"); setting == "" || setting == "off" {
		return unlimited
	}
	return debug.SetMemoryLimit(-1)
}

func systemLimits(h heap) []limit {
	if runtime.GOOS != "linux" {
		return nil
	}
	return linuxLimits(os.DirFS("/"), h.mapped)
}

// afterCollection calls f once the next collection is over, and perhaps much later.
func afterCollection(f func()) {
	runtime.AddCleanup(new(*byte), func(struct{}) { f() }, struct{}{})
}
