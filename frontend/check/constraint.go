package check

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// constraint checks a @check. Its condition must be judged before there is a
// row or an object, so each `self.field` in it becomes a parameter.
func (b *body) constraint(check *typed.Check, written syntax.Check) {
	if message, ok := b.fold(b.convertTo(written.Message, into(typed.Text))).(*typed.TextLit); ok {
		check.Message = message.Value
	}
	b.constrains, b.standsFor = check, map[*typed.Var]*varPath{}
	b.formula(written.Cond)
	typed.Inspect(b.fn.Body, func(n typed.Node) bool {
		if reason := impurity(n); reason != "" {
			b.diags.Report(diag.TableMisuse, n.Where().Span, "a `@check` can use only its own fields, constants and builtins, and this %s", reason)
			return false
		}
		return true
	})
}

// constrained returns the parameter of a @check that e stands for, or nil.
func (b *body) constrained(e syntax.Expr) typed.Expr {
	if b.constrains == nil {
		return nil
	}
	class, owner := b.constrains.Cond.Class, e
	var field *typed.Field
	if member, ok := e.(*syntax.Selector); ok {
		if owner, field = member.X, b.fields[memberName{class, member.Name.Name}]; field == nil {
			return nil
		}
	}
	if name, ok := owner.(*syntax.Ident); !ok || name.Name != "self" || b.lookupVar("self") != nil {
		return nil
	}
	param := &typed.Var{Name: "row", Type: class.ValueType()}
	if field != nil {
		b.notes.decl(e.(*syntax.Selector).Name, field)
		param = &typed.Var{Name: field.Name, Type: field.Type}
	} else if class.Table == nil {
		return b.bad(diag.TableMisuse, e.Span(), "a `@check` uses `self` only to read its fields")
	}
	cond := b.constrains.Cond
	i := slices.Index(b.constrains.Reads, field)
	if i < 0 {
		i, cond.Params, b.constrains.Reads = len(cond.Params), append(cond.Params, param), append(b.constrains.Reads, field)
		b.standsFor[param] = &varPath{root: &variable{Var: param}}
	}
	return read(cond.Params[i], e.Span())
}

// impurity says why n itself could give another result for the same fields, or
// change something. It is empty if n cannot.
func impurity(n typed.Node) string {
	switch n := n.(type) {
	case *typed.Call:
		return "calls a function"
	case *typed.InterfaceCall, *typed.GoCall, *typed.GoName, *typed.Spawn:
		return "runs other code"
	case *typed.New:
		if n.Class.Closure {
			return "makes a function"
		}
	case *typed.ColumnRef, *typed.BacklinkRef, *typed.Insert, *typed.Update, *typed.Delete, *typed.Transaction:
		return "uses a table"
	case *typed.Query:
		if n.From.Table != nil || slices.ContainsFunc(n.Clauses, func(c *typed.Clause) bool { return c.Join != nil && c.Join.Source.Table != nil }) {
			return "uses a table"
		}
	case *typed.Assign:
		if _, isVariable := n.Target.(*typed.Local); !isVariable {
			return "changes an object"
		}
	case *typed.BuiltinCall:
		if n.Func.Has(builtin.Task|builtin.Observes|builtin.Acts|builtin.Mutates) || n.Func.Op == builtin.Encode && holdsRow(n.Args[0].Type()) {
			return "depends on more than its arguments, or changes something"
		}
	}
	return ""
}

func holdsRow(t typed.Type) (holds bool) {
	typed.EachWithin(t, func(t typed.Type) { holds = holds || isRow(t) })
	return holds
}
