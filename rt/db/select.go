package db

// A query whose best plan depends on the data or on its arguments describes the rows
// that it wants as a [Selection], and a search finds them.
//
// The search lists the paths to those rows: parts of indexes, ranges of ids, and
// unions of these. It counts the rows of each, and takes the cheapest. A path that is
// in the right order is walked, for only as long as rows are wanted. Any other is
// gathered and sorted. How soon a walk meets enough rows can only be guessed, so the
// search chooses again, from what it has seen, each time that its work has doubled.
// Every path gives the same rows in the same order, so another can take over at any row.

import (
	"iter"
	"math"
	"slices"
	"unsafe"

	"wo/rt"
	"wo/rt/db/ordered"
)

// A Selection asks for rows of one table.
type Selection struct {
	Where Filter
	// Hint passes every row that the caller will have a use for. Others may come too.
	Hint Filter
	// Order is followed by ascending id, unless it has the id in it.
	Order []Sort
	// Wanted is how many rows the caller expects to read, or 0 for all. It may read more.
	Wanted int64
}

// A Sort is one key of an order.
type Sort struct {
	column     int
	descending bool
}

// Ascending puts the lowest keys of s first.
func Ascending(s Subject) Sort { return Sort{columnOf(s), false} }

// Descending puts the highest first.
func Descending(s Subject) Sort { return Sort{columnOf(s), true} }

// Select yields the rows of sel, under the rules of [Table.Find].
func (tb *Table[H, R]) Select(t *rt.Task, sel Selection) iter.Seq2[H, *R] {
	return func(yield func(H, *R) bool) {
		run := tb.selected(t, sel) // as a variable of the loop, it would be copied for each row
		for run.next() {
			first, rows := H(run.first), run.rows
			for i := range rows {
				if !yield(first+H(i), &rows[i]) {
					return
				}
			}
		}
	}
}

// A selected is a place in the rows of a selection. They come one to a run, unless
// they are the whole table, which is then walked as fast as a scan would.
type selected[R any] struct {
	run[R]
	selector *selector // nil for the whole table
	set      *rowSet[R]
}

func (tb *Table[H, R]) selected(t *rt.Task, sel Selection) selected[R] {
	session := sessionOf(t)
	s, set := newSelector(session.tables, tb, sel), &stateOf[R](session.tables, tb.slot).rows
	p := &s.path
	isScan := p.isInPlace() && p.inOrder && p.answers == 0 && !s.idsDown && s.answeredBy(p)
	if session.reads != nil && (!isScan || sel.Wanted > 0) {
		s.walk = session.recordWalk(tb.slot, s)
	} else if isScan {
		session.sawTable(tb.slot)
		return selected[R]{run: set.after(0)}
	}
	return selected[R]{selector: s, set: set}
}

func (c *selected[R]) next() bool {
	s := c.selector
	if s == nil {
		return c.run.next()
	}
	for len(s.batch) == 0 {
		if !s.advance() {
			return false
		}
	}
	c.first, s.batch = s.batch[0], s.batch[1:]
	c.rows = unsafe.Slice(c.set.find(c.first), 1)
	return true
}

// CountWhere returns how many rows where passes. It is called inside [View].
func (tb *Table[H, R]) CountWhere(t *rt.Task, where Filter) int64 {
	session := sessionOf(t)
	s := newSearch(session.tables, tb, where)
	s.counts, s.unproven = true, t.Process.BeforeMain
	path := s.choose(math.MaxInt)
	rows := s.count(&path)
	if session.reads != nil {
		session.recordCount(tb.slot, where, rows)
	}
	return int64(rows)
}

// A search is the work of one query on one table.
type search struct {
	tables tables
	table  reader
	terms  []Filter // which must all hold
	given  termSet  // those that need no test, whatever the path

	// What is asked for, if more than to see each row once.
	counts  bool
	ordered bool
	sorts   []Sort // without the id
	idsDown bool
	wanted  int

	unproven bool // a start has yet to verify the rows, which may break their constraints

	matches  int  // a guess at how many rows pass
	declined bool // a path was left unexplored, for what that would cost
	work     int
}

// A termSet has a bit for each of the first 64 terms. Any others are always tested.
type termSet uint64

func newSearch(all tables, table readable, where Filter) *search {
	s := &search{tables: all, table: table.readerIn(all), terms: appendTerms(nil, where)}
	s.matches = s.table.size()
	s.wanted = s.matches
	return s
}

// fixes returns the one key that the terms allow in column, if they say so.
func (s *search) fixes(column int) (key Key, isFixed bool) {
	for _, term := range s.terms {
		if f := keysOf(term); f != nil && f.column == column && len(f.keys) == 1 {
			return f.keys[0], true
		}
	}
	return key, false
}

// untested yields the terms that the rows of p may yet fail.
func (s *search) untested(p *path) iter.Seq[Filter] {
	return func(yield func(Filter) bool) {
		for i, term := range s.terms {
			if (s.given|p.answers)&(1<<i) == 0 && !yield(term) {
				return
			}
		}
	}
}

