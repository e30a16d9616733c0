package vm

import (
	"iter"

	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
)

// A Value is a value with its type, for a tool to look into. Each method is only
// for the types that it names.
type Value struct {
	Type    typed.Type
	raw     value
	program *Program
}

func (v Value) part(t typed.Type, raw value) Value { return Value{t, raw, v.program} }

// Concrete returns what an optional or an interface holds, or false for nil. A
// function, and a value of any other type, stays as it is.
func (v Value) Concrete() (Value, bool) {
	if typed.IsOptional(v.Type) && v.raw.isNil() {
		return v, false
	}
	plain := typed.Plain(v.Type)
	if iface, ok := plain.(*typed.Interface); ok && !iface.Function {
		if class, self := v.program.classes.open(v.raw); !class.Closure {
			return v.part(class.ValueType(), self), true
		}
	}
	return v.part(plain, v.raw), true
}

// Int returns an Int, a Bool as 0 or 1, or the id of a row.
func (v Value) Int() int64 { return v.raw.int() }

// Float returns a Float.
func (v Value) Float() float64 { return v.raw.float() }

// Text returns the bytes of a Text, Bytes, Html or json.Value.
func (v Value) Text() string { return v.raw.text() }

// Go returns a value of a Go type.
func (v Value) Go() any { return v.raw.goValue() }

// Identity returns what tells an object or a container from all others.
func (v Value) Identity() any { return v.raw.p }

// Len returns the length of a list or a map.
func (v Value) Len() int {
	if t, isMap := v.Type.(*typed.Map); isMap {
		return int(mapKindOf(t).len(v.raw))
	}
	return len(v.raw.list().Items)
}

// Item returns an element of a list.
func (v Value) Item(i int) Value { return v.part(v.Type.(*typed.List).Elem, v.raw.list().Items[i]) }

// Entries yields those of a map.
func (v Value) Entries() iter.Seq2[Value, Value] {
	t := v.Type.(*typed.Map)
	return func(yield func(Value, Value) bool) {
		for key, item := range mapKindOf(t).all(v.raw) {
			if !yield(v.part(t.Key, key), v.part(t.Value, item)) {
				return
			}
		}
	}
}

// Variant returns that of a union.
func (v Value) Variant() *typed.Variant { return v.Type.(*typed.Union).Variants[v.raw.n] }

// Field returns a field of an object or of a variant.
func (v Value) Field(f *typed.Field) Value {
	return v.part(f.Type, *v.raw.field(offset(f.Index) * valueSize))
}

// Exists reports whether a row is still in its table.
func (v Value) Exists(t *rt.Task) bool { return db.Lookup(t, v.table().Table, v.Int()).OK }

// Column returns a column of a row that exists.
func (v Value) Column(t *rt.Task, f *typed.Field) Value {
	return v.part(f.Type, v.table().columns[f.Index].get(t, v.Int(), ""))
}

func (v Value) table() *table { return v.program.tables[v.Type.(*typed.Row).Class] }
