package db_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
	"wo/rt/db/vfs"
	"wo/rt/db/vfs/crashfs"
	"wo/rt/txn"
)

const (
	at      = rt.Site("shop.wo:1 main")
	dataDir = "/data"
)

type (
	item    int64
	itemRow struct {
		name  string
		stock int64
	}
	order    int64
	orderRow struct {
		item item
		note string
		rank int64 // only in the second version
	}
)

// A shop is the schema that most tests use, declared as generated code would.
type shop struct {
	*db.Schema
	items, carts *db.Table[item, itemRow]
	name         *db.Column[item, itemRow, string]
	stock        *db.Column[item, itemRow, int64]
	byName       *db.Index[item, itemRow]
	orders       *db.Table[order, orderRow]
	item         *db.Column[order, orderRow, item]
	byItem       *db.Index[order, orderRow]
	audits       *db.Table[item, itemRow] // only in the second version
}

const defaultRank = 7

var shopV1, shopV2 = newShop(1), newShop(2)

func newShop(version int) *shop {
	s := &shop{Schema: db.NewSchema()}
	s.items = db.NewTable[item, itemRow](s.Schema, "items", db.Durable)
	s.name = db.NewColumn(s.items, "name", db.Text, func(r *itemRow) *string { return &r.name })
	s.stock = db.NewColumn(s.items, "stock", db.Int, func(r *itemRow) *int64 { return &r.stock })
	s.byName = db.NewUniqueIndex(s.name)
	s.orders = db.NewTable[order, orderRow](s.Schema, "orders", db.Durable)
	if version == 2 {
		s.addRanks()
	}
	s.item = db.NewColumn(s.orders, "item", db.Ref[item]("items"), func(r *orderRow) *item { return &r.item })
	db.NewColumn(s.orders, "note", db.Text, func(r *orderRow) *string { return &r.note })
	s.byItem = db.NewIndex(s.item)
	s.carts = db.NewTable[item, itemRow](s.Schema, "carts", db.Transient)
	db.NewColumn(s.carts, "name", db.Text, func(r *itemRow) *string { return &r.name })
	return s
}

// addRanks has a fill and a migration, which leave the default rank in every order
// and one audit only if both run, whole and once.
func (s *shop) addRanks() {
	rank := db.NewColumn(s.orders, "rank", db.Int, func(r *orderRow) *int64 { return &r.rank })
	rank.SetFill(func(_ *rt.Task, o order) int64 { return defaultRank - int64(o) })
	s.audits = db.NewTable[item, itemRow](s.Schema, "audits", db.Durable)
	s.Migrate("rank", func(task *rt.Task) {
		for o, row := range s.orders.Scan(task) {
			block(task, func() { rank.Set(task, o, row.rank+int64(o), at) })
		}
		s.audits.Insert(task, itemRow{}, at)
		block(task, func() { s.audits.Insert(task, itemRow{}, at); abort() })
	})
}

// contents lists the durable rows, the same for both versions.
func (s *shop) contents(task *rt.Task) string {
	return db.View(task, func() string {
		var b strings.Builder
		for id, row := range s.items.Scan(task) {
			fmt.Fprintf(&b, "%d:%s=%d%v ", id, row.name, row.stock, s.byItem.Referrers(task, int64(id)).Items)
		}
		for id, row := range s.orders.Scan(task) {
			fmt.Fprintf(&b, "#%d:%d ", id, len(row.note))
			if s == shopV2 && row.rank != defaultRank {
				b.WriteString("(not migrated) ")
			}
		}
		if s == shopV2 && s.audits.Count(task) != 1 {
			b.WriteString("(not audited once) ")
		}
		return b.String()
	})
}

// A running is an open store with a task on it.
type running struct {
	*db.Store
	task   *rt.Task
	stderr *lockedBuffer
}

func start(schema *db.Schema, fs vfs.FS, dir string) (*running, error) {
	stderr := new(lockedBuffer)
	store, err := schema.OpenDir(dir, db.Options{FS: fs, Stderr: stderr, Concurrent: true})
	if err != nil {
		return nil, err
	}
	return &running{store, rt.NewProcess(store).NewTask(), stderr}, nil
}

func mustStart(t *testing.T, schema *db.Schema, fs vfs.FS) *running {
	t.Helper()
	r, err := start(schema, fs, dataDir)
	require.NoError(t, err)
	return r
}

func (r *running) newTask() *rt.Task { return r.task.Process.NewTask() }

// block runs a transaction, and returns the trap that ended it.
func block(task *rt.Task, body func()) *rt.Trap {
	return rt.Catch(func() { txn.Run(task, body, at, at) })
}

func abort() { panic(rt.Failure("abort", at)) }

func requireTrap(t *testing.T, code rt.Code, msg string, body func()) {
	t.Helper()
	trap := rt.Catch(body)
	require.NotNil(t, trap)
	require.Equal(t, rt.Trap{Code: code, Msg: msg, At: at}, rt.Trap{Code: trap.Code, Msg: trap.Msg, At: trap.At})
}

func requireLost(t *testing.T, body func()) {
	t.Helper()
	requireTrap(t, rt.IO, "wal commit failed", body)
}

func export(t *testing.T, fs vfs.FS, dir string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, tools.Store{FS: fs, Path: dir}.Export(&out, ""))
	return out.String()
}

// files returns the contents of each file in the data directory.
func files(t *testing.T, fs *crashfs.FS) map[string][]byte {
	t.Helper()
	names, err := fs.List(dataDir)
	require.NoError(t, err)
	contents := map[string][]byte{}
	for _, name := range names {
		f, err := fs.Open(dataDir+"/"+name, vfs.Read)
		require.NoError(t, err)
		size, _ := f.Size()
		contents[name] = make([]byte, size)
		_, err = f.ReadAt(contents[name], 0)
		require.NoError(t, err)
	}
	return contents
}

// holding returns a file system whose data directory has the given files, synced.
func holding(t *testing.T, contents map[string][]byte) *crashfs.FS {
	t.Helper()
	fs := crashfs.New(1)
	require.NoError(t, fs.Mkdir(dataDir))
	for name, data := range contents {
		f, err := fs.Open(dataDir+"/"+name, vfs.Create)
		require.NoError(t, err)
		_, err = f.WriteAt(data, 0)
		require.NoError(t, errors.Join(err, f.Sync()))
	}
	for _, path := range []string{"/", dataDir} {
		dir, err := fs.OpenDir(path)
		require.NoError(t, errors.Join(err, dir.Sync()))
	}
	return fs
}

// shopInFormat1 returns the files that format 1 had for a killed shop, and its contents.
func shopInFormat1(t *testing.T) (map[string][]byte, string) {
	t.Helper()
	contents := map[string][]byte{}
	for _, name := range []string{"snapshot-00000001", "log-00000001"} {
		data, err := os.ReadFile("testdata/v1-shop/" + name)
		require.NoError(t, err)
		contents[name] = data
	}
	return contents, "1:tea=2[1] 2:jam=2[2] #1:1 #2:1 "
}

// failNext fails the next call of one kind.
func failNext(fs *crashfs.FS, op string, err error) {
	var once sync.Once
	fs.Intercept = func(c crashfs.Call) (failure error) {
		if c.Op == op {
			once.Do(func() { failure = err })
		}
		return failure
	}
}

type lockedBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *lockedBuffer) Write(b []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(b)
}

func (l *lockedBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}
