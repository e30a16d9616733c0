package query

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wo/rt"
)

func TestOrderIsAWindowOfAStableSort(t *testing.T) {
	type row struct{ key, position int }
	rapid.Check(t, func(t *rapid.T) {
		var rows []row
		for i, key := range rapid.SliceOfN(rapid.IntRange(0, 9), 0, 200).Draw(t, "keys") {
			rows = append(rows, row{key, i})
		}
		count := rapid.OneOf(rapid.Int64Range(-2, 20), rapid.Just[int64](All))
		skip, take := count.Draw(t, "skip"), count.Draw(t, "take")

		sorted := slices.Clone(rows)
		slices.SortStableFunc(sorted, func(a, b row) int { return cmp.Compare(a.key, b.key) })
		want := []row{}
		for i, r := range sorted {
			if int64(i) >= skip && int64(len(want)) < take {
				want = append(want, r)
			}
		}
		got := Order(rows, skip, take, func(a, b *row) int { return cmp.Compare(a.key, b.key) })
		require.Equal(t, want, append([]row{}, got...))
	})
}

func TestIntMeanIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Int64(), 1, 20).Draw(t, "values")
		var mean IntMean
		sum := new(big.Int)
		for _, v := range values {
			mean.Add(v)
			sum.Add(sum, big.NewInt(v))
		}
		require.Equal(t, rt.Some(sum.Quo(sum, big.NewInt(int64(len(values)))).Int64()), mean.Result())
	})
}

func TestExtremesUseKeyOrder(t *testing.T) {
	var least Min[float64]
	var greatest Max[float64]
	assert.False(t, least.Result().OK)
	for _, x := range []float64{math.NaN(), math.Copysign(0, -1), 0, math.Inf(1)} {
		least.Add(x)
		greatest.Add(x)
	}
	assert.True(t, math.Signbit(least.Result().Val), "the first of equals wins")
	assert.True(t, math.IsNaN(greatest.Result().Val))
}
