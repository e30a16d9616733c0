// Package tools works on data directories without the programs that wrote them,
// from the schema that each store carries. What only reads may run while a
// program has the store open, and sees it as of some commit.
package tools

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"wo/rt/db/disk"
	"wo/rt/db/guest"
	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/vfs"
	"wo/rt/db/wire"
)

// A Store is a data directory to work on.
type Store struct {
	Path string
	// FS defaults to the real file system.
	FS vfs.FS
	// Progress, if set, is told of each piece of input that has been read.
	Progress func(bytes int64)
}

func (s Store) dir(path string) *disk.Dir {
	dir := guest.AsTool(disk.NewDir(s.FS, path))
	dir.Progress = s.Progress
	return dir
}

// contents is a store that is open for reading.
type contents struct {
	*disk.Image
	dir    *disk.Dir
	schema *shape.Schema
	folded *journal.Folded
}

// Close closes the files and the directory.
func (c *contents) Close() {
	c.Image.Close()
	c.dir.Close()
}

// read opens the store, on which a program may be running.
func (s Store) read() (*contents, error) {
	return disk.Believed(func() (*contents, error) { return s.open((*disk.Dir).Open, (*disk.Dir).Read) })
}

// rewrite locks the store and opens it, for work that replaces its contents.
func (s Store) rewrite(work func(*disk.Dir, *contents) error) error {
	c, err := s.open((*disk.Dir).Lock, (*disk.Dir).Read)
	if err != nil {
		return err
	}
	defer c.Close()
	return work(c.dir, c)
}

func (s Store) open(enter func(*disk.Dir) error, read func(*disk.Dir) (*disk.Image, error)) (_ *contents, err error) {
	c := &contents{dir: s.dir(s.Path)}
	if err := enter(c.dir); err != nil {
		return nil, err
	}
	if c.Image, err = read(c.dir); err != nil {
		c.dir.Close()
		return nil, err
	}
	if c.folded, err = journal.Fold(c.Image); err != nil {
		c.Close()
		return nil, err
	}
	c.schema = c.folded.Schema
	return c, nil
}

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
	info := &Info{Summary: newSummary(c.schema), Version: c.Version, Identity: c.Identity, Last: c.End}
	for path, size := range c.dir.Files {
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
