package lower

import (
	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// evolution declares what the store needs to adapt the rows that other releases wrote.
func (l *lowerer) evolution() []ir.Decl {
	var body []ir.Stmt
	for _, stored := range l.planner.Schema.Tables {
		if stored.Durable {
			body = append(body, l.tableHistory(l.tables[stored.Class])...)
		}
	}
	for _, decl := range l.planner.Schema.Decls {
		body = append(body, do(method(schemaVar, "Declare", l.describe(decl))))
	}
	for _, fn := range l.prog.Migrations {
		run := l.entered(nil, func(f *function) { f.emit(do(f.invoke(fn, nil))) })
		body = append(body, do(method(schemaVar, "Migrate", text(fn.Name), run)))
	}
	if body == nil {
		return nil
	}
	return []ir.Decl{&ir.Func{
		Doc:  "What the store needs to adapt rows that an earlier version of the program wrote.",
		Name: "init", Closure: &ir.Closure{Body: body},
	}}
}

func (l *lowerer) tableHistory(t *table) (list []ir.Stmt) {
	if t.Class.Was != "" {
		list = append(list, do(method(t.descriptor, "Was", text(t.Class.Was))))
	}
	for _, column := range t.Columns {
		tell := func(name string, args ...ir.Expr) { list = append(list, do(method(t.columns[column], name, args...))) }
		switch {
		case column.WasType != nil:
			tell("SetConversion", l.oldColumn(column), l.fill(column))
		case column.Fill != nil:
			tell("SetFill", l.fill(column))
		}
		if column.Was != "" && column.WasType == nil {
			tell("Was", text(column.Was))
		}
		fill := l.planner.Fill(column)
		if fill.Default != nil {
			tell("SetDefault", l.storedDefault(column, l.storedType(column.Type), l.stored))
		}
		var reads []ir.Expr
		for _, read := range fill.Reads {
			reads = append(reads, l.columnDescriptor(read))
		}
		if reads != nil {
			tell("FillReads", reads...)
		}
		if fill.Queries {
			tell("FillQueries")
		}
	}
	return list
}

func (l *lowerer) columnDescriptor(column *typed.Field) ir.Expr {
	for _, t := range l.tables {
		if descriptor := t.columns[column]; descriptor != nil {
			return descriptor
		}
	}
	panic("a column of no table")
}

func (l *lowerer) oldColumn(column *typed.Field) ir.Expr {
	items := []ir.Item{{Field: "Name", Value: text(column.Was)}, {Field: "Type", Value: text(l.planner.Schema.TypeText(column.WasType))}}
	if ref := plan.ConsumedRef(column); ref != "" {
		items = append(items, ir.Item{Field: "Ref", Value: text(ref)})
	}
	return composite(db("OldColumn"), items...)
}

// fill returns the function through which the store runs the fill of a column.
func (l *lowerer) fill(column *typed.Field) ir.Expr {
	params := []*ir.Var{variable("row", l.goType(column.Fill.Self.Type))}
	args := []ir.Expr{params[0]}
	if column.WasType != nil {
		params = append(params, variable("old", db("Blob")))
		args = append(args, call(db("Unpack"), params[1], l.unpacker(column.WasType)))
	}
	return l.entered(l.storedType(column.Type), func(f *function) {
		f.at = l.siteIn(facts.Title(column.Fill), column.Span)
		f.emit(returns(l.stored(f.invoke(column.Fill, args), column.Type, f.at)))
	}, params...)
}

// storedDefault returns the function that gives stored values the default of a field that they lack.
func (l *lowerer) storedDefault(of *typed.Field, result ir.Type, store func(x ir.Expr, t typed.Type, at ir.Expr) ir.Expr) ir.Expr {
	return l.entered(result, func(f *function) {
		f.at = l.siteIn(of.Name, of.Span)
		f.emit(returns(store(f.defaultOf(of.Default, f.at), of.Type, f.at)))
	})
}

// startOptions returns the store's options that only a schema change needs.
func (l *lowerer) startOptions() (options []ir.Item) {
	var retired []ir.Expr
	for _, path := range l.prog.Retired {
		retired = append(retired, text(path))
	}
	if retired != nil {
		options = append(options, ir.Item{Field: "Retired", Value: elements(sliceOf(global("string")), retired)})
	}
	for _, fn := range l.prog.Funcs {
		if fn.Kind == typed.Fill || fn.Kind == typed.Migration {
			return append(options, ir.Item{Field: "Calls", Value: ir.CallTable})
		}
	}
	return options
}

func (l *lowerer) describe(decl *plan.Decl) ir.Expr {
	var cases []ir.Expr
	for _, c := range decl.Cases {
		var items []ir.Item
		if c.Name != "" {
			items = append(items, ir.Item{Field: "Name", Value: text(c.Name)})
		}
		if c.Was != "" {
			items = append(items, ir.Item{Field: "Was", Value: text(c.Was)})
		}
		var fields []ir.Expr
		for _, f := range c.Fields {
			fields = append(fields, l.describeField(f))
		}
		if fields != nil {
			items = append(items, ir.Item{Field: "Fields", Value: elements(sliceOf(db("Field")), fields)})
		}
		cases = append(cases, composite(nil, items...))
	}
	kind := db("Record")
	if decl.Choice {
		kind = db("Choice")
	}
	return composite(db("Decl"),
		ir.Item{Field: "Name", Value: text(decl.Name)},
		ir.Item{Field: "Kind", Value: kind},
		ir.Item{Field: "Cases", Value: elements(sliceOf(db("Case")), cases)})
}

func (l *lowerer) describeField(f *typed.Field) ir.Expr {
	items := []ir.Item{{Field: "Name", Value: text(f.Name)}, {Field: "Type", Value: text(l.planner.Schema.TypeText(f.Type))}}
	if f.Was != "" {
		items = append(items, ir.Item{Field: "Was", Value: text(f.Was)})
	}
	if f.Default != nil {
		items = append(items, ir.Item{Field: "Default", Value: l.storedDefault(f, db("Blob"), l.blobOf)})
	}
	return composite(nil, items...)
}
