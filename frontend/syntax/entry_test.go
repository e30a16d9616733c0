package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/frontend/diag"
	"wo/frontend/source"
)

func TestEntries(t *testing.T) {
	// The entries are spelled with `|` after each, `!` for an error, and `…` if more lines are wanted.
	for input, want := range map[string]string{
		"-- only a comment\n":               "",
		"a; fn f() {}; b\nc\n":              "a; fn f() {}; b|c|",
		"if a { b }\nelse { c }\n\nd\n.e\n": "if a { b }\nelse { c }|d\n.e|",
		"@table\nclass A {}\n":              "@table\nclass A {}|",
		"let x\nf(1 2)\n}\ng\n":             "!|!|!|g|",
		"if a b {\nc\n}\nelse { d }\ne\n":   "!|e|",
		"\"open\nb\n":                       "!|b|",
		"1 +\n":                             "!|…",
		"f(1,\n":                            "!|…",
		"from a in b\nwhere c\n":            "!|…",
		"if a b {\nc\n":                     "!|…",
		"print(`a\n":                        "!|…",
		"#if A\nb\n":                        "!|…",
	} {
		entries, isUnfinished := ParseEntries(source.NewFile("", "", []byte(input)), nil)
		var got strings.Builder
		for _, entry := range entries {
			if entry.Diags.HasErrors() {
				got.WriteString("!|")
			} else {
				got.WriteString(entry.Body.Span().Text() + "|")
			}
		}
		if isUnfinished {
			got.WriteString("…")
		}
		assert.Equal(t, want, got.String(), "%q", input)
	}
}

func TestEntriesCountTheirLinesOn(t *testing.T) {
	src := source.NewFile("stdin", "stdin", []byte("a\nb c\n"))
	src.LinesBefore = 10
	entries, _ := ParseEntries(src, nil)
	var shown strings.Builder
	assert.NoError(t, diag.Render(&shown, entries[1].Diags.Sorted()))
	assert.Regexp(t, `^stdin:12:3: .*\nb c\n  \^\n$`, shown.String())
}
