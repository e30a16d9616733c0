package db

import (
	"slices"

	"wo/rt/db/ordered"
)

// keyRoom is the length of key that a probe handles without allocating.
const keyRoom = 96

// scan yields the rows of an index that lie in r.
func scan[H ~int64, R any](e *entries[R], r *Range, yield func(H, *R) bool) {
	if !e.unique || len(r.Equal) == 0 {
		scanTree(e, r, yield)
	} else if id, row := e.keys.find(r.Equal[0]); row != nil && r.Equal[0].kind != nanKey {
		yield(H(id), row)
	}
}

// scanTree is scan by the tree. That has them by every column of
// the index and then by id, which is what r asks for only if it sorts, upward,
// by all the columns that it does not fix. Otherwise they go in runs that tie.
func scanTree[H ~int64, R any](e *entries[R], r *Range, yield func(H, *R) bool) {
	var lowRoom, highRoom [keyRoom]byte
	lowKey, highKey, ok := r.limits(lowRoom[:0], highRoom[:0])
	if !ok {
		return
	}
	tree := e.sorted()
	low, high := ordered.NewItem(lowKey, 0), ordered.NewItem(highKey, 0)
	first := tree.Seek(&low)
	switch sorted := len(r.Equal) + r.SortBy; {
	case len(r.Equal) == len(e.columns):
		for c := first; c.Has(&low) && yield(H(c.ID()), e.rows.find(c.ID())); {
			c = c.Next()
		}
	case !first.Below(&high):
	case sorted < len(e.columns) && r.SortBy == 0:
		scanByID(e, first, &low, &high, yield)
	case sorted < len(e.columns):
		scanRuns(e, e.columns[:sorted], first, &high, r.Descending, yield)
	case r.Descending && r.SortBy > 0:
		scanDown(e, first, tree.Seek(&high), yield)
	default:
		for c := first; yield(H(c.ID()), e.rows.find(c.ID())); {
			if c = c.Next(); !c.Below(&high) {
				return
			}
		}
	}
}

// scanDown yields the rows between two places by descending key and ascending id.
func scanDown[H ~int64, R any](e *entries[R], first, end ordered.Cursor, yield func(H, *R) bool) {
	const shortRun = 8 // stepping over so few is cheaper than seeking
	for end != first {
		start := end.Prev()
		key := start.Key()
		for steps := 0; start != first && start.Prev().Has(&key); steps++ {
			if start = start.Prev(); steps == shortRun {
				start = e.tree.Seek(&key)
			}
		}
		for c := start; c != end; c = c.Next() {
			if !yield(H(c.ID()), e.rows.find(c.ID())) {
				return
			}
		}
		end = start
	}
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
	for quota := len(room); ; quota *= 2 {
		for ; len(ids) < quota && c.Below(high); c = c.Next() {
			ids = append(ids, c.ID())
		}
		if !c.Below(high) {
			break
		}
		steps, wanted := quota/8, true
		walk(e.rows, walked, func(id int64, row *R) bool {
			if it := e.item(&key, id, row); it.Compare(low) >= 0 && it.Compare(high) < 0 {
				wanted = yield(H(id), row)
			}
			walked = id
			steps--
			return wanted && steps > 0
		})
		if !wanted {
			return false
		}
	}
	slices.Sort(ids)
	for _, id := range ids {
		if id > walked && !yield(H(id), e.rows.find(id)) {
			return false
		}
	}
	return true
}
