package time

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"wo/rt"
	"wo/rt/rttest"
)

func TestISO(t *testing.T) {
	assert.Equal(t, "1970-01-02T00:00:01Z", ISO(86401999))
	assert.Equal(t, "1969-12-31T23:59:59Z", ISO(-1))
	assert.Equal(t, "1969-12-31T23:59:59.999Z", ISOMillis(-1))
	for _, text := range []string{"1970-01-02T00:00:01.5Z", "1970-01-02 01:00:01.500999+01:00", "1970-01-02t00:00:01.500z\n"} {
		assert.Equal(t, rt.Some[int64](86401500), ParseISO(text), text)
	}
	for _, text := range []string{"", "1970-01-02", "1970-01-02T00:00:01", "1970-02-30T00:00:01Z"} {
		assert.Zero(t, ParseISO(text), text)
	}
}

func TestZoneRules(t *testing.T) {
	noon := time.Date(2024, time.July, 7, 12, 0, 9, 0, time.UTC)
	for rule, hour := range map[string]int64{"": 12, "No/Where": 12, "JST-9": 21, "CET-1CEST,M3.5.0,M10.5.0/3": 14} {
		want := &rt.TimeParts{Year: 2024, Month: 7, Day: 7, Hour: hour, Second: 9}
		assert.Equal(t, want, Parts(noon.In(zoneOfRule(rule))), rule)
	}
}

func TestSleepEndsAtAStopRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		task, start := rttest.NewTask(t), time.Now()
		Sleep(task, 250, "")
		Sleep(task, math.MinInt64, "")
		time.AfterFunc(time.Second, task.Process.RequestStop)
		Sleep(task, math.MaxInt64, "")
		Sleep(task, 1000, "")
		assert.Equal(t, 1250*time.Millisecond, time.Since(start))
	})
}
