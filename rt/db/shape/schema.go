// Package shape is the schema as plain data: what a store records about its
// tables, and what must change for a program with another schema to start.
//
// A store forgets nothing that a release has declared. Tables, columns, and the
// fields and variants inside columns keep their former names, and become dormant
// when the program lacks them.
//
// No change moves a stored value. A row is a list of cells, and each way in which
// a column has ever been encoded, a [Form], has a cell of its own. A row has its
// value in one of a column's cells, or in none: then it lacks the column.
package shape

import (
	"slices"

	"wo/rt/db/wire"
)

// A Schema describes the durable tables.
type Schema struct {
	Tables     []Table  `json:"tables"` // operations number them by position, so none ever moves
	Decls      []Decl   `json:"types,omitempty"`
	Migrations []string `json:"migrations,omitempty"` // those that have run
}

// An Identity is how a table, column, field or case is known from one release to the next.
type Identity struct {
	Name    string   `json:"name,omitempty"`
	Former  []string `json:"former,omitempty"`
	Dormant bool     `json:"dormant,omitempty"` // the latest program to start does not declare it

	Was string `json:"-"` // only in a program's schema
}

// A Table describes a table.
type Table struct {
	Identity
	Columns []Column   `json:"columns"`           // as declared, then the dormant ones
	Uniques [][]string `json:"unique,omitempty"`  // the keys of several columns
	Checked bool       `json:"checked,omitempty"` // it has a @check, which only the program can run

	Checks int `json:"-"` // a digest of those, if it is known
	Cells  int `json:"-"` // how many cell numbers have been given out
}

// A Column describes a column. Its type has every field and variant of its forms.
type Column struct {
	Field
	Ref       string     `json:"ref,omitempty"` // the table that a ref column points into
	OnDelete  DeleteRule `json:"on_delete,omitempty"`
	Unique    bool       `json:"unique,omitempty"`
	Defaulted bool       `json:"defaulted,omitempty"` // it has a default or a fill

	Forms    []Form  `json:"forms,omitempty"`    // new values take the first
	Replaces []Field `json:"replaces,omitempty"` // the columns that its fills have consumed

	Consumes *Column `json:"-"` // only in a program's schema: what `@was(name, Type)` says
}

// A Form is one encoding of a column's values.
type Form struct {
	Cell int    `json:"-"`
	Type string `json:"type"`
	Of   *Type  `json:"-"`
}

// A Field is a part of a [Case], or the name and type of a column.
type Field struct {
	Identity
	Type string `json:"type"` // in the language's syntax; a handle is an Int
	Of   *Type  `json:"-"`    // what that means, once the schema is resolved

	Secret bool `json:"secret,omitempty"` // tools do not show its values

	Default func([]byte) ([]byte, error) `json:"-"` // only in a program's cases: appends a value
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

// A Case is one alternative of a declared type.
type Case struct {
	Identity
	Fields []Field `json:"fields,omitempty"`
}

// A Member is a table, column, field or case.
type Member interface{ identity() Identity }

func (id Identity) identity() Identity { return id }

// Index returns the position of the named member, or -1.
func Index[M Member](members []M, name string) int {
	return slices.IndexFunc(members, func(m M) bool { return m.identity().Name == name })
}

// Spelling returns the column's type as a program would write it.
func (c *Column) Spelling() string {
	switch {
	case c.Ref == "":
		return c.Of.String()
	case c.Of.Kind == Optional:
		return "?ref " + c.Ref
	}
	return "ref " + c.Ref
}

// Dropped reports whether nothing is left of the table but its name and its last id.
func (t *Table) Dropped() bool { return t.Dormant && t.Cells == 0 }

// Holds reports whether the rows of other, a table of another store, suit t.
func (t *Table) Holds(other *Table) bool {
	return other.Dropped() || sameAwake(t.Columns, other.Columns, func(a, b Column) bool { return a.alike(&b) }) &&
		!slices.ContainsFunc(other.Columns, func(c Column) bool {
			i := Index(t.Columns, c.Name)
			return i < 0 || !t.Columns[i].alike(&c)
		})
}

// Owners returns the position of the column that each cell belongs to. It is -1
// for the cells of forms that are gone, in which old rows may still have bytes.
func (t *Table) Owners() []int {
	owners := slices.Repeat([]int{-1}, t.Cells)
	for i := range t.Columns {
		for _, form := range t.Columns[i].Forms {
			owners[form.Cell] = i
		}
	}
	return owners
}

// Split puts the cells of row in cells, which it makes as long as the table's.
func (t *Table) Split(cells [][]byte, row []byte) ([][]byte, error) {
	cells, err := wire.Cells(cells[:0], row)
	if err != nil || len(cells) > t.Cells {
		return nil, wire.ErrMalformed
	}
	return append(cells, make([][]byte, t.Cells-len(cells))...), nil
}

// FormIn returns the form in which a row has the column, or nil if it lacks it.
func (c *Column) FormIn(cells [][]byte) (found *Form) {
	for i := range c.Forms {
		if form := &c.Forms[i]; len(cells[form.Cell]) > 0 {
			return form
		} else if form.Of.Blank() {
			found = form
		}
	}
	return found
}

// Target returns the id in a value of a ref column. That of nil is 0.
func (f *Form) Target(value []byte) int64 {
	r := wire.Reader{Data: value}
	if f.Of.Kind == Optional && !r.Bool() {
		return 0
	}
	return r.Int()
}
