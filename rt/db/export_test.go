package db

import "wo/rt"

// Pin has a task read one snapshot until it calls the result.
func Pin(t *rt.Task) (unpin func()) {
	s := sessionOf(t)
	s.store.expectReaders()
	s.pin()
	return s.unpin
}

// Sabotages are bugs in snapshots, which the tests must notice. Each comes before a [Pin].
var Sabotages = map[string]func(*Store){
	"parts in use are changed in place": func(s *Store) { s.taken, s.current = nil, nil },
	"the open commit is not undone":     func(s *Store) { s.takeSnapshot().undoings = nil },
	"an old snapshot passes for new": func(s *Store) {
		if len(s.taken) > 0 {
			s.taken[0].commit, s.taken[0].outdated = s.latest.Load(), false
			s.front.Store(s.taken[0])
		}
	},
}
