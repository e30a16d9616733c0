package vm

// This file holds the natives behind groups, hash joins and aggregates.

import (
	"math"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/query"
)

// buckets holds the rows of a hash join: in a map by the first key, of maps by the
// second and so on, of lists.
type buckets struct {
	root  value
	kinds []mapKind
	types []typed.Type
}

func kindFor(key typed.Type) mapKind { return mapKindOf(&typed.Map{Key: key}) }

func newBuckets(keys []typed.JoinKey) native {
	types := mapSlice(keys, func(key typed.JoinKey) typed.Type { return key.Inner.Type() })
	kinds := mapSlice(types, kindFor)
	return func(*rt.Task, []value, rt.Site) value { return ofPointer(&buckets{kinds[0].new(), kinds, types}) }
}

// reach returns what is under the leading keys, adding it if need be.
func (b *buckets) reach(keys []value) (at value, isNew bool) {
	at = b.root
	for i, key := range keys {
		next, found := b.kinds[i].lookup(at, key)
		if isNew = !found; isNew {
			if next = ofPointer(new(list)); i+1 < len(b.kinds) {
				next = b.kinds[i+1].new()
			}
			b.kinds[i].set(at, key, next)
		}
		at = next
	}
	return at, isNew
}

// canMatch reports whether none of keys is nil or NaN.
func (b *buckets) canMatch(keys []value) bool {
	for i, key := range keys {
		if t := b.types[i]; typed.IsOptional(t) && key.isNil() || formOf(t) == floatForm && math.IsNaN(key.float()) {
			return false
		}
	}
	return true
}

// The next three natives take buckets and keys.

// bucketOf gives the list to file a row in.
func bucketOf(_ *rt.Task, a []value, _ rt.Site) value {
	bucket, _ := pointer[buckets](a[0]).reach(a[1:])
	return bucket
}

// isNewSlice is true once for the same leading keys.
func isNewSlice(_ *rt.Task, a []value, _ rt.Site) value {
	b := pointer[buckets](a[0])
	_, isNew := b.reach(a[1:])
	return ofBool(isNew && b.canMatch(a[1:]))
}

var noMatches = ofPointer(new(list))

// matchesOf gives the list of the rows that the keys join with.
func matchesOf(_ *rt.Task, a []value, _ rt.Site) value {
	b := pointer[buckets](a[0])
	at, found := b.root, b.canMatch(a[1:])
	for i := 0; found && i < len(b.kinds); i++ {
		at, found = b.kinds[i].lookup(at, a[1+i])
	}
	return either(found, at, noMatches)
}

// orNil gives a list of matches, with nil in it if it has none.
func orNil(_ *rt.Task, a []value, _ rt.Site) value {
	if a[0].list().Len() == 0 {
		a[0].list().Push(value{})
	}
	return a[0]
}

// newSet and isNewIn are the natives of a distinct. The second takes a set and a value, which it adds.
func newSet(kind mapKind) native {
	return func(*rt.Task, []value, rt.Site) value { return kind.new() }
}

func isNewIn(kind mapKind) native {
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		_, found := kind.lookup(a[0], a[1])
		if !found {
			kind.set(a[0], a[1], value{})
		}
		return ofBool(!found)
	}
}

// A grouper sorts rows into groups.
type grouper struct {
	kind         mapKind
	byKey        value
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
	starts, kind := mapSlice(g.Folded, accumulatorFor), kindFor(g.Key.Type())
	return func(*rt.Task, []value, rt.Site) value {
		return ofPointer(&grouper{kind: kind, byKey: kind.new(), starts: starts, keepsMembers: g.KeepsMembers})
	}
}

// addToGroup takes a grouper, a key, a member and the values to fold.
func addToGroup(_ *rt.Task, a []value, _ rt.Site) value {
	groups := pointer[grouper](a[0])
	held, found := groups.kind.lookup(groups.byKey, a[1])
	g := pointer[openGroup](held)
	if !found {
		g = &openGroup{key: a[1], folded: mapSlice(groups.starts, func(start func() accumulator) accumulator { return start() })}
		groups.kind.set(groups.byKey, a[1], ofPointer(g))
		groups.inOrder = append(groups.inOrder, g)
	}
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
