package db

// A savepoint is a place in the open commit to which it can be taken back.
type savepoint struct {
	redo, growth int
	changes      []int // how many each table had, in the order of Store.touched
}

// Savepoints returns how many are open.
func (s *Session) Savepoints() int { return len(s.savepoints) }

// Save opens a savepoint, in a step or while the task has the store to itself.
func (s *Session) Save() { s.savepoints = append(s.savepoints, s.here()) }

func (s *Session) here() savepoint {
	if !s.open { // the step has written nothing yet
		return savepoint{}
	}
	store := s.store
	point := savepoint{redo: len(store.redo), growth: store.growth}
	for _, slot := range store.touched {
		point.changes = append(point.changes, store.tables[slot].mark())
	}
	return point
}

// Keep closes the latest savepoint, and leaves the writes since in the open commit.
func (s *Session) Keep() { s.savepoints = s.savepoints[:len(s.savepoints)-1] }

// Restore closes the latest savepoint, and takes back the writes since.
func (s *Session) Restore() {
	s.returnTo(s.savepoints[len(s.savepoints)-1])
	s.Keep()
}

func (s *Session) returnTo(point savepoint) {
	if !s.open {
		return
	}
	store := s.store
	for i, slot := range store.touched {
		if i < len(point.changes) {
			store.tables[slot].undoTo(point.changes[i])
		} else {
			store.tables[slot].undo(openCommit - 1)
		}
	}
	store.redo, store.growth, store.touched = store.redo[:point.redo], point.growth, store.touched[:len(point.changes)]
}

// mark returns how many changes the open commit has, and keeps later ones apart from them.
func (st *state[R]) mark() (changes int) {
	st.history.marked = st.history.open
	return st.history.open
}

// undoTo takes back the changes that the open commit has made since a mark.
func (st *state[R]) undoTo(changes int) {
	h := &st.history
	st.store.beginUndo()
	defer st.store.endChange()
	st.undoLast(h.open - changes)
	h.open, h.marked = changes, changes
}
