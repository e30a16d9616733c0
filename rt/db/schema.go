// Package db is the embedded store: tables whose rows live in memory, and whose
// truth is a log on disk.
//
// A [Schema] and its tables, columns and indexes are descriptors, built once and
// then only read. The rows belong to a [Store], which a task reaches through its
// [Session], so one schema can be open several times over.
//
// Every operation is atomic, and one that traps has changed nothing. A write
// outside a transaction block is a commit of its own; package txn has the block.
package db

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"wo/rt"
	"wo/rt/db/shape"
)

// A Schema describes the tables of a program. It must be complete before it is
// first opened.
type Schema struct {
	tables     []anyTable
	decls      []Decl
	migrations []migration
	sourceless bool // it was made from a store's, and so has no checks

	linked  sync.Once
	durable []anyTable // by name
}

// anyTable is a [Table] of any row type.
type anyTable interface {
	info() *tableInfo
	link(tables map[string]anyTable)
	shape() shape.Table
	columnAt(position int) *columnInfo
	indexCount() int
	newState(*Store) anyState
}

type tableInfo struct {
	name, was  string
	durability Durability
	slot       int // in Schema.tables
	checks     []*check

	checksDigest int

	constrained bool // an insert can be refused
}

func (t *tableInfo) info() *tableInfo { return t }

// Was gives the name under which the table may still be stored.
func (t *tableInfo) Was(name string) { t.was = name }

// DigestChecks gives a positive number that differs between releases whose checks do.
func (t *tableInfo) DigestChecks(digest int) { t.checksDigest = digest }

// Durability says whether a table's rows outlive the process.
type Durability bool

// The durabilities.
const (
	Durable   Durability = true
	Transient Durability = false
)

// NewSchema returns a schema with no tables.
func NewSchema() *Schema { return new(Schema) }

// link resolves the names by which tables refer to each other.
func (s *Schema) link() {
	byName := make(map[string]anyTable, len(s.tables))
	for _, t := range s.tables {
		byName[t.info().name] = t
		if t.info().durability == Durable {
			s.durable = append(s.durable, t)
		}
	}
	slices.SortFunc(s.durable, func(a, b anyTable) int { return cmp.Compare(a.info().name, b.info().name) })
	for _, t := range s.tables {
		t.link(byName)
	}
}

// shape describes s for matching with a store. The defaults of fields will run on t.
func (s *Schema) shape(t *rt.Task) (*shape.Schema, error) {
	described := new(shape.Schema)
	for _, table := range s.durable {
		t := table.shape().Clone()
		t.Checks = table.info().checksDigest
		described.Tables = append(described.Tables, t)
	}
	for _, d := range s.decls {
		described.Decls = append(described.Decls, d.shape(t))
	}
	for _, m := range s.migrations {
		described.Migrations = append(described.Migrations, m.name)
	}
	return described, described.Resolve()
}

// A Decl describes a record, class, union or interface that columns hold. Its
// name matters only within one schema; stored data is matched by structure.
type Decl struct {
	Name  string
	Kind  DeclKind
	Cases []Case
}

// DeclKind is the sort of a [Decl].
type DeclKind uint8

// The sorts of declaration.
const (
	Record DeclKind = iota // has one nameless case
	Choice                 // has a case for each variant, or for each class behind an interface
)

// A Case is one form that a value can take.
type Case struct {
	Name   string
	Was    string // its former name, if any
	Fields []Field
}

// A Field is a part of a [Case].
type Field struct {
	Name, Type string
	Was        string                // its former name, if any
	Default    func(t *rt.Task) Blob // for values stored before it was added; may be nil
	Secret     bool
}

// Declare adds a type that the text of a column's type may name.
func (s *Schema) Declare(d Decl) { s.decls = append(s.decls, d) }

func (d Decl) shape(t *rt.Task) shape.Decl {
	decl := shape.Decl{Name: d.Name, Choice: d.Kind == Choice}
	for _, c := range d.Cases {
		described := shape.Case{Identity: shape.Identity{Name: c.Name, Was: c.Was}}
		for _, f := range c.Fields {
			described.Fields = append(described.Fields, f.shape(t))
		}
		decl.Cases = append(decl.Cases, described)
	}
	return decl
}

func (f Field) shape(t *rt.Task) shape.Field {
	described := namedField(f.Name, f.Type)
	if described.Was, described.Secret = f.Was, f.Secret; f.Default == nil {
		return described
	}
	described.Default = func(b []byte) ([]byte, error) {
		if err := attempt(t, func() { b = append(b, f.Default(t).data...) }); err != nil {
			return nil, fmt.Errorf("it lacks the field %s, whose default failed: %w", f.Name, err)
		}
		return b, nil
	}
	return described
}

func namedField(name, typeText string) shape.Field {
	return shape.Field{Identity: shape.Identity{Name: name}, Type: typeText}
}
