package shape

import (
	"bytes"

	"wo/rt/db/wire"
)

// marker opens a schema of format 2. In format 1 its zeros would be a whole
// schema, with no tables and no types.
var marker = []byte{0, 0, 2}

// Encode returns the stored form of s, which must be resolved. Every list follows its length.
func (s *Schema) Encode() []byte {
	b := appendList(bytes.Clone(marker), s.Tables, appendTable)
	b = appendList(b, s.Decls, func(b []byte, d Decl) []byte {
		return appendList(wire.AppendBool(wire.AppendText(b, d.Name), d.Choice), d.Cases, func(b []byte, c Case) []byte {
			return appendList(appendIdentity(b, c.Identity), c.Fields, appendCaseField)
		})
	})
	return appendNames(b, s.Migrations)
}

func appendTable(b []byte, t Table) []byte {
	b = appendList(appendIdentity(b, t.Identity), t.Columns, appendColumn)
	if t.Checked {
		t.Checks = max(t.Checks, 1)
	}
	return wire.AppendLen(wire.AppendLen(appendList(b, t.Uniques, appendNames), t.Checks), t.Cells)
}

func appendColumn(b []byte, c Column) []byte {
	b = wire.AppendText(wire.AppendText(appendField(b, c.Field), c.Ref), string(c.OnDelete))
	b = wire.AppendBool(wire.AppendBool(wire.AppendBool(b, c.Unique), c.Secret), c.Defaulted)
	b = appendList(b, c.Forms, func(b []byte, f Form) []byte { return wire.AppendText(wire.AppendLen(b, f.Cell), f.Type) })
	return appendList(b, c.Replaces, appendField)
}

func appendField(b []byte, f Field) []byte {
	return wire.AppendText(appendIdentity(b, f.Identity), f.Type)
}

// The marks of a case's field, which stand where an identity has its Bool.
const markDormant, markSecret = 1, 2

func appendCaseField(b []byte, f Field) []byte {
	marks := 0
	if f.Dormant {
		marks |= markDormant
	}
	if f.Secret {
		marks |= markSecret
	}
	return wire.AppendText(wire.AppendLen(appendNames(wire.AppendText(b, f.Name), f.Former), marks), f.Type)
}

func appendIdentity(b []byte, id Identity) []byte {
	return wire.AppendBool(appendNames(wire.AppendText(b, id.Name), id.Former), id.Dormant)
}

func appendNames(b []byte, names []string) []byte {
	return appendList(b, names, wire.AppendText[string])
}

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = wire.AppendLen(b, len(items))
	for _, item := range items {
		b = appendItem(b, item)
	}
	return b
}

// Decode reads a schema of either format, and resolves it.
func Decode(data []byte) (*Schema, error) {
	data, isFormat2 := bytes.CutPrefix(data, marker)
	d := &decoder{wire.Reader{Data: data}}
	read := d.format1
	if isFormat2 {
		read = d.schema
	}
	s := read()
	if err := d.Finish(); err != nil {
		return nil, err
	}
	return s, s.Resolve()
}

type decoder struct{ wire.Reader }

func (d *decoder) schema() *Schema {
	tables := readList(d, d.table)
	decls := d.decls(func() Case { return Case{d.identity(), readList(d, d.caseField)} })
	return &Schema{tables, decls, d.names()}
}

func (d *decoder) decls(readCase func() Case) []Decl {
	return readList(d, func() Decl { return Decl{d.Text(), d.Bool(), readList(d, readCase)} })
}

func (d *decoder) table() Table {
	t := Table{Identity: d.identity(), Columns: readList(d, d.column), Uniques: readList(d, d.names), Checks: d.Len(), Cells: d.Len()}
	t.Checked = t.Checks != 0
	return t
}

func (d *decoder) column() Column {
	c := Column{Field: d.field(), Ref: d.Text(), OnDelete: DeleteRule(d.Text()), Unique: d.Bool()}
	c.Secret, c.Defaulted = d.Bool(), d.Bool()
	c.Forms = readList(d, func() Form { return Form{Cell: d.Len(), Type: d.Text()} })
	c.Replaces = readList(d, d.field)
	return c
}

func (d *decoder) caseField() Field {
	name, former, marks := d.Text(), d.names(), d.Len()
	return Field{Identity: Identity{Name: name, Former: former, Dormant: marks&markDormant != 0}, Type: d.Text(), Secret: marks&markSecret != 0}
}

func (d *decoder) field() Field { return Field{Identity: d.identity(), Type: d.Text()} }

func (d *decoder) identity() Identity {
	return Identity{Name: d.Text(), Former: d.names(), Dormant: d.Bool()}
}

func (d *decoder) names() []string { return readList(d, d.Text) }

// format1 reads a schema that has only names, types, refs and unique columns.
func (d *decoder) format1() *Schema {
	name := func() Identity { return Identity{Name: d.Text()} }
	column := func() Column {
		return Column{Field: Field{Identity: name(), Type: d.Text()}, Ref: d.Text(), Unique: d.Bool()}
	}
	field := func() Field { return column().Field }
	return &Schema{
		Tables: readList(d, func() Table { return Table{Identity: name(), Columns: readList(d, column)} }),
		Decls:  d.decls(func() Case { return Case{name(), readList(d, field)} }),
	}
}

func readList[T any](d *decoder, readItem func() T) (items []T) {
	for n := d.Len(); n > 0 && !d.Malformed; n-- {
		items = append(items, readItem())
	}
	return items
}
