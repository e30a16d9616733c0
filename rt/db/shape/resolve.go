package shape

import (
	"fmt"
	"slices"
	"strings"
)

// maxCells bounds what a number read from disk can make us allocate.
const maxCells = 1 << 20

// Resolve works out what the text of every type means, and reports what makes no
// sense. A table whose cells have no numbers yet gets them, in order.
func (s *Schema) Resolve() error {
	r := resolver{types: map[string]*Type{}, decls: map[string]Decl{}}
	for _, d := range s.Decls {
		r.decls[d.Name] = d
	}
	for i := range s.Tables {
		t := &s.Tables[i]
		if t.Cells == 0 {
			t.numberCells()
		}
		if err := r.table(t); err != nil {
			return fmt.Errorf("table %s: %w", t.Name, err)
		}
	}
	return distinct(s.Tables)
}

func (t *Table) numberCells() {
	for i := range t.Columns {
		c := &t.Columns[i]
		if len(c.Forms) == 0 {
			c.Forms = []Form{{Type: c.Type}}
		}
		for j := range c.Forms {
			c.Forms[j].Cell = t.newCell()
		}
	}
}

func (t *Table) newCell() int {
	t.Cells++
	return t.Cells - 1
}

func distinct[M Member](members []M) error {
	seen := make(map[string]bool, len(members))
	for _, m := range members {
		name := m.identity().Name
		if seen[name] {
			return fmt.Errorf("%s is repeated", name)
		}
		seen[name] = true
	}
	return nil
}

// eachType visits the text and the meaning of every type that the column names.
func (c *Column) eachType(visit func(text *string, of **Type)) {
	visit(&c.Type, &c.Of)
	for i := range c.Forms {
		visit(&c.Forms[i].Type, &c.Forms[i].Of)
	}
	for i := range c.Replaces {
		visit(&c.Replaces[i].Type, &c.Replaces[i].Of)
	}
	if c.Consumes != nil {
		c.Consumes.eachType(visit)
	}
}

type resolver struct {
	types map[string]*Type
	decls map[string]Decl
}

func (r *resolver) table(t *Table) error {
	for i := range t.Columns {
		if err := r.column(&t.Columns[i], min(t.Cells, maxCells)); err != nil {
			return fmt.Errorf("column %s: %w", t.Columns[i].Name, err)
		}
	}
	for _, name := range slices.Concat(t.Uniques...) {
		if Index(t.Columns, name) < 0 {
			return fmt.Errorf("a unique key names the missing column %s", name)
		}
	}
	if t.Cells > maxCells {
		return fmt.Errorf("its rows have more than %d cells", maxCells)
	}
	return distinct(t.Columns)
}

func (r *resolver) column(c *Column, cells int) (err error) {
	c.eachType(func(text *string, of **Type) {
		if err == nil {
			*of, err = r.resolve(*text, 0)
		}
	})
	switch {
	case err != nil:
		return err
	case len(c.Forms) == 0 || slices.ContainsFunc(c.Forms, func(f Form) bool { return f.Cell >= cells || !fits(f.Of, c.Of) }):
		return fmt.Errorf("it has no place for values of %s", c.Type)
	case c.Ref != "" && c.Of.Required().Kind != Int:
		return fmt.Errorf("a ref cannot be a %s", c.Type)
	case c.OnDelete != Restrict && c.OnDelete != Cascade && (c.OnDelete != Nullify || c.Forms[0].Of.Kind != Optional):
		return fmt.Errorf("%q is no delete rule for a %s", c.OnDelete, c.Type)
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
	t = new(Type)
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

func (r *resolver) declared(t *Type, d Decl, depth int) (err error) {
	t.Name, _, _ = strings.Cut(d.Name, namesake)
	if t.Kind, t.Cases = Choice, cloneCases(d.Cases); !d.Choice {
		if t.Kind = Record; len(d.Cases) != 1 {
			return fmt.Errorf("record %s must have one case", d.Name)
		}
	}
	for _, c := range t.Cases {
		if err := distinct(c.Fields); err != nil {
			return err
		}
		for i := range c.Fields {
			if c.Fields[i].Of, err = r.resolve(c.Fields[i].Type, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

func cloneCases(cases []Case) []Case {
	cases = slices.Clone(cases)
	for i := range cases {
		cases[i].Fields = slices.Clone(cases[i].Fields)
	}
	return cases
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

// namesake comes between a type's name and the number that tells it from others of that name.
const namesake = "~"

// NewSchema is the inverse of Resolve: it copies tables whose types have their
// meanings, and gives those the texts and the declarations that they need.
func NewSchema(tables []Table, migrations []string) *Schema {
	w := speller{Schema: &Schema{Migrations: migrations}, named: map[string][]*Type{}}
	w.Tables = make([]Table, len(tables))
	for i, t := range tables {
		w.Tables[i] = t.Clone()
		for j := range t.Columns {
			w.Tables[i].Columns[j].eachType(func(text *string, of **Type) { *text = (*of).spell(w.declare) })
		}
	}
	return w.Schema
}

// Clone returns a table that can be resolved or changed without touching t.
func (t Table) Clone() Table {
	t.Columns = slices.Clone(t.Columns)
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Forms, c.Replaces = slices.Clone(c.Forms), slices.Clone(c.Replaces)
		if c.Consumes != nil {
			c.Consumes = new(*c.Consumes)
		}
	}
	return t
}

type speller struct {
	*Schema
	named map[string][]*Type
}

// declare returns the name of a record or a choice, which it declares if need be.
func (w *speller) declare(t *Type) (name string) {
	n := slices.IndexFunc(w.named[t.Name], func(other *Type) bool { return identical(t, other) })
	declared := n >= 0
	if !declared {
		n, w.named[t.Name] = len(w.named[t.Name]), append(w.named[t.Name], t)
	}
	if name = t.Name; n > 0 {
		name = fmt.Sprint(t.Name, namesake, n+1)
	}
	if declared {
		return name
	}
	cases := cloneCases(t.Cases)
	w.Decls = append(w.Decls, Decl{name, t.Kind == Choice, cases})
	for _, c := range cases {
		for i := range c.Fields {
			c.Fields[i].Type = c.Fields[i].Of.spell(w.declare)
		}
	}
	return name
}
