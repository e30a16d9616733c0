package emit

import (
	"go/types"

	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// BasicTypes has the Go type of each.
var BasicTypes = map[typed.Basic]ir.Type{
	typed.Int: GoInt64, typed.Float: GoFloat64, typed.Bool: GoBool,
	typed.Text: GoString, typed.Bytes: GoString, typed.JSON: GoString, typed.HTML: GoString,
}

// GoType returns the Go type of values of t.
func (u *Unit) GoType(t typed.Type) ir.Type {
	switch t := t.(type) {
	case typed.Basic:
		return BasicTypes[t]
	case *typed.Optional:
		if HasNil(t) {
			return u.GoType(t.Elem)
		}
		return RT("Opt", u.GoType(t.Elem))
	case *typed.List:
		return Pointer(RT("List", u.GoType(t.Elem)))
	case *typed.Map:
		return Pointer(RT("Map", u.GoType(t.Key), u.GoType(t.Value)))
	case *typed.Actor:
		return Pointer(RT("Actor"))
	case *typed.Row:
		if t.Class.Table == nil {
			return GoInt64
		}
		return u.Named(t.Class)
	case *typed.Class:
		return Pointer(u.StructType(t))
	case *typed.Opaque:
		return u.Spell(t.Held())
	case *typed.Union:
		if !t.Bare {
			return Pointer(u.Named(t))
		}
	}
	return u.Named(t.(typed.Decl))
}

// Named returns the Go name of d.
func (u *Unit) Named(d typed.Decl) ir.Expr { return Global(u.Names.Of[d]) }

// HasNil reports whether the Go type of t has a nil to spare for ?t.
func HasNil(t typed.Type) bool { return typed.IsReference(t) }

// StructType returns the struct that an object of class points to.
func (u *Unit) StructType(class *typed.Class) ir.Type {
	switch {
	case class.Canonical().Library && (class.Library || class.Name == ""):
		return RT(class.Canonical().Name)
	case class.Table != nil:
		return u.literalOfTable(class)
	}
	return u.Named(class)
}

// literalOfTable declares the struct for json.encode(T { … }), the one place
// where a table's fields make an object.
func (u *Unit) literalOfTable(class *typed.Class) ir.Type {
	return u.Once(ValuesFile, JobKey("literal", class), Camel(class.Name)+"Literal", func(name string) ir.Decl {
		return &ir.TypeDecl{Name: name, Type: u.StructOf(class.Fields, u.GoType)}
	})
}

// StructOf returns a struct of fields.
func (u *Unit) StructOf(fields []*typed.Field, typeOf func(typed.Type) ir.Type) *ir.Struct {
	s := &ir.Struct{}
	for _, f := range fields {
		s.Fields = append(s.Fields, ir.Member{Doc: f.Doc, Name: u.Names.Of[f], Type: typeOf(f.Type)})
	}
	return s
}

// An Alternative is one of the Go types that a union or interface value can hold.
type Alternative struct {
	Position int
	GoType   ir.Type        // none is declared for a variant without fields
	Variant  *typed.Variant // or else
	Concrete typed.Type
}

// Alternatives lists those of a union or interface.
func (u *Unit) Alternatives(t typed.Type) (list []Alternative) {
	switch t := t.(type) {
	case *typed.Union:
		for i, v := range t.Variants {
			list = append(list, Alternative{Position: i, GoType: Pointer(u.Named(v)), Variant: v})
		}
	case *typed.Interface:
		seen := map[*typed.Class]bool{}
		for i, impl := range t.Impls {
			if concrete := impl.Class.ValueType(); !seen[impl.Class.Canonical()] {
				seen[impl.Class.Canonical()] = true
				list = append(list, Alternative{Position: i, GoType: u.GoType(concrete), Concrete: concrete})
			}
		}
	}
	return list
}

// Filled is a struct literal with a value for each field.
func (u *Unit) Filled(t ir.Type, fields []*typed.Field, values []ir.Expr) ir.Expr {
	items := make([]ir.Item, len(fields))
	for i, field := range fields {
		items[i] = ir.Item{Field: u.Names.Of[field], Value: values[i]}
	}
	return Composite(t, items...)
}

// AsInt gives the number behind an Int, a handle or a bare union.
func (u *Unit) AsInt(x ir.Expr, t typed.Type) ir.Expr {
	if u.GoType(t) == GoInt64 {
		return x
	}
	return Convert(GoInt64, x)
}

// FromInt is the reverse of AsInt.
func (u *Unit) FromInt(x ir.Expr, t typed.Type) ir.Expr {
	if u.GoType(t) == GoInt64 {
		return x
	}
	return Convert(u.GoType(t), x)
}

// GoMember spells a name that a Go package exports, or one of Go's own.
func (u *Unit) GoMember(object types.Object) ir.Expr {
	if object.Pkg() == nil {
		return Global(object.Name())
	}
	return &ir.Global{Package: object.Pkg().Path(), Qualifier: u.Names.Qualifier(object.Pkg().Path(), object.Pkg().Name()), Name: object.Name()}
}

// Spell writes a Go type that the checker has mapped.
func (u *Unit) Spell(t types.Type) ir.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return Global(t.Name())
	case *types.Named:
		if typed.CheckGoNamed(t) != nil { // a function type, which takes its definition too
			return u.Spell(t.Underlying())
		}
		return u.GoMember(t.Obj())
	case *types.Pointer:
		return Pointer(u.Spell(t.Elem()))
	case *types.Slice:
		return SliceOf(u.Spell(t.Elem()))
	case *types.Map:
		return &ir.MapType{Key: u.Spell(t.Key()), Value: u.Spell(t.Elem())}
	case *types.Signature:
		return &ir.FuncType{Params: u.SpellAll(t.Params()), Results: u.SpellAll(t.Results())}
	}
	return GoAny
}

// SpellAll is [Unit.Spell] for parameters or results.
func (u *Unit) SpellAll(vars *types.Tuple) (list []ir.Type) {
	for v := range vars.Variables() {
		list = append(list, u.Spell(v.Type()))
	}
	return list
}
