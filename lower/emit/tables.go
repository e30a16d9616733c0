package emit

import (
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A Table is the Go names of one table's parts.
type Table struct {
	*plan.Table
	RowName    string
	Descriptor *ir.Global
	ColumnVar  map[*typed.Field]*ir.Global
	IndexVar   map[*plan.Index]*ir.Global
	Words      *ir.Global // nil unless it is searched
}

func (t *Table) RowType() ir.Type { return Global(t.RowName) }

func (u *Unit) nameTables() {
	u.Tables = map[*typed.Class]*Table{}
	take := func(wish string) *ir.Global { return &ir.Global{Name: u.Names.globals.Take(wish)} }
	for _, stored := range u.Planner.Schema.Tables {
		stem := Camel(u.Names.Of[stored.Class])
		t := &Table{
			Table: stored, RowName: take(stem + "Row").Name, Descriptor: take(stem + "Table"),
			ColumnVar: map[*typed.Field]*ir.Global{}, IndexVar: map[*plan.Index]*ir.Global{},
		}
		for _, column := range stored.Columns {
			t.ColumnVar[column] = take(stem + Pascal(column.Name))
		}
		for _, index := range stored.Indexes {
			wish := stem + "By"
			for _, column := range index.Columns {
				wish += Pascal(column.Name)
			}
			t.IndexVar[index] = take(wish)
		}
		if stored.Search != nil {
			t.Words = take(stem + "Words")
		}
		u.Tables[stored.Class] = t
	}
}

func (u *Unit) TableOf(row typed.Expr) *Table { return u.Tables[row.Type().(*typed.Row).Class] }

// StoredType is the Go type of a column in its row.
func (u *Unit) StoredType(t typed.Type) ir.Type {
	if plan.IsPacked(t) {
		return DB("Blob")
	}
	return u.GoType(t)
}

var SchemaVar = &ir.Global{Name: "schema"}

// Primitives names the basic types as the runtime's readers and writers do.
var Primitives = map[typed.Basic]string{
	typed.Int: "Int", typed.Float: "Float", typed.Bool: "Bool", typed.Text: "Text", typed.Bytes: "Bytes", typed.HTML: "HTML",
}
