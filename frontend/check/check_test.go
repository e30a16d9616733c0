package check

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/frontend/diag"
	"wo/frontend/internal/marks"
	"wo/frontend/own"
	"wo/frontend/project"
	"wo/frontend/typed"
)

func glob(t testing.TB, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// load checks the program at path. Its diagnostics go to the project's list.
func load(t testing.TB, path string, opts project.Options) (*project.Project, *typed.Program) {
	proj, err := project.Load(path, opts)
	require.NoError(t, err)
	prog := Program(proj, &proj.Diags)
	if !proj.Diags.HasErrors() {
		checkContract(t, prog)
	}
	return proj, prog
}

func loadText(t testing.TB, text string) (*project.Project, *typed.Program) {
	path, err := filepath.Abs("testdata/accept/values.wo")
	require.NoError(t, err)
	return load(t, path, project.Options{Overlay: map[string][]byte{path: []byte(text)}})
}

func accept(t *testing.T, text string) *typed.Program {
	proj, prog := loadText(t, text)
	for _, d := range proj.Diags.Sorted() {
		require.True(t, d.Code.IsWarning(), "line %d: %s", d.Span.Line(), d.Message)
	}
	return prog
}

func TestPrograms(t *testing.T) {
	for _, path := range glob(t, "testdata/*/*") {
		t.Run(path, func(t *testing.T) {
			proj, _ := load(t, path, project.Options{})
			for _, f := range proj.Files {
				marks.Check(t, f.Syntax.Source, proj.Diags.Sorted())
			}
		})
	}
}

// conversionsIn lists the conversions under n, inner ones first.
func conversionsIn(n typed.Node) (kinds []typed.Conversion) {
	typed.EachChild(n, func(child typed.Node) { kinds = append(kinds, conversionsIn(child)...) })
	if conversion, ok := n.(*typed.Convert); ok {
		kinds = append(kinds, conversion.Kind)
	}
	return kinds
}

func TestTypesAndConversions(t *testing.T) {
	type kinds = []typed.Conversion
	for _, c := range []struct {
		expr, typ string
		kinds     kinds
	}{
		{`m[0]`, "?Int", nil},
		{`m[0] + 1`, "Int", kinds{typed.OrZero}},
		{`m[0] == 0`, "Bool", kinds{typed.OrZero}},
		{`m[0] == find()`, "Bool", nil},
		{`names[0] == ""`, "Bool", kinds{typed.Wrap}},
		{`"${names[0]}${m[0]}"`, "Text", kinds{typed.Unwrap, typed.OrZero, typed.Format}},
		{`find() < true`, "Bool", kinds{typed.Unwrap, typed.BoolToInt}},
		{`from t in T where t.n < 1 select t.n`, "multi ?Int", kinds{typed.Wrap}},
		{`[find(), true]`, "multi Int", kinds{typed.Unwrap, typed.BoolToInt}},
		{`switch m[0] { case 0: 1; default: 2 }`, "Int", kinds{typed.OrZero}},
		{`switch m[0] { case nil: nil; case 0: 1; default: fail("") }`, "?Int", kinds{typed.Wrap, typed.Wrap}},
		{`try insert T {} catch (e) nil`, "?T", kinds{typed.Retag, typed.Wrap}},
		{`try find() catch (e) 0`, "?Int", kinds{typed.Wrap}},
		{`sum(from t in T select t.n)`, "Int", nil},
		{`min(from t in T select 1.0)`, "?Float", nil},
		{`from t in T group 1 by t into g select { a: avg(g), k: g.key }`, "multi { a: Int, k: T }", nil},
	} {
		prog := accept(t, "fn f(m: map<Int, Int>, names: map<Int, Text>) { let x = "+c.expr+" }\nfn find() -> ?Int { return nil }\n@table class T { n: ?Int }")
		let := prog.Funcs[0].Body.Stmts[0].(*typed.Let)
		assert.Equal(t, c.typ, let.Var.Type.String(), c.expr)
		assert.Equal(t, c.kinds, conversionsIn(let), c.expr)
	}
}

func TestImplementations(t *testing.T) {
	impls := map[string][]string{}
	for _, iface := range accept(t, readFile(t, "testdata/accept/interfaces.wo")).Interfaces {
		for _, impl := range iface.Impls {
			name := impl.Class.Name
			if impl.Methods[0].Kind == typed.Adapter {
				name += " adapted"
			}
			impls[iface.Name] = append(impls[iface.Name], name)
		}
	}
	assert.Equal(t, map[string][]string{
		"Named": {"Dog", "Pet"}, "Loose": {"Dog adapted", "Pet adapted"}, "Counter": {"Dog adapted"},
		"Flagged": {"Dog adapted"}, "Keyed": {"Dog adapted"}, "Stored": {"Unmentioned"},
	}, impls)
}

func TestComments(t *testing.T) {
	prog := accept(t, "-- The file.\n\n-- The function,\n-- at length.\nfn f() {\n  -- The call.\n  f()\n}")
	assert.Equal(t, " The file.", prog.Files[0].Doc)
	assert.Equal(t, " The function,\n at length.", prog.Funcs[0].Doc)
	assert.Equal(t, " The call.", prog.Funcs[0].Body.Stmts[0].(*typed.Comment).Text)
	assert.Empty(t, accept(t, "-- The function.\nfn f() {}").Files[0].Doc)
}

func TestLongChains(t *testing.T) {
	const n = 5000
	prog := accept(t, "class C { next: C }\nfn f(s: Text, x: ?Int, c: C) -> Int {\n"+
		"s = s"+strings.Repeat(" .. s", n)+"\n"+
		"c"+strings.Repeat(".next", n)+"\n"+
		"x != nil"+strings.Repeat(" and x > 0", n)+"\n"+
		"if x == nil { return 0 }"+strings.Repeat(" else if x > 1 { return x }", n)+"\n"+
		"return x"+strings.Repeat(" + x", n)+"\n}")
	assert.Len(t, prog.Funcs[0].Body.Stmts[0].(*typed.Assign).Value.(*typed.Concat).Parts, n+1)
}

// Checking a loop again must not double the work at each level.
func TestNestedLoopsThatEndNarrowing(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "let x%d: ?Int = nil\nx%[1]d = 1\nwhile c {\nx%[1]d = nil\n", i)
	}
	accept(t, "fn f(c: Bool) {\n"+text.String()+strings.Repeat("}\n", 101))
}

