package console

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"wo/frontend/syntax"
)

// An input is where entries come from.
type input interface {
	// read returns whole lines: all that have come together, since a line such as
	// `else {` belongs to the one before. They go on with an entry if isWithin.
	// Text may come with io.EOF.
	read(isWithin bool) ([]byte, error)
}

// errCancelled drops the entry that is being typed.
var errCancelled = errors.New("cancelled")

// A stream is a file or a pipe.
type stream struct {
	from   io.Reader
	buffer [64 << 10]byte
}

func (s *stream) read(bool) (text []byte, err error) {
	for {
		n, err := s.from.Read(s.buffer[:])
		text = append(text, s.buffer[:n]...)
		if isPause := n < len(s.buffer) && bytes.HasSuffix(text, []byte("\n")); isPause || err != nil || len(text) > syntax.MaxFileBytes {
			return text, err
		}
	}
}

// A terminal has a person at it. It is in raw mode only while they type, so that
// Ctrl-C is a signal while an entry runs.
type terminal struct {
	editor *term.Terminal
	prompt string
	keys   *bufio.Reader

	isCancelled bool
	past        *history
}

func newTerminal(writes bool) *terminal {
	t := &terminal{prompt: "wo> ", keys: bufio.NewReader(os.Stdin), past: openHistory()}
	if writes {
		t.prompt = "wo write> "
	}
	t.editor = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{t, os.Stdout}, "")
	t.editor.History = t.past
	return t
}

// Read gives the editor its keys. That would take Ctrl-C for the end of the input, so
// it gets the end of a line instead, which is then dropped.
func (t *terminal) Read(p []byte) (n int, err error) {
	const ctrlC = 3
	if p[0], err = t.keys.ReadByte(); err != nil {
		return 0, err
	}
	if p[0] == ctrlC {
		p[0], t.isCancelled = '\r', true
	}
	return 1, nil
}

func (t *terminal) read(isWithin bool) (text []byte, err error) {
	keyboard := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(keyboard)
	if err != nil {
		return nil, err
	}
	defer term.Restore(keyboard, cooked)
	t.editor.SetBracketedPasteMode(true)
	defer t.editor.SetBracketedPasteMode(false)
	if width, height, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		t.editor.SetSize(width, height)
	}
	for {
		if t.editor.SetPrompt(t.prompt); isWithin || len(text) > 0 {
			t.editor.SetPrompt(strings.Repeat(" ", len(t.prompt)-len("... ")) + "... ")
		}
		t.isCancelled = false
		line, err := t.editor.ReadLine()
		switch isPasted := errors.Is(err, term.ErrPasteIndicator); {
		case t.isCancelled:
			return nil, errCancelled
		case err != nil && !isPasted:
			os.Stdout.WriteString("\r\n")
			return nil, err
		case !isWithin && len(text) == 0 && (line == "exit" || line == "quit"):
			return nil, io.EOF
		default:
			t.past.keep(line)
			if text = append(append(text, line...), '\n'); !isPasted {
				return text, nil
			}
		}
	}
}

// A history has the lines that were typed, in this console and in earlier ones.
type history struct {
	lines []string
	path  string // "" if they cannot be saved
}

const historyLength = 1000

// openHistory reads the file, which only its user may: entries can hold secrets.
func openHistory() *history {
	h := new(history)
	home, err := os.UserHomeDir()
	if err != nil {
		h.giveUp(err)
		return h
	}
	h.path = filepath.Join(home, ".wo_history")
	saved, err := os.ReadFile(h.path)
	if err == nil {
		h.lines = strings.FieldsFunc(string(saved), func(r rune) bool { return r == '\n' })
		err = os.Chmod(h.path, 0o600)
	}
	if err == nil && len(h.lines) > 2*historyLength {
		h.lines = h.lines[len(h.lines)-historyLength:]
		err = os.WriteFile(h.path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	if !errors.Is(err, os.ErrNotExist) {
		h.giveUp(err)
	}
	return h
}

func (h *history) giveUp(err error) {
	if err != nil {
		h.path = ""
		warn("the history is not saved: %v", err)
	}
}

func (h *history) keep(line string) {
	if strings.TrimSpace(line) == "" || h.Len() > 0 && h.At(0) == line {
		return
	}
	if h.lines = append(h.lines, line); h.path == "" {
		return
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, err = file.WriteString(line + "\n")
		err = errors.Join(err, file.Close())
	}
	h.giveUp(err)
}

// Add does nothing, as the editor also calls it for a line that was cancelled.
func (h *history) Add(string) {}

func (h *history) Len() int        { return len(h.lines) }
func (h *history) At(i int) string { return h.lines[len(h.lines)-1-i] }
