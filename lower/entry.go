package lower

import (
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	"wo/lower/schema"
	. "wo/lower/shorthand"
)

// entryPoint declares Go's main, which hands the program to the runtime.
func entryPoint(u *emit.Unit) []ir.Decl {
	entry, args := u.Prog.Main, Variable("args", u.GoType(&typed.List{Elem: typed.Text}))
	items := []ir.Item{{Field: "Main", Value: u.Entered(GoInt64, func(f *emit.Func) {
		run := f.Invoke(entry, []ir.Expr{args}[:len(entry.Params)])
		if entry.Result == typed.Void {
			f.Emit(Do(run), Returns(Integer(0)))
		} else {
			f.Emit(Returns(run))
		}
	}, args)}, {Field: "Calls", Value: ir.CallTable}}
	if u.Planner.NeedsStore() {
		items = append(items, ir.Item{Field: "Open", Value: schema.Opener(u)}, ir.Item{Field: "End", Value: u.SiteIn(entry.Name, entry.Body.At)})
	}
	if u.Planner.IsService() {
		items = append(items, ir.Item{Field: "Ops", Value: Runtime("rt/ops")("Serve")})
	}
	start := Do(Call(RT("Main"), Composite(RT("Program"), items...)))
	return []ir.Decl{&ir.Func{Name: "main", Closure: &ir.Closure{Body: []ir.Stmt{start}}}}
}
