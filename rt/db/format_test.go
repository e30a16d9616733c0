package db_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/journal"
	"wo/rt/db/tools"
)

// testdata has a store of each version of the format, as a killed program left it,
// and its export. They are never regenerated; a new version adds its own.
//
// v1 holds every type and every operation. v2 is that store after two later
// releases, of which the second's schema change is still in the log.
func TestAStoreOfEachVersionOpens(t *testing.T) {
	opensWhole(t, "v1", "upgraded the store")
	opensWhole(t, "v2", "migrated the store")

	info, err := tools.Store{Path: "testdata/v2"}.Info()
	require.NoError(t, err)
	assert.Equal(t, "24910087ab56bb236bb5da11", hex.EncodeToString(info.Identity[:]))
	assert.Equal(t, journal.Position{Commit: 15, Time: 0x18f6fb152c3569bc, Sum: 0xb2aa20ec}, info.Last)
}

// opensWhole starts the program that wrote v1 on a copy of a store.
func opensWhole(t *testing.T, version, report string) {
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

	dir, imported := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/"+version)))
	exported, err := os.ReadFile("testdata/" + version + ".jsonl")
	require.NoError(t, err)
	_, err = tools.Store{Path: imported}.Import(bytes.NewReader(exported))
	require.NoError(t, err)
	assert.Equal(t, export(t, nil, imported), export(t, nil, dir))

	r, err := start(schema, nil, dir)
	require.NoError(t, err)
	assert.Contains(t, r.stderr.String(), report)
	assert.Equal(t, "blue \xff", title.Get(r.task, team.Get(r.task, 1, at).Val, at))
	assert.EqualValues(t, math.MinInt64, score.Get(r.task, 1, at))
	assert.EqualValues(t, uint64(0x7FF8_0000_0000_BEEF), math.Float64bits(rating.Get(r.task, 1, at)))
	assert.True(t, active.Get(r.task, 1, at))
	assert.Equal(t, "\x00\x01", avatar.Get(r.task, 1, at))
	assert.Equal(t, `{"a": [1]}`, extra.Get(r.task, 1, at))
	assert.EqualValues(t, 1, role.Get(r.task, 1, at))
	assert.Equal(t, "2026", db.Unpack(badges.Get(r.task, 1, at), func(u *db.Unpacker) string { u.Len(); return u.Text() }))
	assert.Equal(t, rt.Opt[int64]{}, team.Get(r.task, 3, at))

	want := export(t, nil, dir)
	require.NoError(t, r.Compact())
	assert.Equal(t, want, export(t, nil, dir))
	assert.EqualValues(t, 4, teams.Insert(r.task, teams.NewRow(), at), "the deleted team 3 keeps its id")
	require.NoError(t, r.Close())
}
