package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

var basicTypes = map[typed.Basic]ir.Type{
	typed.Int: goInt64, typed.Float: goFloat64, typed.Bool: goBool,
	typed.Text: goString, typed.Bytes: goString, typed.JSON: goString, typed.HTML: goString,
}

// goType returns the Go type of values of t.
func (l *lowerer) goType(t typed.Type) ir.Type {
	switch t := t.(type) {
	case typed.Basic:
		return basicTypes[t]
	case *typed.Optional:
		if hasNil(t) {
			return l.goType(t.Elem)
		}
		return rt("Opt", l.goType(t.Elem))
	case *typed.List:
		return pointer(rt("List", l.goType(t.Elem)))
	case *typed.Map:
		return pointer(rt("Map", l.goType(t.Key), l.goType(t.Value)))
	case *typed.Actor:
		return pointer(rt("Actor"))
	case *typed.Row:
		if t.Class.Table == nil {
			return goInt64
		}
		return l.named(t.Class)
	case *typed.Class:
		return pointer(l.structType(t))
	case *typed.Opaque:
		return l.spell(t.Held())
	}
	return l.named(t.(typed.Decl))
}

func (l *lowerer) named(d typed.Decl) ir.Expr { return global(l.names.of[d]) }

// hasNil reports whether the Go type of t has a nil to spare for ?t.
func hasNil(t typed.Type) bool { return typed.IsReference(t) }

// structType returns the struct that an object of class points to.
func (l *lowerer) structType(class *typed.Class) ir.Type {
	switch {
	case class.Canonical().Library && (class.Library || class.Name == ""):
		return rt(class.Canonical().Name)
	case class.Table != nil:
		return l.literalOfTable(class)
	}
	return l.named(class)
}

// literalOfTable declares the struct for json.encode(T { … }), the one place
// where a table's fields make an object.
func (l *lowerer) literalOfTable(class *typed.Class) ir.Type {
	key := helperKey{"literal", typeKey(class)}
	if l.helperNames[key] == nil {
		name := l.names.globals.Take(camel(class.Name) + "Literal")
		l.helperNames[key] = global(name)
		l.helpers = append(l.helpers, &ir.TypeDecl{Name: name, Type: l.structOf(class.Fields, l.goType)})
	}
	return l.helperNames[key]
}

// variantType returns the Go type behind v. Without fields it is not a pointer,
// so that all its values are equal.
func (l *lowerer) variantType(v *typed.Variant) ir.Type {
	if len(v.Fields) == 0 {
		return l.named(v)
	}
	return pointer(l.named(v))
}

// zero returns the zero of t.
func (l *lowerer) zero(t typed.Type) ir.Expr {
	switch t := t.(type) {
	case typed.Basic:
		return map[ir.Type]ir.Expr{goInt64: integer(0), goFloat64: &ir.Float{}, goBool: goFalse, goString: text("")}[basicTypes[t]]
	case *typed.List:
		return call(rt("NewList", l.goType(t.Elem)))
	case *typed.Map:
		return l.emptyMap(t.Key, l.goType(t.Value))
	case *typed.Row:
		return convert(l.goType(t), integer(0))
	case *typed.Union:
		if t.Bare {
			return l.bareVariant(t.Variants[0])
		}
	}
	if hasNil(t) {
		return implicit(l.goType(t), ir.Nil)
	}
	return composite(l.goType(t))
}

func (l *lowerer) bareVariant(v *typed.Variant) ir.Expr {
	return &ir.Int{Value: int64(v.Index), Spelling: l.named(v), Typed: true}
}

func (l *lowerer) structOf(fields []*typed.Field, typeOf func(typed.Type) ir.Type) *ir.Struct {
	s := &ir.Struct{}
	for _, f := range fields {
		s.Fields = append(s.Fields, ir.Member{Doc: f.Doc, Name: l.names.of[f], Type: typeOf(f.Type)})
	}
	return s
}

