package vm

// This file holds the natives and controls that compiled queries call.

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"wo/frontend/typed"
	"wo/lower/plan"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/query"
)

func view(t *rt.Task, body block) { db.View(t, body.run) }

func snapshot(t *rt.Task, a []value, at rt.Site) value { return newList(t, a[0].list().Items, at) }

// The controls that walk a table put each handle and its row in their first two
// registers, and stop when the body yields true.

func visit(body block, id int64, r *row) (goOn bool) {
	*body.arg(0), *body.arg(1) = ofInt(id), ofPointer(r)
	return !body.run().bool()
}

func visitAll(body block, rows iter.Seq2[int64, *row]) {
	rows(func(id int64, r *row) bool { return visit(body, id, r) })
}

func (tb *table) scan(t *rt.Task, body block) { visitAll(body, tb.Scan(t)) }

// find takes an id in its third register.
func (tb *table) find(t *rt.Task, body block) {
	id := body.arg(2).int()
	if r, found := tb.Find(t, id); found {
		visit(body, id, r)
	}
}

// keysOf lists the keys of a probe in the order in which they are evaluated.
func keysOf(probe *plan.Probe) []typed.Expr {
	keys := slices.Clone(probe.Equal)
	for _, bound := range []*plan.Bound{probe.Low, probe.High} {
		if bound != nil {
			keys = append(keys, bound.Key)
		}
	}
	return keys
}

// prober returns the control that walks a probe. Its third register says whether
// the keys, which follow, could be evaluated.
func (tb *table) prober(probe *plan.Probe) control {
	x, types := tb.indexes[probe.Index], mapSlice(keysOf(probe), typed.Expr.Type)
	return func(t *rt.Task, body block) {
		var r db.Range
		if body.arg(2).bool() {
			keys := make([]db.Key, len(types))
			for i, keyType := range types {
				keys[i] = storeKey(keyType, *body.arg(3 + i))
			}
			r = db.Range{Equal: keys[:len(probe.Equal)], SortBy: probe.SortBy, Descending: probe.Descending}
			if probe.Low != nil {
				r.Low = either(probe.Low.Inclusive, db.Including, db.Excluding)(keys[len(probe.Equal)])
			}
			if probe.High != nil {
				r.High = either(probe.High.Inclusive, db.Including, db.Excluding)(keys[len(keys)-1])
			}
		}
		visitAll(body, x.Scan(t, r))
	}
}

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

// buckets is lists by key, for a hash join or for grouping. Values have one
// [db.Key] exactly if they are one key in the language.
type buckets struct {
	byKey  map[db.Key]value
	groups []value // the first key of each list, and the list
}

func newBuckets(*rt.Task, []value, rt.Site) value {
	return ofPointer(&buckets{byKey: map[db.Key]value{}})
}

// bucketFor returns the native that gives the list of a key, adding it if need be.
func bucketFor(keyType typed.Type) native {
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		b, key := pointer[buckets](a[0]), storeKey(keyType, a[1])
		members, found := b.byKey[key]
		if !found {
			members = ofItems(nil)
			b.byKey[key] = members
			b.groups = append(b.groups, a[1], members)
		}
		return members
	}
}

// matchesOf returns the native that gives what a key joins with.
func matchesOf(keyType typed.Type) native {
	none, nan := ofItems(nil), db.FloatKey(math.NaN())
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		key := storeKey(keyType, a[1])
		matches, found := pointer[buckets](a[0]).byKey[key]
		return either(found && key != db.Key{} && key != nan, matches, none)
	}
}

func groupsOf(_ *rt.Task, a []value, _ rt.Site) value { return ofItems(pointer[buckets](a[0]).groups) }

// arranger returns the native that takes a list, a skip and a take. The list has
// the sort keys of each tuple and then the tuple; the result has only tuples.
func arranger(order []typed.SortKey, width int) native {
	comparers := mapSlice(order, func(key typed.SortKey) func(a, b value) int { return keyOrder(key.Key.Type()) })
	stride := len(order) + width
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		items, skip, take := a[0].list().Items, a[1].int(), a[2].int()
		starts := make([]int, len(items)/stride)
		for i := range starts {
			starts[i] = i * stride
		}
		if len(order) == 0 {
			starts = query.Window(starts, skip, take)
		} else {
			starts = query.Order(starts, skip, take, func(x, y *int) int {
				for i, compare := range comparers {
					if outcome := compare(items[*x+i], items[*y+i]); outcome != 0 {
						return either(order[i].Descending, -outcome, outcome)
					}
				}
				return 0
			})
		}
		tuples := make([]value, 0, len(starts)*width)
		for _, start := range starts {
			tuples = append(tuples, items[start+len(order):start+stride]...)
		}
		return ofItems(tuples)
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
	return func(a, b value) int { return cmp.Compare(a.int(), b.int()) }
}

// folder returns the native that computes an aggregate from the list of its values.
func folder(e *typed.Aggregate) native {
	valueType := e.Value.Type()
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		values := a[0].list().Items
		if typed.IsOptional(valueType) {
			values = slices.DeleteFunc(slices.Clone(values), value.isNil)
		}
		result := fold(e.Func, formOf(valueType), values)
		return either(typed.IsOptional(e.Type()), result, plainOf(result, valueType))
	}
}

// fold gives an optional.
func fold(fn typed.AggregateFunc, f form, values []value) value {
	switch {
	case fn == typed.Sum && f == floatForm:
		return ofFloat(feed(new(query.Sum[float64]), values, value.float).Result()).some()
	case fn == typed.Sum:
		return ofInt(feed(new(query.Sum[int64]), values, value.int).Result()).some()
	case fn == typed.Avg && f == floatForm:
		return ofOptional(feed(new(query.FloatMean), values, value.float).Result(), ofFloat)
	case fn == typed.Avg:
		return ofOptInt(feed(new(query.IntMean), values, value.int).Result())
	case f == floatForm:
		return ofOptional(extreme(fn, values, value.float), ofFloat)
	case f == textForm:
		return ofOptText(extreme(fn, values, value.text))
	}
	return ofOptInt(extreme(fn, values, value.int))
}

func extreme[T query.Ordered](fn typed.AggregateFunc, values []value, as func(value) T) rt.Opt[T] {
	if fn == typed.Min {
		return feed(new(query.Min[T]), values, as).Result()
	}
	return feed(new(query.Max[T]), values, as).Result()
}

func feed[A interface{ Add(T) }, T any](aggregate A, values []value, as func(value) T) A {
	for _, v := range values {
		aggregate.Add(as(v))
	}
	return aggregate
}
