package lower

import (
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/ir"
)

var schemaVar = &ir.Global{Name: "schema"}

// schema declares the tables to the store.
func (l *lowerer) schema() []ir.Decl {
	if !l.planner.NeedsStore() {
		return nil
	}
	decls := []ir.Decl{&ir.Values{Specs: []ir.Value{{Name: schemaVar.Name, Value: call(db("NewSchema"))}}}}
	var rules []ir.Stmt
	for _, stored := range l.planner.Schema.Tables {
		t := l.tables[stored.Class]
		decls = append(decls, l.tableDescriptors(t))
		rules = append(rules, l.columnRules(t)...)
	}
	if rules != nil {
		decls = append(decls, &ir.Func{Doc: "The rules of columns.", Name: "init", Closure: &ir.Closure{Body: rules}})
	}
	return append(decls, l.evolution()...)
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
	if t.words != nil {
		c := call(db("NewSearch"), t.descriptor, from(runtimeRoot+"rt/db/search")("New"))
		for _, column := range t.Search {
			c.Args = append(c.Args, t.columns[column])
		}
		add(t.words, c)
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
	typed.Int: "Int", typed.Float: "Float", typed.Bool: "Bool", typed.Text: "Text", typed.Bytes: "Bytes", typed.HTML: "HTML",
}
