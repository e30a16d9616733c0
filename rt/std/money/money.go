// Package money is the standard module money. Amounts are whole minor units,
// and never pass through a float.
package money

import (
	"strconv"
	"strings"

	"wo/rt"
)

const (
	maxDecimals = 18
	// groupMarks can stand between thousands. Spreadsheets use spaces that do not break.
	groupMarks = ".,'’ \u00a0\u202f"
)

func checkStyle(decimals int64, point string, at rt.Site) {
	if decimals < 0 || decimals > maxDecimals {
		panic(rt.BadValue(at, "decimals must be 0 to %d, not %d", maxDecimals, decimals))
	}
	if point != "." && point != "," {
		panic(rt.BadValue(at, `the decimal point must be "." or ",", not %.40q`, point))
	}
}

// Format is money.format.
func Format(units, decimals int64, point, group string, at rt.Site) string {
	checkStyle(decimals, point, at)
	if group == point {
		panic(rt.BadValue(at, "%q cannot be both the decimal point and the mark between thousands", point))
	}
	var out strings.Builder
	digits, negative := strings.CutPrefix(strconv.FormatInt(units, 10), "-")
	if negative {
		out.WriteByte('-')
	}
	digits = strings.Repeat("0", max(0, int(decimals)+1-len(digits))) + digits
	whole := len(digits) - int(decimals)
	for i := range len(digits) {
		if i == whole {
			out.WriteString(point)
		} else if 0 < i && i < whole && (whole-i)%3 == 0 {
			out.WriteString(group)
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}

// Parse is money.parse.
func Parse(text string, decimals int64, point string, at rt.Site) rt.Opt[int64] {
	checkStyle(decimals, point, at)
	sign, text := cutSign(strings.TrimSpace(text))
	whole, fraction, _ := strings.Cut(text, point)
	whole, ok := ungroup(whole)
	digits := whole + fraction
	if !ok || digits == "" || strings.Trim(digits, "0123456789") != "" || len(fraction) > int(decimals) {
		return rt.Opt[int64]{}
	}
	units, err := strconv.ParseInt(sign+digits+strings.Repeat("0", int(decimals)-len(fraction)), 10, 64)
	if err != nil {
		return rt.Opt[int64]{}
	}
	return rt.Some(units)
}

func cutSign(text string) (sign, rest string) {
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") { // as accountants write it
		return "-", text[1 : len(text)-1]
	}
	for _, minus := range []string{"-", "\u2212"} {
		if rest, found := strings.CutPrefix(text, minus); found {
			return "-", rest
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

// ungroup removes the marks between thousands. They must be where thousands
// are, or India's lakhs, so that a decimal point of the wrong kind is refused.
func ungroup(whole string) (digits string, ok bool) {
	for _, mark := range whole {
		if !strings.ContainsRune(groupMarks, mark) {
			continue
		}
		groups := strings.Split(whole, string(mark))
		first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
		size := 3
		if len(middle) > 0 && len(middle[0]) == 2 {
			size = 2
		}
		ok = first != "" && first[0] != '0' && len(first) <= size && len(last) == 3
		for _, group := range middle {
			ok = ok && len(group) == size
		}
		return strings.Join(groups, ""), ok
	}
	return whole, true
}
