package lsp

import (
	"fmt"
	"strings"

	"wo/frontend/typed"
)

// validText makes text from a source, which may hold any bytes, fit for JSON.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// fenced returns code as Markdown, in a fence that nothing inside can close.
func fenced(code string) string {
	fence := strings.Repeat("`", max(3, strings.Count(code, "`")+1))
	return fence + "wo\n" + validText(code) + "\n" + fence + "\n"
}

func docOf(decl typed.Decl) string {
	return validText(strings.ReplaceAll(strings.TrimPrefix(decl.Declared().Doc, " "), "\n ", "\n"))
}

func joinEach[T any](list []T, separator string, show func(T) string) string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = show(item)
	}
	return strings.Join(texts, separator)
}

// describe returns the head of a declaration, as source would have it.
func (x *index) describe(decl typed.Decl) string {
	name := decl.Declared().Name
	if args := typeArgsOf(decl); len(args) > 0 {
		name += "<" + joinEach(args, ", ", x.describeTypeArg) + ">"
	}
	switch decl := decl.(type) {
	case *typed.Const:
		if builtIn, ok := decl.Value.(*typed.IntLit); ok && decl.File == nil {
			return fmt.Sprintf("const %s = %d", name, builtIn.Value)
		}
		return "const " + name + " = " + decl.Value.Where().Span.Text()
	case *typed.Func:
		if decl.Class != nil {
			name = decl.Class.Name + "." + name
		}
		return signature(name, joinEach(decl.Params, ", ", describeVar), decl.Result)
	case *typed.Signature:
		return signature(decl.Interface.Name+"."+name, joinEach(decl.Params, ", ", describeVar), decl.Result)
	case *typed.Field:
		return describeField(decl)
	case *typed.Backlink:
		if decl.Source != nil {
			return name + ": backlink " + decl.Source.Name + "." + decl.Column.Name
		}
	case *typed.Variant:
		if len(decl.Fields) > 0 {
			return name + "(" + joinEach(decl.Fields, ", ", describeField) + ")"
		}
	case *typed.Union:
		return "type " + name
	case *typed.Interface:
		if decl.Parameter {
			return "<" + x.describeTypeArg(decl) + ">"
		}
		return "interface " + name
	case *typed.Class:
		if decl.Shape != nil {
			return "typedef " + name + " ="
		} else if decl.Table != nil {
			return "@table class " + name
		}
		return "class " + name
	}
	return name
}

func (x *index) describeTypeArg(t typed.Type) string {
	if bound := x.Bounds[t]; bound != nil {
		return t.String() + ": " + bound.Name
	}
	return t.String()
}

// outline is describe with what a type holds, and with the union of a variant.
func (x *index) outline(decl typed.Decl) string {
	switch decl := decl.(type) {
	case *typed.Variant:
		return "type " + decl.Union.Name + " = … | " + x.describe(decl)
	case *typed.Union:
		return x.describe(decl) + " = " + joinEach(x.membersOf(decl), " | ", x.describe)
	case *typed.Class, *typed.Interface:
		if asTypeParam(decl.(typed.Type)) != nil {
			break
		}
		return x.describe(decl) + " {\n" + joinEach(x.membersOf(decl), "", func(member typed.Decl) string {
			return "  " + strings.Replace(x.describe(member), "fn "+decl.Declared().Name+".", "fn ", 1) + "\n"
		}) + "}"
	}
	return x.describe(decl)
}

func describeField(f *typed.Field) string { return f.Name + ": " + f.Type.String() }

func describeVar(v *typed.Var) string {
	text := [...]string{typed.Mut: "mut ", typed.Take: "take "}[v.Mode] + v.Name + ": " + v.Type.String()
	if v.Default != nil && v.Default.Body != nil {
		text += " = " + v.Default.Body.Span.Text()
	}
	return text
}

// describeCall gives a builtin the types that it has in one call, since many are generic.
func describeCall(call *typed.BuiltinCall) string {
	return signature(call.Func.String(), joinEach(call.Args, ", ", func(arg typed.Expr) string { return arg.Type().String() }), call.Type())
}

func signature(name, params string, result typed.Type) string {
	text := "fn " + name + "(" + params + ")"
	if result != typed.Void {
		text += " -> " + result.String()
	}
	return text
}
