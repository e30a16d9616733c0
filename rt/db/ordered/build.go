package ordered

// A tree is built by a radix sort that starts at the first bits in which keys differ. It is
// stable, and items come by ascending id, so it never looks at ids.
//
// Items wait in piles of nodes. A large pile is dealt into smaller ones, and one that fits
// in the processor's cache is sorted there and goes into leaves. Each node that this
// empties is used again, so building a tree takes little more memory than the tree.

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// A Builder makes a tree by sorting, many times faster than inserting would.
// The zero Builder is empty.
type Builder struct {
	added pile
	free  []*node

	// Once some item needs a tail, all are kept here, and an entry has a position in place of its id.
	keys []byte // end to end
	ends []int
	ids  []int64

	leaves      []*node
	left        int // how many items are not in those yet
	room        int // for them, in the last leaf
	flat, spare []entry
}

// A pile is a list of entries. All its nodes but the last are full.
type pile struct {
	nodes []*node
	open  []entry // the part of the last that is in use
}

func (p *pile) size() int { return max(len(p.nodes)-1, 0)*fanout + len(p.open) }

func (p *pile) part(i int) []entry {
	if i == len(p.nodes)-1 {
		return p.open
	}
	return p.nodes[i].entries[:]
}

func (b *Builder) push(p *pile, e entry) {
	if len(p.open) == cap(p.open) {
		b.extend(p)
	}
	p.open = append(p.open, e)
}

func (b *Builder) extend(p *pile) {
	n := b.emptyNode()
	p.nodes, p.open = append(p.nodes, n), n.entries[:0]
}

func (b *Builder) emptyNode() *node {
	last := len(b.free) - 1
	if last < 0 {
		return new(node)
	}
	n := b.free[last]
	b.free = b.free[:last]
	return n
}

// Add adds an item. They must come in ascending order of id.
func (b *Builder) Add(key []byte, id int64) {
	e := headOf(key)
	if b.ids == nil && len(key) <= inline && id < wideID {
		e.lo |= uint64(id)
	} else {
		e.lo |= b.keep(key, id)
	}
	b.push(&b.added, e)
}

// keep puts an item aside, with any before it that are not yet, and returns its position.
func (b *Builder) keep(key []byte, id int64) uint64 {
	for i := 0; len(b.ids) < b.added.size(); i++ {
		part := b.added.part(i)
		for j, e := range part {
			head := e.head()
			part[j].lo = e.lo&^wideID | b.putAside(head[:inline], int64(e.lo&wideID))
		}
	}
	return b.putAside(key, id)
}

func (b *Builder) putAside(key []byte, id int64) (position uint64) {
	if position = uint64(len(b.ids)); position == math.MaxUint32 {
		panic("an index with long keys cannot hold more than 4,294,967,295 rows")
	}
	b.keys = append(doubled(b.keys, len(key)), key...)
	b.ends, b.ids = append(doubled(b.ends, 1), len(b.keys)), append(doubled(b.ids, 1), id)
	return position
}

// doubled makes room for more. The gentler growth of append would copy a long list five times over.
func doubled[T any](list []T, more int) []T {
	if len(list)+more > cap(list) {
		return slices.Grow(list, len(list)+more)
	}
	return list
}

// key returns the whole key of an entry whose item was put aside.
func (b *Builder) key(e entry) []byte {
	i := e.lo & wideID
	if i == 0 {
		return b.keys[:b.ends[0]]
	}
	return b.keys[b.ends[i-1]:b.ends[i]]
}

// Tree returns the tree of the items added. The builder is then of no more use.
func (b *Builder) Tree() Tree {
	if b.left = b.added.size(); b.left == 0 {
		return Tree{}
	}
	b.leaves = make([]*node, 0, nodesFor(b.left))
	b.sortPile(&b.added, 0)
	level := b.leaves
	for len(level) > 1 {
		var parents []*node
		for len(level) > 0 {
			n := newNode(true)
			n.len = evenShare(len(level))
			for i, child := range level[:n.len] {
				n.set(i, child.item(0), child)
			}
			parents, level = append(parents, n), level[n.len:]
		}
		level = parents
		level[0].set(0, Item{}, nil)
	}
	return Tree{level[0]}
}

func nodesFor(count int) int { return (count + fanout - 1) / fanout }

// evenShare returns how many entries the next node gets, so that none is nearly empty.
func evenShare(count int) int { return count / nodesFor(count) }

// A spread tells in which bits some entries differ.
type spread struct {
	first, varying entry
}

func (s *spread) add(run []entry) {
	first, varying := s.first, s.varying
	for _, e := range run {
		varying.hi |= e.hi ^ first.hi
		varying.lo |= e.lo ^ first.lo
	}
	s.varying = varying
}

// mostWidth is the number of bits in the widest digit.
const mostWidth = 11

// A digit is some adjacent bits of the heads.
type digit struct {
	inLo  bool
	shift int
	mask  uint64
}

// leading returns the first bits that differ, at most width of them. It reports false if the heads are all the same.
func (s *spread) leading(width int) (d digit, differ bool) {
	varying, lowest := s.varying.hi, 0
	if d.inLo = varying == 0; d.inLo {
		varying, lowest = s.varying.lo&^wideID, 32
	}
	d.shift = max(bits.Len64(varying)-width, lowest)
	d.mask = 1<<bits.Len64(varying>>d.shift) - 1
	return d, varying != 0
}

