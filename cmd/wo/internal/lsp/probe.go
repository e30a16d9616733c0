package lsp

import (
	"regexp"
	"slices"
	"strings"

	"wo/frontend/check"
	"wo/frontend/source"
	"wo/frontend/syntax"
)

// A spot is the word being typed, which may still be empty.
type spot struct {
	text               string
	start, cursor, end int
	lineStart, lineEnd int
}

const wordBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

func spotAt(text string, cursor int) spot {
	typed := strings.TrimLeft(text[len(strings.TrimRight(text[:cursor], wordBytes)):cursor], "-")
	restOfLine, _, _ := strings.Cut(text[cursor:], "\n")
	return spot{
		text: text, start: cursor - len(typed), cursor: cursor, end: len(text) - len(strings.TrimLeft(text[cursor:], wordBytes)),
		lineStart: strings.LastIndexByte(text[:cursor], '\n') + 1, lineEnd: cursor + len(restOfLine),
	}
}

// before returns the line up to the word.
func (s spot) before() string { return s.text[s.lineStart:s.start] }

var dottedNames = regexp.MustCompile(`([A-Za-z_][\w-]*\.)*$`)

// qualifier returns the `a.b.` before the word, if any.
func (s spot) qualifier() string { return dottedNames.FindString(s.before()) }

func (s spot) afterDot() bool {
	return strings.HasSuffix(s.before(), ".") && !strings.HasSuffix(s.before(), "..")
}

// surroundings returns the kind of the comment or literal that the word is in, or
// EOF, and the brackets that its line leaves open, as their closers.
func (s spot) surroundings(src *source.File) (inside syntax.Token, closers string) {
	var open []byte
	for _, l := range syntax.Scan(src) {
		start, end := int(l.Span.Start), int(l.Span.End)
		switch i := strings.Index("([{", l.Span.Text()); {
		case start < s.cursor && (l.Kind == syntax.Text && s.cursor < end || l.Kind == syntax.Comment && s.cursor <= end):
			inside = l.Kind
		case start < s.lineStart || start >= s.lineEnd:
		case i >= 0:
			open = append(open, ")]}"[i])
		case len(open) > 0 && l.Span.Text() == string(open[len(open)-1]):
			open = open[:len(open)-1]
		}
	}
	slices.Reverse(open)
	return inside, string(open)
}

// probed returns the text with a call of the probe in place of the word. The
// line is usually half written, and the parser would drop it, so this tries ways
// to finish it and takes the first with the fewest syntax errors.
func (s *server) probed(at spot, inText bool, closers string) string {
	call, rest := check.Probe+"()", at.text[at.end:at.lineEnd]
	if strings.HasPrefix(rest, "(") {
		call = check.Probe
	} else if assignment.MatchString(rest) {
		call += ".x" // a call is no target, but its field is
	}
	head := at.before() + call
	attempts := []string{head + rest}
	if !inText {
		for _, line := range []string{head + rest, head + " select 0" + rest} {
			attempts = append(attempts, line+closers, line+closers+" {}")
		}
		alone := at.qualifier() + check.Probe + "()"
		attempts = append(attempts, alone, "if "+alone+" {")
	}
	best, fewest := "", 0
	for i, attempt := range attempts {
		text := at.text[:at.lineStart] + attempt + at.text[at.lineEnd:]
		if _, diags := s.parse(source.NewFile("", "", []byte(text))); i == 0 || diags.Errors() < fewest {
			best, fewest = text, diags.Errors()
		}
		if fewest == 0 {
			break
		}
	}
	return best
}

var assignment = regexp.MustCompile(`^\s*([-+*/%]|\.\.)?=[^=>]`)
