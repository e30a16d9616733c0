package ordered

import "math"

// A Cursor is a place between two items. Any change to the tree invalidates it.
type Cursor struct {
	root, parent, leaf *node // parent is nil if the leaf is the root
	place
}

// place is a struct of its own because Go keeps those of up to four fields in registers.
type place struct {
	slot int32 // of the leaf in its parent
	at   int32 // leaf.len only at the very end, so that equal places are ==
}

// Seek returns the place before the first item that is not below it.
func (t *Tree) Seek(it *Item) Cursor {
	if t.root == nil {
		return Cursor{}
	}
	c := Cursor{root: t.root, leaf: t.root}
	for c.leaf.children != nil {
		c = c.down(max(c.leaf.search(it, 0)-1, 0))
	}
	return c.to(c.leaf.search(it, 0))
}

// down goes to a child, while c is still on its way to a leaf.
func (c Cursor) down(i int) Cursor {
	return Cursor{c.root, c.leaf, c.leaf.children[i].node, place{slot: int32(i)}}
}

// rank is Seek in a tree that has items, and counts those before the place.
func (t *Tree) rank(it *Item) (_ Cursor, before int) {
	c := Cursor{root: t.root, leaf: t.root}
	for c.leaf.children != nil {
		i := max(c.leaf.search(it, 0)-1, 0)
		before += c.leaf.itemsBefore(i)
		c = c.down(i)
	}
	at := c.leaf.search(it, 0)
	return c.to(at), before + at
}

// to returns a place in the leaf of c, whose end is the start of the next.
func (c Cursor) to(at int) Cursor {
	if c.at = int32(at); at == c.leaf.len {
		return c.over(1)
	}
	return c
}

// over returns the place before the nearest item of the next leaf, or of the previous
// one if step is -1. It returns c if there is none.
func (c Cursor) over(step int) Cursor {
	if c.parent == nil {
		return c
	}
	// The ways to the two leaves part at some node, which is nearly always the parent.
	parting, i := c.parent, int(c.slot)+step
	if i < 0 || i == parting.len {
		member := c.leaf.item(0)
		parting = nil
		for n := c.root; n != c.parent; {
			own := n.childFor(&member)
			if other := own + step; other >= 0 && other < n.len {
				parting, i = n, other
			}
			n = n.children[own].node
		}
		if parting == nil {
			return c
		}
	}
	for c.leaf = parting; c.leaf.children != nil; {
		if c, i = c.down(i), 0; step < 0 {
			i = c.leaf.len - 1
		}
	}
	c.at = int32(i)
	return c
}

func (c Cursor) isEnd() bool { return c.leaf == nil || int(c.at) == c.leaf.len }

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
	for c, leaves := first, 0; leaves < 2; c, leaves = c.to(c.leaf.len), leaves+1 { // most spans are short
		if n := c.leaf; c.isEnd() {
			return Span{first, c, count}
		} else if !n.below(n.len-1, high) {
			at := n.search(high, 0)
			return Span{first, c.to(at), count + at - int(c.at)}
		}
		count += c.leaf.len - int(c.at)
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
	if start.at > 0 { // most keys differ from the one before in their heads
		if !start.leaf.entries[start.at].sameHead(start.leaf.entries[start.at-1]) {
			return start
		}
	}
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
	key.setID(math.MaxInt64)
	end := start.Next()
	for steps := 0; end.Below(&key); steps++ {
		if end = end.Next(); steps == shortRun {
			return t.Seek(&key)
		}
	}
	return end
}

// Below reports whether an item follows c and is below limit.
func (c Cursor) Below(limit *Item) bool {
	return !c.isEnd() && c.leaf.below(int(c.at), limit)
}

// Above reports whether an item precedes c and is not below limit.
func (c Cursor) Above(limit *Item) bool {
	before := c.Prev()
	return before != c && !before.leaf.below(int(before.at), limit)
}

// ID returns the id of the item after c.
func (c Cursor) ID() int64 { return c.leaf.id(int(c.at)) }

// Key returns the key of the item after c, paired with id 0.
func (c Cursor) Key() Item {
	it := c.leaf.item(int(c.at))
	it.setID(0)
	return it
}

// Has reports whether an item follows c and has the key of it.
func (c Cursor) Has(it *Item) bool {
	if c.isEnd() {
		return false
	}
	return c.leaf.entries[c.at].sameHead(it.entry) && c.leaf.item(int(c.at)).tail == it.tail
}

// Next steps over the item after c.
func (c Cursor) Next() Cursor {
	if c.at++; int(c.at) == c.leaf.len {
		return c.over(1)
	}
	return c
}

// Take steps over the items below limit, appending their ids, until ids is full.
func (c *Cursor) Take(ids []int64, limit *Item) []int64 {
	for len(ids) < cap(ids) && c.Below(limit) {
		n, at := c.leaf, int(c.at)
		end := min(n.len, at+cap(ids)-len(ids))
		if !n.below(end-1, limit) {
			for end = at + 1; n.below(end, limit); {
				end++
			}
		}
		for i := at; i < end; i++ {
			ids = append(ids, n.id(i))
		}
		*c = c.to(end)
	}
	return ids
}

// Prev steps back over the item before c, if there is one.
func (c Cursor) Prev() Cursor {
	if c.at == 0 {
		return c.over(-1)
	}
	c.at--
	return c
}
