package db_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/guest"
	"wo/rt/db/journal"
	"wo/rt/db/tools"
)

func run(t *testing.T, store *db.Store, err error) *running {
	t.Helper()
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return &running{Store: store, task: rt.NewProcess(store).NewTask()}
}

func owning(t *testing.T, s *shop, dir string) *running {
	t.Helper()
	store, err := s.OpenDir(dir, db.Options{Concurrent: true, Stderr: new(lockedBuffer)})
	return run(t, store, err)
}

func visitor(t *testing.T, s *shop, dir string) *running {
	t.Helper()
	store, err := s.OpenGuest(dir, db.Options{Stderr: new(lockedBuffer)})
	return run(t, store, err)
}

// A deaf journal never says that there is more, so its store learns only by asking.
type deaf struct {
	journal.Journal
	beforeLock func()
	lapsed     atomic.Bool // Lock neither locks nor catches up, as after a right that was lost unawares
}

func newDeaf(t *testing.T, dir string) *deaf {
	j, err := guest.Open(dir)
	require.NoError(t, err)
	return &deaf{Journal: j, beforeLock: func() {}}
}

func (*deaf) Await(ctx context.Context, _ journal.Position) error {
	<-ctx.Done()
	return ctx.Err()
}

func (d *deaf) Lock(after journal.Position, each func(journal.Entry) error) error {
	if d.beforeLock(); d.lapsed.Load() {
		return nil
	}
	return d.Journal.Lock(after, each)
}

func (d *deaf) visit(t *testing.T, s *shop) *running {
	store, err := s.Visit(d, "", db.Options{Stderr: new(lockedBuffer)})
	return run(t, store, err)
}

func TestOwnerAndGuestsLoseNoUpdateAndSeeAllThatWasAcknowledged(t *testing.T) {
	s, dir := shopV1, t.TempDir()
	app := owning(t, s, dir)
	tea := s.items.Insert(app.task, itemRow{name: "tea"}, at)
	all := []*running{app, visitor(t, s, dir), newDeaf(t, dir).visit(t, s)}
	var working sync.WaitGroup
	var added atomic.Int64
	for i := range 3 * len(all) {
		working.Go(func() {
			for range 20 {
				task, stock := all[i%len(all)].newTask(), int64(0)
				if block(task, func() {
					stock = s.stock.Get(task, tea, at) + 1
					s.stock.Set(task, tea, stock, at)
					s.orders.Insert(task, orderRow{item: tea}, at)
				}) == nil {
					added.Add(1)
					assert.GreaterOrEqual(t, s.stock.Get(all[(i+1)%len(all)].newTask(), tea, at), stock)
				}
			}
		})
	}
	working.Wait()
	require.Greater(t, added.Load(), int64(100))
	for _, r := range all {
		assert.Equal(t, added.Load(), s.stock.Get(r.newTask(), tea, at))
		assert.Len(t, s.byItem.Referrers(r.newTask(), int64(tea)).Items, int(added.Load()))
	}
	_, err := tools.Store{Path: dir}.Check()
	assert.NoError(t, err)
}

func TestAGuestGoesOnAcrossStopsStartsCompactionsAndImports(t *testing.T) {
	s, dir := shopV1, t.TempDir()
	app := owning(t, s, dir)
	tool := newDeaf(t, dir).visit(t, s)
	agree := func() { t.Helper(); require.Equal(t, s.contents(app.newTask()), s.contents(tool.newTask())) }
	for i := range 4 {
		s.items.Insert(app.task, itemRow{name: fmt.Sprint(i)}, at)
	}
	agree()
	require.NoError(t, app.Close())
	s.name.Set(tool.task, 1, "written alone", at)
	app = owning(t, s, dir)
	agree()

	s.items.Delete(app.task, 2, at)
	s.items.Delete(app.task, 4, at)
	for _, name := range []string{"2", "written alone"} { // the names change places
		require.NoError(t, app.Compact())
		require.Nil(t, block(app.task, func() {
			other := s.name.Get(app.task, 1, at)
			s.name.Set(app.task, 3, "", at)
			s.name.Set(app.task, 1, name, at)
			s.name.Set(app.task, 3, other, at)
			s.orders.Insert(app.task, orderRow{item: 3}, at)
		}))
	}
	s.stock.Set(app.task, 3, 9, at)
	require.NoError(t, app.Compact())
	agree()
	requireTrap(t, rt.Unique, "unique index violation", func() { s.items.Insert(tool.task, itemRow{name: "2"}, at) })

	require.NoError(t, app.Close())
	_, err := tools.Store{Path: dir}.Import(strings.NewReader(`{"table":"items","id":8,"row":{"name":"imported","stock":1}}`))
	require.NoError(t, err)
	assert.EqualValues(t, 9, s.items.Insert(tool.task, itemRow{name: "last"}, at))
	app = owning(t, s, dir)
	agree()
}

