package shape

import (
	"fmt"
	"slices"
	"strings"
)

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
	Actor
	Optional
	List
	Map
	Record
	Choice
)

var plainKinds = [...]string{Int: "Int", Float: "Float", Bool: "Bool", Text: "Text", Bytes: "Bytes", JSON: "json.Value", Actor: "actor"}

// A Type is what the text of a field's type means.
type Type struct {
	Kind      Kind
	Text      string
	Key, Elem *Type  // Key of a map; Elem of an optional, a list or a map
	Cases     []Case // of a record or a choice
}

// MaxDepth bounds the nesting of types, and of values that come from outside.
// A program's own values nest at most 10,000 records deep.
const MaxDepth = 100_000

// Bare reports whether t is a union without payloads.
func (t *Type) Bare() bool {
	return t.Kind == Choice && len(t.Cases) > 0 && !slices.ContainsFunc(t.Cases, func(c Case) bool { return len(c.Fields) > 0 })
}

// Case returns the position of the named case, or -1.
func (t *Type) Case(name string) int {
	return slices.IndexFunc(t.Cases, func(c Case) bool { return c.Name == name })
}

// TypeOf returns the type of a field of s, which must be resolved.
func (s *Schema) TypeOf(f *Field) *Type { return s.types[f.Type] }

// Resolve works out every type that the tables hold, drops the declarations that
// they do not use, and reports what makes no sense.
func (s *Schema) Resolve() error {
	r := resolver{types: map[string]*Type{}, decls: map[string]Decl{}}
	for _, d := range s.Decls {
		r.decls[d.Name] = d
	}
	for i, t := range s.Tables {
		if i > 0 && s.Tables[i-1].Name >= t.Name {
			return fmt.Errorf("table %s is repeated or out of order", t.Name)
		}
		if err := r.fields(t.Columns, 0); err != nil {
			return fmt.Errorf("table %s: %w", t.Name, err)
		}
		for _, c := range t.Columns {
			if c.Ref != "" && strings.TrimPrefix(c.Type, "?") != "Int" {
				return fmt.Errorf("%s.%s is a ref, so it cannot be a %s", t.Name, c.Name, c.Type)
			}
		}
	}
	s.types, s.Decls = r.types, r.used
	return nil
}

type resolver struct {
	types map[string]*Type
	decls map[string]Decl
	used  []Decl
}

func (r *resolver) fields(fields []Field, depth int) error {
	named := make(map[string]bool, len(fields))
	for _, f := range fields {
		if named[f.Name] {
			return fmt.Errorf("field %s is repeated", f.Name)
		}
		named[f.Name] = true
		if _, err := r.resolve(f.Type, depth); err != nil {
			return err
		}
	}
	return nil
}

func (r *resolver) resolve(text string, depth int) (t *Type, err error) {
	if t, known := r.types[text]; known {
		return t, nil
	}
	if depth++; depth > MaxDepth/10 {
		return nil, fmt.Errorf("types nest more than %d deep", MaxDepth/10)
	}
	t = &Type{Text: text}
	r.types[text] = t
	if d, declared := r.decls[text]; declared {
		return t, r.declared(t, d, depth)
	}
	if kind := slices.Index(plainKinds[:], text); kind >= 0 {
		t.Kind = Kind(kind)
	} else if elem, ok := strings.CutPrefix(text, "?"); ok {
		t.Kind = Optional
		t.Elem, err = r.resolve(elem, depth)
	} else if elem, ok := strings.CutPrefix(text, "multi "); ok {
		t.Kind = List
		t.Elem, err = r.resolve(elem, depth)
	} else if key, elem, ok := splitMap(text); ok {
		t.Kind = Map
		if t.Key, err = r.resolve(key, depth); err == nil {
			t.Elem, err = r.resolve(elem, depth)
		}
	} else {
		err = fmt.Errorf("unknown type %q", text)
	}
	return t, err
}

func (r *resolver) declared(t *Type, d Decl, depth int) error {
	r.used = append(r.used, d)
	if t.Kind, t.Cases = Choice, d.Cases; !d.Choice {
		if t.Kind = Record; len(d.Cases) != 1 {
			return fmt.Errorf("record %s must have one case", d.Name)
		}
	}
	for _, c := range d.Cases {
		if err := r.fields(c.Fields, depth); err != nil {
			return err
		}
	}
	return nil
}

// splitMap takes "map<K, V>" apart.
func splitMap(text string) (key, elem string, ok bool) {
	inner, ok := strings.CutPrefix(text, "map<")
	if !ok || !strings.HasSuffix(inner, ">") {
		return "", "", false
	}
	depth := 0
	for i, c := range inner {
		switch c {
		case '<', '{', '(':
			depth++
		case '>', '}', ')':
			depth--
		case ',':
			if depth == 0 {
				return inner[:i], strings.TrimSpace(inner[i+1 : len(inner)-1]), true
			}
		}
	}
	return "", "", false
}

// Same reports whether two resolved schemas store the same data in the same
// way. The names of declarations do not matter.
func Same(a, b *Schema) bool {
	return slices.EqualFunc(a.Tables, b.Tables, func(x, y Table) bool { return SameTable(a, &x, b, &y) })
}

// SameTable is [Same] for a table of each.
func SameTable(a *Schema, x *Table, b *Schema, y *Table) bool {
	c := comparison{a, b, map[[2]*Type]bool{}}
	return x.Name == y.Name && c.fields(x.Columns, y.Columns)
}

type comparison struct {
	a, b    *Schema
	assumed map[[2]*Type]bool // types may be recursive
}

func (c comparison) fields(xs, ys []Field) bool {
	return slices.EqualFunc(xs, ys, func(x, y Field) bool {
		return x.Name == y.Name && x.Ref == y.Ref && x.Unique == y.Unique && c.types(c.a.TypeOf(&x), c.b.TypeOf(&y))
	})
}

func (c comparison) types(x, y *Type) bool {
	if x == nil || y == nil || c.assumed[[2]*Type{x, y}] {
		return (x == nil) == (y == nil)
	}
	c.assumed[[2]*Type{x, y}] = true
	return x.Kind == y.Kind && c.types(x.Key, y.Key) && c.types(x.Elem, y.Elem) &&
		slices.EqualFunc(x.Cases, y.Cases, func(p, q Case) bool { return p.Name == q.Name && c.fields(p.Fields, q.Fields) })
}
