package log

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"wo/rt"
)

const idKey = "request_id"

// Request is httpd.log_request. It gives t's request an id, and has it logged once
// it is answered. givenID is what a proxy may have called it.
func Request(t *rt.Task, method, path, givenID string) {
	if t.Trace != nil {
		return
	}
	r := &request{task: t, method: method, path: path, Trace: rt.Trace{ID: givenID, Began: t.Arrival()}}
	if r.Logger = r; !isID(givenID) {
		r.ID = fmt.Sprintf("%016x", rand.Uint64())
	}
	if t.Dispatches == 0 { // the program routes it by itself, and keeps the answer
		r.log(slog.LevelInfo)
		return
	}
	t.Trace = &r.Trace
}

func isID(text string) bool {
	const longest = 64
	isPlain := func(r rune) bool {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '-' || r == '_'
	}
	return text != "" && len(text) <= longest && strings.TrimFunc(text, isPlain) == ""
}

type request struct {
	rt.Trace
	task         *rt.Task
	method, path string
}

func (r *request) End(status int64) {
	level := slog.LevelInfo
	if status >= 500 {
		level = slog.LevelError
	}
	r.log(level, slog.Int64("status", status), millis("duration_ms", time.Since(r.Began)), millis("wait_ms", r.Waited))
}

func millis(key string, d time.Duration) slog.Attr {
	return slog.Float64(key, float64(d.Microseconds())/1000)
}

func (r *request) log(level slog.Level, outcome ...slog.Attr) {
	s := settingsOf(r.task)
	if level < s.level {
		return
	}
	record := newRecord(level, r.method+" "+r.path)
	if s.json {
		record.AddAttrs(slog.String("method", r.method), slog.String("path", r.path))
	}
	record.AddAttrs(outcome...)
	record.AddAttrs(slog.String(idKey, r.ID))
	r.task.Log(s.spell(record))
}

func (r *request) Tag(report string) string {
	news, stack, hasStack := strings.Cut(report, "\n")
	s := settingsOf(r.task)
	if !s.json {
		return news + " " + idKey + "=" + r.ID + report[len(news):]
	}
	record := newRecord(slog.LevelError, news)
	if hasStack {
		record.AddAttrs(slog.String("stack", stack))
	}
	record.AddAttrs(slog.String(idKey, r.ID))
	return s.spell(record)
}
