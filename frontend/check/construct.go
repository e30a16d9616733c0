package check

import (
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// variant builds a value of the variant called name, of which there is at least
// one. Call is e if that has parentheses, or else nil.
func (b *body) variant(e syntax.Expr, name syntax.Ident, call *syntax.Call, d dest) typed.Expr {
	variant := b.chooseVariant(name, d.typ)
	if call == nil {
		if variant != nil && len(variant.Fields) > 0 && outlineOf(d) != nil {
			return b.namedFunction(e, nil, d)
		}
		call = &syntax.Call{At: syntax.At{Extent: e.Span()}}
	}
	if variant == nil || !b.checkPayloadCount(e, variant, len(call.Args)) {
		return b.badCall(call)
	}
	args, ok := b.matchArguments(call, variant.Name, asParams(variant.Fields), typed.Void)
	if !ok {
		return b.badCall(call)
	}
	if g := b.generics[variant.Union]; g != nil {
		fields := g.template.(*typed.Union).Variants[variant.Index].Fields
		union, ok := b.inferredType(name, g, typings(args, asParams(fields)), d).(*typed.Union)
		if !ok {
			return invalid(e.Span())
		}
		variant = union.Variants[variant.Index]
	}
	return b.pass(args, asParams(variant.Fields), nil, name.Span(), func(values []typed.Expr) typed.Expr {
		return &typed.NewVariant{Info: infoAt(e, name.Span(), variant.Union), Variant: variant, Args: values}
	})
}

func (c *checker) checkPayloadCount(e syntax.Expr, variant *typed.Variant, count int) bool {
	if count != len(variant.Fields) {
		c.diags.Report(diag.PayloadCount, e.Span(), "`%s` has %s, not %d", variant.Name, plural(len(variant.Fields), "field"), count)
	}
	return count == len(variant.Fields)
}

func (b *body) ctor(e *syntax.Ctor, d dest) typed.Expr {
	if pkg := b.file.goPackage(e.Qualifier.Name); pkg != nil {
		return b.goCtor(e, pkg)
	}
	class := b.ctorClass(e)
	if class != nil && class.Table != nil && e.Kind != syntax.Insert {
		b.diags.Report(diag.TableMisuse, e.Span(), "`%s` is a table, and has no rows outside it; write `insert %[1]s { … }`", class)
		class = nil
	}
	if class == nil {
		return b.badCtor(e)
	}
	if g := b.generics[class]; g != nil {
		if e, class = b.inferFields(e, g, d); class == nil {
			return invalid(e.Span())
		}
	}
	switch e.Kind {
	case syntax.Insert:
		return b.insert(e, class)
	case syntax.Spawn:
		return b.spawn(e, b.object(e, class))
	}
	return b.object(e, class)
}

// inferFields returns e with its values checked, and the instance of g that they
// and d call for. That is nil after an error.
func (b *body) inferFields(e *syntax.Ctor, g *generic, d dest) (*syntax.Ctor, *typed.Class) {
	template, inferred := g.template.(*typed.Class), *e
	inferred.Inits = slices.Clone(e.Inits)
	var values []typing
	for i, init := range inferred.Inits {
		if field := b.fields[memberName{template, init.Name.Name}]; field != nil {
			values = append(values, typing{&inferred.Inits[i].Value, field.Type})
		}
	}
	result := typed.Type(template)
	if receive := b.receiveOf(template); e.Kind == syntax.Spawn && receive != nil {
		result = &typed.Actor{Message: receive.Params[0].Type}
	}
	class, _ := b.instanceType(g, b.infer(e.Name, g.params, values, result, d), e.Name.Span()).(*typed.Class)
	return &inferred, class
}

func (b *body) badCtor(e *syntax.Ctor) typed.Expr { return b.badInits(e, e.Inits) }

// badInits stands for e, whose error leaves its fields without a class.
func (b *body) badInits(e syntax.Node, inits []syntax.Init) typed.Expr {
	out := invalid(e.Span())
	for _, init := range inits {
		out.Parts = append(out.Parts, b.value(init.Value, into(typed.Invalid)))
	}
	return out
}

// ctorClass returns the class that e names, or nil after an error.
func (b *body) ctorClass(e *syntax.Ctor) *typed.Class {
	name, qualifier := e.Name.Name, e.Qualifier.Name
	t := b.lookupType(b.file, e.Name)
	class, isClass := t.(*typed.Class)
	switch {
	case t == typed.Invalid || slices.Contains(b.file.broken, qualifier):
	case b.file.typeArgs[name] != nil:
		b.diags.Report(diag.UnknownClass, e.Name.Span(), "`%s` is a type parameter, so it has no constructor; take a function that makes one", name)
	case isClass && qualifier != "":
		b.diags.Report(diag.UnknownClass, e.Qualifier.Span(), "type names are never qualified; write `%s { … }`", name)
	case isClass:
		if e.Kind == syntax.Construct && !b.file.reaches(&class.Named) && len(b.file.broken) == 0 {
			b.reportNotUsed(e.Name, &class.Named)
		}
		return class
	case b.variants[name] != nil:
		b.diags.Report(diag.UnknownClass, e.Name.Span(), "`%s` is a variant; build it like a call, `%[1]s(…)`", name)
	case t != nil:
		b.diags.Report(diag.UnknownClass, e.Name.Span(), "`%s` is not a class or a record, so it has no constructor", name)
	default:
		b.diags.Report(diag.UnknownClass, e.Name.Span(), "there is no class `%s`%s", name, b.suggestType(name))
	}
	return nil
}

func (b *body) object(e *syntax.Ctor, class *typed.Class) *typed.New {
	return &typed.New{Info: infoAt(e, e.Name.Span(), class), Class: class, Inits: b.inits(e, e.Name.Span(), e.Inits, class)}
}

// A givenField is a field that a literal names, with the value written for it.
type givenField struct {
	syntax.Init
	field *typed.Field
}

// givenFields matches inits with the fields of class, and reports those that match none.
func (b *body) givenFields(inits []syntax.Init, class *typed.Class) (given []givenField) {
	seen := make([]bool, len(class.Fields))
	for _, init := range inits {
		name, at := init.Name.Name, init.Name.Span()
		switch field := b.fields[memberName{class, name}]; {
		case field != nil && !seen[field.Index]:
			b.notes.decl(init.Name, field)
			seen[field.Index], given = true, append(given, givenField{init, field})
			continue
		case field != nil:
			b.diags.Report(diag.Meaningless, at, "the field `%s` is given twice", name)
		case b.links[memberName{class, name}] != nil:
			b.diags.Report(diag.Meaningless, at, "`%s` is a backlink, which is never given; it lists the rows that refer here", name)
		default:
			b.diags.Report(diag.Meaningless, at, "`%s` has no field `%s`%s", class, name, b.suggest(name, membersOf(b.fields, class)))
		}
		b.value(init.Value, into(typed.Invalid))
	}
	return given
}

// inits gives every field of class a value: first those that the literal e has
// written, then the rest. A default traps at the span at.
func (b *body) inits(e syntax.Node, at source.Span, written []syntax.Init, class *typed.Class) []typed.Init {
	inits := make([]typed.Init, 0, len(class.Fields))
	given := make([]bool, len(class.Fields))
	for _, init := range b.givenFields(written, class) {
		given[init.field.Index] = true
		inits = append(inits, typed.Init{Field: init.field, Value: b.convertTo(init.Value, into(init.field.Type))})
	}
	var missing []string
	for _, field := range class.Fields {
		var value typed.Expr
		switch {
		case given[field.Index]:
			continue
		case field.Default != nil:
			value = &typed.Call{Info: infoAt(e, at, field.Type), Func: field.Default}
		case typed.IsOptional(field.Type):
			value = zero(field.Type, at)
		default:
			if value = invalid(e.Span()); field.Type != typed.Invalid {
				missing = append(missing, field.Name)
			}
		}
		inits = append(inits, typed.Init{Field: field, Value: value})
	}
	if len(missing) > 0 {
		b.diags.Report(diag.MissingField, e.Span(), "this `%s` lacks %s; give a value here, or a default in the declaration", class, quoteAll(missing))
	}
	return inits
}

func quoteAll(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
