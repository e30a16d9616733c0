package db

import (
	"slices"

	"wo/rt"
)

// A Subject is what a [Filter] or a [Sort] looks at in a row: a [Column] of a key
// type, or the [Table] itself for the id.
type Subject interface {
	subject() (table readable, column int)
}

// byID stands for the id, among the positions of columns.
const byID = -1

func (tb *Table[H, R]) subject() (readable, int)    { return tb, byID }
func (c *Column[H, R, V]) subject() (readable, int) { return c.table, c.position }

func columnOf(s Subject) int {
	_, column := s.subject()
	return column
}

// A Filter is a condition on the rows of one table, with the meaning that it has in
// a `where`. The nil Filter passes them all. Each is made for one query, since it
// remembers what it finds out.
type Filter interface {
	holds(s *search, id int64) bool
	// over returns the filter for another state of the tables. For nil, it keeps no state alive.
	over(tables) Filter
}

// None returns the filter that passes no row.
func None() Filter { return some(nil) }

func isNone(f Filter) bool {
	parts, ok := f.(some)
	return ok && len(parts) == 0
}

// Equal passes the rows that have key.
func Equal(s Subject, key Key) Filter { return Among(s, []Key{key}) }

// Among passes the rows that have one of keys, which it takes over.
func Among(s Subject, keys []Key) Filter {
	if keys = slices.DeleteFunc(keys, func(k Key) bool { return k.kind == nanKey }); len(keys) == 0 {
		return None()
	}
	return &among{column: columnOf(s), keys: keys}
}

// Keys returns the keys of values, for [Among].
func Keys[V any](values []V, key func(V) Key) []Key {
	keys := make([]Key, len(values))
	for i, v := range values {
		keys[i] = key(v)
	}
	return keys
}

// OptKeys is [Keys] for optionals.
func OptKeys[V any](values []rt.Opt[V], key func(V) Key) []Key {
	return Keys(values, func(o rt.Opt[V]) Key { return OptKey(o, key) })
}

type among struct {
	column int
	keys   []Key // may repeat until sifted
	sifted bool
	// Many keys are kept in sets too, from when they are sifted.
	numbers map[int64]bool
	others  map[Key]bool
}

const fewKeys = 8

// distinct returns the keys, each once.
func (f *among) distinct() []Key {
	if f.sifted || len(f.keys) == 1 {
		return f.keys
	}
	all := f.keys
	if f.keys, f.sifted = all[:0], true; len(all) > fewKeys {
		f.numbers, f.others = make(map[int64]bool, len(all)), map[Key]bool{}
	}
	for _, key := range all {
		if f.has(&key) {
			continue
		}
		if f.keys = append(f.keys, key); f.numbers != nil && key.kind == intKey {
			f.numbers[key.num] = true
		} else if f.others != nil {
			f.others[key] = true
		}
	}
	return f.keys
}

func (f *among) has(key *Key) bool {
	switch keys := f.distinct(); {
	case f.numbers == nil:
		return slices.Contains(keys, *key)
	case key.kind == intKey:
		return f.numbers[key.num]
	}
	return f.others[*key]
}

func (f *among) holds(s *search, id int64) bool { return f.has(new(s.table.key(id, f.column))) }

// Above passes the rows that low admits.
func Above(s Subject, low Bound) Filter { return &bounded{columnOf(s), low, lowSide} }

// Below passes the rows that high admits.
func Below(s Subject, high Bound) Filter { return &bounded{columnOf(s), high, highSide} }

type bounded struct {
	column int
	bound  Bound
	side   int
}

const lowSide, highSide = 1, -1

func (f *bounded) holds(s *search, id int64) bool {
	return f.bound.admits(new(s.table.key(id, f.column)), f.side)
}

// Matching passes the rows that a query of a table's words finds.
func Matching(query WordQuery) Filter { return matching{query} }

type matching struct{ WordQuery }

func (f matching) holds(s *search, id int64) bool {
	s.work += wordsCost
	return f.Has(id)
}

// All is `and`.
func All(parts ...Filter) Filter {
	flat := make(every, 0, len(parts))
	for _, part := range parts {
		if isNone(part) {
			return part
		}
		flat = appendTerms(flat, part)
	}
	switch len(flat) {
	case 0:
		return nil
	case 1:
		return flat[0]
	}
	return flat
}

type every []Filter

// appendTerms appends the filters that must all hold for f to.
func appendTerms(terms []Filter, f Filter) []Filter {
	switch f := f.(type) {
	case nil:
		return terms
	case every:
		return append(terms, f...)
	}
	return append(terms, f)
}

func (parts every) holds(s *search, id int64) bool {
	return !slices.ContainsFunc(parts, func(part Filter) bool { return !part.holds(s, id) })
}

// Any is `or`. Equalities on one column become one [Among].
func Any(parts ...Filter) Filter {
	flat := make(some, 0, len(parts))
	for _, part := range parts {
		if part == nil {
			return nil
		}
		flat = flat.with(part)
	}
	if len(flat) == 1 {
		return flat[0]
	}
	return flat
}

type some []Filter

func (parts some) with(f Filter) some {
	switch f := f.(type) {
	case some:
		for _, part := range f {
			parts = parts.with(part)
		}
		return parts
	case *among:
		for _, part := range parts {
			if earlier, ok := part.(*among); ok && earlier.column == f.column {
				earlier.keys = append(earlier.keys, f.keys...)
				return parts
			}
		}
	}
	return append(parts, f)
}

func (parts some) holds(s *search, id int64) bool {
	return slices.ContainsFunc(parts, func(part Filter) bool { return part.holds(s, id) })
}
