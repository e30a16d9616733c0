package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// callGraph decides which functions take the two hidden parameters: the running
// task, if they reach the runtime with it, and the depth of calls, if they can
// recurse. The methods behind one signature must agree on both.
type callGraph struct {
	all     []facts.Callee
	callers map[facts.Callee][]facts.Callee

	takesTask, takesDepth map[facts.Callee]bool
}

func newCallGraph(prog *typed.Program, known *facts.Facts) *callGraph {
	g := &callGraph{callers: map[facts.Callee][]facts.Callee{}}
	for _, fn := range prog.Funcs {
		g.all = append(g.all, fn)
	}
	agrees := map[facts.Callee][]facts.Callee{}
	for _, iface := range prog.Interfaces {
		for _, sig := range iface.Methods {
			g.all = append(g.all, sig)
			for _, impl := range known.Calls(sig) {
				agrees[sig], agrees[impl] = append(agrees[sig], impl), append(agrees[impl], sig)
			}
		}
	}
	for _, caller := range g.all {
		for _, callee := range known.Calls(caller) {
			g.callers[callee] = append(g.callers[callee], caller)
		}
	}
	g.takesTask = g.spread(func(c facts.Callee) bool { return known.OfCallee(c).Has(facts.NeedsTask) }, agrees, g.callers)
	g.takesDepth = g.spread(known.Recurses, agrees)
	return g
}

// spread returns the callees that are seeds or can be reached from one along edges.
func (g *callGraph) spread(seed func(facts.Callee) bool, edges ...map[facts.Callee][]facts.Callee) map[facts.Callee]bool {
	return reachable(slices.DeleteFunc(slices.Clone(g.all), func(c facts.Callee) bool { return !seed(c) }), edges...)
}

func reachable(seeds []facts.Callee, edges ...map[facts.Callee][]facts.Callee) map[facts.Callee]bool {
	reached := map[facts.Callee]bool{}
	var reach func(facts.Callee)
	reach = func(c facts.Callee) {
		if reached[c] {
			return
		}
		reached[c] = true
		for _, graph := range edges {
			for _, next := range graph[c] {
				reach(next)
			}
		}
	}
	for _, c := range seeds {
		reach(c)
	}
	return reached
}
