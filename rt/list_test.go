package rt_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

func TestQueueReusesItsRoomAndSharesNoneWithACopy(t *testing.T) {
	queue, next := rt.NewList[int64](), int64(0)
	turn := func() {
		for range 1000 {
			queue.Enqueue(next + 10)
			if queue.Shift(at) != next {
				t.Fatal("out of order at", next)
			}
			next++
		}
	}
	queue.Items = rt.Range(0, 10, at).Items
	turn()
	assert.Zero(t, testing.AllocsPerRun(3, turn))

	original, want := queue, slices.Clone(queue.Items)
	queue = rt.CopyList(nil, original, nil)
	turn()
	assert.Equal(t, want, original.Items)
}

func TestListAgainstModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, model := rt.NewList[int](), []int{}
		position := func(t *rapid.T) int {
			if len(model) == 0 {
				t.Skip()
			}
			return rapid.IntRange(0, len(model)-1).Draw(t, "position")
		}
		push := func(t *rapid.T) {
			v := rapid.Int().Draw(t, "v")
			rapid.SampledFrom([]func(int){list.Push, list.Enqueue, list.Enqueue}).Draw(t, "how")(v)
			model = append(slices.Clone(model), v)
		}
		t.Repeat(map[string]func(*rapid.T){
			"push": push, "push again": push,
			"set": func(t *rapid.T) {
				i := position(t)
				list.Set(int64(i), i, at)
				model[i] = i
			},
			"pop": func(t *rapid.T) {
				position(t)
				require.Equal(t, model[len(model)-1], list.Latest(at))
				require.Equal(t, model[len(model)-1], list.Pop(at))
				model = model[:len(model)-1]
			},
			"shift": func(t *rapid.T) {
				position(t)
				require.Equal(t, rt.Some(model[0]), rt.Maybe(list.First()))
				require.Equal(t, model[0], list.Shift(at))
				model = model[1:]
			},
			"slice": func(t *rapid.T) {
				from, to := rapid.Int64().Draw(t, "from"), rapid.Int64().Draw(t, "to")
				var want []int
				for i, v := range model {
					if from <= int64(i) && int64(i) < to {
						want = append(want, v)
					}
				}
				got := list.Slice(from, to)
				require.Equal(t, want, got.Items)
				clear(got.Items)
			},
			"": func(t *rapid.T) {
				require.EqualValues(t, len(model), list.Len())
				for i, v := range model {
					require.Equal(t, v, list.At(int64(i), at))
				}
			},
		})
	})
}

func TestListTraps(t *testing.T) {
	one, empty := rt.NewList(1), rt.NewList[int]()
	for _, i := range []int64{-1, 1, math.MinInt64, math.MaxInt64} {
		rttest.Traps(t, rt.Bounds, "multi index out of range", func() { one.At(i, at) })
		rttest.Traps(t, rt.Bounds, "multi index out of range", func() { one.Set(i, 0, at) })
	}
	rttest.Traps(t, rt.Bounds, "`pop` on an empty multi", func() { empty.Pop(at) })
	rttest.Traps(t, rt.Bounds, "`shift` on an empty multi", func() { empty.Shift(at) })
	rttest.Traps(t, rt.Bounds, "latest of an empty multi", func() { empty.Latest(at) })
	assert.False(t, rt.Maybe(empty.First()).OK)
}

func TestRange(t *testing.T) {
	assert.Equal(t, []int64{-1, 0, 1}, rt.Range(-1, 2, at).Items)
	assert.Empty(t, rt.Range(math.MaxInt64, math.MinInt64, at).Items)
	rttest.Traps(t, rt.OOM, "out of memory", func() { rt.Range(0, 1e12, at) })
	rttest.Traps(t, rt.OOM, "out of memory", func() { rt.Range(math.MinInt64, math.MaxInt64, at) })
}

func TestSortFloatsIsStable(t *testing.T) {
	floats := rapid.SampledFrom([]float64{0, negativeZero, 1, -1, 2.5, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN()})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(floats).Draw(t, "floats")
		got := rt.NewList(slices.Clone(want)...)
		rt.SortFloats(got)
		slices.SortStableFunc(want, func(a, b float64) int { return int(rt.FloatCmp(a, b)) })
		require.True(t, slices.EqualFunc(want, got.Items, sameBits), "%v", got.Items)
	})
}

func TestSortBools(t *testing.T) {
	bools := rt.NewList(true, false, true, false, false)
	rt.SortBools(bools)
	assert.Equal(t, []bool{false, false, false, true, true}, bools.Items)
}

func TestDeepCopyKeepsShape(t *testing.T) {
	type node struct {
		next   *rt.List[*node]
		weight *rt.Map[*node, *node]
	}
	var copyNode func(*rt.Copier, *node) *node
	copyNode = func(c *rt.Copier, n *node) *node {
		dup, fresh := rt.Duplicate(c, n)
		if fresh {
			dup.next, dup.weight = rt.CopyList(c, n.next, copyNode), rt.CopyMap(c, n.weight, copyNode, copyNode)
		}
		return dup
	}
	root := &node{rt.NewList[*node](), rt.NewMap[*node, *node]()}
	for range 20 {
		leaf := &node{next: root.next}
		root.next.Push(leaf)
		root.weight.Set(leaf, root)
	}

	dup := rt.Copy(root, copyNode)
	require.EqualValues(t, 20, dup.next.Len())
	for i, leaf := range dup.next.Items {
		assert.NotSame(t, root.next.Items[i], leaf)
		assert.Same(t, dup.next, leaf.next)
		assert.Nil(t, leaf.weight)
		assert.Same(t, dup, dup.weight.Get(leaf, at))
	}
}
