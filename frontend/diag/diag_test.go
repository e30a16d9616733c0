package diag

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/source"
)

func spanOf(file *source.File, text string) source.Span {
	start := strings.Index(file.Text, text)
	return source.Span{File: file, Start: int32(start), End: int32(start + len(text))}
}

func render(t *testing.T, list *List) string {
	var out strings.Builder
	require.NoError(t, Render(&out, list.Sorted()))
	return out.String()
}

func TestLayout(t *testing.T) {
	file := source.NewFile("app/main.wo", "main.wo", []byte("use fs\r\n\tkeep(é, pen)\r\n  drop(cap)"))
	var list List
	assert.Empty(t, render(t, &list))
	list.Report(UnusedUse, spanOf(file, "use"), "unused")
	assert.False(t, list.HasErrors())
	list.Report(UseAfterMove, spanOf(file, "cap"), "`%s` is gone", "cap").Relate(spanOf(file, "pen"), "given here")
	assert.True(t, list.HasErrors())
	assert.Equal(t, "app/main.wo:1:1: warning WO-W202: unused\nuse fs\n^\n\n"+
		"app/main.wo:3:8: error WO-E301: `cap` is gone\n  drop(cap)\n       ^\n"+
		"  app/main.wo:2:11: given here\n  \tkeep(é, pen)\n            ^\n", render(t, &list))
}

func TestOrder(t *testing.T) {
	lower, upper := source.NewFile("a.wo", "", []byte("x\ny")), source.NewFile("B.wo", "", []byte("x"))
	var list, later List
	list.Report(TypeMismatch, spanOf(lower, "y"), "third")
	list.Report(Syntax, spanOf(lower, "y"), "fourth")
	later.Report(TypeMismatch, spanOf(lower, "y"), "repeated")
	later.Report(TypeMismatch, spanOf(lower, "x"), "second")
	later.Report(TypeMismatch, spanOf(upper, "x"), "first")
	list.Merge(&later)
	var messages []string
	for _, d := range list.Sorted() {
		messages = append(messages, d.Message)
	}
	assert.Equal(t, []string{"first", "second", "third", "fourth"}, messages)
}

func TestLongLineIsClippedAroundTheCaret(t *testing.T) {
	file := source.NewFile("a.wo", "", []byte(strings.Repeat("(", 1e6)+"X"+strings.Repeat(")", 1e6)))
	var list List
	list.Report(Syntax, spanOf(file, "X"), "%s", file.Text)
	out := render(t, &list)
	assert.Less(t, len(out), 1000)
	lines := strings.Split(out, "\n")
	assert.Equal(t, strings.Index(lines[1], "X"), strings.Index(lines[2], "^"))
}

func TestControlBytesAreHarmless(t *testing.T) {
	file := source.NewFile("a\x1b.wo", "", []byte("\x1b[2J\x00\xff\u009b\u202e X"))
	var list List
	list.Report(BadByte, spanOf(file, "X"), "two\nlines")
	assert.Equal(t, "a?.wo:1:13: error WO-E001: two?lines\n?[2J??????? X\n            ^\n", render(t, &list))
}

func TestFloodKeepsErrors(t *testing.T) {
	file := source.NewFile("a.wo", "", []byte(strings.Repeat("w\n", 2*MaxShown)+"X"))
	var list List
	for i := range int32(2 * MaxShown) {
		list.Report(UnusedUse, source.Span{File: file, Start: 2 * i}, "unused")
	}
	list.Report(Syntax, spanOf(file, "X"), "the one error")
	out := render(t, &list)
	assert.Equal(t, MaxShown, strings.Count(out, "^"))
	assert.Contains(t, out, "the one error")
	assert.Contains(t, out, "101 more diagnostics")
}

func TestNearest(t *testing.T) {
	names := []string{"print", "print_int", "Player", "count", "name", "x", "cat", "bat"}
	for name, want := range map[string]string{
		"pritn": "print", "printint": "print_int", "player": "Player", "nmae": "name", "hat": "bat",
		"y": "", "elephant": "", "game_over": "",
	} {
		assert.Equal(t, want, Nearest(name, slices.Values(names)), name)
	}
}