func (l *lowerer) class(class *typed.Class) []ir.Decl {
	d := &ir.TypeDecl{Doc: class.Doc, Name: l.names.of[class]}
	switch {
	case class.Table != nil:
		d.Type = goInt64
	case class.Canonical() != class:
		d.Alias, d.Type = true, l.structType(class.Shape)
	case len(class.Fields) == 0:
		padding := ir.Member{Doc: "Go gives objects of size zero no identity.", Name: "_", Type: global("byte")}
		d.Type = &ir.Struct{Fields: []ir.Member{padding}}
	default:
		d.Type = l.structOf(class.Fields, l.goType)
	}
	decls := []ir.Decl{d}
	if class.Closure {
		decls = l.closureType(class)
	}
	if table := l.tables[class]; table != nil {
		decls = append(decls, &ir.TypeDecl{Name: table.rowName, Type: l.structOf(table.Columns, l.storedType)})
	}
	for _, c := range class.Consts {
		decls = append(decls, l.constant(c)...)
	}
	for _, f := range class.Fields {
		if f.Default != nil {
			decls = append(decls, l.function(f.Default)...)
		}
		if f.Fill != nil {
			decls = append(decls, l.function(f.Fill)...)
		}
		for _, check := range f.Checks {
			decls = append(decls, l.function(check.Cond)...)
		}
	}
	for _, fn := range class.Methods {
		decls = append(decls, l.function(fn)...)
	}
	for _, b := range l.names.bridges[class] {
		decls = append(decls, l.bridge(class, b)...)
	}
	return decls
}

// namelessTypes declares the types that no file does: records without a name, function types, and the interface of callbacks.
func (l *lowerer) namelessTypes() (decls []ir.Decl) {
	for _, class := range l.prog.Classes {
		if class.Name == "" && class.Canonical() == class {
			decls = append(decls, l.class(class)...)
		}
	}
	for _, iface := range l.prog.Interfaces {
		if iface.Name == "" {
			decls = append(decls, l.iface(iface))
		}
	}
	return decls
}

func (l *lowerer) union(u *typed.Union) []ir.Decl {
	d := &ir.TypeDecl{Doc: u.Doc, Name: l.names.of[u]}
	if u.Bare {
		d.Type = goInt64
		variants := &ir.Values{Const: true}
		for _, v := range u.Variants {
			variants.Specs = append(variants.Specs, ir.Value{Doc: v.Doc, Name: l.names.of[v]})
		}
		variants.Specs[0].Type, variants.Specs[0].Value = l.named(u), global("iota")
		return []ir.Decl{d, variants}
	}
	marker := l.names.marker(u)
	d.Type = &ir.Interface{Methods: []ir.Member{{Name: marker, Type: &ir.Closure{}}}}
	decls := []ir.Decl{d}
	for _, v := range u.Variants {
		decls = append(decls,
			&ir.TypeDecl{Doc: v.Doc, Name: l.names.of[v], Type: l.structOf(v.Fields, l.goType)},
			&ir.Func{Receiver: variable("v", l.variantType(v)), Name: marker, Closure: &ir.Closure{}})
	}
	return decls
}

func (l *lowerer) iface(iface *typed.Interface) ir.Decl {
	methods := &ir.Interface{}
	for _, sig := range iface.Methods {
		header := l.newFunction(nil).header(sig, sig.Params, sig.Result)
		methods.Methods = append(methods.Methods, ir.Member{Doc: sig.Doc, Name: l.names.of[sig], Type: header})
	}
	return &ir.TypeDecl{Doc: iface.Doc, Name: l.names.of[iface], Type: methods}
}

// An alternative is one of the Go types that a union or interface value can hold.
type alternative struct {
	position int
	goType   ir.Type
	variant  *typed.Variant // or else
	concrete typed.Type
}

func (l *lowerer) alternatives(t typed.Type) (list []alternative) {
	switch t := t.(type) {
	case *typed.Union:
		for i, v := range t.Variants {
			list = append(list, alternative{position: i, goType: l.variantType(v), variant: v})
		}
	case *typed.Interface:
		seen := map[*typed.Class]bool{}
		for i, impl := range t.Impls {
			if concrete := impl.Class.ValueType(); !seen[impl.Class.Canonical()] {
				seen[impl.Class.Canonical()] = true
				list = append(list, alternative{position: i, goType: l.goType(concrete), concrete: concrete})
			}
		}
	}
	return list
}

// switchOver emits a type switch on x, of the union or interface t. Alternatives
// for which arm emits nothing get no case.
func (f *function) switchOver(x ir.Expr, t typed.Type, arm func(a alternative, v ir.Expr)) {
	s := &ir.Switch{Tag: x, OnType: true, Var: variable("it", nil)}
	for _, a := range f.alternatives(t) {
		if body := f.capture(func() { arm(a, s.Var) }); len(body) > 0 {
			s.Cases = append(s.Cases, ir.Case{Labels: []ir.Expr{a.goType}, Body: body})
		}
	}
	f.emit(s)
}
