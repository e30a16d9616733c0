package httpd

import "sync"

// net/http sends a response in two writes if it outgrows a buffer of 4 KiB, which costs
// both ends a system call and a packet more. Up to this size, copying it is cheaper.
const leastGathered, mostGathered = 4 << 10, 64 << 10

// A gatherer joins the writes of one response.
type gatherer struct {
	awaited int
	held    *[]byte // nil unless it is gathering
}

var gatherBuffers = sync.Pool{New: func() any { return new([]byte) }}

// await holds back the next writes until they amount to size, which they must come to.
func (g *gatherer) await(size int) {
	if leastGathered < size && size <= mostGathered {
		g.awaited, g.held = size, gatherBuffers.Get().(*[]byte)
	}
}

// gather takes p, and gives write all that it holds once that is enough.
func (g *gatherer) gather(p []byte, write func([]byte) (int, error)) (int, error) {
	held := g.held
	if *held = append(*held, p...); len(*held) < g.awaited {
		return len(p), nil
	}
	written, err := write(*held)
	written = max(written-(len(*held)-len(p)), 0)
	*held, g.held = (*held)[:0], nil
	gatherBuffers.Put(held)
	return written, err
}
