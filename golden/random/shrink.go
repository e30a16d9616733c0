package random

import (
	"cmp"
	"slices"
)

// An edit puts something shorter in the place of a node.
type edit struct {
	old, new *node
	saves    int
}

// edits lists the ways to make tree shorter in one step, the best first.
func edits(tree *node) (all []edit) {
	tree.walk(func(n *node) {
		size := len(n.String())
		offer := func(replacement *node) {
			if saves := size - len(replacement.String()); saves > 0 {
				all = append(all, edit{n, replacement, saves})
			}
		}
		if n.removable {
			offer(code(""))
		} else if n.typ != nil {
			offer(code(n.typ.least()))
		}
		n.walk(func(inner *node) {
			if n.removable && inner.removable || n.typ.is(inner.typ) {
				offer(inner)
			}
		})
	})
	slices.SortStableFunc(all, func(a, b edit) int { return cmp.Compare(b.saves, a.saves) })
	return all
}

// edited returns a copy of n with changes made. Of two to one node the first counts.
func (n *node) edited(changes []edit) *node {
	if i := slices.IndexFunc(changes, func(e edit) bool { return e.old == n }); i >= 0 {
		return changes[i].new.edited(changes)
	}
	copied := *n
	copied.parts = make([]*node, len(n.parts))
	for i, part := range n.parts {
		copied.parts[i] = part.edited(changes)
	}
	return &copied
}

// Shrink returns a program that fails as p does, and that no one edit can shorten.
// Since a build costs much the same for one program as for many, stillFail is
// asked about many at once.
func Shrink(p Program, stillFail func([]Program) []bool) Program {
	const atOnce = 40
	failing := func(sets [][]edit) (kept [][]edit) {
		candidates := make([]Program, len(sets))
		for i, set := range sets {
			candidates[i] = Program{p.Seed, p.tree.edited(set)}
		}
		for i, fails := range stillFail(candidates) {
			if fails {
				kept = append(kept, sets[i])
			}
		}
		return kept
	}
	for {
		var good [][]edit
		for chunk := range slices.Chunk(edits(p.tree), atOnce) {
			if good = failing(slices.Collect(slices.Chunk(chunk, 1))); len(good) > 0 {
				break
			}
		}
		if len(good) == 0 {
			return p
		}
		// Edits that work alone mostly work together.
		var together [][]edit
		for n := len(good); n > 1; n = n * 2 / 3 {
			together = append(together, slices.Concat(good[:n]...))
		}
		p.tree = p.tree.edited(append(failing(together), good[0])[0])
	}
}
