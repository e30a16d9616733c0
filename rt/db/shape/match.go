package shape

import (
	"fmt"
	"slices"
)

// A matching pairs the members that a program declares with the stored ones that
// they continue: tables, the columns of one, or the cases or fields of a type.
// It must come out the same when a program starts again, and when an older one does.
type matching struct {
	stored, wanted []Identity
	fits           func(s, w int) bool // their types agree
	retired        func(name string) bool

	origin []int // of each wanted member: the stored one, or -1
	heir   []int // of each stored member: the wanted one, or -1
}

func match[M Member](stored, wanted []M, fits func(s, w int) bool, retired func(name string) bool) *matching {
	m := &matching{
		stored: identities(stored), wanted: identities(wanted), fits: fits, retired: retired,
		origin: slices.Repeat([]int{-1}, len(wanted)), heir: slices.Repeat([]int{-1}, len(stored)),
	}
	// A @was that has been applied may stay, and its name may be used again.
	m.claim(func(s, w int) bool { return m.named(s, w) && m.had(s, m.wanted[w].Was) })
	for m.claim(m.renamedAgain) || m.claim(m.renamed) {
	}
	m.claim(func(s, w int) bool { return m.named(s, w) && !m.stored[s].Dormant && m.fits(s, w) })
	for w := range m.wanted {
		if m.origin[w] < 0 {
			m.goBack(w, map[int]bool{})
		}
	}
	m.claim(m.named)
	m.claim(func(s, w int) bool { return m.answers(s, w, m.wanted[w].Name) || m.answers(s, w, m.wanted[w].Was) })
	return m
}

func anyFits(int, int) bool { return true }

func identities[M Member](members []M) (ids []Identity) {
	for _, m := range members {
		ids = append(ids, m.identity())
	}
	return ids
}

// claim pairs the members that are still free and suit each other, and reports whether any did.
func (m *matching) claim(suit func(s, w int) bool) (claimed bool) {
	for w := range m.wanted {
		for s := 0; s < len(m.stored) && m.origin[w] < 0; s++ {
			if m.heir[s] < 0 && suit(s, w) {
				m.origin[w], m.heir[s], claimed = s, w, true
			}
		}
	}
	return claimed
}

func (m *matching) named(s, w int) bool { return m.stored[s].Name == m.wanted[w].Name }

func (m *matching) had(s int, name string) bool { return slices.Contains(m.stored[s].Former, name) }

// answers reports whether w can mean s by a former name.
func (m *matching) answers(s, w int, name string) bool {
	return m.had(s, name) && !m.retired(m.stored[s].Name) && m.fits(s, w)
}

// renamed reports whether w's @was names s, and its own name is not there for it.
func (m *matching) renamed(s, w int) bool {
	if want := m.wanted[w]; want.Was == "" || want.Was != m.stored[s].Name {
		return false
	}
	own := Index(m.stored, m.wanted[w].Name)
	return own < 0 || m.heir[own] >= 0
}

// renamedAgain reports whether s has had both of w's names, and nothing else asks for it.
func (m *matching) renamedAgain(s, w int) bool {
	name, was := m.stored[s].Name, m.wanted[w].Was
	if was == "" || was != name && !m.had(s, was) || !m.answers(s, w, m.wanted[w].Name) {
		return false
	}
	for other, id := range m.wanted {
		if other != w && m.origin[other] < 0 && (id.Name == name || id.Was == name) {
			return false
		}
	}
	return true
}

// goBack gives w a member that had its name before a rename. If another has that
// one, the renames formed a chain, and the other must go back too.
func (m *matching) goBack(w int, tried map[int]bool) bool {
	for s, id := range m.stored {
		if tried[s] || id.Dormant || !m.answers(s, w, m.wanted[w].Name) {
			continue
		}
		if tried[s] = true; m.heir[s] < 0 || m.goBack(m.heir[s], tried) {
			m.origin[w], m.heir[s] = s, w
			return true
		}
	}
	return false
}

