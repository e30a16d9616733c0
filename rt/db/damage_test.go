package db_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/disk"
	"wo/rt/db/tools"
	"wo/rt/db/vfs"
	"wo/rt/db/vfs/crashfs"
)

const (
	snapshotName = "snapshot-00000002"
	olderLog     = "log-00000002"
	newerLog     = "log-00000003"
)

// A milestone is a state of the store, and where in its files that ends.
type milestone struct {
	file     string
	end      int
	contents string
}

// layered returns a running store that has a snapshot and two logs.
func layered(t *testing.T) (r *running, fs *crashfs.FS, history []milestone) {
	fs = crashfs.New(1)
	r = mustStart(t, shopV1.Schema, fs)
	commit := func(file string, note int) {
		require.Nil(t, block(r.task, func() {
			added := shopV1.items.Insert(r.task, itemRow{fmt.Sprint("item", len(history)), 1}, at)
			shopV1.orders.Insert(r.task, orderRow{item: added, note: strings.Repeat("n", note)}, at)
		}))
		history = append(history, milestone{file, len(bytes.TrimRight(files(t, fs)[file], "\x00")), shopV1.contents(r.task)})
	}
	commit(snapshotName, 0)
	require.NoError(t, r.Compact())
	commit(olderLog, 0)
	commit(olderLog, 30)
	failNext(fs, "rename", syscall.ENOSPC)
	require.Error(t, r.Compact())
	commit(newerLog, 0)
	commit(newerLog, 600)
	return r, fs, history
}

// edited returns a copy of fs in which one file is changed.
func edited(t *testing.T, fs *crashfs.FS, name string, edit func([]byte) []byte) *crashfs.FS {
	data := edit(files(t, fs)[name])
	fs = fs.Kill()
	f, err := fs.Open(dataDir+"/"+name, vfs.Create)
	require.NoError(t, err)
	_, err = f.WriteAt(data, 0)
	require.NoError(t, err)
	return fs
}

func requireRefused(t *testing.T, fs *crashfs.FS, name string) *disk.Damage {
	t.Helper()
	before := files(t, fs)
	_, err := start(shopV1.Schema, fs, dataDir)
	damage, ok := errors.AsType[*disk.Damage](err)
	require.True(t, ok, "want damage in %s, got %v", name, err)
	require.Contains(t, err.Error(), fmt.Sprintf("%s/%s, offset %d", dataDir, name, damage.Offset))
	require.Contains(t, err.Error(), "wo db salvage")
	require.True(t, maps.EqualFunc(before, files(t, fs), bytes.Equal), "a refusal changed the files")
	_, err = tools.Store{FS: fs, Path: dataDir}.Check()
	require.True(t, tools.IsDamage(err))
	return damage
}

func salvaged(t *testing.T, fs *crashfs.FS) (string, *tools.Salvage) {
	t.Helper()
	result, err := tools.Store{FS: fs, Path: dataDir}.Salvage("/rescued")
	require.NoError(t, err)
	r, err := start(shopV1.Schema, fs, "/rescued")
	require.NoError(t, err)
	return shopV1.contents(r.task), result
}

func TestEveryFlippedByteIsRefused(t *testing.T) {
	r, closed, history := layered(t)
	killed := closed.Kill()
	require.NoError(t, r.Close())
	for _, fs := range []*crashfs.FS{closed, killed} {
		for name, data := range files(t, fs) {
			if name != snapshotName {
				data = bytes.TrimRight(data, "\x00")
			}
			for offset := range data {
				flipped := data[offset] ^ 1<<(offset%8)
				if flipped == 0 && name == newerLog { // in the very last frame, a zero may be a byte not yet written
					flipped = 0xFF
				}
				broken := edited(t, fs, name, func(b []byte) []byte { b[offset] = flipped; return b })
				require.LessOrEqual(t, requireRefused(t, broken, name).Offset, int64(offset))
				if name == snapshotName || offset%5 > 0 {
					continue
				}
				want := history[0]
				for _, m := range history[1:] {
					if m.file < name || m.file == name && m.end <= offset {
						want = m
					}
				}
				got, result := salvaged(t, broken)
				require.Equal(t, want.contents, got)
				require.Equal(t, dataDir+"/"+name, result.LeftBehind[0].Path)
				require.Equal(t, dataDir+"/"+newerLog, result.LeftBehind[len(result.LeftBehind)-1].Path)
			}
		}
	}
}

func TestATornTailOpensByItself(t *testing.T) {
	_, fs, history := layered(t)
	whole, last := history[len(history)-2], history[len(history)-1]
	for cut := whole.end; cut < last.end; cut += 1 + (cut-whole.end)/20 {
		for _, tear := range []func([]byte) []byte{
			func(b []byte) []byte { return b[:cut] },
			func(b []byte) []byte { clear(b[cut:]); return b },
			func(b []byte) []byte { return append(b[:whole.end], strings.Repeat("junk", cut-whole.end)...) },
		} {
			torn := edited(t, fs, newerLog, tear)
			r := mustStart(t, shopV1.Schema, torn)
			require.Equal(t, whole.contents, shopV1.contents(r.task))
			shopV1.stock.Set(r.task, 1, 2, at)
			require.Equal(t, shopV1.contents(r.task), afterRestart(t, torn))
		}
	}
}

func TestMissingPartsAreRefused(t *testing.T) {
	_, fs, history := layered(t)
	for _, name := range []string{snapshotName, olderLog} {
		broken := fs.Kill()
		require.NoError(t, broken.Remove(dataDir+"/"+name))
		requireRefused(t, broken, name)
	}
	broken := edited(t, fs, olderLog, func(b []byte) []byte { return b[:history[1].end] })
	requireRefused(t, broken, olderLog)
	got, _ := salvaged(t, broken)
	assert.Equal(t, history[1].contents, got)

	broken = edited(t, fs, snapshotName, func(b []byte) []byte { return b[:len(b)-17] })
	requireRefused(t, broken, snapshotName)
	got, result := salvaged(t, broken)
	assert.Equal(t, history[0].contents, got)
	assert.Len(t, result.LeftBehind, 3)
}

func TestANewerFormatIsRefused(t *testing.T) {
	_, fs, _ := layered(t)
	_, err := start(shopV1.Schema, edited(t, fs, snapshotName, func(b []byte) []byte {
		b[8] = disk.Version + 1
		binary.LittleEndian.PutUint32(b[24:], crc32.ChecksumIEEE(b[:24]))
		return b
	}), dataDir)
	assert.ErrorContains(t, err, "newer format")
}

func TestDiskUseFollowsLiveRows(t *testing.T) {
	fs, s := crashfs.New(1), shopV1
	used := func() int { return len(slices.Concat(slices.Collect(maps.Values(files(t, fs)))...)) }
	r := mustStart(t, s.Schema, fs)
	for range 40 {
		s.orders.Insert(r.task, orderRow{note: strings.Repeat("n", 100<<10)}, at)
	}
	require.NoError(t, r.Close())
	assert.Contains(t, files(t, fs), "snapshot-00000001", "there is no history to compact away yet")

	r = mustStart(t, s.Schema, fs)
	for id := range order(40) {
		s.orders.Delete(r.task, id+1, at)
	}
	require.NoError(t, r.Close())
	assert.Less(t, used(), 1<<20+1<<10)
	assert.EqualValues(t, 41, s.orders.Insert(mustStart(t, s.Schema, fs).task, orderRow{}, at), "ids survive their rows")
}
