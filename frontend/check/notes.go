package check

import (
	"maps"
	"slices"

	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// Probe is a name that an editor can call at its cursor, as a function or a
// method, to learn what could be written there.
const Probe = "__probe__"

// Notes are what an editor needs to know beyond the checked tree, which has no
// place for written types and loses the names in faulty code.
type Notes struct {
	Program *typed.Program
	Uses    []Use                           // in no order, and with repeats
	Bounds  map[typed.Type]*typed.Interface // of the type parameters that have one

	// At the call of Probe, if there is one.
	Probed     bool
	Within     *typed.Func
	Scope      []*typed.Var // the innermost of each name
	TypeParams []string
	Receiver   typed.Type // nil unless it is called as a method
}

// A Use is a name in the source and the one thing that it means. The name that
// declares a variable counts as a use.
type Use struct {
	Span    source.Span
	Decl    typed.Decl
	Var     *typed.Var
	Builtin *typed.BuiltinCall
}

// Annotate checks a project, with errors or without, for its notes.
func Annotate(proj *project.Project) *Notes {
	notes := &Notes{}
	notes.Program = run(proj, &diag.List{}, notes)
	return notes
}

// The methods below do nothing without Notes, as when compiling.

func (n *Notes) decl(name syntax.Ident, decl typed.Decl) {
	if n != nil {
		n.Uses = append(n.Uses, Use{Span: name.Span(), Decl: decl})
	}
}

func (n *Notes) variable(at source.Span, v *typed.Var) {
	if n != nil && at.File != nil && at.Text() == v.Name {
		n.Uses = append(n.Uses, Use{Span: at, Var: v})
	}
}

// called notes what only the checked call tells, and returns it.
func (n *Notes) called(e *syntax.Call, x typed.Expr) typed.Expr {
	if call, ok := x.(*typed.BuiltinCall); n != nil && ok {
		name := e.Callee.Span()
		if member, ok := e.Callee.(*syntax.Selector); ok {
			name = member.Name.Span()
		}
		n.Uses = append(n.Uses, Use{Span: name, Builtin: call})
	}
	return x
}

func (n *Notes) probe(b *body, name syntax.Ident, receiver typed.Type) {
	if n == nil || name.Name != Probe {
		return
	}
	n.Probed, n.Within, n.Receiver, n.Scope = true, b.home, receiver, nil
	n.TypeParams = slices.Sorted(maps.Keys(b.file.typeArgs))
	for _, v := range b.inScope {
		if v.Name != "" && b.lookupVar(v.Name) == v {
			n.Scope = append(n.Scope, v.Var)
		}
	}
}