func (d digit) of(e entry) uint64 {
	word := e.hi
	if d.inLo {
		word = e.lo
	}
	return word >> (d.shift & 63) & d.mask
}

// goesOn reports whether keys whose heads are the same at depth can differ further on.
// No key is a prefix of another, so if one has ended all have.
func (b *Builder) goesOn(e entry, depth int) bool {
	return b.ids != nil && len(b.key(e)) > depth+inline
}

// readHeads gives entries the heads that their keys have at depth.
func (b *Builder) readHeads(run []entry, depth int) {
	for i, e := range run {
		key := b.key(e)
		run[i] = headOf(key[min(depth, len(key)):])
		run[i].lo |= e.lo & wideID
	}
}

// sortPile puts in leaves the entries of p, whose keys agree before the byte at depth.
func (b *Builder) sortPile(p *pile, depth int) {
	const cached, width = 8192, 8
	for p.size() > cached {
		s := spread{first: p.nodes[0].entries[0]}
		for i := range p.nodes {
			s.add(p.part(i))
		}
		if d, differ := s.leading(width); differ {
			piles := b.deal(p, d)
			for i := range piles {
				b.sortPile(&piles[i], depth)
			}
			return
		}
		if !b.goesOn(s.first, depth) {
			for i, n := range p.nodes {
				b.fillLeaves(p.part(i))
				b.free = append(b.free, n)
			}
			return
		}
		depth += inline
		for i := range p.nodes {
			b.readHeads(p.part(i), depth)
		}
	}
	b.flat = slices.Grow(b.flat[:0], p.size())
	for i := range p.nodes {
		b.flat = append(b.flat, p.part(i)...)
	}
	b.free, b.spare = append(b.free, p.nodes...), slices.Grow(b.spare[:0], len(b.flat))
	b.sort(b.flat, depth)
	b.fillLeaves(b.flat)
}

// deal empties p into a pile for each value of d.
func (b *Builder) deal(p *pile, d digit) []pile {
	piles := make([]pile, d.mask+1)
	for i, n := range p.nodes {
		for _, e := range p.part(i) {
			b.push(&piles[d.of(e)], e)
		}
		b.free = append(b.free, n)
	}
	*p = pile{}
	return piles
}

// sort orders entries whose keys agree before the byte at depth.
func (b *Builder) sort(run []entry, depth int) {
	const few = 16
	for len(run) > few {
		s := spread{first: run[0]}
		s.add(run)
		if d, differ := s.leading(min(bits.Len(uint(len(run))), mostWidth)); differ {
			b.sortBy(run, d)
			// Most digits have few entries, and one pass of insertion puts all those in order.
			done := 0
			for from := 0; from+few < len(run); {
				value, to := d.of(run[from]), from+few
				if d.of(run[to]) != value {
					from++
					continue
				}
				for to < len(run) && d.of(run[to]) == value {
					to++
				}
				b.sortFew(run[done:from], depth)
				b.sort(run[from:to], depth)
				done, from = to, to
			}
			run = run[done:]
			break
		}
		if !b.goesOn(run[0], depth) {
			return
		}
		depth += inline
		b.readHeads(run, depth)
	}
	b.sortFew(run, depth)
}

// sortBy orders entries by one digit.
func (b *Builder) sortBy(run []entry, d digit) {
	var room [1 << mostWidth]uint16
	next, sorted := room[:d.mask+1], b.spare[:len(run)]
	for _, e := range run {
		next[d.of(e)]++
	}
	start := uint16(0)
	for value, count := range next {
		next[value] = start
		start += count
	}
	for _, e := range run {
		place := &next[d.of(e)]
		sorted[*place] = e
		*place++
	}
	copy(run, sorted)
}

// sortFew orders entries none of which is far from its place.
func (b *Builder) sortFew(run []entry, depth int) {
	for i := 1; i < len(run); i++ {
		e, at := run[i], i
		for ; at > 0; at-- {
			before := run[at-1]
			if e.sameHead(before) {
				if !b.goesOn(e, depth) || bytes.Compare(b.key(before), b.key(e)) <= 0 {
					break
				}
			} else if before.below(e, 0) == 1 {
				break
			}
			run[at] = before
		}
		run[at] = e
	}
}

// fillLeaves takes the next entries in order.
func (b *Builder) fillLeaves(run []entry) {
	for len(run) > 0 {
		if b.room == 0 {
			b.leaves, b.room = append(b.leaves, b.emptyNode()), evenShare(b.left)
		}
		n := b.leaves[len(b.leaves)-1]
		taken := copy(n.entries[n.len:n.len+b.room], run)
		run, n.len, b.left = run[taken:], n.len+taken, b.left-taken
		if b.room -= taken; b.room > 0 {
			return
		}
		n.vacate(n.len, fanout)
		if b.ids != nil {
			b.restore(n)
		}
	}
}

// restore gives a leaf the items that its entries stand for. Its tails share one allocation.
func (b *Builder) restore(n *node) {
	var items [fanout]Item
	size := 0
	for i, e := range n.entries[:n.len] {
		items[i] = NewItem(b.key(e), b.ids[e.lo&wideID])
		size += len(items[i].tail)
	}
	var tails strings.Builder
	tails.Grow(size)
	for i, it := range items[:n.len] {
		tails.WriteString(it.tail)
		it.tail = tails.String()[tails.Len()-len(it.tail):]
		n.set(i, it, nil)
	}
}
