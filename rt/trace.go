package rt

import "time"

// A Trace follows a request that is to be logged.
type Trace struct {
	ID     string
	Began  time.Time
	Waited time.Duration // for its turn, the store and the disk, and in its own waits
	Logger TraceLogger
}

// A TraceLogger spells what is logged of one request.
type TraceLogger interface {
	// Tag returns the report of some trouble, marked as this request's.
	Tag(report string) string
	// End logs the request.
	End(status int64)
}

// Arrival returns when the request that t is answering began.
func (t *Task) Arrival() time.Time {
	if s := t.steps; s != nil && len(s.parts) == 0 {
		return s.began
	}
	return time.Now()
}

// addWaits counts the time of some steps, other than that for which they computed.
func (tr *Trace) addWaits(began time.Time, computed time.Duration) {
	tr.Waited += max(time.Since(began)-computed, 0)
}

// Tagged is httpd.tagged. It marks a report with the id of t's request, if that has one.
func Tagged(t *Task, report string) string {
	if t.Trace == nil {
		return report
	}
	return t.Trace.Logger.Tag(report)
}

// EndTrace is httpd.end_trace. It logs a request that had no socket, unless that is part of another.
func EndTrace(t *Task, status int64) {
	if trace := t.Trace; trace != nil && t.Dispatches == 0 {
		t.Trace = nil
		trace.Logger.End(status)
	}
}
