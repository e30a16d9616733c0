package rt

import (
	"path"
	"runtime"
	"strings"
	"sync"
)

// A CallTable turns the stack of generated Go into that of its program.
type CallTable struct {
	Calls []CallSite
	// Lines is for profiles. For each file it has rows of a Go line, the line of the source
	// that begins there or else 0, and the quoted name of that source unless it is the last one's.
	Lines map[string]string

	indexOnce sync.Once
	index     map[callKey]Site
	frames    sync.Map // the goFrame of each program counter met so far
}

// A CallSite is a call in generated Go, and the place that it stands for.
type CallSite struct {
	File string // without its directory
	Line int
	// Callee is the name of a Go function, or * and a dot before that of a method. It
	// is empty for a call of the runtime, which may call the program back.
	Callee string
	At     Site // as for [Trap.Pass]
}

type callKey struct {
	file   string
	line   int
	callee string
}

type goFrame struct {
	file, function string
	line           int
	startsTask     bool
	startsSteps    bool
}

// Try is [Try] for a catch arm that may look at the stack.
func (table *CallTable) Try(body func()) (caught *Error) {
	trap := Intercept(body)
	if trap == nil {
		return nil
	}
	table.resolve(trap)
	return trap.Record()
}

// TryJump is [TryJump] for such an arm.
func (table *CallTable) TryJump(body func() Jump) (jump Jump, caught *Error) {
	caught = table.Try(func() { jump = body() })
	return jump, caught
}

// Intercept is [Catch] for a trap that may be raised again or reported, and so
// must keep its stack.
func Intercept(body func()) (trap *Trap) {
	defer func() {
		if trap = AsTrap(recover()); trap != nil {
			trap.capture()
		}
	}()
	body()
	return nil
}

// capture notes Go's stack, to which the frames that panicked still belong while
// a deferred function runs.
func (t *Trap) capture() {
	if t.stack.counters != nil || t.stack.rethrown != "" {
		return
	}
	for room := 32; ; room *= 8 {
		counters := make([]uintptr, room)
		if count := runtime.Callers(1, counters); count < room {
			t.stack.counters = counters[:count]
			return
		}
	}
}

// resolve gives trap the callers that its program counters stand for. Those
// below the start of its task belong to one that lent its goroutine, and those
// below the steps in which it is caught to a server or a worker.
func (table *CallTable) resolve(trap *Trap) {
	table.indexOnce.Do(func() {
		table.index = make(map[callKey]Site, len(table.Calls))
		for _, c := range table.Calls {
			table.index[callKey{c.File, c.Line, strings.TrimPrefix(c.Callee, "*.")}] = c.At
		}
	})
	callee := ""
	for _, counter := range trap.stack.counters {
		frame := table.frameAt(counter)
		if frame.startsSteps && trap.stack.left > 0 {
			trap.stack.left--
		} else if frame.startsTask || frame.startsSteps {
			break
		}
		if at, found := table.index[callKey{frame.file, frame.line, callee}]; found {
			trap.Pass(true, at)
		} else {
			trap.Pass(false, table.index[callKey{frame.file, frame.line, ""}])
		}
		callee = frame.function
	}
	trap.stack.counters = nil
}

// frameAt relies on runtime.Callers giving even an inlined call a counter of its own.
func (table *CallTable) frameAt(counter uintptr) *goFrame {
	known, ok := table.frames.Load(counter)
	if !ok {
		frame, _ := runtime.CallersFrames([]uintptr{counter}).Next()
		known, _ = table.frames.LoadOrStore(counter, &goFrame{
			file: path.Base(frame.File), line: frame.Line,
			function:    frame.Function[strings.LastIndexByte(frame.Function, '.')+1:],
			startsTask:  strings.HasSuffix(frame.Function, "/rt.(*Task).Guard"),
			startsSteps: strings.HasSuffix(frame.Function, "/rt.(*Task).Abandonable"),
		})
	}
	return known.(*goFrame)
}
