package check

import (
	"cmp"
	"slices"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (c *checker) declareLibrary() {
	for _, record := range builtin.Records {
		class := &typed.Class{Named: typed.Named{Name: record.Name, Pub: true}, Library: true}
		class.Shape = class
		for _, f := range record.Fields {
			c.addField(class, &typed.Field{Named: typed.Named{Name: f.Name}, Type: c.builtinType(f.Type)})
		}
		for _, name := range builtin.EmptyByDefault[record.Name] {
			c.defaultToEmpty(class, c.fields[memberName{class, name}])
		}
		c.predeclared[record.Name] = class
		c.prog.Classes = append(c.prog.Classes, class)
	}
	c.prog.Error = c.predeclared["Error"].(*typed.Class)
	c.predeclared["PasswordHash"].(*typed.Class).Fields[0].Secret = true
}

var librarySource = source.NewFile("library", "library", nil)

func (c *checker) defaultToEmpty(class *typed.Class, field *typed.Field) {
	info := infoOf(source.Span{File: librarySource}, field.Type)
	var empty typed.Expr = &typed.TextLit{Info: info}
	switch field.Type.(type) {
	case *typed.List:
		empty = &typed.NewList{Info: info}
	case *typed.Map:
		empty = &typed.NewMap{Info: info}
	}
	field.Default = partOf(field, typed.Default, class, field.Type)
	field.Default.Span = info.Span
	field.Default.Body = &typed.Block{Info: infoOf(info.Span, typed.Void), Stmts: []typed.Stmt{&typed.Return{Place: info.Place, Value: empty}}}
}

func (c *checker) addField(class *typed.Class, field *typed.Field) {
	field.Index, field.JSONName = len(class.Fields), cmp.Or(field.JSONName, field.Name)
	class.Fields = append(class.Fields, field)
	c.fields[memberName{class, field.Name}] = field
}

// declareFile enters the names that a file declares.
func (c *checker) declareFile(proj *project.Project, from *project.File) {
	tree := from.Syntax
	f := &file{sourceFile: &sourceFile{
		File:    &typed.File{Source: tree.Source, Module: from.Module, Dependency: from.Dependency, Doc: openingComment(tree)},
		partial: tree.Truncated || len(tree.Dropped) > 0,
	}}
	c.files, c.prog.Files, c.fileOf[tree.Source] = append(c.files, f), append(c.prog.Files, f.File), f.File
	c.truncated = c.truncated || tree.Truncated
	for _, name := range tree.Dropped {
		c.dropped[name.Name] = true
	}
	for _, decl := range tree.Decls {
		switch decl := decl.(type) {
		case *syntax.Use:
			c.declareImport(proj, from, f, decl)
		case *syntax.Const:
			constant := c.declareConst(f, nil, decl)
			for _, key := range constScopes(f, constant.Name) {
				c.enterConst(key, constant)
			}
			f.Decls = append(f.Decls, constant)
		case *syntax.Func:
			c.declareFunc(f, decl)
		case *syntax.Migration:
			c.declareMigration(f, decl)
		case *syntax.Class:
			c.declareClass(f, decl)
		case *syntax.Union:
			c.declareUnion(f, decl)
		case *syntax.Interface:
			iface := &typed.Interface{Named: f.named(decl.Name, decl.Doc, decl.Pub)}
			if c.declareType(f, iface) {
				c.interfaces = append(c.interfaces, pending[*syntax.Interface, *typed.Interface]{f, decl, iface})
				c.prog.Interfaces = append(c.prog.Interfaces, iface)
			}
		}
	}
}

// openingComment returns the comment that starts a file, unless it documents a declaration.
func openingComment(tree *syntax.File) string {
	var lines []string
	var end int32
	for i, comment := range tree.Comments {
		if gap := tree.Source.Text[end:comment.Start]; strings.TrimSpace(gap) != "" || i > 0 && strings.Count(gap, "\n") > 1 {
			break
		}
		lines, end = append(lines, strings.TrimPrefix(comment.Text(), "--")), comment.End
	}
	if len(lines) > 0 && len(tree.Decls) > 0 {
		_, isUse := tree.Decls[0].(*syntax.Use)
		if !isUse && tree.Decls[0].Span().Line() == tree.Comments[len(lines)-1].Line()+1 {
			return ""
		}
	}
	return strings.Join(lines, "\n")
}

func (f *file) named(name syntax.Ident, doc syntax.Doc, pub bool) typed.Named {
	return typed.Named{Name: name.Name, Span: name.Span(), File: f.File, Doc: strings.Join(doc.Comment, "\n"), Pub: pub}
}

// reportDuplicate says that the name at later was declared before, at first.
func (c *checker) reportDuplicate(kind string, later, first source.Span) {
	code := diag.Duplicate
	if later.File != first.File {
		code = diag.DuplicateInFiles
	}
	c.diags.Report(code, later, "the %s `%s` is already declared; rename one of them", kind, later.Text()).Relate(first, "first declared here")
}

// declareType enters a type's name, and reports whether it is the first of that name.
func (c *checker) declareType(f *file, decl typed.Decl) bool {
	named := decl.Declared()
	for _, earlier := range c.types[named.Name] {
		if first := earlier.Declared(); first.File.Dependency == f.Dependency {
			c.reportDuplicate("type", named.Span, first.Span)
			f.partial = true
			return false
		}
	}
	c.types[named.Name] = append(c.types[named.Name], decl)
	f.Decls = append(f.Decls, decl)
	return true
}

func (c *checker) declareFunc(f *file, decl *syntax.Func) {
	key := moduleName{f.Module, decl.Name.Name}
	if first := c.moduleFuncs[key]; first != nil {
		if first.File == f.File || !syntax.SameTokens(c.funcSyntax[first], decl) {
			c.reportDuplicate("function", decl.Name.Span(), first.Span)
		}
		f.partial = true
		return
	}
	fn := c.newFunc(f, decl)
	c.moduleFuncs[key] = fn
	c.funcsByName[fn.Name] = append(c.funcsByName[fn.Name], fn)
	f.Decls = append(f.Decls, fn)
}

func (c *checker) newFunc(f *file, decl *syntax.Func) *typed.Func {
	fn := &typed.Func{Named: f.named(decl.Name, decl.Doc, decl.Pub)}
	c.funcs = append(c.funcs, pending[*syntax.Func, *typed.Func]{c.parameterize(f, fn, decl, decl.TypeParams), decl, fn})
	c.funcSyntax[fn] = decl
	return fn
}

// setClass makes fn a member of class, unless that is nil.
func setClass(fn *typed.Func, class *typed.Class, decl *syntax.Func) {
	if fn.Class = class; class != nil && !decl.Static {
		fn.Self = &typed.Var{Name: "self", Span: fn.Span, Type: class.ValueType()}
	}
}

func (c *checker) declareClass(f *file, decl *syntax.Class) {
	class := &typed.Class{Named: f.named(decl.Name, decl.Doc, decl.Pub), Was: textOr(decl.Was, "")}
	if !c.declareType(f, class) {
		return
	}
	f = c.parameterize(f, class, decl, decl.TypeParams)
	c.classes = append(c.classes, pending[*syntax.Class, *typed.Class]{f, decl, class})
	c.prog.Classes = append(c.prog.Classes, class)
	if decl.Record {
		class.Shape = class
	}
	if table := decl.Table; table != nil && f.abstract {
		c.diags.Report(diag.BadGeneric, class.Span, "a table cannot have type parameters; its columns may be instances, such as `Page<Int>`")
	} else if table != nil {
		class.Table = &typed.Table{Name: textOr(table.Name, class.Name), Durable: !table.Volatile}
	}
	for _, decl := range decl.Consts {
		constant := c.declareConst(f, class, decl)
		class.Consts = append(class.Consts, constant)
		c.enterConst(constName{reach: inClass, class: class, name: constant.Name}, constant)
	}
	for _, decl := range decl.Methods {
		key := memberName{class, decl.Name.Name}
		if first := c.methods[key]; first != nil {
			c.reportDuplicate("method", decl.Name.Span(), first.Span)
			f.partial = true
			continue
		}
		method := c.newFunc(f, decl)
		setClass(method, class, decl)
		class.Methods, c.methods[key] = append(class.Methods, method), method
	}
}

func (c *checker) declareUnion(f *file, decl *syntax.Union) {
	union := &typed.Union{Named: f.named(decl.Name, decl.Doc, decl.Pub), Bare: true}
	if !c.declareType(f, union) {
		for _, v := range decl.Variants {
			c.dropped[v.Name.Name] = true
		}
		return
	}
	f = c.parameterize(f, union, decl, decl.TypeParams)
	c.unions = append(c.unions, pending[*syntax.Union, *typed.Union]{f, decl, union})
	c.prog.Unions = append(c.prog.Unions, union)
	for _, v := range decl.Variants {
		same := c.variants[v.Name.Name]
		if i := slices.IndexFunc(same, func(other *typed.Variant) bool { return other.File == f.File }); i >= 0 {
			c.reportDuplicate("variant", v.Name.Span(), same[i].Span)
			if c.variantOf(union, v.Name.Name) != nil {
				continue
			}
		}
		variant := &typed.Variant{Named: f.named(v.Name, v.Doc, decl.Pub), Union: union, Index: len(union.Variants), Was: textOr(v.Was, "")}
		union.Variants, union.Bare = append(union.Variants, variant), union.Bare && len(v.Payload) == 0
		c.variants[variant.Name] = append(same, variant)
	}
}

// resolveDeclarations gives fields, payloads and signatures their types.
func (c *checker) resolveDeclarations() {
	c.resolving++
	c.resolveBounds()
	c.groupShapes()
	for _, class := range c.classes {
		c.resolveFields(class.file, class.typed, class.syntax)
		if record := class.typed; record.Shape != nil && c.shapes[shapeKey(record)] == nil {
			c.shapes[shapeKey(record)] = record.Shape
		}
	}
	for _, union := range c.unions {
		c.resolvePayloads(union.file, union.typed, union.syntax)
	}
	for _, iface := range c.interfaces {
		for _, method := range iface.syntax.Methods {
			c.resolveSignature(iface.file, iface.typed, method)
		}
	}
	for _, fn := range c.funcs {
		c.resolveFunc(fn.file, fn.typed, fn.syntax)
	}
	for _, class := range c.classes {
		c.noteReceiver(class.typed)
	}
	c.resolved()
}

func (c *checker) resolveFunc(f *file, fn *typed.Func, decl *syntax.Func) {
	fn.Params, fn.Result = c.signature(f, decl)
	for i, param := range fn.Params {
		if param.Name == "self" && fn.Self != nil {
			c.diags.Report(diag.Duplicate, param.Span, "every method has `self`; do not list it").Relate(fn.Span, "the method is here")
		}
		if value := decl.Params[i].Default; value != nil {
			named := typed.Named{Name: "default_" + fn.Name + "_" + param.Name, Span: param.Span, File: fn.File}
			param.Default = &typed.Func{Named: named, Kind: typed.Default, Class: fn.Class, Result: param.Type}
			f.Decls = append(f.Decls, param.Default)
			c.checkLater(f, param.Default, func(b *body) { b.formula(value) })
		}
	}
}

func (c *checker) resolveFields(f *file, class *typed.Class, decl *syntax.Class) {
	for _, field := range decl.Fields {
		c.resolveField(f, class, field)
	}
	c.checkJSONNames(class)
}

func (c *checker) resolveField(f *file, class *typed.Class, decl *syntax.Field) {
	named, key := f.named(decl.Name, decl.Doc, false), memberName{class, decl.Name.Name}
	if first := c.fields[key]; first != nil {
		c.reportDuplicate("field", named.Span, first.Span)
		return
	}
	if first := c.links[key]; first != nil {
		c.reportDuplicate("field", named.Span, first.Span)
		return
	}
	if decl.Type.Kind == syntax.BacklinkType {
		c.links[key] = &typed.Backlink{Named: named}
		c.backlinks = append(c.backlinks, pendingBacklink{f, class, decl, c.links[key]})
		return
	}
	field := &typed.Field{Named: named, Type: c.resolveType(f, decl.Type, named.Span), ReadOnly: decl.ReadOnly}
	c.noteGoAnnotation(f, decl.Name, decl.Type)
	if decl.Default != nil {
		field.Default = partOf(field, typed.Default, class, field.Type)
		c.checkLater(f, field.Default, func(b *body) { b.fieldDefault(decl.Default) })
	}
	c.annotate(f, class, field, decl)
	c.addField(class, field)
}

func (c *checker) resolvePayloads(f *file, union *typed.Union, decl *syntax.Union) {
	for _, v := range decl.Variants {
		if variant := c.variantOf(union, v.Name.Name); variant.Span == v.Name.Span() {
			c.resolvePayload(f, variant, v.Payload)
		}
	}
}

func (c *checker) resolvePayload(f *file, variant *typed.Variant, payload []syntax.Param) {
	c.checkDistinct("field", payload)
	for i, p := range payload {
		variant.Fields = append(variant.Fields,
			&typed.Field{Named: f.named(p.Name, syntax.Doc{}, false), Index: i, JSONName: p.Name.Name, Type: c.resolveType(f, p.Type, variant.Span)})
	}
}

func (c *checker) resolveSignature(f *file, iface *typed.Interface, decl *syntax.Func) {
	if first := c.signatures[memberName{iface, decl.Name.Name}]; first != nil {
		c.reportDuplicate("method", decl.Name.Span(), first.Span)
		return
	}
	if len(decl.TypeParams) > 0 {
		c.diags.Report(diag.BadGeneric, decl.Name.Span(), "a method of an interface cannot have type parameters")
	}
	sig := &typed.Signature{Named: f.named(decl.Name, decl.Doc, false), Optional: decl.Optional}
	sig.Params, sig.Result = c.signature(f, decl)
	if sig.Optional && sig.Result != typed.Void && sig.Result != typed.Invalid && !typed.IsOptional(sig.Result) {
		c.diags.Report(diag.TypeMismatch, decl.Result.Span(), "an optional method gives `nil` where it is missing, so its result must be `?%s`", sig.Result)
	}
	c.addSignature(iface, sig)
}

func (c *checker) addSignature(iface *typed.Interface, sig *typed.Signature) {
	sig.Interface, sig.Index = iface, len(iface.Methods)
	iface.Methods = append(iface.Methods, sig)
	c.signatures[memberName{iface, sig.Name}] = sig
}

var modes = [...]typed.Mode{syntax.Borrow: typed.Read, syntax.Mut: typed.Mut, syntax.Take: typed.Take}

func (c *checker) signature(f *file, decl *syntax.Func) (params []*typed.Var, result typed.Type) {
	c.checkDistinct("parameter", decl.Params)
	for _, p := range decl.Params {
		params = append(params,
			&typed.Var{Name: p.Name.Name, Span: p.Name.Span(), Type: c.resolveType(f, p.Type, source.Span{}), Mode: modes[p.Mode]})
		c.noteGoAnnotation(f, p.Name, p.Type)
	}
	if decl.Result == nil {
		return params, typed.Void
	}
	c.noteGoAnnotation(f, decl.Name, decl.Result)
	return params, c.resolveType(f, decl.Result, source.Span{})
}

func (c *checker) checkDistinct(kind string, params []syntax.Param) {
	seen := map[string]source.Span{}
	for _, p := range params {
		if first, ok := seen[p.Name.Name]; ok {
			c.reportDuplicate(kind, p.Name.Span(), first)
		} else {
			seen[p.Name.Name] = p.Name.Span()
		}
	}
}
