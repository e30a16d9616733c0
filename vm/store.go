package vm

import (
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/search"
)

type (
	row   = db.DynamicRow
	index = db.Index[int64, row]
)

// A table is the store's descriptors for one [plan.Table].
type table struct {
	*db.Table[int64, row]
	plan    *plan.Table
	columns []column // by the position of the field; nil for one that is not stored
	indexes map[*plan.Index]*index
	words   *db.Search[int64, row] // nil unless it is searched
}

// A column is one of the store's columns, in terms of values.
type column interface {
	get(t *rt.Task, id int64, at rt.Site) value
	set(t *rt.Task, id int64, v value, at rt.Site)
	read(r *row) value
	write(r *row, v value, at rt.Site)
	copy(to, from *row)

	// word returns the place that opColumn reads, if the column is a plain number.
	word() (place int, ok bool)
	key() db.AnyColumn[row]
	newIndex(unique bool, more []db.AnyColumn[row]) *index
	addCheck(message string, holds func(*rt.Task, int64, *row) bool, reads []db.AnyColumn[row])

	db.Fillable
	declareFill(p *Program, field *typed.Field, fill plan.Fill, reads []db.Fillable)
}

func (p *Program) storeOptions() db.Options {
	return db.Options{
		Name:             p.source.Name,
		HasManifest:      p.source.HasManifest,
		OnlyDependencies: p.planner.Schema.OnlyDependencies,
		Concurrent:       p.facts.Concurrent,
		Retired:          p.source.Retired,
		Postgres:         p.source.Postgres,
	}
}

// declareTables tells the store what the planner's schema says.
func (p *Program) declareTables() {
	p.schema, p.tables = db.NewSchema(), map[*typed.Class]*table{}
	for _, planned := range p.planner.Schema.Tables {
		tb := &table{
			Table:   db.NewDynamicTable(p.schema, planned.Name, db.Durability(planned.Durable)),
			plan:    planned,
			columns: make([]column, len(planned.Class.Fields)),
			indexes: map[*plan.Index]*index{},
		}
		for _, field := range planned.Columns {
			tb.columns[field.Index] = p.declareColumn(tb, field)
		}
		for _, x := range planned.Indexes {
			tb.indexes[x] = tb.columns[x.Columns[0].Index].newIndex(x.Unique, tb.described(x.Columns[1:]))
		}
		if planned.Search != nil {
			tb.words = db.NewSearch(tb.Table, search.New, tb.described(planned.Search)...)
		}
		if planned.Class.Table != nil { // the checks of another class are for decoding
			p.declareChecks(tb)
		}
		p.tables[planned.Class] = tb
	}
	p.declareEvolution()
}

// described returns the store's columns for fields.
func (tb *table) described(fields []*typed.Field) []db.AnyColumn[row] {
	return mapSlice(fields, func(f *typed.Field) db.AnyColumn[row] { return tb.columns[f.Index].key() })
}

func (p *Program) declareChecks(tb *table) {
	tb.DigestChecks(int(tb.plan.ChecksDigest()))
	for _, field := range tb.plan.Columns {
		for _, check := range field.Checks {
			condition := p.functions[check.Cond]
			holds := func(t *rt.Task, id int64, r *row) bool {
				var room [4]value
				args := room[:0]
				for _, read := range check.Reads {
					if read == nil {
						args = append(args, ofInt(id))
					} else {
						args = append(args, tb.columns[read.Index].read(r))
					}
				}
				return condition.call(t, 0, "", args...).bool()
			}
			reads := slices.DeleteFunc(slices.Clone(check.Reads), func(read *typed.Field) bool { return read == nil })
			tb.columns[field.Index].addCheck(check.Message, holds, tb.described(reads))
		}
	}
}

// A codec converts between values and what a row holds.
type codec[V any] struct {
	stored db.Type[V]
	as     func(value, rt.Site) V
	of     func(V) value
}

func (p *Program) blobs(t typed.Type) codec[db.Blob] {
	return codec[db.Blob]{
		db.Packed(p.planner.Schema.TypeText(t)),
		func(v value, at rt.Site) db.Blob { return p.toBlob(t, v, at) },
		func(b db.Blob) value { return p.ofBlob(t, b) },
	}
}

func plainCells[V any](stored db.Type[V], as func(value) V, of func(V) value) codec[V] {
	return codec[V]{stored, func(v value, _ rt.Site) V { return as(v) }, of}
}

func optionalCells[V any](stored db.Type[V], as func(value) V, of func(V) value) codec[rt.Opt[V]] {
	return plainCells(db.Optional(stored),
		func(v value) rt.Opt[V] { return optional(v, as) },
		func(o rt.Opt[V]) value { return ofOptional(o, of) })
}

var textColumns = map[typed.Type]db.Type[string]{typed.Text: db.Text, typed.Bytes: db.Bytes, typed.JSON: db.JSON, typed.HTML: db.HTML}

