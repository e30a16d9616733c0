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
	tables []anyTable
	decls  []shape.Decl

	linked  sync.Once
	durable []anyTable // by name, which is how the disk numbers them
}

// anyTable is a [Table] of any row type.
type anyTable interface {
	info() *tableInfo
	link(tables map[string]anyTable)
	shape() shape.Table
	newState(*Store) anyState
}

type tableInfo struct {
	name       string
	durability Durability
	slot       int // in Schema.tables
	number     int // in Schema.durable
	checks     []*check
}

func (t *tableInfo) info() *tableInfo { return t }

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
	for number, t := range s.durable {
		t.info().number = number
	}
	for _, t := range s.tables {
		t.link(byName)
	}
}

// shape returns what the disk records of s.
func (s *Schema) shape() (*shape.Schema, error) {
	described := &shape.Schema{Decls: s.decls}
	for _, t := range s.durable {
		described.Tables = append(described.Tables, t.shape())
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
	Fields []Field
}

// A Field is a part of a [Case].
type Field struct {
	Name, Type string
	Was        string                // its former name, if any
	Default    func(t *rt.Task) Blob // for values stored before it was added; may be nil
}

// Declare adds a type that the text of a column's type may name.
func (s *Schema) Declare(d Decl) {
	decl := shape.Decl{Name: d.Name, Choice: d.Kind == Choice}
	for _, c := range d.Cases {
		described := shape.Case{Name: c.Name}
		for _, f := range c.Fields {
			described.Fields = append(described.Fields, shape.Field{
				Name: f.Name, Type: f.Type, Was: f.Was, Default: encodedDefault(Packed(f.Type), f.Default),
			})
		}
		decl.Cases = append(decl.Cases, described)
	}
	s.decls = append(s.decls, decl)
}

// encodedDefault adapts a program's default for a migration. That runs before
// the tables are open, so its task has no session.
func encodedDefault[V any](of Type[V], value func(*rt.Task) V) func([]byte) ([]byte, error) {
	if value == nil {
		return nil
	}
	return func(b []byte) ([]byte, error) {
		if trap := rt.Catch(func() { b = of.write(b, value(rt.NewProcess(nil).NewTask())) }); trap != nil {
			return nil, fmt.Errorf("its default failed: %w", trap)
		}
		return b, nil
	}
}
