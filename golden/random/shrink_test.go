package random

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/gen"
)

func TestSeedDecidesProgram(t *testing.T) {
	for seed := range uint64(50) {
		require.Equal(t, Generate(seed).Source(), Generate(seed).Source())
		require.NotEqual(t, Generate(seed).Source(), Generate(seed+1).Source())
	}
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	fails := func(p Program) bool { return strings.Contains(p.Source(), "continue\n") }
	p := Generate(0)
	for !fails(p) {
		p = Generate(p.Seed + 1)
	}
	small := Shrink(p, func(candidates []Program) (verdicts []bool) {
		for _, candidate := range candidates {
			verdicts = append(verdicts, fails(candidate))
		}
		return verdicts
	})
	assert.Equal(t, "continue\n", small.Source())
}

func TestIsolateRenamesOnlyScopedNames(t *testing.T) {
	const before = `package main
type List struct{ List *rt.List }
func (l *List) run(run int) List { return List{List: l.List} }
func run() { run := 1; _ = "run" }
func init() {}
`
	const after = `package main
type List_1 struct{ List *rt.List }
func (l *List_1) run(run_1 int) List_1 { return List_1{List: l.List} }
func run_1() { run_1 := 1; _ = "run" }
func init() {}
`
	files, err := isolate(gen.Files{"a.go": []byte(before)}, "_1")
	require.NoError(t, err)
	assert.Equal(t, after, string(files["a.go"]))
}

// Each program is spoilt after compiling, as a bug in lowering would spoil it.
func TestJudgeBlamesTheRightProgram(t *testing.T) {
	keepRowsInMemory(t)
	cases := []struct {
		call string
		want Fault
	}{
		{"max(7)", None},
		{"max(8)", Mismatched},
		{"undeclared(7)", Unbuilt},
		{"func() int64 { go panic(7); select {} }()", Mismatched},
		{"min(7)", None},
	}
	dir, trials := t.TempDir(), make([]trial, len(cases))
	for i, c := range cases {
		require.NoError(t, trials[i].compile(dir, Program{tree: code("fn main() { print_int(7) }")}, i))
		trials[i].files["main.wo.go"] = []byte(strings.Replace(string(trials[i].files["main.wo.go"]), "7", c.call, 1))
	}
	require.NoError(t, Judge{}.build(dir, trials))
	for i, c := range cases {
		assert.Equal(t, c.want, trials[i].Fault, "%s: %s", c.call, trials[i].Detail)
	}
}
