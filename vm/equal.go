package vm

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
)

// A comparer compares two values of one type, as part of c unless that is nil.
type comparer = func(c *rt.Comparison, a, b value) bool

// equalityOf returns == on values of type t.
func equalityOf(t typed.Type) func(a, b value) bool {
	return equality{func(a, b float64) bool { return a == b }, map[typed.Type]*comparer{}}.outermost(t)
}

// An equality makes the comparers for a type and all within it.
type equality struct {
	floats func(a, b float64) bool
	made   map[typed.Type]*comparer
}

func (e equality) outermost(t typed.Type) func(a, b value) bool {
	compare := e.of(t)
	return func(a, b value) bool { return compare(nil, a, b) }
}

func (e equality) of(t typed.Type) comparer {
	return memoized(e.made, t, e.build, func(made *comparer) comparer {
		return func(c *rt.Comparison, a, b value) bool { return (*made)(c, a, b) }
	})
}

// memoized builds the function for t once. A type that holds itself asks for its
// own meanwhile, and gets one that goes through forward.
func memoized[F any](made map[typed.Type]*F, t typed.Type, build func(typed.Type) F, forward func(*F) F) F {
	if known := made[t]; known != nil {
		return forward(known)
	}
	made[t] = new(F)
	*made[t] = build(t)
	return *made[t]
}

func (e equality) build(t typed.Type) comparer {
	switch t := t.(type) {
	case *typed.Optional:
		plain := e.of(t.Elem)
		return func(c *rt.Comparison, a, b value) bool {
			return a.isNil() == b.isNil() && (a.isNil() || plain(c, a, b))
		}
	case *typed.Opaque:
		return goEquality(t)
	case *typed.List:
		item := e.of(t.Elem)
		return func(c *rt.Comparison, a, b value) bool {
			return slices.EqualFunc(a.list().Items, b.list().Items, func(a, b value) bool { return item(c, a, b) })
		}
	case *typed.Map:
		kind, item := mapKindOf(t), e.of(t.Value)
		return func(c *rt.Comparison, a, b value) bool {
			return kind.equal(a, b, func(a, b value) bool { return item(c, a, b) })
		}
	}
	switch {
	case facts.ByContent(t):
		return e.objects(t)
	case formOf(t) == floatForm:
		return func(_ *rt.Comparison, a, b value) bool { return e.floats(a.float(), b.float()) }
	case formOf(t) == textForm:
		return func(_ *rt.Comparison, a, b value) bool { return a.text() == b.text() }
	}
	return func(_ *rt.Comparison, a, b value) bool { return a == b }
}

// objects compares records, or variants.
func (e equality) objects(t typed.Type) comparer {
	parts := byTag(t, e.of)
	fields := func(c *rt.Comparison, a, b value) bool {
		if a.n != b.n {
			return false
		}
		own := parts[a.n]
		as, bs := a.fields(len(own)), b.fields(len(own))
		for i, equal := range own {
			if !equal(c, as[i], bs[i]) {
				return false
			}
		}
		return true
	}
	if !facts.HasEndlessContent(t) {
		return fields
	}
	return func(c *rt.Comparison, a, b value) bool { return rt.Alike(c, a, b, fields) }
}

// byTag applies of to the type of each field of each variant of t. A class has one variant.
func byTag[T any](t typed.Type, of func(typed.Type) T) [][]T {
	fields := func(list []*typed.Field) []T { return mapSlice(list, func(f *typed.Field) T { return of(f.Type) }) }
	if union, ok := t.(*typed.Union); ok {
		return mapSlice(union.Variants, func(v *typed.Variant) []T { return fields(v.Fields) })
	}
	return [][]T{fields(t.(*typed.Class).Fields)}
}

// keyRules tells a map how to match a t by its content.
func keyRules(t typed.Type) *rt.KeyRules[value] {
	hash := hashing{}.of(t)
	rules := &rt.KeyRules[value]{
		Hash:  func(key value) uint64 { return hash(key, rt.HashBudget) },
		Equal: equality{rt.SameFloat, map[typed.Type]*comparer{}}.outermost(t),
	}
	if facts.Changeable(t) {
		rules.Copy = copying{reaches: facts.Changeable}.outermost(t)
	}
	return rules
}

// A hasher hashes a key. Only a type that can hold itself uses the budget.
type hasher = func(v value, budget int) uint64

// A hashing makes the hashers for a type and all within it.
type hashing map[typed.Type]*hasher

func (h hashing) of(t typed.Type) hasher {
	return memoized(h, typed.Plain(t), h.build, func(made *hasher) hasher {
		return func(v value, budget int) uint64 { return (*made)(v, budget) }
	})
}

func (h hashing) build(t typed.Type) hasher {
	switch {
	case facts.ByContent(t):
		content, endless := h.content(t), facts.HasEndlessContent(t)
		return func(v value, budget int) uint64 {
			if v.isNil() || endless && budget == 0 {
				return 0
			}
			return content(v, budget-1)
		}
	case formOf(t) == floatForm:
		return func(v value, _ int) uint64 { return rt.HashFloat(v.float()) }
	case formOf(t) == textForm:
		return func(v value, _ int) uint64 { return rt.Hash(v.text()) }
	}
	if _, isOpaque := t.(*typed.Opaque); isOpaque {
		return func(value, int) uint64 { return 0 }
	}
	return func(v value, _ int) uint64 { return rt.Hash(v) }
}

func (h hashing) content(t typed.Type) hasher {
	switch t := t.(type) {
	case *typed.List:
		item := h.of(t.Elem)
		return func(v value, budget int) (mixed uint64) {
			items := v.list().Items
			for _, v := range items {
				mixed = rt.Mix(mixed, item(v, budget/len(items)))
			}
			return mixed
		}
	case *typed.Map:
		kind, key, item := mapKindOf(t), h.of(t.Key), h.of(t.Value)
		return func(m value, budget int) (sum uint64) {
			for k, v := range kind.all(m) {
				each := budget / int(2*kind.len(m))
				sum += rt.Mix(key(k, each), item(v, each))
			}
			return sum
		}
	}
	parts := byTag(t, h.of)
	sharers := mapSlice(byTag(t, facts.HasEndlessContent), func(endless []bool) int {
		return max(1, len(slices.DeleteFunc(endless, func(is bool) bool { return !is })))
	})
	return func(v value, budget int) uint64 {
		mixed := uint64(v.n)
		for i, part := range v.fields(len(parts[v.n])) {
			mixed = rt.Mix(mixed, parts[v.n][i](part, budget/sharers[v.n]))
		}
		return mixed
	}
}

// in compiles a search of a list, a map or a range.
func (c *compiler) in(dst reg, e *typed.In) {
	if bounds := rangeBounds(e.Container); bounds != nil {
		c.apply(dst, "in range", func(_ *rt.Task, a []value, _ rt.Site) value {
			return ofBool(rt.InRange(a[0].int(), a[1].int(), a[2].int()))
		}, e, e.X, bounds[0], bounds[1])
		return
	}
	var contains func(container, wanted value) bool
	if t, isMap := e.Container.Type().(*typed.Map); isMap {
		kind := mapKindOf(t)
		contains = func(m, key value) bool {
			_, found := kind.lookup(m, key)
			return found
		}
	} else {
		equal := equalityOf(e.X.Type())
		contains = func(l, wanted value) bool {
			return slices.ContainsFunc(l.list().Items, func(item value) bool { return equal(wanted, item) })
		}
	}
	c.apply(dst, "in", func(_ *rt.Task, a []value, _ rt.Site) value { return ofBool(contains(a[1], a[0])) }, e, e.X, e.Container)
}
