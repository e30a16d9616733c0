package emit

import (
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A bare union is a number. A value of any other points to a struct that says which
// variant it is, and the struct of a variant with fields starts with that one. So a
// value is one word, takes no room for other variants' fields, and is told apart by a
// switch on a number, which costs half as much as one on a type.

const (
	tagField  = "variant"
	headField = "head"
)

// variantNames has those of a variant's number, and of the function that makes one.
type variantNames struct{ tag, constructor string }

func (n *Names) declareVariants(union *typed.Union) {
	for _, v := range union.Variants {
		stem := Exported(n.Of[v])
		n.variants[v] = variantNames{n.globals.Take("is" + stem), n.globals.Take("new" + stem)}
	}
}

// DeclareUnion returns the types, constants and constructors of union.
func (u *Unit) DeclareUnion(union *typed.Union) []ir.Decl {
	d, tags := &ir.TypeDecl{Doc: union.Doc, Name: u.Names.Of[union]}, &ir.Values{Const: true}
	decls := []ir.Decl{d, tags}
	if union.Bare {
		for _, v := range union.Variants {
			tags.Specs = append(tags.Specs, ir.Value{Doc: v.Doc, Name: u.Names.Of[v]})
		}
		d.Type, tags.Specs[0].Type = GoInt64, u.Named(union)
	} else {
		for _, v := range union.Variants {
			tags.Specs = append(tags.Specs, ir.Value{Name: u.Names.variants[v].tag})
			decls = append(decls, u.declareVariant(v)...)
		}
		tags.Specs[0].Type = Global("int32")
		d.Type = &ir.Struct{Fields: []ir.Member{{Name: tagField, Type: tags.Specs[0].Type}}}
	}
	tags.Specs[0].Value = Global("iota")
	return decls
}

func (u *Unit) declareVariant(v *typed.Variant) []ir.Decl {
	if len(v.Fields) == 0 {
		return []ir.Decl{&ir.Values{Doc: v.Doc, Specs: []ir.Value{{Name: u.Names.Of[v], Value: AddressOf(u.head(v))}}}}
	}
	fields := u.StructOf(v.Fields, u.GoType)
	constructor := &ir.Closure{Results: []ir.Type{u.GoType(v.Union)}}
	parts := []ir.Expr{u.head(v)}
	for _, field := range fields.Fields {
		param := Variable(field.Name, field.Type)
		constructor.Params, parts = append(constructor.Params, param), append(parts, param)
	}
	constructor.Body = []ir.Stmt{Returns(AsUnion(AddressOf(Elements(u.Named(v), parts))))}
	fields.Fields = append([]ir.Member{{Name: headField, Type: u.Named(v.Union)}}, fields.Fields...)
	return []ir.Decl{
		&ir.TypeDecl{Doc: v.Doc, Name: u.Names.Of[v], Type: fields},
		&ir.Func{Name: u.Names.variants[v].constructor, Closure: constructor},
	}
}

func (u *Unit) head(v *typed.Variant) ir.Expr {
	return Elements(u.Named(v.Union), []ir.Expr{u.Tag(v)})
}

// NewVariant makes a v with args for its fields.
func (u *Unit) NewVariant(v *typed.Variant, args []ir.Expr) ir.Expr {
	switch {
	case v.Union.Bare:
		return u.Tag(v)
	case len(v.Fields) == 0:
		return u.Named(v)
	}
	return Call(Global(u.Names.variants[v].constructor), args...)
}

// BlankPayload returns a pointer to a new struct of v, whose fields are yet to be set.
func (u *Unit) BlankPayload(v *typed.Variant) ir.Expr {
	return AddressOf(Composite(u.Named(v), ir.Item{Field: headField, Value: u.head(v)}))
}

// Payload returns a pointer to the struct of x, which is a v with fields.
func (u *Unit) Payload(x ir.Expr, v *typed.Variant) ir.Expr {
	return Call(RT("Variant", u.Named(v)), x)
}

// AsUnion is the reverse of [Unit.Payload].
func AsUnion(payload ir.Expr) ir.Expr { return AddressOf(Field(payload, headField)) }

// Tag returns the constant that stands for v.
func (u *Unit) Tag(v *typed.Variant) ir.Expr {
	if v.Union.Bare {
		return &ir.Int{Value: int64(v.Index), Spelling: u.Named(v), Typed: true}
	}
	return Global(u.Names.variants[v].tag)
}

// TagOf returns that of the variant which x is.
func TagOf(x ir.Expr, union *typed.Union) ir.Expr {
	if union.Bare {
		return Explicit(x)
	}
	return Field(x, tagField)
}

// WithPayload returns what build emits for x, which is a v, given a variable for its [Unit.Payload].
func (f *Func) WithPayload(x ir.Expr, v *typed.Variant, build func(payload ir.Expr)) []ir.Stmt {
	payload := Variable(Camel(v.Name), nil)
	body := f.Capture(func() { build(payload) })
	if ir.Contains(&ir.Closure{Body: body}, func(n ir.Node) bool { return n == payload }) {
		return append([]ir.Stmt{Define(f.Payload(x, v), payload)}, body...)
	}
	return body
}
