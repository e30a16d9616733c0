package tools

import (
	"fmt"
	"slices"
	"strings"

	"wo/rt/db/disk"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// Drop discards a table, or a column given as TABLE.COLUMN. It returns the number
// of rows that lost data.
func (s Store) Drop(name string) (rows int64, err error) {
	err = s.rewrite(func(dir *disk.Dir, c *contents) error {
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
