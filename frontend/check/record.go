package check

import (
	"fmt"
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// The type of a nameless record is spelled out in full, which can double with each one nested in it.
const maxRecordParts = 10_000

// record checks `{ name: value, … }`, which builds the record that d wants, or else a nameless one.
func (b *body) record(e *syntax.RecordLit, d dest) typed.Expr {
	switch wanted := typed.Plain(d.typ).(type) {
	case *typed.Class:
		if wanted.Shape != nil {
			return &typed.New{Info: info(e, wanted), Class: wanted, Inits: b.inits(e, keyword(e, "{"), e.Inits, wanted)}
		}
	case *typed.Map:
		b.diags.Report(diag.TypeMismatch, e.Inits[0].Name.Span(),
			"a bare key makes a record; for a map write `\"%s\": …`, or `(%[1]s): …` to compute the key", e.Inits[0].Name.Name)
		d.typ = typed.Invalid
	}
	if d.typ == typed.Invalid {
		return b.badInits(e, e.Inits)
	}
	var fields []*typed.Field
	var values []typed.Expr
	for _, init := range e.Inits {
		var x typed.Expr
		if b.hasNoType(init.Value) {
			x = b.bad(diag.Meaningless, init.Value.Span(), "this value has no type of its own; build a record by name, whose field gives it one")
		} else {
			x = b.value(init.Value, dest{})
		}
		fields, values = append(fields, &typed.Field{Named: b.file.named(init.Name, syntax.Doc{}, false), Type: withoutZero(x.Type())}), append(values, x)
	}
	record, ok := b.namelessRecord(b.file, e.Span(), fields).(*typed.Class)
	if !ok {
		return invalid(e.Span(), values...)
	}
	out := &typed.New{Info: info(e, record), Class: record}
	for i, field := range record.Fields {
		out.Inits = append(out.Inits, typed.Init{Field: field, Value: values[i]})
	}
	return out
}

// namelessRecord returns the record with these fields, or Invalid after an error.
func (c *checker) namelessRecord(f *file, span source.Span, fields []*typed.Field) typed.Type {
	record, seen := &typed.Class{Named: typed.Named{Span: span, File: f.File}, Fields: fields}, map[string]bool{}
	for _, field := range fields {
		if field.JSONName = field.Name; seen[field.Name] {
			return c.bad(diag.Meaningless, field.Span, "the field `%s` is given twice", field.Name).T
		}
		seen[field.Name] = true
	}
	parts := typed.Parts(record)
	if slices.Contains(parts, typed.Type(typed.Invalid)) {
		return typed.Invalid
	}
	if !spelledWithin(parts, maxRecordParts, new(maxRecordParts)) {
		return c.bad(diag.Meaningless, span, "this record has more than %d parts, with those nested in it; give some of them names", maxRecordParts).T
	}
	key := shapeKey(record)
	if c.nameless[key] == nil {
		record.Fields = nil
		for _, field := range fields {
			c.addField(record, field)
		}
		c.assignShape(record, key)
		c.abstract[record] = slices.ContainsFunc(parts, c.isAbstract)
		c.nameless[key], c.prog.Classes = record, append(c.prog.Classes, record)
	}
	return c.nameless[key]
}

// fieldKey is a field's part in the key of a record. What its annotations say
// is part of the type, or a secret could be encoded as its twin's plain field.
func fieldKey(name, typeKey, jsonName string, secret, checked bool, at source.Span) string {
	if !checked {
		at = source.Span{}
	}
	return fmt.Sprintf("%s:%s %q %t %p:%d,", name, typeKey, jsonName, secret, at.File, at.Start)
}

// shapeKey returns a text that is equal exactly for records of one type.
func shapeKey(record *typed.Class) string {
	var key strings.Builder
	for _, f := range record.Fields {
		key.WriteString(fieldKey(f.Name, typeKey(f.Type), f.JSONName, f.Secret, len(f.Checks) > 0, f.Span))
	}
	return key.String()
}

// writtenShapeKey is shapeKey for a record whose fields are not resolved yet.
func (c *checker) writtenShapeKey(f *file, fields []*syntax.Field) string {
	var key strings.Builder
	for _, field := range fields {
		name, at := field.Name.Name, field.Name.Span()
		key.WriteString(fieldKey(name, c.writtenTypeKey(f, field.Type), textOr(field.JSONName, name), field.Secret, len(field.Checks) > 0, at))
	}
	return key.String()
}

// writtenTypeKey is typeKey for a type as written. It makes no instance and no
// function type, since those depend on which records are one.
func (c *checker) writtenTypeKey(f *file, t *syntax.Type) (key string) {
	of := func(t *syntax.Type) string { return c.writtenTypeKey(f, t) }
	switch {
	case t == nil:
		return typeKey(typed.Void)
	case t.Kind == syntax.MultiType:
		key = "multi " + of(t.Elem)
	case t.Kind == syntax.MapType:
		key = "map " + of(t.Key) + " " + of(t.Elem)
	case t.Kind == syntax.FuncType:
		key = functionKey(mapped(t.Args, of), of(t.Elem))
	case t.Kind == syntax.RecordType:
		key = "{" + c.writtenShapeKey(f, t.Fields) + "}"
	case len(t.Args) > 0:
		if decl, ok := c.lookupType(f, t.Name).(typed.Decl); ok {
			key = instanceKey(decl, mapped(t.Args, of))
		}
		if t.Kind == syntax.ActorType {
			key = "actor " + key
		}
	default:
		key = typeKey(c.resolvePlain(f, t, source.Span{}))
	}
	if t.Optional {
		return "?" + key
	}
	return key
}

// groupShapes finds which declared records are one type. Records can hold each
// other in cycles, so it starts from all being alike and splits them until
// nothing more tells two apart.
func (c *checker) groupShapes() {
	diags := c.diags
	c.diags = &diag.List{} // mistakes are reported when the fields are resolved
	defer func() { c.diags = diags }()

	written := map[*typed.Class]pending[*syntax.Class, *typed.Class]{}
	for _, class := range c.classes {
		written[class.typed] = class
	}
	records := slices.DeleteFunc(slices.Clone(c.prog.Classes), func(class *typed.Class) bool { return class.Shape == nil })
	for _, record := range records {
		record.Shape = records[0]
	}
	for groups := 1; ; groups = len(c.shapes) {
		keys := mapped(records, func(record *typed.Class) string {
			decl, ok := written[record]
			switch {
			case c.abstract[record]:
				return fmt.Sprintf("%p", record)
			case !ok:
				return shapeKey(record)
			}
			return c.writtenShapeKey(decl.file, decl.syntax.Fields)
		})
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
