package lower

import (
	"fmt"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// expr lowers e. The value is nil if e has none and needs nothing more done.
func (f *function) expr(e typed.Expr) ir.Expr {
	switch e := e.(type) {
	case *typed.IntLit, *typed.FloatLit, *typed.BoolLit, *typed.TextLit:
		return literal(e)
	case *typed.ConstRef:
		return f.constRef(e.Const)
	case *typed.Zero:
		return f.zero(e.Type())
	case *typed.NewMap:
		return f.mapLiteral(e)
	case *typed.Local:
		return f.vars[e.Var]
	case *typed.Unary:
		return unary(e.Op, f.expr(e.X))
	case *typed.Binary:
		return f.binary(e)
	case *typed.IsNil:
		if e.Negated {
			return present(f.expr(e.X), e.X.Type())
		}
		return not(present(f.expr(e.X), e.X.Type()))
	case *typed.In:
		return f.in(e)
	case *typed.Concat:
		return concat(f.operands(flatten(e)...))
	case *typed.Convert:
		return f.convert(e)
	case *typed.New:
		return f.newObject(e)
	case *typed.NewVariant:
		return f.newVariant(e.Variant, f.operands(e.Args...))
	case *typed.NewList:
		return call(rt("NewList", f.goType(e.Type().(*typed.List).Elem)), f.operands(e.Elems...)...)
	case *typed.FieldRef:
		f.hazard |= loads
		return field(f.expr(e.X), f.names.of[e.Field])
	case *typed.Index:
		return f.index(e)
	case *typed.Call:
		return f.call(e)
	case *typed.InterfaceCall:
		return f.callWith(e.Method, e, f.operands(e.Args...))
	case *typed.BuiltinCall:
		return f.builtin(e)
	case *typed.Spawn:
		return f.spawn(e)
	case *typed.Block:
		if e.Value != nil {
			f.stmts(e.Stmts)
			return f.expr(e.Value)
		}
		f.block(e, discard)
		return f.zeroUnlessVoid(e.Type())
	case *typed.Switch:
		switch {
		case hasFallback(e):
			return f.fallback(e)
		case leavesOnNil(e):
			return f.guard(e)
		}
		return f.result(e)
	case *typed.Match, *typed.Try:
		return f.result(e)
	case *typed.Insert:
		return f.asInt(f.insert(e), &typed.Row{Class: e.Class})
	case *typed.Update:
		f.update(e)
		return nil
	case *typed.Delete:
		return method(f.tableOf(e.Row).descriptor, "Delete", f.task, f.expr(e.Row), f.siteOf(e))
	case *typed.ColumnRef:
		return f.column(e)
	case *typed.BacklinkRef:
		return f.backlink(e)
	case *typed.Query:
		return f.queryList(e)
	case *typed.Aggregate:
		return f.aggregate(e)
	case *typed.GoCall, *typed.GoName, *typed.GoField, *typed.GoStore, *typed.GoNew:
		return f.goExpr(e)
	}
	panic(fmt.Sprintf("lower: unexpected %T", e))
}

// result lowers e, for which Go has only a statement, into a variable.
func (f *function) result(e typed.Expr) ir.Expr {
	result := f.declare("result", f.goType(e.Type()))
	f.into(e, sink{target: result, isZero: true})
	return result
}

// zeroUnlessVoid stands in for the value of a block that leaves.
func (l *lowerer) zeroUnlessVoid(t typed.Type) ir.Expr {
	if t == typed.Void {
		return nil
	}
	return l.zero(t)
}

// inits lowers the fields of a constructor, leaving out those that are nil anyway.
func (f *function) inits(inits []typed.Init) (items []ir.Item) {
	var exprs []typed.Expr
	for _, init := range inits {
		if _, isZero := init.Value.(*typed.Zero); !isZero {
			exprs = append(exprs, init.Value)
			items = append(items, ir.Item{Field: f.names.of[init.Field]})
		}
	}
	for i, value := range f.operands(exprs...) {
		items[i].Value = value
	}
	return items
}

func (l *lowerer) newVariant(v *typed.Variant, args []ir.Expr) ir.Expr {
	if v.Union.Bare {
		return l.bareVariant(v)
	}
	value := l.filled(l.named(v), v.Fields, args)
	if len(args) > 0 {
		value = addressOf(value)
	}
	return implicit(l.named(v.Union), value)
}

// filled is a struct literal with a value for each field.
func (l *lowerer) filled(t ir.Type, fields []*typed.Field, values []ir.Expr) ir.Expr {
	items := make([]ir.Item, len(fields))
	for i, field := range fields {
		items[i] = ir.Item{Field: l.names.of[field], Value: values[i]}
	}
	return composite(t, items...)
}

func (f *function) index(e *typed.Index) ir.Expr {
	args := f.operands(e.X, e.Key)
	m, isMap := e.X.Type().(*typed.Map)
	switch {
	case !isMap:
		return f.element(e.X, args, f.siteOf(e))
	case hasNil(m.Value) || typed.IsOptional(m.Value):
		return method(args[0], "Value", args[1])
	}
	return call(rt("Maybe"), method(args[0], "Lookup", args[1]))
}

func (f *function) call(e *typed.Call) ir.Expr {
	if e.Func.Kind == typed.Default {
		return f.defaultOf(e.Func, f.siteOf(e))
	}
	return f.callWith(e.Func, e, f.operands(e.Args...))
}

func (f *function) callWith(callee facts.Callee, e typed.Expr, args []ir.Expr) ir.Expr {
	f.noteEffects(f.facts.OfCallee(callee))
	c := f.invoke(callee, args)
	c.Frame.Site = f.frameSite(e)
	return c
}

// noteEffects records the hazard of a call. One that waits may let another
// request change what this one is reading.
func (f *function) noteEffects(effects facts.Effect) {
	if effects.Has(facts.Mutates) || f.facts.Concurrent && effects.Has(facts.Acts|facts.WritesTables) {
		f.hazard |= mutates
	}
}

// inlineDefault returns the expression of a default that cannot trap, and so can
// stand where it is used. For others it returns nil.
func (l *lowerer) inlineDefault(fn *typed.Func) typed.Expr {
	if l.facts.OfCallee(fn).Has(facts.Traps) {
		return nil
	}
	return fn.Body.Stmts[0].(*typed.Return).Value
}

func (f *function) defaultOf(fn *typed.Func, at ir.Expr) ir.Expr {
	if value := f.inlineDefault(fn); value != nil {
		return f.expr(value)
	}
	f.noteEffects(f.facts.OfCallee(fn))
	c := f.invoke(fn, nil)
	c.Args, c.Frame = append(c.Args, at), nil
	return c
}
