package ordered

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
		n = n.children[max(n.search(it)-1, 0)]
	}
	return n.cursor(n.search(it))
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

// Count returns how many items follow c and are below limit.
func (c Cursor) Count(limit *Item) (count int) {
	for ; c.Below(limit); c = c.leaf.cursor(c.leaf.len) {
		if !c.leaf.below(c.leaf.len-1, limit) {
			return count + c.leaf.search(limit) - c.at
		}
		count += c.leaf.len - c.at
	}
	return count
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
