package db

// A read set says what a task has read, so that it can be asked later whether any of that
// has changed. It holds no rows and pins no snapshot.
//
// Each table lists the ids of the rows that were changed of late. A change matters if the
// row was read, which covers all that left a result or changed within it, or if the row
// as it is now lies where a query looked, which covers all that entered one. A count reads
// no rows, so it is made again. Whatever would take too much memory or time is taken for
// more than it is, up to the whole table: the answer may be a needless yes, never a wrong no.

import (
	"wo/rt"
	"wo/rt/db/ordered"
)

// Reads is a read set. It is for one goroutine at a time.
type Reads struct {
	store   *Store
	tables  []*tableReads
	ofStep  bool // it ends with the step, which is validated by it
	isQuiet bool
}

// tableReads is the part of [Reads] that is about one table.
type tableReads struct {
	slot     int
	position int64 // in its recent changes
	isWhole  bool  // any change matters, and what follows is empty

	rows    cover[int64]
	keys    []cover[string] // by index
	walks   []*selectionWalk
	tallies []func(now tables) (isSame bool)
	size    int // as one of those has it, or -1
	weight  int // of the walks and tallies
}

const (
	queryWeight = 64 // a key in its filter has 1
	mostWeight  = 1024 * queryWeight
	mostRecount = 1 << 14 // what a count may cost, as a search reckons it
)

// Recording runs body, and returns all that it read. That is nil if the program has no tables.
// Quiet commits fire no watch, so that the runs which watches cause cannot cause each other for ever.
func Recording(t *rt.Task, isQuiet bool, body func()) *Reads {
	s, hasTables := t.Session.(*Session)
	if !hasTables {
		body()
		return nil
	}
	t.Validate() // an optimistic step would lose sight of these reads
	s.reads = s.store.newReads()
	defer func() { s.reads = nil }()
	reads := s.reads
	reads.isQuiet = isQuiet
	body()
	return reads
}

func (s *Store) newReads() *Reads {
	if !s.isRecorded.Load() {
		s.isRecorded.Store(true)
	}
	return &Reads{store: s}
}

func (r *Reads) readable(slot int) readable { return r.store.schema.tables[slot].(readable) }

// of returns the part for a table that is being read in all.
func (r *Reads) of(all tables, slot int) *tableReads {
	for _, part := range r.tables {
		if part.slot == slot {
			return part
		}
	}
	st := all[slot].base()
	if st.store != nil { // it is no fork
		st.store.latch.Lock()
		defer st.store.latch.Unlock()
		st.recent.share()
	}
	part := &tableReads{slot: slot, position: st.recent.end(), size: -1}
	r.tables = append(r.tables, part)
	return part
}

func (p *tableReads) takeWhole() { *p = tableReads{slot: p.slot, position: p.position, isWhole: true} }

// affords adds to the weight, and reports whether the table is still known in parts.
func (p *tableReads) affords(weight int) bool {
	if p.weight += weight; p.weight > mostWeight {
		p.takeWhole()
	}
	return !p.isWhole
}

func (p *tableReads) addRow(id int64) {
	if !p.isWhole {
		p.rows.add(stretch[int64]{id, id + 1, anyID})
	}
}

func (p *tableReads) addKeys(index int, keys stretch[string]) {
	if p.isWhole {
		return
	}
	for len(p.keys) <= index {
		p.keys = append(p.keys, cover[string]{})
	}
	p.keys[index].add(keys)
}

// Each way to read a table calls one of the following, which cost a branch unless the task records.

// sawRow is for a look at a row, even if that is absent.
func (s *Session) sawRow(slot int, id int64) {
	if s.reads != nil {
		s.recordRow(slot, id)
	}
}

func (s *Session) recordRow(slot int, id int64) { s.reads.of(s.tables, slot).addRow(id) }

// sawTable is for a result that any change may alter.
func (s *Session) sawTable(slot int) {
	if s.reads != nil {
		s.reads.of(s.tables, slot).takeWhole()
	}
}

func (s *Session) sawSize(slot, size int) {
	if s.reads != nil {
		s.recordSize(slot, size)
	}
}

func (s *Session) recordSize(slot, size int) {
	if p := s.reads.of(s.tables, slot); p.size != size && p.affords(queryWeight) {
		table := s.reads.readable(slot)
		p.size, p.tallies = size, append(p.tallies, func(now tables) bool { return table.readerIn(now).size() == size })
	}
}

// scanRecorded is [scan] for a task that records.
func scanRecorded[H ~int64, R any](s *Session, x *index[R], r *Range, yield func(H, *R) bool) {
	p, stoppedAt := s.reads.of(s.tables, x.table.slot), int64(0)
	table := s.reads.readable(p.slot).readerIn(s.tables)
	defer func() { p.addRange(table, x.position, r, stoppedAt) }() // yield may trap
	scan(entriesOf(s.tables, x), r, func(h H, row *R) bool {
		p.addRow(int64(h))
		if stoppedAt = int64(h); !yield(h, row) {
			return false
		}
		stoppedAt = 0
		return true
	})
}

// addRange adds the part of r that comes up to a row, or all of it if that is 0.
func (p *tableReads) addRange(table reader, index int, r *Range, lastID int64) {
	var lowRoom, highRoom, tieRoom [keyRoom]byte
	lowKey, highKey, ok := r.limits(lowRoom[:0], highRoom[:0])
	if !ok {
		return
	}
	low, high := string(lowKey), string(highKey)
	if lastID == 0 {
		p.addKeys(index, stretch[string]{low, high, anyID})
		return
	}
	sorted := table.index(index).positions()[:len(r.Equal)+r.SortBy]
	tiesEnd := string(append(appendKeysOf(tieRoom[:0], table, lastID, sorted), tagEnd))
	ties := stretch[string]{max(low, tiesEnd[:len(tiesEnd)-1]), min(high, tiesEnd), lastID}
	if r.Descending {
		p.addKeys(index, stretch[string]{ties.high, high, anyID})
	} else {
		p.addKeys(index, stretch[string]{low, ties.low, anyID})
	}
	p.addKeys(index, ties)
}

func appendKeysOf(b []byte, table reader, id int64, columns []int) []byte {
	for _, column := range columns {
		key := table.key(id, column)
		b = appendKey(b, &key)
	}
	return b
}

// countRecorded is [count] for a task that records.
func countRecorded[R any](s *Session, x *index[R], r *Range) (rows int) {
	e := entriesOf(s.tables, x)
	if e.hashes(r) {
		scanRecorded(s, x, r, func(int64, *R) bool { rows++; return true })
		return rows
	}
	rows = count(e, r)
	s.recordSpan(x.table.slot, x.position, r, rows)
	return rows
}

func (s *Session) recordSpan(slot, index int, r *Range, rows int) {
	low, high, ok := r.limits(nil, nil)
	if p := s.reads.of(s.tables, slot); ok && p.affords(queryWeight) {
		table := s.reads.readable(slot)
		p.tallies = append(p.tallies, func(now tables) bool {
			tree := table.readerIn(now).index(index).sorted()
			return tree.Span(new(ordered.NewItem(low, 0)), new(ordered.NewItem(high, 0))).Len == rows
		})
	}
}
