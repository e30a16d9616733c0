package check

import (
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// embed reads files now, and gives them as a literal: Bytes for one file, and a
// map from names to Bytes for a directory.
func (b *body) embed(e *syntax.Call) typed.Expr {
	x := b.fold(b.convertTo(e.Args[0], dest{typ: typed.Text, use: builtinArg}))
	name, ok := x.(*typed.TextLit)
	if !ok {
		return invalid(e.Span())
	}
	files, err := b.project.Embed(b.file.Dependency, name.Value)
	if err != nil {
		return b.bad(diag.BadEmbed, name.Span, "cannot embed %q: %v", name.Value, err)
	}
	text := func(s string) typed.Expr { return &typed.TextLit{Info: info(e, typed.Text), Value: s} }
	out := &typed.NewMap{Info: info(e, mapOf(typed.Text, typed.Bytes))}
	for _, file := range files {
		content := conversion(typed.Retag, text(file.Content), typed.Bytes)
		if file.Name == "" {
			return content
		}
		out.Entries = append(out.Entries, typed.Entry{Key: text(file.Name), Value: content})
	}
	return out
}
