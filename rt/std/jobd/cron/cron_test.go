package cron

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/std/calendar"
)

func TestDueTimes(t *testing.T) {
	const layout = "2006-01-02T15:04:05Z07:00"
	for _, c := range []struct{ pattern, zone, from, want string }{
		// Paris skips from 02:00 to 03:00 on 31 March, and repeats 02:00 to 03:00 on 27 October.
		{"30 2 * * *", "Europe/Paris", "2024-03-30T00:00:00Z", "30T02:30+01:00 31T03:30+02:00 01T02:30+02:00"},
		{"30 2 * * *", "Europe/Paris", "2024-03-31T03:10:00+02:00", "31T03:30+02:00"},
		{"0 2 * * *", "Europe/Paris", "2024-03-30T12:00:00Z", "31T03:00+02:00 01T02:00+02:00"},
		{"15,45 2,3 * * *", "Europe/Paris", "2024-03-30T12:00:00Z", "31T03:15+02:00 31T03:45+02:00 01T02:15+02:00"},
		{"30 2 * * *", "Europe/Paris", "2024-10-26T12:00:00Z", "27T02:30+02:00 28T02:30+01:00"},
		{"30 2 * * *", "Europe/Paris", "2024-10-27T02:10:00+01:00", "28T02:30+01:00"},
		{"@hourly", "Europe/Paris", "2024-10-27T01:30:00+02:00", "27T02:00+02:00 27T02:00+01:00 27T03:00+01:00"},
		{"*/30 * * * *", "Europe/Paris", "2024-03-31T01:00:00+01:00", "31T01:30+01:00 31T03:00+02:00 31T03:30+02:00"},
		{"0 * 1 7 *", "Europe/Paris", "2024-01-01T00:00:00Z", "01T00:00+02:00 01T01:00+02:00"},
		// Santiago skips midnight, and Lord Howe half an hour.
		{"@daily", "America/Santiago", "2024-09-07T12:00:00Z", "08T01:00-03:00 09T00:00-03:00"},
		{"10,35 2 * * *", "Australia/Lord_Howe", "2024-10-05T00:00:00Z", "06T02:35+11:00 06T02:40+11:00 07T02:10+11:00"},
		// A day of the month and a day of the week are alternatives.
		{" 0 0 13 * FRI\n", "UTC", "2024-02-01T00:00:00Z", "02T00:00Z 09T00:00Z 13T00:00Z"},
		{"0 0 * * 7", "UTC", "2024-02-01T00:00:00Z", "04T00:00Z 11T00:00Z"},
		{"0 0 L * *", "UTC", "2024-02-01T00:00:00Z", "29T00:00Z 31T00:00Z"},
	} {
		from, err := time.Parse(layout, c.from)
		require.NoError(t, err)
		var got []string
		for ms := from.UnixMilli(); len(got) < len(strings.Fields(c.want)); {
			ms = Next(c.pattern, c.zone, ms, "")
			got = append(got, time.UnixMilli(ms).In(calendar.Zone(c.zone, "")).Format("02T15:04Z07:00"))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), "%+v", c)
	}
	assert.Equal(t, int64(10_000), Next("*/10 * * * * *", "UTC", 1, ""))
}

func TestBadPatternsTrap(t *testing.T) {
	for _, pattern := range []string{
		"", "* * *", "61 * * * *", "*/0 * * * *", "0 0 30 2 *", "TZ=UTC * * * * *", "@every 1s", "@often", ", * * * *", "0 0 * * 1#9",
	} {
		assert.NotNil(t, rt.Catch(func() { Next(pattern, "UTC", 0, "") }), "%q", pattern)
	}
}
