package db

import "slices"

// This file follows a link backward, from an index of its far table to the rows that it names.

// referredPath returns the path to the rows of near that pass l, if the far rows lie
// together in an index, in the order of the ids that they hold. That is how a table
// such as (tag, article) gives the newest articles of a tag, and their number.
func (l *link) referredPath(near *search, terms []Filter) (p path, ok bool) {
	if l.near != byID || l.far == byID {
		return p, false
	}
	l.open(near)
	if l.index == nil || !l.settles || l.slot != len(l.prefix)-1 {
		return p, false
	}
	if _, isHashed := l.index.lookup(IntKey[int64](1)); isHashed { // it may have no tree
		return p, false
	}
	first, last, bounds := idsWithin(terms)
	fixed := l.prefix[:l.slot]
	span := spanOf(l.index, &Range{Equal: fixed, Low: Including(IntKey(first)), High: Including(IntKey(last))})
	isExact := near.counts && !near.unproven && l.index.uniquelyRefersTo(near.table.info()) &&
		len(l.prefix) == len(l.index.positions()) && !slices.Contains(fixed, Key{})
	p = path{rows: span.Len, answers: bounds, inOrder: len(near.sorts) == 0, overlaps: !isExact}
	if span.Len > 0 {
		p.legs = []leg{{through: l, span: span}}
	}
	return p, true
}

// uniquelyRefersTo reports whether x is unique, and its last column is a ref to table.
func (x *index[R]) uniquelyRefersTo(table *tableInfo) bool {
	return x.unique && x.columns[len(x.columns)-1].target == table
}

// A referred is the rows that a span of a link's index names, each once.
type referred struct {
	near reader
	link *link
	far  spanned
	last int64
}

func (r *referred) next() int64 {
	for row := r.far.next(); row != 0; row = r.far.next() {
		if id := r.link.search.table.key(row, r.link.far).num; id != r.last && r.near.has(id) {
			r.last = id
			return id
		}
	}
	return 0
}
