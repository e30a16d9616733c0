package httpd

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"wo/rt"
	"wo/rt/std/handle"
)

// farewell is how long an event stream may take to end, once it is over.
const farewell = time.Second

// An eventStream is a response of server-sent events. It has no end of its own, so it is kept
// alive while it is idle, and is over when its client goes or the program is asked to stop.
type eventStream struct {
	x    *exchange
	over context.Context

	mu        sync.Mutex // guards writing, and what follows
	keepAlive *time.Timer
	isMidLine bool
	hasEnded  bool

	release func()
}

func isEventStream(header http.Header) bool {
	return strings.HasPrefix(first(header, "Content-Type"), "text/event-stream") && header["Content-Encoding"] == nil
}

func newEventStream(t *rt.Task, x *exchange) *eventStream {
	over, unbind := t.EndWaitsWith(x.source.Context())
	e := &eventStream{x: x, over: over}
	ended, settled := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(over, func() {
		defer close(settled)
		select {
		case <-ended:
		case <-time.After(farewell):
			x.breakOff()
		}
	})
	e.release = func() {
		if close(ended); !stop() {
			<-settled
		}
		unbind()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.keepAlive = time.AfterFunc(e.interval(), e.sendComment)
	return e
}

// interval is within the minute that proxies give an idle response, and within the server's own timeout.
func (e *eventStream) interval() time.Duration {
	return min(cmp.Or(e.x.conn.server.timeout, partTimeout), partTimeout) / 2
}

func (e *eventStream) send(piece string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if piece != "" {
		e.isMidLine = !strings.HasSuffix(piece, "\n")
	}
	return e.x.send(piece) && e.over.Err() == nil
}

func (e *eventStream) sendComment() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.hasEnded && (e.isMidLine || !e.x.streaming || e.x.send(":\n")) {
		e.keepAlive.Reset(e.interval())
	}
}

// end returns once nothing will touch the response any more.
func (e *eventStream) end() {
	e.mu.Lock()
	e.hasEnded = true
	e.keepAlive.Stop()
	e.mu.Unlock()
	e.release()
}

// breakOff fails the write that a client is not taking.
func (x *exchange) breakOff() {
	if socket := patientUnder(x.conn.socket); socket != nil && x.source.ProtoMajor == 1 {
		socket.Close()
	} else {
		http.NewResponseController(x.writer).SetWriteDeadline(handle.LongAgo())
	}
}
