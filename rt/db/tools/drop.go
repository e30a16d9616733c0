package tools

import (
	"fmt"
	"slices"
	"strings"

	"wo/rt/db/journal"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// Drop discards a table, or a column given as TABLE.COLUMN. It returns the number
// of rows that lost data.
func (s Store) Drop(name string) (rows int64, err error) {
	err = s.home().rewrite(func(c *contents, replace replacer) error {
		table, column, err := c.locate(name)
		if err != nil {
			return err
		}
		summary := newSummary(c.schema)
		if err := c.rows(summary.count); err != nil {
			return err
		}
		kept, found := slices.Clone(c.schema.Tables), &summary.Tables[table]
		if column >= 0 {
			rows, kept[table] = found.Values[column], withoutColumn(found.Table, column)
		} else if err := summary.refuseIfReferred(found.Name); err != nil {
			return err
		} else { // it keeps its number and its last id, in case the name is used again
			rows, kept[table] = found.Rows, shape.Table{Identity: shape.Identity{Name: found.Name, Former: found.Former, Dormant: true}}
		}
		var cells [][]byte
		var row []byte
		return replace(shape.NewSchema(kept, c.schema.Migrations).Encode(), func(emit journal.Emit) error {
			return c.rows(func(op *wire.Op) (err error) {
				if op.Table != table || op.Verb != wire.Insert {
					return emit(op)
				} else if column < 0 {
					return nil
				}
				if cells, err = found.Split(cells, op.Body); err != nil {
					return err
				}
				for _, form := range found.Columns[column].Forms {
					cells[form.Cell] = nil
				}
				row = wire.AppendRow(row[:0], cells)
				op.Body = row
				return emit(op)
			})
		})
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

func withoutColumn(t shape.Table, column int) shape.Table {
	name := t.Columns[column].Name
	t.Columns = slices.Delete(slices.Clone(t.Columns), column, column+1)
	t.Uniques = slices.DeleteFunc(slices.Clone(t.Uniques), func(key []string) bool { return slices.Contains(key, name) })
	return t
}

func (s *Summary) refuseIfReferred(name string) error {
	for _, t := range s.Tables {
		for i, c := range t.Columns {
			if c.Ref == name && t.Name != name {
				return fmt.Errorf("%s.%s refers to %s; first drop that column, which discards %s", t.Name, c.Name, name, shape.Count(t.Values[i], "value"))
			}
		}
	}
	return nil
}