// The target of an update is read and written, which must not double the tree at each level.
func TestNestedUpdates(t *testing.T) {
	accept(t, "fn f(xs: multi Int) {\n"+strings.Repeat("xs[try 0 catch (e) { ", 50)+strings.Repeat("; 0 }] += 1\n", 50)+"}")
}

func TestDoublingProjectionsAreRefused(t *testing.T) {
	proj, _ := loadText(t, "fn f(a: Int) {\n"+strings.Repeat("let a = from n in [1] select { x: a, y: a }\n", 64)+"print(a)\n}")
	require.Len(t, proj.Diags.Sorted(), 1)
	assert.Equal(t, diag.Meaningless, proj.Diags.Sorted()[0].Code)
}

// survive runs the checker, and the pass that must cope with whatever it yields.
func survive(t *testing.T, text string) {
	proj, prog := loadText(t, text)
	own.Check(prog, &proj.Diags)
	require.NoError(t, diag.Render(&strings.Builder{}, proj.Diags.Sorted()))
}

// Swapping words keeps most of a program well formed, so it reaches further
// into the checker than changing bytes does.
func TestMutatedPrograms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := regexp.MustCompile(`\w+|"[^"\n]*"|\[\]|\{\}`)
	for _, path := range glob(t, "testdata/*/*.wo") {
		text := readFile(t, path)
		words := word.FindAllStringIndex(text, -1)
		for range 150 {
			to, from := words[random.IntN(len(words))], words[random.IntN(len(words))]
			mutated := text[:to[0]] + text[from[0]:from[1]] + text[to[1]:]
			require.NotPanics(t, func() { survive(t, mutated) }, mutated)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, path := range slices.Concat(glob(f, "testdata/*/*.wo"), glob(f, "../syntax/testdata/*.wo")) {
		f.Add(readFile(f, path))
	}
	f.Fuzz(survive)
}
