package vm

// This file holds the natives and controls that compiled queries call.

import (
	"cmp"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/query"
)

func view(t *rt.Task, body block)   { db.View(t, body.run) }
func glance(t *rt.Task, body block) { db.Glance(t, body.run) }

func snapshot(t *rt.Task, a []value, at rt.Site) value { return newList(t, a[0].list().Items, at) }

// A visitor runs the body of a control that walks a table, once for each batch of
// rows, until it yields true. The first three registers are then a cursor for
// opNextRow. The batches start small, as a query often wants only its first row.
type visitor struct {
	body        block
	batch       *rowBatch
	size, count int
}

func newVisitor(body block) visitor { return visitor{body: body, batch: body.m.borrowBatch(), size: 1} }

func (v *visitor) add(id int64, r *row) (full bool) {
	v.batch[v.count] = ofPointer(r).tagged(id)
	v.count++
	return v.count == v.size
}

func (v *visitor) flush() (stop bool) {
	*v.body.arg(0), *v.body.arg(1), *v.body.arg(2) = ofPointer(v.batch), ofInt(0), ofInt(int64(v.count))
	v.size, v.count = min(4*v.size, len(v.batch)), 0
	return v.body.run().bool()
}

func (v *visitor) finish() {
	if v.count > 0 {
		v.flush()
	}
	v.body.m.batches = append(v.body.m.batches, v.batch)
}

// A rowBatch holds rows, each tagged with its id.
type rowBatch [64]value

func (m *machine) borrowBatch() *rowBatch {
	if len(m.batches) == 0 {
		return new(rowBatch)
	}
	batch := m.batches[len(m.batches)-1]
	m.batches = m.batches[:len(m.batches)-1]
	return batch
}

func (tb *table) scan(t *rt.Task, body block) {
	v := newVisitor(body)
	for id, r := range tb.Scan(t) {
		if v.add(id, r) && v.flush() {
			break
		}
	}
	v.finish()
}

// find gives the row of an id, or nil.
func (tb *table) find(t *rt.Task, a []value, _ rt.Site) value {
	r, _ := tb.Find(t, a[0].int())
	return ofPointer(r)
}

// A prober runs a probe.
type prober struct {
	*plan.Probe
	index *index
	types []typed.Type // of its keys
}

func (tb *table) prober(probe *plan.Probe) *prober {
	return &prober{probe, tb.indexes[probe.Index], mapSlice(probe.Keys(), typed.Expr.Type)}
}

// usualKeys is how many keys a probe handles without allocating.
const usualKeys = 4

// keyRange returns the range that args ask for: whether the keys could be
// evaluated, the keys, and then the skip and take of a window. It appends the keys to room.
func (p *prober) keyRange(args window, room []db.Key) (r db.Range) {
	if !args.at(0).bool() {
		return r
	}
	for i, keyType := range p.types {
		room = append(room, storeKey(keyType, *args.at(offset(1+i) * valueSize)))
	}
	r = db.Range{Equal: room[:len(p.Equal)], SortBy: p.SortBy, Descending: p.Descending}
	if limits := offset(1+len(p.types)) * valueSize; p.Windowed {
		r.Wanted = query.Reach(args.at(limits).int(), args.at(limits+valueSize).int())
	}
	if p.Low != nil {
		r.Low = bound(p.Low, room[len(p.Equal):])
	}
	if p.High != nil {
		r.High = bound(p.High, room[len(room)-1:])
	}
	return r
}

// bound returns what c says of the first of keys, if it has one.
func bound(c *plan.Comparison, keys []db.Key) db.Bound {
	switch c.Op {
	case typed.Ne:
		return db.PastNil()
	case typed.Le, typed.Ge:
		return db.Including(keys[0])
	}
	return db.Excluding(keys[0])
}

func (p *prober) count(t *rt.Task, a []value, _ rt.Site) value {
	return ofInt(p.index.Count(t, p.keyRange(windowAt(&a[0]), make([]db.Key, 0, usualKeys))))
}

// walk takes the arguments of keyRange after its cursor.
func (p *prober) walk(t *rt.Task, body block) {
	v := newVisitor(body)
	for id, found := range p.index.Scan(t, p.keyRange(windowAt(body.arg(3)), make([]db.Key, 0, usualKeys))) {
		if v.add(id, found) && v.flush() {
			break
		}
	}
	v.finish()
}

// A filter is held in a register behind a pointer. Nil there passes every row too.
func ofFilter(f db.Filter) value { return ofPointer(&f) }

func (v value) filter() db.Filter {
	if v.isNil() {
		return nil
	}
	return *pointer[db.Filter](v)
}

