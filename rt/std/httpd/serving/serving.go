// Package serving has the members of httpd that need no socket. They are apart so
// that a program which drains jobs but has no server does not link net/http.
package serving

import (
	"sync"
	"time"

	"wo/rt"
)

// A Conn is a connection that a server has accepted.
type Conn interface {
	// Closed reports whether no request is running on it, and either end has closed it.
	Closed() bool
}

// A Turn is the [rt.Turn] of a task that is serving a connection.
type Turn interface {
	rt.Turn
	// Connection returns the number that [Register] gave.
	Connection() int64
	// Abandoned reports that the client has gone.
	Abandoned() bool
	// CountAs names the route that the request is counted under.
	CountAs(pattern string)
}

type registry struct {
	mu   sync.Mutex
	open map[int64]Conn
	last int64
}

// Register numbers c. Numbers follow the clock, so that one which a job kept from
// an earlier run names no connection of this one.
func Register(p *rt.Process, c Conn) int64 {
	r := rt.State[registry](p)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil {
		r.open = map[int64]Conn{}
	}
	r.last = max(r.last+1, time.Now().UnixMicro())
	r.open[r.last] = c
	return r.last
}

// Forget undoes Register.
func Forget(p *rt.Process, number int64) {
	r := rt.State[registry](p)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.open, number)
}

// Routed is httpd.routed. A request that another has dispatched is not counted.
func Routed(t *rt.Task, pattern string) {
	if t.Process.Requests == nil || t.Dispatches > 1 {
		return
	}
	if turn, ok := t.Turn.(Turn); ok {
		turn.CountAs(pattern)
	}
}

// HasClosed is httpd.has_closed.
func HasClosed(t *rt.Task, number int64) bool {
	r := rt.State[registry](t.Process)
	r.mu.Lock()
	c := r.open[number]
	r.mu.Unlock()
	return c == nil || c.Closed()
}
