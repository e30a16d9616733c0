package gocall

import (
	"errors"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
)

const at = "main.wo:7 main"

func checkRange[T Integer](t *testing.T, least int64, most uint64) {
	for bit := range 64 {
		for _, n := range []int64{1 << bit, 1<<bit - 1, -1 << bit, -1<<bit - 1} {
			fits := n >= least && big.NewInt(n).Cmp(new(big.Int).SetUint64(most)) <= 0
			var v T
			if trap := rt.Catch(func() { v = Int[T](n, at) }); assert.Equal(t, fits, trap == nil, "%T(%d)", v, n) && fits {
				assert.Equal(t, n, int64(v))
			}
		}
	}
}

func TestIntTrapsOutsideTheRangeOfItsType(t *testing.T) {
	checkRange[int8](t, math.MinInt8, math.MaxInt8)
	checkRange[int32](t, math.MinInt32, math.MaxInt32)
	checkRange[int](t, math.MinInt, math.MaxInt)
	checkRange[uint8](t, 0, math.MaxUint8)
	checkRange[uint32](t, 0, math.MaxUint32)
	checkRange[uint64](t, 0, math.MaxUint64)
}

func TestFromUint(t *testing.T) {
	assert.EqualValues(t, int64(math.MaxInt64), FromUint(uint64(math.MaxInt64), at))
	assert.Equal(t, rt.Bounds, rt.Catch(func() { FromUint(uint64(math.MaxInt64+1), at) }).Code)
}

func guarded(value any) func() {
	return func() {
		defer Guard(at)
		panic(value)
	}
}

func TestGuardTranslatesOnlyForeignPanics(t *testing.T) {
	assert.Equal(t, &rt.Trap{Code: rt.Go, Msg: "boom", At: at}, rt.Catch(guarded(errors.New("boom"))))
	assert.Equal(t, "[1]", rt.Catch(guarded([]int{1})).Msg)
	own := rt.Failure("own", "other.wo:1 f")
	assert.Same(t, own, rt.Catch(guarded(own)))
	assert.PanicsWithValue(t, rt.ErrCutOff, guarded(rt.ErrCutOff))
}

func TestFromMapKeepsEveryEntryInKeyOrder(t *testing.T) {
	m := FromMap(map[float64]string{2: "two", math.NaN(): "nan", -1: "minus"}, Same, Same)
	assert.Equal(t, []string{"nan", "minus", "two"}, m.Values().Items)
}
