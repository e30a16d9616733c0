// Package limit counts requests for the framework's Limiter. The counts belong to
// the process, not to a table, so that counting makes no request a writer and
// survives one that is undone.
package limit

import (
	"hash/maphash"
	"net/netip"
	"strconv"
	"sync"

	"wo/rt"
)

// maxClients is how many windows one policy keeps. Past it, the oldest closes early.
const maxClients = 100_000

// A policy is what limiters that count together have in common.
type policy struct {
	name          string
	limit, window int64
}

type counters struct {
	mu       sync.Mutex
	byPolicy map[policy]*windows
}

// windows holds the open windows of one policy, by a hash of the client, whose
// name may be of any length.
type windows struct {
	open   map[uint64]window
	opened []uint64 // oldest first
}

type window struct{ requests, endsAt int64 }

var seed = maphash.MakeSeed()

// Count is httpd.count_request. It counts a request of client, and returns how
// many more it may make, and the second at which its window ends. If this one is
// over the limit, the seconds until then follow.
func Count(t *rt.Task, name, client string, limit, windowMS, now int64) *rt.List[string] {
	w := rt.State[counters](t.Process).count(policy{name, limit, windowMS}, maphash.String(seed, client), now)
	figures := []string{strconv.FormatInt(max(limit-w.requests, 0), 10), wholeSeconds(w.endsAt)}
	if w.requests > limit {
		figures = append(figures, wholeSeconds(w.endsAt-now))
	}
	return rt.NewList(figures...)
}

func wholeSeconds(ms int64) string { return strconv.FormatInt((ms+999)/1000, 10) }

func (c *counters) count(p policy, client uint64, now int64) window {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := c.byPolicy[p]
	if all == nil {
		if c.byPolicy == nil {
			c.byPolicy = map[policy]*windows{}
		}
		all = &windows{open: map[uint64]window{}}
		c.byPolicy[p] = all
	}
	for len(all.opened) > 0 && all.open[all.opened[0]].endsAt <= now {
		all.closeOldest()
	}
	w, isOpen := all.open[client]
	if !isOpen {
		if len(all.opened) == maxClients {
			all.closeOldest()
		}
		all.opened = append(all.opened, client)
	}
	if !isOpen || w.endsAt <= now { // it outlasts its end if the clock has gone back since an older one opened
		w = window{endsAt: now + p.window}
	}
	w.requests++
	all.open[client] = w
	return w
}

func (all *windows) closeOldest() {
	delete(all.open, all.opened[0])
	all.opened = all.opened[1:]
}

// Network is httpd.network_of. One client has a whole /64 of IPv6 to choose from.
func Network(address string) string {
	ip, err := netip.ParseAddr(address)
	switch ip = ip.Unmap(); {
	case err != nil:
		return address
	case ip.Is4():
		return ip.String()
	}
	network, _ := ip.Prefix(64)
	return network.String()
}
