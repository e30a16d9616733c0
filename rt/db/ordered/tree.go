// Package ordered is the B+tree behind every index: a sorted set of (key, id)
// pairs, where keys are byte strings.
//
// The first 12 bytes of a key are held inline with the id, as two words, so most searches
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
	"slices"
	"strings"
	"unsafe"

	"wo/rt/db/cow"
)

const (
	inline = 12
	stride = 6
	fanout = 9*stride - 1 // see countBelow; a node then just fits one of the allocator's sizes

	// wideID stands in an entry for any id from there up, which follows the key's tail.
	wideID = math.MaxUint32
)

// An entry is the head of a key, and then an id in the low half of lo.
type entry struct{ hi, lo uint64 }

// vacant fills the unused places of a node. It is below nothing.
var vacant = entry{math.MaxUint64, math.MaxUint64}

// headOf returns the entry of key with id 0.
func headOf(key []byte) (e entry) {
	// A short key has just been written in pieces, and a wider read of it would wait for them.
	for i, c := range key[:min(len(key), 8)] {
		e.hi |= uint64(c) << ((56 - 8*i) & 63)
	}
	for i := 8; i < min(len(key), inline); i++ {
		e.lo |= uint64(key[i]) << ((120 - 8*i) & 63)
	}
	return e
}

func (e entry) head() (head [16]byte) {
	binary.BigEndian.PutUint64(head[:], e.hi)
	binary.BigEndian.PutUint64(head[8:], e.lo&^wideID)
	return head
}

func (e entry) sameHead(other entry) bool { return (e.hi^other.hi)|(e.lo^other.lo)>>32 == 0 }

// below returns 1 if e comes before other, and otherwise 0. With orEqual 1, a tie counts too.
func (e entry) below(other entry, orEqual uint64) uint64 {
	_, borrow := bits.Sub64(e.lo, other.lo, orEqual)
	_, borrow = bits.Sub64(e.hi, other.hi, borrow)
	return borrow
}

// An Item is a key and an id, which is not negative. Keys compare as if padded
// with zeros, so no key in a tree may be a prefix of another.
type Item struct {
	entry
	id   int64
	tail string // what does not fit inline
}

// NewItem returns the pair of key and id. It refers to key without copying it.
func NewItem(key []byte, id int64) Item {
	it := Item{entry: headOf(key)}
	if it.setID(id); len(key) > inline {
		it.tail = unsafe.String(&key[inline], len(key)-inline)
	}
	return it
}

func (it *Item) setID(id int64) { it.id, it.lo = id, it.lo&^wideID|uint64(min(id, wideID)) }

// Compare orders items by key, then id.
func (it *Item) Compare(other *Item) int {
	if !it.sameHead(other.entry) {
		return 1 - 2*int(it.below(other.entry, 0))
	}
	return cmp.Or(compareTails(it.tail, other.tail), cmp.Compare(it.id, other.id))
}

// compareTails is strings.Compare, which would move the callers' keys to the heap.
func compareTails(a, b string) int {
	return bytes.Compare(unsafe.Slice(unsafe.StringData(a), len(a)), unsafe.Slice(unsafe.StringData(b), len(b)))
}

