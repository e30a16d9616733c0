package facts

import (
	"iter"
	"slices"
)

// A Graph leads from callees to others.
type Graph map[Callee][]Callee

func (g Graph) reversed() Graph {
	back := Graph{}
	for from, targets := range g {
		for _, to := range targets {
			back[to] = append(back[to], from)
		}
	}
	return back
}

// Reached returns roots and all that they lead to, along any of graphs.
func Reached(roots []Callee, graphs ...Graph) map[Callee]bool {
	reached, _ := search(roots, graphs...)
	return reached
}

// Reachable returns roots and all that they may call.
func (f *Facts) Reachable(roots ...Callee) map[Callee]bool { return Reached(roots, f.calls) }

// Walk is [Facts.Reachable] in a fixed order, the nearest first.
func (f *Facts) Walk(roots ...Callee) iter.Seq[Callee] {
	_, order := search(roots, f.calls)
	return slices.Values(order)
}

func search(roots []Callee, graphs ...Graph) (reached map[Callee]bool, order []Callee) {
	reached = map[Callee]bool{}
	add := func(list []Callee) {
		for _, c := range list {
			if !reached[c] {
				reached[c], order = true, append(order, c)
			}
		}
	}
	add(roots)
	for i := 0; i < len(order); i++ {
		for _, g := range graphs {
			add(g[order[i]])
		}
	}
	return reached, order
}
