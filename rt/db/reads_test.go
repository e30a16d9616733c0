package db_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/vfs/crashfs"
	"wo/rt/rttest"
	"wo/rt/txn"
)

// A question reads the samples in some way, and spells out all that it learns.
type question func(task *rt.Task) string

func spell(rows func(func(int64, *sample) bool), take int) string {
	var b strings.Builder
	for id, row := range rows {
		if fmt.Fprint(&b, id, *row); take == 1 {
			break
		}
		take--
	}
	return b.String()
}

func (q *querying) question() question {
	d := q.dice
	id, take := q.anyID()+d.Int64N(2), pick(d, 1, 1, 3, math.MaxInt)
	index, where := pick(d, sampleIndexes...), q.condition(d.IntN(3))
	var r db.Range
	for _, column := range index.columns[:d.IntN(len(index.columns)+1)] {
		r.Equal = append(r.Equal, q.someValue(column).key)
	}
	if rest := index.columns[len(r.Equal):]; len(rest) > 0 {
		for _, bound := range []*db.Bound{&r.Low, &r.High} {
			*bound = pick(d, db.Bound{}, db.Bound{}, db.Including(q.someValue(rest[0]).key), db.Excluding(q.someValue(rest[0]).key))
		}
		r.SortBy, r.Descending = d.IntN(len(rest)+1), d.IntN(2) == 0
	}
	var order []db.Sort
	for _, subject := range d.Perm(len(subjects))[:d.IntN(3)] {
		order = append(order, pick(d, db.Ascending, db.Descending)(subjects[subject]))
	}
	ranging := func(task *rt.Task) string { return spell(index.Scan(task, r), take) }
	selecting := func(task *rt.Task) string {
		return spell(samples.Select(task, db.Selection{Where: where.filter(), Order: order, Wanted: int64(take % math.MaxInt)}), take)
	}
	return pick(d, ranging, ranging, ranging, selecting, selecting, selecting,
		func(task *rt.Task) string { return fmt.Sprint(db.Lookup(task, samples, id)) },
		func(task *rt.Task) string { return fmt.Sprint(samples.Find(task, id)) },
		func(task *rt.Task) (text string) {
			rt.Catch(func() { text = "is " + label.Get(task, id, at) })
			return text
		},
		func(task *rt.Task) (text string) {
			rt.Catch(func() { text = fmt.Sprint(samples.Row(task, id, at)) })
			return text
		},
		func(task *rt.Task) string { return fmt.Sprint(sampleIndexes[4].Referrers(task, id).Items) },
		func(task *rt.Task) string { return fmt.Sprint(index.Count(task, r)) },
		func(task *rt.Task) string { return fmt.Sprint(samples.CountWhere(task, where.filter())) },
		func(task *rt.Task) string { return fmt.Sprint(samples.Count(task)) },
		func(task *rt.Task) string { return spell(samples.Scan(task), take) },
	)
}

// runWithReadSets holds read sets across commits, aborts and losses, against the naive way
// to tell a change: to ask again. It returns the share of needless alarms.
func runWithReadSets(t testing.TB, seed uint64, omit func(*db.Reads)) float64 {
	m := &model{t: t, dice: rand.New(rand.NewPCG(seed, 0)), rows: map[int64]sample{}}
	fs := crashfs.New(seed)
	r, err := start(sampleSchema, fs, dataDir)
	require.NoError(t, err)
	reader := r.newTask()
	ask := func(q question) string { return db.View(reader, func() string { return q(reader) }) }
	type asked struct {
		question
		answer string
		reads  *db.Reads
	}
	var held []asked
	same, needless := 0, 0
	for round := range 200 {
		for q := m.querying(); len(held) < 30; {
			a := asked{question: q.question()}
			a.reads = db.Recording(reader, false, func() { a.answer = ask(a.question) })
			if held = append(held, a); omit != nil {
				omit(a.reads)
			}
		}
		before, aborts := maps.Clone(m.rows), m.dice.IntN(10) == 0
		if fs.Intercept = nil; round%50 == 49 {
			failNext(fs, "sync", syscall.ENOSPC)
		}
		if block(r.task, func() {
			for range 1 + m.dice.IntN(3) {
				m.write(r.task, len(m.rows)/6)
			}
			if aborts {
				abort()
			}
		}) != nil {
			m.rows = before
			block(r.task, func() {}) // waits for the undoing
		}
		held = slices.DeleteFunc(held, func(a asked) bool {
			changed := db.Changed(reader, a.reads)
			if now := ask(a.question); now != a.answer {
				require.True(t, changed, "round %d: missed the change from\n%s\nto\n%s", round, a.answer, now)
			} else if same++; changed {
				needless++
			}
			return changed || m.dice.IntN(10) == 0
		})
	}
	return float64(needless) / float64(same)
}

