package db

import (
	"math"
	"slices"

	"wo/rt/db/ordered"
)

// What a search reckons that its steps cost, in visits to the next row of a table.
const (
	fetchCost  = 3 // a row that lies elsewhere
	gatherCost = 5 // the same, and its share of a sort
	keyCost    = 2 // a key of a link, to keep it
	wordsCost  = 6 // a test of whether a row has some words
	seekCost   = 16

	leastEffort = 8 * seekCost // is always worth spending on a choice
)

// A path leads to all the rows that pass some filter, and perhaps to others.
type path struct {
	legs     []leg // none is empty
	rows     int   // at most
	answers  termSet
	inOrder  bool // each leg gives its rows in the order of the search
	overlaps bool // it may have fewer rows than its legs claim
}

// A leg is a span of an index, the rows that a span of another table's index names, a
// list of rows, the rows that have some words, or else those from first to last.
type leg struct {
	index indexReader
	span  ordered.Span
	fixed int // how many of the index's columns have one key in the span

	through *link // in place of index, if the span is of its far table

	ids   []int64 // ascending
	words WordQuery

	first, last int64
}

func (l *leg) isInPlace() bool { return l.rows() == 0 && l.words == nil }

// rows is exact unless its path overlaps, but 0 for words and for a range of ids.
func (l *leg) rows() int { return l.span.Len + len(l.ids) }

// isInPlace reports whether the rows come one after another in memory.
func (p *path) isInPlace() bool { return len(p.legs) == 1 && p.legs[0].isInPlace() }

func (p *path) stepCost() int {
	switch {
	case p.isInPlace():
		return 1
	case len(p.legs) == 1:
		return fetchCost
	}
	return gatherCost
}

// cost is what is left to pay for taking p, now that it has been found.
func (s *search) cost(p *path) int {
	step := p.stepCost()
	for term := range s.untested(p) {
		if l, ok := term.(*link); ok && l.resolved == nil {
			step += seekCost
		} else if _, ok := term.(matching); ok {
			step += wordsCost
		}
	}
	switch {
	case s.counts && !p.overlaps && s.answeredBy(p):
		return 0
	case !s.ordered:
		return p.rows * step
	case !p.inOrder:
		return p.rows * (step + gatherCost - fetchCost)
	}
	// Every path has all the matches, so a walk ends at the same share of any.
	share := min(float64(s.wanted)/float64(max(s.matches, 1)), 1)
	return len(p.legs)*fetchCost + int(math.Ceil(share*float64(p.rows*step)))
}

// choose returns the cheapest path that it finds. Exploring some takes many seeks,
// so it raises its effort by steps, up to a share of what the best so far costs, or to limit.
func (s *search) choose(limit int) path {
	var room [6]path
	for effort := leastEffort; ; {
		s.declined = false
		paths := s.explore(room[:0], s.terms, min(effort, limit))
		for i := range paths {
			if p := &paths[i]; p.rows < s.table.size() {
				s.matches = min(s.matches, p.rows)
			} else if len(p.legs) > 0 && p.legs[0].rows() == s.table.size() && !p.overlaps {
				s.given |= p.answers
			}
		}
		best := s.cheapest(paths)
		worth := min(s.cost(best)/2, limit)
		if !s.declined || effort >= worth {
			return *best
		}
		effort = min(8*effort, worth)
	}
}

func (s *search) cheapest(paths []path) *path {
	best, least := &paths[0], s.cost(&paths[0])
	for i := 1; i < len(paths); i++ {
		if cost := s.cost(&paths[i]); cost < least {
			best, least = &paths[i], cost
		}
	}
	return best
}

// affords reports whether a cost is within effort, and otherwise notes that it was not.
func (s *search) affords(cost, effort int) bool {
	s.declined = s.declined || cost > effort
	return cost <= effort
}

