package check

import (
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// annotate gives field what its annotations say, or reports why they cannot apply to it.
func (c *checker) annotate(f *file, class *typed.Class, field *typed.Field, decl *syntax.Field) {
	field.Unique, field.Secret = decl.Unique, decl.Secret
	field.JSONName, field.Was = textOr(decl.JSONName, field.Name), textOr(decl.Was, "")
	c.resolveDeleteRule(class, field, decl)
	c.resolveFill(f, class, field, decl)
	for _, written := range decl.Checks {
		check := &typed.Check{Cond: partOf(field, typed.Condition, class, typed.Bool)}
		field.Checks = append(field.Checks, check)
		c.checkLater(f, check.Cond, func(b *body) { b.constraint(check, written) })
	}
}

func textOr(text *syntax.TextLit, otherwise string) string {
	if text == nil {
		return otherwise
	}
	return text.Value
}

// partOf starts a function that is written within the declaration of field.
func partOf(field *typed.Field, kind typed.FuncKind, class *typed.Class, result typed.Type) *typed.Func {
	return &typed.Func{Named: typed.Named{Name: field.Name, Span: field.Span, File: field.File}, Kind: kind, Class: class, Result: result}
}

func isAnnotated(decl *syntax.Field) bool {
	return decl.Unique || decl.Cascade || decl.Nullify || decl.Secret ||
		decl.JSONName != nil || decl.Was != nil || decl.Fill != nil || len(decl.Checks) > 0
}

func (c *checker) resolveDeleteRule(class *typed.Class, column *typed.Field, decl *syntax.Field) {
	row, _ := typed.Plain(column.Type).(*typed.Row)
	switch {
	case !decl.Cascade && !decl.Nullify || column.Type == typed.Invalid:
	case decl.Cascade && decl.Nullify:
		c.diags.Report(diag.TableMisuse, column.Span, "`@cascade` deletes this row and `@nullify` keeps it; choose one")
	case class.Table == nil || row == nil || !row.Ref || row.Class.Table == nil:
		c.diags.Report(diag.TableMisuse, column.Span, "`@cascade` and `@nullify` apply only to a column of a table whose type is `ref` to a table")
	case decl.Cascade:
		column.OnDelete = typed.Cascade
	case typed.IsOptional(column.Type):
		column.OnDelete = typed.Nullify
	default:
		c.diags.Report(diag.TableMisuse, column.Span, "`@nullify` stores nil, so the column must be `?%s`", column.Type)
	}
}

func (c *checker) resolveFill(f *file, class *typed.Class, column *typed.Field, decl *syntax.Field) {
	switch {
	case decl.Fill == nil && decl.WasType == nil:
		return
	case class.Table == nil || !class.Table.Durable:
		c.diags.Report(diag.TableMisuse, column.Span, "`@fill`, and `@was` with a type, convert stored rows, so they apply only to a column of a durable table")
		return
	case decl.Fill == nil:
		c.diags.Report(diag.TableMisuse, decl.WasType.Span(), "a change of type needs `@fill(…)` to say how; in it, `old` is the stored value")
		return
	}
	fill := partOf(column, typed.Fill, class, column.Type)
	fill.Self = &typed.Var{Name: "self", Span: column.Span, Type: class.ValueType()}
	if decl.WasType != nil {
		column.WasType = c.resolveType(f, decl.WasType, source.Span{})
		fill.Params = []*typed.Var{{Name: "old", Span: decl.WasType.Span(), Type: column.WasType}}
	}
	column.Fill = fill
	c.checkLater(f, fill, func(b *body) { b.formula(decl.Fill) })
}

// checkJSONNames refuses two fields of a class with one key in JSON.
func (c *checker) checkJSONNames(class *typed.Class) {
	keys := map[string]*typed.Field{}
	for _, field := range class.Fields {
		if first := keys[field.JSONName]; first != nil {
			c.diags.Report(diag.Duplicate, field.Span, "`%s` and `%s` are both %q in JSON; give one another key", first.Name, field.Name, field.JSONName).
				Relate(first.Span, "the other is here")
		}
		keys[field.JSONName] = field
	}
}

func (c *checker) declareMigration(f *file, decl *syntax.Migration) {
	name := syntax.Ident{At: decl.Name.At, Name: decl.Name.Value}
	if first := c.migrations[name.Name]; first != nil {
		c.reportDuplicate("migration", name.Span(), first.Span)
	}
	fn := &typed.Func{Named: f.named(name, decl.Doc, false), Kind: typed.Migration, Result: typed.Void}
	c.migrations[name.Name], c.prog.Migrations, f.Decls = fn, append(c.prog.Migrations, fn), append(f.Decls, fn)
	c.checkLater(f, fn, func(b *body) { b.function(decl.Body) })
}
