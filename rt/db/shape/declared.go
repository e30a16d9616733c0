package shape

import "slices"

// Declared returns s as the latest program to start declares it: without what is
// dormant, and with each column in the form that new values take.
func (s *Schema) Declared() *Schema {
	var tables []Table
	for _, t := range awake(s.Tables) {
		declared := Table{Identity: Identity{Name: t.Name}, Uniques: t.Uniques, Checked: t.Checked}
		for _, c := range awake(t.Columns) {
			declared.Columns = append(declared.Columns, Column{
				Field: Field{Identity: Identity{Name: c.Name}, Of: c.Current(), Secret: c.Secret},
				Ref:   c.Ref, OnDelete: c.OnDelete, Unique: c.Unique,
			})
		}
		tables = append(tables, declared)
	}
	return NewSchema(tables, nil)
}

// Current returns the type of the column's new values.
func (c *Column) Current() *Type { return rebuilder{}.awake(c.Forms[0].Of, c.Of) }

// awake returns a form without the variants that are dormant in its column's type. They
// can only be its last, so the rest keep their numbers.
func (r rebuilder) awake(form, known *Type) *Type {
	if form == nil || !fits(form, known) {
		return form
	}
	known = known.Required()
	if t, ok := r[typePair{form, known}]; ok {
		return t
	}
	t := &Type{Kind: form.Kind, Name: form.Name}
	if r[typePair{form, known}] = t; form.Kind == Optional {
		t.Elem = r.awake(form.Elem, known)
		return t
	}
	t.Key, t.Elem = r.awake(form.Key, known.Key), r.awake(form.Elem, known.Elem)
	for _, c := range form.Cases {
		at := Index(known.Cases, c.Name)
		if at < 0 || known.Cases[at].Dormant {
			break
		}
		c.Fields = slices.Clone(c.Fields)
		for i, f := range c.Fields {
			if j := Index(known.Cases[at].Fields, f.Name); j >= 0 {
				c.Fields[i].Of = r.awake(f.Of, known.Cases[at].Fields[j].Of)
			}
		}
		t.Cases = append(t.Cases, c)
	}
	return t
}

// IsEnum reports whether t is a choice whose cases have no fields.
func (t *Type) IsEnum() bool {
	return t.Kind == Choice && !slices.ContainsFunc(t.Cases, func(c Case) bool { return len(c.Fields) > 0 })
}
