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

// Order returns the [Window] of rows as stably sorted by compare. It sorts only
// the rows that can be in it.
func Order[T any](rows []T, skip, take int64, compare func(a, b *T) int) []T {
	before := func(i, j int) int {
		if order := compare(&rows[i], &rows[j]); order != 0 {
			return order
		}
		return i - j
	}
	wanted := min(clamp(skip, len(rows))+clamp(take, len(rows)), len(rows))
	positions := Window(least(len(rows), wanted, before), skip, take)
	sorted := make([]T, len(positions))
	for i, position := range positions {
		sorted[i] = rows[position]
	}
	return sorted
}

// least returns the first k of the positions below n in the given order. It keeps
// up to 2k candidates and halves them when full, so that most positions cost one
// comparison with the worst that is still in the running.
func least(n, k int, compare func(i, j int) int) []int {
	if k == 0 {
		return nil
	}
	kept := make([]int, 0, min(2*k, n))
	halved := false
	for i := range n {
		if len(kept) == cap(kept) {
			slices.SortFunc(kept, compare)
			kept, halved = kept[:k], true
		}
		if !halved || compare(i, kept[k-1]) < 0 {
			kept = append(kept, i)
		}
	}
	slices.SortFunc(kept, compare)
	return kept[:k]
}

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

// FloatKey gives all Floats that are one group key the same bits.
func FloatKey(x float64) float64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return math.NaN()
	}
	return x
}

// Tentatively returns what compute does, or the zero value if it traps.
func Tentatively[T any](compute func() T) (result T) {
	rt.Try(func() { result = compute() })
	return result
}
