package db

import (
	"math"
	"slices"
	"unsafe"

	"wo/rt/db/ordered"
)

// keyRoom is the length of key that a probe handles without allocating.
const keyRoom = 96

// scan yields the rows of an index that lie in r.
func scan[H ~int64, R any](e *entries[R], r *Range, yield func(H, *R) bool) {
	if !e.hashes(r) {
		scanTree(e, r, yield)
	} else if id, row := e.keys.find(r.Equal[0]); row != nil && r.Equal[0].kind != nanKey {
		yield(H(id), row)
	}
}

// hashes reports whether the hash table can find the rows in r.
func (e *entries[R]) hashes(r *Range) bool {
	return e.keys != nil && len(r.Equal) > 0 && e.canHash(&r.Equal[0])
}

// canHash reports whether it can for one key. It leaves out the rows with nil, if there are any.
func (e *entries[R]) canHash(key *Key) bool {
	return key.kind != nilKey || e.keys.size() == e.rows.count
}

// count returns how many rows scan would yield.
func count[R any](e *entries[R], r *Range) (rows int) {
	if e.hashes(r) {
		scan(e, r, func(int64, *R) bool { rows++; return true })
		return rows
	}
	return spanOf(e, r).Len
}

// scanTree is scan by the tree. The tree orders rows by every column of the index
// and then by id, which is what r asks for only if it sorts, upward, by all the
// columns that it does not fix. Otherwise the rows go in runs that tie.
func scanTree[H ~int64, R any](e *entries[R], r *Range, yield func(H, *R) bool) {
	if len(r.Equal)+r.SortBy == 0 && r.Low == (Bound{}) && r.High == (Bound{}) {
		walk[H](e.rows, 0)(yield)
		return
	}
	var lowRoom, highRoom [keyRoom]byte
	lowKey, highKey, ok := r.limits(lowRoom[:0], highRoom[:0])
	if !ok {
		return
	}
	tree := e.sorted()
	low, high := ordered.NewItem(lowKey, 0), ordered.NewItem(highKey, 0)
	sorted, batch := len(r.Equal)+r.SortBy, firstBatch(r.Wanted)
	if r.Descending && r.SortBy > 0 && sorted == len(e.columns) {
		scanDown(e, tree.Seek(&high), &low, batch, yield)
		return
	}
	switch first := tree.Seek(&low); {
	case len(r.Equal) == len(e.columns):
		scanUp(e, first, new(ordered.NewItem(lowKey, math.MaxInt64)), batch, yield)
	case !first.Below(&high):
	case sorted < len(e.columns) && r.SortBy == 0:
		scanByID(e, first, &low, &high, yield)
	case sorted < len(e.columns):
		scanRuns(e, e.columns[:sorted], first, &high, r.Descending, yield)
	default:
		scanUp(e, first, &high, batch, yield)
	}
}

// Rows are fetched in batches. The first has no more than the loop is expected to want.
const fetchBatch = 32

func firstBatch(wanted int64) int {
	if wanted <= 0 {
		return fetchBatch
	}
	return int(min(wanted, fetchBatch))
}

func nextBatch(size int) int { return min(4*size, fetchBatch) }

// scanUp yields the rows from c up to high, in the order of the tree.
func scanUp[H ~int64, R any](e *entries[R], c ordered.Cursor, high *ordered.Item, size int, yield func(H, *R) bool) {
	var room [fetchBatch]int64
	for ; ; size = nextBatch(size) {
		ids := c.Take(room[:0:size], high)
		if !fetch(e.rows, ids, yield) || len(ids) < size {
			return
		}
	}
}

// fetch yields the rows of at most fetchBatch ids, and reports whether yield wants
// more. It first touches them all, so that their cache misses overlap.
func fetch[H ~int64, R any](s *rowSet[R], ids []int64, yield func(H, *R) bool) bool {
	var rows [fetchBatch]*R
	for i, id := range ids {
		rows[i] = s.find(id)
	}
	if len(ids) > 1 {
		touch(rows[:len(ids)])
	}
	for i, id := range ids {
		if !yield(H(id), rows[i]) {
			return false
		}
	}
	return true
}

// touch reads both ends of each row, Go having no prefetch. An index has a
// column, so its rows have a size.
//
//go:noinline
func touch[R any](rows []*R) (sum byte) {
	for _, row := range rows {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(row)), unsafe.Sizeof(*row))
		sum += bytes[0] + bytes[len(bytes)-1]
	}
	return sum
}

// scanDown yields the rows from end back to low, by descending key and ascending id.
func scanDown[H ~int64, R any](e *entries[R], end ordered.Cursor, low *ordered.Item, size int, yield func(H, *R) bool) {
	var room [fetchBatch]int64
	ids := room[:0:size]
	for end.Above(low) {
		start := e.tree.RunStart(end)
		for c := start; c != end; c = c.Next() {
			if ids = append(ids, c.ID()); len(ids) == cap(ids) {
				if !fetch(e.rows, ids, yield) {
					return
				}
				ids = room[:0:nextBatch(len(ids))]
			}
		}
		end = start
	}
	fetch(e.rows, ids, yield)
}

// scanRuns yields the rows from first up to high, in runs that agree on the leading columns.
func scanRuns[H ~int64, R any](e *entries[R], leading []*column[R], first ordered.Cursor, high *ordered.Item,
	descending bool, yield func(H, *R) bool) {
	tree := &e.tree
	var prefix []byte
	for end := tree.Seek(high); first != end; {
		member := first
		if descending {
			member = end.Prev()
		}
		prefix = append(appendKeys(prefix[:0], leading, e.rows.find(member.ID())), tagEnd)
		runLow, runHigh := ordered.NewItem(prefix[:len(prefix)-1], 0), ordered.NewItem(prefix, 0)
		start := first
		if descending {
			start = tree.Seek(&runLow)
			end = start
		} else {
			first = tree.Seek(&runHigh)
		}
		if !scanByID(e, start, &runLow, &runHigh, yield) {
			return
		}
	}
}

// scanByID yields the rows between low and high in id order, and reports whether
// yield wants more. c is the place of low.
//
// Gathering and sorting the ids is best for a narrow range. In a wide one, the
// first few rows come sooner from walking the table. Not knowing which this is,
// it does both by turns, so that it costs a small multiple of the better way.
func scanByID[H ~int64, R any](e *entries[R], c ordered.Cursor, low, high *ordered.Item, yield func(H, *R) bool) bool {
	var (
		room   [128]int64
		ids    = room[:0]
		walked int64 // rows up to this id are done with
		key    []byte
	)
	for {
		if ids = c.Take(ids, high); !c.Below(high) {
			break
		}
		steps := len(ids) / 16
		for id, row := range walk[int64](e.rows, walked) {
			if it := e.item(&key, id, row); it.Compare(low) >= 0 && it.Compare(high) < 0 && !yield(H(id), row) {
				return false
			}
			walked = id
			if steps--; steps == 0 {
				break
			}
		}
		ids = slices.Grow(ids, 2*len(ids))
	}
	ordered.Sort(ids)
	done, _ := slices.BinarySearch(ids, walked+1)
	for rest := ids[done:]; len(rest) > 0; {
		size := min(len(rest), fetchBatch)
		if !fetch(e.rows, rest[:size], yield) {
			return false
		}
		rest = rest[size:]
	}
	return true
}
