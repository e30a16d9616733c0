// Package time is the standard module time, but for now and after, which are in rt,
// and the members that take a zone, which are in calendar.
package time

import (
	"os"
	"strings"
	"sync"
	"time"

	"wo/rt"
)

var origin = time.Now()

// Ticks is time.ticks.
func Ticks() int64 { return time.Since(origin).Microseconds() + 1 }

// Sleep is time.sleep.
func Sleep(t *rt.Task, ms int64, at rt.Site) {
	if ms <= 0 {
		return
	}
	t.Reached(at)
	t.Wait(func() {
		timer := time.NewTimer(rt.Millis(ms))
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-t.Stopping():
		}
	})
}

// ISO is time.iso.
func ISO(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }

// ISOMillis is time.iso_ms.
func ISOMillis(ms int64) string {
	t := time.UnixMilli(ms).UTC()
	text := t.AppendFormat(make([]byte, 0, 40), time.RFC3339) // which is several times as quick as any other layout
	n := t.Nanosecond() / 1e6
	return string(append(text[:len(text)-len("Z")], '.', '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10), 'Z'))
}

// ParseISO is time.parse_iso. RFC 3339 allows small letters, and a space for the T.
func ParseISO(text string) rt.Opt[int64] {
	t, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1))
	if err != nil {
		return rt.Opt[int64]{}
	}
	return rt.Some(t.UnixMilli())
}

// Local is time.local.
func Local(ms int64) *rt.TimeParts { return Parts(time.UnixMilli(ms).In(LocalZone())) }

// Parts splits t in its own zone.
func Parts(t time.Time) *rt.TimeParts {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return &rt.TimeParts{
		Year: int64(year), Month: int64(month), Day: int64(day),
		Hour: int64(hour), Minute: int64(minute), Second: int64(second),
		Dow: int64(t.Weekday()),
	}
}

// LocalZone returns the system's zone, or that of TZ.
var LocalZone = sync.OnceValue(func() *time.Location {
	// Go falls back on UTC when TZ names no zone file, but TZ may be a POSIX rule.
	if time.Local.String() == "UTC" {
		return zoneOfRule(os.Getenv("TZ"))
	}
	return time.Local
})

// zoneOfRule returns the zone of a POSIX rule such as JST-9, or UTC if it is
// none. Go reads these only at the end of a zone file, so it is given one: the
// smallest that RFC 8536 allows, with UTC as its only type.
func zoneOfRule(rule string) *time.Location {
	header := "TZif2" + strings.Repeat("\x00", 15+4*4) + "\x00\x00\x00\x01" + "\x00\x00\x00\x04"
	block := header + "\x00\x00\x00\x00\x00\x00" + "UTC\x00"
	zone, err := time.LoadLocationFromTZData(rule, []byte(block+block+"\n"+rule+"\n"))
	if err != nil {
		return time.UTC
	}
	return zone
}
