package lsp

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"wo/frontend/syntax"
)

// DocumentSymbol needs only the syntax, so it works whatever else is wrong.
func (s *server) DocumentSymbol(_ context.Context, params *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	doc, err := s.document(params.TextDocument)
	if err != nil {
		return nil, err
	}
	tree, _ := s.parse(doc.source)
	symbols := protocol.DocumentSymbolSlice{}
	for _, decl := range tree.Decls {
		switch decl := decl.(type) {
		case *syntax.Const:
			symbols = append(symbols, doc.symbol(protocol.SymbolKindConstant, decl, decl.Name))
		case *syntax.Func:
			symbols = append(symbols, doc.symbol(protocol.SymbolKindFunction, decl, decl.Name))
		case *syntax.Migration:
			name := syntax.Ident{At: decl.Name.At, Name: "migration " + validText(decl.Name.Span().Text())}
			symbols = append(symbols, doc.symbol(protocol.SymbolKindEvent, decl, name))
		case *syntax.Interface:
			symbols = append(symbols, doc.symbol(protocol.SymbolKindInterface, decl, decl.Name, doc.methods(decl.Methods)...))
		case *syntax.Class:
			symbols = append(symbols, doc.class(decl))
		case *syntax.Union:
			union := doc.symbol(protocol.SymbolKindEnum, decl, decl.Name)
			for _, variant := range decl.Variants {
				union.Children = append(union.Children, doc.symbol(protocol.SymbolKindEnumMember, &variant, variant.Name))
			}
			symbols = append(symbols, union)
		}
	}
	return symbols, nil
}

func (d *document) symbol(kind protocol.SymbolKind, whole syntax.Node, name syntax.Ident, children ...protocol.DocumentSymbol) protocol.DocumentSymbol {
	return protocol.DocumentSymbol{
		Name: name.Name, Kind: kind, Children: children,
		Range: d.rangeOf(whole.Span()), SelectionRange: d.rangeOf(name.Span()),
	}
}

func (d *document) methods(methods []*syntax.Func) (symbols []protocol.DocumentSymbol) {
	for _, method := range methods {
		symbols = append(symbols, d.symbol(protocol.SymbolKindMethod, method, method.Name))
	}
	return symbols
}

func (d *document) class(class *syntax.Class) protocol.DocumentSymbol {
	members := d.methods(class.Methods)
	for _, field := range class.Fields {
		members = append(members, d.symbol(protocol.SymbolKindField, field, field.Name))
	}
	for _, constant := range class.Consts {
		members = append(members, d.symbol(protocol.SymbolKindConstant, constant, constant.Name))
	}
	slices.SortFunc(members, func(a, b protocol.DocumentSymbol) int {
		return cmp.Or(cmp.Compare(a.Range.Start.Line, b.Range.Start.Line), cmp.Compare(a.Range.Start.Character, b.Range.Start.Character))
	})
	if class.Record {
		return d.symbol(protocol.SymbolKindStruct, class, class.Name, members...)
	}
	return d.symbol(protocol.SymbolKindClass, class, class.Name, members...)
}
