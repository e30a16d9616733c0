package httpd

import (
	"net/http"
	"time"

	"wo/rt"
	"wo/rt/meter"
)

// statusGone is what proxies log for a request whose client left before it was answered.
const statusGone = 499

// An account is what is kept of a request for the metrics and the log.
type account struct {
	began   time.Time // zero unless requests are counted
	pattern string
	trace   *rt.Trace
	dropped bool // its client left while it waited to run
}

// CountAs implements [serving.Turn].
func (x *exchange) CountAs(pattern string) { x.pattern = pattern }

func (x *exchange) openAccount() {
	if requests := x.conn.server.task.Process.Requests; requests != nil {
		requests.Running.Add(1)
		x.began = time.Now()
	}
}

func (x *exchange) closeAccount() {
	if x.trace == nil && x.began.IsZero() {
		return
	}
	status := x.status
	switch {
	case x.conn.hijacked.Load():
		status = http.StatusSwitchingProtocols
	case x.dropped:
		status = statusGone
	}
	if x.trace != nil {
		x.trace.Logger.End(int64(status))
	}
	if x.began.IsZero() {
		return
	}
	requests, route := x.conn.server.task.Process.Requests, meter.Route{Method: knownMethod(x.source.Method), Pattern: x.pattern}
	requests.Running.Add(-1)
	requests.Answered.Of(meter.Outcome{Route: route, Status: status}).Add(1)
	if !x.streaming && status != http.StatusSwitchingProtocols { // those last as long as their clients like
		requests.Durations.Of(route).Since(x.began)
	}
}

var methods = [...]string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

// knownMethod returns a constant, which keeps no request's memory alive.
func knownMethod(method string) string {
	for _, known := range methods {
		if method == known {
			return known
		}
	}
	return "other"
}

// nameRequest tells the client the id under which its request is logged.
func (x *exchange) nameRequest(trace *rt.Trace) {
	const name = "X-Request-Id"
	if header := x.writer.Header(); trace != nil && header[name] == nil {
		header[name] = []string{trace.ID}
	}
}
