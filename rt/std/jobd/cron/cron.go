// Package cron finds the due times of a schedule. It is apart so that only programs
// with schedules link the parser and the zones.
//
// The library is asked only about wall times, held as if in UTC. In a zone its Next
// gives a repeated time twice, and a skipped one must mean what it does in time.date.
package cron

import (
	"errors"
	"strings"
	"time"

	"github.com/netresearch/go-cron"

	"wo/rt"
	"wo/rt/std/calendar"
	"wo/rt/std/memo"
)

const day = 24 * time.Hour

var patterns memo.Cache[cron.Schedule]

func parse(pattern string) (cron.Schedule, error) {
	switch pattern = strings.TrimSpace(pattern); {
	case strings.Contains(pattern, "="):
		return nil, errors.New("the zone is an argument of its own")
	case strings.HasPrefix(pattern, "@every"):
		return nil, errors.New("it must name times, as */5 * * * * does")
	}
	const fields = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow
	return cron.MustNewParser(fields | cron.Descriptor | cron.Extended | cron.DowOrDom).Parse(pattern)
}

// Next is jobd.next_due: the first due time of pattern that is later than ms.
func Next(pattern, zoneName string, ms int64, at rt.Site) int64 {
	schedule, err := patterns.Get(pattern, parse)
	if err != nil {
		panic(rt.BadValue(at, "%.60q is no schedule: %v", pattern, err))
	}
	zone := calendar.Zone(zoneName, at)
	after := time.UnixMilli(ms).In(zone)
	first := schedule.Next(wallOf(after))
	switch {
	case first.IsZero():
		panic(rt.BadValue(at, "the schedule %.60q is never due", pattern))
	case namesEveryHour(schedule, first):
		return nextShown(schedule, after).UnixMilli()
	}
	return nextOnce(schedule, after).UnixMilli()
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

func wallOf(t time.Time) time.Time { return t.UTC().Add(offsetAt(t)) }

// namesEveryHour reports whether schedule is due in each hour of the day on which due is.
func namesEveryHour(schedule cron.Schedule, due time.Time) bool {
	midnight := due.Truncate(day)
	for hour := midnight; hour.Sub(midnight) < day; hour = hour.Add(time.Hour) {
		if !schedule.Next(hour.Add(-time.Second)).Truncate(time.Hour).Equal(hour) {
			return false
		}
	}
	return true
}

// nextShown returns when the clocks next show a time of schedule, so that an hourly
// one keeps its pace through a change.
func nextShown(schedule cron.Schedule, after time.Time) time.Time {
	for period := after; ; {
		offset := offsetAt(period)
		due := schedule.Next(after.UTC().Add(offset)).Add(-offset)
		_, end := period.ZoneBounds()
		if end.IsZero() || due.Before(end) {
			return due
		}
		period, after = end, end.Add(-time.Second)
	}
}

// nextOnce gives each wall time of schedule one instant, as [calendar.Instant] does,
// and returns the earliest that is still to come. A skipped time moves past others,
// so the search starts before a recent change, and goes on to a time that is shown.
func nextOnce(schedule cron.Schedule, after time.Time) (earliest time.Time) {
	zone := after.Location()
	wall := after.UTC().Add(min(offsetAt(after), offsetAt(after.Add(-day))))
	for wall = schedule.Next(wall); !wall.IsZero(); wall = schedule.Next(wall) {
		due := calendar.Instant(wall, zone)
		if !due.After(after) {
			continue
		}
		if earliest.IsZero() || due.Before(earliest) {
			earliest = due
		}
		if wallOf(due.In(zone)).Equal(wall) {
			break
		}
	}
	return earliest
}
