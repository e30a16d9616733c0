package db_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
)

// testdata/v1 is a store of format version 1, as a killed program left it: a
// snapshot, and a log with reserved space. It holds every type and every
// operation. It is never regenerated; a new version of the format adds its own.
func TestAStoreOfVersion1Opens(t *testing.T) {
	schema := db.NewSchema()
	teams := db.NewDynamicTable(schema, "teams", db.Durable)
	title := db.NewDynamicColumn(teams, "title", db.Text)
	db.NewUniqueIndex(title)
	players := db.NewDynamicTable(schema, "players", db.Durable)
	team := db.NewDynamicColumn(players, "team", db.Optional(db.Ref[int64]("teams")))
	score := db.NewDynamicColumn(players, "score", db.Int)
	rating := db.NewDynamicColumn(players, "rating", db.Float)
	active := db.NewDynamicColumn(players, "active", db.Bool)
	avatar := db.NewDynamicColumn(players, "avatar", db.Bytes)
	extra := db.NewDynamicColumn(players, "extra", db.JSON)
	role := db.NewDynamicColumn(players, "role", db.Enum[int64]("Role"))
	badges := db.NewDynamicColumn(players, "badges", db.Packed("map<Text, multi Badge>"))
	schema.Declare(db.Decl{Name: "Role", Kind: db.Choice, Cases: []db.Case{{Name: "Keeper"}, {Name: "Striker"}}})
	schema.Declare(db.Decl{Name: "Badge", Kind: db.Choice, Cases: []db.Case{{Name: "Plain"}, sketchCase("Awarded", "by ?Judge")}})
	schema.Declare(db.Decl{Name: "Judge", Kind: db.Record, Cases: []db.Case{sketchCase("", "name Text, inbox actor")}})

	dir := filepath.Join(t.TempDir(), "v1")
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	r, err := start(schema, nil, dir)
	require.NoError(t, err)
	assert.Equal(t, "wo: upgraded the store in "+dir+" from format 1 to 2\n", r.stderr.String())

	assert.Equal(t, "blue \xff", title.Get(r.task, team.Get(r.task, 1, at).Val, at))
	assert.EqualValues(t, math.MinInt64, score.Get(r.task, 1, at))
	assert.EqualValues(t, uint64(0x7FF8_0000_0000_BEEF), math.Float64bits(rating.Get(r.task, 1, at)))
	assert.True(t, active.Get(r.task, 1, at))
	assert.Equal(t, "\x00\x01", avatar.Get(r.task, 1, at))
	assert.Equal(t, `{"a": [1]}`, extra.Get(r.task, 1, at))
	assert.EqualValues(t, 1, role.Get(r.task, 1, at))
	assert.Equal(t, "2026", db.Unpack(badges.Get(r.task, 1, at), func(u *db.Unpacker) string { u.Len(); return u.Text() }))
	assert.Equal(t, rt.Opt[int64]{}, team.Get(r.task, 3, at))

	exported, err := os.Open("testdata/v1.jsonl")
	require.NoError(t, err)
	defer exported.Close()
	imported := t.TempDir()
	_, err = tools.Store{Path: imported}.Import(exported)
	require.NoError(t, err)
	want := export(t, nil, imported)
	assert.Equal(t, want, export(t, nil, dir))
	require.NoError(t, r.Compact())
	assert.Equal(t, want, export(t, nil, dir))
	assert.EqualValues(t, 4, teams.Insert(r.task, teams.NewRow(), at), "the deleted team 3 keeps its id")
	require.NoError(t, r.Close())
}
