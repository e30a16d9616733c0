// Package tools works on stores without the programs that wrote them,
// from the schema that each store carries. What only reads may run while a
// program has the store open, and sees it as of some commit.
package tools

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/vfs"
	"wo/rt/db/wire"
)

// A Store is a data directory to work on, or a URL.
type Store struct {
	Path string
	// FS defaults to the real file system.
	FS vfs.FS
	// Progress, if set, is told of each piece of input that has been read.
	Progress func(bytes int64)
}

// contents is a store that is open for reading.
type contents struct {
	journal.Image
	home    io.Closer
	name    string
	version int
	files   iter.Seq2[string, int64]
	copied  *journal.Head // of a copy
	losses  Losses

	schema *shape.Schema
	folded *journal.Folded
}

// Close closes the image and its home.
func (c *contents) Close() {
	c.Image.Close()
	c.home.Close()
}

// fold closes c if it fails.
func (c *contents) fold() (err error) {
	if c.folded, err = journal.Fold(c.Image); err != nil {
		c.Close()
		return err
	}
	c.schema = c.folded.Schema
	return nil
}

func (s Store) read() (*contents, error) { return s.home().read() }

// rows emits the live rows and last ids.
func (c *contents) rows(emit journal.Emit) error { return c.folded.Rows(emit) }

func (c *contents) table(name string) (int, error) {
	number := shape.Index(c.schema.Tables, name)
	if number < 0 {
		return 0, fmt.Errorf("the store has no table %q; `wo db info` lists its tables", name)
	}
	return number, nil
}

// A Summary describes the tables of a store.
type Summary struct {
	Tables     []TableSummary
	Migrations []string // those that have run

	cells [][]byte
}

// A TableSummary describes a table and its live rows.
type TableSummary struct {
	shape.Table
	Rows, Bytes, LastID int64
	Values              []int64 // how many rows have each column
}

// A File is a snapshot or a log, or a part of one.
type File struct {
	Path  string
	Bytes int64
}

// An Info describes a store and its files.
type Info struct {
	*Summary
	Version  int
	Identity journal.Identity
	Last     journal.Position
	Files    []File
}

// Info describes the store.
func (s Store) Info() (*Info, error) {
	c, err := s.read()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	info := &Info{Summary: newSummary(c.schema), Version: c.version, Identity: c.Current().Identity, Last: c.Current().End}
	for path, size := range c.files {
		info.Files = append(info.Files, File{path, size})
	}
	return info, c.rows(info.count)
}

func newSummary(schema *shape.Schema) *Summary {
	summary := &Summary{Migrations: schema.Migrations}
	for _, t := range schema.Tables {
		summary.Tables = append(summary.Tables, TableSummary{Table: t, Values: make([]int64, len(t.Columns))})
	}
	return summary
}

func (s *Summary) count(op *wire.Op) (err error) {
	t := &s.Tables[op.Table]
	if t.LastID = op.ID; op.Verb != wire.Insert {
		return nil
	}
	t.Rows++
	t.Bytes += int64(len(op.Body))
	if s.cells, err = t.Split(s.cells, op.Body); err != nil {
		return err
	}
	for i := range t.Columns {
		if t.Columns[i].FormIn(s.cells) != nil {
			t.Values[i]++
		}
	}
	return nil
}

// ByName returns the tables in order of name.
func (s *Summary) ByName() []TableSummary {
	return slices.SortedFunc(slices.Values(s.Tables), func(a, b TableSummary) int { return cmp.Compare(a.Name, b.Name) })
}

// Rows returns the number of rows in all the tables.
func (s *Summary) Rows() (rows int64) {
	for _, t := range s.Tables {
		rows += t.Rows
	}
	return rows
}

// absent reports whether err is for a store that was never created.
func absent(err error) bool {
	return errors.Is(err, journal.ErrNoStore) || errors.Is(err, fs.ErrNotExist)
}
