package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
	"wo/lower/plan"
)

// A table is the Go names of one table's parts.
type table struct {
	*plan.Table
	rowName    string
	descriptor *ir.Global
	columns    map[*typed.Field]*ir.Global
	indexes    map[*plan.Index]*ir.Global
}

func (t *table) rowType() ir.Type { return global(t.rowName) }

func (l *lowerer) nameTables() {
	l.tables = map[*typed.Class]*table{}
	take := func(wish string) *ir.Global { return &ir.Global{Name: l.names.globals.Take(wish)} }
	for _, stored := range l.planner.Schema.Tables {
		stem := camel(l.names.of[stored.Class])
		t := &table{
			Table: stored, rowName: take(stem + "Row").Name, descriptor: take(stem + "Table"),
			columns: map[*typed.Field]*ir.Global{}, indexes: map[*plan.Index]*ir.Global{},
		}
		for _, column := range stored.Columns {
			t.columns[column] = take(stem + pascal(column.Name))
		}
		for _, index := range stored.Indexes {
			wish := stem + "By"
			for _, column := range index.Columns {
				wish += pascal(column.Name)
			}
			t.indexes[index] = take(wish)
		}
		l.tables[stored.Class] = t
	}
}

func (l *lowerer) tableOf(row typed.Expr) *table { return l.tables[row.Type().(*typed.Row).Class] }

// storedType is the Go type of a column in its row.
func (l *lowerer) storedType(t typed.Type) ir.Type {
	if plan.IsPacked(t) {
		return db("Blob")
	}
	return l.goType(t)
}

// stored turns x into what its column holds.
func (l *lowerer) stored(x ir.Expr, t typed.Type, at ir.Expr) ir.Expr {
	if plan.IsPacked(t) {
		return l.blobOf(x, t, at)
	}
	return x
}

func (l *lowerer) blobOf(x ir.Expr, t typed.Type, at ir.Expr) ir.Expr {
	return infer(db("Pack"), x, l.packer(t), at)
}

// loaded is the reverse of stored.
func (l *lowerer) loaded(x ir.Expr, t typed.Type) ir.Expr {
	if plan.IsPacked(t) {
		return call(db("Unpack"), x, l.unpacker(t))
	}
	return x
}

// insert returns the new row's handle.
func (f *function) insert(e *typed.Insert) ir.Expr {
	t := f.tables[e.Class]
	var exprs []typed.Expr
	// Packing and dropping both come after all fields have been evaluated.
	evaluateFirst, packs := len(t.Columns) < len(e.Inits), false
	for _, init := range e.Inits {
		exprs = append(exprs, init.Value)
		evaluateFirst = evaluateFirst || packs && f.facts.Of(init.Value).Has(facts.Impure)
		packs = packs || plan.IsPacked(init.Field.Type)
	}
	var items []ir.Item
	for i, value := range f.operands(exprs...) {
		if evaluateFirst {
			value = f.keepAs(camel(e.Inits[i].Field.Name), value)
		}
		if column := e.Inits[i].Field; slices.Contains(t.Columns, column) {
			items = append(items, ir.Item{Field: f.names.of[column], Value: f.stored(value, column.Type, f.siteOf(e))})
		}
	}
	f.noteEffects(facts.WritesTables)
	return method(t.descriptor, "Insert", f.task, composite(t.rowType(), items...), f.siteOf(e))
}

func (f *function) column(e *typed.ColumnRef) ir.Expr {
	if row := f.queries.rowOf(e.Row); row != nil {
		return f.loaded(field(row, f.names.of[e.Column]), e.Type())
	}
	return f.loaded(method(f.tableOf(e.Row).columns[e.Column], "Get", f.task, f.expr(e.Row), f.siteOf(e)), e.Type())
}

func (f *function) setColumn(target *typed.ColumnRef, value typed.Expr) {
	args, at := f.operands(target.Row, value), f.siteOf(target)
	column := f.tableOf(target.Row).columns[target.Column]
	f.emit(do(method(column, "Set", f.task, args[0], f.stored(args[1], target.Column.Type, at), at)))
}

func (f *function) backlink(e *typed.BacklinkRef) ir.Expr {
	source := f.tables[e.Backlink.Source]
	return method(source.indexes[source.IndexOn(e.Backlink.Column)], "Referrers", f.task, convert(goInt64, f.expr(e.Row)))
}
