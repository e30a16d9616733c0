package random

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"

	"wo/gen"
)

// sender is what a merged program calls instead of rt.Main.
const sender = "sendOutcome"

var calledFunction = regexp.MustCompile(`Callee: "\w+`)

// isolate lets a program share a package with others, so that the generic code they
// all use is compiled once: its package-level names get a suffix. So do the local
// names that hide them, which keeps a wrong capture wrong.
func isolate(files gen.Files, suffix string) (gen.Files, error) {
	parsed, declared := map[string]*ast.File{}, map[string]bool{}
	for name, text := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		parsed[name] = file
		for _, id := range packageLevel(file) {
			declared[id.Name] = id.Name != "_" && id.Name != "init"
		}
	}
	isolated := gen.Files{}
	for name, file := range parsed {
		var out []byte
		done := 0
		for _, id := range scopedNames(file) {
			if end := int(id.End() - file.FileStart); declared[id.Name] {
				out, done = append(append(out, files[name][done:end]...), suffix...), end
			}
		}
		out = append(out, files[name][done:]...)
		if name == gen.CallsFile {
			out = calledFunction.ReplaceAll(out, []byte("${0}"+suffix))
		}
		isolated[name] = bytes.Replace(out, []byte("\trt.Main(rt.Program{"), []byte("\t"+sender+"(rt.Program{"), 1)
	}
	return isolated, nil
}

func packageLevel(file *ast.File) (names []*ast.Ident) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil {
				names = append(names, n.Name)
			}
		case *ast.TypeSpec:
			names = append(names, n.Name)
		case *ast.ValueSpec:
			names = append(names, n.Names...)
		default:
			return true
		}
		return false
	})
	return names
}

// scopedNames lists, in order, the identifiers that are not fields or methods.
func scopedNames(file *ast.File) (names []*ast.Ident) {
	members := map[ast.Node]bool{file.Name: true}
	exclude := func(fields *ast.FieldList) {
		for _, field := range fields.List {
			for _, name := range field.Names {
				members[name] = true
			}
		}
	}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			members[n.Sel] = true
		case *ast.KeyValueExpr:
			members[n.Key] = true
		case *ast.FuncDecl:
			members[n.Name] = n.Recv != nil
		case *ast.StructType:
			exclude(n.Fields)
		case *ast.InterfaceType:
			exclude(n.Methods)
		case *ast.Ident:
			if !members[n] {
				names = append(names, n)
			}
		}
	}
	slices.SortFunc(names, func(a, b *ast.Ident) int { return int(a.Pos() - b.Pos()) })
	return names
}
