package ordered

import (
	"bytes"
	"slices"
)

// A Builder makes a tree by sorting, several times faster than inserting would.
type Builder struct {
	drafts []draft
	tails  [][]byte
}

type draft struct {
	entry
	tail int // in Builder.tails
}

// NewBuilder returns a builder with room for count items.
func NewBuilder(count int) *Builder {
	return &Builder{drafts: make([]draft, 0, count), tails: [][]byte{nil}}
}

// Add adds it. Items must be added in ascending order of id.
func (b *Builder) Add(it *Item) {
	d := draft{entry: it.entry}
	if len(it.tail) > 0 {
		d.tail = len(b.tails)
		b.tails = append(b.tails, bytes.Clone(it.tail))
	}
	b.drafts = append(b.drafts, d)
}

func (b *Builder) item(i int) Item { return Item{b.drafts[i].entry, b.tails[b.drafts[i].tail]} }

// Tree returns the tree of the items added.
func (b *Builder) Tree() Tree {
	if len(b.drafts) == 0 {
		return Tree{}
	}
	if !b.sorted() {
		b.sortHeads()
		b.sortTails()
	}
	level := pack(newNode(false), len(b.drafts), func(i int) (Item, *node) { return b.item(i), nil })
	for len(level) > 1 {
		below := level
		level = pack(newNode(true), len(below), func(i int) (Item, *node) { return below[i].item(0), below[i] })
		level[0].set(0, Item{}, below[0])
	}
	return Tree{level[0]}
}

// pack spreads count entries evenly over first and as few siblings as hold them.
func pack(first *node, count int, entryAt func(int) (Item, *node)) []*node {
	nodes := make([]*node, (count+fanout-1)/fanout)
	n, next := first, 0
	for i := range nodes {
		if i > 0 {
			n = n.sibling()
		}
		nodes[i] = n
		n.len = (count - next) / (len(nodes) - i)
		for slot := range n.len {
			it, child := entryAt(next)
			n.set(slot, it, child)
			next++
		}
	}
	return nodes
}

func (b *Builder) sorted() bool {
	for i := 1; i < len(b.drafts); i++ {
		if before, after := b.item(i-1), b.item(i); before.Compare(&after) > 0 {
			return false
		}
	}
	return true
}

// sortHeads is a stable radix sort on those inline bytes that vary.
func (b *Builder) sortHeads() {
	var varying entry
	for i := range b.drafts {
		varying.hi |= b.drafts[i].hi ^ b.drafts[0].hi
		varying.lo |= b.drafts[i].lo ^ b.drafts[0].lo
	}
	from, to := b.drafts, make([]draft, len(b.drafts))
	for place := range uint(inline) {
		if varying.digit(place) == 0 {
			continue
		}
		var next [256]int
		for i := range from {
			next[from[i].digit(place)]++
		}
		start := 0
		for digit, count := range next {
			next[digit] = start
			start += count
		}
		for i := range from {
			digit := from[i].digit(place)
			to[next[digit]] = from[i]
			next[digit]++
		}
		from, to = to, from
	}
	b.drafts = from
}

// digit returns an inline byte, counting from the least significant.
func (e *entry) digit(place uint) byte {
	if place < 8 {
		return byte(e.lo >> (place & 7 * 8))
	}
	return byte(e.hi >> (place & 7 * 8))
}

// sortTails orders each run of equal heads.
func (b *Builder) sortTails() {
	for rest := b.drafts; len(rest) > 0; {
		run := 1
		for run < len(rest) && rest[run].hi == rest[0].hi && rest[run].lo == rest[0].lo {
			run++
		}
		if rest[0].tail != 0 {
			slices.SortFunc(rest[:run], func(x, y draft) int {
				return (&Item{x.entry, b.tails[x.tail]}).Compare(&Item{y.entry, b.tails[y.tail]})
			})
		}
		rest = rest[run:]
	}
}
