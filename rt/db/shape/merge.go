package shape

import (
	"cmp"
	"slices"
)

// A merger matches a column's stored type with the one that a program wants.
type merger struct {
	retired   []string
	done      map[typePair]merged
	steps     []Step
	objection string // to the change, if the column has values
}

type merged struct {
	known *Type // the stored type's members in their places, then the new ones
	view  *Type // the wanted type, with the names that its members have in known
}

// merge takes a nil stored type for one that is new.
func (m *merger) merge(stored, wanted *Type, path string) merged {
	if stored != nil {
		if stored.Kind != Optional && wanted.Kind == Optional {
			m.steps = append(m.steps, Step{Text: path + " becomes optional", Until: "no row holds nil in " + path})
		} else if stored.Kind == Optional && wanted.Kind != Optional {
			m.steps = append(m.steps, Step{Text: path + " becomes required"})
		}
		if !fits(stored, wanted) {
			m.steps = append(m.steps, retyped(path, wanted.String()))
			return m.pair(nil, wanted, path)
		}
		stored = stored.Required()
	}
	return m.pair(stored, wanted, path)
}

func retyped(path, spelling string) Step {
	return Step{Text: path + " becomes " + spelling, Until: "no row has a value in " + path}
}

func (m *merger) pair(stored, wanted *Type, path string) merged {
	if result, ok := m.done[typePair{stored, wanted}]; ok {
		return result
	}
	known, view := &Type{Kind: wanted.Kind, Name: wanted.Name}, &Type{Kind: wanted.Kind, Name: wanted.Name}
	m.done[typePair{stored, wanted}] = merged{known, view}
	var key, elem merged
	switch parts := cmp.Or(stored, new(Type)); wanted.Kind {
	case Optional:
		elem = m.pair(stored, wanted.Elem, path)
	case Map:
		key = m.merge(parts.Key, wanted.Key, path)
		fallthrough
	case List:
		elem = m.merge(parts.Elem, wanted.Elem, path)
	case Record, Choice:
		known.Cases, view.Cases = m.cases(parts.Cases, wanted.Cases, path, stored == nil)
	}
	known.Key, known.Elem, view.Key, view.Elem = key.known, elem.known, key.view, elem.view
	return merged{known, view}
}

func (m *merger) cases(stored, wanted []Case, path string, isNew bool) (known, view []Case) {
	names := match(stored, wanted, anyFits, retiredUnder(m.retired, path))
	known = slices.Clone(stored)
	for s := range known {
		m.objection = cmp.Or(m.objection, names.doubt(s, path+"."))
		known[s].Dormant = true
	}
	for w, want := range wanted {
		s, id, inner := names.origin[w], names.identity(w), path
		if id.Name != "" {
			inner += "." + id.Name
		}
		if added := s < 0 || stored[s].Dormant; added && !isNew {
			m.steps = append(m.steps, Step{Text: "new variant " + inner, Until: "no row holds " + inner})
		} else if !added {
			m.steps = append(m.steps, names.renaming(w, path+".")...)
		}
		fresh := s < 0
		if fresh {
			s, known = len(known), append(known, Case{})
		}
		knownFields, viewFields := m.fields(known[s].Fields, want.Fields, inner, fresh)
		known[s], view = Case{id, knownFields}, append(view, Case{Identity{Name: id.Name}, viewFields})
	}
	return known, view
}

