package vm

// This file holds the natives behind groups, hash joins and aggregates.

import (
	"cmp"
	"math"

	"wo/frontend/typed"
	"wo/lower/plan"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/query"
)

// A keyed holds a T for each key, where values that are one key in the language share one.
type keyed[T any] struct {
	form     form
	optional bool
	words    *rt.Map[int64, *T]
	texts    *rt.Map[string, *T]
	ofNil    *T
}

func newKeyed[T any](key typed.Type) keyed[T] {
	return keyed[T]{
		form: formOf(key), optional: typed.IsOptional(key),
		words: rt.NewMap[int64, *T](), texts: rt.NewMap[string, *T](),
	}
}

func (k *keyed[T]) word(key value) int64 {
	if k.form == floatForm {
		key = ofFloat(query.FloatKey(key.float()))
	}
	return key.int()
}

// slot returns the place for a key's T, which is nil at first.
func (k *keyed[T]) slot(key value) **T {
	switch {
	case k.optional && key.isNil():
		return &k.ofNil
	case k.form == textForm:
		return k.texts.Slot(key.text())
	}
	return k.words.Slot(k.word(key))
}

// match returns the T of an equal key, or nil. Nil and NaN equal nothing.
func (k *keyed[T]) match(key value, optional bool) *T {
	switch {
	case optional && key.isNil(), k.form == floatForm && math.IsNaN(key.float()):
		return nil
	case k.form == textForm:
		return k.texts.Value(key.text())
	}
	return k.words.Value(k.word(key))
}

// newBuckets returns the native that makes the lists by key of a hash join.
func newBuckets(key typed.Type) native {
	return func(*rt.Task, []value, rt.Site) value { return ofPointer(new(newKeyed[list](key))) }
}

// bucketOf gives the list of a key, adding it if need be.
func bucketOf(_ *rt.Task, a []value, _ rt.Site) value {
	bucket := pointer[keyed[list]](a[0]).slot(a[1])
	if *bucket == nil {
		*bucket = new(list)
	}
	return ofPointer(*bucket)
}

// matchesOf returns the native that gives what a key joins with.
func matchesOf(key typed.Type) native {
	none, optional := new(list), typed.IsOptional(key)
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		return ofPointer(cmp.Or(pointer[keyed[list]](a[0]).match(a[1], optional), none))
	}
}

// A grouper sorts rows into groups.
type grouper struct {
	byKey        keyed[openGroup]
	inOrder      []*openGroup
	starts       []func() accumulator
	keepsMembers bool
}

type openGroup struct {
	key     value
	members list
	size    int64
	folded  []accumulator
}

func newGrouper(g *plan.Grouping) native {
	starts := mapSlice(g.Folded, accumulatorFor)
	return func(*rt.Task, []value, rt.Site) value {
		return ofPointer(&grouper{byKey: newKeyed[openGroup](g.Key.Type()), starts: starts, keepsMembers: g.KeepsMembers})
	}
}

// addToGroup takes a grouper, a key, a member and the values to fold.
func addToGroup(_ *rt.Task, a []value, _ rt.Site) value {
	groups := pointer[grouper](a[0])
	slot := groups.byKey.slot(a[1])
	if *slot == nil {
		*slot = &openGroup{key: a[1], folded: mapSlice(groups.starts, func(start func() accumulator) accumulator { return start() })}
		groups.inOrder = append(groups.inOrder, *slot)
	}
	g := *slot
	if g.size++; groups.keepsMembers {
		g.members.Push(a[2])
	}
	for i, folded := range g.folded {
		folded.add(a[3+i])
	}
	return value{}
}

// groupsOf lists, for each group, its key, members and size, and what it folded.
func groupsOf(_ *rt.Task, a []value, _ rt.Site) value {
	groups := pointer[grouper](a[0])
	tuples := make([]value, 0, len(groups.inOrder)*(3+len(groups.starts)))
	for _, g := range groups.inOrder {
		tuples = append(tuples, g.key, ofPointer(&g.members), ofInt(g.size))
		for _, folded := range g.folded {
			tuples = append(tuples, folded.result())
		}
	}
	return ofItems(tuples)
}

func unlessEmptied(t *rt.Task, body block) { db.UnlessEmptied(t, func() { body.run() }) }

// survivors returns the native that drops vanished members and counts the others.
// Each is a handle, or has one in field.
func (tb *table) survivors(field *typed.Field) native {
	handle := value.int
	if field != nil {
		handle = func(member value) int64 { return member.object().at(offset(field.Index) * valueSize).int() }
	}
	return func(t *rt.Task, a []value, at rt.Site) value {
		db.Survivors(t, tb.Table, a[0].list(), handle, at)
		return ofInt(a[0].list().Len())
	}
}

// An accumulator is one of the aggregates of package query, in terms of values.
type accumulator struct {
	add    func(value)
	result func() value
}

func accumulate(_ *rt.Task, a []value, _ rt.Site) value {
	pointer[accumulator](a[0]).add(a[1])
	return value{}
}

func resultOf(_ *rt.Task, a []value, _ rt.Site) value { return pointer[accumulator](a[0]).result() }

// accumulatorFor returns what starts a computation of e.
func accumulatorFor(e *typed.Aggregate) func() accumulator {
	valueType := e.Value.Type()
	f, skipsNil, mayBeNil := formOf(valueType), typed.IsOptional(valueType), typed.IsOptional(e.Type())
	return func() accumulator {
		a := newAccumulator(e.Func, f)
		if add := a.add; skipsNil {
			a.add = func(v value) {
				if !v.isNil() {
					add(v)
				}
			}
		}
		if result := a.result; !mayBeNil {
			a.result = func() value { return plainOf(result(), valueType) }
		}
		return a
	}
}

// newAccumulator returns one that takes no nils, and whose result is optional.
func newAccumulator(fn typed.AggregateFunc, f form) accumulator {
	switch {
	case fn == typed.Sum && f == floatForm:
		var sum query.Sum[float64]
		return accumulator{func(v value) { sum.Add(v.float()) }, func() value { return ofFloat(sum.Result()).some() }}
	case fn == typed.Sum:
		var sum query.Sum[int64]
		return accumulator{func(v value) { sum.Add(v.int()) }, func() value { return ofInt(sum.Result()).some() }}
	case fn == typed.Avg && f == floatForm:
		return adapt(new(query.FloatMean), value.float, ofFloat)
	case fn == typed.Avg:
		return adapt(new(query.IntMean), value.int, ofInt)
	case f == floatForm:
		return extreme(fn, value.float, ofFloat)
	case f == textForm:
		return extreme(fn, value.text, ofText)
	}
	return extreme(fn, value.int, ofInt)
}

func extreme[T query.Ordered](fn typed.AggregateFunc, as func(value) T, of func(T) value) accumulator {
	if fn == typed.Min {
		return adapt(new(query.Min[T]), as, of)
	}
	return adapt(new(query.Max[T]), as, of)
}

type aggregate[T any] interface {
	Add(T)
	Result() rt.Opt[T]
}

func adapt[T any](a aggregate[T], as func(value) T, of func(T) value) accumulator {
	return accumulator{func(v value) { a.Add(as(v)) }, func() value { return ofOptional(a.Result(), of) }}
}
