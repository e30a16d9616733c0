package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

// entryPoint declares Go's main, which hands the program to the runtime.
func (l *lowerer) entryPoint() []ir.Decl {
	entry, args := l.prog.Main, variable("args", l.goType(&typed.List{Elem: typed.Text}))
	items := []ir.Item{{Field: "Main", Value: l.entered(goInt64, func(f *function) {
		run := f.invoke(entry, []ir.Expr{args}[:len(entry.Params)])
		if entry.Result == typed.Void {
			f.emit(do(run), returns(integer(0)))
		} else {
			f.emit(returns(run))
		}
	}, args)}, {Field: "Calls", Value: ir.CallTable}}
	if l.planner.NeedsStore() {
		items = append(items, ir.Item{Field: "Open", Value: l.opener()}, ir.Item{Field: "End", Value: l.siteIn(entry.Name, entry.Body.At)})
	}
	start := do(call(rt("Main"), composite(rt("Program"), items...)))
	return []ir.Decl{&ir.Func{Name: "main", Closure: &ir.Closure{Body: []ir.Stmt{start}}}}
}

func (l *lowerer) opener() ir.Expr {
	options := []ir.Item{{Field: "Name", Value: text(l.prog.Name)}}
	flag := func(name string, set bool) {
		if set {
			options = append(options, ir.Item{Field: name, Value: goTrue})
		}
	}
	flag("HasManifest", l.prog.HasManifest)
	flag("OnlyDependencies", l.planner.Schema.OnlyDependencies)
	flag("Concurrent", l.facts.Concurrent)
	options = append(options, l.startOptions()...)
	return &ir.Closure{
		Results: []ir.Type{rt("Store"), global("error")},
		Body:    []ir.Stmt{returns(method(schemaVar, "Open", composite(db("Options"), options...)))},
	}
}
