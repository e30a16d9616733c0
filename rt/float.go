package rt

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Float is float.
func Float(n int64) float64 { return float64(n) }

// Trunc is trunc.
func Trunc(x float64, at Site) int64 {
	if !(-1<<63 < x && x < 1<<63) {
		panic(&Trap{Code: Bounds, Msg: "trunc: float has no integer value", At: at})
	}
	return int64(x)
}

// FloatCmp is float_cmp, for which NaN is greater than everything else.
func FloatCmp(a, b float64) int64 {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return BoolToInt(a != a) - BoolToInt(b != b)
}

// FloatToText is float_to_text.
func FloatToText(x float64) string { return string(AppendFloat(make([]byte, 0, 32), x)) }

// AppendFloat appends the text of x to dst.
func AppendFloat(dst []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case x != x:
		return append(dst, "nan"...)
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case x != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	case x != math.Trunc(x):
		return appendFraction(dst, x)
	case x != 0 && size < 1<<63:
		return append(strconv.AppendInt(dst, int64(x), 10), ".0"...)
	}
	return strconv.AppendFloat(dst, x, 'f', 1, 64)
}

// appendFraction appends a number that is not whole. Prices and measurements have
// few decimals, and a decimal of up to 15 digits that reads back as x is the
// shortest that does, so those need no search.
func appendFraction(dst []byte, x float64) []byte {
	const scale = 10000
	size := math.Abs(x)
	scaled := int64(min(size, 1e10)*scale + 0.5)
	if float64(scaled)/scale != size {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	if x < 0 {
		dst = append(dst, '-')
	}
	dst = append(strconv.AppendInt(dst, scaled/scale, 10), '.')
	for rest := scaled % scale; rest > 0; rest = rest * 10 % scale {
		dst = append(dst, '0'+byte(rest*10/scale))
	}
	return dst
}

// FloatFixed is float_fixed.
func FloatFixed(x float64, digits int64) string {
	if x != x || math.IsInf(x, 0) {
		return FloatToText(x)
	}
	return strconv.FormatFloat(x, 'f', int(min(max(digits, 0), 20)), 64)
}

// ParseFloat is parse_float.
func ParseFloat(s string) Opt[float64] {
	s = Trim(s)
	for i := range len(s) {
		if s[i] == '_' || s[i] == 'x' || s[i] == 'X' { // Go's own notations
			return Opt[float64]{}
		}
	}
	x, err := strconv.ParseFloat(s, 64)
	if len(s) > strconvDigits && !errors.Is(err, strconv.ErrSyntax) {
		x, err = strconv.ParseFloat(normalizeDecimal(s), 64)
	}
	if err != nil {
		return Opt[float64]{}
	}
	return Some(x)
}

// strconvDigits is how many digits strconv keeps. It can misplace the point of
// a number with more than that before the point, or with a far longer exponent.
const strconvDigits = 800

// normalizeDecimal rewrites a valid decimal number so that its first
// significant digit directly follows the point.
func normalizeDecimal(s string) string {
	unsigned := strings.TrimLeft(s, "+-")
	mantissa, exponent, _ := strings.Cut(ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	power, _ := strconv.ParseInt(exponent, 10, 48) // 0 if absent, and the limit if beyond it
	return s[:len(s)-len(unsigned)] + "0." + digits + "e" + IntToText(power+int64(len(digits)-len(fraction)))
}

// Sqrt is math.sqrt.
func Sqrt(x float64) float64 { return math.Sqrt(x) }

// Floor is math.floor.
func Floor(x float64) float64 { return math.Floor(x) }

// Ceil is math.ceil.
func Ceil(x float64) float64 { return math.Ceil(x) }

// Round is math.round.
func Round(x float64) float64 { return math.Round(x) }

// Abs is math.abs.
func Abs(x float64) float64 { return math.Abs(x) }

// Exp is math.exp.
func Exp(x float64) float64 { return math.Exp(x) }

// Log is math.log.
func Log(x float64) float64 { return math.Log(x) }

// Sin is math.sin.
func Sin(x float64) float64 { return math.Sin(x) }

// Cos is math.cos.
func Cos(x float64) float64 { return math.Cos(x) }

// Pow is math.pow.
func Pow(x, y float64) float64 { return math.Pow(x, y) }
