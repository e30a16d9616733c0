package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// A table is the Go names of one table's parts.
type table struct {
	*plan.Table
	rowName    string
	descriptor *ir.Global
	columns    map[*typed.Field]*ir.Global
	indexes    map[*plan.Index]*ir.Global
	words      *ir.Global // nil unless it is searched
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
		if stored.Search != nil {
			t.words = take(stem + "Words")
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
	switch {
	case plan.IsPacked(t):
		return l.blobOf(x, t, at)
	case !facts.IsText(t):
		return x
	case typed.IsOptional(t):
		return call(db("OwnOptional"), x)
	}
	return call(db("Own"), x)
}

// storedValue is stored for x, the value of e. It spares a text a copy that it does not need.
func (f *function) storedValue(e typed.Expr, x ir.Expr, column *typed.Field, at ir.Expr) ir.Expr {
	if facts.IsText(column.Type) && f.ownsItsBytes(e) {
		return x
	}
	return f.stored(x, column.Type, at)
}

// ownsItsBytes reports whether the text e cannot be a part of a larger one.
func (f *function) ownsItsBytes(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.TextLit, *typed.ConstRef, *typed.Zero, *typed.ColumnRef:
		return true
	case *typed.Convert:
		return e.Kind == typed.Format || f.ownsItsBytes(e.X)
	case *typed.Call:
		return e.Func.Kind == typed.Default && f.ownsItsBytes(f.inlineDefault(e.Func))
	case *typed.Concat: // Go allocates, unless all parts but one are empty
		return slices.ContainsFunc(flatten(e), func(part typed.Expr) bool {
			literal, isLiteral := part.(*typed.TextLit)
			formatted, isConverted := part.(*typed.Convert)
			return isLiteral && literal.Value != "" || isConverted && formatted.Kind == typed.Format
		})
	}
	return false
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
			items = append(items, ir.Item{Field: f.names.of[column], Value: f.storedValue(e.Inits[i].Value, value, column, f.siteOf(e))})
		}
	}
	f.noteEffects(facts.WritesTables)
	return method(t.descriptor, "Insert", f.task, composite(t.rowType(), items...), f.siteOf(e))
}

func (f *function) update(e *typed.Update) {
	t, at := f.tableOf(e.Row), f.siteOf(e)
	exprs := []typed.Expr{e.Row}
	for _, init := range e.Inits {
		exprs = append(exprs, init.Value)
	}
	// The edit runs under the store's lock, so all is evaluated, and then packed, before it.
	values := f.operands(exprs...)
	handle := f.keepAs("row", values[0])
	for i, init := range e.Inits {
		values[i] = f.keepAs(camel(init.Field.Name), values[i+1])
	}
	row := variable("r", pointer(t.rowType()))
	edit := &ir.Closure{Params: []*ir.Var{row}}
	write := call(db("Update"), f.task, t.descriptor, handle, edit, at)
	for i, init := range e.Inits {
		value := f.keepAs(camel(init.Field.Name), f.storedValue(init.Value, values[i], init.Field, at))
		edit.Body = append(edit.Body, assign(field(row, f.names.of[init.Field]), value))
		write.Args = append(write.Args, t.columns[init.Field])
	}
	f.emit(do(write))
}

func (f *function) column(e *typed.ColumnRef) ir.Expr {
	if row := f.queries.rowOf(e.Row); row != nil {
		return f.loaded(field(row, f.names.of[e.Column]), e.Type())
	}
	return f.loaded(method(f.tableOf(e.Row).columns[e.Column], "Get", f.task, f.expr(e.Row), f.siteOf(e)), e.Type())
}

func (f *function) setColumn(target *typed.ColumnRef, value typed.Expr) {
	// A trap is located at the column, but it is the write that may call checks.
	args, at := f.operands(target.Row, value), f.siteOf(&typed.Assign{Place: target.Place, Target: target})
	column := f.tableOf(target.Row).columns[target.Column]
	f.emit(do(method(column, "Set", f.task, args[0], f.storedValue(value, args[1], target.Column, at), at)))
}

func (f *function) backlink(e *typed.BacklinkRef) ir.Expr {
	source := f.tables[e.Backlink.Source]
	return method(source.indexes[source.IndexOn(e.Backlink.Column)], "Referrers", f.task, convert(goInt64, f.expr(e.Row)))
}
