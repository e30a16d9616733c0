package rt

import (
	"math/bits"
	"sync/atomic"
)

// mapPlaces turns positions into offsets for a map with holes between its
// entries. A loop finds each entry a few steps past the one before, and any
// other position takes logarithmic time.
//
// Reading the map fills it in, and requests may read one map at once.
type mapPlaces struct {
	tree   atomic.Pointer[liveCounts] // nil until a search needs it
	cursor atomic.Uint64
}

// liveCounts is a Fenwick tree, from 1, that counts the live entries.
type liveCounts []int32

// last returns where the last search ended, and how many live entries precede that.
func (p *mapPlaces) last() (offset, before int) {
	cursor := p.cursor.Load()
	return int(cursor >> 32), int(uint32(cursor))
}

func (p *mapPlaces) setLast(offset, before int) { p.cursor.Store(uint64(offset)<<32 | uint64(before)) }

// maxWalk is how many entries are worth stepping over to avoid the tree.
const maxWalk = 16

func (m *Map[K, V]) entryAt(i int64, at Site) *mapEntry[K, V] {
	if uint64(i) >= uint64(m.live) {
		panic(&Trap{Code: Bounds, Msg: "map slot out of range", At: at})
	}
	if i == 0 || len(m.entries)-int(m.head) == m.live {
		return &m.entries[int64(m.head)+i]
	}
	return &m.entries[m.offsetAmongHoles(int(i))]
}

func (m *Map[K, V]) offsetAmongHoles(position int) int {
	if len(m.entries) <= maxWalk {
		offset, _ := m.walk(0, position)
		return offset
	}
	p := m.places
	offset, before := p.last()
	offset, ok := m.walk(offset, position-before)
	if !ok {
		if p.tree.Load() == nil {
			p.tree.Store(m.countLive())
		}
		offset = p.tree.Load().search(position)
	}
	p.setLast(offset, position)
	return offset
}

// walk finds the live entry that follows skip others from offset, if it is near.
func (m *Map[K, V]) walk(offset, skip int) (int, bool) {
	for end := offset + maxWalk; offset < end && 0 <= skip && skip < maxWalk; offset++ {
		if m.entries[offset].hash != 0 {
			if skip == 0 {
				return offset, true
			}
			skip--
		}
	}
	return 0, false
}

func (m *Map[K, V]) countLive() *liveCounts {
	tree := make(liveCounts, cap(m.entries)+1)
	for node := 1; node < len(tree); node++ {
		if node <= len(m.entries) && m.entries[node-1].hash != 0 {
			tree[node]++
		}
		if parent := node + node&-node; parent < len(tree) {
			tree[parent] += tree[node]
		}
	}
	return &tree
}

// count notes that the entry at offset has come (+1) or gone (-1).
func (p *mapPlaces) count(offset int, change int32) {
	if last, before := p.last(); offset < last {
		p.setLast(last, before+int(change))
	}
	if tree := p.tree.Load(); tree != nil {
		for node := offset + 1; node < len(*tree); node += node & -node {
			(*tree)[node] += change
		}
	}
}

func (tree liveCounts) search(position int) (offset int) {
	for step := 1 << bits.Len(uint(len(tree))); step > 0; step /= 2 {
		if node := offset + step; node < len(tree) && int(tree[node]) <= position {
			offset, position = node, position-int(tree[node])
		}
	}
	return offset
}
