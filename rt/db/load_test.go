package db_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt/db/vfs/crashfs"
)

// Long runs of inserts are decoded in batches. The second release reads those of the first
// the ordinary way, as they lack a column, and so it does whatever interrupts a run.
func TestLongRunsOfInsertsLoadWhole(t *testing.T) {
	t.Parallel()
	fs, want := crashfs.New(1), map[order]orderRow{}
	for round, s := range []*shop{shopV2, shopV1, shopV2, shopV2} {
		r := mustStart(t, s.Schema, fs)
		require.EqualValues(t, len(want), s.orders.Count(r.task))
		for id, row := range want {
			if s == shopV1 {
				row.rank = 0
			}
			if got := s.orders.Row(r.task, id, at); got != row {
				t.Fatalf("in round %d, row %d is %v, not %v", round, id, got, row)
			}
		}
		require.Nil(t, block(r.task, func() {
			thing := s.items.Insert(r.task, itemRow{name: fmt.Sprint(round)}, at)
			for i := range []int{45000, 10000, 20000, 0}[round] {
				row := orderRow{thing, fmt.Sprint("note ", i%(1+i/100)), defaultRank}
				if round == 2 && i == 9000 {
					row.note = strings.Repeat("long", 10000)
				}
				id := s.orders.Insert(r.task, row, at)
				if s == shopV1 {
					row.rank -= int64(id) // as the second release fills it
				}
				if want[id] = row; round == 2 && i == 19000 {
					s.orders.Delete(r.task, id-2000, at)
					delete(want, id-2000)
				}
			}
		}))
		require.NoError(t, r.Close())
	}
}
