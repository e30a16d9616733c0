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
		key, value := c.resolveType(f, t.Key, site), c.resolveType(f, t.Elem, site)
		if key == typed.Invalid || value == typed.Invalid {
			return typed.Invalid
		}
		if opaque, ok := typed.Plain(key).(*typed.Opaque); ok {
			c.diags.Report(diag.GoInterop, t.Key.Span(), "the Go type `%s` cannot be the key of a map; use text or a number made from it", opaque)
			return typed.Invalid
		}
		return &typed.Map{Key: key, Value: value}
	case syntax.BacklinkType:
		c.diags.Report(diag.TableMisuse, t.Span(), "a `backlink` can only be a field of a table; write `multi %s` here", t.Qualifier.Name)
		return typed.Invalid
	}
	if t.Qualifier.Name != "" {
		return c.resolveQualified(f, t, cmp.Or(site, t.Span()))
	}
	named := c.resolveName(f, t.Name, site)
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

func (c *checker) resolveName(f *file, name syntax.Ident, site source.Span) typed.Type {
	if t := c.lookupType(f, name); t != nil {
		return t
	}
	c.diags.Report(diag.UnknownType, cmp.Or(site, name.Span()), "there is no type `%s`%s", name.Name, c.suggestType(name.Name))
	return typed.Invalid
}

func (c *checker) resolveQualified(f *file, t *syntax.Type, site source.Span) typed.Type {
	module, name := t.Qualifier.Name, t.Name.Name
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

func isTextual(t typed.Type) bool { return t == typed.Text || t == typed.JSON }

// isScalar reports whether t is a number, or as good as one.
func isScalar(t typed.Type) bool {
	return t == typed.Int || t == typed.Float || t == typed.Bool || isBareUnion(t)
}

// isKey reports whether values of t can be indexed, sorted, grouped and joined on.
func isKey(t typed.Type) bool {
	t = typed.Plain(t)
	return isScalar(t) || isRow(t) || t == typed.Text || t == typed.Invalid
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
		return fmt.Sprintf("%p", t.Canonical())
	case *typed.Opaque:
		return fmt.Sprintf("%p", t.Go)
	}
	return fmt.Sprintf("%p", t)
}

func shapeKey(record *typed.Class) string {
	var key strings.Builder
	for _, f := range record.Fields {
		key.WriteString(f.Name + ":" + typeKey(f.Type) + ",")
	}
	return key.String()
}

// groupShapes finds which records are one type. Records can hold each other in
// cycles, so it starts from all being alike and splits them until nothing more
// tells two apart.
func (c *checker) groupShapes() {
	records := slices.DeleteFunc(slices.Clone(c.prog.Classes), func(class *typed.Class) bool { return class.Shape == nil })
	for _, record := range records {
		record.Shape = records[0]
	}
	keys := make([]string, len(records))
	for groups := 1; ; groups = len(c.shapes) {
		for i, record := range records {
			keys[i] = shapeKey(record)
		}
		c.shapes = map[string]*typed.Class{}
		for i, record := range records {
			c.assignShape(record, keys[i])
		}
		if len(c.shapes) == groups {
			return
		}
	}
}

func (c *checker) assignShape(record *typed.Class, key string) {
	if c.shapes[key] == nil {
		c.shapes[key] = record
	}
	record.Shape = c.shapes[key]
}
