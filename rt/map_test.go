package rt_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wo/rt"
	"wo/rt/rttest"
)

var negativeZero = math.Copysign(0, -1)

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func TestMapAgainstModel(t *testing.T) {
	float := func(n int) float64 {
		return append([]float64{negativeZero, math.NaN()}, float64(n))[min(n, 2)]
	}
	objects := make([]int, 400)
	checkMap(t, "Int", func(n int) int64 { return int64(n) << 40 })
	checkMap(t, "Text", func(n int) string { return strconv.Itoa(n)[rt.BoolToInt(n == 0):] })
	checkMap(t, "Float", float)
	checkMap(t, "?Float", func(n int) rt.Opt[float64] { return rt.Maybe(float(max(n-1, 0)), n > 0) })
	checkMap(t, "?Int", func(n int) rt.Opt[int64] { return rt.Maybe(int64(max(n-1, 0)), n > 0) })
	checkMap(t, "object", func(n int) *int { return &objects[n] })
	checkMap(t, "interface", func(n int) any { return &objects[n] })
}

// checkMap compares a map with a list of the numbers that its keys were made from.
func checkMap[K comparable](t *testing.T, name string, key func(int) K) {
	t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		keys := rapid.SampledFrom([]int{3, 12, 60, 400}).Draw(t, "keys")
		m, model := rt.NewMap[K, int](), []int{}
		for _, adding := range rapid.SliceOfN(rapid.IntRange(0, 10), 1, 8).Draw(t, "share of additions") {
			position := 0
			for range 2 * keys {
				n := random.IntN(keys)
				i := slices.Index(model, n)
				if v, ok := m.Lookup(key(n)); ok != (i >= 0) || ok && v != n {
					t.Fatalf("key %d gives %d, %t", n, v, ok)
				}
				if random.IntN(10) < adding {
					m.Set(key(n), n)
					if i < 0 {
						model = append(model, n)
					}
				} else if m.Remove(key(n)) {
					model = slices.Delete(model, i, i+1)
				}
				if position++; random.IntN(4) == 0 {
					position = random.IntN(keys)
				}
				if position < len(model) && m.ValAt(int64(position), at) != model[position] {
					t.Fatalf("wrong entry at %d", position)
				}
			}
			original := m
			m = rt.CopyMap(nil, m, nil, nil)
			original.Remove(key(0))
			require.EqualValues(t, len(model), m.Len())
			require.Equal(t, model, m.Values().Items)
			for i, k := range m.Keys().Items {
				require.Equal(t, model[i], m.Get(k, at))
			}
		}
	}))
}

func TestRestoreKeepsKeysThatMatch(t *testing.T) {
	for _, others := range []int{0, 100} {
		m := rt.NewMap[float64, string]()
		m.Restore(0, "zero")
		m.Restore(negativeZero, "minus zero")
		for n := range others {
			m.Restore(float64(n+1), "")
		}
		assert.Equal(t, []string{"zero", "minus zero"}, m.Values().Items[:2])
		assert.Equal(t, "zero", m.Value(negativeZero))
		assert.True(t, m.Remove(0))
		assert.Equal(t, "minus zero", m.Value(0))
	}
}

func TestMapTraps(t *testing.T) {
	m := rt.NewMap[bool, string]()
	m.Set(true, "yes")
	assert.Equal(t, "", m.Value(false))
	rttest.Traps(t, rt.Key, "missing map key", func() { m.Get(false, at) })
	rttest.Traps(t, rt.Bounds, "map slot out of range", func() { m.KeyAt(1, at) })
	rttest.Traps(t, rt.Bounds, "map slot out of range", func() { m.ValAt(-1, at) })
}

// Each of these would take minutes if a step cost as much as the map is long.
func TestLargeMapsDrainInAnyOrder(t *testing.T) {
	const size = 300_000
	for name, position := range map[string]func(step, left int64) int64{
		"oldest":    func(_, _ int64) int64 { return 0 },
		"newest":    func(_, left int64) int64 { return left - 1 },
		"in a loop": func(step, left int64) int64 { return step % left },
		"scattered": func(step, left int64) int64 { return step * 7919 % left },
	} {
		m := rt.NewMap[int64, bool]()
		for k := range int64(size) {
			m.Set(k, true)
		}
		for step := range int64(size) {
			m.Remove(m.KeyAt(position(step, m.Len()), at))
		}
		assert.Zero(t, m.Len(), name)
	}
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}

func TestQueuesStayInBoundedMemory(t *testing.T) {
	before := liveHeap()
	list, m := rt.NewList[int64](), rt.NewMap[int64, int64]()
	for i := range int64(2_000_000) {
		list.Push(i)
		m.Set(i, i)
		if i >= 100 {
			m.Remove(list.Shift(at))
		}
	}
	assert.Less(t, liveHeap()-before, int64(1<<20))
	assert.Equal(t, list.Items, m.Keys().Items)
}

func BenchmarkMap(b *testing.B) {
	for _, size := range []int{4, 1000, 1_000_000} {
		benchmarkMap(b, "Int", size, func(n int) int64 { return int64(n) * 7919 })
		benchmarkMap(b, "Text", size, func(n int) string { return "key-" + strconv.Itoa(n) })
	}
}

// benchmarkMap counts words: it adds each key, then finds each four times.
func benchmarkMap[K comparable](b *testing.B, name string, size int, key func(int) K) {
	keys := make([]K, 5*size)
	for i := range keys {
		keys[i] = key(i % size)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(4*size, func(i, j int) { keys[size+i], keys[size+j] = keys[size+j], keys[size+i] })
	name += "/" + strconv.Itoa(size)
	b.Run(name+"/rt", func(b *testing.B) {
		for b.Loop() {
			m := rt.NewMap[K, int64]()
			for _, k := range keys {
				*m.Slot(k)++
			}
		}
	})
	b.Run(name+"/go", func(b *testing.B) {
		var m map[K]int64 // out here, so that it is on the heap too
		for b.Loop() {
			m = map[K]int64{}
			for _, k := range keys {
				m[k]++
			}
		}
	})
}

// Requests share the maps that none of them changes.
func TestPositionsAmongHolesCanBeReadAtOnce(t *testing.T) {
	m := rt.NewMap[int64, int64]()
	for i := range int64(600) {
		m.Set(i, i)
	}
	for i := range int64(300) {
		m.Remove(2*i + 1)
	}
	var readers sync.WaitGroup
	for _, stride := range []int64{1, 7, 101} {
		readers.Go(func() {
			for i := range int64(3000) {
				position := i * stride % 300
				assert.Equal(t, 2*position, m.KeyAt(position, ""))
			}
		})
	}
	readers.Wait()
}
