package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// This file declares the types of a source file.

func (l *lowerer) class(class *typed.Class) []ir.Decl {
	d := &ir.TypeDecl{Doc: class.Doc, Name: l.Names.Of[class]}
	switch {
	case class.Table != nil:
		d.Type = GoInt64
	case class.Canonical() != class:
		d.Alias, d.Type = true, l.StructType(class.Shape)
	case len(class.Fields) == 0:
		padding := ir.Member{Doc: "Go gives objects of size zero no identity.", Name: "_", Type: Global("byte")}
		d.Type = &ir.Struct{Fields: []ir.Member{padding}}
	default:
		d.Type = l.StructOf(class.Fields, l.GoType)
	}
	decls := []ir.Decl{d}
	if class.Closure {
		decls = l.closureType(class)
	}
	if table := l.Tables[class]; table != nil {
		decls = append(decls, &ir.TypeDecl{Name: table.RowName, Type: l.StructOf(table.Columns, l.StoredType)})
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
	for _, b := range l.Names.Bridges[class] {
		decls = append(decls, l.bridge(class, b)...)
	}
	return decls
}

// namelessTypes declares the types that no file does: records without a name, function types, and the interface of callbacks.
func (l *lowerer) namelessTypes() (decls []ir.Decl) {
	for _, class := range l.Prog.Classes {
		if class.Name == "" && class.Canonical() == class {
			decls = append(decls, l.class(class)...)
		}
	}
	for _, iface := range l.Prog.Interfaces {
		if iface.Name == "" {
			decls = append(decls, l.iface(iface))
		}
	}
	return decls
}

func (l *lowerer) iface(iface *typed.Interface) ir.Decl {
	methods := &ir.Interface{}
	for _, sig := range iface.Methods {
		header := l.newFunction(nil).header(sig, sig.Params, sig.Result)
		methods.Methods = append(methods.Methods, ir.Member{Doc: sig.Doc, Name: l.Names.Of[sig], Type: header})
	}
	return &ir.TypeDecl{Doc: iface.Doc, Name: l.Names.Of[iface], Type: methods}
}
