// Package shape is the schema as plain data: what a store records about its
// tables, and how stored rows are brought to a program's newer schema.
package shape

import (
	"slices"

	"wo/rt/db/wire"
)

// A Schema describes the durable tables. Operations number them by position.
type Schema struct {
	Tables []Table `json:"tables"` // sorted by name
	Decls  []Decl  `json:"types,omitempty"`

	types map[string]*Type
}

// A Table is a name and its columns.
type Table struct {
	Name    string  `json:"name"`
	Columns []Field `json:"columns"`

	Uniques [][]string `json:"unique,omitempty"`  // the keys of several columns
	Checked bool       `json:"checked,omitempty"` // it has a @check, which only the program can run
}

// A Field is a column, or a part of a [Case].
type Field struct {
	Name   string `json:"name"`
	Type   string `json:"type"`          // in the language's syntax; a handle is an Int
	Ref    string `json:"ref,omitempty"` // the table that a ref column points into
	Unique bool   `json:"unique,omitempty"`

	OnDelete DeleteRule `json:"on_delete,omitempty"`
	Secret   bool       `json:"secret,omitempty"`

	// These two guide a migration, and are not stored.
	Was     string                       `json:"-"`
	Default func([]byte) ([]byte, error) `json:"-"` // appends a value
}

// A DeleteRule says what deleting a row does to the rows that refer to it.
type DeleteRule string

// The rules.
const (
	Restrict DeleteRule = ""
	Cascade  DeleteRule = "cascade"
	Nullify  DeleteRule = "nullify"
)

// A Decl is a named type: a record, with one nameless case, or a choice.
type Decl struct {
	Name   string `json:"name"`
	Choice bool   `json:"choice,omitempty"`
	Cases  []Case `json:"cases"`
}

// A Case is one form that a value can take.
type Case struct {
	Name   string  `json:"name,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// Table returns the position of the named table, or -1.
func (s *Schema) Table(name string) int {
	return slices.IndexFunc(s.Tables, func(t Table) bool { return t.Name == name })
}

// Index returns the position of the named field, or -1.
func Index(fields []Field, name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
}

// Spelling returns the field's type as a program would write it.
func (f *Field) Spelling() string {
	switch {
	case f.Ref == "":
		return f.Type
	case f.Type == "Int":
		return "ref " + f.Ref
	}
	return "?ref " + f.Ref
}

// Encode returns the stored form of s, in which every list follows its length.
func (s *Schema) Encode() []byte {
	b := appendList(nil, s.Tables, func(b []byte, t Table) []byte {
		return appendList(wire.AppendText(b, t.Name), t.Columns, appendField)
	})
	return appendList(b, s.Decls, func(b []byte, d Decl) []byte {
		return appendList(wire.AppendBool(wire.AppendText(b, d.Name), d.Choice), d.Cases, func(b []byte, c Case) []byte {
			return appendList(wire.AppendText(b, c.Name), c.Fields, appendField)
		})
	})
}

func appendField(b []byte, f Field) []byte {
	return wire.AppendBool(wire.AppendText(wire.AppendText(wire.AppendText(b, f.Name), f.Type), f.Ref), f.Unique)
}

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = wire.AppendLen(b, len(items))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

// Decode is the inverse of Encode. The schema that it returns is resolved.
func Decode(data []byte) (*Schema, error) {
	r := &wire.Reader{Data: data}
	field := func() Field { return Field{Name: r.Text(), Type: r.Text(), Ref: r.Text(), Unique: r.Bool()} }
	s := &Schema{
		Tables: readList(r, func() Table { return Table{Name: r.Text(), Columns: readList(r, field)} }),
		Decls: readList(r, func() Decl {
			return Decl{r.Text(), r.Bool(), readList(r, func() Case { return Case{r.Text(), readList(r, field)} })}
		}),
	}
	if err := r.Finish(); err != nil {
		return nil, err
	}
	return s, s.Resolve()
}

func readList[T any](r *wire.Reader, readItem func() T) (items []T) {
	for n := r.Len(); n > 0 && !r.Malformed; n-- {
		items = append(items, readItem())
	}
	return items
}
