package vm

// The language itself is tested in package golden, on both back ends. These tests
// are for what only the VM has.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/project"
	"wo/frontend/typed"
	"wo/rt"
)

func compileFile(t testing.TB, path string, opts Options) *Program {
	loaded, err := frontend.Load(path, project.Options{})
	require.NoError(t, err)
	require.Empty(t, loaded.Diagnostics)
	return Compile(loaded.Program, opts)
}

func compileText(t testing.TB, text string, opts Options) *Program {
	path := filepath.Join(t.TempDir(), "main.wo")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return compileFile(t, path, opts)
}

func (p *Program) named(name string) *typed.Func {
	return p.source.Funcs[slices.IndexFunc(p.source.Funcs, func(fn *typed.Func) bool { return fn.Name == name })]
}

func (p *Program) listing() string {
	var out strings.Builder
	p.Disassemble(&out)
	return out.String()
}

func TestEachTestHasFreshTables(t *testing.T) {
	p := compileText(t, `@table
class Note { text: Text @unique }
fn once() { insert Note { text: "a" } }
fn twice() { once(); once() }
`, Options{})
	assert.Nil(t, p.Test(p.named("once")))
	assert.Nil(t, p.Test(p.named("once")))
	assert.Equal(t, "trap 10 in once at line 3: unique index violation\n  at main.wo:3 in once\n  at main.wo:4 in twice", p.Test(p.named("twice")).Report())
}

func TestRunGivesTheStatusOfMain(t *testing.T) {
	p := compileText(t, `fn main(args: multi Text) -> Int { return 256 + len(args[1]) }`, Options{})
	assert.Equal(t, 3, p.Run([]string{"a", "bcd"}))
}

func TestOldRowsGetTheDefaultsOfNewFields(t *testing.T) {
	t.Setenv("WO_EPHEMERAL", "")
	t.Setenv("WO_DATA", filepath.Join(t.TempDir(), "data"))
	before := compileText(t, `class Size { n: Int }
@table
class Box { inner: Size }
fn main() { insert Box { inner: Size { n: 1 } } }`, Options{})
	after := compileText(t, `fn twice(n: Int) -> Int { return 2 * n }
class Size { width: Int @was("n"); heights: multi Int = [twice(5)] }
@table
class Box { size: Size @was("inner"); weight: ?Int = twice(50) }
fn main() -> Int { return first(from b in Box select b.size.width + b.size.heights[0] + b.weight!)! }`, Options{})
	require.Zero(t, before.Run(nil))
	assert.Equal(t, 111, after.Run(nil))
}

func TestDisassemble(t *testing.T) {
	p := compileText(t, `fn halve(n: Int) -> Text {
  while n > 1 { n = n / 2 }
  return halve(n) .. "!"
}`, Options{})
	assert.Equal(t, `fn halve, 7 registers
    0  jump       -> 2
    1  div.k      r1 r1 2
    2  if.ge.k    r1 2 -> 1
    3  move       r6 r1
    4  call       r4 r5              halve
    5  load       r5                 "!"
    6  native     r3 r4 2            concat
    7  return     r3
    8  const      r2 0
    9  return     r2

`, p.listing())
}

func TestScanUsesNoIndex(t *testing.T) {
	const text = `@table
class Note { text: Text @unique }
fn notes() -> Int { return len(from n in Note where n.text == "a" select n) + len(from n in Note select n) }`
	planned, scanning := compileText(t, text, Options{}).listing(), compileText(t, text, Options{Scan: true}).listing()
	for _, shortCut := range []string{"probe Note", "count Note"} {
		assert.Contains(t, planned, shortCut)
		assert.NotContains(t, scanning, shortCut)
	}
}

func TestFunctionsHaveNoLimitOnSize(t *testing.T) {
	const count = 70000 // more than 16 bits of registers, and of instructions to jump over
	var lets, names strings.Builder
	for i := range count {
		fmt.Fprintf(&lets, "let v%d = round + %[1]d\n", i)
		fmt.Fprintf(&names, "v%d,\n", i)
	}
	p := compileText(t, fmt.Sprintf(`fn large() {
  for round in range(0, 2) {
    %s
    assert(sum(from n in [%s] select n) == %d + round * %d, "sum")
  }
}`, &lets, &names, count*(count-1)/2, count), Options{})
	assert.Nil(t, p.Test(p.named("large")))
}

func TestNumbersAndCallsAllocateNothing(t *testing.T) {
	p := compileText(t, `fn half(n: Int) -> ?Float {
  if n % 2 == 1 { return nil }
  return float(n) / 2.0
}
fn total() -> Float {
  let sum = 0.0
  for n in range(0, 1000) {
    let part = try half(n) catch (e) nil
    if part != nil { sum += part }
  }
  return sum
}`, Options{})
	task, total := rt.NewProcess(nil).NewTask(), p.functions[p.named("total")]
	var sum value
	// The race detector makes the pool lose some machines, which the average rounds away.
	assert.Zero(t, testing.AllocsPerRun(200, func() { sum = total.call(task, 0, "test") }))
	assert.Equal(t, 124750.0, sum.float())
}

func TestCallbacksRunOnAnyGoroutine(t *testing.T) {
	p := compileText(t, `interface Listener { fn on_event(event: Int) }
class Deep {
  fn on_event(event: Int) {
    if event == 0 { fail("bottom") }
    self.on_event(event - 1)
  }
}
fn listener() -> Listener { return Deep {} }`, Options{})
	process, maker := rt.NewProcess(nil), p.named("listener")
	listener := p.functions[maker].call(process.NewTask(), 0, "test")
	callback := p.callbackOf(maker.Result.(*typed.Interface).Methods[0])(nil, []value{listener}, "test").callback()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			trap := rt.Catch(func() { callback(process.NewTask(), rt.MaxDepth-1) })
			assert.Equal(t, "main.wo:4 in Deep.on_event\nmain.wo:5 in Deep.on_event (9999 times)", trap.Stack())
		})
	}
	group.Wait()
}

func TestArgumentsOfBuiltinsSurviveConversion(t *testing.T) {
	for _, n := range []rt.Opt[int64]{{}, rt.Some[int64](0), rt.Some[int64](-1)} {
		assert.Equal(t, n, ofOptInt(n).optInt())
	}
	for _, s := range []rt.Opt[string]{{}, rt.Some(""), rt.Some("a")} {
		assert.Equal(t, s, ofOptText(s).optText())
	}
	m := rt.NewMap[string, string]()
	m.Set("z", "")
	m.Set("", "a")
	converted := ofTextMap(m).textMap()
	assert.Equal(t, []string{"z", ""}, converted.Keys().Items)
	assert.Equal(t, []string{"", "a"}, converted.Values().Items)
}

func BenchmarkKernels(b *testing.B) {
	paths, err := filepath.Glob("testdata/kernels/*.wo")
	require.NoError(b, err)
	for _, path := range paths {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".wo"), func(b *testing.B) {
			p := compileFile(b, path, Options{})
			for b.Loop() {
				require.Nil(b, p.Test(p.source.Main))
			}
		})
	}
}
