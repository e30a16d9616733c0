package db_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/vfs/crashfs"
)

// subjects follows the numbering of [sample.value], and ends with the id.
var subjects = []db.Subject{group, weight, label, code, parent, seat, samples}

const idSubject = 6

// A condition is a filter, and what the model makes of it.
type condition struct {
	text   string
	filter func() db.Filter
	holds  func(id int64) bool
}

// A querying writes conditions on the rows that a model has now.
type querying struct {
	*model
	ids    []int64
	values map[int64][]value
}

func (m *model) querying() *querying {
	q := &querying{m, slices.Sorted(maps.Keys(m.rows)), map[int64][]value{}}
	for id, row := range m.rows {
		for column := range idSubject {
			q.values[id] = append(q.values[id], row.value(column))
		}
		q.values[id] = append(q.values[id], optionalValue(rt.Some(id)))
	}
	return q
}

func (q *querying) someValue(subject int) value {
	switch {
	case len(q.ids) > 0 && q.dice.IntN(4) > 0:
		return q.values[pick(q.dice, q.ids...)][subject]
	case subject == idSubject:
		return optionalValue(pick(q.dice, rt.Opt[int64]{}, rt.Some(q.anyID()), rt.Some[int64](math.MaxInt64), rt.Some[int64](math.MinInt64)))
	}
	return new(q.randomRow()).value(subject)
}

func (q *querying) condition(depth int) condition {
	d := q.dice
	subject := d.IntN(len(subjects))
	switch kind := d.IntN(4 + 4*min(depth, 1)); kind {
	case 0, 1:
		wanted, keys := []value{}, []db.Key{}
		for range pick(d, 1, 1, 1, 0, 2, 3, 20) {
			v := q.someValue(subject)
			wanted, keys = append(wanted, v), append(keys, v.key)
		}
		return condition{fmt.Sprint(subject, " in ", keys), func() db.Filter { return db.Among(subjects[subject], slices.Clone(keys)) }, func(id int64) bool {
			v := q.values[id][subject]
			return v.rank() <= 0 && slices.ContainsFunc(wanted, func(w value) bool { return v.compare(w) == 0 })
		}}
	case 2, 3:
		if d.IntN(8) == 0 {
			return condition{fmt.Sprint(subject, " != nil"), func() db.Filter { return db.Above(subjects[subject], db.PastNil()) },
				func(id int64) bool { return !q.values[id][subject].isNil }}
		}
		limit, least, side := q.someValue(subject), d.IntN(2), kind-2
		bound := []func(db.Key) db.Bound{db.Including, db.Excluding}[least](limit.key)
		filter := []func(db.Subject, db.Bound) db.Filter{db.Above, db.Below}[side]
		return condition{fmt.Sprint(subject, []string{" above ", " below "}[side], bound), func() db.Filter { return filter(subjects[subject], bound) }, func(id int64) bool {
			v := q.values[id][subject]
			return v.rank() == 0 && limit.rank() == 0 && v.compare(limit)*(1-2*side) >= least
		}}
	case 4:
		return q.link(q.condition(depth - 1))
	default:
		a, b := q.condition(depth-1), q.condition(depth-1)
		if kind == 5 {
			return condition{"(" + a.text + " or " + b.text + ")", func() db.Filter { return db.Any(a.filter(), b.filter()) },
				func(id int64) bool { return a.holds(id) || b.holds(id) }}
		}
		return condition{"(" + a.text + " and " + b.text + ")", func() db.Filter { return db.All(a.filter(), b.filter()) },
			func(id int64) bool { return a.holds(id) && b.holds(id) }}
	}
}

func (q *querying) link(where condition) condition {
	ends := pick(q.dice, [2]int{4, idSubject}, [2]int{idSubject, 4}, [2]int{3, 5}, [2]int{5, 3}, [2]int{1, 1}, [2]int{2, 2}, [2]int{idSubject, idSubject})
	near, far, keys := ends[0], ends[1], map[db.Key]bool{}
	for _, id := range q.ids {
		if v := q.values[id][far]; v.rank() == 0 && where.holds(id) {
			keys[v.key] = true
		}
	}
	return condition{fmt.Sprintf("%d to %d where %s", near, far, where.text),
		func() db.Filter { return db.Linked(subjects[near], subjects[far], where.filter()) },
		func(id int64) bool { return keys[q.values[id][near].key] }}
}

// selection runs one random selection on both.
func (m *model) selection(task *rt.Task) { m.querying().compare(task) }

func (q *querying) compare(task *rt.Task) {
	d := q.dice
	where, hint := q.condition(d.IntN(4)), condition{"", func() db.Filter { return nil }, func(int64) bool { return true }}
	if d.IntN(4) == 0 {
		hint = q.condition(1)
	} else if d.IntN(8) == 0 {
		where = hint
	}
	want := slices.DeleteFunc(slices.Clone(q.ids), func(id int64) bool { return !where.holds(id) })
	if got := db.View(task, func() int64 { return samples.CountWhere(task, where.filter()) }); got != int64(len(want)) {
		q.t.Fatalf("where %s: counted %d, not %d", where.text, got, len(want))
	}

	sel := db.Selection{Where: where.filter(), Hint: hint.filter(), Wanted: pick[int64](d, 0, 1, 1, 5, 40)}
	sorts, signs := pick(d, nil, []int{6}, []int{0}, []int{1}, []int{1, 6}, []int{0, 1}, []int{2, 0, 6}, []int{3}, []int{4, 6}, d.Perm(7)[:2]), []int{}
	for _, subject := range sorts {
		down := d.IntN(2)
		sel.Order, signs = append(sel.Order, []func(db.Subject) db.Sort{db.Ascending, db.Descending}[down](subjects[subject])), append(signs, 1-2*down)
	}
	want = slices.DeleteFunc(want, func(id int64) bool { return !hint.holds(id) })
	slices.SortStableFunc(want, func(a, b int64) (order int) {
		for i, subject := range sorts {
			order = cmp.Or(order, signs[i]*q.values[a][subject].compare(q.values[b][subject]))
		}
		return order
	})
	take := pick(d, 1, 30, math.MaxInt, math.MaxInt)
	got := db.View(task, func() (got []int64) {
		for id := range samples.Select(task, sel) {
			if hint.holds(id) {
				got = append(got, id)
			}
			if len(got) == take {
				break
			}
		}
		return got
	})
	if want := want[:min(take, len(want))]; !slices.Equal(want, got) {
		q.t.Fatalf("where %s, hint %s, order %v, wanted %d:\nwant %v\n got %v", where.text, hint.text, sel.Order, sel.Wanted, want, got)
	}
}

// A table of this size makes searches weigh their paths, and change them midway.
func TestSelectionsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	m := &model{t: t, dice: rand.New(rand.NewPCG(5, 0)), rows: map[int64]sample{}}
	r := mustStart(t, sampleSchema, crashfs.New(5))
	block(r.task, func() {
		for range 3000 {
			m.write(r.task, 1)
		}
	})
	q := m.querying()
	for range 2500 {
		q.compare(r.task)
	}
}
