package rt

// The first of some [Steps] may be optimistic. It reads a snapshot, so that its computing
// holds up no writer, and must be validated before it writes or acts on the world: it
// takes the store, and goes on only if nothing that it read has changed. Until then its
// lines are held, as its messages always are, so a conflict leaves no trace.

// MayConflict reports whether the current step is optimistic, and has yet to be validated.
func (s *Steps) MayConflict() bool { return s.mayConflict }

// Validate makes an optimistic step an ordinary one, or abandons it as [Conflicted].
func (t *Task) Validate() {
	if t.steps != nil {
		t.steps.Validate()
	}
}

// Validate is [Task.Validate].
func (s *Steps) Validate() {
	if !s.mayConflict {
		return
	}
	if s.mayConflict = false; s.task.Session != nil && !s.task.Session.Validate() {
		s.lines = nil
		s.task.Abandon(Conflicted)
	}
}

// SkipValidation has an optimistic step go on as an ordinary one that has read nothing. It
// comes before writes that are right whatever the step read.
func (t *Task) SkipValidation() {
	if s := t.steps; s != nil && s.mayConflict {
		if s.mayConflict = false; t.Session != nil {
			t.Session.UndoStep()
		}
	}
}
