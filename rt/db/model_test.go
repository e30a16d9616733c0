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
	seat   rt.Opt[int64] // unique within a group

	// Refs to the same table.
	parent  rt.Opt[int64]    // restricts
	owner   rt.Opt[int64]    // cascades
	friends [2]rt.Opt[int64] // are nullified
}

var (
	sampleSchema = db.NewSchema()
	samples      = db.NewTable[int64, sample](sampleSchema, "samples", db.Durable)
	group        = db.NewColumn(samples, "group", db.Int, func(r *sample) *int64 { return &r.group })
	weight       = db.NewColumn(samples, "weight", db.Optional(db.Float), func(r *sample) *rt.Opt[float64] { return &r.weight })
	label        = db.NewColumn(samples, "label", db.Text, func(r *sample) *string { return &r.label })
	code         = db.NewColumn(samples, "code", db.Optional(db.Int), func(r *sample) *rt.Opt[int64] { return &r.code })
	seat         = db.NewColumn(samples, "seat", db.Optional(db.Int), func(r *sample) *rt.Opt[int64] { return &r.seat })

	sampleRef = db.Optional(db.Ref[int64]("samples"))
	parent    = db.NewColumn(samples, "parent", sampleRef, func(r *sample) *rt.Opt[int64] { return &r.parent })
	owner     = db.NewColumn(samples, "owner", sampleRef, func(r *sample) *rt.Opt[int64] { return &r.owner })
	friend    = db.NewColumn(samples, "friend", sampleRef, func(r *sample) *rt.Opt[int64] { return &r.friends[0] })
	ally      = db.NewColumn(samples, "ally", sampleRef, func(r *sample) *rt.Opt[int64] { return &r.friends[1] })

	sampleIndexes = []struct {
		*db.Index[int64, sample]
		columns []int
	}{
		{db.NewIndex(group, weight, label), []int{0, 1, 2}},
		{db.NewIndex(label, group), []int{2, 0}},
		{db.NewIndex(weight), []int{1}},
		{db.NewUniqueIndex(code), []int{3}},
		{db.NewIndex(parent), []int{4}},
		{db.NewUniqueIndex(group, seat), []int{0, 5}},
	}
)

func init() {
	owner.OnDeleteCascade()
	friend.OnDeleteNullify()
	ally.OnDeleteNullify()
	db.NewCheck(ally, "lonely", func(_ *rt.Task, _ int64, r *sample) bool { return r.isSound() }, group, friend, ally)
}

// isSound is the table's check: in a group below zero, a row has both friends or neither.
func (s *sample) isSound() bool { return s.group >= 0 || s.friends[0].OK == s.friends[1].OK }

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
		return optionalValue(s.code)
	case 4:
		return optionalValue(s.parent)
	}
	return optionalValue(s.seat)
}

func optionalValue(o rt.Opt[int64]) value {
	return value{isNil: !o.OK, number: o.Val, key: db.OptKey(o, db.IntKey)}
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
	t      testing.TB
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
	if d.IntN(4) > 0 {
		row.seat = rt.Some(d.Int64N(300))
	}
	for _, ref := range []*rt.Opt[int64]{&row.parent, &row.owner, &row.friends[0]} {
		if d.IntN(4) == 0 {
			*ref = rt.Some(pick(d, m.anyID(), max(0, m.lastID-d.Int64N(3)))) // near ones make chains and cycles
		}
	}
	if row.friends[0].OK && d.IntN(8) > 0 {
		row.friends[1] = pick(d, row.friends[0], rt.Some(m.anyID()))
	}
	return row
}

// A verdict is the code of a write's trap and the column that it blames.
type verdict struct {
	code  rt.Code
	field string
}

// refusal judges the storing of row under id.
func (m *model) refusal(id int64, row sample) (v verdict) {
	if !row.isSound() {
		return verdict{rt.Explicit, "ally"}
	}
	for other, r := range m.rows {
		switch {
		case other == id:
		case row.code.OK && r.code == row.code:
			return verdict{rt.Unique, "code"}
		case row.seat.OK && r.seat == row.seat && r.group == row.group:
			v = verdict{rt.Unique, "group"}
		}
	}
	for i, ref := range []rt.Opt[int64]{row.parent, row.owner, row.friends[0], row.friends[1]} {
		if _, found := m.rows[ref.Val]; ref.Val != 0 && !found {
			v = cmp.Or(v, verdict{rt.FK, []string{"parent", "owner", "friend", "ally"}[i]})
		}
	}
	return v
}

// delete deletes a row of the model, unless it must be refused.
func (m *model) delete(id int64) (v verdict) {
	doomed := map[int64]bool{id: true}
	for known := 0; known < len(doomed); {
		known = len(doomed)
		for other, r := range m.rows {
			if doomed[r.owner.Val] {
				doomed[other] = true
			}
		}
	}
	changed := map[int64]sample{}
	for other, r := range m.rows {
		if doomed[other] {
			continue
		} else if doomed[r.parent.Val] {
			return verdict{rt.FK, "parent"}
		}
		for i := range r.friends {
			if doomed[r.friends[i].Val] {
				r.friends[i] = rt.Opt[int64]{}
				changed[other] = r
			}
		}
		if !r.isSound() {
			v = verdict{rt.Explicit, "ally"}
		}
	}
	if v.code == 0 {
		maps.Copy(m.rows, changed)
		maps.DeleteFunc(m.rows, func(id int64, _ sample) bool { return doomed[id] })
	}
	return v
}

// write makes one random write to both, and requires the same outcome.
func (m *model) write(task *rt.Task, deletes int) {
	id, fresh := m.anyID(), m.randomRow()
	row, found := m.rows[id]
	var write func()
	const writes = 16
	choice := m.dice.IntN(writes + deletes)
	switch choice {
	case 0:
		row.group, write = fresh.group, func() { group.Set(task, id, fresh.group, at) }
	case 1:
		row.weight, write = fresh.weight, func() { weight.Set(task, id, fresh.weight, at) }
	case 2:
		row.label, write = fresh.label, func() { label.Set(task, id, fresh.label, at) }
	case 3:
		row.code, write = fresh.code, func() { code.Set(task, id, fresh.code, at) }
	case 4:
		row.parent, write = fresh.parent, func() { parent.Set(task, id, fresh.parent, at) }
	case 5:
		row.owner, write = fresh.owner, func() { owner.Set(task, id, fresh.owner, at) }
	case 6:
		row.friends[0], write = fresh.friends[0], func() { friend.Set(task, id, fresh.friends[0], at) }
	case 7:
		edit := func(r *sample) {
			r.group, r.seat, r.label, r.friends = fresh.group, fresh.seat, fresh.label, fresh.friends
		}
		edit(&row)
		write = func() { db.Update(task, samples, id, edit, at, seat, friend, label, group, ally) }
	default:
		if write = func() { samples.Delete(task, id, at) }; choice < writes {
			id, row, found = m.lastID+1, fresh, true
			write = func() { require.Equal(m.t, id, samples.Insert(task, row, at)); m.lastID++ }
		}
	}
	want := verdict{code: rt.DB}
	if found && choice >= writes {
		want = m.delete(id)
	} else if found {
		if want = m.refusal(id, row); want.code == 0 {
			m.rows[id] = row
		}
	}
	got := cmp.Or(rt.Catch(write), new(rt.Trap))
	require.Equal(m.t, want, verdict{got.Code, got.Field})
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
		deletes := []int{1, 1, 90, 4}[step*4/steps] // grow, shrink, and grow again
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
	t.Parallel()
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
