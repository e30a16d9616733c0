package library

import (
	"strings"
	"unicode"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A library's methods take and give plain Go types. Values are copied on the way,
// so callers and the program never share one.

// Check reports the parameters and results of prog's methods that have no
// plain Go type.
func Check(prog *typed.Program, diags *diag.List) {
	check := func(fn *typed.Func, at source.Span, t typed.Type) {
		typed.EachWithin(t, func(part typed.Type) {
			if !hasPlainType(part) {
				diags.Report(diag.GoInterop, at, "`%s` cannot be a Go method, because Go has no plain type for `%s`; change the type, or remove `pub`", fn.Name, part)
			}
		})
	}
	for _, file := range prog.Files {
		for _, generic := range file.Generics {
			if fn, ok := generic.(*typed.Func); ok && isEntryPoint(fn) {
				diags.Report(diag.GoInterop, fn.Span, "`%s` cannot be a Go method, because it is generic; remove `pub`, and call it from a `pub` function for each type", fn.Name)
			}
		}
	}
	for _, fn := range entryPoints(prog) {
		for _, param := range fn.Params {
			check(fn, param.Span, param.Type)
		}
		if asWebApp(prog, fn.Result) == nil {
			check(fn, fn.Span, fn.Result)
		}
	}
}

func hasPlainType(t typed.Type) bool {
	switch t := t.(type) {
	case *typed.Actor, *typed.Interface:
		return false
	case *typed.Map: // its keys are sorted on the way in
		return typed.KindOf(t.Key) == typed.CopyKind && !typed.IsOptional(t.Key) && t.Key != typed.Bool && t.Key != typed.Bytes
	}
	return true
}

// plainType returns the type that callers see for t, and declares it if need be.
func (a *api) plainType(t typed.Type) ir.Type {
	switch t := t.(type) {
	case *typed.Optional:
		if plainHasNil(t.Elem) {
			return a.plainType(t.Elem)
		}
		return Pointer(a.plainType(t.Elem))
	case *typed.List:
		return SliceOf(a.plainType(t.Elem))
	case *typed.Map:
		return &ir.MapType{Key: a.plainType(t.Key), Value: a.plainType(t.Value)}
	case *typed.Row:
		return GoInt64
	case *typed.Class:
		if typed.HoldsItself(t) {
			return Pointer(a.plainStruct(t, t.Fields))
		}
		return a.plainStruct(t, t.Fields)
	case *typed.Union:
		return a.plainUnion(t)
	}
	if t == typed.Bytes {
		return SliceOf(Global("byte"))
	}
	return a.GoType(t)
}

// plainHasNil reports whether the plain type of t can stand for ?t too.
func plainHasNil(t typed.Type) bool {
	if class, ok := t.(*typed.Class); ok {
		return typed.HoldsItself(class)
	}
	return t == typed.Bytes || emit.HasNil(t)
}

// plainName spells out what a declaration's own name leaves open: the type arguments of
// an instance, as in PageOfBook, and the fields of a record that has no name.
func plainName(d typed.Decl) string {
	name, args := publicName(d.Declared().Name), []typed.Type(nil)
	switch d := d.(type) {
	case *typed.Class:
		if args = d.TypeArgs; d.Name == "" {
			name = ""
			for _, f := range d.Fields {
				name += publicName(f.Name)
			}
			name += "Record"
		}
	case *typed.Union:
		args = d.TypeArgs
	case *typed.Variant:
		args = d.Union.TypeArgs
	}
	for i, arg := range args {
		words := strings.FieldsFunc(arg.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		name += [...]string{"Of", "And"}[min(i, 1)] + publicName(strings.Join(words, "_"))
	}
	return name
}

// plainDecl returns the exported name for d. The first time, fill completes its declaration.
func (a *api) plainDecl(d typed.Decl, fill func(*ir.TypeDecl)) ir.Type {
	if a.typeNames[d] == "" {
		name := a.public.Take(plainName(d))
		decl := &ir.TypeDecl{Doc: publicDoc(d.Declared(), name), Name: name}
		a.typeNames[d], a.types = name, append(a.types, decl)
		fill(decl)
	}
	return Global(a.typeNames[d])
}

func (a *api) plainStruct(d typed.Decl, fields []*typed.Field) ir.Type {
	return a.plainDecl(d, func(decl *ir.TypeDecl) {
		s, members := &ir.Struct{}, ir.Namer{Members: true}
		for _, f := range fields {
			a.typeNames[f] = members.Take(publicName(f.Name))
		}
		for _, f := range fields {
			s.Fields = append(s.Fields, ir.Member{Doc: publicDoc(&f.Named, a.typeNames[f]), Name: a.typeNames[f], Type: a.plainType(f.Type)})
		}
		decl.Type = s
	})
}

func (a *api) plainUnion(u *typed.Union) ir.Type {
	return a.plainDecl(u, func(decl *ir.TypeDecl) {
		if u.Bare {
			a.declareEnumeration(u, decl)
			return
		}
		marker := "is" + decl.Name
		decl.Type = &ir.Interface{Methods: []ir.Member{{Name: marker, Type: &ir.Closure{}}}}
		var links []string
		for _, v := range u.Variants {
			receiver := Variable("v", a.plainStruct(v, v.Fields))
			a.types = append(a.types, &ir.Func{Receiver: receiver, Name: marker, Closure: &ir.Closure{}})
			links = append(links, "["+a.typeNames[v]+"]")
		}
		decl.Doc = strings.TrimSpace(decl.Doc + "\n\n" + decl.Name + " is one of " + strings.Join(links, ", ") + ".")
	})
}

func (a *api) declareEnumeration(u *typed.Union, decl *ir.TypeDecl) {
	decl.Type = GoInt64
	variants, self := &ir.Values{Const: true}, Variable("v", Global(decl.Name))
	spell := Call(host("VariantName"), Convert(GoInt64, self))
	for _, v := range u.Variants {
		name := a.public.Take(plainName(v))
		variants.Specs = append(variants.Specs, ir.Value{Doc: publicDoc(&v.Named, name), Name: name})
		spell.Args = append(spell.Args, Text(v.Name))
	}
	variants.Specs[0].Type, variants.Specs[0].Value = self.Type, Global("iota")
	a.types = append(a.types, variants, &ir.Func{
		Doc: "String returns the variant's name.", Receiver: self, Name: "String",
		Closure: &ir.Closure{Results: []ir.Type{GoString}, Body: []ir.Stmt{Returns(spell)}},
	})
}
