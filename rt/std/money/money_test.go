package money

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

func TestParseNeverGuessesOrRounds(t *testing.T) {
	for text, units := range map[string]int64{
		"19.99": 1999, " -0.5 ": -50, "+.05": 5, "7": 700, "(7)": -700, "1,234.5": 123450, "1\u202f234": 123400, "12,34,567": 123456700, "−1'000.00": -100000,
	} {
		assert.Equal(t, rt.Some(units), Parse(text, 2, ".", at), text)
	}
	for _, text := range []string{"", "-", ".", "1,5", "0,123", "1.230", "1.234,50", "1,234 567", "1e3", "$5", "--1", "(-1)", "()", "-+1", "1_0", "1.-5", "92233720368547758.08"} {
		assert.Zero(t, Parse(text, 2, ".", at), text)
	}
}

func TestParseUndoesFormat(t *testing.T) {
	assert.Equal(t, "-1.234.567,05", Format(-123456705, 2, ",", ".", at))
	assert.Equal(t, "0.005", Format(5, 3, ".", ",", at))
	for _, units := range []int64{0, -1, 99999, math.MinInt64, math.MaxInt64} {
		for decimals := range int64(maxDecimals + 1) {
			assert.Equal(t, rt.Some(units), Parse(Format(units, decimals, ",", ".", at), decimals, ",", at))
		}
	}
	rttest.Traps(t, rt.Bounds, "decimals must be 0 to 18, not -1", func() { Format(1, -1, ".", "", at) })
}
