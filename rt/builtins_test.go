package rt_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wo/rt"
	"wo/rt/rttest"
)

func TestArithmetic(t *testing.T) {
	assert.Equal(t, []int64{-3, -1, math.MinInt64, -1}, []int64{
		rt.Div(-7, 2, at), rt.Rem(-7, 2, at), rt.Shl(3, 63, at), rt.Shr(-8, 63, at),
	})
	for _, divide := range []func(a, b int64, at rt.Site) int64{rt.Div, rt.Rem} {
		rttest.Traps(t, rt.Div0, "division by zero", func() { divide(1, 0, at) })
		rttest.Traps(t, rt.Div0, "INT64_MIN / -1 overflows", func() { divide(math.MinInt64, -1, at) })
	}
	rttest.Traps(t, rt.Shift, "shift count out of range 0..63", func() { rt.Shl(1, 64, at) })
	rttest.Traps(t, rt.Shift, "shift count out of range 0..63", func() { rt.Shr(1, -1, at) })
}

func TestText(t *testing.T) {
	for i, c := range [][2]string{
		{rt.Substr("planet", -2, 3), "pla"},
		{rt.Substr("planet", 4, math.MaxInt64), "et"},
		{rt.Substr("planet", 1, -1), ""},
		{rt.Substr("planet", math.MaxInt64, math.MaxInt64), ""},
		{rt.CharOf(256 + 233), "\xe9"},
		{rt.Trim(" \t\r\n\va\u00a0\f \n"), "\va\u00a0\f"},
		{rt.ToLower("@AZ[`az{É\xff"), "@az[`az{é\xff"},
		{rt.ToLower("\xc3Ж\ufffd\xe2\x82Ⱥ"), "\xc3ж\ufffd\xe2\x82ⱥ"},
		{rt.ToUpper("@AZ[`az{é\xff"), "@AZ[`AZ{É\xff"},
		{rt.Replace("aaa", "aa", "b"), "ba"},
		{rt.Replace("abc", "", "-"), "abc"},
		{rt.Join(rt.Split("x,,y,", ",", at), "|"), "x||y|"},
		{rt.Join(rt.SplitWS(" a\tb\vc\r\nd"), "|"), "a|b\vc|d"},
		{rt.HexEncode("\x00\xab"), "00ab"},
		{rt.Base64Encode("\xfb\xff"), "+/8="},
	} {
		assert.Equal(t, c[1], c[0], "case %d", i)
	}
	assert.Equal(t, []string{""}, rt.Split("", ",", at).Items)
	assert.Empty(t, rt.SplitWS(" \n").Items)
	rttest.Traps(t, rt.Bounds, "`split` needs a non-empty separator", func() { rt.Split("a", "", at) })
	rttest.Traps(t, rt.Bounds, "byte index out of range", func() { rt.ByteAt("a", 1, at) })
	rttest.Traps(t, rt.Bounds, "bytes index out of range", func() { rt.BytesAt("a", -1, at) })
}

func TestParseInt(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, " -18\r\n": -18, "+007": 7,
		"-9223372036854775808": math.MinInt64, strings.Repeat("0", 50) + "1": 1,
	} {
		assert.Equal(t, rt.Some(want), rt.ParseInt(text), text)
	}
	for _, text := range []string{"", "-", "- 4", "v2", "+-1", "\v1", "9223372036854775808", "64kb", "2.0", "1_000", "1,000", "1 0", "1e3", "0x1F", "٣"} {
		assert.Zero(t, rt.ParseInt(text), text)
	}
}

func TestBase64Decode(t *testing.T) {
	for text, want := range map[string]string{"": "", "+/8=": "\xfb\xff", "YR==": "a"} {
		assert.Equal(t, rt.Some(want), rt.Base64Decode(text), text)
	}
	for _, text := range []string{"YQ", "YQ=", "YWJj\r\n\r\n", "-_8=", "YQ==YQ==", "Y===", "YQ=a", "YW j"} {
		assert.Zero(t, rt.Base64Decode(text), text)
	}
}

