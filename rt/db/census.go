package db

import (
	"slices"

	"wo/rt/db/journal"
	"wo/rt/meter"
)

// Meters count the work of a store.
type Meters struct {
	*journal.Meters
	Waits meter.Histogram // of writers, for the store
}

// Meter has the store time its writers from now on. It comes before any task runs.
func (s *Store) Meter() *Meters {
	s.meters = &Meters{Meters: &s.log.Meters}
	return s.meters
}

// A Census is one state of all the tables, for those who know them only by name.
type Census struct{ tables tables }

// Census runs take on a snapshot. The store must be concurrent.
func (s *Store) Census(take func(Census)) {
	pinned := s.pin(0)
	defer s.unpin(pinned)
	take(Census{pinned.tables[:len(s.declared)]})
}

// Sizes yields the name of each table, and how many rows it has.
func (c Census) Sizes(yield func(table string, rows int64) bool) {
	for _, st := range c.tables {
		if !yield(st.base().name, st.rowCount()) {
			return
		}
	}
}

// Rows gives each the values that every row has in some columns. It reports whether the table has those.
func (c Census) Rows(table string, columns []string, each func([]Key)) bool {
	slot := slices.IndexFunc(c.tables, func(st anyState) bool { return st.base().name == table })
	return slot >= 0 && c.tables[slot].eachKeys(columns, each)
}

func (st *state[R]) eachKeys(names []string, each func([]Key)) bool {
	var columns []*column[R]
	for _, name := range names {
		position := slices.IndexFunc(st.columns, func(c *column[R]) bool { return c.Name == name })
		if position < 0 {
			return false
		}
		columns = append(columns, st.columns[position])
	}
	keys := make([]Key, len(columns))
	for _, row := range walk[int64](&st.rows, 0) {
		for i, c := range columns {
			keys[i] = c.key(row)
		}
		each(keys)
	}
	return true
}

// AsInt returns the number in a key that [IntKey] made.
func (k Key) AsInt() int64 { return k.num }

// AsText returns the text in a key that [TextKey] made.
func (k Key) AsText() string { return k.text }
