// Package marks runs error tests that are programs. A line that should get a
// diagnostic ends in a comment with its code and a part of its message:
//
//	let n: Int = "one"   -- want E201 "expected `Int`"
//
// A line may want several. Every other line must get none.
package marks

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"wo/frontend/diag"
	"wo/frontend/source"
)

var mark = regexp.MustCompile(`([EW]\d{3}) "([^"]*)"`)

// Check compares the diagnostics in file with the marks in it.
func Check(t testing.TB, file *source.File, diagnostics []diag.Diagnostic) {
	t.Helper()
	byLine := map[int][]diag.Diagnostic{}
	for _, d := range diagnostics {
		if d.Span.File == file {
			byLine[d.Span.Line()] = append(byLine[d.Span.Line()], d)
		}
	}
	for i, text := range strings.Split(file.Text, "\n") {
		found := byLine[i+1]
		_, wants, _ := strings.Cut(text, "-- want ")
		for _, want := range mark.FindAllStringSubmatch(wants, -1) {
			at := slices.IndexFunc(found, func(d diag.Diagnostic) bool {
				return string(d.Code) == "WO-"+want[1] && strings.Contains(d.Message, want[2])
			})
			if at < 0 {
				t.Errorf("%s:%d: missing %s", file.Path, i+1, want[0])
			} else {
				found = slices.Delete(found, at, at+1)
			}
		}
		for _, d := range found {
			t.Errorf("%s:%d: unexpected %s: %s", file.Path, i+1, d.Code, d.Message)
		}
	}
}
