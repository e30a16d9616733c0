// Package own applies the ownership rules to a checked program: it infers which
// classes are shared, reports bad moves and conflicting accesses, and asks for a
// run-time test where a conflict cannot be decided.
//
// Each function is walked once in evaluation order, loops included (see
// moves.go). If that finds classes that must be shared, all are walked once
// more. A third walk could find no others, because sharing a class only ever
// turns borrowers and aliases into owners, from which nothing is inferred.
package own

import (
	"wo/frontend/diag"
	"wo/frontend/typed"
)

// Check sets Class.Shared and the Guards of calls and assignments, and reports
// ownership errors. The program may have errors of earlier phases.
func Check(prog *typed.Program, diags *diag.List) {
	reasons := shareCycles(prog.Classes)
	writers := writingMethods(prog.Funcs)
	result := walkAll(prog, writers)
	if len(result.escapes) > 0 {
		for _, escape := range result.escapes {
			reasons.share(escape.class, escape.reason)
		}
		result = walkAll(prog, writers)
	}
	diags.Merge(&result.diags)
	checkIsolation(prog, reasons, result.crossings, diags)
}

// findings is what a walk over all functions learns.
type findings struct {
	diags     diag.List
	escapes   []escape     // in source order
	crossings []typed.Expr // every spawn, and every call of an actor
}

func walkAll(prog *typed.Program, writers map[*typed.Func]bool) *findings {
	w := &walker{findings: new(findings), writers: writers, locals: map[*typed.Var]*local{}}
	w.visit = w.walk
	for _, fn := range prog.Funcs {
		if fn.Body != nil && fn.Kind != typed.Adapter {
			w.function(fn)
		}
	}
	return w.findings
}
