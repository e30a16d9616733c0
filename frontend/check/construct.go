package check

import (
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (b *body) list(e *syntax.ListLit, d dest) typed.Expr {
	if len(e.Elems) == 0 {
		return b.emptyList(e, d)
	}
	out := &typed.NewList{Elems: make([]typed.Expr, 0, len(e.Elems))}
	var elem typed.Type
	if list, ok := typed.Plain(d.typ).(*typed.List); ok {
		elem = list.Elem
	} else if d.typ == typed.Invalid {
		elem = typed.Invalid
	} else {
		out.Elems = append(out.Elems, unwrap(b.value(e.Elems[0], dest{}), source.Span{}))
		elem = out.Elems[0].Type()
	}
	for _, item := range e.Elems[len(out.Elems):] {
		out.Elems = append(out.Elems, b.convertTo(item, into(elem)))
	}
	if elem == typed.Invalid {
		return invalid(e.Span(), out.Elems...)
	}
	out.Info = info(e, listOf(elem))
	return out
}

func (b *body) emptyList(e syntax.Expr, d dest) typed.Expr {
	if t, ok := containerType[*typed.List](b, e, d, "list", "let xs: multi Int = []"); ok {
		return &typed.NewList{Info: info(e, t)}
	}
	return invalid(e.Span())
}

func (b *body) emptyMap(e syntax.Expr, d dest) typed.Expr {
	if t, ok := containerType[*typed.Map](b, e, d, "map", "let m: map<Text, Int> = {}"); ok {
		return &typed.NewMap{Info: info(e, t)}
	}
	return invalid(e.Span())
}

// containerType returns the type of an empty container: that of its
// destination or, without one, of the function's result.
func containerType[T typed.Type](b *body, e syntax.Expr, d dest, kind, example string) (T, bool) {
	from := d.typ
	if from == nil {
		from = b.fn.Result
	}
	t, ok := typed.Plain(from).(T)
	switch {
	case ok || from == typed.Invalid:
	case d.typ != nil:
		b.diags.Report(d.mismatchCode(), e.Span(), "expected `%s`, found an empty %s", d.typ, kind)
	default:
		b.diags.Report(diag.Meaningless, e.Span(), "nothing says what this empty %s holds; annotate it, as in `%s`", kind, example)
	}
	return t, ok
}

// hasNoType reports whether e takes its type wholly from its destination.
func (b *body) hasNoType(e syntax.Expr) bool {
	switch e := unparen(e).(type) {
	case *syntax.NilLit, *syntax.MapLit:
		return true
	case *syntax.Call:
		name, ok := e.Callee.(*syntax.Ident)
		return ok && (name.Name == "multi_new" || name.Name == "map_new") && len(e.Args) == 0 && b.funcsByName[name.Name] == nil
	default:
		return isEmptyList(e)
	}
}

func (b *body) ctor(e *syntax.Ctor) typed.Expr {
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
	switch e.Kind {
	case syntax.Insert:
		return b.insert(e, class)
	case syntax.Spawn:
		return b.spawn(e, b.object(e, class))
	}
	return b.object(e, class)
}

func (b *body) badCtor(e *syntax.Ctor) typed.Expr { return b.badInits(e, e.Inits) }

// badInits stands for e, whose error leaves its fields without a class.
func (b *body) badInits(e syntax.Node, inits []syntax.Init) typed.Expr {
	out := invalid(e.Span())
	b.lenient++
	for _, init := range inits {
		out.Parts = append(out.Parts, b.value(init.Value, into(typed.Invalid)))
	}
	b.lenient--
	return out
}

// ctorClass returns the class that e names, or nil after an error.
func (b *body) ctorClass(e *syntax.Ctor) *typed.Class {
	name, qualifier := e.Name.Name, e.Qualifier.Name
	t := b.lookupType(b.file, e.Name)
	class, isClass := t.(*typed.Class)
	switch {
	case t == typed.Invalid || slices.Contains(b.file.broken, qualifier):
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
	b.lenient++
	for _, init := range b.givenFields(written, class) {
		given[init.field.Index] = true
		inits = append(inits, typed.Init{Field: init.field, Value: b.convertTo(init.Value, into(init.field.Type))})
	}
	b.lenient--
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
