package diag

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"wo/frontend/source"
)

// Limits that keep the output readable whatever the input.
const (
	MaxShown        = 100 // diagnostics printed by one Render
	maxLineBytes    = 400 // a longer source line is clipped to a window
	windowBytes     = 120
	maxMessageBytes = 600
)

// Render prints diagnostics in the order given: for each a heading, the source
// line and a caret, then its related sites. Past MaxShown it prints only how
// many are left, and it drops warnings before errors.
func Render(w io.Writer, diagnostics []Diagnostic) error { return write(w, diagnostics, palette{}) }

// RenderInColour is Render for a terminal.
func RenderInColour(w io.Writer, diagnostics []Diagnostic) error {
	return write(w, diagnostics, palette{err: "1;31", warning: "1;33", related: "36"})
}

// A palette has the colours of headings and carets, as parameters of the
// terminal's escape sequence. An empty one leaves text plain.
type palette struct{ err, warning, related string }

func paint(colour, text string) string {
	if colour == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func write(w io.Writer, diagnostics []Diagnostic, colours palette) error {
	var out strings.Builder
	shown := mostSevere(diagnostics)
	for i, d := range shown {
		if i > 0 {
			out.WriteByte('\n')
		}
		colour := colours.err
		if d.Code.IsWarning() {
			colour = colours.warning
		}
		writeSite(&out, "", colour, d.Span, fmt.Sprintf("%s %s: %s", d.Code.Severity(), d.Code, d.Message))
		for _, site := range d.Related {
			writeSite(&out, "  ", colours.related, site.Span, site.Label)
		}
	}
	if left := len(diagnostics) - len(shown); left > 0 {
		fmt.Fprintf(&out, "\n%d more diagnostics are not shown\n", left)
	}
	if out.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// mostSevere keeps at most MaxShown diagnostics, errors for preference.
func mostSevere(all []Diagnostic) []Diagnostic {
	warningRoom := MaxShown
	for _, d := range all {
		if !d.Code.IsWarning() {
			warningRoom--
		}
	}
	var kept []Diagnostic
	for _, d := range all {
		if d.Code.IsWarning() {
			if warningRoom--; warningRoom < 0 {
				continue
			}
		}
		if kept = append(kept, d); len(kept) == MaxShown {
			break
		}
	}
	return kept
}

func writeSite(out *strings.Builder, indent, colour string, span source.Span, heading string) {
	if len(heading) > maxMessageBytes {
		heading = heading[:maxMessageBytes] + "..."
	}
	line, column := span.Line(), span.Column()
	fmt.Fprintf(out, "%s%s:%d:%d: %s\n", indent, harmless(span.File.Path), line, column, paint(colour, harmless(heading)))
	text, caret := window(span.File.LineText(line), column-1)
	fmt.Fprintf(out, "%s%s\n%s%s%s\n", indent, harmless(text), indent, strings.Repeat(" ", caret), paint(colour, "^"))
}

// window clips a very long line to the part around the byte offset caret, and
// returns the caret's offset in that part.
func window(line string, caret int) (string, int) {
	if len(line) <= maxLineBytes {
		return line, caret
	}
	if end := caret + windowBytes/2; end < len(line) {
		line = line[:end] + "..."
	}
	if start := caret - windowBytes/2; start > 0 {
		line, caret = "..."+line[start:], caret-start+len("...")
	}
	return line, caret
}

// harmless replaces each byte that could drive a terminal, or that is no
// UTF-8, with a question mark. Lengths are kept, so carets still line up.
func harmless(text string) string {
	out := []byte(text)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == utf8.RuneError && size == 1 || r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			copy(out[i:], strings.Repeat("?", size))
		}
		i += size
	}
	return string(out)
}
