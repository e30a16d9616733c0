package db

import "wo/rt"

// Pin has a task read one snapshot until it calls the result.
func Pin(t *rt.Task) (unpin func()) {
	s := sessionOf(t)
	s.store.expectReaders()
	s.pin()
	return s.unpin
}

// SkipIDs has a table go on from a later id.
func SkipIDs[R any](t *rt.Task, tb *Table[int64, R], last int64) {
	sessionOf(t).tables[tb.slot].base().lastID = last
}

// Changed reports whether the tables as a task reads them differ in something that r has.
func Changed(t *rt.Task, r *Reads) bool {
	return View(t, func() bool { return r.changedIn(sessionOf(t).tables) })
}

// Size returns how many things r remembers.
func (r *Reads) Size() (size int) {
	for _, p := range r.tables {
		size += len(p.rows.parts) + len(p.walks) + len(p.tallies)
		for _, keys := range p.keys {
			size += len(keys.parts)
		}
	}
	return size
}

func omitting(omit func(*tableReads)) func(*Reads) {
	return func(r *Reads) {
		for _, p := range r.tables {
			omit(p)
		}
	}
}

// Omissions are bugs in read sets, which the tests must notice.
var Omissions = map[string]func(*Reads){
	"rows":       omitting(func(p *tableReads) { p.rows = cover[int64]{} }),
	"ranges":     omitting(func(p *tableReads) { p.keys = nil }),
	"selections": omitting(func(p *tableReads) { p.walks = nil }),
	"counts":     omitting(func(p *tableReads) { p.tallies = nil }),
	"scans":      omitting(func(p *tableReads) { p.isWhole = false }),
	"one change": omitting(func(p *tableReads) { p.position++ }),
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
