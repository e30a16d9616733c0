package ordered

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt/db/cow"
)

type pair struct {
	key string
	id  int64
}

func (p pair) item() *Item { return new(NewItem([]byte(p.key), p.id)) }

func comparePairs(a, b pair) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.id, b.id)) }

// requireHolds walks the tree both ways, and seeks a sample of its items.
func requireHolds(t *testing.T, tree *Tree, pairs []pair) {
	t.Helper()
	want := slices.SortedFunc(slices.Values(pairs), comparePairs)
	end := pair{"\xff", 0}.item()
	c := tree.Seek(new(Item))
	for i, p := range want {
		if !c.Below(end) || c.ID() != p.id || !c.Has(p.item()) || i%7 == 0 && tree.Seek(p.item()) != c {
			t.Fatalf("item %d of %d is not %v", i, len(want), p)
		}
		c = c.Next()
	}
	require.True(t, c == tree.Seek(end))
	for from := 0; from < len(want); from += 11 {
		to := min(from+from*from%(1+from%7*500), len(want)-1)
		low, high := want[from].item(), want[to].item()
		if span := tree.Span(low, high); span.Len != to-from || to > from && span != (Span{tree.Seek(low), tree.Seek(high), to - from}) {
			t.Fatalf("the span from item %d to item %d has %d", from, to, span.Len)
		}
	}
	require.Equal(t, len(want), tree.Span(new(Item), end).Len)
	for _, p := range slices.Backward(want) {
		if c = c.Prev(); c.ID() != p.id {
			t.Fatalf("going back, %v is missing", p)
		}
	}
}

func TestTreeAgreesWithASortedSlice(t *testing.T) {
	keys := map[string]func(dice *rand.Rand, id int64) string{
		"random":     func(dice *rand.Rand, _ int64) string { return fmt.Sprintf("%06d", dice.IntN(1e6)) },
		"few":        func(dice *rand.Rand, _ int64) string { return fmt.Sprint(dice.IntN(3)) },
		"ascending":  func(_ *rand.Rand, id int64) string { return fmt.Sprintf("%012d", id) },
		"descending": func(_ *rand.Rand, id int64) string { return fmt.Sprintf("%012d", 1e6-id) },
		"paths": func(dice *rand.Rand, _ int64) string {
			return fmt.Sprint(strings.Repeat("dir/", dice.IntN(12)), dice.IntN(300), ".")
		},
		"urls": func(dice *rand.Rand, _ int64) string {
			return fmt.Sprintf("https://example.com/articles/%d.", dice.IntN(1e4))
		},
		"same": func(*rand.Rand, int64) string { return "one key that is far from inline" },
		"long": func(dice *rand.Rand, _ int64) string { return fmt.Sprintf("%0*d.", 12+dice.IntN(9), dice.IntN(900)) },
	}
	for name, key := range keys {
		t.Run(name, func(t *testing.T) {
			dice := rand.New(rand.NewPCG(1, 2))
			var tree Tree
			var pairs []pair
			id := int64(wideID - 30000) // the later rounds have ids on both sides of it
			var clock cow.Clock
			for round, size := range []int{9000, 300, 5000, 0, 70, 1, 8000, 2000} {
				fork, forked := tree, slices.Clone(pairs)
				clock.Freeze()
				for len(pairs) != size {
					if grow := len(pairs) < size; len(pairs) == 0 || grow == (dice.IntN(4) > 0) {
						id++
						pairs = append(pairs, pair{key(dice, id), id})
						tree.Insert(pairs[len(pairs)-1].item(), clock)
					} else {
						i := dice.IntN(len(pairs)) * (round / 2 % 2) // at random, or as a queue
						tree.Delete(pairs[i].item(), clock)
						pairs[i] = pairs[0]
						pairs = pairs[1:]
					}
				}
				requireHolds(t, &tree, pairs)
				requireHolds(t, &fork, forked)
				if round%3 == 0 {
					var b Builder
					for _, p := range slices.SortedFunc(slices.Values(pairs), func(a, b pair) int { return cmp.Compare(a.id, b.id) }) {
						b.Add([]byte(p.key), p.id)
					}
					tree = b.Tree()
					requireHolds(t, &tree, pairs)
				}
			}
		})
	}
}
