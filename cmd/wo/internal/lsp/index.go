package lsp

import (
	"slices"

	"wo/frontend/check"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// An index is a checked program as its author sees it: with generics and not
// their instances, and with nothing that the checker made up.
type index struct {
	*check.Notes
	templates      map[source.Span]typed.Decl
	genericMethods map[*typed.Class][]typed.Decl
}

func newIndex(proj *project.Project) *index {
	x := &index{check.Annotate(proj), map[source.Span]typed.Decl{}, map[*typed.Class][]typed.Decl{}}
	for _, file := range x.Program.Files {
		for _, decl := range file.Generics {
			if x.templates[decl.Declared().Span] = decl; isMethod(decl) {
				class := decl.(*typed.Func).Class
				x.genericMethods[class] = append(x.genericMethods[class], decl)
			}
		}
	}
	return x
}

func isMethod(decl typed.Decl) bool {
	fn, ok := decl.(*typed.Func)
	return ok && fn.Class != nil
}

// declared returns the named declarations at the top level of file.
func (x *index) declared(file *typed.File) []typed.Decl {
	return slices.Concat(x.written(file.Decls), slices.DeleteFunc(slices.Clone(file.Generics), isMethod))
}

// written leaves out of decls the instances, and what the checker made up.
func (x *index) written(decls []typed.Decl) []typed.Decl {
	return slices.DeleteFunc(slices.Clone(decls), func(decl typed.Decl) bool {
		if template := x.templates[decl.Declared().Span]; template != nil && template != decl {
			return true
		}
		switch decl := decl.(type) {
		case *typed.Func:
			return decl.Kind != typed.Declared
		case *typed.Class:
			return decl.Closure || decl.Name == ""
		}
		return false
	})
}

func (x *index) membersOf(decl typed.Decl) []typed.Decl {
	switch decl := decl.(type) {
	case *typed.Class:
		// An instance has only the methods that the program uses.
		template, _ := x.templates[decl.Span].(*typed.Class)
		if template == nil {
			template = decl
		}
		methods := slices.Concat(x.written(asDecls(template.Methods)), x.genericMethods[template])
		return slices.Concat(asDecls(decl.Fields), asDecls(decl.Backlinks), methods, asDecls(template.Consts))
	case *typed.Union:
		return asDecls(decl.Variants)
	case *typed.Variant:
		return asDecls(decl.Fields)
	case *typed.Interface:
		if bound := x.Bounds[decl]; bound != nil {
			return asDecls(bound.Methods)
		} else if !decl.Function {
			return asDecls(decl.Methods)
		}
	}
	return nil
}

func asDecls[T typed.Decl](list []T) []typed.Decl {
	decls := make([]typed.Decl, len(list))
	for i, decl := range list {
		decls[i] = decl
	}
	return decls
}

// noteDeclarations makes a use of each name that decls declare.
func (x *index) noteDeclarations(decls []typed.Decl) {
	for _, decl := range decls {
		x.Uses = append(x.Uses, check.Use{Span: decl.Declared().Span, Decl: decl})
		for _, arg := range typeArgsOf(decl) {
			if param := asTypeParam(arg); param != nil {
				x.Uses = append(x.Uses, check.Use{Span: param.Span, Decl: param})
			}
		}
		x.noteDeclarations(x.membersOf(decl))
	}
}

func typeArgsOf(decl typed.Decl) []typed.Type {
	switch decl := decl.(type) {
	case *typed.Func:
		return decl.TypeArgs
	case *typed.Class:
		return decl.TypeArgs
	case *typed.Union:
		return decl.TypeArgs
	}
	return nil
}

// asTypeParam returns nil unless t is a type parameter.
func asTypeParam(t typed.Type) *typed.Interface {
	if param, ok := t.(*typed.Interface); ok && param.Parameter {
		return param
	}
	return nil
}
