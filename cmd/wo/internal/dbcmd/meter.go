package dbcmd

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

const meterInterval = 250 * time.Millisecond

// A meter keeps a line on the terminal that says how far long work has got.
// Output goes through it, so that the two never share a line.
type meter struct {
	terminal, out io.Writer
	shared        bool // out is a terminal too
	verb          string
	bytes         int64
	due           time.Time
	shown         bool
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// newMeter returns nil unless stderr is a terminal.
func newMeter(stderr, out io.Writer, verb string) *meter {
	if !isTerminal(stderr) {
		return nil
	}
	return &meter{terminal: stderr, out: out, shared: isTerminal(out), verb: verb, due: time.Now().Add(meterInterval)}
}

func (m *meter) advance(bytes int64) {
	m.bytes += bytes
	if now := time.Now(); now.After(m.due) {
		m.due, m.shown = now.Add(meterInterval), true
		fmt.Fprintf(m.terminal, "\r\x1b[K%s: read %s", m.verb, size(m.bytes))
	}
}

func (m *meter) erase() {
	if m.shown {
		fmt.Fprint(m.terminal, "\r\x1b[K")
		m.shown = false
	}
}

func (m *meter) Write(b []byte) (int, error) {
	if m.shared { // output on the terminal is sign enough of progress
		m.erase()
		m.due = time.Now().Add(time.Hour)
	}
	return m.out.Write(b)
}
