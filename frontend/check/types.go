package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// resolveType returns the type that t spells. An unknown name is reported at
// site, or at the name itself if site is zero.
func (c *checker) resolveType(f *file, t *syntax.Type, site source.Span) typed.Type {
	plain := c.resolvePlain(f, t, site)
	if t.Optional {
		return optionalOf(plain)
	}
	return plain
}

func (c *checker) resolvePlain(f *file, t *syntax.Type, site source.Span) typed.Type {
	switch t.Kind {
	case syntax.MultiType:
		return listOf(c.resolveType(f, t.Elem, site))
	case syntax.MapType:
		return c.checkedMap(c.resolveType(f, t.Key, site), c.resolveType(f, t.Elem, site), t.Key.Span())
	case syntax.FuncType:
		var result typed.Type = typed.Void
		if t.Elem != nil {
			result = c.resolveType(f, t.Elem, site)
		}
		return c.functionType(c.resolveTypes(f, t.Args, site), result)
	case syntax.RecordType:
		return c.namelessRecord(f, t.Span(), mapped(t.Fields, func(field *syntax.Field) *typed.Field {
			return &typed.Field{Named: f.named(field.Name, field.Doc, false), Type: c.resolveType(f, field.Type, site)}
		}))
	case syntax.BacklinkType:
		c.diags.Report(diag.TableMisuse, t.Span(), "a `backlink` can only be a field of a table; write `multi %s` here", t.Qualifier.Name)
		return typed.Invalid
	}
	if t.Qualifier.Name != "" {
		return c.resolveQualified(f, t, cmp.Or(site, t.Span()))
	}
	named := c.applyArgs(f, c.resolveName(f, t.Name, site), t, site)
	class, isClass := named.(*typed.Class)
	if isClass {
		named = class.ValueType()
	}
	switch {
	case named == typed.Invalid || t.Kind == syntax.NamedType:
		return named
	case t.Kind == syntax.ActorType:
		return &typed.Actor{Message: named}
	case !isClass:
		c.diags.Report(diag.TableMisuse, cmp.Or(site, t.Span()), "`ref` needs a table, and `%s` is none", t.Name.Name)
		return typed.Invalid
	}
	return &typed.Row{Class: class, Ref: true}
}

func (c *checker) resolveTypes(f *file, types []*syntax.Type, site source.Span) []typed.Type {
	return mapped(types, func(t *syntax.Type) typed.Type { return c.resolveType(f, t, site) })
}

// applyArgs gives named the type arguments that t has, which must be as many as it takes.
func (c *checker) applyArgs(f *file, named typed.Type, t *syntax.Type, site source.Span) typed.Type {
	g := c.genericOf(named)
	switch {
	case named == typed.Invalid:
	case g == nil || f.typeArgs[t.Name.Name] != nil:
		if len(t.Args) == 0 {
			return named
		}
		c.diags.Report(diag.BadGeneric, t.Span(), "`%s` takes no type arguments", t.Name.Name)
	case len(t.Args) != len(g.params):
		c.diags.Report(diag.BadGeneric, t.Span(), "`%s` takes %s, not %d", named, plural(len(g.params), "type argument"), len(t.Args))
	default:
		return c.instanceType(g, c.resolveTypes(f, t.Args, site), t.Span())
	}
	return typed.Invalid
}

// checkedMap is mapOf, for a key that is written at the span at and may be unfit.
func (c *checker) checkedMap(key, value typed.Type, at source.Span) typed.Type {
	if opaque, ok := typed.Plain(key).(*typed.Opaque); ok {
		return c.bad(diag.GoInterop, at, "the Go type `%s` cannot be the key of a map; use text or a number made from it", opaque).T
	}
	if !c.checkComparable(key, at) {
		return typed.Invalid
	}
	return mapOf(key, value)
}

func (c *checker) resolveName(f *file, name syntax.Ident, site source.Span) typed.Type {
	if t := c.lookupType(f, name); t != nil {
		return t
	}
	c.diags.Report(diag.UnknownType, cmp.Or(site, name.Span()), "there is no type `%s`%s", name.Name, c.suggestType(name.Name))
	return typed.Invalid
}

func (c *checker) resolveQualified(f *file, t *syntax.Type, site source.Span) typed.Type {
	module, name := t.Qualifier.Name, t.Name.Name
	if len(t.Args) > 0 {
		return c.bad(diag.BadGeneric, t.Span(), "`%s.%s` takes no type arguments", module, name).T
	}
	if pkg := f.goPackage(module); pkg != nil && t.Kind == syntax.NamedType {
		return c.goTypeNamed(pkg, t.Name)
	}
	f.usesStandard(module)
	switch {
	case module == "json" && name == "Value":
		return typed.JSON
	case module == "net" && name == "Conn":
		return typed.Int
	case slices.Contains(f.broken, module):
	case c.lookupType(f, t.Name) != nil:
		c.diags.Report(diag.UnknownType, site, "type names are never qualified; write `%s`", name)
	default:
		c.diags.Report(diag.UnknownType, site, "there is no type `%s.%s`", module, name)
	}
	return typed.Invalid
}

