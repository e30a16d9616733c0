package rt

import "math/bits"

// mapPlaces turns positions into offsets for a map with holes between its
// entries. A loop finds each entry a few steps past the one before, and any
// other position takes logarithmic time.
type mapPlaces struct {
	tree   []int32 // a Fenwick tree, from 1, that counts the live entries
	offset int     // where the last search ended
	before int     // how many live entries precede offset
}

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
	if m.places == nil {
		m.places = m.countPlaces()
	}
	p := m.places
	offset, ok := m.walk(p.offset, position-p.before)
	if !ok {
		offset = p.search(position)
	}
	p.offset, p.before = offset, position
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

func (m *Map[K, V]) countPlaces() *mapPlaces {
	tree := make([]int32, cap(m.entries)+1)
	for node := 1; node < len(tree); node++ {
		if node <= len(m.entries) && m.entries[node-1].hash != 0 {
			tree[node]++
		}
		if parent := node + node&-node; parent < len(tree) {
			tree[parent] += tree[node]
		}
	}
	return &mapPlaces{tree: tree}
}

// count notes that the entry at offset has come (+1) or gone (-1).
func (p *mapPlaces) count(offset int, change int32) {
	if offset < p.offset {
		p.before += int(change)
	}
	for node := offset + 1; node < len(p.tree); node += node & -node {
		p.tree[node] += change
	}
}

func (p *mapPlaces) search(position int) (offset int) {
	for step := 1 << bits.Len(uint(len(p.tree))); step > 0; step /= 2 {
		if node := offset + step; node < len(p.tree) && int(p.tree[node]) <= position {
			offset, position = node, position-int(p.tree[node])
		}
	}
	return offset
}
