package limit

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWindowsAreBoundedAndExpire(t *testing.T) {
	var c counters
	flooded, quiet := policy{window: 10}, policy{name: "quiet", window: 10}
	c.count(quiet, 0, 0)
	for client := range uint64(maxClients + 5) {
		c.count(flooded, client, 0)
	}
	assert.Len(t, c.byPolicy[flooded].open, maxClients)
	assert.Equal(t, window{2, 10}, c.count(flooded, 5, 9))
	assert.Equal(t, window{2, 10}, c.count(quiet, 0, 9))

	assert.Equal(t, window{1, 20}, c.count(flooded, 5, 10))
	assert.Len(t, c.byPolicy[flooded].open, 1)
}
