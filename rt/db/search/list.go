package search

import (
	"maps"
	"slices"

	"wo/rt/db/cow"
	"wo/rt/db/ordered"
)

// A list holds the rows in which a word occurs, in order of id, and how often it
// does in each. It takes four bytes a row, and a write moves at most one block.
type list struct {
	blocks []block
	rows   int
	large  map[int64]int // the counts that an entry cannot hold
}

// A block is some entries whose ids have the same base.
type block struct {
	last    int64
	entries []entry
	stamp   cow.Stamp // of entries
}

// fork returns a list that shares the entries of l.
func (l *list) fork() list { return list{slices.Clone(l.blocks), l.rows, maps.Clone(l.large)} }

// edit returns block i for changing.
func (l *list) edit(i int, clock cow.Clock) *block {
	b := &l.blocks[i]
	if clock.Claim(&b.stamp) {
		b.entries = append(make([]entry, 0, len(b.entries)+1), b.entries...)
	}
	return b
}

// An entry is the rest of an id, above a count.
type entry uint32

const (
	countBits  = 8
	largeCount = 1<<countBits - 1 // stands for itself and all above
	idSpan     = 1 << (32 - countBits)
	blockSize  = 256
)

func baseOf(id int64) int64 { return id &^ (idSpan - 1) }

func entryOf(id int64, count int) entry {
	return entry(id-baseOf(id))<<countBits | entry(min(count, largeCount))
}

func (b *block) id(at int) int64 { return baseOf(b.last) | int64(b.entries[at]>>countBits) }

func (l *list) count(id int64, e entry) int {
	if e&largeCount == largeCount {
		return l.large[id]
	}
	return int(e & largeCount)
}

