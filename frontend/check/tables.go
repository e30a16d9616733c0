package check

import (
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

const keyTypes = "a key is an Int, Float, Bool, Text, row, union without payloads, or an optional of one"

// A pendingBacklink waits until every table has its columns.
type pendingBacklink struct {
	file   *file
	owner  *typed.Class
	syntax *syntax.Field
	typed  *typed.Backlink
}

// checkTables checks what classes declare about storage and relations.
func (c *checker) checkTables() {
	for _, link := range c.backlinks {
		c.resolveBacklink(link)
	}
	stored := map[string]*typed.Class{}
	for _, decl := range c.classes {
		class := decl.typed
		for _, field := range class.Fields {
			if field.Unique {
				c.checkIndexable(class, field)
			}
		}
		if class.Table == nil {
			continue
		}
		if first := stored[class.Table.Name]; first != nil {
			c.diags.Report(diag.TableMisuse, class.Span, "two tables are stored as %q; give one another name with `@table(name: \"…\")`", class.Table.Name).
				Relate(first.Span, "the other is here")
		} else {
			stored[class.Table.Name] = class
		}
		for _, columns := range decl.syntax.Table.Indexes {
			if index := c.resolveColumns(class, columns, c.checkIndexable); index != nil {
				class.Table.Indexes = append(class.Table.Indexes, index)
			}
		}
		for _, columns := range decl.syntax.Table.Uniques {
			if key := c.resolveColumns(class, columns, c.checkIndexable); len(key) == 1 {
				key[0].Unique = true
			} else if key != nil {
				class.Table.Uniques = append(class.Table.Uniques, key)
			}
		}
		class.Table.Search = c.resolveColumns(class, decl.syntax.Table.Search, c.checkSearchable)
		c.checkDurableRefs(class)
	}
}

func (c *checker) checkIndexable(class *typed.Class, column *typed.Field) {
	if !isKey(column.Type) {
		c.diags.Report(diag.Meaningless, class.Span, "`%s` is `%s`, which cannot be indexed: %s", column.Name, column.Type, keyTypes)
	}
}

func (c *checker) checkSearchable(class *typed.Class, column *typed.Field) {
	if !sameOrInvalid(typed.Plain(column.Type), typed.Text) {
		c.diags.Report(diag.Meaningless, column.Span, "`%s` is `%s`, and only `Text` has words to search", column.Name, column.Type)
	}
}

// resolveColumns returns the columns that an argument of @table lists, or nil if one is missing.
func (c *checker) resolveColumns(class *typed.Class, names []syntax.Ident, check func(*typed.Class, *typed.Field)) (columns []*typed.Field) {
	for _, name := range names {
		column := c.fields[memberName{class, name.Name}]
		if column == nil {
			c.diags.Report(diag.Meaningless, class.Span, "`%s` has no column `%s` to index%s", class, name.Name, c.suggest(name.Name, membersOf(c.fields, class)))
			return nil
		}
		c.notes.decl(name, column)
		check(class, column)
		columns = append(columns, column)
	}
	return columns
}

func (c *checker) checkDurableRefs(class *typed.Class) {
	for _, column := range class.Fields {
		row, ok := typed.Plain(column.Type).(*typed.Row)
		if ok && row.Ref && class.Table.Durable && row.Class.Table != nil && !row.Class.Table.Durable {
			c.diags.Report(diag.VolatileRef, column.Span,
				"`%s` outlives a restart and `%s` does not, so this `ref` would dangle; make both durable or neither", class, row.Class)
		}
	}
}

// resolveBacklink leaves the link without a Source if it has an error.
func (c *checker) resolveBacklink(link pendingBacklink) {
	decl, site := link.syntax, link.typed.Span
	named := c.resolveName(link.file, decl.Type.Qualifier, site)
	source, _ := named.(*typed.Class)
	column := c.fields[memberName{named, decl.Type.Name.Name}]
	if column != nil {
		c.notes.decl(decl.Type.Name, column)
	}
	switch {
	case named == typed.Invalid:
	case link.owner.Table == nil:
		c.diags.Report(diag.TableMisuse, site, "only a table can have a `backlink`; put `@table` before `%s`", link.owner)
	case source == nil || source.Table == nil:
		c.diags.Report(diag.TableMisuse, site, "a `backlink` comes from a table, and `%s` is none", named)
	case column == nil:
		c.diags.Report(diag.TableMisuse, site, "`%s` has no column `%s`%s", source, decl.Type.Name.Name,
			c.suggest(decl.Type.Name.Name, membersOf(c.fields, source)))
	case column.Type == typed.Invalid:
	case !refersTo(column.Type, link.owner):
		c.diags.Report(diag.TableMisuse, site, "`%s.%s` is `%s`; a `backlink` here needs it to be `ref %s`", source, column.Name, column.Type, link.owner)
	case isAnnotated(decl):
		c.diags.Report(diag.Meaningless, site, "a `backlink` stores nothing; remove its annotation")
	case decl.Default != nil:
		c.diags.Report(diag.TableMisuse, site, "a `backlink` stores nothing; remove its default")
	default:
		link.typed.Source, link.typed.Column = source, column
		link.owner.Backlinks = append(link.owner.Backlinks, link.typed)
	}
}

func refersTo(t typed.Type, table *typed.Class) bool {
	row, ok := typed.Plain(t).(*typed.Row)
	return ok && row.Ref && row.Class == table
}

// isTable reports whether class has a table, and otherwise that it needs one.
func (c *checker) isTable(class *typed.Class, at syntax.Node) bool {
	if class.Table == nil {
		c.diags.Report(diag.TableMisuse, at.Span(), "`%s` is not a table, so its rows cannot be reached; put `@table` before the class", class)
	}
	return class.Table != nil
}

// refuseColumnPart reports a change in place to x, if x is or lies in a column.
func (b *body) refuseColumnPart(x typed.Expr) {
	if code, message := changeToCopy(x); code != "" {
		b.diags.Report(code, x.Where().Span, "%s", message)
	}
}

// warnOfCopy is refuseColumnPart for a call that may do more than change x.
func (b *body) warnOfCopy(x typed.Expr) {
	if code, message := changeToCopy(x); code != "" {
		b.diags.Report(diag.LostWrite, x.Where().Span, "%s", message)
	}
}

// changeToCopy says why a change in place to x would be lost. The code is "" if it would not.
func changeToCopy(x typed.Expr) (code diag.Code, message string) {
	for {
		switch e := x.(type) {
		case *typed.Convert:
			x = e.X
		case *typed.FieldRef:
			x = e.X
		case *typed.Index:
			x = e.X
		case *typed.GoField, *typed.GoName:
			return diag.GoInterop, "this would change only a copy of what Go has; read it into a variable, and change that"
		case *typed.ColumnRef:
			return diag.TableMisuse, "this would change only a copy of the column `" + e.Column.Name + "`; read it into a variable, change that, and assign it back"
		default:
			return "", ""
		}
	}
}
