// Package frontend turns .wo sources into a checked program, or into the
// diagnostics that say why they are none.
//
// Its phases are packages of their own: project finds the sources, syntax parses
// them, check resolves names and types into the tree of package typed, and own
// applies the ownership rules. Each phase runs whatever the earlier ones found,
// so that one run reports every independent error.
package frontend

import (
	"slices"

	"wo/frontend/check"
	"wo/frontend/diag"
	"wo/frontend/facts"
	"wo/frontend/own"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/traits"
	"wo/frontend/typed"
)

// A Result is what the front end makes of a project.
type Result struct {
	Project     *project.Project
	Program     *typed.Program    // fit for a back end only if there are no errors
	Diagnostics []diag.Diagnostic // in the order to show them
}

// HasErrors reports whether any diagnostic is worse than a warning.
func (r *Result) HasErrors() bool {
	return slices.ContainsFunc(r.Diagnostics, func(d diag.Diagnostic) bool { return !d.Code.IsWarning() })
}

// SafeFixes returns what can be mended at once, and without review, in each of the
// project's own files. Syntax errors go first, as they hide code from the checker.
func (r *Result) SafeFixes() map[*source.File][]diag.Fix {
	diagnostics := r.Diagnostics
	if r.Project.Diags.HasErrors() {
		diagnostics = r.Project.Diags.Sorted()
	}
	fixes := diag.SafeFixes(diagnostics)
	for file := range dependencySources(r.Project) {
		delete(fixes, file)
	}
	return fixes
}

func dependencySources(proj *project.Project) map[*source.File]bool {
	sources := map[*source.File]bool{}
	for _, file := range proj.Files {
		if file.Dependency != "" {
			sources[file.Syntax.Source] = true
		}
	}
	return sources
}

// Load reads and checks the program at path. Mistakes in its sources are
// diagnostics; an error means that there was no program to check.
func Load(path string, opts project.Options) (*Result, error) {
	proj, err := project.Load(path, opts)
	if err != nil {
		return nil, err
	}
	return Check(proj), nil
}

// Check checks a project that is already loaded, and leaves it unchanged.
func Check(proj *project.Project) *Result {
	var diags diag.List
	diags.Merge(&proj.Diags)
	prog := check.Program(proj, &diags)
	if own.Check(prog, &diags); !diags.HasErrors() {
		known := facts.Analyze(prog)
		traits.RefuseWriters(prog, known, &diags)
		traits.Warn(prog, known, &diags)
	}
	// A dependency's warnings are for its authors.
	foreign := dependencySources(proj)
	shown := slices.DeleteFunc(diags.Sorted(), func(d diag.Diagnostic) bool { return d.Code.IsWarning() && foreign[d.Span.File] })
	return &Result{Project: proj, Program: prog, Diagnostics: shown}
}
