package emit

import (
	"strings"

	"wo/frontend/typed"
)

// This file finds words for what the source does not name: instances of generics,
// function types and closures.

// longestSpelling cuts short the words for types, whose size can double with each level of nesting.
const longestSpelling = 60

type speller struct{ strings.Builder }

// ofTypes tells the instances of a generic apart, as in OfIntAndText.
func ofTypes(args []typed.Type) string {
	var s speller
	s.list("Of", args)
	return s.String()
}

// functionTypeName is FuncOfIntToText for fn(Int) -> Text.
func functionTypeName(t *typed.Interface) string {
	var s speller
	s.one(t)
	return s.String()
}

func (s *speller) list(lead string, types []typed.Type) {
	for _, t := range types {
		if s.Len() < longestSpelling {
			s.WriteString(lead)
			s.one(t)
			lead = "And"
		}
	}
}

func (s *speller) one(t typed.Type) {
	switch t := t.(type) {
	case *typed.Optional:
		s.list("Optional", typed.Parts(t))
	case *typed.List:
		s.list("", typed.Parts(t))
		s.WriteString("List")
	case *typed.Map:
		s.list("MapOf", typed.Parts(t))
	case *typed.Actor:
		s.WriteString("Actor")
	case *typed.Row:
		s.one(t.Class)
	case *typed.Class:
		if t.Name == "" {
			s.WriteString("Record")
		}
		s.WriteString(Pascal(t.Name))
		s.list("Of", t.TypeArgs)
	case *typed.Union:
		s.WriteString(Pascal(t.Name))
		s.list("Of", t.TypeArgs)
	case *typed.Interface:
		if s.WriteString(Pascal(t.Name)); t.Function {
			s.function(t.Methods[0])
		}
	default:
		s.WriteString(Pascal(t.String()))
	}
}

func (s *speller) function(sig *typed.Signature) {
	params := make([]typed.Type, len(sig.Params))
	for i, param := range sig.Params {
		params[i] = param.Type
	}
	s.WriteString("Func")
	if s.list("Of", params); sig.Result != typed.Void {
		s.list("To", []typed.Type{sig.Result})
	}
}

// closureName names a closure after the function that it stands for, the variable
// that it starts, or else the function that holds it.
func closureName(class *typed.Class) string {
	method := class.Methods[0]
	if method.Kind == typed.Literal {
		return Camel(holderOf(class, method.Within)) + "Func"
	}
	name := "wrapped"
	typed.Inspect(method.Body, func(n typed.Node) bool {
		if call, ok := n.(*typed.Call); ok && call.Func.Kind != typed.Default {
			name = call.Func.Name + ofTypes(call.Func.TypeArgs)
		}
		return true
	})
	return Camel(name) + "Func"
}

func holderOf(closure *typed.Class, within *typed.Func) string {
	name := within.Name + ofTypes(within.TypeArgs)
	typed.Inspect(within.Body, func(n typed.Node) bool {
		if let, ok := n.(*typed.Let); ok && let.Var.Name != "" {
			if value, ok := let.Value.(*typed.Convert); ok && value.X.Type() == closure {
				name = let.Var.Name
			}
		}
		return true
	})
	return name
}
