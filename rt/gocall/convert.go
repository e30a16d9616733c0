package gocall

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"wo/rt"
)

// Integer is any of Go's integer types.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | wideUnsigned
}

type wideUnsigned interface{ ~uint | ~uint64 | ~uintptr }

// Int gives n the Go type T. Where T is int64 in all but name, as int is on a
// 64-bit target, the Go compiler removes the test.
func Int[T Integer](n int64, at rt.Site) T {
	v := T(n)
	if int64(v) != n || ^T(0) > 0 && n < 0 {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "Int does not fit the Go integer type", At: at})
	}
	return v
}

// FromUint makes an Int of one of the Go types that can be too large for it.
func FromUint[T wideUnsigned](v T, at rt.Site) int64 {
	if int64(v) < 0 {
		panic(&rt.Trap{Code: rt.Bounds, Msg: "Go integer does not fit an Int", At: at})
	}
	return int64(v)
}

// Float rounds x to the Go type T, also a constant that Go would refuse as too large.
func Float[T ~float32 | ~float64](x float64) T { return T(x) }

// Slice copies a list for Go.
func Slice[From, To any](list *rt.List[From], convert func(From) To) []To {
	return convertAll(list.Items, convert)
}

// FromSlice copies a Go slice into a list.
func FromSlice[From, To any](slice []From, convert func(From) To) *rt.List[To] {
	return rt.NewList(convertAll(slice, convert)...)
}

func convertAll[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// List is [FromSlice] for elements that need no conversion.
func List[T any](slice []T) *rt.List[T] { return rt.NewList(slices.Clone(slice)...) }

// Map copies a map for Go.
func Map[K, GoK comparable, V, GoV any](m *rt.Map[K, V], key func(K) GoK, value func(V) GoV) map[GoK]GoV {
	converted := make(map[GoK]GoV, m.Len())
	for k, v := range m.All() {
		converted[key(k)] = value(v)
	}
	return converted
}

// FromMap copies a Go map, in the order of its keys.
func FromMap[GoK cmp.Ordered, K comparable, GoV, V any](m map[GoK]GoV, key func(GoK) K, value func(GoV) V) *rt.Map[K, V] {
	converted := rt.NewMap[K, V]()
	for k, v := range InOrder(m) {
		converted.Set(key(k), value(v))
	}
	return converted
}

// InOrder yields the entries of m in the order of their keys.
func InOrder[K cmp.Ordered, V any](m map[K]V) iter.Seq2[K, V] {
	type entry struct {
		key   K
		value V // which a key that is NaN would not find again
	}
	entries := make([]entry, 0, len(m))
	for k, v := range m {
		entries = append(entries, entry{k, v})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	return func(yield func(K, V) bool) {
		for _, e := range entries {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Same is the conversion for keys or values that need none.
func Same[T any](v T) T { return v }

// Box makes a reference of a value.
func Box[T any](v T) *T { return &v }

// NilIfNil returns p, or nil if the map or slice that it points to is nil.
func NilIfNil[Pointer any](p Pointer) (none Pointer) {
	if reflect.ValueOf(p).Elem().IsNil() {
		return none
	}
	return p
}

// OrNil undoes [NilIfNil].
func OrNil[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}
