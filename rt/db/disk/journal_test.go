package disk

import (
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/journal"
	"wo/rt/db/vfs/crashfs"
	"wo/rt/db/wire"
)

func TestASchemaChangeOfManyFramesIsOneCommit(t *testing.T) {
	const rows, rowSize = 5, 600 << 10
	fs, dice := crashfs.New(1), rand.New(rand.NewPCG(1, 1))
	dir := NewDir(fs, "/")
	require.NoError(t, dir.Lock())
	layout, err := dir.Replace(nil, []byte("old"), func(journal.Emit) error { return nil })
	require.NoError(t, err)
	j, err := dir.Own(layout, rows*rowSize, func(string) {})
	require.NoError(t, err)

	changed := func(fs *crashfs.FS) bool {
		dir := NewDir(fs, "/")
		require.NoError(t, dir.Open())
		im, err := dir.Read()
		require.NoError(t, err)
		size := 0
		require.NoError(t, im.ReplayLog(func(op *wire.Op) error { size += len(op.Body); return nil }))
		changed := string(im.Schema) == "new"
		require.Equal(t, changed, im.End.Commit == 1)
		require.Equal(t, changed, size > 0)
		require.Equal(t, changed, size == rows*rowSize)
		return changed
	}
	e, err := j.Head().Change([]byte("new"), func(emit journal.Emit) error {
		for id := range int64(rows) {
			require.NoError(t, emit(&wire.Op{Verb: wire.Insert, ID: id + 1, Body: make([]byte, rowSize)}))
		}
		return nil
	})
	require.NoError(t, err)
	for _, outcome := range []error{syscall.ENOSPC, nil} {
		calls := 0
		fs.Intercept = func(crashfs.Call) error {
			changed(fs.Crash(dice))
			if calls++; calls == 5 { // the third frame's write
				return outcome
			}
			return nil
		}
		assert.ErrorIs(t, j.Append(e), outcome)
		assert.Equal(t, outcome == nil, changed(fs.Crash(dice)))
		assert.Equal(t, outcome == nil, changed(fs.Kill()))
	}
}
