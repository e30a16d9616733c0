package check

import (
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

func (b *body) insert(e *syntax.Ctor, class *typed.Class) typed.Expr {
	class.Inserted = true
	out := &typed.Insert{Info: infoAt(e, keyword(e, "insert"), typed.Int), Class: class, Inits: b.inits(e, e.Name.Span(), e.Inits, class)}
	if class.Table != nil {
		return b.convert(out, class.ValueType(), out.At)
	}
	b.diags.Report(diag.LostWrite, e.Name.Span(), "`%s` is not a table, so this row can never be read; put `@table` before the class, or drop `insert`", e.Name.Span().Text())
	return out
}

// row checks the operand of `delete` or `update`. The table is nil after an error.
func (b *body) row(e syntax.Expr, at source.Span) (typed.Expr, *typed.Class) {
	x := b.plain(e, at)
	row, ok := x.Type().(*typed.Row)
	if ok && b.isTable(row.Class, e) {
		return x, row.Class
	}
	if !ok && x.Type() != typed.Invalid {
		b.diags.Report(diag.TableMisuse, e.Span(), "`%s` needs a row, not `%s`; an id becomes one by `find(Table, id)`", at.Text(), x.Type())
	}
	return x, nil
}

func (b *body) delete(e *syntax.Delete) typed.Expr {
	at := keyword(e, "delete")
	row, table := b.row(e.Row, at)
	if table == nil {
		return invalid(e.Span(), row)
	}
	return &typed.Delete{Info: infoAt(e, at, typed.Int), Row: row}
}

func (b *body) update(s *syntax.Update) typed.Expr {
	at := keyword(s, "update")
	row, table := b.row(s.Row, at)
	if table == nil {
		return invalid(s.Span(), row, b.badInits(s, s.Inits))
	}
	if len(s.Inits) == 0 {
		return b.bad(diag.TableMisuse, s.Span(), "this `update` names no column")
	}
	out := &typed.Update{Info: infoAt(s, at, typed.Void), Row: row}
	for _, init := range b.givenFields(s.Inits, table) {
		b.checkWritable(&init.Name, table, init.field)
		value := b.value(init.Value, into(init.field.Type))
		out.Inits = append(out.Inits, typed.Init{Field: init.field, Value: b.coerce(value, into(init.field.Type))})
		if p := b.pathOf(row); p != nil {
			defer b.noteAssignment(p.field(init.field.Name), init.field.Type, value) // after all values, which see the old columns
		}
	}
	return out
}

// takeTable checks the next argument, which names a table, and reports whether it does.
func (u *builtinUse) takeTable() bool {
	e := u.next()
	t := u.bareType(e)
	class, isClass := t.(*typed.Class)
	if !isClass && t != typed.Invalid {
		u.diags.Report(diag.TableMisuse, e.Span(), "`%s` needs the bare name of a table", u.out.Func)
	}
	u.out.Table = class
	return isClass && u.isTable(class, e)
}

// everyRow returns the query that e stands for in `count(Table)`, or e itself.
func (b *body) everyRow(e syntax.Expr) syntax.Expr {
	name, ok := e.(*syntax.Ident)
	if !ok || b.isValue(name.Name) || len(b.types[name.Name]) == 0 {
		return e
	}
	row := syntax.Ident{At: name.At, Name: "row"}
	return &syntax.Query{At: name.At, Var: row, Source: name, Select: &row}
}
