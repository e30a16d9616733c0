package own

import (
	"cmp"

	"wo/frontend/source"
)

// A status is what all paths to a point of a function say about one owner.
type status struct {
	movedAt    source.Span // zero unless it has moved on some path
	assignedAt int         // on every path it was last assigned at this time or later
}

func (s status) moved() bool { return s.movedAt.File != nil }

// A moveSet gives each owner a status. It is an immutable binary tree indexed
// by the bits of a slot, so a branch keeps its copy for nothing and a join costs
// only what the branches changed. In nil, every owner is as it was declared.
type moveSet struct {
	owner *local
	status
	below [2]*moveSet
}

func (m *moveSet) node() moveSet {
	if m == nil {
		return moveSet{}
	}
	return *m
}

func (m *moveSet) get(l *local) status {
	for slot := l.slot; slot > 0 && m != nil; slot = (slot - 1) / 2 {
		m = m.below[slot%2]
	}
	s := m.node().status
	s.assignedAt = max(s.assignedAt, l.declaredAt)
	return s
}

func (m *moveSet) with(l *local, s status) *moveSet { return m.withSlot(l.slot, l, s) }

func (m *moveSet) withSlot(slot int, l *local, s status) *moveSet {
	n := m.node()
	if slot == 0 {
		n.owner, n.status = l, s
	} else {
		n.below[slot%2] = n.below[slot%2].withSlot((slot-1)/2, l, s)
	}
	return &n
}

// join merges other into m, which already takes in all that known says.
func (m *moveSet) join(other, known *moveSet) *moveSet {
	if other == m || other == known {
		return m
	}
	a, b, k := m.node(), other.node(), known.node()
	joined := moveSet{
		owner:  cmp.Or(a.owner, b.owner),
		status: status{cmp.Or(a.movedAt, b.movedAt), min(a.assignedAt, b.assignedAt)},
		below:  [2]*moveSet{a.below[0].join(b.below[0], k.below[0]), a.below[1].join(b.below[1], k.below[1])},
	}
	switch {
	case joined.status == b.status && joined.below == b.below:
		return other
	case joined.status == a.status && joined.below == a.below:
		return m
	}
	return new(joined)
}

// eachMovedSince visits the owners that have moved in m but not in earlier.
func (m *moveSet) eachMovedSince(earlier *moveSet, visit func(*local, source.Span)) {
	if m == nil || m == earlier {
		return
	}
	before := earlier.node()
	if m.moved() && !before.moved() {
		visit(m.owner, m.movedAt)
	}
	for i, child := range m.below {
		child.eachMovedSince(before.below[i], visit)
	}
}

// A state is a point of a function. The zero state is one that no path reaches.
type state struct {
	reached bool
	moves   *moveSet
}

func (s state) join(other state) state {
	m := meeting{s, s.moves}
	m.add(other)
	return m.state
}

// A meeting is a point that many paths lead to. Each costs only what sets it
// apart from the one before.
type meeting struct {
	state
	latest *moveSet
}

func (m *meeting) add(path state) {
	switch {
	case !path.reached:
	case !m.reached:
		*m = meeting{path, path.moves}
	default:
		m.moves, m.latest = m.moves.join(path.moves, m.latest), path.moves
	}
}
