package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wo/rt/db/disk"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// Backup copies the store to dest, which must not hold one.
func (s Store) Backup(dest string) (*Summary, error) {
	c, err := s.read()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return s.create(dest, c, c.rows)
}

// create makes a store at dest with the schema of c, and the given rows.
func (s Store) create(dest string, c *contents, rows func(disk.Emit) error) (*Summary, error) {
	dir, summary := s.dir(dest), newSummary(c.schema)
	return summary, change(dir, true, func() error {
		if existing, err := dir.Read(); !errors.Is(err, disk.ErrNoStore) {
			if err == nil {
				existing.Close()
			}
			return fmt.Errorf("%s already holds a store, or a part of one; name a new directory", dest)
		}
		_, err := dir.Replace(nil, c.Schema, func(emit disk.Emit) error {
			return rows(func(op *wire.Op) error { return errors.Join(summary.count(op), emit(op)) })
		})
		return err
	})
}

// A Salvage tells what was recovered, and what was not.
type Salvage struct {
	*Summary
	Damage     *disk.Damage // nil if the whole store was sound
	LeftBehind []File       // the first from the damage's offset on
	// Flaw is a rule that the copy breaks. Only damage inside a snapshot can cause
	// one, since the rows before that are not the result of any commit.
	Flaw error
}

// Salvage copies to dest all that precedes the first damage.
func (s Store) Salvage(dest string) (*Salvage, error) {
	c, err := s.readOnce(true)
	if damage, ok := errors.AsType[*disk.Damage](err); ok {
		return nil, fmt.Errorf("nothing precedes the damage in %s, at offset %d: %s; restore a backup", damage.Path, damage.Offset, damage.Cause)
	} else if err != nil {
		return nil, err
	}
	defer c.Close()
	result := &Salvage{Damage: c.Damage}
	if _, result.Flaw = check(c.schema, c.rows); result.Flaw != nil && !IsDamage(result.Flaw) {
		return nil, result.Flaw
	}
	if result.Summary, err = s.create(dest, c, c.rowsReservingRefs); err != nil || c.Damage == nil {
		return result, err
	}
	for path, size := range s.dir(s.Path).Files {
		if path == c.Damage.Path {
			result.LeftBehind = append(result.LeftBehind, File{path, size - c.Damage.Offset})
		} else if c.Skipped(path) {
			result.LeftBehind = append(result.LeftBehind, File{path, size})
		}
	}
	return result, nil
}

// rowsReservingRefs is rows, except that an id which a ref holds counts as issued
// even if its row is lost. A new row must not inherit the old one's referrers.
func (c *contents) rowsReservingRefs(emit disk.Emit) error {
	lastIDs := map[string]int64{}
	var cells [][]byte
	err := c.rows(func(op *wire.Op) (err error) {
		t := &c.schema.Tables[op.Table]
		if lastIDs[t.Name] = max(lastIDs[t.Name], op.ID); op.Verb == wire.LastID {
			return nil
		}
		if cells, err = splitRow(cells, t, op.Body); err != nil {
			return err
		}
		for i, f := range t.Columns {
			if f.Ref != "" {
				lastIDs[f.Ref] = max(lastIDs[f.Ref], refIn(&f, cells[i]))
			}
		}
		return emit(op)
	})
	for number, t := range c.schema.Tables {
		if err == nil {
			err = emit(&wire.Op{Verb: wire.LastID, Table: number, ID: lastIDs[t.Name]})
		}
	}
	return err
}

func splitRow(cells [][]byte, t *shape.Table, row []byte) ([][]byte, error) {
	cells, err := wire.Cells(cells[:0], row)
	if err == nil && len(cells) != len(t.Columns) {
		err = wire.ErrMalformed
	}
	return cells, err
}

// Drop discards a table, or a column given as TABLE.COLUMN. It returns the number
// of rows that lost data.
func (s Store) Drop(name string) (rows int64, err error) {
	dir := s.dir(s.Path)
	err = change(dir, false, func() error {
		c, err := s.read()
		if err != nil {
			return err
		}
		defer c.Close()
		table, column, err := c.locate(name)
		if err != nil {
			return err
		}
		kept, err := without(c.schema, table, column)
		if err != nil {
			return err
		}
		var cells [][]byte
		var row []byte
		_, err = dir.Replace(&c.Layout, kept.Encode(), func(emit disk.Emit) error {
			return c.rows(func(op *wire.Op) (err error) {
				if op.Table == table && op.Verb == wire.Insert {
					rows++
				}
				switch {
				case column < 0 && op.Table == table:
					return nil
				case column < 0 && op.Table > table:
					op.Table--
				case op.Table == table && op.Verb == wire.Insert:
					if cells, err = splitRow(cells, &c.schema.Tables[table], op.Body); err != nil {
						return err
					}
					row = wire.AppendRow(row[:0], slices.Delete(cells, column, column+1))
					op.Body = row
				}
				return emit(op)
			})
		})
		return err
	})
	return rows, err
}

// locate resolves TABLE, for which column is -1, or TABLE.COLUMN. A table's own
// name may have dots in it.
func (c *contents) locate(name string) (table, column int, err error) {
	dot := strings.LastIndexByte(name, '.')
	if table, err = c.table(name); err == nil || dot < 0 {
		return table, -1, err
	}
	if table, err = c.table(name[:dot]); err != nil {
		return 0, 0, err
	}
	if column = shape.Index(c.schema.Tables[table].Columns, name[dot+1:]); column < 0 {
		err = fmt.Errorf("table %s has no column %q; `wo db info` lists its columns", name[:dot], name[dot+1:])
	}
	return table, column, err
}

func without(schema *shape.Schema, table, column int) (*shape.Schema, error) {
	kept := &shape.Schema{Tables: slices.Clone(schema.Tables), Decls: schema.Decls}
	if t := &kept.Tables[table]; column >= 0 {
		t.Columns = slices.Delete(slices.Clone(t.Columns), column, column+1)
		return kept, kept.Resolve()
	}
	name := kept.Tables[table].Name
	kept.Tables = slices.Delete(kept.Tables, table, table+1)
	for _, t := range kept.Tables {
		for _, f := range t.Columns {
			if f.Ref == name {
				return nil, fmt.Errorf("%s.%s refers to %s; drop that column, or its table, first", t.Name, f.Name, name)
			}
		}
	}
	return kept, kept.Resolve()
}
