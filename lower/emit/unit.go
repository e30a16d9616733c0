// Package emit is what all parts of lowering build Go with: the names and Go types
// of the program's declarations, the hidden parameters of its functions, the places
// that traps report, and a function body under construction. It lowers no
// statement or expression.
package emit

import (
	"sync"

	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/source"
	"wo/frontend/traits"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A Unit is the Go package being built, with what is known of its program as a whole.
type Unit struct {
	Prog    *typed.Program
	Facts   *facts.Facts
	Traits  func() *traits.Analysis
	Planner *plan.Planner
	Names   *Names
	Calls   *CallGraph
	Tables  map[*typed.Class]*Table
	Origins map[ir.Node]source.Span

	sites     sites
	made      map[string]ir.Expr   // by the key given to Once
	generated map[string][]ir.Decl // by file
}

// NewUnit starts the package of a program that runs by itself.
func NewUnit(prog *typed.Program) *Unit { return newUnit(prog, facts.Analyze(prog), false) }

// NewHostedUnit starts a package that exports nothing yet. Its host may call it from
// any goroutine, and through callbacks.
func NewHostedUnit(prog *typed.Program, callbacks []facts.Callee) *Unit {
	known := facts.Analyze(prog, callbacks...)
	known.Concurrent = true
	return newUnit(prog, known, true)
}

func newUnit(prog *typed.Program, known *facts.Facts, private bool) *Unit {
	u := &Unit{
		Prog:      prog,
		Facts:     known,
		Traits:    sync.OnceValue(func() *traits.Analysis { return traits.Analyze(prog, known) }),
		Planner:   plan.New(prog, known),
		Names:     newNames(prog, private),
		Calls:     newCallGraph(prog, known),
		Origins:   map[ir.Node]source.Span{},
		sites:     sites{map[site]string{}, map[*source.File][]site{}, map[ir.Expr]string{}},
		made:      map[string]ir.Expr{},
		generated: map[string][]ir.Decl{},
	}
	u.nameTables()
	return u
}

// The files for what is declared on demand.
const (
	ValuesFile  = "values.go"
	GoCallsFile = "gocalls.go"
)

// Once returns the name of the declaration for key, which is added to file at first
// use. The name exists before the declaration does, for recursive types.
func (u *Unit) Once(file, key, wish string, declare func(name string) ir.Decl) ir.Expr {
	if u.made[key] == nil {
		name, place := u.Names.globals.Take(wish), len(u.generated[file])
		u.made[key], u.generated[file] = Global(name), append(u.generated[file], nil)
		d := declare(name)
		u.generated[file][place] = d
	}
	return u.made[key]
}

// JobKey is the key for what does one job for one type.
func JobKey(job string, t typed.Type) string { return job + " " + typeKey(t) }

// Helper returns the function of values.go that does job for t.
func (u *Unit) Helper(job string, t typed.Type, build func(f *Func) *ir.Closure) ir.Expr {
	return u.Once(ValuesFile, JobKey(job, t), job+u.Names.Label(t), func(name string) ir.Decl {
		return &ir.Func{Name: name, Closure: build(u.NewFunc())}
	})
}

// Declared lists what [Unit.Once] has added to file.
func (u *Unit) Declared(file string) []ir.Decl { return u.generated[file] }
