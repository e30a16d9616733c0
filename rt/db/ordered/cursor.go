package ordered

import "math"

// A Cursor is a place between two items. Any change to the tree invalidates it.
type Cursor struct {
	leaf *node
	at   int // leaf.len only at the very end, so that equal places are ==
}

// Seek returns the place before the first item that is not below it.
func (t *Tree) Seek(it *Item) Cursor {
	n := t.root
	if n == nil {
		return Cursor{}
	}
	for n.children != nil {
		n = n.children[max(n.search(it)-1, 0)].node
	}
	return n.cursor(n.search(it))
}

// rank is Seek in a tree that has items, and counts those before the place.
func (t *Tree) rank(it *Item) (_ Cursor, before int) {
	n := t.root
	for n.children != nil {
		i := max(n.search(it)-1, 0)
		before += n.itemsBefore(i)
		n = n.children[i].node
	}
	at := n.search(it)
	return n.cursor(at), before + at
}

// A Span is the items between two places.
type Span struct {
	First, End Cursor
	Len        int
}

// Span returns the items that are below high, but not below low.
func (t *Tree) Span(low, high *Item) Span {
	first := t.Seek(low)
	if !first.Below(high) {
		return Span{}
	}
	count := 0
	for c, leaves := first, 0; leaves < 2; c, leaves = c.leaf.cursor(c.leaf.len), leaves+1 { // most spans are short
		if n := c.leaf; n.next == nil || !n.below(n.len-1, high) {
			at := n.search(high)
			return Span{first, n.cursor(at), count + at - c.at}
		}
		count += c.leaf.len - c.at
	}
	_, before := t.rank(low)
	end, upToEnd := t.rank(high)
	return Span{first, end, upToEnd - before}
}

// Stepping over so few items is cheaper than seeking past them.
const shortRun = 8

// RunStart returns the place before the items whose key is that of the one before end.
func (t *Tree) RunStart(end Cursor) Cursor {
	start := end.Prev()
	key := start.Key()
	for steps := 0; start.Above(&key); steps++ {
		if start = start.Prev(); steps == shortRun {
			return t.Seek(&key)
		}
	}
	return start
}

// RunEnd returns the place after the items whose key is that of the one after start.
func (t *Tree) RunEnd(start Cursor) Cursor {
	key := start.Key()
	key.id = math.MaxInt64
	end := start.Next()
	for steps := 0; end.Below(&key); steps++ {
		if end = end.Next(); steps == shortRun {
			return t.Seek(&key)
		}
	}
	return end
}

func (n *node) cursor(at int) Cursor {
	if at == n.len && n.next != nil {
		return Cursor{n.next, 0}
	}
	return Cursor{n, at}
}

// Below reports whether an item follows c and is below limit.
func (c Cursor) Below(limit *Item) bool {
	return c.leaf != nil && c.at < c.leaf.len && c.leaf.below(c.at, limit)
}

// Above reports whether an item precedes c and is not below limit.
func (c Cursor) Above(limit *Item) bool {
	if c.leaf == nil || c.at == 0 && c.leaf.prev == nil {
		return false
	}
	c = c.Prev()
	return !c.leaf.below(c.at, limit)
}

// ID returns the id of the item after c.
func (c Cursor) ID() int64 { return c.leaf.entries[c.at].id }

// Key returns the key of the item after c, paired with id 0.
func (c Cursor) Key() Item {
	it := c.leaf.item(c.at)
	it.id = 0
	return it
}

// Has reports whether an item follows c and has the key of it.
func (c Cursor) Has(it *Item) bool {
	if c.leaf == nil || c.at == c.leaf.len {
		return false
	}
	e := &c.leaf.entries[c.at]
	return e.hi == it.hi && e.lo == it.lo && string(c.leaf.tail(c.at)) == string(it.tail)
}

// Next steps over the item after c.
func (c Cursor) Next() Cursor { return c.leaf.cursor(c.at + 1) }

// Take steps over the items below limit, appending their ids, until ids is full.
func (c *Cursor) Take(ids []int64, limit *Item) []int64 {
	for len(ids) < cap(ids) && c.Below(limit) {
		n := c.leaf
		end := min(n.len, c.at+cap(ids)-len(ids))
		if !n.below(end-1, limit) {
			for end = c.at + 1; n.below(end, limit); {
				end++
			}
		}
		for i := c.at; i < end; i++ {
			ids = append(ids, n.entries[i].id)
		}
		*c = n.cursor(end)
	}
	return ids
}

// Prev steps back over the item before c, which must exist.
func (c Cursor) Prev() Cursor {
	if c.at == 0 {
		return Cursor{c.leaf.prev, c.leaf.prev.len - 1}
	}
	return Cursor{c.leaf, c.at - 1}
}
