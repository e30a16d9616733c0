package lower

import (
	"fmt"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// expr lowers e. The value is nil if e has none and needs nothing more done.
func (f *function) expr(e typed.Expr) ir.Expr {
	switch e := e.(type) {
	case *typed.IntLit, *typed.FloatLit, *typed.BoolLit, *typed.TextLit:
		return literal(e)
	case *typed.ConstRef:
		return f.constRef(e.Const)
	case *typed.Zero:
		return values.Zero(f.Unit, e.Type())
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
			return emit.Present(f.expr(e.X), e.X.Type())
		}
		return Not(emit.Present(f.expr(e.X), e.X.Type()))
	case *typed.In:
		return f.in(e)
	case *typed.Concat:
		return concat(f.operands(flatten(e)...))
	case *typed.Convert:
		return f.convert(e)
	case *typed.New:
		return f.newObject(e)
	case *typed.NewVariant:
		return f.NewVariant(e.Variant, f.operands(e.Args...))
	case *typed.NewList:
		return Call(RT("NewList", f.GoType(e.Type().(*typed.List).Elem)), f.operands(e.Elems...)...)
	case *typed.FieldRef:
		f.hazard |= loads
		return Field(f.expr(e.X), f.Names.Of[e.Field])
	case *typed.Index:
		return f.index(e)
	case *typed.Call:
		return f.call(e)
	case *typed.InterfaceCall:
		return f.callWith(e.Method, e, f.operands(e.Args...))
	case *typed.BuiltinCall:
		return f.polled(e, f.builtin(e))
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
		return f.AsInt(f.insert(e), &typed.Row{Class: e.Class})
	case *typed.Update:
		f.update(e)
		return nil
	case *typed.Delete:
		return Method(f.TableOf(e.Row).Descriptor, "Delete", f.Task, f.expr(e.Row), f.SiteOf(e))
	case *typed.ColumnRef:
		return f.column(e)
	case *typed.BacklinkRef:
		return f.backlink(e)
	case *typed.Query:
		return f.queryList(e)
	case *typed.Aggregate:
		return f.aggregate(e)
	case *typed.GoCall, *typed.GoName, *typed.GoField, *typed.GoStore, *typed.GoNew:
		return f.polled(e, f.goExpr(e))
	}
	panic(fmt.Sprintf("lower: unexpected %T", e))
}

// result lowers e, for which Go has only a statement, into a variable.
func (f *function) result(e typed.Expr) ir.Expr {
	result := f.Declare("result", f.GoType(e.Type()))
	f.into(e, sink{target: result, isZero: true})
	return result
}

// zeroUnlessVoid stands in for the value of a block that leaves.
func (f *function) zeroUnlessVoid(t typed.Type) ir.Expr {
	if t == typed.Void {
		return nil
	}
	return values.Zero(f.Unit, t)
}

// inits lowers the fields of a constructor, leaving out those that are nil anyway.
func (f *function) inits(inits []typed.Init) (items []ir.Item) {
	var exprs []typed.Expr
	for _, init := range inits {
		if _, isZero := init.Value.(*typed.Zero); !isZero {
			exprs = append(exprs, init.Value)
			items = append(items, ir.Item{Field: f.Names.Of[init.Field]})
		}
	}
	for i, value := range f.operands(exprs...) {
		items[i].Value = value
	}
	return items
}

func (f *function) index(e *typed.Index) ir.Expr {
	args := f.sequence(f.indexed(e.X), f.operand(e.Key))
	m, isMap := e.X.Type().(*typed.Map)
	switch {
	case !isMap:
		return f.element(e.X, args, f.SiteOf(e))
	case emit.HasNil(m.Value) || typed.IsOptional(m.Value):
		return Method(args[0], "Value", args[1])
	}
	return Call(RT("Maybe"), Method(args[0], "Lookup", args[1]))
}

func (f *function) call(e *typed.Call) ir.Expr {
	if e.Func.Kind == typed.Default {
		return f.defaultOf(e.Func, f.SiteOf(e))
	}
	return f.callWith(e.Func, e, f.operands(e.Args...))
}

func (f *function) callWith(callee facts.Callee, e typed.Expr, args []ir.Expr) ir.Expr {
	f.noteEffects(f.Facts.OfCallee(callee))
	c := f.Invoke(callee, args)
	c.Frame.Site = f.FrameSite(e)
	return c
}

// noteEffects records the hazard of a call. One that waits may let another
// request change what this one is reading.
func (f *function) noteEffects(effects facts.Effect) {
	if effects.Has(facts.Mutates) || f.Facts.Concurrent && effects.Has(facts.Acts|facts.WritesTables) {
		f.hazard |= mutates
	}
}

// inlineDefault returns the expression of a default that cannot trap, and so can
// stand where it is used. For others it returns nil.
func (f *function) inlineDefault(fn *typed.Func) typed.Expr {
	if f.TakesSite(fn) {
		return nil
	}
	return fn.Body.Stmts[0].(*typed.Return).Value
}

func (f *function) defaultOf(fn *typed.Func, at ir.Expr) ir.Expr {
	if value := f.inlineDefault(fn); value != nil {
		return f.expr(value)
	}
	f.noteEffects(f.Facts.OfCallee(fn))
	return f.CallDefault(fn, at)
}

func (f *function) mapLiteral(e *typed.NewMap) ir.Expr {
	if len(e.Entries) == 0 {
		return values.Zero(f.Unit, e.Type())
	}
	m := f.Temp("entries", values.Zero(f.Unit, e.Type()))
	for _, entry := range e.Entries {
		f.Emit(Do(Method(m, "Set", f.operands(entry.Key, entry.Value)...)))
	}
	return m
}
