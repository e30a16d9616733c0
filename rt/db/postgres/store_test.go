package postgres_test

import (
	"io"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/journal"
	"wo/rt/db/place"
	"wo/rt/db/postgres"
	"wo/rt/db/postgres/pgtest"
	"wo/rt/db/tools"
)

type note int64
type noteRow struct{ text string }

func newSchema() (*db.Schema, *db.Table[note, noteRow]) {
	schema := db.NewSchema()
	notes := db.NewTable[note, noteRow](schema, "notes", db.Durable)
	db.NewColumn(notes, "text", db.Text, func(r *noteRow) *string { return &r.text })
	return schema, notes
}

func TestExactlyTheAcknowledgedCommitsLastWhileConnectionsAreCut(t *testing.T) {
	t.Parallel()
	const writers, each = 8, 40
	schema, notes := newSchema()
	proxy, err := pgtest.NewProxy(postgres.TheServer(t).Address, time.Millisecond)
	require.NoError(t, err)
	defer proxy.Close()
	var nodes [2]*rt.Process
	name := postgres.NewName()
	for i, address := range []string{proxy.Address, postgres.TheServer(t).Address} {
		store, err := schema.OpenDir(pgtest.URL(address)+"&store="+name, db.Options{Postgres: true, Stderr: io.Discard})
		require.NoError(t, err)
		defer store.Close()
		nodes[i] = rt.NewProcess(store)
	}
	var acknowledged atomic.Int64
	for _, writing := range []int{1, 2} { // a node alone has several batches under way
		var all sync.WaitGroup
		for i := range writers {
			all.Go(func() {
				for range each {
					var id note
					if trap := rt.Catch(func() { id = notes.Insert(nodes[i%writing].NewTask(), noteRow{}, "") }); trap != nil {
						assert.Equal(t, rt.Unavailable, trap.Code, trap.Msg)
					} else if n := acknowledged.Add(1); n%100 == 0 {
						proxy.Cut()
					} else if n%4 == 0 {
						notes.Row(nodes[1].NewTask(), id, "")
					}
				}
			})
		}
		all.Wait()
		require.GreaterOrEqual(t, acknowledged.Load(), int64(writers*each))
		assert.Equal(t, acknowledged.Load(), notes.Count(nodes[1].NewTask()))
	}
}

func exported(t *testing.T, where string) string {
	var rows strings.Builder
	require.NoError(t, tools.Store{Path: where}.Export(&rows, ""))
	return rows.String()
}

func TestAProgramFoldsTheLogThatItFindsTooLong(t *testing.T) {
	t.Parallel()
	name := postgres.NewName()
	url := pgtest.URL(postgres.TheServer(t).Address) + "&store=" + name
	schema, notes := newSchema()
	for _, size := range []int{17 << 20, 10} {
		program, err := schema.OpenDir(url, db.Options{Postgres: true, Stderr: new(strings.Builder)})
		require.NoError(t, err)
		task := rt.NewProcess(program).NewTask()
		notes.Delete(task, notes.Insert(task, noteRow{strings.Repeat("n", size)}, ""), "")
		require.NoError(t, program.Close())
	}
	kept, err := postgres.TheServer(t).SQL("select sum(length(data)) < 1000 from " + name + ".wo_log")
	require.NoError(t, err)
	assert.Equal(t, "t", kept)
	assert.Contains(t, exported(t, url), `"last_ids":{"notes":2}`)
}

func TestToolsAndProgramsShareAStore(t *testing.T) {
	t.Parallel()
	server, name := postgres.TheServer(t), postgres.NewName()
	schema, notes := newSchema()
	url, other := pgtest.URL(server.Address)+"&store="+name, pgtest.URL(server.Address)+"&store="+postgres.NewName()
	options, store := db.Options{Stderr: new(strings.Builder)}, tools.Store{Path: url}

	_, err := schema.OpenDir(url, options)
	require.ErrorIs(t, err, place.ErrNoDriver)
	_, err = store.Info()
	require.ErrorIs(t, err, journal.ErrNoStore)
	options.Postgres = true
	program, err := schema.OpenDir(url, options)
	require.NoError(t, err)
	console, err := schema.OpenGuest(url, options)
	require.NoError(t, err)
	defer console.Close()
	task := func(s *db.Store) *rt.Task { return rt.NewProcess(s).NewTask() }
	for i, size := range []int{10, 3 << 20, 10} {
		notes.Insert(task([]*db.Store{program, console}[i%2]), noteRow{strings.Repeat("n", size)}, "")
	}
	notes.Delete(task(program), 1, "")

	dir := filepath.Join(t.TempDir(), "copy")
	_, err = store.Backup(dir)
	require.NoError(t, err)
	_, err = tools.Store{Path: dir}.Backup(other)
	require.NoError(t, err)
	assert.Equal(t, exported(t, url), exported(t, other))
	_, err = store.Backup(other)
	assert.ErrorIs(t, err, postgres.ErrOccupied)

	const row = `{"table":"notes","id":9,"row":{"text":"imported"}}`
	_, _, err = store.Compact()
	require.NoError(t, err)
	_, err = store.Import(strings.NewReader(row))
	require.ErrorIs(t, err, postgres.ErrInUse)
	require.NoError(t, program.Close())
	require.Eventually(t, func() bool { _, err := store.Import(strings.NewReader(row)); return err == nil }, time.Minute, time.Millisecond)
	assert.EqualValues(t, 10, notes.Insert(task(console), noteRow{"after a reload"}, ""))
	notes.Insert(task(console), noteRow{"damaged"}, "")

	dropped, err := tools.Store{Path: other}.Drop("notes")
	require.NoError(t, err)
	assert.EqualValues(t, 2, dropped)

	_, err = server.SQL("set search_path = "+name, "update wo_log set data = set_byte(data, 40, 0) where first = (select max(first) from wo_log)")
	require.NoError(t, err)
	_, err = store.Check()
	assert.True(t, tools.IsDamage(err), err)
	salvaged, err := store.Salvage(dir + "-salvaged")
	require.NoError(t, err)
	assert.EqualValues(t, 4, salvaged.Rows())
}