func TestAProgramWithOneTaskLetsGuestsInWhileItWaits(t *testing.T) {
	s, dir := shopV1, t.TempDir()
	store, err := s.OpenDir(dir, db.Options{})
	app, tool := run(t, store, err), visitor(t, s, dir)
	var writing sync.WaitGroup
	writing.Go(func() { s.items.Insert(tool.task, itemRow{name: "tea"}, at) })
	s.items.Wait(app.task, 0, 0, at)
	writing.Wait()
	assert.Equal(t, "1:tea=0[] ", s.contents(app.task))
}

func TestWhatIsReadUnderALostRightNeverLeavesTheProcess(t *testing.T) {
	s, dir := shopV1, t.TempDir()
	app, j := owning(t, s, dir), newDeaf(t, dir)
	tea := s.items.Insert(app.task, itemRow{name: "tea"}, at)
	node := j.visit(t, s)
	j.lapsed.Store(true)
	read := func() {
		task := node.newTask()
		require.Nil(t, block(task, func() { s.stock.Get(task, tea, at) }))
		task.Outward(at)
	}
	read()
	s.stock.Set(app.task, tea, 1, at)
	requireLost(t, read)
	requireLost(t, func() { s.stock.Set(node.newTask(), tea, 5, at) })
	assert.EqualValues(t, 1, s.stock.Get(node.newTask(), tea, at))
}

// withReviews is the first shop with a column, a table that refers to items, and a transient one that does too.
func withReviews(change func(s *shop, rank *db.Column[order, orderRow, int64])) (s *shop, reviews, views *db.Table[order, orderRow]) {
	s = newShop(1)
	rank := db.NewColumn(s.orders, "rank", db.Int, func(r *orderRow) *int64 { return &r.rank })
	rank.SetDefault(func(*rt.Task) int64 { return defaultRank })
	reviews, views = db.NewTable[order, orderRow](s.Schema, "reviews", db.Durable), db.NewTable[order, orderRow](s.Schema, "views", db.Transient)
	db.NewColumn(reviews, "item", db.Ref[item]("items"), func(r *orderRow) *item { return &r.item }).OnDeleteCascade()
	db.NewColumn(views, "item", db.Ref[item]("items"), func(r *orderRow) *item { return &r.item })
	change(s, rank)
	return s, reviews, views
}

