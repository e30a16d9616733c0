// Package schema generates tables.go, which describes the program's tables to the
// store: their columns, indexes and rules, and how to adapt the rows of other releases.
package schema

import (
	"slices"

	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// Declare declares the tables to the store.
func Declare(u *emit.Unit) []ir.Decl {
	if !u.Planner.NeedsStore() {
		return nil
	}
	decls := []ir.Decl{&ir.Values{Specs: []ir.Value{{Name: emit.SchemaVar.Name, Value: Call(DB("NewSchema"))}}}}
	var rules []ir.Stmt
	for _, stored := range u.Planner.Schema.Tables {
		t := u.Tables[stored.Class]
		decls = append(decls, tableDescriptors(u, t))
		rules = append(rules, columnRules(u, t)...)
	}
	if rules != nil {
		decls = append(decls, &ir.Func{Doc: "The rules of columns.", Name: "init", Closure: &ir.Closure{Body: rules}})
	}
	return slices.Concat(decls, evolution(u), sortedIndexes(u))
}

func tableDescriptors(u *emit.Unit, t *emit.Table) ir.Decl {
	group := &ir.Values{}
	add := func(name *ir.Global, value ir.Expr) {
		group.Specs = append(group.Specs, ir.Value{Name: name.Name, Value: value})
	}
	durability := DB("Transient")
	if t.Durable {
		durability = DB("Durable")
	}
	add(t.Descriptor, Call(DB("NewTable", u.GoType(&typed.Row{Class: t.Class}), t.RowType()), emit.SchemaVar, Text(t.Name), durability))
	for _, column := range t.Columns {
		row := Variable("r", Pointer(t.RowType()))
		accessor := &ir.Closure{
			Params: []*ir.Var{row}, Results: []ir.Type{Pointer(u.StoredType(column.Type))},
			Body: []ir.Stmt{Returns(AddressOf(Field(row, u.Names.Of[column])))},
		}
		add(t.ColumnVar[column], Call(DB("NewColumn"), t.Descriptor, Text(column.Name), columnType(u, t, column), accessor))
	}
	for _, index := range t.Indexes {
		c := Call(DB("NewIndex"))
		if index.Unique {
			c.Func = DB("NewUniqueIndex")
		}
		for _, column := range index.Columns {
			c.Args = append(c.Args, t.ColumnVar[column])
		}
		add(t.IndexVar[index], c)
	}
	if t.Words != nil {
		c := Call(DB("NewSearch"), t.Descriptor, Runtime("rt/db/search")("New"))
		for _, column := range t.Search {
			c.Args = append(c.Args, t.ColumnVar[column])
		}
		add(t.Words, c)
	}
	return group
}

// columnType returns the db.Type of a column.
func columnType(u *emit.Unit, t *emit.Table, column *typed.Field) (described ir.Expr) {
	spelled := u.Planner.Schema.TypeText
	if plan.IsPacked(column.Type) {
		return Call(DB("Packed"), Text(spelled(column.Type)))
	}
	switch plain := typed.Plain(column.Type).(type) {
	case typed.Basic:
		described = DB(emit.Primitives[plain])
		if plain == typed.JSON {
			described = DB("JSON")
		}
	case *typed.Union:
		described = Call(DB("Enum", u.GoType(plain)), Text(spelled(plain)))
	case *typed.Row:
		described = Call(DB("ID", u.GoType(plain)))
		if target := t.Target(column); target != nil {
			described = Call(DB("Ref", u.GoType(plain)), Text(target.Name))
		}
	}
	if typed.IsOptional(column.Type) {
		return Call(DB("Optional"), described)
	}
	return described
}

// Opener returns the function that opens the program's store.
func Opener(u *emit.Unit) ir.Expr {
	options := []ir.Item{{Field: "Name", Value: Text(u.Prog.Name)}}
	flag := func(name string, set bool) {
		if set {
			options = append(options, ir.Item{Field: name, Value: GoTrue})
		}
	}
	flag("HasManifest", u.Prog.HasManifest)
	flag("OnlyDependencies", u.Planner.Schema.OnlyDependencies)
	flag("Concurrent", u.Facts.Concurrent)
	options = append(options, SharedOptions(u)...)
	return &ir.Closure{
		Results: []ir.Type{RT("Store"), Global("error")},
		Body:    []ir.Stmt{Returns(Method(emit.SchemaVar, "Open", Composite(DB("Options"), options...)))},
	}
}

// SharedOptions returns the store's options that programs and Go packages have in common.
func SharedOptions(u *emit.Unit) []ir.Item {
	if !u.Prog.Postgres {
		return StartOptions(u)
	}
	return append(StartOptions(u), ir.Item{Field: "Postgres", Value: Runtime("rt/db/postgres")("Linked")})
}

// sortedIndexes has the store sort the unique columns that the plans need sorted. It
// comes after all of them have been made.
func sortedIndexes(u *emit.Unit) []ir.Decl {
	var body []ir.Stmt
	for _, index := range u.Planner.Sorted() {
		body = append(body, Do(Method(u.Tables[index.Table.Class].IndexVar[index], "KeepSorted")))
	}
	if body == nil {
		return nil
	}
	return []ir.Decl{&ir.Func{Doc: "The unique columns whose order queries need.", Name: "init", Closure: &ir.Closure{Body: body}}}
}