// selector returns the control that walks a selection. After its cursor it takes whether
// the filters could be evaluated, the two filters, a skip and a take.
func (tb *table) selector(order []db.Sort) control {
	return func(t *rt.Task, body block) {
		sel := db.Selection{Order: order, Wanted: query.Reach(body.arg(6).int(), body.arg(7).int())}
		if body.arg(3).bool() {
			sel.Where, sel.Hint = body.arg(4).filter(), body.arg(5).filter()
		}
		v := newVisitor(body)
		for id, found := range tb.Select(t, sel) {
			if v.add(id, found) && v.flush() {
				break
			}
		}
		v.finish()
	}
}

// countWhere takes what follows the cursor of a selector.
func (tb *table) countWhere(t *rt.Task, a []value, _ rt.Site) value {
	return ofInt(tb.CountWhere(t, a[1].filter()))
}

func (tb *table) count(t *rt.Task, _ []value, _ rt.Site) value { return ofInt(tb.Count(t)) }

func storeKey(t typed.Type, v value) db.Key {
	switch f := formOf(t); {
	case typed.IsOptional(t) && v.isNil():
		return db.Key{}
	case f == floatForm:
		return db.FloatKey(v.float())
	case f == textForm:
		return db.TextKey(v.text())
	}
	return db.IntKey(v.int())
}

// unlessVanished takes the handle of a candidate.
func (tb *table) unlessVanished(t *rt.Task, body block) {
	tb.Vanished(t, body.arg(0).int(), func() { body.run() })
}

// A ranking sorts records, each of them a tuple and then its sort keys.
type ranking struct {
	*query.Ranking[window]
	leading func(a, b *window) int // compares the keys that records come in the order of, if any
	room    []value                // for the next records
}

// newRanking returns the native that starts a ranking, given a skip and a take.
func newRanking(order []typed.SortKey, presorted, width int) native {
	by := func(order []typed.SortKey) func(x, y *window) int {
		if len(order) == 0 {
			return nil
		}
		comparers := mapSlice(order, func(key typed.SortKey) func(a, b value) int { return keyOrder(key.Key.Type()) })
		return func(x, y *window) int {
			for i, compare := range comparers {
				key := offset(width+i) * valueSize
				if outcome := compare(*x.at(key), *y.at(key)); outcome != 0 {
					return either(order[i].Descending, -outcome, outcome)
				}
			}
			return 0
		}
	}
	compare, leading := by(order), by(order[:presorted])
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		return ofPointer(&ranking{Ranking: query.NewRanking(a[0].int(), a[1].int(), compare), leading: leading})
	}
}

// rank takes a ranking and a record, and gives whether the ranking is settled without it.
func rank(_ *rt.Task, a []value, _ rt.Site) value {
	const recordsAtOnce = 16
	r, record := pointer[ranking](a[0]), a[1:]
	if r.leading != nil && r.Settled(windowAt(&record[0]), r.leading) {
		return ofBool(true)
	}
	if r.Admits(windowAt(&record[0])) {
		if len(r.room) == 0 {
			r.room = make([]value, recordsAtOnce*len(record))
		}
		size := copy(r.room, record)
		r.Add(windowAt(&r.room[0]))
		r.room = r.room[size:]
	}
	return value{}
}

// ranked returns the native that lists the tuples of a ranking.
func ranked(width int) native {
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		records := pointer[ranking](a[0]).Rows()
		tuples := make([]value, 0, len(records)*width)
		for _, record := range records {
			tuples = append(tuples, record.span(0, int64(width))...)
		}
		return ofItems(tuples)
	}
}

// cutter returns the native that takes a list of tuples, a skip and a take.
func cutter(width int) native {
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		items := a[0].list().Items
		inValues := func(tuples value) int64 { return min(max(tuples.int(), 0), int64(len(items))) * int64(width) }
		return ofItems(query.Window(items, inValues(a[1]), inValues(a[2])))
	}
}

// keyOrder returns the ascending order of a key type.
func keyOrder(t typed.Type) func(a, b value) int {
	if typed.IsOptional(t) {
		plain := keyOrder(typed.Plain(t))
		return func(a, b value) int { return query.CompareOptionals(optional(a, itself), optional(b, itself), plain) }
	}
	switch formOf(t) {
	case floatForm:
		return func(a, b value) int { return query.CompareFloats(a.float(), b.float()) }
	case textForm:
		return func(a, b value) int { return cmp.Compare(a.text(), b.text()) }
	}
	return func(a, b value) int { return query.CompareInts(a.int(), b.int()) }
}
