package db

import (
	"math/bits"

	"wo/rt/db/ordered"
)

// A stream gives the ids of rows one at a time, and then 0 for ever.
type stream interface{ next() int64 }

// pull appends the next rows to ids, until that is full.
func pull(rows stream, ids []int64) []int64 {
	for len(ids) < cap(ids) {
		id := rows.next()
		if id == 0 {
			break
		}
		// An interface for these would move the callers' ids to the heap.
		switch ids = append(ids, id); rows := rows.(type) {
		case *paged:
			if !rows.down {
				ids = rows.pull(ids)
			}
		case *worded:
			ids = rows.pull(ids)
		}
	}
	return ids
}

// A listed is the rows of a slice.
type listed struct {
	ids  []int64
	down bool // from its end
}

func (l *listed) next() (id int64) {
	switch last := len(l.ids) - 1; {
	case last < 0:
	case l.down:
		id, l.ids = l.ids[last], l.ids[:last]
	default:
		id, l.ids = l.ids[0], l.ids[1:]
	}
	return id
}

// A worded is the rows that have some words, by ascending id.
type worded struct {
	words WordQuery // nil after the last
	last  int64
	room  [fetchBatch]int64
}

func (w *worded) next() int64 {
	if w.words != nil {
		if w.last = w.words.Next(w.last); w.last == 0 {
			w.words = nil
		}
	}
	return w.last
}

// pull is a quicker way to some of the rows after the one that next has just given.
func (w *worded) pull(ids []int64) []int64 {
	ids = append(ids, w.words.Following(w.room[:0:min(fetchBatch, cap(ids)-len(ids))])...)
	w.last = ids[len(ids)-1]
	return ids
}

// A paged is the rows from first to last, or the other way.
type paged struct {
	table       reader
	first, last int64 // of those that are not in live yet
	down        bool
	base        int64
	live        uint64
}

func (p *paged) next() int64 {
	for p.live == 0 {
		if p.first > p.last {
			return 0
		}
		p.turn()
	}
	at := bits.TrailingZeros64(p.live)
	if p.down {
		at = bits.Len64(p.live) - 1
	}
	p.live &^= 1 << at
	return p.base + int64(at)
}

// pull is a quicker way to the rows up to the end of the current page, going up.
func (p *paged) pull(ids []int64) []int64 {
	live := p.live
	for ; live != 0 && len(ids) < cap(ids); live &= live - 1 {
		ids = append(ids, p.base+int64(bits.TrailingZeros64(live)))
	}
	p.live = live
	return ids
}

// turn goes on to the next page.
func (p *paged) turn() {
	from, step := p.first, 1
	if p.down {
		from, step = p.last, -1
	}
	number, live := p.table.pageFrom(from/pageSize, step)
	p.base = number * pageSize
	below := func(id int64) uint64 { return 1<<min(max(id-p.base, 0), pageSize) - 1 }
	p.live = live & below(p.last+1) &^ below(p.first)
	switch {
	case live == 0:
		p.last = 0
	case p.down:
		p.last = p.base - 1
	default:
		p.first = p.base + pageSize
	}
}

// A spanned is the rows of a span by id, up or down. They have one key, or the
// order of the tree will do.
type spanned struct {
	first, end ordered.Cursor
	down       bool
}

func (s *spanned) next() (id int64) {
	switch {
	case s.first == s.end:
	case s.down:
		s.end = s.end.Prev()
		id = s.end.ID()
	default:
		id = s.first.ID()
		s.first = s.first.Next()
	}
	return id
}

// An inRuns is the rows of a span in runs that agree on the leading columns, with
// each run in the order that the search gives ids.
type inRuns struct {
	*search
	index   indexReader
	left    spanned
	leading int
	run     spanned // if the index has no other columns
	sorted  listed  // if it has
}

func (r *inRuns) next() int64 {
	for {
		if id := r.run.next() + r.sorted.next(); id != 0 || r.left.first == r.left.end {
			return id
		}
		r.takeRun()
	}
}

func (r *inRuns) takeRun() {
	left, columns := &r.left, r.index.positions()
	run := spanned{left.first, left.end, r.idsDown}
	switch tree := r.index.sorted(); {
	case r.leading < len(columns):
		member := new(*left).next()
		var room [4]Key
		keys := room[:0]
		for _, column := range columns[:r.leading] {
			keys = append(keys, r.table.key(member, column))
		}
		span := spanOfPrefix(r.index, keys)
		run.first, run.end = span.First, span.End
		r.sorted = listed{pull(new(run), make([]int64, 0, span.Len)), r.idsDown}
		ordered.Sort(r.sorted.ids)
	case left.down:
		run.first = tree.RunStart(left.end)
		r.run = run
	default:
		run.end = tree.RunEnd(left.first)
		r.run = run
	}
	if left.down {
		left.end = run.first
	} else {
		left.first = run.end
	}
}

// asStored returns the rows of l in the order in which they are kept, or the other way.
func (s *search) asStored(l *leg, down bool) stream {
	switch {
	case l.index != nil:
		return &spanned{l.span.First, l.span.End, down}
	case l.through != nil:
		return &referred{near: s.table, link: l.through, far: spanned{l.span.First, l.span.End, down}}
	case l.ids != nil:
		return &listed{l.ids, down}
	case l.words != nil:
		return &worded{words: l.words}
	}
	return &paged{table: s.table, first: l.first, last: l.last, down: down}
}

// inOrder returns the rows of l, which must be a leg of a path that is in order.
func (s *search) inOrder(l *leg) stream {
	if l.index != nil {
		leading, down, _ := s.orderIn(l.index, l.fixed)
		if leading < len(l.index.positions()) || leading > l.fixed && down != s.idsDown {
			return &inRuns{search: s, index: l.index, left: spanned{l.span.First, l.span.End, down}, leading: leading}
		}
	}
	return s.asStored(l, s.idsDown)
}

// A chain is the rows of one leg after those of another.
type chain struct {
	*search
	current stream
	rest    []leg
}

func (s *search) chained(p *path) stream {
	if len(p.legs) == 1 {
		return s.asStored(&p.legs[0], false)
	}
	return &chain{s, &listed{}, p.legs}
}

func (c *chain) next() int64 {
	for {
		if id := c.current.next(); id != 0 || len(c.rest) == 0 {
			return id
		}
		c.current, c.rest = c.asStored(&c.rest[0], false), c.rest[1:]
	}
}

// unordered returns each row of p once.
func (s *search) unordered(p *path) stream {
	if p.overlaps {
		return &listed{ids: s.sortedIDs(p)}
	}
	return s.chained(p)
}
