// Package handle keeps the listeners, connections and pipes that programs name
// by number, and gives their reads and writes the language's rules for
// deadlines, stop requests and turns.
package handle

import (
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"wo/rt"
	"wo/rt/std/syserr"
)

// A Conn is what a handle names. A net.Conn is one, and so is an *os.File.
type Conn interface {
	io.ReadWriteCloser
	Deadlines
}

// Deadlines is how waits are ended, as on a net.Conn.
type Deadlines interface {
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// standardHandles is how many handles are open from the start.
const standardHandles = 3

type table struct {
	mu      sync.RWMutex
	handles map[int64]*Handle
	last    int64
	setUp   sync.Once
}

func tableOf(t *rt.Task) *table {
	tab := rt.State[table](t.Process)
	tab.setUp.Do(func() {
		tab.mu.Lock()
		defer tab.mu.Unlock()
		tab.handles, tab.last = make(map[int64]*Handle), standardHandles-1
		for id, file := range [standardHandles]*os.File{os.Stdin, os.Stdout, os.Stderr} {
			tab.handles[int64(id)] = newHandle(file, standardStream(file))
		}
		t.Process.OnInterrupt(tab.interrupt)
	})
	return tab
}

// interrupt ends the waits of the tasks that must stop. Looking for them then is
// cheaper than having every wait watch for it.
func (tab *table) interrupt() {
	tab.mu.RLock()
	defer tab.mu.RUnlock()
	for _, h := range tab.handles {
		h.interrupt(Input)
		h.interrupt(Output)
	}
}

// Add gives conn a new handle, which then owns it. Conn must have no deadline set.
func Add(t *rt.Task, conn Conn) int64 {
	h := newHandle(conn, NewStream(conn))
	tab := tableOf(t)
	tab.mu.Lock()
	defer tab.mu.Unlock()
	tab.last++
	tab.handles[tab.last] = h
	return tab.last
}

// Find returns the open handle id, or nil.
func Find(t *rt.Task, id int64) *Handle {
	tab := tableOf(t)
	tab.mu.RLock()
	defer tab.mu.RUnlock()
	return tab.handles[id]
}

// Get returns the handle id, which must be open.
func Get(t *rt.Task, id int64, at rt.Site) *Handle {
	t.Reached(at)
	h := Find(t, id)
	if h == nil {
		syserr.Check(syscall.EBADF, at)
	}
	return h
}

// Close closes the handle id, if it is open.
func Close(t *rt.Task, id int64) {
	tab := tableOf(t)
	tab.mu.Lock()
	h := tab.handles[id]
	delete(tab.handles, id)
	tab.mu.Unlock()
	if h != nil {
		h.close()
	}
}

// Release closes what the program opened, when it ends. An actor's handles outlive it.
func (tab *table) Release(owner *rt.Task) {
	if owner != nil {
		return
	}
	tab.mu.Lock()
	defer tab.mu.Unlock()
	for id, h := range tab.handles {
		if id >= standardHandles {
			delete(tab.handles, id)
			h.close()
		}
	}
}
