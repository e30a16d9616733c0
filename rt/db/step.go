package db

import "wo/rt"

// A step joins the store at its first use of a table, and keeps its snapshot, or
// the store, until it ends.

// Govern has the session's reads and writes belong to steps, or to none if that is nil.
func (s *Session) Govern(steps *rt.Steps) { s.steps = steps }

// InStep reports whether a step decides when the task's writes commit.
func (s *Session) InStep() bool { return s.steps != nil }

func (s *Session) joinStep() {
	if s.store.mayBeStale.Load() && (!s.steps.Writes || s.steps.MayConflict()) {
		s.refresh()
	}
	switch {
	case s.steps.MayConflict():
		s.reads = s.store.newReads()
		s.reads.ofStep = true
		s.ObserveAll() // any commit that it missed could be a conflict
		s.pin()
	case s.steps.Writes:
		s.steps.Queue(s.Acquire)
	default:
		s.store.expectReaders()
		s.pin()
	}
}

func (s *Session) joinStepToWrite() {
	if !s.steps.Writes {
		panic(&rt.Trap{Code: rt.DB, Msg: "a step that was to only read cannot write"})
	}
	if s.steps.Validate(); !s.open {
		s.joinStep()
	}
}

// Validate has a step that has read a snapshot take the store instead, and reports
// whether all that it read is still so.
func (s *Session) Validate() bool {
	pinned, reads := s.pinned, s.reads
	if pinned == nil {
		return true
	}
	pinned.users.Add(1) // meanwhile it keeps the tables from forgetting their recent changes
	defer s.store.unpin(pinned)
	s.leaveStep()
	s.steps.Queue(s.Acquire)
	return !reads.changedIn(s.tables)
}

// Ahead reports whether the task has written or seen what is not on disk.
func (s *Session) Ahead() bool {
	return s.open && len(s.store.touched) > 0 || s.lost || s.seen > s.store.log.Durable() || s.store.log.Lost(s.seen)
}

// Flush commits the step's writes so far, and keeps the store. If it traps, they are undone.
func (s *Session) Flush(at rt.Site) {
	if !s.open {
		return
	}
	clear(s.parts)
	if !s.stageStep() {
		s.Undo()
		panic(s.Refusal(at))
	}
}

func (s *Session) stageStep() (ok bool) {
	s.store.isQuiet = s.reads != nil && s.reads.isQuiet
	commit, ok := s.Stage()
	s.store.isQuiet, s.unwaited = false, max(s.unwaited, commit)
	return ok
}

// EndStep commits the step, without waiting for the disk. If it traps, the step is undone.
func (s *Session) EndStep(at rt.Site) {
	defer s.leaveStep()
	s.Flush(at)
}

// UndoStep ends the step, and takes back what it has not committed.
func (s *Session) UndoStep() {
	if s.open {
		s.Undo()
	}
	s.leaveStep()
}

// BeginPart marks the place in the step to which UndoPart goes back, until EndPart.
func (s *Session) BeginPart() { s.parts = append(s.parts, s.here()) }

// UndoPart takes back the writes of the innermost part that are not committed.
func (s *Session) UndoPart() { s.returnTo(s.parts[len(s.parts)-1]) }

// EndPart leaves the writes of the innermost part in the step.
func (s *Session) EndPart() { s.parts = s.parts[:len(s.parts)-1] }

func (s *Session) leaveStep() {
	if s.reads != nil && s.reads.ofStep {
		s.reads = nil
	}
	if s.open {
		s.Release()
	} else if s.pinned != nil {
		s.unpin()
	}
}
