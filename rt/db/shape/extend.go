package shape

import (
	"errors"
	"fmt"
	"slices"
)

// An Addition is a column that a later schema adds to a table, or wakes in it.
type Addition struct {
	Table int // its number
	*Column
}

// Additions compares s with a later schema of the same store. It fails unless a
// process that knows s can go on beside one that knows the other: unless that only
// renames, and adds tables and unconstrained columns. It returns those columns.
//
// Nothing is matched by name. A table keeps its number, and a column its cell.
func (s *Schema) Additions(later *Schema) (added []Addition, err error) {
	if len(later.Tables) < len(s.Tables) {
		return nil, errors.New("a table is gone")
	} else if n := len(s.Migrations); len(later.Migrations) > n {
		return nil, fmt.Errorf("the migration %q is new", later.Migrations[n])
	}
	for number := range s.Tables {
		columns, err := s.Tables[number].additions(&later.Tables[number], s, later)
		if err != nil {
			return nil, err
		}
		for _, c := range columns {
			added = append(added, Addition{number, c})
		}
	}
	return added, nil
}

func (t *Table) additions(later *Table, in, laterIn *Schema) (added []*Column, err error) {
	switch {
	case t.Dropped():
		return nil, nil
	case later.Dormant && !t.Dormant:
		return nil, fmt.Errorf("the table %s is left out", t.Name)
	case later.Checks != t.Checks || !slices.EqualFunc(t.keyCells(), later.keyCells(), slices.Equal):
		return nil, fmt.Errorf("the unique keys or the checks of %s differ", t.Name)
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		switch now := later.ColumnIn(c.Cell()); {
		case c.Dormant && c.Ref == "":
		case now != nil && now.Dormant && !c.Dormant:
			return nil, fmt.Errorf("%s.%s is left out", t.Name, c.Name)
		case now == nil || now.Dormant != c.Dormant || !sameEncoding(c.Current(), now.Current()) ||
			now.OnDelete != c.OnDelete || Index(in.Tables, c.Ref) != Index(laterIn.Tables, now.Ref):
			return nil, fmt.Errorf("the type of %s.%s differs", t.Name, c.Name)
		}
	}
	for i := range later.Columns {
		c := &later.Columns[i]
		if was := t.ColumnIn(c.Cell()); c.Dormant || was != nil && !was.Dormant {
			continue
		} else if c.Ref != "" {
			return nil, fmt.Errorf("the ref %s.%s is new", later.Name, c.Name)
		}
		added = append(added, c)
	}
	return added, nil
}

// Cell returns the cell that new values of the column take.
func (c *Column) Cell() int { return c.Forms[0].Cell }

// ColumnIn returns the column whose new values take a cell, or nil.
func (t *Table) ColumnIn(cell int) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Cell() == cell }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// keyCells returns the unique keys, as sorted lists of cells.
func (t *Table) keyCells() (keys [][]int) {
	for _, key := range t.Keys() {
		var cells []int
		for _, name := range key {
			if i := Index(t.Columns, name); i >= 0 {
				cells = append(cells, t.Columns[i].Cell())
			}
		}
		slices.Sort(cells)
		keys = append(keys, cells)
	}
	slices.SortFunc(keys, slices.Compare)
	return keys
}

// sameEncoding reports whether two types differ at most in names.
func sameEncoding(a, b *Type) bool {
	return relate(a, b, func(r *relation, a, b *Type) bool {
		return r.inOrder(a.Cases, b.Cases, func(_, _ Identity) bool { return true })
	})
}

// Updater returns what appends a value of one of the column's forms in its first form.
func (c *Column) Updater(from Form) func(b, value []byte) ([]byte, error) {
	return converter{}.between(from.Of, c.Forms[0].Of, c.Name).value
}
