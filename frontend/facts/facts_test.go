package facts_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend"
	"wo/frontend/facts"
	"wo/frontend/project"
	"wo/frontend/typed"
)

type analysis struct {
	*facts.Facts
	prog *typed.Program
}

func analyze(t *testing.T, source string) analysis {
	path := filepath.Join(t.TempDir(), "main.wo")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o666))
	loaded, err := frontend.Load(path, project.Options{})
	require.NoError(t, err)
	require.Empty(t, loaded.Diagnostics)
	return analysis{facts.Analyze(loaded.Program), loaded.Program}
}

func (a analysis) function(title string) *typed.Func {
	return a.prog.Funcs[slices.IndexFunc(a.prog.Funcs, func(fn *typed.Func) bool {
		return fn.Kind == typed.Declared && facts.Title(fn) == title
	})]
}

func TestEffects(t *testing.T) {
	a := analyze(t, `
@table class Note { n: Int }
class Box { n: Int }
class Echo { fn receive(box: Box) {} }
fn pure(a: Int, box: Box) -> Int { return if a in [1, 2] { a / 2 } else { min(a, box.n) << 3 } }
fn divides(a: Int, b: Int) -> Int { return a / b }
fn negates(a: Int) -> Int { return a / -1 }
fn insists(a: ?Int) -> Int { return a! }
fn tests(a: ?Int) -> Int { return if a != nil { a } else { 0 } }
fn builds(xs: multi Int) -> multi Int {
  let made = clone(xs)
  push(made, 1)
  return made
}
fn grows(xs: multi Int) { push(xs, 1) }
fn rebinds(xs: multi Int) {
  let made = [1]
  made = xs
  push(made, 1)
}
fn applies(f: fn(multi Int), xs: multi Int) { f(xs) }
fn passes() { applies(grows, []) }
fn reads() -> Int { return count(from note in Note select note) }
fn writes() { insert Note { n: 1 } }
fn starts() { spawn Echo {} }
`)
	const rows = facts.ReadsTables | facts.NeedsTask
	for title, want := range map[string]facts.Effect{
		"pure": 0, "tests": 0, "builds": 0,
		"divides": facts.Traps, "negates": facts.Traps, "insists": facts.Traps,
		"grows": facts.Mutates, "rebinds": facts.Mutates, "applies": facts.Mutates | facts.Traps,
		"reads": rows, "writes": rows | facts.WritesTables | facts.Traps,
		"starts": facts.Acts | facts.StartsTasks | facts.NeedsTask,
	} {
		assert.Equal(t, want, a.OfCallee(a.function(title)), title)
	}
	assert.True(t, a.Concurrent)
	assert.False(t, analyze(t, `fn main() { print("alone") }`).Concurrent)
}

func TestAnUnknownNodePanics(t *testing.T) {
	type novel struct{ typed.Info }
	a := analyze(t, "fn main() {}")
	assert.PanicsWithValue(t, "facts: unexpected *facts_test.novel", func() { a.Of(&typed.Unary{X: &novel{}}) })
}

func TestRecursion(t *testing.T) {
	a := analyze(t, `
interface Walker { fn walk() }
class Loop { fn walk() { visit(self) } }
class Stop { fn walk() {} }
fn visit(walker: Walker) { walker.walk(); down() }
fn down() { down() }
fn main() { visit(Stop {}) }
`)
	for title, want := range map[string]bool{"visit": true, "Loop.walk": true, "down": true, "Stop.walk": false, "main": false} {
		assert.Equal(t, want, a.Recurses(a.function(title)), title)
	}
	assert.True(t, a.Deepens(a.function("Loop.walk"), a.function("visit")))
	assert.False(t, a.Deepens(a.function("visit"), a.function("down")), "another cycle counts afresh")
	assert.False(t, a.Deepens(a.function("main"), a.function("Stop.walk")))
}

func TestReadsStack(t *testing.T) {
	for catch, want := range map[string]bool{
		`print(e.msg .. e.file)`: false, `print("none")`: false,
		`print(e.stack)`: true, `rethrow(e)`: true, `let later = fn() { print(e.msg) }`: true,
	} {
		main := analyze(t, `fn main() { try { fail("x") } catch (e) { `+catch+` } }`).function("main")
		assert.Equal(t, want, facts.ReadsStack(main.Body.Stmts[0].(*typed.ExprStmt).X.(*typed.Try)), catch)
	}
}

func TestReaches(t *testing.T) {
	type traits struct{ byContent, changeable, endless, revisits, copyUnbounded bool }
	for spelling, want := range map[string]traits{
		"Text":          {},
		"Word":          {byContent: true},
		"multi Text":    {byContent: true, changeable: true, revisits: true},
		"?Link":         {byContent: true, changeable: true, endless: true, revisits: true, copyUnbounded: true},
		"Tree":          {byContent: true, endless: true, revisits: true, copyUnbounded: true},
		"Node":          {revisits: true, copyUnbounded: true},
		"multi Node":    {byContent: true, changeable: true, revisits: true, copyUnbounded: true},
		"map<Int, Int>": {byContent: true, changeable: true},
	} {
		of := analyze(t, `
typedef Link = { next: ?Link }
class Node { next: ?Node }
type Word = Blank | Said(text: Text)
type Tree = Leaf | Fork(left: Tree, right: Tree)
fn f(x: `+spelling+`) {}`).function("f").Params[0].Type
		copied := facts.Reach(facts.Copied)
		assert.Equal(t, want, traits{facts.ByContent(of), facts.Changeable(of), facts.HasEndlessContent(of), copied.Revisits(of), copied.Unbounded(of)}, spelling)
	}
}

func TestOnlyWhatRequestsReachPolls(t *testing.T) {
	a := analyze(t, `
use httpd
interface Handler { fn handle() }
fn spins() { while true {} }
fn recurses() { recurses() }
fn kernel() { while true {} }
fn main() {
  let h: Handler = () => { spins(); recurses() }
  print_int(httpd.traits(h))
  kernel()
}`)
	for name, polls := range map[string]bool{"spins": true, "recurses": true, "kernel": false} {
		assert.Equal(t, polls, a.Polls(a.function(name)), name)
		assert.Equal(t, polls, a.OfCallee(a.function(name)).Has(facts.NeedsTask), name)
	}
}
