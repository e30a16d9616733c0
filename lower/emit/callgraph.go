package emit

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// CallGraph decides which functions take the two hidden parameters: the running
// task, if they reach the runtime with it, and the depth of calls, if they can
// recurse. The methods behind one signature must agree on both.
type CallGraph struct{ TakesTask, TakesDepth map[facts.Callee]bool }

func newCallGraph(prog *typed.Program, known *facts.Facts) *CallGraph {
	var all []facts.Callee
	for _, fn := range prog.Funcs {
		all = append(all, fn)
	}
	agrees := facts.Graph{}
	for _, iface := range prog.Interfaces {
		for _, sig := range iface.Methods {
			all = append(all, sig)
			for _, impl := range known.Calls(sig) {
				agrees[sig], agrees[impl] = append(agrees[sig], impl), append(agrees[impl], sig)
			}
		}
	}
	where := func(holds func(facts.Callee) bool) []facts.Callee {
		return slices.DeleteFunc(slices.Clone(all), func(c facts.Callee) bool { return !holds(c) })
	}
	needsTask := func(c facts.Callee) bool { return known.OfCallee(c).Has(facts.NeedsTask) }
	return &CallGraph{facts.Reached(where(needsTask), agrees, known.Callers), facts.Reached(where(known.Recurses), agrees)}
}
