package facts

// Only recursion can nest calls without bound, so only that is counted. Each cycle
// counts for itself: there are only so many, and none is entered twice.

// Recurses reports whether c may lead to a call of itself.
func (f *Facts) Recurses(c Callee) bool { return f.cycle[c] != 0 }

// Deepens reports whether caller's call of callee is a step of a recursion.
func (f *Facts) Deepens(caller, callee Callee) bool {
	return f.Recurses(callee) && f.cycle[callee] == f.cycle[caller]
}

// findCycles is Tarjan's algorithm, numbering from 1 only the components that have a cycle.
func findCycles(all []Callee, calls func(Callee) []Callee) map[Callee]int {
	cycle, order, finished := map[Callee]int{}, map[Callee]int{}, map[Callee]bool{}
	var stack []Callee
	var visit func(Callee) (lowest int)
	visit = func(c Callee) int {
		order[c] = len(order) + 1
		base, lowest, callsItself := len(stack), order[c], false
		stack = append(stack, c)
		for _, next := range calls(c) {
			callsItself = callsItself || next == c
			if order[next] == 0 {
				lowest = min(lowest, visit(next))
			} else if !finished[next] {
				lowest = min(lowest, order[next])
			}
		}
		if lowest == order[c] {
			for _, member := range stack[base:] {
				finished[member] = true
				if callsItself || len(stack) > base+1 {
					cycle[member] = lowest
				}
			}
			stack = stack[:base]
		}
		return lowest
	}
	for _, c := range all {
		if order[c] == 0 {
			visit(c)
		}
	}
	return cycle
}
