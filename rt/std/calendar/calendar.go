// Package calendar has the members of the standard module time that take a zone.
// They are apart so that other programs do not link the zones.
//
// Arithmetic is done on wall times: what a zone's clocks show, held as if in UTC.
package calendar

import (
	"io/fs"
	"time"
	_ "time/tzdata" // for systems that have no zones of their own

	"wo/rt"
	"wo/rt/std/memo"
	stdtime "wo/rt/std/time"
)

const (
	day     = 24 * time.Hour
	maxYear = 9999
)

var zones memo.Cache[*time.Location]

func loadZone(name string) (*time.Location, error) {
	switch {
	case name == "Local":
		return stdtime.LocalZone(), nil
	case !fs.ValidPath(name): // Go takes "" for UTC
		return nil, fs.ErrInvalid
	}
	return time.LoadLocation(name)
}

// IsZone is time.is_zone.
func IsZone(name string) bool {
	_, err := zones.Get(name, loadZone)
	return err == nil
}

// Zone returns the zone of this name, or traps.
func Zone(name string, at rt.Site) *time.Location {
	zone, err := zones.Get(name, loadZone)
	if err != nil {
		panic(rt.BadValue(at, `unknown time zone %.60q; write a name such as "Europe/Paris"`, name))
	}
	return zone
}

// Instant returns when the clocks of zone show wall. If they show it twice, that
// is the first time, and if they skip it, the time is later by as much as they
// skip. [time.Date] promises neither.
func Instant(wall time.Time, zone *time.Location) time.Time {
	before, after := offset(wall.Add(-day), zone), offset(wall.Add(day), zone)
	if offset(wall.Add(-before), zone) != before && offset(wall.Add(-after), zone) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

func offset(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

func wallAt(ms int64, zone *time.Location, at rt.Site) time.Time {
	t := time.UnixMilli(ms).UTC()
	return inRange(t.Add(offset(t, zone)), at)
}

func inRange(wall time.Time, at rt.Site) time.Time {
	if year := wall.Year(); year < 0 || year > maxYear {
		panic(outOfRange(at))
	}
	return wall
}

func outOfRange(at rt.Site) *rt.Trap {
	return rt.BadValue(at, "the date is outside the years 0 to %d", maxYear)
}

func midnight(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// Parts is time.parts.
func Parts(ms int64, zone string, at rt.Site) *rt.TimeParts {
	return stdtime.Parts(time.UnixMilli(ms).In(Zone(zone, at)))
}

// Date is time.date.
func Date(year, month, day, hour, minute, second int64, zone string, at rt.Site) int64 {
	wall := time.Date(int(year), time.Month(month), int(day), int(hour), int(minute), int(second), 0, time.UTC)
	given := rt.TimeParts{Year: year, Month: month, Day: day, Hour: hour, Minute: minute, Second: second, Dow: int64(wall.Weekday())}
	if *stdtime.Parts(wall) != given {
		panic(rt.BadValue(at, "there is no date %04d-%02d-%02d %02d:%02d:%02d", year, month, day, hour, minute, second))
	}
	return Instant(inRange(wall, at), Zone(zone, at)).UnixMilli()
}

// Add is time.add.
func Add(ms, years, months, days int64, zoneName string, at rt.Site) int64 {
	const most = 366 * (maxYear + 1) // so that nothing overflows
	if min(years, months, days) < -most || max(years, months, days) > most {
		panic(outOfRange(at))
	}
	zone := Zone(zoneName, at)
	wall := wallAt(ms, zone, at)
	year, month, date := wall.Date()
	monthEnd := midnight(year+int(years), month+time.Month(months)+1, 0)
	moved := midnight(monthEnd.Year(), monthEnd.Month(), min(date, monthEnd.Day())+int(days)).Add(wall.Sub(midnight(wall.Date())))
	if moved.Equal(wall) {
		return ms // which may be the second time that the clocks show it
	}
	return Instant(inRange(moved, at), zone).UnixMilli()
}

// StartOf is time.start_of.
func StartOf(ms int64, unit, zoneName string, at rt.Site) int64 {
	zone := Zone(zoneName, at)
	wall := wallAt(ms, zone, at)
	year, month, date := wall.Date()
	switch unit {
	case "day":
	case "week":
		date -= int(wall.Weekday()+6) % 7
	case "month":
		date = 1
	case "year":
		month, date = time.January, 1
	default:
		panic(rt.BadValue(at, `the unit must be "day", "week", "month" or "year", not %.40q`, unit))
	}
	return Instant(midnight(year, month, date), zone).UnixMilli()
}

// DaysBetween is time.days_between.
func DaysBetween(from, to int64, zoneName string, at rt.Site) int64 {
	zone := Zone(zoneName, at)
	seconds := midnight(wallAt(to, zone, at).Date()).Unix() - midnight(wallAt(from, zone, at).Date()).Unix()
	return seconds / int64(day/time.Second)
}