func TestReadSetsAgreeWithAskingAgain(t *testing.T) {
	for seed := range uint64(3) {
		assert.Less(t, runWithReadSets(t, seed, nil), 0.15)
	}
}

func TestTheModelNoticesOmissionsFromReadSets(t *testing.T) {
	for omitted, omit := range db.Omissions {
		assert.PanicsWithValue(t, "failed", func() { runWithReadSets(panicking{t}, 0, omit) }, omitted)
	}
}

// stockedWith returns a shop with so many items, named by their ids.
func stockedWith(t *testing.T, items int) *running {
	r := mustStart(t, shopV1.Schema, crashfs.New(0))
	block(r.task, func() {
		for i := range items {
			shopV1.items.Insert(r.task, itemRow{name: fmt.Sprintf("%06d", i+1)}, at)
		}
	})
	return r
}

func TestReadSetsEndWhereTheWalkDid(t *testing.T) {
	s, r := shopV1, stockedWith(t, 100)
	task := r.task
	firstThree := func(rows func(func(item, *itemRow) bool)) {
		count := 0
		for range rows {
			if count++; count == 3 {
				break
			}
		}
	}
	insert := func(name string) func() { return func() { s.items.Insert(task, itemRow{name: name}, at) } }
	restock := func(id item) func() { return func() { s.stock.Set(task, id, 1, at) } }
	place := func(id item) func() { return func() { s.orders.Insert(task, orderRow{item: id}, at) } }
	for _, c := range []struct {
		name                string
		read, beside, under func()
	}{
		{"a row", func() { s.stock.Get(task, 1, at) }, restock(2), restock(1)},
		{"an absent id", func() { db.Lookup(task, s.items, 102) }, insert("a"), insert("b")},
		{"an absent key", func() { firstThree(s.byName.Scan(task, db.Range{Equal: []db.Key{db.TextKey("d")}})) }, insert("dd"), insert("d")},
		{"a range", func() { firstThree(s.byName.Scan(task, db.Range{SortBy: 1})) }, insert("000003+"), insert("000002+")},
		{"a selection", func() {
			firstThree(s.items.Select(task, db.Selection{Order: []db.Sort{db.Descending(s.items)}, Wanted: 3}))
		}, restock(50), insert("e")},
		{"a count", func() { s.byItem.Count(task, db.Range{Equal: []db.Key{db.IntKey(item(7))}}) }, place(8), place(7)},
		{"a link", func() {
			s.items.CountWhere(task, db.Linked(s.items, s.item, db.Equal(s.item, db.IntKey(item(9)))))
		}, place(10), place(9)},
	} {
		reads := db.Recording(task, false, func() { db.View(task, func() int { c.read(); return 0 }) })
		c.beside()
		assert.False(t, db.Changed(task, reads), c.name)
		c.under()
		assert.True(t, db.Changed(task, reads), c.name)
	}
}

func TestAReadSetOfManyRowsIsCoarseButSound(t *testing.T) {
	const items = 40_000
	s, r := shopV1, stockedWith(t, items)
	readMany := func() *db.Reads {
		return db.Recording(r.task, false, func() {
			for id := 1; id < items-100; id += 2 {
				itemNamed(r.task, fmt.Sprintf("%06d", id))
			}
		})
	}
	reads := readMany()
	assert.Less(t, reads.Size(), items/2)
	s.stock.Set(r.task, items, 1, at)
	assert.False(t, db.Changed(r.task, reads))
	s.stock.Set(r.task, 4321, 1, at)
	assert.True(t, db.Changed(r.task, reads))

	reads = db.Recording(r.task, false, func() { s.stock.Get(r.task, 1, at) })
	block(r.task, func() {
		for id := item(1); id < items; id += 2 {
			s.stock.Set(r.task, id, 2, at)
		}
	})
	assert.True(t, db.Changed(r.task, reads), "a change that is no longer listed")
}

func TestAWatchFiresOnlyForItsReads(t *testing.T) {
	s, r := shopV1, stockedWith(t, 2)
	watch := func(id item) <-chan rt.Mark {
		changed, stop := db.Recording(r.task, false, func() { s.stock.Get(r.task, id, at) }).Watch()
		t.Cleanup(stop)
		return changed
	}
	fires := func(changed <-chan rt.Mark) {
		select {
		case <-changed:
		case <-time.After(10 * time.Second):
			t.Fatal("the watch did not fire")
		}
	}
	quiet := watch(1)
	for range 2 { // the second check comes after all of the first
		changed := watch(2)
		s.stock.Set(r.task, 2, 1, at)
		fires(changed)
	}
	select {
	case <-quiet:
		t.Fatal("another row fired the watch")
	default:
	}
	reads := db.Recording(r.task, false, func() { s.stock.Get(r.task, 1, at) })
	s.stock.Set(r.task, 1, 1, at)
	late, stop := reads.Watch()
	defer stop()
	fires(quiet)
	fires(late)
}

