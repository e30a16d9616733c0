package rt

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestShortFractionsAreWhatStrconvFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := float64(rapid.Int64Range(-1e16, 1e16).Draw(t, "digits")) / math.Pow10(rapid.IntRange(1, 6).Draw(t, "decimals"))
		for _, x := range []float64{x, math.Nextafter(x, math.Inf(1))} {
			if x != math.Trunc(x) {
				require.Equal(t, strconv.FormatFloat(x, 'f', -1, 64), string(appendFraction(nil, x)))
			}
		}
	})
}
