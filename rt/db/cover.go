package db

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A cover is a set of ids, or of places in an index, in bounded memory. When it has too
// many parts it joins neighbours, and so comes to hold more than it was given.
type cover[K cmp.Ordered] struct {
	parts  []stretch[K]
	sorted int // so many are in order, and apart
}

// A stretch is the rows whose key is at least low and less than high, up to an id.
type stretch[K cmp.Ordered] struct {
	low, high K
	lastID    int64
}

const (
	anyID     = math.MaxInt64
	mostParts = 4096
)

// adjoins reports whether next starts within s, or can continue it.
func (s *stretch[K]) adjoins(next stretch[K]) bool {
	return s.low <= next.low && (next.low < s.high || next.low == s.high && next.lastID == s.lastID)
}

func (s *stretch[K]) join(next stretch[K]) {
	s.high, s.lastID = max(s.high, next.high), max(s.lastID, next.lastID)
}

func (c *cover[K]) add(s stretch[K]) {
	if s.low >= s.high {
		return
	}
	if n := len(c.parts); n > c.sorted && c.parts[n-1].adjoins(s) {
		c.parts[n-1].join(s)
		return
	}
	if had := c.from(s.low); had != nil && had.low <= s.low && s.high <= had.high && s.lastID <= had.lastID {
		return
	}
	if c.parts = append(c.parts, s); len(c.parts) == 2*mostParts {
		c.settle()
	}
}

// settle sorts the parts, and leaves at most mostParts.
func (c *cover[K]) settle() {
	slices.SortFunc(c.parts, func(a, b stretch[K]) int { return cmp.Compare(a.low, b.low) })
	c.joinWhere(func(_ int, last *stretch[K], next stretch[K]) bool { return last.adjoins(next) })
	if len(c.parts) > mostParts {
		c.joinWhere(func(i int, _ *stretch[K], _ stretch[K]) bool { return i%2 == 0 })
	}
	c.sorted = len(c.parts)
}

func (c *cover[K]) joinWhere(joins func(i int, last *stretch[K], next stretch[K]) bool) {
	kept := c.parts[:1]
	for i, next := range c.parts[1:] {
		if last := &kept[len(kept)-1]; joins(i, last, next) {
			last.join(next)
		} else {
			kept = append(kept, next)
		}
	}
	c.parts = kept
}

// from returns the first sorted part that ends after key, or nil.
func (c *cover[K]) from(key K) *stretch[K] {
	if at := sort.Search(c.sorted, func(i int) bool { return c.parts[i].high > key }); at < c.sorted {
		return &c.parts[at]
	}
	return nil
}
