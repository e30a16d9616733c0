package ir

import (
	"cmp"
	"go/token"
	"go/types"
	"path"
	"strconv"
)

// ImportName returns the name that g's package goes by.
func (g *Global) ImportName() string { return cmp.Or(g.Qualifier, path.Base(g.Package)) }

// A Namer hands out distinct names, none of them a Go keyword or predeclared.
type Namer struct {
	// Members allows the predeclared names, which a field or method cannot hide.
	Members bool

	taken map[string]bool
	tries map[string]int // so that many takers of one wish are not quadratic
}

// Reserve keeps names from being handed out.
func (n *Namer) Reserve(names ...string) {
	if n.taken == nil {
		n.taken, n.tries = map[string]bool{}, map[string]int{}
	}
	for _, name := range names {
		n.taken[name] = true
	}
}

// Free reports whether name could be handed out as it is.
func (n *Namer) Free(name string) bool {
	return !n.taken[name] && name != "_" && !token.IsKeyword(name) && (n.Members || types.Universe.Lookup(name) == nil)
}

// Take returns wish if it is free, and otherwise wish with a number.
func (n *Namer) Take(wish string) string {
	n.Reserve()
	name := wish
	for !n.Free(name) {
		n.tries[wish]++
		name = wish + strconv.Itoa(n.tries[wish]+1)
	}
	n.taken[name] = true
	return name
}

// Release undoes the latest Take that has not been undone.
func (n *Namer) Release(wish, name string) {
	delete(n.taken, name)
	if name != wish {
		number, _ := strconv.Atoi(name[len(wish):])
		n.tries[wish] = number - 2
	}
}