func TestAnOptimisticStepConflictsOnlyBeforeItActs(t *testing.T) {
	s := shopV1
	write := func(task *rt.Task) { s.stock.Set(task, 3, 1, at) }
	pause := func(task *rt.Task) { task.Wait(func() {}) }
	inBlock := func(act func(*rt.Task)) func(*rt.Task) {
		return func(task *rt.Task) { txn.Run(task, func() { act(task) }, at, at) }
	}
	for name, c := range map[string]struct {
		changed item
		then    func(*rt.Task)
		want    rt.Ending
	}{
		"another row":       {2, write, rt.Finished},
		"its row":           {1, write, rt.Conflicted},
		"under a catch":     {1, func(task *rt.Task) { rt.Try(func() { inBlock(write)(task) }) }, rt.Conflicted},
		"before a file":     {1, func(task *rt.Task) { task.Outward(at) }, rt.Conflicted},
		"before a sleep":    {1, inBlock(pause), rt.Conflicted},
		"after a wait":      {1, func(task *rt.Task) { pause(task); write(task) }, rt.Finished},
		"with no write":     {1, func(*rt.Task) {}, rt.Finished},
		"with a blind one":  {1, func(task *rt.Task) { task.SkipValidation(); write(task) }, rt.Finished},
		"after a good wait": {2, func(task *rt.Task) { inBlock(pause)(task); assert.True(t, task.HoldsStore()) }, rt.Finished},
	} {
		r, out := stockedWith(t, 3), new(rttest.Output)
		task, got := r.newTask(), make(chan int64, 2)
		task.Process.Stdout = out
		listener := rt.SpawnSilent(task, func(_ *rt.Task, n int64) { got <- n })
		steps := rt.Steps{Writes: true, Optimistic: true, Name: func() string { return name }}
		ending := steps.Run(task, at, func() {
			rt.Print(task, "began", at)
			rt.Send(task, listener, int64(1), at)
			s.stock.Get(task, 1, at)
			s.stock.Set(r.task, c.changed, 1, at) // which the step does not hold up
			c.then(task)
		})
		assert.Equal(t, c.want, ending, name)
		rt.Send(task, listener, int64(2), at)
		if ending == rt.Conflicted {
			assert.Equal(t, []any{"", int64(2), int64(0)}, []any{out.String(), <-got, s.stock.Get(r.task, 3, at)}, name)
		} else {
			assert.Equal(t, []any{"began\n", int64(1)}, []any{out.String(), <-got}, name)
		}
	}
}

func TestASearchIsChangedOnlyByRowsThatMatch(t *testing.T) {
	l := newLedger()
	task := mustStart(t, l.Schema, crashfs.New(0)).task
	l.open(task, 3)
	search := func() *db.Reads {
		return db.Recording(task, false, func() {
			db.View(task, func() (rows int) {
				for range l.rows.Select(task, db.Selection{Where: db.Matching(l.words.Query(task, "cred*"))}) {
					rows++
				}
				return rows
			})
		})
	}
	reads, scored := search(), db.Recording(task, false, func() { l.words.Relevance(task, 3, "zero", at) })
	l.add(task, 1, -1)
	assert.False(t, db.Changed(task, reads))
	assert.True(t, db.Changed(task, scored), "a score depends on all rows")
	l.add(task, 2, 1)
	assert.True(t, db.Changed(task, reads), "a row came")
	reads, matched := search(), db.Recording(task, false, func() { l.words.Matches(task, 2, "credit", at) })
	l.add(task, 2, -1)
	assert.True(t, db.Changed(task, reads) && db.Changed(task, matched), "a row left")
}

// It gives the time to find the one client in thousands whom a commit concerns.
func BenchmarkReviewOfIdleReadSets(b *testing.B) {
	const clients, writes = 5000, 200
	s := shopV1
	r, err := start(s.Schema, crashfs.New(0), dataDir)
	require.NoError(b, err)
	task := r.task
	shown, other := s.items.Insert(task, itemRow{name: "shown"}, at), s.items.Insert(task, itemRow{name: "other"}, at)
	for b.Loop() {
		b.StopTimer()
		var stops []func()
		for range clients {
			_, stop := db.Recording(task, false, func() { s.byItem.Referrers(task, int64(shown)) }).Watch()
			stops = append(stops, stop)
		}
		changed, stop := db.Recording(task, false, func() { s.byItem.Referrers(task, int64(other)) }).Watch()
		b.StartTimer()
		block(task, func() {
			for range writes {
				s.orders.Insert(task, orderRow{item: other}, at)
			}
		})
		<-changed
		b.StopTimer()
		for _, stop := range append(stops, stop) {
			stop()
		}
		b.StartTimer()
	}
}
