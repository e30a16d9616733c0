// Package format lays out .wo source in the standard way.
//
// It works on tokens, not on the syntax tree, and changes only the blanks
// between them. So it keeps what the tree lacks (comments, inactive sections),
// and it cannot change meaning: the parser sees the same tokens before and
// after. Line breaks are tokens too, so the author still chooses where a line ends.
package format

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
)

const (
	indentUnit = "  "
	commentGap = 2 // the least space before a comment that follows code

	// Lines nested deeper are not indented further, and code that is wider moves
	// no other line's comment. Either would make the output quadratic.
	maxIndent       = 100
	maxAlignedWidth = 100
)

// Source returns content in the standard layout, or else its syntax errors,
// which name the file as path. A byte-order mark stays, and so does CR LF if
// every line ends with it.
func Source(path string, content []byte) ([]byte, []diag.Diagnostic) {
	src := source.NewFile(path, path, content)
	var diags diag.List
	if syntax.Parse(src, nil, &diags); diags.HasErrors() {
		return nil, slices.DeleteFunc(diags.Sorted(), func(d diag.Diagnostic) bool { return d.Code.IsWarning() })
	}
	text := render(layOut(readTokens(src)))
	if breaks := bytes.Count(content, []byte("\n")); breaks > 0 && breaks == bytes.Count(content, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	} else {
		text = strings.ReplaceAll(text, "\r\n", "\r\r\n") // in a literal, where the CR must survive reading
	}
	if bytes.HasPrefix(content, []byte(source.ByteOrderMark)) {
		text = source.ByteOrderMark + text
	}
	return []byte(text), nil
}

// A line is one line of output, or several if a literal in it has line breaks.
type line struct {
	blankAbove    bool
	indent        int
	code, comment string
}

func (l line) width() int { return utf8.RuneCountInString(l.code) }

func (l line) alignable() bool {
	return l.code != "" && l.comment != "" && l.width() <= maxAlignedWidth && !strings.Contains(l.code, "\n")
}

func render(lines []line) string {
	var out strings.Builder
	for len(lines) > 0 {
		run := alignedRun(lines)
		widest := 0
		for _, l := range run {
			widest = max(widest, l.width())
		}
		for _, l := range run {
			if l.blankAbove {
				out.WriteByte('\n')
			}
			out.WriteString(strings.Repeat(indentUnit, min(l.indent, maxIndent)))
			out.WriteString(l.code)
			if l.code != "" && l.comment != "" {
				out.WriteString(strings.Repeat(" ", widest-l.width()+commentGap))
			}
			out.WriteString(l.comment)
			out.WriteByte('\n')
		}
		lines = lines[len(run):]
	}
	return out.String()
}

// alignedRun returns the first line and those after it whose comments line up with its own.
func alignedRun(lines []line) []line {
	n := 1
	for n < len(lines) && lines[n-1].alignable() && lines[n].alignable() && !lines[n].blankAbove && lines[n].indent == lines[0].indent {
		n++
	}
	return lines[:n]
}
