package rt

import (
	"fmt"
	"strings"
)

// A stack is the calls under which a trap arose. Nothing records them while a
// program runs: whoever catches the trap, and wants them, reads them off the
// machine's stack before that is gone.
type stack struct {
	callers []Site // innermost first
	// isOwed is set if the site from which the last function was called is still to come.
	isOwed bool

	counters []uintptr // of Go's stack, until a [CallTable] makes callers of them
	left     int       // how many calls of [Task.Abandonable] among them the trap has left
	rethrown string    // the text of an earlier catch, which is final
}

// Pass adds the next call, going outwards, to t's stack. isFrame says that it
// entered a function of the program. at is empty in code that is no frame itself,
// such as a default, for which the next site stands in.
func (t *Trap) Pass(isFrame bool, at Site) {
	s := &t.stack
	if s.isOwed = s.isOwed || isFrame; s.isOwed && at != "" {
		s.callers, s.isOwed = append(s.callers, at), false
	}
}

// How many lines are kept at either end of a long stack.
const (
	innerLines = 25
	outerLines = 15
)

// Stack returns the place of t and of each call above it, a line each.
func (t *Trap) Stack() string {
	if t.stack.rethrown != "" {
		return t.stack.rethrown
	}
	type run struct {
		at    Site
		count int
	}
	runs := []run{{t.At, 1}}
	for _, at := range t.stack.callers {
		if last := len(runs) - 1; last > 0 && runs[last].at == at {
			runs[last].count++
		} else {
			runs = append(runs, run{at, 1})
		}
	}
	var lines []string
	hidden := 0
	for i, r := range runs {
		if i >= innerLines && i < len(runs)-outerLines && len(runs) > innerLines+outerLines+1 {
			hidden += r.count
			continue
		}
		if hidden > 0 {
			lines, hidden = append(lines, fmt.Sprintf("... %d more calls", hidden)), 0
		}
		file, line, function := r.at.parts()
		text := stackLine(file, line, function)
		if r.count > 1 {
			text += fmt.Sprintf(" (%d times)", r.count)
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

func stackLine(file string, line int64, function string) string {
	return fmt.Sprintf("%s:%d in %s", file, line, function)
}

// Report returns the lines that tell of an uncaught trap.
func (t *Trap) Report() string { return t.Error() + t.Trace() }

// Trace returns the stack as it follows the first line of a report.
func (t *Trap) Trace() string { return strings.ReplaceAll("\n"+t.Stack(), "\n", "\n  at ") }

// Rethrown returns the trap that rethrow raises. An Error that the program made
// itself, and that has no file, arises here.
func Rethrown(e *Error, at Site) *Trap {
	t := &Trap{Code: Code(e.Code), Msg: e.Msg, Field: e.Field, At: at}
	if e.File == "" {
		return t
	}
	first, _, _ := strings.Cut(e.Stack, "\n")
	function, found := strings.CutPrefix(first, stackLine(e.File, e.Line, ""))
	if !found || withoutClass(function) != e.Method {
		function = e.Method
	}
	t.At, t.stack.rethrown = NewSite(e.File, e.Line, function), e.Stack
	return t
}
