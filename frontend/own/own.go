// Package own applies the two ownership rules to a checked program:
//
//   - a variable given to a take parameter, a spawn or a message is not used again;
//   - a variable that is a mut argument is no other argument of that call.
//
// Both concern only variables that refer to an object or a container. Each
// function is walked once in evaluation order, loops included (see moves.go).
package own

import (
	"wo/frontend/diag"
	"wo/frontend/typed"
)

// Check reports ownership errors. The program may have errors of earlier phases.
func Check(prog *typed.Program, diags *diag.List) {
	w := &walker{diags: diags, locals: map[*typed.Var]*local{}, copies: map[*typed.Var]*typed.Local{}}
	w.visit = w.walk
	for _, fn := range prog.Funcs {
		w.function(fn)
	}
	for _, file := range prog.Files {
		for _, decl := range file.Generics {
			switch decl := decl.(type) {
			case *typed.Func:
				w.function(decl)
			case *typed.Class:
				for _, method := range decl.Methods {
					w.function(method)
				}
			}
		}
	}
}
