package rt

// A transaction block within a step is never split. But what the step did before the block
// must not fall behind an outward act in it, so that much is committed alone.

// BeginBlock comes before t opens a block, or the body of a transaction fn.
func (t *Task) BeginBlock() {
	if s := t.steps; s != nil && !t.InTransaction() {
		s.beforeBlock = s.open
	}
}

// flushBeforeBlock is flush for the writes and messages that are older than the open block.
func (s *Steps) flushBeforeBlock(at Site) {
	session, earlier, isDurable := s.task.Session, s.beforeBlock, false
	if session != nil {
		session.FlushBeforeBlock(at)
	}
	s.hasEnded, s.beforeBlock = true, nil
	clear(s.parts)
	link := &s.open
	for *link != earlier {
		link = &(*link).earlier
	}
	*link = nil
	defer func() { earlier.decide(!isDurable, nil) }()
	if session != nil {
		session.AwaitDurable(at)
	}
	isDurable = true
}
