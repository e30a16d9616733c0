package memory

import (
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSlack(t *testing.T) {
	const mib = 1 << 20
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(usualPercent))
	for name, c := range map[string]struct {
		live, ceiling, percent int64
		loading                bool
	}{
		"a small heap has Go's own":      {live: 20 * mib, ceiling: unlimited, percent: 100},
		"a middling one has a fixed one": {live: 2 * leastSlack, ceiling: unlimited, percent: 50},
		"a large one has a share":        {live: 4000 * mib, ceiling: unlimited, percent: slackShare},
		"one that is loading has more":   {live: 4000 * mib, ceiling: unlimited, percent: 300, loading: true},
		"but only half of the room":      {live: 100 * mib, ceiling: 160 * mib, percent: 30, loading: true},
		"and some where there is none":   {live: 100 * mib, ceiling: 90 * mib, percent: 5},
	} {
		g := &Gauge{loaded: !c.loading, ceiling: c.ceiling, read: time.Now(), report: func(string) {}}
		g.judge(heap{live: c.live, objects: c.live, mapped: c.live})
		assert.InDelta(t, c.percent, debug.SetGCPercent(usualPercent), 1, name)
	}
}
