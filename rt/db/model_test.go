package db_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/tools"
	"wo/rt/db/vfs/crashfs"
)

// A sample has a column of each sort of key.
type sample struct {
	group  int64
	weight rt.Opt[float64]
	label  string
	code   rt.Opt[int64] // unique
	parent int64         // a ref to the same table
}

var (
	sampleSchema = db.NewSchema()
	samples      = db.NewTable[int64, sample](sampleSchema, "samples", db.Durable)
	group        = db.NewColumn(samples, "group", db.Int, func(r *sample) *int64 { return &r.group })
	weight       = db.NewColumn(samples, "weight", db.Optional(db.Float), func(r *sample) *rt.Opt[float64] { return &r.weight })
	label        = db.NewColumn(samples, "label", db.Text, func(r *sample) *string { return &r.label })
	code         = db.NewColumn(samples, "code", db.Optional(db.Int), func(r *sample) *rt.Opt[int64] { return &r.code })
	parent       = db.NewColumn(samples, "parent", db.Ref[int64]("samples"), func(r *sample) *int64 { return &r.parent })

	sampleIndexes = []struct {
		*db.Index[int64, sample]
		columns []int
	}{
		{db.NewIndex(group, weight, label), []int{0, 1, 2}},
		{db.NewIndex(label, group), []int{2, 0}},
		{db.NewIndex(weight), []int{1}},
		{db.NewUniqueIndex(code), []int{3}},
		{db.NewIndex(parent), []int{4}},
	}
)

// A value is a column as the model sees it.
type value struct {
	isNil  bool
	number int64
	real   float64
	text   string
	key    db.Key
}

func (s *sample) value(column int) value {
	switch column {
	case 0:
		return value{number: s.group, key: db.IntKey(s.group)}
	case 1:
		return value{isNil: !s.weight.OK, real: s.weight.Val, key: db.OptKey(s.weight, db.FloatKey)}
	case 2:
		return value{text: s.label, key: db.TextKey(s.label)}
	case 3:
		return value{isNil: !s.code.OK, number: s.code.Val, key: db.OptKey(s.code, db.IntKey)}
	}
	return value{number: s.parent, key: db.IntKey(s.parent)}
}

func (v value) rank() int {
	switch {
	case v.isNil:
		return -1
	case math.IsNaN(v.real):
		return 1
	}
	return 0
}

func (v value) compare(w value) int {
	return cmp.Or(v.rank()-w.rank(), cmp.Compare(v.number, w.number), cmp.Compare(v.real, w.real), cmp.Compare(v.text, w.text))
}