func ownText(v value) string { return db.Own(v.text()) }

func (p *Program) declareColumn(tb *table, field *typed.Field) column {
	switch plain, isOptional := typed.Plain(field.Type), typed.IsOptional(field.Type); {
	case plan.IsPacked(field.Type):
		return newColumn(tb, field, p.blobs(field.Type))
	case plain == typed.Float && isOptional:
		return newColumn(tb, field, optionalCells(db.Float, value.float, ofFloat))
	case plain == typed.Float:
		return newColumn(tb, field, plainCells(db.Float, value.float, ofFloat))
	case plain == typed.Bool && isOptional:
		return newColumn(tb, field, optionalCells(db.Bool, value.bool, ofBool))
	case plain == typed.Bool:
		return newColumn(tb, field, plainCells(db.Bool, value.bool, ofBool))
	case formOf(plain) == textForm && isOptional:
		return newColumn(tb, field, optionalCells(textColumns[plain], ownText, ofText))
	case formOf(plain) == textForm:
		return newColumn(tb, field, plainCells(textColumns[plain], ownText, ofText))
	case isOptional:
		return newColumn(tb, field, optionalCells(p.wordColumn(tb, field), value.int, ofInt))
	}
	return newColumn(tb, field, plainCells(p.wordColumn(tb, field), value.int, ofInt))
}

func (p *Program) wordColumn(tb *table, field *typed.Field) db.Type[int64] {
	if target := tb.plan.Target(field); target != nil {
		return db.Ref[int64](target.Name)
	}
	if union, ok := typed.Plain(field.Type).(*typed.Union); ok {
		return db.Enum[int64](p.planner.Schema.TypeText(union))
	}
	return db.Int
}

// columnOf is a column that rows hold as V.
type columnOf[V any] struct {
	*db.Column[int64, row, V]
	codec[V]
}

func newColumn[V db.DynamicValue](tb *table, field *typed.Field, cells codec[V]) column {
	c := db.NewDynamicColumn(tb.Table, field.Name, cells.stored)
	switch field.OnDelete {
	case typed.Cascade:
		c.OnDeleteCascade()
	case typed.Nullify:
		c.OnDeleteNullify()
	}
	c.Secret = field.IsSecret()
	return &columnOf[V]{c, cells}
}

func (c *columnOf[V]) get(t *rt.Task, id int64, at rt.Site) value    { return c.of(c.Get(t, id, at)) }
func (c *columnOf[V]) set(t *rt.Task, id int64, v value, at rt.Site) { c.Set(t, id, c.as(v, at), at) }
func (c *columnOf[V]) read(r *row) value                             { return c.of(*c.In(r)) }
func (c *columnOf[V]) write(r *row, v value, at rt.Site)             { *c.In(r) = c.as(v, at) }
func (c *columnOf[V]) copy(to, from *row)                            { *c.In(to) = *c.In(from) }
func (c *columnOf[V]) key() db.AnyColumn[row]                        { return c.Column }

func (c *columnOf[V]) word() (place int, ok bool) {
	switch any(c).(type) {
	case *columnOf[int64], *columnOf[float64]:
		return db.WordOf(c.Column), true
	}
	return 0, false
}

func (c *columnOf[V]) newIndex(unique bool, more []db.AnyColumn[row]) *index {
	if unique {
		return db.NewUniqueIndex(c.Column, more...)
	}
	return db.NewIndex(c.Column, more...)
}

func (c *columnOf[V]) addCheck(message string, holds func(*rt.Task, int64, *row) bool, reads []db.AnyColumn[row]) {
	db.NewCheck(c.Column, message, holds, reads...)
}

// lookup is the native for find.
func (tb *table) lookup(t *rt.Task, a []value, _ rt.Site) value {
	return ofOptional(db.Lookup(t, tb.Table, a[0].int()), ofInt)
}

// updater returns what writes columns, given a row and their values.
func (tb *table) updater(columns []column) func(*rt.Task, []value, rt.Site) {
	written := mapSlice(columns, column.key)
	return func(t *rt.Task, a []value, at rt.Site) {
		fresh := tb.NewRow() // packing can trap, which it must not under the store's lock
		for i, c := range columns {
			c.write(&fresh, a[1+i], at)
		}
		db.Update(t, tb.Table, a[0].int(), func(r *row) {
			for _, c := range columns {
				c.copy(r, &fresh)
			}
		}, at, written...)
	}
}

// insert is the native that adds a row, given all the fields of its class.
func (tb *table) insert(t *rt.Task, fields []value, at rt.Site) value {
	r := tb.NewRow()
	for i, c := range tb.columns {
		if c != nil {
			c.write(&r, fields[i], at)
		}
	}
	return ofInt(tb.Insert(t, r, at))
}
