package rt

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
