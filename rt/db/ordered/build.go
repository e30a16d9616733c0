package ordered

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// A Builder makes a tree by sorting, several times faster than inserting would.
type Builder struct {
	entries []entry
	tails   []byte // end to end
	ends    []int  // of each entry's tail; nil while all are empty
	longest int    // of the keys
}

// NewBuilder returns a builder with room for count items.
func NewBuilder(count int) *Builder {
	if uint64(count) > math.MaxUint32 { // see Builder.sort
		panic("a table with an index cannot hold more than 4,294,967,295 rows")
	}
	return &Builder{entries: make([]entry, 0, count)}
}

// Add adds an item. They must come in ascending order of id.
func (b *Builder) Add(key []byte, id int64) {
	it := NewItem(key, id)
	if b.longest = max(b.longest, len(key)); b.longest > inline {
		if b.ends == nil {
			b.ends = make([]int, len(b.entries), cap(b.entries))
		}
		if len(it.tail) > cap(b.tails)-len(b.tails) {
			b.tails = slices.Grow(b.tails, len(b.tails))
		}
		b.tails = append(b.tails, it.tail...)
		b.ends = append(b.ends, len(b.tails))
	}
	b.entries = append(b.entries, it.entry)
}

func (b *Builder) tail(i uint32) []byte {
	switch {
	case b.ends == nil:
		return nil
	case i == 0:
		return b.tails[:b.ends[0]]
	}
	return b.tails[b.ends[i-1]:b.ends[i]]
}

// Tree returns the tree of the items added.
func (b *Builder) Tree() Tree {
	count := len(b.entries)
	if count == 0 {
		return Tree{}
	}
	order := make([]uint64, count)
	for i := range order {
		order[i] = uint64(i)
	}
	b.sort(order, make([]uint64, count), 0)
	level := pack(newNode(false), order, b.fillLeaf)
	for len(level) > 1 {
		level = pack(newNode(true), level, func(n *node, children []*node) {
			for i, child := range children {
				n.set(i, child.item(0), child)
			}
		})
		level[0].set(0, Item{}, nil)
	}
	return Tree{level[0]}
}

// pack spreads contents evenly over first and as few siblings as hold them.
func pack[T any](first *node, contents []T, fill func(*node, []T)) []*node {
	nodes := make([]*node, (len(contents)+fanout-1)/fanout)
	n := first
	for i := range nodes {
		if i > 0 {
			n = n.sibling()
		}
		nodes[i], n.len = n, len(contents)/(len(nodes)-i)
		fill(n, contents[:n.len])
		contents = contents[n.len:]
	}
	return nodes
}

func (b *Builder) fillLeaf(n *node, order []uint64) {
	for i, word := range order {
		n.entries[i] = b.entries[uint32(word)]
	}
	if b.ends == nil {
		return
	}
	for i, word := range order {
		if tail := b.tail(uint32(word)); len(tail) > 0 {
			n.set(i, Item{n.entries[i], bytes.Clone(tail)}, nil)
		}
	}
}

// sort orders items whose keys agree before the byte at depth. The low half of
// each word is an item's position, and the high half takes four bytes of its key
// at a time, so that little is moved about.
func (b *Builder) sort(order, spare []uint64, depth int) {
	for {
		for i, word := range order {
			order[i] = uint64(b.keyPart(uint32(word), depth))<<32 | word&math.MaxUint32
		}
		Sort(order, spare, 32)
		if depth += 4; depth >= b.longest {
			return
		}
		// The longest run is left to this loop, which bounds the recursion.
		var longest []uint64
		for len(order) > 0 {
			size := 1
			for size < len(order) && order[size]>>32 == order[0]>>32 {
				size++
			}
			run := order[:size]
			if order = order[size:]; size == 1 || depth >= inline && len(b.tail(uint32(run[0]))) <= depth-inline {
				continue // no key is a prefix of another, so if one has ended all have
			}
			if len(run) > len(longest) {
				run, longest = longest, run
			}
			if run != nil {
				b.sort(run, spare, depth)
			}
		}
		if order = longest; order == nil {
			return
		}
	}
}

// keyPart returns four bytes of an item's key, padded with zeros.
func (b *Builder) keyPart(i uint32, depth int) uint32 {
	switch {
	case depth < inline/2:
		return uint32(b.entries[i].hi >> (32 - depth&4*8))
	case depth < inline:
		return uint32(b.entries[i].lo >> (32 - depth&4*8))
	}
	var part [4]byte
	copy(part[:], b.tail(i)[depth-inline:])
	return binary.BigEndian.Uint32(part[:])
}