// optionalOf returns ?t, with one question mark and no zero behind it.
func optionalOf(t typed.Type) typed.Type {
	if t == typed.Invalid {
		return t
	}
	return &typed.Optional{Elem: typed.Plain(t)}
}

func listOf(elem typed.Type) typed.Type {
	if elem == typed.Invalid {
		return elem
	}
	return &typed.List{Elem: elem}
}

func mapOf(key, value typed.Type) typed.Type {
	if key == typed.Invalid || value == typed.Invalid {
		return typed.Invalid
	}
	return &typed.Map{Key: key, Value: value}
}

func isZeroBacked(t typed.Type) bool {
	optional, ok := t.(*typed.Optional)
	return ok && optional.ZeroBacked
}

// withoutZero returns t, but not zero-backed.
func withoutZero(t typed.Type) typed.Type {
	if isZeroBacked(t) {
		return optionalOf(t)
	}
	return t
}

func plainIfZeroBacked(t typed.Type) typed.Type {
	if isZeroBacked(t) {
		return typed.Plain(t)
	}
	return t
}

func isRow(t typed.Type) bool {
	_, ok := t.(*typed.Row)
	return ok
}

func isOpaque(t typed.Type) bool {
	_, ok := t.(*typed.Opaque)
	return ok
}

func isUnion(t typed.Type) bool {
	_, ok := t.(*typed.Union)
	return ok
}

func isBareUnion(t typed.Type) bool {
	union, ok := t.(*typed.Union)
	return ok && union.Bare
}

func isTextual(t typed.Type) bool { return t == typed.Text || t == typed.JSON || t == typed.HTML }

// isScalar reports whether t is a number, or as good as one.
func isScalar(t typed.Type) bool {
	return t == typed.Int || t == typed.Float || t == typed.Bool || isBareUnion(t)
}

// isKey reports whether values of t can be indexed, sorted, grouped and joined on.
// For a type parameter, each instance decides.
func isKey(t typed.Type) bool {
	t = typed.Plain(t)
	return isScalar(t) || isRow(t) || t == typed.Text || t == typed.Invalid || isTypeParam(t)
}

func sameOrInvalid(a, b typed.Type) bool {
	return a == typed.Invalid || b == typed.Invalid || typed.Identical(a, b)
}

// classOf returns the class whose methods a value of t has, or nil.
func classOf(t typed.Type) *typed.Class {
	switch t := t.(type) {
	case *typed.Class:
		return t
	case *typed.Row:
		if t.Class.Table != nil {
			return t.Class
		}
	}
	return nil
}

// typeKey returns a text that is equal exactly for identical types.
func typeKey(t typed.Type) string {
	switch t := t.(type) {
	case typed.Basic:
		return t.String()
	case *typed.Optional:
		return "?" + typeKey(t.Elem)
	case *typed.List:
		return "multi " + typeKey(t.Elem)
	case *typed.Map:
		return "map " + typeKey(t.Key) + " " + typeKey(t.Value)
	case *typed.Actor:
		return "actor " + typeKey(t.Message)
	case *typed.Row:
		return fmt.Sprintf("ref %p", t.Class)
	case *typed.Class:
		if t.Shape == nil && t.TypeArgs != nil {
			return instanceKey(t, mapped(t.TypeArgs, typeKey))
		}
		return fmt.Sprintf("%p", t.Canonical())
	case *typed.Union:
		if t.TypeArgs != nil {
			return instanceKey(t, mapped(t.TypeArgs, typeKey))
		}
	case *typed.Interface:
		if t.Function {
			return functionKey(mapped(typesOf(t.Methods[0].Params), typeKey), typeKey(t.Methods[0].Result))
		}
	case *typed.Opaque:
		return fmt.Sprintf("%p", t.Go)
	}
	return fmt.Sprintf("%p", t)
}

// instanceKey goes by the place of the declaration, which instances share with their template.
func instanceKey(decl typed.Decl, args []string) string {
	at := decl.Declared().Span
	return fmt.Sprintf("%p:%d<%s>", at.File, at.Start, strings.Join(args, ","))
}

func functionKey(params []string, result string) string {
	return "fn(" + strings.Join(params, ",") + ")" + result
}
