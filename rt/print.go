package rt

import (
	"fmt"
	"io"
)

// Print is print.
func Print(t *Task, line string, at Site) { t.print(t.Process.Stdout, line, at) }

// PrintErr is print_err.
func PrintErr(t *Task, line string, at Site) { t.print(t.Process.Stderr, line, at) }

// print never ends a step, or makes one wait for the disk.
func (t *Task) print(to io.Writer, line string, at Site) {
	if t.steps == nil {
		t.Outward(at)
	} else if t.checkEnded(); t.steps.holds(heldLine{to, line}) {
		return
	}
	t.Process.writeLine(to, line)
}

// PrintInt is print_int.
func PrintInt(t *Task, n int64, at Site) { Print(t, IntToText(n), at) }

// Log writes a line of the runtime's own to stderr. The line may quote what t
// has seen, so it waits for the disk like any output, but it never traps.
func (t *Task) Log(line string) {
	if t.steps != nil {
		t.Guard(func() { PrintErr(t, line, "") })
		return
	}
	if trap, _ := t.Guard(func() { t.Outward("") }); trap != nil {
		t.observe(Mark{Lost: true}) // still owed to t's next outward act
	}
	if !t.Process.ended.Load() {
		t.Process.writeLine(t.Process.Stderr, line)
	}
}

// keptLineBuffer is the largest buffer that is kept for the next line.
const keptLineBuffer = 64 << 10

// writeLine writes a line, after those of any jobs that it could tell of.
func (p *Process) writeLine(w io.Writer, line string) {
	State[lastLines](p).write(nil)
	p.writeAtOnce(w, line)
}

// writeAtOnce writes line and a newline at once. Both streams share the lock,
// because they are often the same file.
func (p *Process) writeAtOnce(w io.Writer, line string) {
	p.output.Lock()
	defer p.output.Unlock()
	buf := append(append(p.lineBuffer[:0], line...), '\n')
	w.Write(buf) // a program goes on when nobody reads its output
	if cap(buf) <= keptLineBuffer {
		p.lineBuffer = buf
	}
}

// OneLine writes the control bytes of text as %XX, so that it cannot split or
// forge a line of a log. It is log.one_line.
func OneLine(text string) string {
	var line []byte
	for _, b := range []byte(text) {
		if b < ' ' || b == 0x7F {
			line = fmt.Appendf(line, "%%%02X", b)
		} else {
			line = append(line, b)
		}
	}
	return string(line)
}
