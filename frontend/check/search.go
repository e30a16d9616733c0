package check

import (
	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/typed"
)

// checkSearch checks matches or relevance.
func (u *builtinUse) checkSearch() typed.Type {
	written := u.next()
	row, table := u.row(written, u.out.At)
	u.out.Args, u.out.Table = append(u.out.Args, row), table
	switch {
	case table == nil:
		return typed.Invalid
	case table.Table.Search == nil:
		u.diags.Report(diag.TableMisuse, written.Span(), "`%s` has no words to search; name its columns of text in `@table(search: […])`", table)
		return typed.Invalid
	}
	if u.take(typed.Text); u.out.Func.Op == builtin.Matches {
		return typed.Bool
	}
	return typed.Float
}
