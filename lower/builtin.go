package lower

import (
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	"wo/lower/json"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// containerMethods names the runtime's method for each builtin that is simply one.
var containerMethods = map[builtin.Op]string{
	builtin.Push: "Push", builtin.Latest: "Latest", builtin.Pop: "Pop", builtin.Shift: "Shift",
	builtin.Reverse: "Reverse", builtin.Slice: "Slice",
	builtin.Get: "Get", builtin.Set: "Set", builtin.Has: "Has", builtin.Remove: "Remove",
	builtin.Keys: "Keys", builtin.Values: "Values", builtin.KeyAt: "KeyAt", builtin.ValAt: "ValAt",
}

func (f *function) builtin(e *typed.BuiltinCall) ir.Expr {
	defer f.noteEffects(f.Facts.Own(e))
	switch e.Func.Op {
	case builtin.Plain:
		return f.plainBuiltin(e)
	case builtin.Len:
		return f.length(e.Args[0])
	case builtin.Fail:
		f.Emit(Raise(Call(RT("Failure"), f.expr(e.Args[0]), f.SiteOf(e))))
		return f.zeroUnlessVoid(e.Type())
	case builtin.Rethrow:
		f.Emit(Raise(Call(RT("Rethrown"), f.expr(e.Args[0]), f.SiteOf(e))))
		return f.zeroUnlessVoid(e.Type())
	case builtin.Min, builtin.Max:
		return f.extreme(e)
	case builtin.Clone:
		return values.Clone(f.Unit, f.expr(e.Args[0]), e.Type())
	case builtin.Range:
		return Call(RT("Range"), f.withTraits(e, f.operands(e.Args...))...)
	case builtin.First:
		return f.first(e.Args[0])
	case builtin.Sort:
		return Call(RT(sorterFor(e.Args[0].Type().(*typed.List).Elem)), f.expr(e.Args[0]))
	case builtin.Send, builtin.Call, builtin.Monitor, builtin.After:
		return f.message(e)
	case builtin.Find:
		return Call(DB("Lookup"), f.Task, f.Tables[e.Table].Descriptor, f.expr(e.Args[0]))
	case builtin.Matches, builtin.Relevance:
		return Method(f.Tables[e.Table].Words, emit.Pascal(e.Func.Name), f.withTraits(e, f.operands(e.Args...))...)
	case builtin.TableVersion:
		return Method(f.Tables[e.Table].Descriptor, "Version", f.Task)
	case builtin.TableWait:
		return Method(f.Tables[e.Table].Descriptor, "Wait", f.withTraits(e, f.operands(e.Args...))...)
	case builtin.Traits:
		return f.traitsOf(e)
	case builtin.Encode:
		return f.encode(e)
	case builtin.Decode:
		return f.decode(e)
	}
	return f.containerOp(e)
}

func (f *function) plainBuiltin(e *typed.BuiltinCall) ir.Expr {
	pkg, name := e.Func.GoFunc()
	return Call(Runtime(pkg)(name), f.withTraits(e, f.plainArgs(e))...)
}

// withTraits puts the task before args and the site after them, as e's builtin asks.
func (f *function) withTraits(e *typed.BuiltinCall, args []ir.Expr) (all []ir.Expr) {
	if e.Func.Has(builtin.Task) {
		all = append(all, f.Task)
	}
	all = append(all, args...)
	if e.Func.Has(builtin.Traps) {
		all = append(all, f.SiteOf(e))
	}
	return all
}

func (f *function) plainArgs(e *typed.BuiltinCall) []ir.Expr {
	list := make([]operand, len(e.Args))
	for i, arg := range e.Args {
		if e.Func.Params[i] == builtin.Callback {
			list[i] = f.prepare(func() ir.Expr { return f.callback(arg) })
		} else {
			list[i] = f.operand(arg)
		}
	}
	return f.sequence(list...)
}

// callback makes an rt.Callback of an interface value.
func (f *function) callback(target typed.Expr) ir.Expr {
	object := f.expr(target)
	if converted, ok := object.(*ir.Convert); ok && converted.Implicit {
		object = converted.X // the class has the method too, and needs no interface
	}
	receiver, event := f.KeepAs("target", object), Variable("event", GoInt64)
	return f.Entered(nil, func(g *emit.Func) {
		g.Drop(g.Invoke(target.Type().(*typed.Interface).Methods[0], []ir.Expr{receiver, event}))
	}, event)
}

func (f *function) containerOp(e *typed.BuiltinCall) ir.Expr {
	args := f.operands(e.Args...)
	switch list := e.Args[0]; {
	case e.Func.Op == builtin.Get && isList(list):
		return f.element(list, args, f.SiteOf(e))
	case e.Func.Op == builtin.Push && f.resizes.looksLikeQueue(list):
		return Method(args[0], "Enqueue", args[1])
	}
	return Method(args[0], containerMethods[e.Func.Op], f.withTraits(e, args[1:])...)
}

func (f *function) length(of typed.Expr) ir.Expr {
	if q := f.Planner.AsQuery(of); q != nil {
		return f.queryCount(q)
	}
	if count := f.queries.groupSize(of); count != nil {
		return count
	}
	if items := f.itemsOf(of); items != nil {
		return Convert(GoInt64, Call(GoLen, items))
	}
	x := f.expr(of)
	if constant, ok := x.(*ir.Text); ok {
		return Integer(int64(len(constant.Value)))
	}
	if _, isText := of.Type().(typed.Basic); isText {
		return Convert(GoInt64, Call(GoLen, x))
	}
	return Method(x, "Len")
}

func (f *function) first(list typed.Expr) ir.Expr {
	if one := f.Planner.First(list); one != nil {
		return f.queryOne(one)
	}
	pair := Method(f.expr(list), "First")
	if elem := list.Type().(*typed.List).Elem; emit.HasNil(elem) || typed.IsOptional(elem) {
		return Field(Call(RT("Maybe"), pair), "Val")
	}
	return Call(RT("Maybe"), pair)
}

func sorterFor(elem typed.Type) string {
	switch elem {
	case typed.Float:
		return "SortFloats"
	case typed.Bool:
		return "SortBools"
	}
	return "Sort"
}

func (f *function) decode(e *typed.BuiltinCall) ir.Expr {
	return json.Decode(f.Func, e, emit.Content(f.expr(e.Args[0]), e.Args[0].Type())) // nil fails as "" does
}

// encode locks the tables once for all the rows of a container, and not for each.
func (f *function) encode(e *typed.BuiltinCall) ir.Expr {
	value, t := f.expr(e.Args[0]), e.Args[0].Type()
	manyRows := f.Facts.Concurrent && f.Facts.Own(e).Has(facts.ReadsTables) && typed.KindOf(t) != typed.CopyKind
	if manyRows {
		value = f.KeepAs("rows", value)
	}
	return f.viewed("View", manyRows, GoString, func() ir.Expr { return json.Encode(f.Func, e, value) })
}
