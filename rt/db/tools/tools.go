// Package tools works on data directories without the programs that wrote them,
// from the schema that each store carries. What only reads may run while a
// program has the store open, and sees it as of some commit.
package tools

import (
	"errors"
	"fmt"
	"io/fs"

	"wo/rt/db/disk"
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

func (s Store) dir(path string) *disk.Dir { return disk.NewDir(s.FS, path) }

// contents is a store that is open for reading.
type contents struct {
	*disk.Image
	schema *shape.Schema
	folded *disk.Folded
}

// read opens the store. A running program can remove or extend a file under a
// reader, so a failure is believed only when it repeats.
func (s Store) read() (*contents, error) {
	const attempts = 100
	var previous string
	for attempt := 1; ; attempt++ {
		c, err := s.readOnce(false)
		if err == nil || err.Error() == previous || attempt == attempts {
			return c, err
		}
		previous = err.Error()
	}
}

func (s Store) readOnce(salvage bool) (_ *contents, err error) {
	c := new(contents)
	if c.Image, err = s.dir(s.Path).Read(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	c.Salvage, c.Progress = salvage, s.Progress
	if c.schema, err = shape.Decode(c.Schema); err != nil {
		return nil, c.Malformed(err)
	}
	if salvage { // find the damage first, so that nothing after it is folded in
		if err := c.Replay(func(*wire.Op) error { return nil }); err != nil {
			return nil, err
		}
	}
	c.folded, err = c.Fold()
	return c, err
}

// rows emits the live rows and last ids, all of tables that the schema has.
func (c *contents) rows(emit disk.Emit) error {
	known := true
	err := c.folded.Rows(func(op *wire.Op) error {
		if known = op.Table < len(c.schema.Tables); !known {
			return wire.ErrMalformed
		}
		return emit(op)
	})
	if !known {
		return c.Malformed(errors.New("the schema lacks a table that has rows"))
	}
	return err
}

func (c *contents) table(name string) (int, error) {
	number := c.schema.Table(name)
	if number < 0 {
		return 0, fmt.Errorf("the store has no table %q; `wo db info` lists its tables", name)
	}
	return number, nil
}

// A Summary describes a store.
type Summary struct {
	Version int
	Tables  []TableSummary
	Files   []File
}

// A TableSummary describes a table and its live rows.
type TableSummary struct {
	shape.Table
	Rows, Bytes, LastID int64
}

// A File is a snapshot or a log, or a part of one.
type File struct {
	Path  string
	Bytes int64
}

// Info describes the store.
func (s Store) Info() (*Summary, error) {
	c, err := s.read()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	summary := newSummary(c.schema)
	for path, size := range s.dir(s.Path).Files {
		summary.Files = append(summary.Files, File{path, size})
	}
	return summary, c.rows(summary.count)
}

func newSummary(schema *shape.Schema) *Summary {
	summary := &Summary{Version: disk.Version}
	for _, t := range schema.Tables {
		summary.Tables = append(summary.Tables, TableSummary{Table: t})
	}
	return summary
}

func (s *Summary) count(op *wire.Op) error {
	t := &s.Tables[op.Table]
	if t.LastID = op.ID; op.Verb == wire.Insert {
		t.Rows++
		t.Bytes += int64(len(op.Body))
	}
	return nil
}

// Rows returns the number of rows in all the tables.
func (s *Summary) Rows() (rows int64) {
	for _, t := range s.Tables {
		rows += t.Rows
	}
	return rows
}

// change runs work with the directory locked. With create, it makes the directory
// if need be, and removes it again if work fails.
func change(dir *disk.Dir, create bool, work func() error) (err error) {
	created := false
	if create {
		if created, err = dir.Make(); err != nil {
			return err
		}
	}
	if err := dir.Lock(); err != nil {
		return err
	}
	if err = work(); err != nil && created {
		for path := range dir.Files {
			_ = dir.FS.Remove(path) // the error to report is the one that brought us here
		}
		_ = dir.FS.Remove(dir.Path)
	}
	return errors.Join(err, dir.Unlock())
}

// absent reports whether err is for a store that was never created.
func absent(err error) bool { return errors.Is(err, disk.ErrNoStore) || errors.Is(err, fs.ErrNotExist) }
