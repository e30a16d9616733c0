package disk

import (
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/vfs/crashfs"
	"wo/rt/db/wire"
)

func TestASchemaChangeOfManyFramesIsOneCommit(t *testing.T) {
	const rows, rowSize = 5, 600 << 10
	fs, dice := crashfs.New(1), rand.New(rand.NewPCG(1, 1))
	dir := NewDir(fs, "/")
	require.NoError(t, dir.Lock())
	layout, err := dir.Replace(nil, []byte("old"), func(Emit) error { return nil })
	require.NoError(t, err)
	log := NewLog(func(string) {}, nil, nil)
	require.NoError(t, log.Start(dir, layout, 0))

	changed := func(fs *crashfs.FS) bool {
		dir := NewDir(fs, "/")
		require.NoError(t, dir.Open())
		im, err := dir.Read()
		require.NoError(t, err)
		size := 0
		require.NoError(t, im.readLogs(func(r record) error { size += len(r.data); return nil }))
		changed := string(im.Schema) == "new"
		require.Equal(t, changed, im.End.Commit == 1)
		require.Equal(t, changed, size > 0)
		require.Equal(t, changed, size > rows*rowSize)
		return changed
	}
	fs.Intercept = func(crashfs.Call) error {
		changed(fs.Crash(dice))
		return nil
	}
	for _, outcome := range []error{syscall.ENOSPC, nil} {
		err := log.ChangeSchema([]byte("new"), rows*rowSize, func(emit Emit) error {
			for id := range int64(rows) {
				require.NoError(t, emit(&wire.Op{Verb: wire.Insert, ID: id + 1, Body: make([]byte, rowSize)}))
			}
			return outcome
		})
		assert.Equal(t, outcome, err)
		assert.Equal(t, outcome == nil, changed(fs.Crash(dice)))
		assert.Equal(t, outcome == nil, changed(fs.Kill()))
	}
}
