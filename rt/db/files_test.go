package db_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/disk"
	"wo/rt/db/tools"
	"wo/rt/db/vfs"
	"wo/rt/db/vfs/crashfs"
)

func TestCommitsKeepTheirNumbersAndTimes(t *testing.T) {
	began := time.Now().UnixNano()
	r, fs, _ := stocked(t)
	info := func(path string) *tools.Info {
		info, err := tools.Store{FS: fs, Path: path}.Info()
		require.NoError(t, err)
		return info
	}
	failNext(fs, "sync", syscall.ENOSPC)
	requireLost(t, func() { shopV1.stock.Set(r.task, 1, 4, at) })
	r.task.Session.(*db.Session).DeferSyncs(true)
	shopV1.stock.Set(r.task, 1, 3, at)
	shopV1.stock.Set(r.task, 1, 2, at)
	r.task.Outward(at)
	want := info(dataDir)
	assert.EqualValues(t, 3, want.Last.Commit, "a lost commit has no number, and each of a batch has its own")
	assert.True(t, began <= want.Last.Time && want.Last.Time <= time.Now().UnixNano())

	require.NoError(t, r.Compact())
	require.NoError(t, r.Close())
	store := tools.Store{FS: fs, Path: dataDir}
	_, _, err := store.Compact()
	require.NoError(t, err)
	_, err = store.Backup("/copy")
	require.NoError(t, err)
	for i, path := range []string{dataDir, "/copy"} {
		assert.Equal(t, want.Identity, info(path).Identity)
		assert.Equal(t, want.Last, info(path).Last)
		r, err := start(shopV1.Schema, fs, path)
		require.NoError(t, err)
		shopV1.stock.Set(r.task, 1, int64(i), at)
		require.NoError(t, r.Close())
		assert.EqualValues(t, 4, info(path).Last.Commit)
	}
	assert.NotEqual(t, info(dataDir).Last.Sum, info("/copy").Last.Sum, "their histories have parted")

	mixed := files(t, fs)
	_, err = tools.Store{FS: fs, Path: "/copy"}.Import(strings.NewReader(`{"table":"items","id":9,"row":{"name":"jam","stock":1}}`))
	require.NoError(t, err)
	assert.EqualValues(t, 5, info("/copy").Last.Commit)
	fs = holding(t, mixed)
	r = mustStart(t, shopV1.Schema, fs)
	shopV1.stock.Set(r.task, 1, 7, at)
	require.NoError(t, r.Close())
	other := holding(t, mixed)
	shopV1.stock.Set(mustStart(t, shopV1.Schema, other).task, 1, 8, at)
	const log = "log-00000003"
	requireRefused(t, edited(t, fs, log, func([]byte) []byte { return files(t, other)[log] }), log)
}

func TestOnlyNewCommitsMakeTheWatcherWrite(t *testing.T) {
	_, fs, calls := stocked(t)
	fs.Tick()
	assert.Contains(t, *calls, "sync")
	*calls = nil
	fs.Tick()
	assert.Subset(t, []string{"stat", "size"}, *calls)
}

func TestACommitThatCannotBeErasedHasAnUnknownOutcome(t *testing.T) {
	r, fs, _ := stocked(t)
	fs.Intercept = func(c crashfs.Call) error {
		return map[string]error{"sync": syscall.EIO, "truncate": syscall.EROFS}[c.Op]
	}
	requireTrap(t, rt.IO, "wal commit failed, and its outcome is unknown", func() { shopV1.stock.Set(r.task, 1, 4, at) })
	assert.Contains(t, r.stderr.String(), "its outcome is unknown")
	requireLost(t, func() { shopV1.stock.Set(r.task, 1, 3, at) })
	assert.Equal(t, "1:tea=4[] ", afterRestart(t, fs))
}

func TestAStoreNoticesThatItsFilesAreGone(t *testing.T) {
	for _, name := range []string{snapshotName, olderLog, newerLog, markName} {
		for _, fate := range []string{"deleted", "replaced", "emptied"} {
			for _, exits := range []bool{false, true} {
				r, fs, _ := layered(t)
				data := files(t, fs)[name]
				if fate != "emptied" {
					require.NoError(t, fs.Remove(dataDir+"/"+name))
				}
				if fate != "deleted" {
					f, err := fs.Open(dataDir+"/"+name, vfs.Create)
					require.NoError(t, err)
					_, err = f.WriteAt(map[string][]byte{"replaced": data}[fate], 0)
					require.NoError(t, err)
				}
				shopV1.stock.Set(r.task, 1, 2, at)
				if !exits {
					fs.Tick()
					fs.Tick()
					assert.Equal(t, 1, strings.Count(r.stderr.String(), name+" was "))
					requireLost(t, func() { shopV1.stock.Set(r.task, 1, 3, at) })
				}
				if mended := name == markName && fate == "emptied" && !exits; !mended { // by the look that noticed it
					assert.ErrorIs(t, r.Close(), disk.ErrDamagedInUse)
				}
			}
		}
	}
}

func TestARealDirectoryCanBeMovedButNotDeleted(t *testing.T) {
	path, moved := filepath.Join(t.TempDir(), "data"), filepath.Join(t.TempDir(), "moved")
	first, err := start(shopV1.Schema, nil, path)
	require.NoError(t, err)
	require.NoError(t, os.Rename(path, moved))
	second, err := start(shopV1.Schema, nil, path)
	require.NoError(t, err)
	for name, r := range map[string]*running{"tea": first, "jam": second} {
		shopV1.items.Insert(r.task, itemRow{name, 5}, at)
		require.NoError(t, r.Compact())
		shopV1.stock.Set(r.task, 1, 4, at)
	}
	require.NoError(t, first.Close())
	assert.Contains(t, export(t, nil, moved), `{"name":"tea","stock":4}`)
	assert.Contains(t, export(t, nil, path), `{"name":"jam","stock":4}`)

	require.NoError(t, os.RemoveAll(path))
	require.Eventually(t, func() bool { return strings.Contains(second.stderr.String(), "deleted") }, time.Minute, 10*time.Millisecond)
	requireLost(t, func() { shopV1.stock.Set(second.task, 1, 3, at) })
	assert.ErrorIs(t, second.Close(), disk.ErrDamagedInUse)
}
