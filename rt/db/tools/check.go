package tools

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"wo/rt/db/disk"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A Violation is a row that breaks its table's rules.
type Violation struct {
	Table, Column string
	ID            int64
	Cause         string
}

func (v *Violation) Error() string {
	return fmt.Sprintf("%s.%s of row %d %s", v.Table, v.Column, v.ID, v.Cause)
}

// IsDamage reports whether err is about what a store holds, as opposed to a
// failure to read it.
func IsDamage(err error) bool {
	_, damage := errors.AsType[*disk.Damage](err)
	_, violation := errors.AsType[*Violation](err)
	return damage || violation
}

// Check verifies every checksum, value, unique key and ref.
func (s Store) Check() (*Summary, error) {
	c, err := s.read()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return check(c.schema, c.rows)
}

// A checker works from the stored bytes alone, and shares no code with the
// tables whose work it checks.
type checker struct {
	schema  *shape.Schema
	ids     [][]int64 // by table, ascending
	columns [][]columnCheck
	cells   [][]byte
	scratch []byte
}

type columnCheck struct {
	owners map[string]int64 // of each key of a unique column
	refs   [][2]int64       // the row and its target
}

func check(schema *shape.Schema, rows func(disk.Emit) error) (*Summary, error) {
	c := checker{schema: schema, ids: make([][]int64, len(schema.Tables))}
	for _, t := range schema.Tables {
		c.columns = append(c.columns, make([]columnCheck, len(t.Columns)))
	}
	summary := newSummary(schema)
	if err := rows(func(op *wire.Op) error { return errors.Join(summary.count(op), c.row(op)) }); err != nil {
		return nil, err
	}
	return summary, c.refs()
}

func (c *checker) row(op *wire.Op) (err error) {
	if op.Verb != wire.Insert {
		return nil
	}
	t := &c.schema.Tables[op.Table]
	if c.scratch, c.cells, err = appendRow(c.scratch[:0], c.cells, c.schema, t, op.Body); err != nil {
		return err
	}
	c.ids[op.Table] = append(c.ids[op.Table], op.ID)
	for i := range t.Columns {
		f, seen := &t.Columns[i], &c.columns[op.Table][i]
		if target := refIn(f, c.cells[i]); target != 0 {
			seen.refs = append(seen.refs, [2]int64{op.ID, target})
		}
		if !f.Unique {
			continue
		}
		key := keyOf(c.schema.TypeOf(f), c.cells[i])
		if owner, taken := seen.owners[key]; taken {
			return &Violation{t.Name, f.Name, op.ID, fmt.Sprintf("must be unique, and equals that of row %d", owner)}
		}
		if seen.owners == nil {
			seen.owners = map[string]int64{}
		}
		seen.owners[key] = op.ID
	}
	return nil
}

// refIn returns the id in a cell of a ref column, and otherwise 0.
func refIn(f *shape.Field, cell []byte) int64 {
	r := wire.Reader{Data: cell}
	if f.Ref == "" || f.Type != "Int" && !r.Bool() {
		return 0
	}
	return r.Int()
}

// keyOf returns a text that is the same for cells with the same key.
func keyOf(t *shape.Type, cell []byte) string {
	r := wire.Reader{Data: cell}
	if t.Kind == shape.Optional && r.Bool() {
		t = t.Elem
	}
	if t.Kind == shape.Float {
		if x := r.Float(); math.IsNaN(x) {
			return "NaN"
		} else if x == 0 {
			return "zero"
		}
	}
	return string(cell)
}

func (c *checker) refs() error {
	for number, t := range c.schema.Tables {
		for i, f := range t.Columns {
			var targets []int64
			if target := c.schema.Table(f.Ref); target >= 0 {
				targets = c.ids[target]
			}
			for _, ref := range c.columns[number][i].refs {
				if _, found := slices.BinarySearch(targets, ref[1]); !found {
					return &Violation{t.Name, f.Name, ref[0], fmt.Sprintf("refers to row %d of %s, which does not exist", ref[1], f.Ref)}
				}
			}
		}
	}
	return nil
}
