package calendar

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
	"wo/rt/std/time"
)

const (
	at    = rttest.At
	paris = "Europe/Paris"
)

func instant(text string) int64 { return time.ParseISO(text).Must(at) }

func TestArithmeticFollowsTheClocks(t *testing.T) {
	secondTime := instant("2024-10-27T02:30:00+01:00")
	for want, got := range map[string]int64{
		"2024-03-31T03:30:00+02:00": Date(2024, 3, 31, 2, 30, 0, paris, at),
		"2024-10-27T02:30:00+02:00": Date(2024, 10, 27, 2, 30, 0, paris, at),
		"2024-03-10T03:30:00-04:00": Date(2024, 3, 10, 2, 30, 0, "America/New_York", at),
		"2011-12-31T12:00:00+14:00": Date(2011, 12, 30, 12, 0, 0, "Pacific/Apia", at),
		"2024-03-31T09:00:00+02:00": Add(instant("2024-03-30T09:00:00+01:00"), 0, 0, 1, paris, at),
		"2024-02-29T00:30:00+01:00": Add(instant("2024-01-31T00:30:00+01:00"), 0, 1, 0, paris, at),
		"2023-02-28T00:00:00.123Z":  Add(instant("2024-02-29T00:00:00.123Z"), -1, 0, 0, "UTC", at),
		"2024-10-27T02:30:00+01:00": Add(secondTime, 0, 0, 0, paris, at),
		"2024-10-21T00:00:00+02:00": StartOf(secondTime, "week", paris, at),
		"2024-01-01T00:00:00+01:00": StartOf(secondTime, "year", paris, at),
		"2018-11-04T01:00:00-02:00": StartOf(instant("2018-11-04T15:00:00Z"), "day", "America/Sao_Paulo", at),
	} {
		assert.Equal(t, time.ISOMillis(instant(want)), time.ISOMillis(got), want)
	}
	assert.EqualValues(t, 2, DaysBetween(instant("2024-03-30T23:59:00+01:00"), instant("2024-04-01T00:00:00+02:00"), paris, at))
}

func TestPatterns(t *testing.T) {
	ms := instant("2024-07-04T15:06:09.020+02:00")
	for pattern, text := range map[string]string{
		"%FT%T.%L%:z":                           "2024-07-04T15:06:09.020+02:00",
		"%A %-d %B %y, %-I:%M:%S %p %L %z":      "Thursday 4 July 24, 3:06:09 PM 020 +0200",
		"Jan 2006 (100%%F) %a %b %Y%d %H%M%S%L": "Jan 2006 (100%F) Thu Jul 202404 150609020",
	} {
		assert.Equal(t, text, Format(ms, pattern, paris, at))
		assert.Equal(t, rt.Some(ms), Parse(text, pattern, paris, at), pattern)
	}
	assert.Equal(t, rt.Some(instant("2024-02-01T00:00:00+01:00")), Parse(" 1 feb 2024 ", "%d %b %Y", paris, at))
	for text, pattern := range map[string]string{"2023-02-29": "%F", "1/2/24": "%d/%m/%Y", "Mon 2024-07-04": "%a %F", "2024-07-04x": "%F", "2024 24": "%Y %H"} {
		assert.Zero(t, Parse(text, pattern, paris, at), text)
	}
}

func TestMistakesTrap(t *testing.T) {
	for _, name := range []string{"", ".", "Europe", "Mars/Base", "../zoneinfo/UTC", "Europe//Paris"} {
		assert.False(t, IsZone(name), name)
	}
	for msg, mistake := range map[string]func(){
		`unknown time zone "Paris"; write a name such as "Europe/Paris"`:               func() { Parts(0, "Paris", at) },
		"there is no date 2023-02-29 00:00:00":                                         func() { Date(2023, 2, 29, 0, 0, 0, paris, at) },
		"the date is outside the years 0 to 9999":                                      func() { Add(0, 0, 0, math.MinInt64, paris, at) },
		`the time pattern has the unknown directive "%"; write %% for a percent sign`:  func() { Format(0, "%Y%", paris, at) },
		`the time pattern "2006-01-02" has no directive; write one such as "%Y-%m-%d"`: func() { Format(0, "2006-01-02", paris, at) },
		`the time pattern "%H:%M" has no year`:                                         func() { Parse("", "%H:%M", paris, at) },
	} {
		rttest.Traps(t, rt.Bounds, msg, mistake)
	}
}
