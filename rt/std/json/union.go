package json

import "strings"

// A Variant describes one of a union's. Was is its former name, or "".
type Variant struct {
	Name, Was string
	HasFields bool
}

// A Union is what a decoder must know of one.
type Union struct {
	variants  []Variant
	positions map[string]int64
	expected  string
}

// NewUnion returns the union of variants.
func NewUnion(variants ...Variant) *Union {
	u := &Union{variants: variants, positions: map[string]int64{}}
	var forms []string
	for i, v := range variants {
		if _, taken := u.positions[v.Was]; v.Was != "" && !taken {
			u.positions[v.Was] = int64(i)
		}
		u.positions[v.Name] = int64(i)
		form := `"` + v.Name + `"`
		if v.HasFields {
			form = "{" + form + ":{…}}"
		}
		forms = append(forms, form)
	}
	u.expected = "must be one of " + strings.Join(forms, ", ")
	return u
}

// Bare reads a variant without fields, by name or by position.
func (u *Union) Bare(d *Decoder) (position int64, _ Fit) {
	if d.inForm() {
		return spelled(d, u.Bare, stringLiteral)
	}
	first := d.peek()
	start, known := d.pos, false
	if first == '"' {
		name, _ := d.string()
		position, known = u.positions[name]
	} else if position, known = d.shortInteger(); !known {
		d.skip()
	}
	if !known || position < 0 || position >= int64(len(u.variants)) || u.variants[position].HasFields {
		return 0, d.refuse(start, u.expected)
	}
	return position, Fits
}

// Choose reads any variant of u. It is made by build, which reads the object of
// its fields if it has any.
func Choose[T any](d *Decoder, u *Union, build func(position int64) (T, Fit)) (v T, _ Fit) {
	if d.peek() != '{' {
		if position, fit := u.Bare(d); fit == Fits {
			return build(position)
		}
		return v, Misfit
	}
	object, _ := d.Object()
	keys, chosen := 0, false
	for name, ok := d.NextKey(); ok; name, ok = d.NextKey() {
		position, known := u.positions[name]
		if keys++; keys == 1 && known && u.variants[position].HasFields {
			v, _ = build(position)
			chosen = true
		} else {
			d.skip()
		}
	}
	if keys != 1 || !chosen {
		d.refuse(object.start, u.expected)
	}
	return v, d.Fit(object)
}
