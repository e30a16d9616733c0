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

// verdicts gives by line the errors, the guards and the shared classes of a program.
func verdicts(prog *typed.Program, diagnostics []diag.Diagnostic) map[int]string {
	byLine := map[int]string{}
	note := func(line int, verdict string) { byLine[line] = strings.TrimSpace(byLine[line] + " " + verdict) }
	for _, d := range diagnostics {
		if !d.Code.IsWarning() {
			note(d.Span.Line(), string(d.Code))
		}
	}
	for _, class := range prog.Classes {
		if class.Shared {
			note(class.Span.Line(), "shared")
		}
	}
	for _, fn := range prog.Funcs {
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			for _, guard := range guardsOf(n) {
				note(n.Where().Span.Line(), guardText(guard))
			}
			return true
		})
	}
	return byLine
}

func guardsOf(n typed.Node) []typed.Guard {
	switch n := n.(type) {
	case *typed.Call:
		return n.Guards
	case *typed.Assign:
		return n.Guards
	}
	return nil
}

func guardText(g typed.Guard) string {
	first, access := fmt.Sprint(g.A.Operand), "shared"
	if g.A.Alias != nil {
		first = g.A.Alias.Name
	}
	if g.Exclusive {
		access = "exclusive"
	}
	return fmt.Sprintf("guard(%s,%d,%s)", first, g.B.Operand, access)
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

func TestQualifiedCallsNeitherWriteNorTrack(t *testing.T) {
	_, diagnostics := check(t, "testdata/qualified")
	require.Len(t, diagnostics, 1)
	assert.Equal(t, diag.WriteDuringLoan, diagnostics[0].Code)
	assert.Equal(t, "  pour(cup, cup)", diagnostics[0].Span.File.LineText(diagnostics[0].Span.Line()))
}

func TestSharedClassIsExplained(t *testing.T) {
	_, diagnostics := checkText(t, `class Pen { ink: Int }
		class Desk { pen: Pen }
		class Clerk { fn receive(msg: Desk) {} }
		fn lend(d: Desk) -> Pen { return d.pen }
		fn main() { spawn Clerk {} }`)
	require.Len(t, diagnostics, 1)
	assert.Contains(t, diagnostics[0].Message, "it contains `Pen`, which is a shared class because `d.pen` is only borrowed in `lend`")
	assert.Equal(t, 4, diagnostics[0].Related[0].Span.Line())
}

// The time per line should stay level as each shape grows.
func BenchmarkCheck(b *testing.B) {
	const prelude = "class Pen { ink: Int }\nclass Box { pen: Pen, n: Int }\nfn keep(take p: Pen) {}\n"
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
		"loans": func(n int) string {
			return "fn f(b: Box) {\n" + repeat(n/2, "let p = b.pen\nb.n = %d") + "}"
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
