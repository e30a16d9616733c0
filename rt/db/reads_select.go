package db

// This file has the part of a read set that is about selections.

import "cmp"

// A selectionWalk is how far a task has read the rows of a filter.
type selectionWalk struct {
	part  *tableReads
	where Filter // an every, of no tables

	sorts    []Sort
	idsDown  bool
	lastID   int64 // 0 if it came to the end
	lastKeys []Key // of that row, for sorts
}

// recordWalk returns what a selector is to tell of its progress, or nil if there is no need.
func (s *Session) recordWalk(slot int, sel *selector) *selectionWalk {
	where := every(sel.terms)
	p := s.recordFilter(slot, where)
	if p.isWhole {
		return nil
	}
	w := &selectionWalk{part: p, where: where.over(nil), sorts: sel.sorts, idsDown: sel.idsDown}
	p.walks = append(p.walks, w)
	return w
}

// follow comes after each batch.
func (w *selectionWalk) follow(sel *selector) {
	for _, id := range sel.batch {
		w.part.addRow(id)
	}
	if w.lastID, w.lastKeys = 0, w.lastKeys[:0]; sel.done {
		return
	}
	w.lastID = sel.last
	for _, by := range w.sorts {
		w.lastKeys = append(w.lastKeys, sel.table.key(sel.last, by.column))
	}
}

// meets reports whether the walk would now meet one of the changed rows.
func (w *selectionWalk) meets(c *changeSet, now tables, table readable) bool {
	var s *search
	for id := range c.present(w.suspects(c)) {
		if !w.reaches(c.table, id) {
			continue
		}
		if s == nil {
			s = newSearch(now, table, filterOver(w.where, now))
		}
		if every(s.terms).holds(s, id) {
			return true
		}
	}
	return false
}

// suspects narrows the changed rows by a key that the filter fixes, or by how far the walk came.
func (w *selectionWalk) suspects(c *changeSet) []idRun {
	terms, _ := w.where.(every)
	for _, term := range terms {
		if f, ok := term.(*among); ok && len(f.keys) == 1 {
			return c.having(f.column, f.keys[0])
		}
	}
	switch {
	case w.lastID == 0 || len(w.sorts) > 0:
		return c.runs
	case w.idsDown:
		return c.between(w.lastID, anyID)
	}
	return c.between(1, w.lastID)
}

func (w *selectionWalk) reaches(table reader, id int64) bool {
	if w.lastID == 0 {
		return true
	}
	for i, by := range w.sorts {
		if order := new(table.key(id, by.column)).compare(&w.lastKeys[i]); order != 0 {
			return reversedIf(by.descending, order) < 0
		}
	}
	return reversedIf(w.idsDown, cmp.Compare(id, w.lastID)) <= 0
}

// recordCount is for a filter that so many rows pass.
func (s *Session) recordCount(slot int, where Filter, rows int) {
	p, table := s.recordFilter(slot, where), s.reads.readable(slot)
	if p.isWhole {
		return
	}
	kept := filterOver(where, nil)
	p.tallies = append(p.tallies, func(now tables) bool {
		recounted, ok := quickCount(now, table, kept)
		return ok && recounted == rows
	})
}

// quickCount counts the rows that pass where, unless that would cost too much.
func quickCount(all tables, table readable, where Filter) (rows int, ok bool) {
	s := newSearch(all, table, filterOver(where, all))
	s.counts = true
	path := s.choose(mostRecount)
	if s.cost(&path) > mostRecount {
		return 0, false
	}
	return s.count(&path), true
}

// recordFilter makes room for a filter in the part for its table, and records what it reads of other tables.
func (s *Session) recordFilter(slot int, where Filter) *tableReads {
	p := s.reads.of(s.tables, slot)
	p.affords(queryWeight + s.recordLinks(where))
	return p
}

// recordLinks returns the number of keys in f.
func (s *Session) recordLinks(f Filter) (keys int) {
	var parts []Filter
	switch f := f.(type) {
	case *among:
		return len(f.keys)
	case *link:
		s.recordMembers(f.table.(anyTable).info().slot, f.where)
	case every:
		parts = f
	case some:
		parts = f
	}
	for _, part := range parts {
		keys += s.recordLinks(part)
	}
	return keys
}

// recordMembers is for the far rows of a link, which a search need not visit. If no changed
// row passes where, and as many pass as before, then they are the same.
func (s *Session) recordMembers(slot int, where Filter) {
	p := s.reads.of(s.tables, slot)
	rows, ok := 0, false
	if !p.isWhole {
		rows, ok = quickCount(s.tables, s.reads.readable(slot), where)
	}
	if !ok {
		p.takeWhole()
	}
	if s.recordCount(slot, where, rows); !p.isWhole {
		p.walks = append(p.walks, &selectionWalk{part: p, where: every(appendTerms(nil, where)).over(nil)})
	}
}

// filterOver is [Filter.over] for a filter that may be nil.
func filterOver(f Filter, all tables) Filter {
	if f == nil {
		return nil
	}
	return f.over(all)
}

func filtersOver(parts []Filter, all tables) []Filter {
	fresh := make([]Filter, len(parts))
	for i, part := range parts {
		fresh[i] = part.over(all)
	}
	return fresh
}

func (f *among) over(tables) Filter        { return f }
func (f *bounded) over(tables) Filter      { return f }
func (parts every) over(all tables) Filter { return every(filtersOver(parts, all)) }
func (parts some) over(all tables) Filter  { return some(filtersOver(parts, all)) }

func (l *link) over(all tables) Filter {
	return &link{near: l.near, far: l.far, table: l.table, where: filterOver(l.where, all), patience: leastEffort}
}

// A recordedQuery is a [WordQuery] that can be put to another state of its table.
type recordedQuery struct {
	WordQuery
	slot int
	text string
}

func (f matching) over(all tables) Filter {
	q := f.WordQuery.(recordedQuery)
	if q.WordQuery = nil; all != nil {
		q.WordQuery = all[q.slot].base().words.Parse(q.text)
	}
	return matching{q}
}
