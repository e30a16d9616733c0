package vm

import (
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/db"
)

// declareEvolution tells the store what it needs to adapt the rows that other releases wrote.
func (p *Program) declareEvolution() {
	columns := map[*typed.Field]column{}
	for _, tb := range p.tables {
		for _, field := range tb.plan.Columns {
			columns[field] = tb.columns[field.Index]
		}
	}
	for _, tb := range p.tables {
		if tb.Was(tb.plan.Class.Was); !tb.plan.Durable {
			continue
		}
		for _, field := range tb.plan.Columns {
			fill := p.planner.Fill(field)
			columns[field].declareFill(p, field, fill, mapSlice(fill.Reads, func(read *typed.Field) db.Fillable { return columns[read] }))
		}
	}
	for _, decl := range p.planner.Schema.Decls {
		declared := db.Decl{Name: decl.Name, Kind: db.Record}
		if decl.Choice {
			declared.Kind = db.Choice
		}
		for _, c := range decl.Cases {
			declared.Cases = append(declared.Cases, db.Case{Name: c.Name, Was: c.Was, Fields: mapSlice(c.Fields, p.describeField)})
		}
		p.schema.Declare(declared)
	}
	for _, fn := range p.source.Migrations {
		run := p.beforeMain(fn)
		p.schema.Migrate(fn.Name, func(t *rt.Task) { run(t, "") })
	}
}

func (c *columnOf[V]) declareFill(p *Program, field *typed.Field, fill plan.Fill, reads []db.Fillable) {
	if c.FillReads(reads...); fill.Queries {
		c.FillQueries()
	}
	if fill.Varies {
		c.DefaultVaries()
	}
	if fill.Default != nil {
		c.SetDefault(storedDefault(p, field, c.codec))
	}
	if field.WasType == nil {
		c.Was(field.Was)
	}
	if field.Fill == nil {
		return
	}
	run, at := p.beforeMain(field.Fill), siteOf(field.Span, field.Fill)
	if field.WasType == nil {
		c.SetFill(func(t *rt.Task, id int64) V { return c.as(run(t, "", ofInt(id)), at) })
		return
	}
	old := db.OldColumn{Name: field.Was, Type: p.planner.Schema.TypeText(field.WasType), Ref: plan.ConsumedRef(field)}
	c.SetConversion(old, func(t *rt.Task, id int64, old db.Blob) V {
		return c.as(run(t, "", ofInt(id), p.ofBlob(field.WasType, old)), at)
	})
}

func (p *Program) describeField(field *typed.Field) db.Field {
	described := db.Field{Name: field.Name, Type: p.planner.Schema.TypeText(field.Type), Was: field.Was, Secret: field.IsSecret()}
	if field.Default != nil {
		described.Default = storedDefault(p, field, p.blobs(field.Type))
	}
	return described
}

// storedDefault returns what gives stored values the default of a field that they lack.
func storedDefault[V any](p *Program, field *typed.Field, cells codec[V]) func(*rt.Task) V {
	run, at := p.beforeMain(field.Default), siteOf(field.Span, field.Default)
	return func(t *rt.Task) V { return cells.as(run(t, at), at) }
}

// beforeMain returns what calls fn for the store.
func (p *Program) beforeMain(fn *typed.Func) func(t *rt.Task, at rt.Site, args ...value) value {
	compiled, withheld := p.functions[fn], p.rehearses && p.reachesOutside(fn)
	return func(t *rt.Task, at rt.Site, args ...value) value {
		if withheld {
			panic(rt.ErrCutOff)
		}
		return compiled.call(t, 0, at, args...)
	}
}

// reachesOutside reports whether fn may call Go, or deal with the world other than by printing.
func (p *Program) reachesOutside(fn *typed.Func) (outside bool) {
	p.planner.EachReachable(func(n typed.Node) {
		switch n := n.(type) {
		case *typed.GoCall, *typed.GoName, *typed.GoField, *typed.GoStore, *typed.GoNew:
			outside = true
		case *typed.BuiltinCall:
			outside = outside || n.Func.Has(builtin.Acts) && !strings.HasPrefix(n.Func.Name, "print")
		}
	}, fn)
	return outside
}

// ForRehearsal returns the program as [db.Schema.Rehearse] needs it: with the code
// held back that could change anything outside its own copy of the rows.
func ForRehearsal(prog *typed.Program) (*db.Schema, db.Options) {
	p := Compile(prog, Options{rehearses: true})
	return p.schema, p.storeOptions()
}
