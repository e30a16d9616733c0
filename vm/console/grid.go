package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wo/rt/std/term"
)

// A picture is a value as text that is safe for a terminal. It is printed once its
// step is over, so that a slow reader holds up nobody.
type picture interface {
	print(interrupted context.Context, to io.Writer) error
}

// A line is a picture of one line.
type line string

func (l line) print(_ context.Context, to io.Writer) error {
	_, err := fmt.Fprintln(to, l)
	return err
}

// A grid is a table with aligned columns.
type grid struct {
	columns   []column
	rows      [][]string // one may lack its last cells
	cellWidth int        // at which cells are cut; 0 for none
	isCut     bool
	footer    string
}

type column struct {
	name     string
	isNumber bool
	width    int
}

// widestColumn keeps one long value from padding all other rows. It pushes aside only its own.
const widestColumn = 200

func (g *grid) addColumn(name string, isNumber bool) {
	g.columns = append(g.columns, column{name, isNumber, len(name)})
}

func (g *grid) addRow(cells []string) {
	for i, cell := range cells {
		if g.cellWidth > 0 && width(cell) > g.cellWidth {
			cells[i], g.isCut = cut(cell, g.cellWidth), true
		}
		if w := width(cells[i]); i < len(g.columns) && w <= widestColumn {
			g.columns[i].width = max(g.columns[i].width, w)
		}
	}
	g.rows = append(g.rows, cells)
}

func (g *grid) print(interrupted context.Context, to io.Writer) error {
	out := bufio.NewWriter(to)
	var names, rules []string
	for _, c := range g.columns {
		names, rules = append(names, c.name), append(rules, strings.Repeat("-", c.width))
	}
	g.printRow(out, names)
	g.printRow(out, rules)
	for _, cells := range g.rows {
		if err := interrupted.Err(); err != nil {
			return context.Cause(interrupted)
		}
		g.printRow(out, cells)
	}
	if g.footer != "" {
		fmt.Fprintln(out, g.footer)
	}
	return out.Flush()
}

func (g *grid) printRow(out *bufio.Writer, cells []string) {
	owed := 0 // spaces, which are written only if something follows them
	for i, cell := range cells {
		var c column
		if i < len(g.columns) {
			c = g.columns[i]
		}
		slack := max(c.width-width(cell), 0)
		if c.isNumber {
			owed, slack = owed+slack, 0
		}
		out.WriteString(strings.Repeat(" ", owed))
		out.WriteString(cell)
		owed = slack + 2
	}
	out.WriteByte('\n')
}

// width returns how many cells of a terminal a printable text takes.
func width(text string) (cells int) {
	for _, r := range text {
		cells += widthOf(r)
	}
	return cells
}

func widthOf(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	return int(term.Width(int64(r)))
}

// cut shortens a text to the given width, with a mark.
func cut(text string, room int) string {
	for i, r := range text {
		if room -= widthOf(r); room < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

// harmless escapes what could drive a terminal, but for tabs and line feeds.
func harmless(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// A harmlessWriter takes the lines that an entry prints, which may quote any row.
type harmlessWriter struct{ to io.Writer }

func (w harmlessWriter) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.to, harmless(string(line)))
	return len(line), err
}