func TestFloatToText(t *testing.T) {
	for want, x := range map[string]float64{
		"nan": -math.NaN(), "inf": math.Inf(1), "-inf": math.Inf(-1), "2.5e-07": 2.5e-7, "1e+21": 1e21,
		"0.0": 0, "-0.0": negativeZero, "300000000.0": 3e8, "123456789012345667584.0": 1.2345678901234567e20,
		"-9223372036854775808.0": -1 << 63, "0.000001": 1e-6, "-4.75": -4.75,
	} {
		assert.Equal(t, want, rt.FloatToText(x))
	}
	assert.Equal(t, "2", rt.FloatFixed(2.5, -1))
	assert.Equal(t, "0.50000000000000000000", rt.FloatFixed(0.5, 99))
	assert.Equal(t, "-inf", rt.FloatFixed(math.Inf(-1), 2))
}

func TestParseFloat(t *testing.T) {
	zeros := strings.Repeat("0", 200_000)
	for i, c := range []struct {
		text string
		want float64
	}{
		{" \n7.\r\n", 7}, {"+.5", 0.5}, {"1.5E-3", 0.0015}, {"-InFinity", math.Inf(-1)}, {"-1e-999", negativeZero},
		{"-25" + zeros + "e-200001", -2.5},
		{"0." + zeros + "25E+200001", 2.5},
		{"9007199254740993" + zeros + "1e-200001", 9007199254740994},
		{"-" + zeros, negativeZero},
	} {
		got := rt.ParseFloat(c.text)
		assert.True(t, got.OK && sameBits(c.want, got.Val), "case %d gives %v", i, got)
	}
	assert.True(t, math.IsNaN(rt.ParseFloat("nan").Val))
	for i, text := range []string{"", "1 2", "2.5m", "2,5", "1_0", "0x1p4", ".", "1e", "infin", "1e999", zeros + "1e99999999999999999999", zeros + "m"} {
		assert.Zero(t, rt.ParseFloat(text), "case %d", i)
	}
}

func TestFloatOrderAndTruncation(t *testing.T) {
	ascending := []float64{math.Inf(-1), -1, 0, math.Inf(1), math.NaN()}
	for i, a := range ascending {
		for j, b := range ascending {
			assert.EqualValues(t, max(-1, min(i-j, 1)), rt.FloatCmp(a, b), "%v and %v", a, b)
		}
	}
	assert.Zero(t, rt.FloatCmp(negativeZero, 0))
	assert.EqualValues(t, -2, rt.Trunc(-2.9, at))
	for _, x := range []float64{math.NaN(), 1 << 63, -1 << 63} {
		rttest.Traps(t, rt.Bounds, "trunc: float has no integer value", func() { rt.Trunc(x, at) })
	}
}

func TestAppenderNeverChangesEarlierText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var appender rt.Appender
		got, want := []string{""}, []string{""}
		for _, part := range rapid.SliceOf(rapid.StringN(0, 20, -1)).Draw(t, "parts") {
			i := len(got) - 1 - rapid.IntRange(0, len(got)-1).Draw(t, "age")
			start, n := rapid.Int64Range(0, 3).Draw(t, "start"), rapid.SampledFrom([]int64{1 << 20, 4}).Draw(t, "n")
			if s, again := rt.Substr(got[i], start, n), rt.Substr(got[i], 0, 3); rapid.Bool().Draw(t, "at once") {
				got = append(got, appender.Append(s, part, again))
			} else {
				appender.After(s).Int(-1) // as if a trap came next
				got = append(got, appender.After(s).Text(part).Text(again).Done())
			}
			want = append(want, rt.Substr(want[i], start, n)+part+rt.Substr(want[i], 0, 3))
		}
		require.Equal(t, want, got)
	})
}

func TestAppenderIsAmortised(t *testing.T) {
	allocations := testing.AllocsPerRun(1, func() {
		var appender rt.Appender
		s := ""
		for range 100_000 {
			s = appender.Append(s, "ab")
		}
	})
	assert.Less(t, allocations, 20.0)
}
