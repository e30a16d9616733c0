package tools

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"wo/rt/db/disk"
	"wo/rt/db/journal"
	"wo/rt/db/postgres"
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
	_, inDatabase := errors.AsType[*postgres.Damage](err)
	return damage || violation || inDatabase
}

// A Verdict is what a check finds in a sound store.
type Verdict struct {
	*Summary
	Zeros []Zeros
}

// Zeros lists the rows in which a required ref holds 0. No write can store that any more.
type Zeros struct {
	Table, Column string
	IDs           []int64
}

// Check verifies every checksum, value, unique key and ref, dormant ones included.
func (s Store) Check() (*Verdict, error) {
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
	tables  []tableCheck
	cells   [][]byte
	scratch []byte
}

type tableCheck struct {
	ids  []int64 // ascending
	keys []keyCheck
	refs [][]reference // by column
}

type keyCheck struct {
	columns []*shape.Column
	owners  map[string]int64
}

type reference struct{ holder, target int64 }

func check(schema *shape.Schema, rows func(journal.Emit) error) (*Verdict, error) {
	c := checker{schema: schema}
	for _, t := range schema.Tables {
		seen := tableCheck{refs: make([][]reference, len(t.Columns))}
		for _, names := range t.Keys() {
			key := keyCheck{owners: map[string]int64{}}
			for _, name := range names {
				key.columns = append(key.columns, &t.Columns[shape.Index(t.Columns, name)])
			}
			seen.keys = append(seen.keys, key)
		}
		c.tables = append(c.tables, seen)
	}
	verdict := &Verdict{Summary: newSummary(schema)}
	if err := rows(func(op *wire.Op) error { return errors.Join(verdict.count(op), c.row(op)) }); err != nil {
		return nil, err
	}
	return verdict, c.refs(verdict)
}

func (c *checker) row(op *wire.Op) (err error) {
	if op.Verb != wire.Insert {
		return nil
	}
	t, seen := &c.schema.Tables[op.Table], &c.tables[op.Table]
	if c.scratch, c.cells, err = appendRow(c.scratch[:0], c.cells, t, op.Body); err != nil {
		return err
	}
	seen.ids = append(seen.ids, op.ID)
	for i := range t.Columns {
		column := &t.Columns[i]
		if column.Ref == "" || column.FormIn(c.cells) == nil {
			continue
		}
		if target := refIn(column, c.cells); target != 0 || column.Of.Kind != shape.Optional {
			seen.refs[i] = append(seen.refs[i], reference{op.ID, target})
		}
	}
	for _, key := range seen.keys {
		text, whole := c.key(key.columns)
		if !whole {
			continue
		}
		if owner, taken := key.owners[text]; taken {
			cause := "must be unique"
			for _, other := range key.columns[1:] {
				cause += " with " + other.Name
			}
			return &Violation{t.Name, key.columns[0].Name, op.ID, fmt.Sprintf("%s, and equals that of row %d", cause, owner)}
		}
		key.owners[text] = op.ID
	}
	return nil
}

// refIn returns the id that a row has in a ref column, or 0.
func refIn(c *shape.Column, cells [][]byte) int64 {
	if form := c.FormIn(cells); form != nil {
		return form.Target(cells[form.Cell])
	}
	return 0
}

// key returns a text that is the same for rows with the same key, whatever forms
// they have it in. A key that has a nil in it is not whole.
func (c *checker) key(columns []*shape.Column) (text string, whole bool) {
	b := c.scratch[:0]
	for _, column := range columns {
		form := column.FormIn(c.cells)
		if form == nil {
			return "", false
		}
		t, p := form.Of, printer{Reader: wire.Reader{Data: c.cells[form.Cell]}}
		if t.Kind == shape.Optional {
			if t = t.Elem; !p.Bool() {
				return "", false
			}
		}
		if t.Kind != shape.Float {
			b = p.value(b, t, 0)
		} else if x := p.Float(); x != 0 { // both zeros are one key, and all NaNs print alike
			b = strconv.AppendFloat(b, x, 'g', -1, 64)
		}
		b = append(b, ',')
	}
	return string(b), true
}

func (c *checker) refs(verdict *Verdict) error {
	for number, t := range c.schema.Tables {
		for i, column := range t.Columns {
			var targets []int64
			if target := shape.Index(c.schema.Tables, column.Ref); target >= 0 {
				targets = c.tables[target].ids
			}
			zeros := Zeros{Table: t.Name, Column: column.Name}
			for _, ref := range c.tables[number].refs[i] {
				if ref.target == 0 {
					zeros.IDs = append(zeros.IDs, ref.holder)
				} else if _, found := slices.BinarySearch(targets, ref.target); !found {
					return &Violation{t.Name, column.Name, ref.holder, fmt.Sprintf("refers to row %d of %s, which does not exist", ref.target, column.Ref)}
				}
			}
			if zeros.IDs != nil {
				verdict.Zeros = append(verdict.Zeros, zeros)
			}
		}
	}
	return nil
}
