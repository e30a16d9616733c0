package db_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt/db/disk"
	"wo/rt/db/tools"
	"wo/rt/db/vfs/crashfs"
)

const (
	snapshotName = "snapshot-00000002"
	olderLog     = "log-00000002"
	newerLog     = "log-00000003"
	markName     = "mark"
)

// A milestone is a state of the store, and where in its files that ends.
type milestone struct {
	file     string
	end      int
	contents string
}

// layered returns a running store that has a snapshot and two logs. Its mark
// covers the older one.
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
	contents := files(t, fs)
	contents[name] = edit(contents[name])
	return holding(t, contents)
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
	t.Parallel()
	r, closed, history := layered(t)
	killed := closed.Kill()
	require.NoError(t, r.Close())
	for _, fs := range []*crashfs.FS{closed, killed} {
		for name, data := range files(t, fs) {
			if name == markName {
				continue // it has a second copy
			} else if name != snapshotName {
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

// mishaps are the ways in which a file is damaged from some point on.
var mishaps = map[string]func(b []byte, from int) []byte{
	"cut":         func(b []byte, from int) []byte { return b[:from] },
	"zeroed":      func(b []byte, from int) []byte { clear(b[from:]); return b },
	"overwritten": func(b []byte, from int) []byte { _, _ = rand.NewChaCha8([32]byte{byte(from)}).Read(b[from:]); return b },
	"a sector zeroed": func(b []byte, from int) []byte {
		clear(b[from:min(len(b), from/512*512+512)])
		return b
	},
}

// requireAllOrRefused reports whether the store was refused.
func requireAllOrRefused(t *testing.T, contents map[string][]byte, want, what string) bool {
	t.Helper()
	fs := holding(t, contents)
	_, verdict := tools.Store{FS: fs, Path: dataDir}.Check()
	r, err := start(shopV1.Schema, fs, dataDir)
	require.Equal(t, verdict == nil, err == nil, "%s: check says %v, and a start %v", what, verdict, err)
	if err == nil {
		require.Equal(t, want, shopV1.contents(r.task), what)
		return false
	}
	require.True(t, tools.IsDamage(err), "%s: %v", what, err)
	require.True(t, maps.EqualFunc(contents, files(t, fs), bytes.Equal), "%s: the refusal changed the files", what)
	return true
}

func TestAnyDamageLeavesAllRowsOrARefusal(t *testing.T) {
	t.Parallel()
	r, fs, history := layered(t)
	want, fresh := history[len(history)-1].contents, files(t, fs)
	fs.Tick()
	killed := files(t, fs)
	require.NoError(t, r.Close())
	closed := files(t, fs)
	_, _, err := tools.Store{FS: fs, Path: dataDir}.Compact()
	require.NoError(t, err)
	compacted := files(t, fs)

	for state, sound := range map[string]map[string][]byte{"killed": killed, "closed": closed, "compacted": compacted} {
		for name, data := range sound {
			for mishap, damage := range mishaps {
				for from := range min(len(data), len(bytes.TrimRight(data, "\x00"))+2) {
					if from > 150 && from%7 > 0 && from < len(data)-40 {
						continue
					}
					contents := maps.Clone(sound)
					contents[name] = damage(slices.Clone(data), from)
					requireAllOrRefused(t, contents, want, fmt.Sprintf("%s store, %s %s from %d", state, name, mishap, from))
				}
			}
		}
	}

	// No part of a store passes for a store, however recent its commits are.
	for _, sound := range []map[string][]byte{fresh, closed, compacted} {
		names := slices.Sorted(maps.Keys(sound))
		for subset := 1; subset < 1<<len(names)-1; subset++ {
			contents := maps.Clone(sound)
			maps.DeleteFunc(contents, func(name string, _ []byte) bool { return subset>>slices.Index(names, name)&1 == 0 })
			assert.True(t, requireAllOrRefused(t, contents, want, fmt.Sprint(slices.Sorted(maps.Keys(contents)))))
		}
	}

	// Nor does a file of another store fit in, nor a shorter copy of its own.
	_, other, _ := layered(t)
	for name, data := range files(t, other) {
		contents := maps.Clone(closed)
		contents[name] = data
		assert.True(t, requireAllOrRefused(t, contents, want, "another's "+name))
	}
	for name, edit := range map[string]func([]byte) []byte{
		"a log that lacks its last commit":    func(b []byte) []byte { return b[:history[3].end] },
		"a sector of junk after a clean exit": func(b []byte) []byte { return append(append(b, make([]byte, 512)...), "junk"...) },
	} {
		contents := maps.Clone(closed)
		contents[newerLog] = edit(slices.Clone(closed[newerLog]))
		assert.True(t, requireAllOrRefused(t, contents, want, name))
	}
}

func TestOnlyAnUnfinishedWriteIsDropped(t *testing.T) {
	_, fs, history := layered(t)
	whole, last := history[len(history)-2], history[len(history)-1]
	for from := whole.end + 1; from < last.end; from += 1 + (from-whole.end)/20 {
		for _, mishap := range []string{"cut", "zeroed"} {
			torn := edited(t, fs, newerLog, func(b []byte) []byte { return mishaps[mishap](b, from) })
			r := mustStart(t, shopV1.Schema, torn)
			require.Equal(t, whole.contents, shopV1.contents(r.task))
			require.Contains(t, r.stderr.String(), "of an unfinished write")
			shopV1.stock.Set(r.task, 1, 2, at)
			require.Equal(t, shopV1.contents(r.task), afterRestart(t, torn))
		}
		requireRefused(t, edited(t, fs, newerLog, func(b []byte) []byte { return mishaps["overwritten"](b, from-1) }), newerLog)
	}
}

func TestSalvageStopsOnlyWhereCommitsAreMissing(t *testing.T) {
	_, fs, history := layered(t)
	fs.Tick()
	for _, c := range []struct {
		file       string
		keep       int // bytes; a negative number counts from the end
		commits    int
		leftBehind int
	}{
		{olderLog, history[1].end, 2, 1},
		{newerLog, history[3].end, 4, 0},
		{snapshotName, -1, 0, 3},
		{markName, 0, 5, 0},
	} {
		broken := edited(t, fs, c.file, func(b []byte) []byte { return b[:(len(b)+c.keep)%len(b)] })
		requireRefused(t, broken, c.file)
		got, result := salvaged(t, broken)
		assert.Equal(t, append([]milestone{{}}, history...)[c.commits].contents, got, c.file)
		assert.Equal(t, dataDir+"/"+c.file, result.Damage.Path)
		assert.Equal(t, c.file != markName, result.Stopped)
		assert.Len(t, result.LeftBehind, c.leftBehind, c.file)
	}
}

func TestFormat1IsReadInPlaceAndRefusedWhenDamaged(t *testing.T) {
	sound, want := shopInFormat1(t)
	fs := holding(t, sound)
	store := tools.Store{FS: fs, Path: dataDir}
	_, err := store.Backup("/copy")
	require.NoError(t, err)
	assert.Equal(t, export(t, fs, dataDir), export(t, fs, "/copy"))
	assert.Equal(t, sound, files(t, fs))

	assert.False(t, requireAllOrRefused(t, sound, want, "sound"))
	for name, data := range sound {
		for from := range len(bytes.TrimRight(data, "\x00")) {
			contents := maps.Clone(sound)
			contents[name] = mishaps["overwritten"](slices.Clone(data), from)
			assert.True(t, requireAllOrRefused(t, contents, want, fmt.Sprint(name, " from ", from)))
		}
	}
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
	s.items.Insert(r.task, itemRow{}, at)
	for range 40 {
		s.orders.Insert(r.task, orderRow{item: 1, note: strings.Repeat("n", 100<<10)}, at)
	}
	require.NoError(t, r.Close())
	assert.Contains(t, files(t, fs), "snapshot-00000001", "there is no history to compact away yet")

	r = mustStart(t, s.Schema, fs)
	for id := range order(40) {
		s.orders.Delete(r.task, id+1, at)
	}
	require.NoError(t, r.Close())
	assert.Less(t, used(), 1<<20+2<<10)
	assert.EqualValues(t, 41, s.orders.Insert(mustStart(t, s.Schema, fs).task, orderRow{item: 1}, at), "ids survive their rows")
}