// A node is a leaf unless it has children. Then entry i is no greater than
// anything under child i, and greater than everything under child i-1. Down the
// left edge of the tree, entry 0 is the zero item.
type node struct {
	children *[fanout]branch
	tails    *[fanout]string // nil while every item fits inline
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

func (n *node) item(i int) Item {
	it := Item{entry: n.entries[i], id: n.id(i)}
	if n.tails != nil {
		if it.tail = n.tails[i]; it.id >= wideID {
			it.tail = it.tail[:len(it.tail)-8]
		}
	}
	return it
}

func (n *node) id(i int) int64 {
	if id := uint32(n.entries[i].lo); id != wideID {
		return int64(id)
	}
	return n.wideID(i)
}

func (n *node) wideID(i int) int64 {
	tail := n.tails[i]
	return int64(binary.BigEndian.Uint64([]byte(tail[len(tail)-8:])))
}

// below reports whether entry i comes before it.
func (n *node) below(i int, it *Item) bool {
	if e := n.entries[i]; n.tails == nil && it.tail == "" || !e.sameHead(it.entry) {
		return e.below(it.entry, 0) == 1
	}
	return n.breakTie(i, it) < 0
}

// breakTie compares entry i with an item that has the same head.
func (n *node) breakTie(i int, it *Item) int {
	lo := n.entries[i].lo
	if n.tails == nil || lo&wideID == wideID {
		return new(n.item(i)).Compare(it)
	}
	if order := compareTails(n.tails[i], it.tail); order != 0 {
		return order
	}
	return cmp.Compare(lo, it.lo)
}

// search returns the number of entries that are below it. With orEqual 1, an equal one counts too.
func (n *node) search(it *Item, orEqual uint64) int {
	if it.tail == "" && n.tails == nil {
		return n.countBelow(it.entry, orEqual)
	}
	// Tails lie elsewhere in memory, so they are compared only where the heads tie.
	from := 0
	if !n.entries[0].sameHead(it.entry) {
		from = n.countBelow(entry{it.hi, it.lo &^ wideID}, 0)
	}
	if from == n.len || !n.entries[from].sameHead(it.entry) {
		return from
	}
	to := n.len
	if !n.entries[to-1].sameHead(it.entry) {
		to = n.countBelow(entry{it.hi, it.lo | wideID}, 1)
	}
	for from < to {
		if middle := (from + to) >> 1; n.breakTie(middle, it) < int(orEqual) {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}

// countBelow is search by the inline parts alone. Where there are tails, equal
// heads are not in order of id, which must then be the least or the greatest.
func (n *node) countBelow(e entry, orEqual uint64) int {
	// Count among every sixth entry, and then among the five in between. That is
	// more comparing than a binary search, but it mispredicts no branch, and it
	// waits for memory twice rather than five times.
	var strides, rest uint64
	for i := stride - 1; i < fanout; i += stride {
		strides += n.entries[i].below(e, orEqual)
	}
	between := (*[stride - 1]entry)(n.entries[strides*stride:])
	for i := range between {
		rest += between[i].below(e, orEqual)
	}
	return min(int(strides*stride+rest), n.len)
}

// warm reads a word of each cache line of a leaf that is about to be searched and
// shifted, so that all the misses overlap. Go has no prefetch.
//
//go:noinline
func (n *node) warm() (sum uint64) {
	for i := 0; i < fanout; i += 4 {
		sum += n.entries[i].hi
	}
	return sum
}

// warmAll is warm for several nodes, whose pages are then looked up together too.
//
//go:noinline
func warmAll(nodes []*node) (sum uint64) {
	for i := 0; i < fanout; i += 4 {
		for _, n := range nodes {
			sum += n.entries[i].hi
		}
	}
	return sum
}

// childFor returns the position of the child under which it belongs.
func (n *node) childFor(it *Item) int { return n.search(it, 1) - 1 }

// set stores it at position i, keeping its tail.
func (n *node) set(i int, it Item, child *node) {
	if n.entries[i] = it.entry; it.id >= wideID {
		it.tail += string(binary.BigEndian.AppendUint64(nil, uint64(it.id)))
	}
	if it.tail != "" && n.tails == nil {
		n.tails = new([fanout]string)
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
			n.tails = new([fanout]string)
		}
		copy(n.tails[to:], src.tails[from:end])
	}
	if src.children != nil {
		copy(n.children[to:], src.children[from:end])
	}
	n.truncate(to + end - from)
}

func (n *node) vacate(from, to int) {
	for i := from; i < to; i++ {
		n.entries[i] = vacant
	}
}

func (n *node) truncate(length int) {
	n.vacate(length, n.len)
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
		return n.insertAt(n.search(it, 0), Item{it.entry, it.id, strings.Clone(it.tail)}, nil, last)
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
		i := n.search(it, 0)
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

// InsertAll is Insert for some items. It first takes several down the tree together,
// a level at a time, so that their cache misses overlap.
func (t *Tree) InsertAll(items []Item, clock cow.Clock) {
	var room [16]*node
	for batch := range slices.Chunk(items, len(room)) {
		nodes := room[:len(batch)]
		for i := range nodes {
			nodes[i] = t.root
		}
		for nodes[0] != nil && nodes[0].children != nil {
			for i, n := range nodes {
				nodes[i] = n.children[max(n.countBelow(batch[i].entry, 1)-1, 0)].node // tails are not worth a look
			}
			warmAll(nodes)
		}
		for i := range batch {
			t.Insert(&batch[i], clock)
		}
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
