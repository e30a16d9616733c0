package db

// This file checks read sets. Thousands may ask about the same changes, so those are
// sorted once, and each read set looks up only what it has.

import (
	"cmp"
	"iter"
	"slices"
	"sort"
)

// mostChanged is how many changed rows of a table are looked at. More count as a change to all.
const mostChanged = 1 << 18

// A review compares read sets with one state of the tables, which is later than theirs.
type review struct {
	now        tables
	skipsQuiet bool
	known      map[tableSince]*changeSet
}

type tableSince struct {
	slot     int
	position int64
}

// A changeSet is the rows of a table that have changed since some position.
type changeSet struct {
	runs  []idRun // in order, and apart
	table reader  // as it is now

	// Those that are still there, arranged when first asked for.
	byIndex  map[int][]keyedRow
	byColumn map[int]map[Key][]idRun
}

type keyedRow struct {
	key string
	id  int64
}

// changedIn is a review of one read set, to which quiet changes matter too.
func (r *Reads) changedIn(now tables) bool { return (&review{now: now}).finds(r) }

// finds reports whether anything in r has changed. If not, its next review starts from here.
func (v *review) finds(r *Reads) bool {
	for _, p := range r.tables {
		end := v.now[p.slot].base().recent.end()
		if p.position >= end {
			continue
		}
		table := r.readable(p.slot)
		if c := v.changes(tableSince{p.slot, p.position}, table); c == nil || len(c.runs) > 0 && p.meets(c, v.now, table) {
			return true
		}
		p.position = end
	}
	return false
}

// changes returns nil if they are too many, or no longer known.
func (v *review) changes(since tableSince, table readable) *changeSet {
	c, isKnown := v.known[since]
	if isKnown {
		return c
	}
	if runs, ok := v.now[since.slot].base().recent.since(since.position); ok {
		runs = slices.DeleteFunc(slices.Clone(runs), func(run idRun) bool { return run.isQuiet && v.skipsQuiet })
		if runs, ok = merged(runs); ok {
			c = &changeSet{runs: runs, table: table.readerIn(v.now)}
		}
	}
	if v.known == nil {
		v.known = map[tableSince]*changeSet{}
	}
	v.known[since] = c
	return c
}

// merged sorts runs and joins those that overlap, unless they have too many rows.
func merged(runs []idRun) (_ []idRun, ok bool) {
	slices.SortFunc(runs, func(a, b idRun) int { return cmp.Compare(a.first, b.first) })
	kept, rows, last := runs[:0], int64(0), int64(0)
	for _, run := range runs {
		if run.last() <= last {
			continue
		}
		first := max(run.first, last+1)
		last = run.last()
		kept, rows = append(kept, idRun{first: first, more: int32(last - first)}), rows+last-first+1
	}
	return kept, rows <= mostChanged
}

func (p *tableReads) meets(c *changeSet, now tables, table readable) bool {
	if p.isWhole || slices.ContainsFunc(p.rows.parts, func(ids stretch[int64]) bool { return len(c.between(ids.low, ids.high-1)) > 0 }) {
		return true
	}
	for index, keys := range p.keys {
		if slices.ContainsFunc(keys.parts, func(part stretch[string]) bool { return c.entered(index, part) }) {
			return true
		}
	}
	return slices.ContainsFunc(p.tallies, func(isSame func(tables) bool) bool { return !isSame(now) }) ||
		slices.ContainsFunc(p.walks, func(w *selectionWalk) bool { return w.meets(c, now, table) })
}

// between returns the runs that have an id from first to last.
func (c *changeSet) between(first, last int64) []idRun {
	runs := c.runs[sort.Search(len(c.runs), func(i int) bool { return c.runs[i].last() >= first }):]
	return runs[:sort.Search(len(runs), func(i int) bool { return runs[i].first > last })]
}

// entered reports whether one of the rows now lies in a part of an index.
func (c *changeSet) entered(index int, part stretch[string]) bool {
	rows, isKnown := c.byIndex[index]
	if !isKnown {
		columns := c.table.index(index).positions()
		for id := range c.present(c.runs) {
			var room [keyRoom]byte
			rows = append(rows, keyedRow{string(appendKeysOf(room[:0], c.table, id, columns)), id})
		}
		slices.SortFunc(rows, func(a, b keyedRow) int { return cmp.Compare(a.key, b.key) })
		if c.byIndex == nil {
			c.byIndex = map[int][]keyedRow{}
		}
		c.byIndex[index] = rows
	}
	for _, row := range rows[sort.Search(len(rows), func(i int) bool { return rows[i].key >= part.low }):] {
		if row.key >= part.high || row.id <= part.lastID {
			return row.key < part.high
		}
	}
	return false
}

// having returns the rows that now have a key in a column.
func (c *changeSet) having(column int, key Key) []idRun {
	if c.byColumn[column] == nil {
		byKey := map[Key][]idRun{}
		for id := range c.present(c.runs) {
			key := c.table.key(id, column)
			byKey[key] = append(byKey[key], idRun{first: id})
		}
		if c.byColumn == nil {
			c.byColumn = map[int]map[Key][]idRun{}
		}
		c.byColumn[column] = byKey
	}
	return c.byColumn[column][key]
}

// present yields those rows of runs that are still there.
func (c *changeSet) present(runs []idRun) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, run := range runs {
			for id := run.first; id <= run.last(); id++ {
				if c.table.has(id) && !yield(id) {
					return
				}
			}
		}
	}
}
