// Package ordered is the B+tree behind every index: a sorted set of (key, id)
// pairs, where keys are byte strings.
//
// The first 16 bytes of a key are held inline as two words, so most searches
// compare integers in one array, and the collector has nothing to follow.
// Inner nodes know how many items are under each child, so any range is counted
// in the time of a search. Leaves are not linked, so that a copy of a tree can share
// all nodes but those on the paths to its changes.
package ordered

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"sort"

	"wo/rt/db/cow"
)

const (
	inline = 16
	stride = 7
	fanout = 8*stride - 1 // see search
)

type entry struct {
	hi, lo uint64
	id     int64
}

// vacant fills the unused places of a node. It is below nothing.
var vacant = entry{math.MaxUint64, math.MaxUint64, -1}

// below returns 1 if e comes before the entry with these parts, and otherwise 0.
func (e *entry) below(hi, lo uint64, id int64) uint64 {
	_, borrow := bits.Sub64(uint64(e.id), uint64(id), 0)
	_, borrow = bits.Sub64(e.lo, lo, borrow)
	_, borrow = bits.Sub64(e.hi, hi, borrow)
	return borrow
}

// An Item is a key and an id, which is not negative. Keys compare as if padded
// with zeros, so no key in a tree may be a prefix of another.
type Item struct {
	entry
	tail []byte // what does not fit inline
}

// NewItem returns the pair of key and id. It refers to key without copying it.
func NewItem(key []byte, id int64) Item {
	var head [inline]byte
	n := copy(head[:], key)
	return Item{entry{binary.BigEndian.Uint64(head[:]), binary.BigEndian.Uint64(head[8:]), id}, key[n:]}
}

// Compare orders items by key, then id.
func (a *Item) Compare(b *Item) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	if a.lo != b.lo {
		return cmp.Compare(a.lo, b.lo)
	}
	return cmp.Or(bytes.Compare(a.tail, b.tail), cmp.Compare(a.id, b.id))
}

// A node is a leaf unless it has children. Then entry i is no greater than
// anything under child i, and greater than everything under child i-1. Down the
// left edge of the tree, entry 0 is the zero item.
type node struct {
	children *[fanout]branch
	tails    *[fanout][]byte // nil while every key fits inline
	stamp    cow.Stamp
	len      int
	entries  [fanout]entry
}

// A branch is a child, with the number of items under it.
type branch struct {
	*node
	size int
}

func (n *node) asBranch() branch { return branch{n, n.itemsBefore(n.len)} }

// itemsBefore counts the items under the first i entries.
func (n *node) itemsBefore(i int) (count int) {
	if n.children == nil {
		return i
	}
	for _, child := range n.children[:i] {
		count += child.size
	}
	return count
}

func newNode(inner bool) *node {
	n := &node{len: fanout}
	if n.truncate(0); inner {
		n.children = new([fanout]branch)
	}
	return n
}

// own returns a node that may be changed: n, or else a copy.
func (n *node) own(clock cow.Clock) *node {
	if clock.Shares(n.stamp) {
		return n.clone(clock.Now())
	}
	return n
}

func (n *node) clone(stamp cow.Stamp) *node {
	c := new(*n)
	if c.stamp = stamp; n.children != nil {
		c.children = new(*n.children)
	}
	if n.tails != nil {
		c.tails = new(*n.tails)
	}
	return c
}

// edit returns child i for changing.
func (n *node) edit(i int, clock cow.Clock) *node {
	if clock.SharesAny() {
		n.children[i].node = n.children[i].own(clock)
	}
	return n.children[i].node
}

func (n *node) tail(i int) []byte {
	if n.tails == nil {
		return nil
	}
	return n.tails[i]
}

func (n *node) item(i int) Item { return Item{n.entries[i], n.tail(i)} }

// below reports whether entry i comes before it.
func (n *node) below(i int, it *Item) bool {
	e := &n.entries[i]
	if e.hi == it.hi && e.lo == it.lo {
		if tail := n.tail(i); len(tail)+len(it.tail) > 0 {
			return cmp.Or(bytes.Compare(tail, it.tail), cmp.Compare(e.id, it.id)) < 0
		}
		return e.id < it.id
	}
	return e.hi < it.hi || e.hi == it.hi && e.lo < it.lo
}

// search returns the number of entries that are below it.
func (n *node) search(it *Item) int {
	if len(it.tail) == 0 && n.tails == nil {
		return n.countBelow(it.hi, it.lo, it.id)
	}
	// Tails lie elsewhere in memory, so they are compared only where the heads tie.
	from, to := n.countBelow(it.hi, it.lo, 0), n.countBelow(it.hi, it.lo, math.MaxInt64)
	return from + sort.Search(to-from, func(i int) bool { return !n.below(from+i, it) })
}

// countBelow is search by the inline parts alone. Where there are tails, equal
// heads are not in order of id, which must then be the least or the greatest.
func (n *node) countBelow(hi, lo uint64, id int64) int {
	// Count among every seventh entry, and then among the six in between. That is
	// more comparing than a binary search, but it mispredicts no branch, and it
	// waits for memory twice rather than five times.
	var strides, rest uint64
	for i := stride - 1; i < fanout; i += stride {
		strides += n.entries[i].below(hi, lo, id)
	}
	between := (*[stride - 1]entry)(n.entries[strides*stride:])
	for i := range between {
		rest += between[i].below(hi, lo, id)
	}
	return int(strides*stride + rest)
}

