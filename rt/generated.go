package rt

import "unsafe"

// These serve generated code only. The VM has its own ways with values.

// Variant returns the struct of a variant, given its first field, which says that it is a V.
func Variant[V, Head any](head *Head) *V { return (*V)(unsafe.Pointer(head)) }

// Row returns the items of rows[i] for a loop that may never come to use them, or
// nil if there is no such row. Go gives a loop's variables only the registers that are
// free at its start, and a real call just before frees them all.
//
//go:noinline
func Row[T any](rows []*List[T], i int64) []T {
	if uint64(i) >= uint64(len(rows)) {
		return nil
	}
	if items := rows[i].Items; items != nil {
		return items
	}
	return []T{}
}

// Found returns what [Row] gave, and traps as rows[i] would have.
func Found[T any](row []T, at Site) []T {
	if row == nil {
		panic(&Trap{Code: Bounds, Msg: badListIndex, At: at})
	}
	return row
}

// As converts between an object and an interface, or two interfaces. Nil, and
// a value of another type, give nil.
func As[To any, From comparable](v From) (converted To) {
	var none From
	if v != none {
		converted, _ = any(v).(To)
	}
	return converted
}
