package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// storedValue is [values.Stored] for x, the value of e. It spares a text a copy that it does not need.
func (f *function) storedValue(e typed.Expr, x ir.Expr, column *typed.Field, at ir.Expr) ir.Expr {
	if facts.IsText(column.Type) && f.ownsItsBytes(e) {
		return x
	}
	return values.Stored(f.Unit, x, column.Type, at)
}

// ownsItsBytes reports whether the text e cannot be a part of a larger one.
func (f *function) ownsItsBytes(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.TextLit, *typed.ConstRef, *typed.Zero, *typed.ColumnRef:
		return true
	case *typed.Convert:
		return e.Kind == typed.Format || f.ownsItsBytes(e.X)
	case *typed.Call:
		return e.Func.Kind == typed.Default && f.ownsItsBytes(f.inlineDefault(e.Func))
	case *typed.Concat: // Go allocates, unless all parts but one are empty
		return slices.ContainsFunc(flatten(e), func(part typed.Expr) bool {
			literal, isLiteral := part.(*typed.TextLit)
			formatted, isConverted := part.(*typed.Convert)
			return isLiteral && literal.Value != "" || isConverted && formatted.Kind == typed.Format
		})
	}
	return false
}

// insert returns the new row's handle.
func (f *function) insert(e *typed.Insert) ir.Expr {
	t := f.Tables[e.Class]
	var exprs []typed.Expr
	// Packing and dropping both come after all fields have been evaluated.
	evaluateFirst, packs := len(t.Columns) < len(e.Inits), false
	for _, init := range e.Inits {
		exprs = append(exprs, init.Value)
		evaluateFirst = evaluateFirst || packs && f.Facts.Of(init.Value).Has(facts.Impure)
		packs = packs || plan.IsPacked(init.Field.Type)
	}
	var items []ir.Item
	for i, value := range f.operands(exprs...) {
		if evaluateFirst {
			value = f.KeepAs(emit.Camel(e.Inits[i].Field.Name), value)
		}
		if column := e.Inits[i].Field; slices.Contains(t.Columns, column) {
			items = append(items, ir.Item{Field: f.Names.Of[column], Value: f.storedValue(e.Inits[i].Value, value, column, f.SiteOf(e))})
		}
	}
	f.noteEffects(facts.WritesTables)
	return Method(t.Descriptor, "Insert", f.Task, Composite(t.RowType(), items...), f.SiteOf(e))
}

func (f *function) update(e *typed.Update) {
	t, at := f.TableOf(e.Row), f.SiteOf(e)
	exprs := []typed.Expr{e.Row}
	for _, init := range e.Inits {
		exprs = append(exprs, init.Value)
	}
	// The edit runs under the store's lock, so all is evaluated, and then packed, before it.
	values := f.operands(exprs...)
	handle := f.KeepAs("row", values[0])
	for i, init := range e.Inits {
		values[i] = f.KeepAs(emit.Camel(init.Field.Name), values[i+1])
	}
	row := Variable("r", Pointer(t.RowType()))
	edit := &ir.Closure{Params: []*ir.Var{row}}
	write := Call(DB("Update"), f.Task, t.Descriptor, handle, edit, at)
	for i, init := range e.Inits {
		value := f.KeepAs(emit.Camel(init.Field.Name), f.storedValue(init.Value, values[i], init.Field, at))
		edit.Body = append(edit.Body, Assign(Field(row, f.Names.Of[init.Field]), value))
		write.Args = append(write.Args, t.ColumnVar[init.Field])
	}
	f.Emit(Do(write))
}

func (f *function) column(e *typed.ColumnRef) ir.Expr {
	if row := f.queries.rowOf(e.Row); row != nil {
		return values.Loaded(f.Unit, Field(row, f.Names.Of[e.Column]), e.Type())
	}
	return values.Loaded(f.Unit, Method(f.TableOf(e.Row).ColumnVar[e.Column], "Get", f.Task, f.expr(e.Row), f.SiteOf(e)), e.Type())
}

func (f *function) setColumn(target *typed.ColumnRef, value typed.Expr) {
	// A trap is located at the column, but it is the write that may call checks.
	args, at := f.operands(target.Row, value), f.SiteOf(&typed.Assign{Place: target.Place, Target: target})
	column := f.TableOf(target.Row).ColumnVar[target.Column]
	f.Emit(Do(Method(column, "Set", f.Task, args[0], f.storedValue(value, args[1], target.Column, at), at)))
}

func (f *function) backlink(e *typed.BacklinkRef) ir.Expr {
	source := f.Tables[e.Backlink.Source]
	return Method(source.IndexVar[source.IndexOn(e.Backlink.Column)], "Referrers", f.Task, Convert(GoInt64, f.expr(e.Row)))
}