func (s *search) answeredBy(p *path) bool {
	for range s.untested(p) {
		return false
	}
	return true
}

// passing drops those of a batch of p's rows that fail a term.
func (s *search) passing(p *path, ids []int64) []int64 {
	s.work += len(ids) * p.stepCost()
	if !p.isInPlace() && seemScattered(ids) {
		s.table.warm(ids)
	}
	for term := range s.untested(p) {
		ids = slices.DeleteFunc(ids, func(id int64) bool { return !term.holds(s, id) })
	}
	return ids
}

// seemScattered guesses whether the processor will need help to fetch the rows of ids in time.
func seemScattered(ids []int64) bool {
	const nearStride = 8
	return len(ids) > 1 && uint64(ids[len(ids)-1]-ids[0]) > nearStride*uint64(len(ids))
}

// eachPassing visits the rows of p that pass, in no order.
func (s *search) eachPassing(p *path, visit func(id int64)) {
	var room [fetchBatch]int64
	for rows := s.unordered(p); ; {
		ids := pull(rows, room[:0])
		for _, id := range s.passing(p, ids) {
			visit(id)
		}
		if len(ids) < fetchBatch {
			return
		}
	}
}

func (s *search) count(p *path) (count int) {
	if p.overlaps || !s.answeredBy(p) {
		s.eachPassing(p, func(int64) { count++ })
		return count
	}
	for i := range p.legs {
		switch l := &p.legs[i]; {
		case l.isInPlace():
			count += s.table.countBetween(l.first, l.last)
		case l.words != nil:
			count += l.words.Count()
		default:
			count += l.rows()
		}
	}
	return count
}

// A selector is a search that gives its rows in order, a batch at a time.
type selector struct {
	*search
	batch []int64
	room  [fetchBatch]int64

	path     path
	rows     stream // nil before a path is entered
	last     int64  // the rows up to this one are done with; 0 at first
	done     bool
	passed   int
	walked   int // rows of this path
	reviewAt int // the work at which to choose again

	walk *selectionWalk // nil unless the task records its reads
}

func newSelector(all tables, table readable, sel Selection) *selector {
	s := &selector{search: newSearch(all, table, sel.Where)}
	required := len(s.terms)
	if s.terms, s.ordered = appendTerms(s.terms, sel.Hint), true; sel.Wanted > 0 {
		s.wanted = int(min(sel.Wanted, int64(s.wanted)))
	}
	for _, by := range sel.Order {
		if by.column == byID {
			s.idsDown = by.descending
			break
		}
		if _, isFixed := s.fixes(by.column); !isFixed {
			s.sorts = append(s.sorts, by)
		}
	}
	s.path = s.choose(math.MaxInt)
	if s.reviewAt = math.MaxInt; s.wanted < s.path.rows {
		s.reviewAt = s.work + max(s.cost(&s.path), leastEffort)
	} else {
		s.given |= ^termSet(0) << required // testing a hint would only repeat the caller's work
	}
	return s
}

// advance fills the batch, which may be left empty, and reports false after the last row.
func (s *selector) advance() bool {
	if s.done {
		return false
	}
	if s.work > s.reviewAt {
		s.review()
	}
	if s.rows == nil {
		s.enter()
	}
	size := fetchBatch
	if s.passed < s.wanted && s.reviewAt < math.MaxInt { // no more than seem to be needed
		size = min((s.wanted-s.passed)*(s.walked+1)/(s.passed+1)+1, size)
	}
	ids := pull(s.rows, s.room[:0:size])
	if s.done = len(ids) < size; !s.done {
		s.last = ids[size-1]
	}
	s.walked += len(ids)
	s.batch = s.passing(&s.path, ids)
	if s.passed += len(s.batch); s.walk != nil {
		s.walk.follow(s)
	}
	return true
}

// review leaves a walk for another path, if the rows that it has met make that the cheaper.
func (s *selector) review() {
	s.reviewAt = 2 * s.work
	s.wanted = max(s.wanted, 2*s.passed)
	s.matches = min(s.matches, (s.passed+1)*s.path.rows/max(s.walked, 1))
	if other := s.choose(math.MaxInt); 2*s.cost(&other) < s.cost(&s.path) {
		s.path, s.rows = other, nil
	}
}

// enter starts on the path, after the rows that are done with.
func (s *selector) enter() {
	s.walked = 0
	if s.path.inOrder {
		s.rows = s.merged(&s.path)
	} else if s.reviewAt = math.MaxInt; len(s.sorts) == 0 {
		s.rows = &listed{s.sortedIDs(&s.path), s.idsDown}
	} else {
		s.rows = s.ranked(&s.path)
		s.path.answers = ^termSet(0)
	}
	if s.last != 0 {
		s.rows = &resumed{s.search, s.rows, s.last}
	}
}

// sortedIDs lists the rows of p, each once.
func (s *search) sortedIDs(p *path) []int64 {
	ids := pull(s.chained(p), make([]int64, 0, p.rows))
	ordered.Sort(ids)
	return slices.Compact(ids)
}
