package db_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
)

func TestAReallyFullDisk(t *testing.T) {
	const size, ballastSize, noteSize = 3 << 20, 1 << 20, 3000
	mount := t.TempDir()
	if err := syscall.Mount("tmpfs", mount, "tmpfs", 0, "size=3m"); err != nil {
		t.Skipf("cannot mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(mount, syscall.MNT_DETACH)) })
	ballast, dir := filepath.Join(mount, "ballast"), filepath.Join(mount, "data")
	require.NoError(t, os.WriteFile(ballast, make([]byte, ballastSize), 0o600))

	r, err := start(shopV1.Schema, nil, dir)
	require.NoError(t, err)
	shopV1.items.Insert(r.task, itemRow{}, at)
	place := func() { shopV1.orders.Insert(r.task, orderRow{item: 1, note: strings.Repeat("n", noteSize)}, at) }
	var placed int64
	trap := rt.Catch(func() {
		for ; ; placed++ {
			place()
		}
	})
	assert.Equal(t, db.CommitFailed(at), trap)
	assert.Greater(t, placed*noteSize, int64(size-ballastSize)*98/100, "commits must work until the disk is full")
	assert.Contains(t, r.stderr.String(), "no space left")
	assert.Error(t, r.Compact())

	for range 2 { // in this run, and after a restart on the full disk
		requireLost(t, place)
		assert.Equal(t, placed, shopV1.orders.Count(r.task))
		require.NoError(t, r.Close())
		r, err = start(shopV1.Schema, nil, dir)
		require.NoError(t, err)
	}
	requireLost(t, place)
	require.NoError(t, os.Remove(ballast))
	place()
	require.NoError(t, r.Close())
	assert.Equal(t, int(placed)+3, strings.Count(export(t, nil, dir), "\n"))
}
