package rt

// A gate keeps messages that are in their mailboxes from being handled, until their step's fate is known.
type gate struct {
	decided chan struct{}
	dropped bool
	earlier *gate // of the same step, from before a part of it began
}

func newGate(earlier *gate) *gate { return &gate{decided: make(chan struct{}), earlier: earlier} }

// decide settles g, which may be nil, and the earlier gates that came after since.
func (g *gate) decide(dropped bool, since *gate) {
	for ; g != since; g = g.earlier {
		g.dropped = dropped
		close(g.decided)
	}
}

// admits waits for the decision. A nil gate admits at once.
func (g *gate) admits() bool {
	if g == nil {
		return true
	}
	<-g.decided
	return !g.dropped
}

// gate returns what holds a message that t sends now, or nil if nothing does.
func (t *Task) gate() *gate {
	s := t.steps
	if s == nil {
		return nil
	}
	if s.open == s.beforePart() || s.open == s.beforeBlock && t.InTransaction() {
		s.open = newGate(s.open)
	}
	return s.open
}

// beforePart returns the gate of the messages that are older than the innermost part, if any.
func (s *Steps) beforePart() *gate {
	if len(s.parts) == 0 {
		return nil
	}
	return s.parts[len(s.parts)-1]
}
