package rt

import "reflect"

// These serve generated code only. The VM has its own ways with values.

// As converts between an object and an interface, or two interfaces. Nil, and
// a value of another type, give nil.
func As[To any, From comparable](v From) (converted To) {
	var none From
	if v != none {
		converted, _ = any(v).(To)
	}
	return converted
}

// CheckDistinct traps if a and b are one object. Either may be behind an interface.
func CheckDistinct(a, b any, exclusive bool, at Site) {
	if a == b && isObject(a) {
		panic(BorrowConflict(exclusive, at))
	}
}

// isObject tells an object from nil, and from a variant without fields.
func isObject(v any) bool {
	held := reflect.ValueOf(v)
	return held.Kind() == reflect.Pointer && !held.IsNil()
}
