package json

import "wo/rt"

// The accessors of a json.Value. They take nil for a value that has nothing in it,
// so that calls nest.

func as[T any](v rt.Opt[string], read Reader[T]) rt.Opt[T] { return Decode(nil, v.Val, read, "") }

// Get is json.get.
func Get(v rt.Opt[string], key string) rt.Opt[string] {
	return as(v, func(d *Decoder) (found rt.Opt[string], _ Fit) {
		object, _ := d.Object()
		for name, ok := d.NextKey(); ok; name, ok = d.NextKey() {
			if name == key {
				found, _ = OptionalValue(d)
			} else {
				d.skip()
			}
		}
		return found, d.Fit(object)
	}).Val
}

// Has is json.has.
func Has(v rt.Opt[string], key string) bool { return Get(v, key).OK }

// Items is json.items.
func Items(v rt.Opt[string]) *rt.List[string] {
	if items := as(v, func(d *Decoder) (*rt.List[string], Fit) { return List(d, Value) }); items.OK {
		return items.Val
	}
	return rt.NewList[string]()
}

// Fields is json.fields.
func Fields(v rt.Opt[string]) *rt.Map[string, string] {
	fields := rt.NewMap[string, string]()
	if as(v, func(d *Decoder) (struct{}, Fit) { return struct{}{}, Entries(d, Text, Value, fields.Set) }).OK {
		return fields
	}
	return rt.NewMap[string, string]()
}

// IsNull is json.is_null.
func IsNull(v rt.Opt[string]) bool { return as(v, Value).Val == "null" }

// AsText is json.text.
func AsText(v rt.Opt[string]) rt.Opt[string] { return as(v, Text) }

// AsInt is json.int.
func AsInt(v rt.Opt[string]) rt.Opt[int64] { return as(v, Int) }

// AsFloat is json.float.
func AsFloat(v rt.Opt[string]) rt.Opt[float64] { return as(v, Float) }

// AsBool is json.bool.
func AsBool(v rt.Opt[string]) rt.Opt[bool] { return as(v, Bool) }
