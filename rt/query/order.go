// Package query holds the parts of running a query that need no table: sorting,
// windows, key order and aggregates.
package query

import (
	"cmp"
	"math"
	"slices"

	"wo/rt"
)

// All is the take of a query that has none.
const All = math.MaxInt64

// Window drops the first skip rows and keeps at most take of the others.
func Window[T any](rows []T, skip, take int64) []T {
	rows = rows[clamp(skip, len(rows)):]
	return rows[:clamp(take, len(rows))]
}

func clamp(n int64, limit int) int { return int(min(max(n, 0), int64(limit))) }

// Reach is how many rows a window needs to see, which is [All] at most.
func Reach(skip, take int64) int64 { return max(take, 0) + min(max(skip, 0), All-max(take, 0)) }

// Append is append for lists whose final length is unknown. It grows them in
// fewer steps, and so copies less.
func Append[T any](list []T, item T) []T {
	const least, short = 4, 64
	if len(list) == cap(list) {
		room := 2 * len(list)
		if len(list) < short {
			room = max(least, 4*len(list))
		}
		list = append(make([]T, 0, room), list...)
	}
	return append(list, item)
}

// Emptied returns a list with nothing in it, that reuses the room of list.
func Emptied[T any](list []T) []T { return list[:0] }

// OrNil returns the matches of a left join, or the one zero T if there are none.
func OrNil[T any](matches []T) []T {
	if len(matches) == 0 {
		return append(matches, *new(T))
	}
	return matches
}

// A Ranking finds a [Window] of the rows that it is given, as stably sorted. It
// keeps about twice the rows that can be in it, and halves them when full, so that
// most rows cost one comparison with the worst that is still in the running.
type Ranking[T any] struct {
	rows       []T
	next       T // for compare, which would move a local variable to the heap
	skip, take int64
	wanted     int
	halved     bool
	compare    func(a, b *T) int
}

// NewRanking returns a ranking without rows.
func NewRanking[T any](skip, take int64, compare func(a, b *T) int) *Ranking[T] {
	const most = math.MaxInt / 4
	return &Ranking[T]{skip: skip, take: take, wanted: clamp(Reach(skip, take), most), compare: compare}
}

// Admits reports whether row, coming next, is in the running.
func (r *Ranking[T]) Admits(row T) bool {
	r.next = row
	return r.wanted > 0 && (!r.halved || r.compare(&r.next, &r.rows[r.wanted-1]) < 0)
}

// Add takes in one row.
func (r *Ranking[T]) Add(row T) {
	const spare = 16
	if !r.Admits(row) {
		return
	}
	if r.rows = Append(r.rows, row); len(r.rows) > 2*r.wanted+spare {
		sortStably(r.rows, r.compare)
		r.rows, r.halved = r.rows[:r.wanted], true
	}
}

// Settled is for rows that come in the order of their leading keys, which are those
// that leading compares. It reports whether row, and so every later one, is too late.
func (r *Ranking[T]) Settled(row T, leading func(a, b *T) int) bool {
	r.next = row
	return len(r.rows) >= r.wanted && (r.wanted == 0 || leading(&r.next, &r.rows[r.wanted-1]) != 0)
}

// Rows returns the window.
func (r *Ranking[T]) Rows() []T {
	sortStably(r.rows, r.compare)
	return Window(r.rows, r.skip, r.take)
}

// Order is a [Ranking] of rows that are at hand, and that it may overwrite.
func Order[T any](rows []T, skip, take int64, compare func(a, b *T) int) []T {
	r := NewRanking(skip, take, compare)
	r.rows = rows[:0]
	for _, row := range rows {
		r.Add(row)
	}
	return r.Rows()
}

// sortStably is a merge sort. The library's stable sort works in place, and so
// takes several times as long.
func sortStably[T any](rows []T, compare func(a, b *T) int) {
	const few = 6 // are sorted in place, which spares them a copy
	if len(rows) > few {
		mergeSort(rows, slices.Clone(rows), compare)
		return
	}
	for next := 1; next < len(rows); next++ {
		for i := next; i > 0 && compare(&rows[i], &rows[i-1]) < 0; i-- {
			rows[i], rows[i-1] = rows[i-1], rows[i]
		}
	}
}

// mergeSort sorts rows, given a copy of them that it overwrites.
func mergeSort[T any](rows, copied []T, compare func(a, b *T) int) {
	half := len(rows) / 2
	if half > 1 {
		mergeSort(copied[:half], rows[:half], compare)
	}
	if len(rows)-half > 1 {
		mergeSort(copied[half:], rows[half:], compare)
	}
	left, right, next := 0, half, 0
	if compare(&copied[half], &copied[half-1]) < 0 {
		for ; left < half && right < len(copied); next++ {
			// No branch depends on the outcome, which nothing could predict.
			fromRight := int(rt.BoolToInt(compare(&copied[right], &copied[left]) < 0))
			rows[next] = copied[left+(right-left)*fromRight]
			left, right = left+1-fromRight, right+fromRight
		}
	}
	next += copy(rows[next:], copied[left:half])
	copy(rows[next:], copied[right:])
}

// CompareInts is [cmp.Compare] without branches.
func CompareInts[T ~int64](a, b T) int { return int(rt.BoolToInt(a > b) - rt.BoolToInt(a < b)) }

// CompareFloats is key order: NaN is last, and the two zeros are equal.
func CompareFloats(a, b float64) int { return int(rt.FloatCmp(a, b)) }

// CompareBools puts false first.
func CompareBools(a, b bool) int { return int(rt.BoolToInt(a) - rt.BoolToInt(b)) }

// CompareOptionals puts nil first.
func CompareOptionals[T any](a, b rt.Opt[T], compare func(a, b T) int) int {
	if a.OK && b.OK {
		return compare(a.Val, b.Val)
	}
	return CompareBools(a.OK, b.OK)
}

// Less is < in a where clause, which is false if either side is nil.
func Less[T cmp.Ordered](a, b rt.Opt[T]) bool { return a.OK && b.OK && a.Val < b.Val }

// AtMost is <= in a where clause.
func AtMost[T cmp.Ordered](a, b rt.Opt[T]) bool { return a.OK && b.OK && a.Val <= b.Val }

// Greater is > in a where clause.
func Greater[T cmp.Ordered](a, b rt.Opt[T]) bool { return Less(b, a) }

// AtLeast is >= in a where clause.
func AtLeast[T cmp.Ordered](a, b rt.Opt[T]) bool { return AtMost(b, a) }

// Tentatively returns what compute does, or the zero value and false if it traps.
func Tentatively[T any](compute func() T) (result T, ok bool) {
	rt.Try(func() { result, ok = compute(), true })
	return result, ok
}
