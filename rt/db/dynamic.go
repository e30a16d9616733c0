package db

import (
	"slices"
	"unsafe"

	"wo/rt"
)

// A DynamicRow is the row of a table that has no Go struct. Once inserted it
// belongs to the table, which changes it in place.
type DynamicRow struct {
	// Each points at an array whose length the table knows. Slices would double
	// the size of a small row.
	words *uint64
	texts *rt.Opt[string]
	blobs *Blob
}

func newArray[T any](length int) *T { return unsafe.SliceData(make([]T, length)) }

func cloneArray[T any](array *T, length int) *T {
	return unsafe.SliceData(slices.Clone(unsafe.Slice(array, length)))
}

// element returns the memory from element i of an array on, as a V.
func element[V, T any](array *T, i int) *V {
	return (*V)(unsafe.Add(unsafe.Pointer(array), uintptr(i)*unsafe.Sizeof(*array)))
}

// Word returns the bits of the column at a place that [WordOf] gave.
func (r *DynamicRow) Word(place int) int64 { return *element[int64](r.words, place) }

// WordOf returns the place of a column of int64 or float64.
func WordOf[V any](c *Column[int64, DynamicRow, V]) int {
	row := c.table.NewRow()
	return int((uintptr(unsafe.Pointer(c.In(&row))) - uintptr(unsafe.Pointer(row.words))) / 8)
}

// dynamicLayout counts the places that a table's columns take in a [DynamicRow].
type dynamicLayout struct{ words, texts, blobs int }

// NewDynamicTable adds to s a table whose columns come from [NewDynamicColumn].
func NewDynamicTable(s *Schema, name string, durability Durability) *Table[int64, DynamicRow] {
	return NewTable[int64, DynamicRow](s, name, durability)
}

// NewRow returns a row whose columns are all zero.
func (tb *Table[H, R]) NewRow() (row R) {
	if dynamic, ok := any(&row).(*DynamicRow); ok {
		*dynamic = DynamicRow{
			words: newArray[uint64](tb.dynamic.words),
			texts: newArray[rt.Opt[string]](tb.dynamic.texts),
			blobs: newArray[Blob](tb.dynamic.blobs),
		}
	}
	return row
}

// copyOf returns a row that later assignments leave alone.
func (tb *Table[H, R]) copyOf(original *R) R {
	row := *original
	if dynamic, ok := any(&row).(*DynamicRow); ok {
		*dynamic = DynamicRow{
			words: cloneArray(dynamic.words, tb.dynamic.words),
			texts: cloneArray(dynamic.texts, tb.dynamic.texts),
			blobs: cloneArray(dynamic.blobs, tb.dynamic.blobs),
		}
	}
	return row
}

// DynamicValue is what a dynamic column can hold.
type DynamicValue interface {
	int64 | float64 | bool | string | rt.Opt[int64] | rt.Opt[float64] | rt.Opt[bool] | rt.Opt[string] | Blob
}

// NewDynamicColumn adds a column to a dynamic table.
func NewDynamicColumn[V DynamicValue](tb *Table[int64, DynamicRow], name string, of Type[V]) *Column[int64, DynamicRow, V] {
	var (
		zero  V
		taken = tb.dynamic
		field func(*DynamicRow) *V
	)
	switch any(zero).(type) {
	case Blob:
		tb.dynamic.blobs++
		field = func(r *DynamicRow) *V { return element[V](r.blobs, taken.blobs) }
	case string, rt.Opt[string]: // an Opt starts with its value
		tb.dynamic.texts++
		field = func(r *DynamicRow) *V { return element[V](r.texts, taken.texts) }
	default: // holds no pointer, so any memory will do
		tb.dynamic.words += int(unsafe.Sizeof(zero)+7) / 8
		field = func(r *DynamicRow) *V { return element[V](r.words, taken.words) }
	}
	return NewColumn(tb, name, of, field)
}
