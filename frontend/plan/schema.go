package plan

import (
	"fmt"
	"slices"

	"wo/frontend/typed"
)

// A Schema is a program's tables as the store is told of them.
type Schema struct {
	Tables []*Table
	// Decls describes the declared types that columns hold.
	Decls []*Decl
	// OnlyDependencies is true if the project itself has no durable table.
	OnlyDependencies bool

	migrates bool
	tables   map[*typed.Class]*Table
	declared map[typed.Type]*Decl
	taken    map[string]bool
}

// A Table is a @table class or, for a plain class that is inserted, a transient
// table of just its unique fields.
type Table struct {
	Class   *typed.Class
	Name    string
	Durable bool
	Columns []*typed.Field
	// Indexes has the unique ones, the declared ones, and one for each ref column.
	Indexes []*Index
	// Search has the columns in its word index.
	Search []*typed.Field
}

// An Index orders the rows of a table by some columns.
type Index struct {
	Table   *Table
	Columns []*typed.Field
	Unique  bool // but for keys with a nil in them
}

// A Decl describes a class or record, which has one nameless case, or a choice: a
// union by its variants, or an interface by its implementations, in their order.
type Decl struct {
	Name   string
	Choice bool
	Cases  []Case
}

// A Case is one set of fields in a [Decl].
type Case struct {
	Name, Was string
	Fields    []*typed.Field
}

func newSchema(prog *typed.Program) *Schema {
	s := &Schema{
		OnlyDependencies: true,
		migrates:         len(prog.Migrations) > 0,
		tables:           map[*typed.Class]*Table{},
		declared:         map[typed.Type]*Decl{},
		taken:            map[string]bool{},
	}
	for _, word := range []string{"Int", "Float", "Bool", "Text", "Bytes", "actor", "multi", "map"} {
		s.taken[word] = true
	}
	for _, class := range prog.Classes {
		if class.Table == nil && !class.Inserted {
			continue
		}
		table := newTable(class, len(s.Tables))
		s.Tables = append(s.Tables, table)
		s.tables[class] = table
		if table.Durable && class.File.Dependency == "" {
			s.OnlyDependencies = false
		}
		for _, column := range table.Columns {
			if s.TypeText(column.Type); column.WasType != nil {
				s.TypeText(column.WasType)
			}
		}
	}
	return s
}

func newTable(class *typed.Class, position int) *Table {
	t := &Table{Class: class, Name: fmt.Sprintf("%s (inserted class %d)", class, position)}
	for _, field := range class.Fields {
		if class.Table != nil || field.Unique {
			t.Columns = append(t.Columns, field)
		}
		if field.Unique {
			t.Indexes = append(t.Indexes, &Index{Table: t, Columns: []*typed.Field{field}, Unique: true})
		}
	}
	if class.Table == nil {
		return t
	}
	t.Name, t.Durable, t.Search = class.Table.Name, class.Table.Durable, class.Table.Search
	for _, columns := range class.Table.Uniques {
		if t.IndexOn(columns...) == nil {
			t.Indexes = append(t.Indexes, &Index{Table: t, Columns: columns, Unique: true})
		}
	}
	wanted := slices.Clone(class.Table.Indexes)
	for _, column := range t.Columns {
		if t.Target(column) != nil {
			wanted = append(wanted, []*typed.Field{column})
		}
	}
	for _, columns := range wanted {
		if t.IndexOn(columns...) == nil {
			t.Indexes = append(t.Indexes, &Index{Table: t, Columns: columns})
		}
	}
	return t
}

// Table returns the table of a class that has one or is inserted.
func (s *Schema) Table(class *typed.Class) *Table { return s.tables[class] }

// IndexOn returns the index on exactly these columns, or nil.
func (t *Table) IndexOn(columns ...*typed.Field) *Index {
	for _, index := range t.Indexes {
		if slices.Equal(index.Columns, columns) {
			return index
		}
	}
	return nil
}

// Target returns the table of which column is a foreign key, or nil.
func (t *Table) Target(column *typed.Field) *typed.Table {
	if row, ok := typed.Plain(column.Type).(*typed.Row); ok && row.Ref && t.Class.Table != nil {
		return row.Class.Table
	}
	return nil
}

// IsPacked reports whether a column of type t is held as a blob.
func IsPacked(t typed.Type) bool { return typed.IsReference(t) }

// TypeText spells the type of a column, or of a part of one, for the store. For
// a declared type that is the name of its [Decl].
func (s *Schema) TypeText(t typed.Type) string {
	switch t := t.(type) {
	case typed.Basic:
		return t.String()
	case *typed.Row:
		return "Int"
	case *typed.Actor:
		return "actor"
	case *typed.Optional:
		return "?" + s.TypeText(t.Elem)
	case *typed.List:
		return "multi " + s.TypeText(t.Elem)
	case *typed.Map:
		return "map<" + s.TypeText(t.Key) + ", " + s.TypeText(t.Value) + ">"
	}
	if decl := s.declared[t]; decl != nil {
		return decl.Name
	}
	decl := describe(t)
	for base, n := decl.Name, 2; s.taken[decl.Name]; n++ {
		decl.Name = fmt.Sprint(base, n)
	}
	s.taken[decl.Name] = true
	s.declared[t] = decl
	s.Decls = append(s.Decls, decl)
	for _, c := range decl.Cases {
		for _, field := range c.Fields {
			s.TypeText(field.Type)
		}
	}
	return decl.Name
}

// rowID is all that is stored of a row inside an interface value.
var rowID = []*typed.Field{{Named: typed.Named{Name: "id"}, Type: typed.Int}}

func describe(t typed.Type) *Decl {
	if _, isOpaque := t.(*typed.Opaque); isOpaque {
		return &Decl{Name: "GoValue", Cases: []Case{{}}} // only a nil one is ever stored, as nothing
	}
	decl := &Decl{Name: t.(typed.Decl).Declared().Name, Choice: true}
	switch t := t.(type) {
	case *typed.Class:
		decl.Choice, decl.Cases = false, []Case{{Fields: t.Fields}}
	case *typed.Union:
		for _, variant := range t.Variants {
			decl.Cases = append(decl.Cases, Case{variant.Name, variant.Was, variant.Fields})
		}
	case *typed.Interface:
		for _, impl := range t.Impls {
			c := Case{impl.Class.Stored(impl.Class.Name), impl.Class.Stored(impl.Class.Was), impl.Class.Fields}
			if impl.Class.Table != nil {
				c.Fields = rowID
			}
			decl.Cases = append(decl.Cases, c)
		}
	}
	return decl
}