// explore appends the paths to the rows that pass terms.
func (s *search) explore(paths []path, terms []Filter, effort int) []path {
	for i, term := range terms {
		l, ok := term.(*link)
		if !ok {
			continue
		}
		if p, ok := l.referredPath(s, terms); ok {
			p.answers |= 1 << i
			paths = append(paths, p)
		} else if leadsSomewhere(s.table, l.near) && !l.resolve(s, effort) {
			s.declined = true
		}
	}
	paths = append(paths, s.pathByID(terms, effort))
	for i := range s.table.indexCount() {
		if p, ok := s.pathThrough(s.table.index(i), terms, effort); ok {
			paths = append(paths, p)
		}
	}
	for i, term := range terms {
		switch f := term.(type) {
		case matching:
			paths = append(paths, path{legs: []leg{{words: f}}, rows: f.Most(), answers: 1 << i, inOrder: len(s.sorts) == 0 && !s.idsDown})
		case some:
			if p, ok := s.union(f, terms, effort); ok {
				p.answers <<= i
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// keysOf returns the keys that a term is known to amount to, or nil.
func keysOf(term Filter) *among {
	if l, ok := term.(*link); ok {
		return l.resolved
	}
	f, _ := term.(*among)
	return f
}

// keysFor returns the term that allows the fewest keys in column, or nil.
func keysFor(column int, terms []Filter) (fewest *among, which termSet) {
	for i, term := range terms {
		if f := keysOf(term); f != nil && f.column == column && (fewest == nil || len(f.keys) < len(fewest.keys)) {
			fewest, which = f, 1<<i
		}
	}
	return fewest, which
}

// boundsFor returns the tightest bounds that terms put on column, and the terms that follow from them.
func boundsFor(column int, terms []Filter) (low, high Bound, which termSet) {
	for i, term := range terms {
		f, ok := term.(*bounded)
		if !ok || f.column != column {
			continue
		}
		end := &low
		if which |= 1 << i; f.side == highSide {
			end = &high
		}
		if !end.set || f.bound.set && (!f.bound.key.ordered() || end.admits(&f.bound.key, f.side)) {
			*end = f.bound
		}
	}
	return low, high, which
}

// idsWithin turns the bounds that terms put on the id into the first and the last that they admit.
func idsWithin(terms []Filter) (first, last int64, which termSet) {
	const most = math.MaxInt64 - 1 // no row has so high an id
	low, high, which := boundsFor(byID, terms)
	if low.set && !low.key.ordered() || high.set && !high.key.ordered() {
		return 1, 0, which
	}
	first, last = min(max(low.key.num, 0), most), min(max(high.key.num, 0), most)
	if low.excluded {
		first++
	}
	if high.excluded {
		last--
	} else if !high.set {
		last = most
	}
	return max(first, 1), last, which
}

func (s *search) pathByID(terms []Filter, effort int) path {
	if f, which := keysFor(byID, terms); f != nil && s.affords(len(f.keys), effort) {
		ids := make([]int64, 0, len(f.keys))
		for _, key := range f.keys {
			if s.table.has(key.num) {
				ids = append(ids, key.num)
			}
		}
		p := path{answers: which, inOrder: true}
		s.addListed(&p, ids)
		return p
	}
	first, last, which := idsWithin(terms)
	p := path{answers: which, inOrder: len(s.sorts) == 0}
	if number, live := s.table.pageFrom(last/pageSize, -1); live != 0 && first <= last {
		last = min(last, number*pageSize+pageSize-1)
		p.legs, p.rows = []leg{{first: first, last: last}}, int(min(max(last-first+1, 0), int64(s.table.size())))
	}
	return p
}

// addListed adds a leg of rows, which it takes over.
func (s *search) addListed(p *path, ids []int64) {
	if len(ids) > 0 {
		ordered.Sort(ids)
		ids = slices.Compact(ids)
		p.legs, p.rows = append(p.legs, leg{ids: ids}), p.rows+len(ids)
		p.inOrder = p.inOrder && (len(s.sorts) == 0 || len(ids) == 1)
	}
}

// pathThrough returns a span for each combination of the keys that terms allow in the
// leading columns of x. It reports false if x neither narrows nor orders the rows.
func (s *search) pathThrough(x indexReader, terms []Filter, effort int) (p path, ok bool) {
	var room [4][]Key
	choices, columns, seeks := room[:0], x.positions(), 1
	for _, column := range columns {
		f, which := keysFor(column, terms)
		if f == nil || len(f.keys) > 1 && !s.affords(seeks*len(f.keys)*seekCost, effort) {
			break
		}
		choices, p.answers = append(choices, f.distinct()), p.answers|which
		seeks *= len(f.keys)
	}
	fixed := len(choices)
	var keys [4]Key
	r := Range{Equal: slices.Grow(keys[:0], fixed)[:fixed]}
	first, last, bounds := idsWithin(terms)
	if fixed < len(columns) {
		r.Low, r.High, bounds = boundsFor(columns[fixed], terms)
	}
	_, _, p.inOrder = s.orderIn(x, fixed)
	if p.answers |= bounds; fixed == 0 && bounds == 0 && !p.inOrder {
		return p, false
	}
	const sample = 16
	var hashed []int64
	for n := range seeks {
		// By the look of the first spans, it would be quicker to read the whole table.
		if n == sample && len(s.sorts) == 0 && !s.counts && spansOver(p.legs, s.table.size()/seeks/2) > sample/2 {
			return p, false
		}
		for i, keys := range choices {
			r.Equal[i], n = keys[n%len(keys)], n/len(keys)
		}
		var span ordered.Span
		if fixed < len(columns) {
			span = spanOf(x, &r)
		} else if id, isHashed := x.lookup(r.Equal[0]); !isHashed {
			span = spanOfKey(x, r.Equal, first, last)
		} else if first <= id && id <= last {
			hashed = append(hashed, id)
		}
		if span.Len > 0 {
			p.legs, p.rows = append(p.legs, leg{index: x, span: span, fixed: fixed}), p.rows+span.Len
		}
	}
	s.addListed(&p, hashed)
	return p, true
}

func spansOver(legs []leg, rows int) (count int) {
	for i := range legs {
		if legs[i].span.Len > rows {
			count++
		}
	}
	return count
}

// orderIn reports whether a span of x with some fixed columns can be walked in the
// order of the search. If so, that is the order of its leading columns, and then of the id.
func (s *search) orderIn(x indexReader, fixed int) (leading int, descending, ok bool) {
	columns := x.positions()
	leading = fixed
	for _, by := range s.sorts {
		switch {
		case slices.Contains(columns[:leading], by.column):
		case leading == len(columns) || columns[leading] != by.column || leading > fixed && by.descending != descending:
			return 0, false, false
		default:
			leading, descending = leading+1, by.descending
		}
	}
	return leading, descending, leading > fixed || fixed == len(columns)
}

// union joins the best paths for the branches of an `or`, which is one of terms. It
// answers the first term, if the branches need no test.
func (s *search) union(branches some, terms []Filter, effort int) (all path, ok bool) {
	all = path{answers: 1, inOrder: true, overlaps: len(branches) > 1}
	for _, branch := range branches {
		own := appendTerms(nil, branch)
		mine := termSet(1)<<len(own) - 1
		isLarge := len(own) > 64
		for _, term := range terms { // they may fix the leading columns of an index
			if _, isUnion := term.(some); !isUnion {
				own = append(own, term)
			}
		}
		paths := slices.DeleteFunc(s.explore(nil, own, effort), func(p path) bool { return p.answers&mine == 0 })
		if len(paths) == 0 {
			return all, false
		}
		best := slices.MinFunc(paths, func(a, b path) int { return s.branchCost(a) - s.branchCost(b) })
		all.legs, all.rows = append(all.legs, best.legs...), all.rows+best.rows
		if all.inOrder = all.inOrder && (best.inOrder || best.rows == 0); isLarge || best.answers&mine != mine {
			all.answers = 0
		}
	}
	return all, true
}

// branchCost is the cost of a path whose answers are to other terms than those of the search.
func (s *search) branchCost(p path) int {
	p.answers, p.overlaps = 0, true
	return s.cost(&p)
}