func (m *merger) fields(stored, wanted []Field, path string, isNew bool) (known, view []Field) {
	prefix := path + "."
	names := match(stored, wanted, func(s, w int) bool { return fits(stored[s].Of, wanted[w].Of) }, retiredUnder(m.retired, path))
	known = slices.Clone(stored)
	for s, f := range stored {
		m.objection = cmp.Or(m.objection, names.doubt(s, prefix))
		if added, ok := names.adds(nil); ok && names.drops(s) {
			m.objection = cmp.Or(m.objection, likelyRename(prefix, f.Name, added, markWas(f.Name, added)))
		}
		if known[s].Dormant = true; names.heir[s] < 0 && !f.Dormant {
			step := Step{Text: prefix + f.Name + " goes dormant, and is kept until its column is assigned"}
			if f.Of.Kind != Optional {
				step.Until = "no value lacks " + prefix + f.Name + ", unless that release has a default for it"
			}
			m.steps = append(m.steps, step)
		}
	}
	for w, want := range wanted {
		s, id := names.origin[w], names.identity(w)
		switch fragile := "a row loses " + prefix + id.Name + " when its column is assigned"; {
		case s >= 0 && stored[s].Dormant:
			m.steps = append(m.steps, Step{Text: prefix + id.Name + " wakes", Stays: fragile})
		case s < 0 && !isNew:
			m.steps = append(m.steps, Step{Text: "new field " + prefix + id.Name, Stays: fragile})
		}
		if m.steps = append(m.steps, names.renaming(w, prefix)...); s < 0 {
			s, known = len(known), append(known, Field{})
		}
		types := m.merge(known[s].Of, want.Of, prefix+id.Name)
		known[s] = Field{Identity: id, Of: types.known, Secret: want.Secret}
		view = append(view, Field{Identity: Identity{Name: id.Name}, Of: types.view, Secret: want.Secret, Default: want.Default})
	}
	return known, view
}

func retiredUnder(retired []string, path string) func(name string) bool {
	return func(name string) bool { return slices.Contains(retired, path+"."+name) }
}

// A rebuilder makes one type out of two. It remembers its results, since types may form cycles.
type rebuilder map[typePair]*Type

// renamed returns a form with the names that a merge has given to the members of its column's type.
func (r rebuilder) renamed(form, before, after *Type) *Type {
	if before == after || !fits(form, before) || !fits(before, after) {
		return form
	}
	before, after = before.Required(), after.Required()
	if t, ok := r[typePair{form, after}]; ok {
		return t
	}
	t := &Type{Kind: form.Kind, Cases: cloneCases(form.Cases)}
	if r[typePair{form, after}] = t; form.Kind == Optional {
		t.Elem = r.renamed(form.Elem, before, after)
		return t
	}
	t.Name, t.Key, t.Elem = after.Name, r.renamed(form.Key, before.Key, after.Key), r.renamed(form.Elem, before.Elem, after.Elem)
	for i, c := range t.Cases {
		at := Index(before.Cases, c.Name)
		if at < 0 {
			continue
		}
		was, is := before.Cases[at], after.Cases[at]
		t.Cases[i].Name = is.Name
		for j, f := range c.Fields {
			if at := Index(was.Fields, f.Name); at >= 0 {
				c.Fields[j].Name, c.Fields[j].Of = is.Fields[at].Name, r.renamed(f.Of, was.Fields[at].Of, is.Fields[at].Of)
				c.Fields[j].Secret = is.Fields[at].Secret
			}
		}
	}
	return t
}

// widened returns view with room for the fields that only form has.
func (r rebuilder) widened(view, form *Type) *Type {
	if view == nil || !fits(view, form) {
		return view
	}
	form = form.Required()
	if t, ok := r[typePair{view, form}]; ok {
		return t
	}
	t := &Type{Kind: view.Kind, Name: view.Name, Cases: cloneCases(view.Cases)}
	if r[typePair{view, form}] = t; view.Kind == Optional {
		t.Elem = r.widened(view.Elem, form)
		return t
	}
	t.Key, t.Elem = r.widened(view.Key, form.Key), r.widened(view.Elem, form.Elem)
	for _, stored := range form.Cases {
		i := Index(t.Cases, stored.Name)
		if i < 0 {
			continue
		}
		c := &t.Cases[i]
		for _, f := range stored.Fields {
			if j := Index(c.Fields, f.Name); j >= 0 {
				c.Fields[j].Of = r.widened(c.Fields[j].Of, f.Of)
			} else {
				c.Fields = append(c.Fields, f)
			}
		}
	}
	return t
}
