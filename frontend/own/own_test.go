package own_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/diag"
	"wo/frontend/own"
	"wo/frontend/project"
	"wo/frontend/typed"
)

// check runs the whole front end on a program of one file.
func check(t testing.TB, path string) (*typed.Program, []diag.Diagnostic) {
	t.Helper()
	loaded, err := frontend.Load(path, project.Options{})
	require.NoError(t, err)
	return loaded.Program, loaded.Diagnostics
}

func checkText(t testing.TB, text string) (*typed.Program, []diag.Diagnostic) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "main.wo")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return check(t, path)
}

// verdicts gives by line the errors of a program.
func verdicts(_ *typed.Program, diagnostics []diag.Diagnostic) map[int]string {
	byLine := map[int]string{}
	note := func(line int, verdict string) { byLine[line] = strings.TrimSpace(byLine[line] + " " + verdict) }
	for _, d := range diagnostics {
		if !d.Code.IsWarning() {
			note(d.Span.Line(), string(d.Code))
		}
	}
	return byLine
}

// Each line of a program in testdata gets the verdicts after its "-- want", and no others.
func TestPrograms(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.wo")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			prog, diagnostics := check(t, path)
			got := verdicts(prog, diagnostics)
			for i, line := range strings.Split(prog.Files[0].Source.Text, "\n") {
				_, want, _ := strings.Cut(line, "-- want ")
				assert.Equal(t, want, got[i+1], "%s:%d: %s", path, i+1, line)
			}
			for _, d := range diagnostics {
				if strings.HasPrefix(string(d.Code), "WO-E3") {
					assert.Len(t, d.Related, 1, d.Message)
				}
			}
		})
	}
}

// The time per line should stay level as each shape grows.
func BenchmarkCheck(b *testing.B) {
	const prelude = "class Pen { ink: Int }\nfn keep(take p: Pen) {}\n"
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format+"\n", i)
		}
		return text.String()
	}
	shapes := map[string]func(lines int) string{
		"functions": func(n int) string {
			return repeat(n/4, "fn f%d(c: Bool, take p: Pen) {\nwhile c { keep(p)\np = Pen { ink: 1 } }\n}")
		},
		"branches": func(n int) string {
			return "fn f(c: Bool) {\n" + repeat(n/2, "let p%d = Pen { ink: 1 }") + repeat(n/2, "if c { keep(p%d) }") + "}"
		},
		"breaks": func(n int) string {
			return "fn f(c: Bool) { while c {\n" + repeat(n/2, "let p%d = Pen { ink: 1 }; keep(p%[1]d)\nif c { break }") + "} }"
		},
		"nested loops": func(n int) string {
			const depth = 400
			return "fn f(c: Bool, take p: Pen) {\n" + repeat(depth, "while c { -- %d") +
				repeat(n, "keep(p); p = Pen { ink: %d }") + strings.Repeat("}\n", depth+1)
		},
	}
	for name, shape := range shapes {
		for _, lines := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, lines), func(b *testing.B) {
				prog, diagnostics := checkText(b, prelude+shape(lines))
				require.Empty(b, diagnostics)
				for b.Loop() {
					own.Check(prog, new(diag.List))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*lines), "ns/line")
			})
		}
	}
}
