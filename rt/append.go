package rt

import (
	"slices"
	"strconv"
	"sync"
	"unsafe"
)

// An Appender makes `s = s .. t` in a loop cost the length of t, by keeping
// spare room after the text that it last returned. The zero value is ready; one
// that has been used must not be copied.
type Appender struct{ buf []byte }

// Append returns s followed by parts.
func (a *Appender) Append(s string, parts ...string) string {
	size := len(s)
	for _, part := range parts {
		size += len(part)
	}
	// Writing past the end of buf disturbs no text, so s may be any tail of it.
	start := len(a.buf) - len(s)
	switch {
	case !a.endsWith(s):
		a.buf = append(make([]byte, 0, size), s...)
	case start+size > cap(a.buf):
		a.buf = append(make([]byte, 0, max(size+len(s), 64)), s...)
	default:
		a.buf = a.buf[start:]
	}
	for _, part := range parts {
		a.buf = append(a.buf, part...)
	}
	return Freeze(a.buf)
}

// A Draft is [Appender.Append] in steps, which spares a number a text of its own.
// One that a trap leaves unfinished has changed nothing.
type Draft struct {
	owner *Appender
	buf   []byte
}

// After starts a draft with s.
func (a *Appender) After(s string) Draft {
	const room = 32
	if !a.endsWith(s) {
		a.buf = append(make([]byte, 0, len(s)+room), s...)
	}
	return Draft{a, a.buf[len(a.buf)-len(s):]}
}

// Text adds s.
func (d Draft) Text(s string) Draft { return Draft{d.owner, append(d.buf, s...)} }

// Int adds n, as [IntToText] spells it.
func (d Draft) Int(n int64) Draft { return Draft{d.owner, strconv.AppendInt(d.buf, n, 10)} }

// Done returns the text.
func (d Draft) Done() string {
	d.owner.buf = d.buf
	return Freeze(d.buf)
}

// endsWith reports whether s is the very bytes that end the buffer.
func (a *Appender) endsWith(s string) bool {
	return s != "" && len(s) <= len(a.buf) && unsafe.StringData(s) == &a.buf[len(a.buf)-len(s)]
}

// recentAppenders holds those behind the long texts that were last extended, the latest first.
type recentAppenders [8]Appender

var idleAppenders = sync.Pool{New: func() any { return new(recentAppenders) }}

// Extend is [Appender.Append] for a text in a field or an element, which has
// nowhere to keep its buffer. A few such texts can grow by turns.
func Extend(s string, parts ...string) string {
	const cheapToCopy = 256
	if len(s) < cheapToCopy {
		return new(Appender).Append(s, parts...)
	}
	recent := idleAppenders.Get().(*recentAppenders)
	i := slices.IndexFunc(recent[:], func(a Appender) bool { return a.endsWith(s) })
	if i < 0 {
		i = len(recent) - 1
	}
	used := recent[i]
	s = used.Append(s, parts...)
	copy(recent[1:], recent[:i])
	recent[0] = used
	idleAppenders.Put(recent)
	return s
}
