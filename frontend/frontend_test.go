package frontend

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/diag"
	"wo/frontend/project"
)

func writeProgram(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "main.wo")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func codes(result *Result) (list []diag.Code) {
	for _, d := range result.Diagnostics {
		list = append(list, d.Code)
	}
	return list
}

func TestOneRunReportsEveryPhaseInSourceOrder(t *testing.T) {
	result, err := Load(writeProgram(t, `
fn keep(take xs: multi Int) {}
fn main() {
  let xs = [1]
  keep(xs)
  keep(xs)
  print(1)
  let = 2
  ~
}`), project.Options{})
	require.NoError(t, err)
	want := []diag.Code{diag.UseAfterMove, diag.BuiltinArgument, diag.Syntax, diag.BadByte}
	assert.True(t, result.HasErrors())
	assert.Equal(t, want, codes(result))
	assert.Equal(t, want, codes(Check(result.Project)), "a project can be checked again")
}

func TestWarningsAreNotErrors(t *testing.T) {
	result, err := Load(writeProgram(t, "use fs\nfn main() {}"), project.Options{})
	require.NoError(t, err)
	assert.Equal(t, []diag.Code{diag.UnusedUse}, codes(result))
	assert.False(t, result.HasErrors())
	assert.Equal(t, "main", result.Program.Main.Name)
}

func TestMissingPathIsAnError(t *testing.T) {
	_, err := Load(filepath.Join(t.TempDir(), "absent.wo"), project.Options{})
	assert.ErrorIs(t, err, os.ErrNotExist)
}

// BenchmarkLoad runs the whole front end on 20,000 lines.
func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, `class Stock%d {
  name: Text
  levels: multi Int = []
  fn total() -> Int {
    let sum = 0
    for level in self.levels { sum += level * 2 }
    return sum
  }
}
-- Describes one stock.
fn describe%[1]d(name: Text, limit: ?Int) -> Text {
  let stock = Stock%[1]d { name: name }
  while len(stock.levels) < 10 {
    push(stock.levels, len(name) + 1)
  }
  if limit != nil and stock.total() > limit {
    return "${stock.name} is over by ${stock.total() - limit}"
  }
  return stock.name .. " is fine"
}
`, i)
	}
	path := writeProgram(b, text.String())
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		result, err := Load(path, project.Options{})
		require.NoError(b, err)
		require.Empty(b, result.Diagnostics)
	}
}
