package db_test

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db"
	"wo/rt/memory"
)

func TestAGuestThatWouldNotFitRefuses(t *testing.T) {
	s, dir := shopV1, t.TempDir()
	app := owning(t, s, dir)
	require.Nil(t, block(app.task, func() {
		for i := range 24 {
			s.items.Insert(app.task, itemRow{name: strings.Repeat("x", 1<<20+i)}, at)
		}
	}))
	t.Setenv("GOMEMLIMIT", "1GiB")
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	openWith := func(free int64) error {
		debug.FreeOSMemory()
		debug.SetMemoryLimit(debug.SetMemoryLimit(-1) - memory.Available() + free)
		store, err := s.OpenGuest(dir, db.Options{})
		if err == nil {
			store.Close()
		}
		return err
	}
	assert.ErrorIs(t, openWith(12<<20), db.ErrTooLarge)
	assert.NoError(t, openWith(100<<20))
}