// warm reads a word of each cache line of a leaf that is about to be searched and
// shifted, so that all the misses overlap. Go has no prefetch.
//
//go:noinline
func (n *node) warm() (sum uint64) {
	for i := 0; i < fanout; i += 2 {
		sum += n.entries[i].hi
	}
	return sum
}

// childFor returns the position of the child under which it belongs.
func (n *node) childFor(it *Item) int {
	it.id++
	i := n.search(it) - 1
	it.id--
	return i
}

// set stores it at position i, keeping its tail.
func (n *node) set(i int, it Item, child *node) {
	n.entries[i] = it.entry
	if len(it.tail) > 0 && n.tails == nil {
		n.tails = new([fanout][]byte)
	}
	if n.tails != nil {
		n.tails[i] = it.tail
	}
	if child != nil {
		n.children[i] = child.asBranch()
	}
}

// move copies the entries of src from position from on, so that n holds them
// from position to on and ends with them.
func (n *node) move(to int, src *node, from int) {
	end := src.len
	copy(n.entries[to:], src.entries[from:end])
	if src.tails != nil {
		if n.tails == nil {
			n.tails = new([fanout][]byte)
		}
		copy(n.tails[to:], src.tails[from:end])
	}
	if src.children != nil {
		copy(n.children[to:], src.children[from:end])
	}
	n.truncate(to + end - from)
}

func (n *node) truncate(length int) {
	for i := length; i < n.len; i++ {
		n.entries[i] = vacant
	}
	if length < n.len && n.tails != nil {
		clear(n.tails[length:n.len])
	}
	if length < n.len && n.children != nil {
		clear(n.children[length:n.len])
	}
	n.len = length
}

// sibling returns a new, empty node like n.
func (n *node) sibling() *node {
	right := newNode(n.children != nil)
	right.stamp = n.stamp
	return right
}

// insertAt adds an entry, and returns the new right sibling if n had to split.
func (n *node) insertAt(i int, it Item, child *node, last bool) (right *node) {
	if n.len == fanout {
		keep := fanout / 2
		if last && i == fanout {
			keep = fanout - 1 // keys that only grow leave full nodes behind
		}
		right = n.sibling()
		right.move(0, n, keep)
		n.truncate(keep)
		if i > keep {
			n, i = right, i-keep
		}
	}
	n.move(i+1, n, i)
	n.set(i, it, child)
	return right
}

func (n *node) insert(it *Item, last bool, clock cow.Clock) (right *node) {
	if n.children == nil {
		n.warm()
		owned := Item{entry: it.entry}
		if len(it.tail) > 0 {
			owned.tail = bytes.Clone(it.tail)
		}
		return n.insertAt(n.search(it), owned, nil, last)
	}
	i := n.childFor(it)
	split := n.edit(i, clock).insert(it, last && i == n.len-1, clock)
	if split == nil {
		n.children[i].size++
		return nil
	}
	n.children[i] = n.children[i].asBranch()
	return n.insertAt(i+1, split.item(0), split, last)
}

func (n *node) delete(it *Item, clock cow.Clock) {
	if n.children == nil {
		n.warm()
		i := n.search(it)
		n.move(i, n, i+1)
		return
	}
	i := n.childFor(it)
	n.edit(i, clock).delete(it, clock)
	if n.children[i].size--; n.children[i].len < fanout/4 {
		n.rebalance(max(i, 1), clock)
	}
}

// rebalance merges children i-1 and i, or evens them out if they do not fit in one.
func (n *node) rebalance(i int, clock cow.Clock) {
	left, right := n.edit(i-1, clock), n.edit(i, clock)
	total := left.len + right.len
	if total <= fanout {
		left.move(left.len, right, 0)
		n.children[i-1] = left.asBranch()
		n.move(i, n, i+1)
		return
	}
	if half := total / 2; left.len > half {
		right.shift(left, half)
	} else {
		taken, length := half-left.len, right.len
		right.len = taken
		left.move(left.len, right, 0)
		right.len = length
		right.move(0, right, taken)
	}
	n.children[i-1] = left.asBranch()
	n.set(i, right.item(0), right)
}

// shift moves the entries of left, from position from on, to the front of n.
func (n *node) shift(left *node, from int) {
	n.move(left.len-from, n, 0)
	for i := from; i < left.len; i++ {
		var child *node
		if left.children != nil {
			child = left.children[i].node
		}
		n.set(i-from, left.item(i), child)
	}
	left.truncate(from)
}

// A Tree is a sorted set of items. The zero Tree is empty. A copy is a fork, by
// the rules of package cow.
type Tree struct{ root *node }

// Insert adds it, which must be absent.
func (t *Tree) Insert(it *Item, clock cow.Clock) {
	if t.root == nil {
		t.root = newNode(false)
	}
	t.root = t.root.own(clock)
	if right := t.root.insert(it, true, clock); right != nil {
		left := t.root
		t.root = newNode(true)
		t.root.len = 2
		t.root.set(0, Item{}, left)
		t.root.set(1, right.item(0), right)
	}
}

// Delete removes it, which must be present.
func (t *Tree) Delete(it *Item, clock cow.Clock) {
	t.root = t.root.own(clock)
	t.root.delete(it, clock)
	if t.root.children != nil && t.root.len == 1 {
		t.root = t.root.children[0].node
	}
}
