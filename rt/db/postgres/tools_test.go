package postgres_test

import (
	"path/filepath"
	"strings"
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

func exported(t *testing.T, where string) string {
	var rows strings.Builder
	require.NoError(t, tools.Store{Path: where}.Export(&rows, ""))
	return rows.String()
}

func TestAProgramFoldsTheLogThatItFindsTooLong(t *testing.T) {
	t.Parallel()
	url, schema := pgtest.URL(postgres.TheServer(t).Address)+"&store=folded", db.NewSchema()
	notes := db.NewTable[note, noteRow](schema, "notes", db.Durable)
	db.NewColumn(notes, "text", db.Text, func(r *noteRow) *string { return &r.text })
	for _, size := range []int{17 << 20, 10} {
		program, err := schema.OpenDir(url, db.Options{Postgres: true, Stderr: new(strings.Builder)})
		require.NoError(t, err)
		task := rt.NewProcess(program).NewTask()
		notes.Delete(task, notes.Insert(task, noteRow{strings.Repeat("n", size)}, ""), "")
		require.NoError(t, program.Close())
	}
	kept, err := postgres.TheServer(t).SQL("select sum(length(data)) < 1000 from folded.wo_log")
	require.NoError(t, err)
	assert.Equal(t, "t", kept)
	assert.Contains(t, exported(t, url), `"last_ids":{"notes":2}`)
}

func TestToolsAndProgramsShareAStore(t *testing.T) {
	t.Parallel()
	server, schema := postgres.TheServer(t), db.NewSchema()
	notes := db.NewTable[note, noteRow](schema, "notes", db.Durable)
	db.NewColumn(notes, "text", db.Text, func(r *noteRow) *string { return &r.text })
	url, other := pgtest.URL(server.Address)+"&store=notes", pgtest.URL(server.Address)+"&store=copied"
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

	_, err = server.SQL("update notes.wo_log set data = set_byte(data, 40, 0) where first = (select max(first) from notes.wo_log)")
	require.NoError(t, err)
	_, err = store.Check()
	assert.True(t, tools.IsDamage(err), err)
	salvaged, err := store.Salvage(dir + "-salvaged")
	require.NoError(t, err)
	assert.EqualValues(t, 4, salvaged.Rows())
}
