package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
	"wo/lower/plan"
)

var schemaVar = &ir.Global{Name: "schema"}

// schema declares the tables to the store.
func (l *lowerer) schema() []ir.Decl {
	if len(l.tables) == 0 {
		return nil
	}
	decls := []ir.Decl{&ir.Values{Specs: []ir.Value{{Name: schemaVar.Name, Value: call(db("NewSchema"))}}}}
	var rules, migration []ir.Stmt
	for _, stored := range l.planner.Schema.Tables {
		t := l.tables[stored.Class]
		decls = append(decls, l.tableDescriptors(t))
		rules = append(rules, l.columnRules(t)...)
		if t.Durable {
			migration = append(migration, l.columnHistory(t)...)
		}
	}
	for _, decl := range l.planner.Schema.Decls {
		migration = append(migration, do(method(schemaVar, "Declare", l.describe(decl))))
	}
	if rules != nil {
		decls = append(decls, &ir.Func{Doc: "The rules of columns.", Name: "init", Closure: &ir.Closure{Body: rules}})
	}
	if migration == nil {
		return decls
	}
	return append(decls, &ir.Func{
		Doc:  "What the store needs to adapt rows that an earlier version of the program wrote.",
		Name: "init", Closure: &ir.Closure{Body: migration},
	})
}

func (l *lowerer) tableDescriptors(t *table) ir.Decl {
	group := &ir.Values{}
	add := func(name *ir.Global, value ir.Expr) {
		group.Specs = append(group.Specs, ir.Value{Name: name.Name, Value: value})
	}
	durability := db("Transient")
	if t.Durable {
		durability = db("Durable")
	}
	add(t.descriptor, call(db("NewTable", l.goType(&typed.Row{Class: t.Class}), t.rowType()), schemaVar, text(t.Name), durability))
	for _, column := range t.Columns {
		row := variable("r", pointer(t.rowType()))
		accessor := &ir.Closure{
			Params: []*ir.Var{row}, Results: []ir.Type{pointer(l.storedType(column.Type))},
			Body: []ir.Stmt{returns(addressOf(field(row, l.names.of[column])))},
		}
		add(t.columns[column], call(db("NewColumn"), t.descriptor, text(column.Name), l.columnType(t, column), accessor))
	}
	for _, index := range t.Indexes {
		c := call(db("NewIndex"))
		if index.Unique {
			c.Func = db("NewUniqueIndex")
		}
		for _, column := range index.Columns {
			c.Args = append(c.Args, t.columns[column])
		}
		add(t.indexes[index], c)
	}
	return group
}

// columnType returns the db.Type of a column.
func (l *lowerer) columnType(t *table, column *typed.Field) (described ir.Expr) {
	spelled := l.planner.Schema.TypeText
	if plan.IsPacked(column.Type) {
		return call(db("Packed"), text(spelled(column.Type)))
	}
	switch plain := typed.Plain(column.Type).(type) {
	case typed.Basic:
		described = db(primitives[plain])
		if plain == typed.JSON {
			described = db("JSON")
		}
	case *typed.Union:
		described = call(db("Enum", l.goType(plain)), text(spelled(plain)))
	case *typed.Row:
		described = call(db("ID", l.goType(plain)))
		if target := t.Target(column); target != nil {
			described = call(db("Ref", l.goType(plain)), text(target.Name))
		}
	}
	if typed.IsOptional(column.Type) {
		return call(db("Optional"), described)
	}
	return described
}

// primitives names the basic types as the runtime's readers and writers do.
var primitives = map[typed.Basic]string{
	typed.Int: "Int", typed.Float: "Float", typed.Bool: "Bool", typed.Text: "Text", typed.Bytes: "Bytes",
}

func (l *lowerer) columnHistory(t *table) (list []ir.Stmt) {
	for _, column := range t.Columns {
		if column.Was != "" {
			list = append(list, do(method(t.columns[column], "Was", text(column.Was))))
		}
		if column.Default != nil {
			fill := l.filler(column, l.storedType(column.Type), func(x, at ir.Expr) ir.Expr { return l.stored(x, column.Type, at) })
			list = append(list, do(method(t.columns[column], "SetDefault", fill)))
		}
	}
	return list
}

// filler returns the function that gives old rows the default of a new field.
func (l *lowerer) filler(of *typed.Field, result ir.Type, store func(x, at ir.Expr) ir.Expr) ir.Expr {
	return l.entered(result, func(f *function) {
		f.at = l.siteIn(of.Name, of.Span)
		value := f.defaultOf(of.Default, f.at)
		f.emit(returns(store(value, f.at)))
	})
}

func (l *lowerer) describe(decl *plan.Decl) ir.Expr {
	var cases []ir.Expr
	for _, c := range decl.Cases {
		var items []ir.Item
		if c.Name != "" {
			items = append(items, ir.Item{Field: "Name", Value: text(c.Name)})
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
		pack := func(x, at ir.Expr) ir.Expr { return l.blobOf(x, f.Type, at) }
		items = append(items, ir.Item{Field: "Default", Value: l.filler(f, db("Blob"), pack)})
	}
	return composite(nil, items...)
}