// A model is the table as a map, with every rule checked by looking at every row.
type model struct {
	t      *testing.T
	dice   *rand.Rand
	rows   map[int64]sample
	lastID int64
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func (m *model) anyID() int64 { return m.dice.Int64N(m.lastID + 2) }

func (m *model) randomRow() sample {
	d, long := m.dice, strings.Repeat("long ", 30)
	row := sample{
		group: pick[int64](d, 0, 0, 0, 0, 1, -1, 255, 256, -256, -257, math.MinInt64, math.MaxInt64),
		label: pick(d, "", "a", "a\x00", "a\x01", "a\x02", "a\xff", "\x00", "fourteen bytes", "fifteen bytes..", long, long+"er"),
	}
	if d.IntN(5) > 0 {
		row.weight = rt.Some(pick(d, 0, math.Copysign(0, -1), 1.5, -1.5, 5e-324, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN()))
	}
	if d.IntN(20) > 0 {
		row.code = rt.Some(d.Int64N(3000) - 1500)
	}
	if d.IntN(4) == 0 {
		row.parent = m.anyID()
	}
	return row
}

// refusal returns the code of the trap that storing row under id must raise.
func (m *model) refusal(id int64, row sample) rt.Code {
	for other, r := range m.rows {
		if other != id && r.code == row.code {
			return rt.Unique
		}
	}
	if _, found := m.rows[row.parent]; row.parent != 0 && !found {
		return rt.FK
	}
	return 0
}

// write makes one random write to both, and requires the same outcome.
func (m *model) write(task *rt.Task, deletes int) {
	id, fresh := m.anyID(), m.randomRow()
	row, found := m.rows[id]
	var want rt.Code
	var write func()
	switch choice := m.dice.IntN(10 + deletes); {
	case choice < 5:
		id, row, found = m.lastID+1, fresh, true
		write = func() { require.Equal(m.t, id, samples.Insert(task, row, at)); m.lastID++ }
	case choice == 5:
		row.group, write = fresh.group, func() { group.Set(task, id, fresh.group, at) }
	case choice == 6:
		row.weight, write = fresh.weight, func() { weight.Set(task, id, fresh.weight, at) }
	case choice == 7:
		row.label, write = fresh.label, func() { label.Set(task, id, fresh.label, at) }
	case choice == 8:
		row.code, write = fresh.code, func() { code.Set(task, id, fresh.code, at) }
	case choice == 9:
		row.parent, write = fresh.parent, func() { parent.Set(task, id, fresh.parent, at) }
	default:
		write = func() { samples.Delete(task, id, at) }
		for other, r := range m.rows {
			if other != id && r.parent == id {
				want = rt.FK
			}
		}
		defer func() {
			if want == 0 {
				delete(m.rows, id)
			}
		}()
	}
	if want = cmp.Or(want, m.refusal(id, row)); !found {
		want = rt.DB
	}
	require.Equal(m.t, want, cmp.Or(rt.Catch(write), new(rt.Trap)).Code)
	if want == 0 {
		m.rows[id] = row
	}
}

// probe runs one random range on both.
func (m *model) probe(task *rt.Task) {
	d := m.dice
	index, like := pick(d, sampleIndexes...), m.randomRow()
	ids := slices.Sorted(maps.Keys(m.rows))
	keep := func(column int, test func(value) bool) {
		ids = slices.DeleteFunc(ids, func(id int64) bool { return !test(new(m.rows[id]).value(column)) })
	}
	var r db.Range
	fixed := d.IntN(len(index.columns) + 1)
	for _, column := range index.columns[:fixed] {
		want := like.value(column)
		r.Equal = append(r.Equal, want.key)
		keep(column, func(v value) bool { return v.rank() <= 0 && v.compare(want) == 0 })
	}
	rest := index.columns[fixed:]
	for side, bound := range []*db.Bound{&r.Low, &r.High} {
		if len(rest) == 0 || d.IntN(3) > 0 {
			continue
		}
		limit, least := new(m.randomRow()).value(rest[0]), d.IntN(2)
		*bound = []func(db.Key) db.Bound{db.Including, db.Excluding}[least](limit.key)
		keep(rest[0], func(v value) bool { return v.rank() == 0 && limit.rank() == 0 && v.compare(limit)*(1-2*side) >= least })
	}
	r.SortBy, r.Descending = d.IntN(len(rest)+1), d.IntN(2) == 0
	slices.SortStableFunc(ids, func(a, b int64) (order int) {
		for _, column := range rest[:r.SortBy] {
			order = cmp.Or(order, new(m.rows[a]).value(column).compare(new(m.rows[b]).value(column)))
		}
		if r.Descending {
			return -order
		}
		return order
	})
	require.EqualValues(m.t, len(ids), db.View(task, func() int64 { return index.Count(task, r) }))
	take := pick(d, 1, 30, math.MaxInt)
	got := db.View(task, func() (got []int64) {
		for id := range index.Scan(task, r) {
			if got = append(got, id); len(got) == take {
				break
			}
		}
		return got
	})
	if want := ids[:min(take, len(ids))]; !slices.Equal(want, got) {
		m.t.Fatalf("columns %v, %+v:\nwant %v\n got %v", index.columns, r, want, got)
	}
}

func (m *model) requireRows(task *rt.Task) {
	show := func(id int64, r sample) string { return fmt.Sprint(id, r, math.Float64bits(r.weight.Val)) }
	var want []string
	for _, id := range slices.Sorted(maps.Keys(m.rows)) {
		want = append(want, show(id, m.rows[id]))
	}
	require.Equal(m.t, want, db.View(task, func() (got []string) {
		for id, row := range samples.Scan(task) {
			got = append(got, show(id, *row))
		}
		return got
	}))
	require.EqualValues(m.t, len(want), samples.Count(task))
}

// runModel returns an export of the store that a seed ends with.
func runModel(t *testing.T, seed uint64, compacting bool) string {
	m := &model{t: t, dice: rand.New(rand.NewPCG(seed, 0)), rows: map[int64]sample{}}
	fs := crashfs.New(seed)
	r := mustStart(t, sampleSchema, fs)
	var committedID int64
	const steps = 300
	for step := range steps {
		deletes := []int{1, 1, 60, 3}[step*4/steps] // grow, shrink, and grow again
		switch choice := m.dice.IntN(20); {
		case choice < 16:
			before, issued, aborts := maps.Clone(m.rows), m.lastID, choice < 4
			trap := block(r.task, func() {
				for range m.dice.IntN(50) {
					m.write(r.task, deletes)
				}
				if m.probe(r.task); aborts {
					m.rows = before
					abort()
				}
			})
			if require.Equal(t, aborts, trap != nil); !aborts && m.lastID > issued {
				committedID = m.lastID
			}
		case choice == 16:
			issued := m.lastID
			if m.write(r.task, deletes); m.lastID > issued {
				committedID = m.lastID
			}
		case choice == 17 && compacting:
			require.NoError(t, r.Compact())
		case choice == 18:
			require.NoError(t, r.Close())
			fallthrough
		case choice == 19:
			fs = fs.Crash(rand.New(rand.NewPCG(seed, uint64(step))))
			r, m.lastID = mustStart(t, sampleSchema, fs), committedID
			m.requireRows(r.task)
		}
		m.probe(r.task)
		m.probe(r.task)
	}
	m.requireRows(r.task)
	_, err := tools.Store{FS: fs, Path: dataDir}.Check()
	require.NoError(t, err)
	return export(t, fs, dataDir)
}

func TestRandomWorkAgreesWithAModel(t *testing.T) {
	for seed := range uint64(3) {
		require.Equal(t, runModel(t, seed, false), runModel(t, seed, true), "snapshots must recover what the log alone does")
	}
}

// Blocks this large make the store drop its trees and build them again.
func TestLargeBlocksAgreeWithAModel(t *testing.T) {
	m := &model{t: t, dice: rand.New(rand.NewPCG(4, 0)), rows: map[int64]sample{}}
	r := mustStart(t, sampleSchema, crashfs.New(4))
	probes := func(task *rt.Task) {
		for range 40 {
			m.probe(task)
		}
	}
	for round := range 8 {
		before, aborts, readsInside := maps.Clone(m.rows), round%2 == 1, round%4 < 2
		trap := block(r.task, func() {
			for range 1500 {
				m.write(r.task, 4*round)
			}
			if readsInside {
				probes(r.task)
			}
			if aborts {
				m.rows = before
				abort()
			}
		})
		require.Equal(t, aborts, trap != nil)
		probes(r.newTask())
		m.requireRows(r.task)
	}
}