// locate returns the position of the first block that does not end before id.
func locate(blocks []block, id int64) int {
	low, high := 0, len(blocks)
	if high == 0 || blocks[high-1].last < id { // a new row
		return high
	}
	for low < high {
		if middle := (low + high) / 2; blocks[middle].last < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// add changes the count of a row, which is in the list while that is not 0.
func (l *list) add(id int64, change int, clock cow.Clock) {
	i := locate(l.blocks, id)
	if i == len(l.blocks) || baseOf(l.blocks[i].last) != baseOf(id) {
		if i == 0 || baseOf(l.blocks[i-1].last) != baseOf(id) || len(l.blocks[i-1].entries) == blockSize {
			l.blocks = slices.Insert(l.blocks, i, block{})
			i++
		}
		b := l.edit(i-1, clock)
		b.last, b.entries = id, append(b.entries, l.entry(id, change))
		l.rows++
		return
	}
	b := l.edit(i, clock)
	at := len(b.entries) - 1
	if id != b.last { // as it is when a new row repeats a word
		at, _ = slices.BinarySearch(b.entries, entryOf(id, 0))
	}
	if b.id(at) != id {
		l.insert(i, at, l.entry(id, change))
	} else if count := l.count(id, b.entries[at]) + change; count == 0 {
		l.delete(i, at)
	} else {
		b.entries[at] = l.entry(id, count)
	}
}

// entry returns the entry for a row's new count, and keeps what does not fit in it.
func (l *list) entry(id int64, count int) entry {
	if count >= largeCount {
		if l.large == nil {
			l.large = map[int64]int{}
		}
		l.large[id] = count
	} else if l.large != nil {
		delete(l.large, id)
	}
	return entryOf(id, count)
}

func (l *list) insert(i, at int, e entry) {
	l.rows++
	b := &l.blocks[i]
	if b.entries = slices.Insert(b.entries, at, e); len(b.entries) > blockSize {
		const half = blockSize / 2
		front := block{b.id(half - 1), slices.Clone(b.entries[:half]), b.stamp}
		b.entries = slices.Clone(b.entries[half:])
		l.blocks = slices.Insert(l.blocks, i, front)
	}
}

func (l *list) delete(i, at int) {
	l.rows--
	b := &l.blocks[i]
	if b.entries = slices.Delete(b.entries, at, at+1); len(b.entries) == 0 {
		l.blocks = slices.Delete(l.blocks, i, i+1)
		return
	}
	if b.last = b.id(len(b.entries) - 1); 4*len(b.entries) < cap(b.entries) {
		b.entries = slices.Clone(b.entries)
	}
}

// union returns a list of the rows that are in any of lists, with their counts added up.
func union(lists []*list) *list {
	if len(lists) == 1 {
		return lists[0]
	}
	byBase := map[int64][]block{}
	for _, l := range lists {
		for _, b := range l.blocks {
			byBase[baseOf(b.last)] = append(byBase[baseOf(b.last)], b)
		}
	}
	all := new(list)
	for _, base := range slices.Sorted(maps.Keys(byBase)) {
		sums := all.addUp(byBase[base])
		all.rows += len(sums)
		for chunk := range slices.Chunk(sums, blockSize) {
			all.blocks = append(all.blocks, block{last: base | int64(chunk[len(chunk)-1]>>countBits), entries: chunk})
		}
	}
	for _, l := range lists {
		for id, count := range l.large {
			all.add(id, count-largeCount, cow.Clock{})
		}
	}
	return all
}

// addUp returns an entry of l for each row in blocks, which have one base.
func (l *list) addUp(blocks []block) []entry {
	const sparse = 16 // ids for each entry, beyond which sorting beats counting
	first, last, size := blocks[0].last, blocks[0].last, 0
	for i := range blocks {
		first, last, size = min(first, blocks[i].id(0)), max(last, blocks[i].last), size+len(blocks[i].entries)
	}
	if last-first > sparse*int64(size) {
		return l.addUpBySorting(blocks, size)
	}
	counts, least := make([]entry, last-first+1), entryOf(first, 0)
	for _, b := range blocks {
		for _, e := range b.entries {
			counts[(e-least)>>countBits] += e & largeCount
		}
	}
	rows := 0
	for i, count := range counts {
		if counts[rows] = least + entry(i)<<countBits + count; count >= largeCount {
			counts[rows] = l.entry(first+int64(i), int(count))
		}
		rows += int(min(count, 1)) // without a branch, which would often be mispredicted
	}
	return counts[:rows]
}

func (l *list) addUpBySorting(blocks []block, size int) []entry {
	entries := make([]entry, 0, size)
	for _, b := range blocks {
		entries = append(entries, b.entries...)
	}
	ordered.Sort(entries)
	sums := entries[:0]
	for i := 0; i < len(entries); {
		rest, count := entries[i]>>countBits, 0
		for ; i < len(entries) && entries[i]>>countBits == rest; i++ {
			count += int(entries[i] & largeCount)
		}
		sums = append(sums, l.entry(baseOf(blocks[0].last)|int64(rest), count))
	}
	return sums
}

// extend appends the rows of later, whose ids are all greater than those of l.
func (l *list) extend(later *list) {
	l.blocks, l.rows = append(l.blocks, later.blocks...), l.rows+later.rows
	for id, count := range later.large {
		l.entry(id, count)
	}
}

// A cursor looks for rows in a list that does not change. It is quickest if it is asked for them in order.
type cursor struct {
	*list
	sought    int64
	block, at int
}

// seek moves to the first row whose id is at least id, and returns its id, or 0.
func (c *cursor) seek(id int64) int64 {
	if id < c.sought {
		c.block, c.at = 0, 0
	}
	if c.sought = id; c.block < len(c.blocks) && c.blocks[c.block].last < id {
		c.block, c.at = c.block+locate(c.blocks[c.block:], id), 0
	}
	if c.block == len(c.blocks) {
		return 0
	}
	b := &c.blocks[c.block]
	if id > baseOf(b.last) {
		const near = 16 // the entries of a cache line
		wanted, at := entryOf(id, 0), c.at
		for at+near < len(b.entries) && b.entries[at+near] < wanted {
			at += near
		}
		for b.entries[at] < wanted {
			at++
		}
		c.at = at
	}
	return b.id(c.at)
}

// after is seek for the first id that is greater than id. That is one step, if the cursor is at id.
func (c *cursor) after(id int64) int64 {
	if c.block < len(c.blocks) {
		if b := &c.blocks[c.block]; id < b.last && b.id(c.at) == id {
			c.at++
			c.sought = id + 1
			return b.id(c.at)
		}
	}
	return c.seek(id + 1)
}

// restOfBlock moves on through its block, and appends each row, as far as ids has room.
func (c *cursor) restOfBlock(ids []int64) []int64 {
	b := &c.blocks[c.block]
	rest := b.entries[c.at+1:]
	rest = rest[:min(len(rest), cap(ids)-len(ids))]
	for _, e := range rest {
		ids = append(ids, baseOf(b.last)|int64(e>>countBits))
	}
	c.at += len(rest)
	c.sought = b.id(c.at)
	return ids
}

// occurrences returns the count of a row, which need not be in the list.
func (c *cursor) occurrences(id int64) int {
	if c.seek(id) != id {
		return 0
	}
	return c.count(id, c.blocks[c.block].entries[c.at])
}
