package schema

import (
	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// evolution declares what the store needs to adapt the rows that other releases wrote.
func evolution(u *emit.Unit) []ir.Decl {
	var body []ir.Stmt
	for _, stored := range u.Planner.Schema.Tables {
		if stored.Durable {
			body = append(body, tableHistory(u, u.Tables[stored.Class])...)
		}
	}
	for _, decl := range u.Planner.Schema.Decls {
		body = append(body, Do(Method(emit.SchemaVar, "Declare", describe(u, decl))))
	}
	for _, fn := range u.Prog.Migrations {
		run := u.Entered(nil, func(f *emit.Func) { f.Emit(Do(f.Invoke(fn, nil))) })
		body = append(body, Do(Method(emit.SchemaVar, "Migrate", Text(fn.Name), run)))
	}
	if body == nil {
		return nil
	}
	return []ir.Decl{&ir.Func{
		Doc:  "What the store needs to adapt rows that an earlier version of the program wrote.",
		Name: "init", Closure: &ir.Closure{Body: body},
	}}
}

func tableHistory(u *emit.Unit, t *emit.Table) (list []ir.Stmt) {
	if t.Class.Was != "" {
		list = append(list, Do(Method(t.Descriptor, "Was", Text(t.Class.Was))))
	}
	for _, column := range t.Columns {
		tell := func(name string, args ...ir.Expr) {
			list = append(list, Do(Method(t.ColumnVar[column], name, args...)))
		}
		switch {
		case column.WasType != nil:
			tell("SetConversion", oldColumn(u, column), fill(u, column))
		case column.Fill != nil:
			tell("SetFill", fill(u, column))
		}
		if column.Was != "" && column.WasType == nil {
			tell("Was", Text(column.Was))
		}
		fill := u.Planner.Fill(column)
		if fill.Default != nil {
			tell("SetDefault", storedDefault(u, column, u.StoredType(column.Type), values.Stored))
		}
		if fill.Varies {
			tell("DefaultVaries")
		}
		var reads []ir.Expr
		for _, read := range fill.Reads {
			reads = append(reads, columnDescriptor(u, read))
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

func columnDescriptor(u *emit.Unit, column *typed.Field) ir.Expr {
	for _, t := range u.Tables {
		if descriptor := t.ColumnVar[column]; descriptor != nil {
			return descriptor
		}
	}
	panic("a column of no table")
}

func oldColumn(u *emit.Unit, column *typed.Field) ir.Expr {
	items := []ir.Item{{Field: "Name", Value: Text(column.Was)}, {Field: "Type", Value: Text(u.Planner.Schema.TypeText(column.WasType))}}
	if ref := plan.ConsumedRef(column); ref != "" {
		items = append(items, ir.Item{Field: "Ref", Value: Text(ref)})
	}
	return Composite(DB("OldColumn"), items...)
}

// fill returns the function through which the store runs the fill of a column.
func fill(u *emit.Unit, column *typed.Field) ir.Expr {
	params := []*ir.Var{Variable("row", u.GoType(column.Fill.Self.Type))}
	args := []ir.Expr{params[0]}
	if column.WasType != nil {
		params = append(params, Variable("old", DB("Blob")))
		args = append(args, Call(DB("Unpack"), params[1], values.Unpacker(u, column.WasType)))
	}
	return u.Entered(u.StoredType(column.Type), func(f *emit.Func) {
		f.At = u.SiteIn(facts.Title(column.Fill), column.Span)
		f.Emit(Returns(values.Stored(u, f.Invoke(column.Fill, args), column.Type, f.At)))
	}, params...)
}

// storedDefault returns the function that gives stored values the default of a field that they lack.
func storedDefault(u *emit.Unit, of *typed.Field, result ir.Type, store func(u *emit.Unit, x ir.Expr, t typed.Type, at ir.Expr) ir.Expr) ir.Expr {
	return u.Entered(result, func(f *emit.Func) {
		f.At = u.SiteIn(of.Name, of.Span)
		f.Emit(Returns(store(u, f.CallDefault(of.Default, f.At), of.Type, f.At)))
	})
}

// StartOptions returns the store's options that only a schema change needs.
func StartOptions(u *emit.Unit) (options []ir.Item) {
	var retired []ir.Expr
	for _, path := range u.Prog.Retired {
		retired = append(retired, Text(path))
	}
	if retired != nil {
		options = append(options, ir.Item{Field: "Retired", Value: Elements(SliceOf(Global("string")), retired)})
	}
	for _, fn := range u.Prog.Funcs {
		if fn.Kind == typed.Fill || fn.Kind == typed.Migration {
			return append(options, ir.Item{Field: "Calls", Value: ir.CallTable})
		}
	}
	return options
}

func describe(u *emit.Unit, decl *plan.Decl) ir.Expr {
	var cases []ir.Expr
	for _, c := range decl.Cases {
		var items []ir.Item
		if c.Name != "" {
			items = append(items, ir.Item{Field: "Name", Value: Text(c.Name)})
		}
		if c.Was != "" {
			items = append(items, ir.Item{Field: "Was", Value: Text(c.Was)})
		}
		var fields []ir.Expr
		for _, f := range c.Fields {
			fields = append(fields, describeField(u, f))
		}
		if fields != nil {
			items = append(items, ir.Item{Field: "Fields", Value: Elements(SliceOf(DB("Field")), fields)})
		}
		cases = append(cases, Composite(nil, items...))
	}
	kind := DB("Record")
	if decl.Choice {
		kind = DB("Choice")
	}
	return Composite(DB("Decl"),
		ir.Item{Field: "Name", Value: Text(decl.Name)},
		ir.Item{Field: "Kind", Value: kind},
		ir.Item{Field: "Cases", Value: Elements(SliceOf(DB("Case")), cases)})
}

func describeField(u *emit.Unit, f *typed.Field) ir.Expr {
	items := []ir.Item{{Field: "Name", Value: Text(f.Name)}, {Field: "Type", Value: Text(u.Planner.Schema.TypeText(f.Type))}}
	if f.Was != "" {
		items = append(items, ir.Item{Field: "Was", Value: Text(f.Was)})
	}
	if f.IsSecret() {
		items = append(items, ir.Item{Field: "Secret", Value: GoTrue})
	}
	if f.Default != nil {
		items = append(items, ir.Item{Field: "Default", Value: storedDefault(u, f, DB("Blob"), values.BlobOf)})
	}
	return Composite(nil, items...)
}
