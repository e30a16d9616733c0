package db_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
	"wo/rt/db/vfs/crashfs"
)

// imported returns a store of schema into which rows, lines of an export, have been imported.
func imported(t *testing.T, schema *db.Schema, rows ...string) (*crashfs.FS, error) {
	fs := crashfs.New(1)
	require.NoError(t, mustStart(t, schema, fs).Close())
	_, err := tools.Store{FS: fs, Path: dataDir}.Import(strings.NewReader(strings.Join(rows, "\n")))
	return fs, err
}

func TestAStoredZeroStaysInARequiredRef(t *testing.T) {
	s := shopV1
	fs, err := imported(t, s.Schema, `{"table":"items","id":1,"row":{"name":"tea","stock":5}}`, `{"table":"orders","id":4,"row":{"item":0,"note":""}}`)
	require.NoError(t, err)
	verdict, err := tools.Store{FS: fs, Path: dataDir}.Check()
	require.NoError(t, err)
	assert.Equal(t, []tools.Zeros{{Table: "orders", Column: "item", IDs: []int64{4}}}, verdict.Zeros)

	task := mustStart(t, s.Schema, fs).task
	assert.Empty(t, s.byItem.Referrers(task, 0).Items)
	db.Update(task, s.orders, 4, func(r *orderRow) { r.item = 0 }, at, s.item)
	require.NotNil(t, block(task, func() {
		s.item.Set(task, 4, 1, at)
		s.item.Set(task, 4, 0, at)
	}))
	assert.Zero(t, s.item.Get(task, 4, at), "an abort puts it back")
}

func TestStoredRowsAreHeldToKeysAndChecks(t *testing.T) {
	row := func(id, columns string) string {
		return `{"table":"samples","id":` + id + `,"row":{"label":"",` + columns + `}}`
	}
	_, err := imported(t, sampleSchema, row("1", `"group":1,"seat":2`), row("2", `"group":2,"seat":2`), row("3", `"group":1,"seat":2`))
	assert.ErrorContains(t, err, "row 3")
	assert.True(t, tools.IsDamage(err))

	fs, err := imported(t, sampleSchema, row("1", `"group":-1`), row("2", `"group":-1,"friend":1`))
	require.NoError(t, err, "keys with a nil do not collide, and only the program can run a check")
	_, err = start(sampleSchema, fs, dataDir)
	assert.ErrorContains(t, err, "row 2 fails the @check on samples.ally (lonely)")
}

func TestAnAbortRestoresHalfAMillionCascadedRows(t *testing.T) {
	const children = 500_000
	schema := db.NewSchema()
	nodes := db.NewTable[int64, rt.Opt[int64]](schema, "nodes", db.Transient)
	parent := db.NewColumn(nodes, "parent", db.Optional(db.Ref[int64]("nodes")), func(r *rt.Opt[int64]) *rt.Opt[int64] { return r })
	byParent := db.NewIndex(parent)
	parent.OnDeleteCascade()
	task := rt.NewProcess(schema.OpenMemory(db.Options{})).NewTask()
	root := nodes.Insert(task, rt.Opt[int64]{}, at)
	require.Nil(t, block(task, func() {
		for range children {
			nodes.Insert(task, rt.Some(root), at)
		}
	}))
	require.NotNil(t, block(task, func() {
		nodes.Delete(task, root, at)
		assert.Zero(t, nodes.Count(task))
		abort()
	}))
	assert.EqualValues(t, 1+children, nodes.Count(task))
	assert.Equal(t, children, len(byParent.Referrers(task, root).Items))
}
