package vm

import (
	"wo/frontend/typed"
	"wo/rt/db"
)

// ForEditing returns the program as a tool needs it that writes rows under its checks and
// defaults. The tool has no Go packages linked in, so defaults that could need one are held back.
func ForEditing(prog *typed.Program) (*db.Schema, db.Options) {
	p := Compile(prog, Options{rehearses: prog.UsesGo()})
	return p.schema, p.storeOptions()
}
