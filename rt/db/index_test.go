package db_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/txn"
)

// A long commit lets a tree fall behind, or drops it, and ids past 2^32 have a form of their own.
func TestIndexesSurviveLongCommitsAndLargeIDs(t *testing.T) {
	t.Parallel()
	type row struct {
		name string
		rank int64
	}
	schema := db.NewSchema()
	table := db.NewTable[int64, row](schema, "rows", db.Transient)
	name := db.NewColumn(table, "name", db.Text, func(r *row) *string { return &r.name })
	rank := db.NewColumn(table, "rank", db.Int, func(r *row) *int64 { return &r.rank })
	byName, byRank := db.NewUniqueIndex(name), db.NewIndex(rank)
	byName.KeepSorted()

	for _, concurrent := range []bool{false, true} {
		task, dice := rt.NewProcess(schema.OpenMemory(db.Options{Concurrent: concurrent})).NewTask(), rand.New(rand.NewPCG(1, 2))
		all := func(x *db.Index[int64, row], r db.Range) []int64 {
			return db.View(task, func() (ids []int64) {
				for id := range x.Scan(task, r) {
					ids = append(ids, id)
				}
				return ids
			})
		}
		verify := func() {
			ids, rows := all(byRank, db.Range{}), map[int64]row{}
			for _, id := range ids {
				rows[id] = table.Row(task, id, at)
				if found := all(byName, db.Range{Equal: []db.Key{db.TextKey(rows[id].name)}}); !slices.Equal(found, []int64{id}) {
					t.Fatalf("the name of row %d leads to %v", id, found)
				}
			}
			slices.SortStableFunc(ids, func(a, b int64) int { return cmp.Compare(rows[a].rank, rows[b].rank) })
			require.True(t, slices.Equal(ids, all(byRank, db.Range{SortBy: 1})), "by rank")
			slices.SortFunc(ids, func(a, b int64) int { return cmp.Compare(rows[a].name, rows[b].name) })
			require.True(t, slices.Equal(ids, all(byName, db.Range{SortBy: 1})), "by name")
		}
		db.SkipIDs(task, table, 1<<32-15000)
		for round, inserts := range []int{12000, 600, 2200, 2200, 600, 600} {
			trap := rt.Intercept(func() {
				txn.Run(task, func() {
					for i := range inserts {
						id := table.Insert(task, row{fmt.Sprint("a long prefix ", dice.Int()), dice.Int64N(500)}, at)
						switch other := db.Lookup(task, table, id-dice.Int64N(1<<dice.IntN(13))); {
						case !other.OK:
						case i%16 == 0:
							table.Delete(task, other.Val, at)
						case i%16 == 1:
							rank.Set(task, other.Val, dice.Int64N(500), at)
						}
					}
					if round == 4 {
						verify()
					}
					if round%3 == 2 {
						table.Delete(task, -1, at)
					}
				}, at, at)
			})
			require.Equal(t, round%3 == 2, trap != nil)
			verify()
		}
	}
}