// identity returns what the store is to record of a wanted member. A name that a
// dormant member keeps is not taken from it.
func (m *matching) identity(w int) Identity {
	id, want := Identity{Name: m.wanted[w].Name}, m.wanted[w]
	var names []string
	if s := m.origin[w]; s >= 0 {
		names = append(slices.Clone(m.stored[s].Former), m.stored[s].Name)
		if m.kept(want.Name) {
			id.Name = m.stored[s].Name
		}
	}
	for _, name := range append(names, want.Was, want.Name) {
		if name != "" && name != id.Name && !slices.Contains(id.Former, name) {
			id.Former = append(id.Former, name)
		}
	}
	return id
}

// kept reports whether a stored member is left with the given name, which the program uses for another.
func (m *matching) kept(name string) bool {
	s := Index(m.stored, name)
	if s < 0 || m.heir[s] >= 0 && m.named(s, m.heir[s]) {
		return false
	}
	for range m.stored { // it gives the name up only if it can have the one that it is wanted under
		if m.heir[s] < 0 {
			return true
		}
		if s = Index(m.stored, m.wanted[m.heir[s]].Name); s < 0 {
			break
		}
	}
	return false
}

// adds returns the name of a wanted member that the store has never had.
func (m *matching) adds(except func(w int) bool) (name string, found bool) {
	for w, s := range m.origin {
		if s < 0 && (except == nil || !except(w)) {
			return m.wanted[w].Name, true
		}
	}
	return "", false
}

// drops reports whether s goes dormant without the program saying that it is meant to.
func (m *matching) drops(s int) bool {
	return m.heir[s] < 0 && !m.stored[s].Dormant && !m.retired(m.stored[s].Name)
}

// doubt says why the values of s might end up under the wrong name, or returns "".
// prefix goes before a name to make its path.
func (m *matching) doubt(s int, prefix string) string {
	name := m.stored[s].Name
	for w, want := range m.wanted {
		own := m.origin[w]
		switch {
		case own < 0 || own == s:
		case want.Was == name && m.had(own, name):
		case want.Was == name && m.heir[s] < 0 && !m.retired(name):
			return fmt.Sprintf("%s%s cannot be renamed to %s, because the store already has that name, if only dormant; choose another",
				prefix, name, want.Name)
		case want.Was == name && m.inCycle(w):
			return fmt.Sprintf("%s%s and %[1]s%[3]s trade names, which a rollback could not tell from no change; rename one of them to a new name",
				prefix, name, want.Name)
		case m.drops(s) && m.answers(s, w, want.Name) && !m.had(own, want.Was):
			return fmt.Sprintf("%s%s may mean what is now called %s, or what has since taken its name; mark it @was(%[3]q) for the first, or for the second %s",
				prefix, want.Name, name, retireAdvice(prefix+name))
		}
	}
	return ""
}

// inCycle reports whether following @was from w leads back to it.
func (m *matching) inCycle(w int) bool {
	at := w
	for range m.wanted {
		if at = Index(m.wanted, m.wanted[at].Was); at < 0 || at == w {
			break
		}
	}
	return at == w
}

func retireAdvice(path string) string {
	return fmt.Sprintf("add `[store] retired = [%q]` to wo.toml", path)
}

// likelyRename is the objection to dropping one member while adding another.
func likelyRename(prefix, dropped, added, remedy string) string {
	return fmt.Sprintf("%s%s is gone and %[1]s%[3]s is new, which looks like a rename; if it is one, %s; if not, %s",
		prefix, dropped, added, remedy, retireAdvice(prefix+dropped))
}

func markWas(dropped, added string) string { return fmt.Sprintf("mark %s @was(%q)", added, dropped) }

// renaming returns the step that gives w's stored member another name, if one does.
func (m *matching) renaming(w int, prefix string) []Step {
	s := m.origin[w]
	if s < 0 || m.identity(w).Name == m.stored[s].Name {
		return nil
	}
	old := m.stored[s].Name
	step := Step{Text: prefix + old + " is renamed to " + m.wanted[w].Name}
	if taker := Index(m.wanted, old); taker >= 0 && m.origin[taker] < 0 && m.fits(s, taker) {
		step.Final = "it could not tell which " + prefix + old + " is its own"
	}
	return []Step{step}
}
