package shape

import "slices"

// A Kind is a sort of type.
type Kind uint8

// The kinds.
const (
	Int Kind = iota
	Float
	Bool
	Text
	Bytes
	JSON
	HTML
	Actor
	Optional
	List
	Map
	Record
	Choice
)

var plainKinds = [...]string{Int: "Int", Float: "Float", Bool: "Bool", Text: "Text", Bytes: "Bytes", JSON: "json.Value", HTML: "Html", Actor: "actor"}

// A Type is what the text of a field's type means. Types may form cycles.
type Type struct {
	Kind      Kind
	Key, Elem *Type // Key of a map; Elem of an optional, a list or a map

	// Of a record or a choice. The name is only for messages: types go by structure.
	Name  string
	Cases []Case
}

// MaxDepth bounds the nesting of types, and of values that come from outside.
// A program's own values nest at most 10,000 records deep.
const MaxDepth = 100_000

func (t *Type) String() string { return t.spell(func(declared *Type) string { return declared.Name }) }

func (t *Type) spell(name func(declared *Type) string) string {
	switch t.Kind {
	case Optional:
		return "?" + t.Elem.spell(name)
	case List:
		return "multi " + t.Elem.spell(name)
	case Map:
		return "map<" + t.Key.spell(name) + ", " + t.Elem.spell(name) + ">"
	case Record, Choice:
		return name(t)
	}
	return plainKinds[t.Kind]
}

// Blank reports whether t has just one value, which takes no bytes.
func (t *Type) Blank() bool { return t.blank(nil) }

func (t *Type) blank(outer []*Type) bool {
	return t.Kind == Record && !slices.Contains(outer, t) &&
		!slices.ContainsFunc(t.Cases[0].Fields, func(f Field) bool { return !f.Of.blank(append(outer, t)) })
}

// Required returns T for ?T, and any other type as it is.
func (t *Type) Required() *Type {
	if t.Kind == Optional {
		return t.Elem
	}
	return t
}

// fits reports whether values of one type could become values of the other, to
// judge by what lies outside records and choices.
func fits(a, b *Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	a, b = a.Required(), b.Required()
	return a.Kind == b.Kind && fits(a.Key, b.Key) && fits(a.Elem, b.Elem)
}

// A typePair is a place in a walk over two types at once.
type typePair [2]*Type

// A relation compares two types, and says itself what it asks of their cases.
type relation struct {
	cases   func(r *relation, a, b *Type) bool
	assumed map[typePair]bool
}

func relate(a, b *Type, cases func(r *relation, a, b *Type) bool) bool {
	return (&relation{cases, map[typePair]bool{}}).holds(a, b)
}

func (r *relation) holds(a, b *Type) bool {
	if a == b || a == nil || b == nil || r.assumed[typePair{a, b}] {
		return (a == nil) == (b == nil)
	}
	r.assumed[typePair{a, b}] = true
	return a.Kind == b.Kind && r.holds(a.Key, b.Key) && r.holds(a.Elem, b.Elem) && r.cases(r, a, b)
}

// inOrder compares cases and their fields by position.
func (r *relation) inOrder(as, bs []Case, same func(a, b Identity) bool) bool {
	return slices.EqualFunc(as, bs, func(a, b Case) bool {
		return same(a.Identity, b.Identity) && slices.EqualFunc(a.Fields, b.Fields, func(a, b Field) bool {
			return same(a.Identity, b.Identity) && r.holds(a.Of, b.Of)
		})
	})
}

// embeds reports whether the bytes of any value of a mean the same in b.
func embeds(a, b *Type) bool {
	return relate(a, b, func(r *relation, a, b *Type) bool {
		return len(a.Cases) <= len(b.Cases) && r.inOrder(a.Cases, b.Cases[:len(a.Cases)], func(a, b Identity) bool { return a.Name == b.Name })
	})
}

// identical reports whether one declaration can stand for both types.
func identical(a, b *Type) bool {
	return relate(a, b, func(r *relation, a, b *Type) bool {
		return a.Name == b.Name && r.inOrder(a.Cases, b.Cases, func(a, b Identity) bool {
			return a.Name == b.Name && a.Dormant == b.Dormant && slices.Equal(a.Former, b.Former)
		}) && slices.EqualFunc(a.Cases, b.Cases, func(a, b Case) bool {
			return slices.EqualFunc(a.Fields, b.Fields, func(a, b Field) bool { return a.Secret == b.Secret })
		})
	})
}

// alike reports whether one declaration in a program could give both types,
// but for the order of members.
func alike(a, b *Type) bool {
	return relate(a, b, func(r *relation, a, b *Type) bool {
		return sameAwake(a.Cases, b.Cases, func(a, b Case) bool {
			return sameAwake(a.Fields, b.Fields, func(a, b Field) bool { return r.holds(a.Of, b.Of) })
		})
	})
}

// sameAwake pairs the members that are not dormant by name, and compares them.
func sameAwake[M Member](as, bs []M, same func(a, b M) bool) bool {
	as, bs = awake(as), awake(bs)
	return len(as) == len(bs) && !slices.ContainsFunc(as, func(a M) bool {
		i := Index(bs, a.identity().Name)
		return i < 0 || !same(a, bs[i])
	})
}

func awake[M Member](members []M) []M {
	return slices.DeleteFunc(slices.Clone(members), func(m M) bool { return m.identity().Dormant })
}
