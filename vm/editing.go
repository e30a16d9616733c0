package vm

import (
	"slices"

	"wo/frontend/typed"
	"wo/rt/db"
)

// ForEditing returns the program as a tool needs it that writes rows under its checks, and has
// no Go packages linked in. So it also names the tables whose checks cannot be run.
func ForEditing(prog *typed.Program) (_ *db.Schema, _ db.Options, uncheckable []string) {
	p := Compile(prog, Options{rehearses: prog.UsesGo()})
	needsGo := func(check *typed.Check) bool { return p.rehearses && p.reachesOutside(check.Cond) }
	for _, table := range p.planner.Schema.Tables {
		if table.Durable && slices.ContainsFunc(table.Columns, func(f *typed.Field) bool { return slices.ContainsFunc(f.Checks, needsGo) }) {
			uncheckable = append(uncheckable, table.Name)
		}
	}
	return p.schema, p.storeOptions(), uncheckable
}
