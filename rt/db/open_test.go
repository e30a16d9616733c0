package db_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
)

func TestWhereRowsLive(t *testing.T) {
	project := db.Options{Name: "shop", HasManifest: true}
	library := db.Options{Name: "shop", HasManifest: true, OnlyDependencies: true}
	for _, c := range []struct {
		name, data, ephemeral string
		options               db.Options
		dir                   string // where the rows end up
		atStart, atWrite      string // on stderr
		refusal               string
	}{
		{name: "WO_DATA", data: "my dätä", options: project, dir: "my dätä"},
		{name: "no parent", data: "a/b", refusal: "its parent does not exist"},
		{name: "not a directory", data: "file", refusal: "file as a data directory"},
		{name: "ephemeral", ephemeral: "1", options: project},
		{name: "both", data: "d", ephemeral: "1", refusal: "unset one of them"},
		{name: "project", options: project, dir: "shop.data", atStart: "shop.data for this program"},
		{name: "only dependencies", options: library, dir: "shop.data", atWrite: "shop.data for this program"},
		{name: "script", atWrite: "in memory only"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("WO_DATA", c.data)
			t.Setenv("WO_EPHEMERAL", c.ephemeral)
			require.NoError(t, os.WriteFile("file", nil, 0o600))
			stderr := new(lockedBuffer)
			c.options.Stderr = stderr
			_, err := db.NewSchema().Open(c.options)
			require.NoError(t, err, "a program with no durable table ignores the settings")

			store, err := shopV1.Open(c.options)
			if c.refusal != "" {
				assert.ErrorContains(t, err, c.refusal)
				return
			}
			require.NoError(t, err)
			task := rt.NewProcess(store).NewTask()
			shopV1.carts.Insert(task, itemRow{}, at)
			assert.Equal(t, c.atStart != "", stderr.String() != "")
			if c.atWrite != "" {
				assert.NoDirExists(t, "shop.data")
			}
			shopV1.items.Insert(task, itemRow{"tea", 5}, at)
			shopV1.stock.Set(task, 1, 4, at)
			assert.Contains(t, stderr.String(), c.atStart+c.atWrite)
			assert.Equal(t, min(len(c.atStart+c.atWrite), 1), strings.Count(stderr.String(), "\n"))
			require.NoError(t, store.Close())

			want := ""
			if c.dir != "" {
				assert.PanicsWithValue(t, rt.ErrCutOff, func() { shopV1.stock.Set(task, 1, 3, at) })
				want = "1:tea=4[] "
				info, err := os.Stat(c.dir)
				require.NoError(t, err)
				assert.Equal(t, os.ModeDir|0o700, info.Mode())
			}
			store, err = shopV1.Open(c.options)
			require.NoError(t, err)
			assert.Equal(t, want, shopV1.contents(rt.NewProcess(store).NewTask()))
			require.NoError(t, store.Close())
		})
	}
}

func TestALateDirectoryNeverOverwritesAnothersRows(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("WO_DATA", "")
	t.Setenv("WO_EPHEMERAL", "")
	late, err := shopV1.Open(db.Options{Name: "shop", HasManifest: true, OnlyDependencies: true, Stderr: new(lockedBuffer)})
	require.NoError(t, err)
	other, err := start(shopV1.Schema, nil, "shop.data")
	require.NoError(t, err)
	shopV1.items.Insert(other.task, itemRow{"tea", 5}, at)
	require.NoError(t, other.Close())
	requireLost(t, func() { shopV1.items.Insert(other.task, itemRow{"closed", 1}, at) })
	requireLost(t, func() { shopV1.items.Insert(rt.NewProcess(late).NewTask(), itemRow{"jam", 1}, at) })
	assert.Contains(t, export(t, nil, "shop.data"), "tea")
}

const victimDir = "DB_TEST_VICTIM_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimDir); dir != "" {
		writeUntilKilled(dir)
	}
	// The heap is small, and nearly all garbage.
	debug.SetGCPercent(1000)
	runtime.MemProfileRate = 0
	m.Run()
}

// writeUntilKilled keeps one order, whose id is the stock of item 1, and prints each id.
func writeUntilKilled(dir string) {
	s := shopV1
	r, err := start(s.Schema, nil, dir)
	if err != nil {
		panic(err)
	}
	note := strings.Repeat("n", 40<<10) // enough to keep compaction busy
	for {
		var placed order
		if trap := block(r.task, func() {
			s.orders.Delete(r.task, order(s.stock.Get(r.task, 1, at)), at)
			placed = s.orders.Insert(r.task, orderRow{item: 1, note: note}, at)
			s.stock.Set(r.task, 1, int64(placed), at)
		}); trap != nil {
			panic(trap)
		}
		fmt.Println(placed)
	}
}

func TestARealProcessCanBeBackedUpAndKilled(t *testing.T) {
	s, dir, dice := shopV1, t.TempDir(), rand.New(rand.NewPCG(1, 1))
	requireWhole := func(dir string, acknowledged int64) {
		r, err := start(s.Schema, nil, dir)
		require.NoError(t, err)
		last := s.stock.Get(r.task, 1, at)
		require.GreaterOrEqual(t, last, acknowledged)
		require.Equal(t, []order{order(last)}, s.byItem.Referrers(r.task, 1).Items)
		require.NoError(t, r.Close())
	}
	r, err := start(s.Schema, nil, dir)
	require.NoError(t, err)
	s.orders.Insert(r.task, orderRow{item: s.items.Insert(r.task, itemRow{"tea", 1}, at)}, at)
	require.NoError(t, r.Close())

	for range 8 {
		victim := exec.Command(os.Args[0])
		victim.Env, victim.Stderr = append(os.Environ(), victimDir+"="+dir), os.Stderr
		pipe, err := victim.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, victim.Start())
		t.Cleanup(func() { _ = victim.Process.Kill() })
		var acknowledged int64
		out := bufio.NewReader(pipe)
		for range 1 + dice.IntN(40) {
			_, err := fmt.Fscanln(out, &acknowledged)
			require.NoError(t, err)
		}

		_, err = start(s.Schema, nil, dir)
		assert.ErrorContains(t, err, "another process has it open")
		backup := filepath.Join(t.TempDir(), "backup")
		_, err = tools.Store{Path: dir}.Backup(backup)
		require.NoError(t, err)
		requireWhole(backup, acknowledged)

		time.Sleep(time.Duration(dice.IntN(5000)) * time.Microsecond)
		require.NoError(t, victim.Process.Kill())
		for err == nil {
			_, err = fmt.Fscanln(out, &acknowledged)
		}
		require.Error(t, victim.Wait())
		requireWhole(dir, acknowledged)
	}
}