func TestTwoReleasesRunSideBySideAcrossAdditions(t *testing.T) {
	old, dir := shopV1, t.TempDir()
	app := owning(t, old, dir)
	tea, jam := old.items.Insert(app.task, itemRow{name: "tea"}, at), old.items.Insert(app.task, itemRow{name: "jam"}, at)
	place := func() { old.orders.Insert(app.task, orderRow{item: tea}, at) }
	place()
	s, reviews, views := withReviews(func(*shop, *db.Column[order, orderRow, int64]) {})
	_, err := s.OpenGuest(dir, db.Options{})
	require.ErrorIs(t, err, db.ErrOtherSchema)

	j := newDeaf(t, dir)
	j.beforeLock = sync.OnceFunc(place)
	store, err := s.Join(j, dir, func(why error) error { return why }, db.Options{Stderr: new(lockedBuffer)})
	node := run(t, store, err)
	place()
	review := reviews.Insert(node.task, orderRow{item: tea}, at)
	reviews.Delete(node.task, review, at)
	reviews.Insert(node.task, orderRow{item: jam}, at)
	reviews.Insert(node.task, orderRow{item: tea}, at)
	views.Insert(node.task, orderRow{item: jam}, at)
	old.items.Delete(app.task, jam, at)

	for _, r := range []*running{node, visitor(t, s, dir)} {
		task := r.newTask()
		for id := range order(3) {
			assert.EqualValues(t, defaultRank, s.orders.Row(task, id+1, at).rank)
		}
		assert.EqualValues(t, 1, reviews.Count(task))
		assert.Zero(t, views.Count(task))
	}
	info, err := tools.Store{Path: dir}.Info()
	require.NoError(t, err)
	assert.Equal(t, []int64{3, 3, 3}, info.Tables[1].Values, "every order has its rank on disk")
}

func TestReleasesThatDifferInAVariantOrACheckCannotRunSideBySide(t *testing.T) {
	release := func(checks int, variants ...string) *db.Schema {
		s, size := db.NewSchema(), db.Decl{Name: "Size", Kind: db.Choice}
		for _, name := range variants {
			size.Cases = append(size.Cases, db.Case{Name: name})
		}
		s.Declare(size)
		boxes := db.NewTable[item, int64](s, "boxes", db.Durable)
		db.NewCheck(db.NewColumn(boxes, "size", db.Enum[int64]("Size"), func(r *int64) *int64 { return r }), "", func(*rt.Task, item, *int64) bool { return true })
		boxes.DigestChecks(checks)
		return s
	}
	dir, o := t.TempDir(), db.Options{Concurrent: true, Stderr: new(lockedBuffer)}
	store, err := release(5, "Small", "Large").OpenDir(dir, o)
	run(t, store, err)
	for why, s := range map[string]*db.Schema{
		"the type of boxes.size differs":                release(5, "Small"),
		"the unique keys or the checks of boxes differ": release(6, "Small", "Large"),
	} {
		_, err := s.Join(newDeaf(t, dir), dir, func(reason error) error { return reason }, o)
		assert.EqualError(t, err, why)
		_, err = s.OpenGuest(dir, o)
		assert.ErrorIs(t, err, db.ErrOtherSchema)
	}
}

func TestAnyOtherChangeWaitsForOlderProgramsAndLeavesThemBehind(t *testing.T) {
	for why, change := range map[string]func(*shop, *db.Column[order, orderRow, int64]){
		`the migration "m" is new`:                       func(s *shop, _ *db.Column[order, orderRow, int64]) { s.Migrate("m", func(*rt.Task) {}) },
		"orders.rank is new, and is computed or checked": func(_ *shop, rank *db.Column[order, orderRow, int64]) { rank.DefaultVaries() },
		"the unique keys or the checks of items differ":  func(s *shop, _ *db.Column[order, orderRow, int64]) { db.NewUniqueIndex(s.stock) },
	} {
		old, dir := shopV1, t.TempDir()
		app := owning(t, old, dir)
		s, _, _ := withReviews(change)
		store, err := s.Join(newDeaf(t, dir), dir, func(reason error) error {
			assert.EqualError(t, reason, why)
			old.orders.Insert(app.task, orderRow{item: old.items.Insert(app.task, itemRow{name: "last"}, at)}, at)
			return nil
		}, db.Options{Stderr: new(lockedBuffer)})
		node := run(t, store, err)
		assert.EqualValues(t, defaultRank, s.orders.Row(node.task, 1, at).rank)
		assert.ErrorIs(t, app.Health(), db.ErrLeftBehind, why)
		assert.Contains(t, rt.Catch(func() { old.items.Count(app.newTask()) }).Msg, db.ErrLeftBehind.Error())
		s.items.Insert(node.task, itemRow{name: "next", stock: 1}, at)
	}
}
