package db

// A tool that was not compiled with a program still works through the engine, so that
// keys, references and cascades are judged once. It sees values in their stored encoding.

import (
	"errors"
	"math"
	"slices"
	"sync"

	"wo/rt"
	"wo/rt/db/place"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// OpenStored is [Schema.OpenGuest] for a tool without the source. Its tables are dynamic,
// and have every rule of the stored ones but the checks.
func OpenStored(where string, o Options) (*Store, error) {
	for failed := ""; ; {
		j, name, err := place.Open(where)
		if err != nil {
			return nil, err
		}
		im, err := j.Read()
		if err != nil {
			return nil, errors.Join(err, j.Close())
		}
		encoded := string(im.Current().Schema)
		stored, err := shape.Decode([]byte(encoded))
		if err != nil {
			err = im.Malformed(err)
		}
		if im.Close(); err != nil {
			return nil, errors.Join(err, j.Close())
		}
		store, err := dynamicSchema(stored.Declared()).Visit(j, name, o)
		if !errors.Is(err, ErrOtherSchema) || encoded == failed {
			return store, err
		}
		failed = encoded // a release has started between the two reads
	}
}

func dynamicSchema(declared *shape.Schema) *Schema {
	s := &Schema{sourceless: true}
	for _, t := range declared.Tables {
		tb := NewDynamicTable(s, t.Name, Durable)
		for i := range t.Columns {
			addStoredColumn(tb, &t.Columns[i])
			tb.columns[i].OnDelete, tb.columns[i].Secret = t.Columns[i].OnDelete, t.Columns[i].Secret
		}
		for _, key := range t.Keys() {
			var columns []*column[DynamicRow]
			for _, name := range key {
				columns = append(columns, tb.columns[shape.Index(t.Columns, name)])
			}
			tb.addIndex(columns).makeUnique()
		}
	}
	for _, d := range declared.Decls {
		decl := Decl{Name: d.Name}
		if d.Choice {
			decl.Kind = Choice
		}
		for _, c := range d.Cases {
			var fields []Field
			for _, f := range c.Fields {
				fields = append(fields, Field{Name: f.Name, Type: f.Type})
			}
			decl.Cases = append(decl.Cases, Case{Name: c.Name, Fields: fields})
		}
		s.Declare(decl)
	}
	return s
}

func addStoredColumn(tb *Table[int64, DynamicRow], c *shape.Column) {
	switch plain := c.Of.Required(); plain.Kind {
	case shape.Float:
		addPlainColumn(tb, c, Float, Optional(Float))
	case shape.Bool:
		addPlainColumn(tb, c, Bool, Optional(Bool))
	case shape.Text, shape.Bytes, shape.JSON, shape.HTML:
		addPlainColumn(tb, c, Text, Optional(Text))
	default:
		if word := Ref[int64](c.Ref); plain.Kind == shape.Int || plain.IsEnum() {
			addPlainColumn(tb, c, word, Optional(word))
		} else {
			NewDynamicColumn(tb, c.Name, Packed(c.Type))
		}
	}
}

func addPlainColumn[V, O DynamicValue](tb *Table[int64, DynamicRow], c *shape.Column, required Type[V], optional Type[O]) {
	if required.text, optional.text = c.Type, c.Type; c.Of.Kind == shape.Optional {
		NewDynamicColumn(tb, c.Name, optional)
	} else {
		NewDynamicColumn(tb, c.Name, required)
	}
}

// StoredSchema returns the schema in the journal, as far as the store has followed that. It is not to be changed.
func (s *Store) StoredSchema() *shape.Schema {
	s.follower.applying.Lock()
	defer s.follower.applying.Unlock()
	return s.follower.stored
}

// An UntypedTable is a durable table with dynamic rows, under its stored names.
type UntypedTable struct {
	*Table[int64, DynamicRow]
	Name    string
	Columns []*UntypedColumn
	// LacksChecks says that the store's program has checks on it, and this schema has none.
	LacksChecks bool
}

// An UntypedColumn is a column of an [UntypedTable].
type UntypedColumn struct {
	shape.Column // Of is the type of its values in memory
	held         *column[DynamicRow]
}

// Untyped returns the tables of a guest whose rows are dynamic, by name. stored is from [Store.StoredSchema].
func (s *Store) Untyped(stored *shape.Schema) (tables []*UntypedTable) {
	for _, t := range s.schema.durable {
		tb, st := t.(*Table[int64, DynamicRow]), s.declared[t.info().slot].base()
		described := &stored.Tables[st.number]
		table := &UntypedTable{Table: tb, Name: described.Name, LacksChecks: described.Checked && tb.checks == nil}
		for i, held := range tb.columns {
			c := &UntypedColumn{*described.ColumnIn(st.cellOf[i]), held}
			c.Of, c.Secret = c.Current(), c.Secret || held.Secret
			table.Columns = append(table.Columns, c)
		}
		tables = append(tables, table)
	}
	return tables
}

// Append appends the column's value in row.
func (c *UntypedColumn) Append(b []byte, row *DynamicRow) []byte { return c.held.write(b, row) }

// Put stores a well-formed value in a row that no table holds.
func (c *UntypedColumn) Put(row *DynamicRow, value []byte) {
	c.held.read(value, nil, row)
}

// HasDefault reports whether the schema can compute a value for the column.
func (c *UntypedColumn) HasDefault() bool { return c.held.byDefault != nil }

// ComputeDefault returns that value. It may trap.
func (c *UntypedColumn) ComputeDefault(t *rt.Task) []byte { return c.held.byDefault(nil, t, 0, Blob{}) }

var keyRooms = sync.Pool{New: func() any { return new([16]byte) }}

// Key returns the key in row of a column that holds a number, a Bool, a text or a bare variant.
func (c *UntypedColumn) Key(row *DynamicRow) Key {
	if !c.Of.Required().IsEnum() {
		return c.held.key(row)
	}
	room := keyRooms.Get().(*[16]byte)
	defer keyRooms.Put(room)
	r := wire.Reader{Data: c.Append(room[:0], row)} // it may be packed, as an interface is
	if c.Of.Kind == shape.Optional && !r.Bool() {
		return Key{}
	}
	return IntKey(r.Int())
}

// Compare orders two keys of one column, with nil first and NaN last.
func (k *Key) Compare(other *Key) int { return k.compare(other) }

// Assign is [Update] with the values of some columns.
func (tb *UntypedTable) Assign(t *rt.Task, id int64, values map[*UntypedColumn][]byte, at rt.Site) {
	var written []AnyColumn[DynamicRow]
	for _, c := range tb.Columns {
		if _, ok := values[c]; ok {
			written = append(written, &Column[int64, DynamicRow, Blob]{column: *c.held, table: tb.Table}) // Update takes only its position
		}
	}
	Update(t, tb.Table, id, func(row *DynamicRow) {
		for c, value := range values {
			c.Put(row, value)
		}
	}, at, written...)
}

// CountReferrers returns how many rows hold id in the ref column c. It is called inside [View].
func (tb *UntypedTable) CountReferrers(t *rt.Task, c *UntypedColumn, id int64) int64 {
	x := Index[int64, DynamicRow]{tb.indexes[c.held.leads]}
	return x.Count(t, Range{Equal: []Key{IntKey(id)}})
}

// A Consequence is what a delete means for the rows of one table: they are deleted
// with it, have a reference nullified, or forbid it.
type Consequence struct {
	Table string // which may be dormant, or not durable
	Rule  shape.DeleteRule
	Rows  int64
}

// Consequences returns what deleting a row would do to others, as the tables are now. Checks are not asked.
func (tb *UntypedTable) Consequences(t *rt.Task, id int64) (all []Consequence) {
	s := sessionOf(t)
	if !s.open {
		s.store.mu.Lock()
		defer s.store.mu.Unlock()
	}
	d := &deletion{Store: s.store, doomed: map[rowName]uint64{}}
	d.spreadFrom(rowName{tb.slot, id})
	count := func(slot int, rule shape.DeleteRule) {
		name := d.tables[slot].base().name
		i := slices.IndexFunc(all, func(c Consequence) bool { return c.Table == name && c.Rule == rule })
		if i < 0 {
			i, all = len(all), append(all, Consequence{Table: name, Rule: rule})
		}
		all[i].Rows++
	}
	for _, row := range d.rows[1:] {
		count(row.table, shape.Cascade)
	}
	type outcome struct {
		row  rowName
		rule shape.DeleteRule
	}
	counted := map[outcome]bool{} // a row may refer to the doomed more than once
	for _, row := range d.rows {
		for _, r := range d.tables[row.table].base().referrers {
			if r.rule == shape.Cascade {
				continue
			}
			for _, holder := range r.holders(nil, row.id, math.MaxInt) {
				if o := (outcome{rowName{r.table, holder}, r.rule}); !d.isDoomed(o.row) && !counted[o] {
					counted[o] = true
					count(r.table, r.rule)
				}
			}
		}
	}
	return all
}
