package lower

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// containerMethods names the runtime's method for each builtin that is simply one.
var containerMethods = map[builtin.Op]string{
	builtin.Push: "Push", builtin.Latest: "Latest", builtin.Pop: "Pop", builtin.Shift: "Shift",
	builtin.Reverse: "Reverse", builtin.Slice: "Slice",
	builtin.Get: "Get", builtin.Set: "Set", builtin.Has: "Has", builtin.Remove: "Remove",
	builtin.Keys: "Keys", builtin.Values: "Values", builtin.KeyAt: "KeyAt", builtin.ValAt: "ValAt",
}

func (f *function) builtin(e *typed.BuiltinCall) ir.Expr {
	defer f.noteEffects(f.facts.Own(e))
	switch e.Func.Op {
	case builtin.Plain:
		return f.plainBuiltin(e)
	case builtin.Len:
		return f.length(e.Args[0])
	case builtin.Fail:
		f.emit(raise(call(rt("Failure"), f.expr(e.Args[0]), f.siteOf(e))))
		return f.zeroUnlessVoid(e.Type())
	case builtin.Rethrow:
		f.emit(raise(call(rt("Rethrown"), f.expr(e.Args[0]), f.siteOf(e))))
		return f.zeroUnlessVoid(e.Type())
	case builtin.Min, builtin.Max:
		return f.extreme(e)
	case builtin.Clone:
		return f.copyWith(cloning, f.expr(e.Args[0]), e.Type())
	case builtin.Range:
		return call(rt("Range"), f.withTraits(e, f.operands(e.Args...))...)
	case builtin.First:
		return f.first(e.Args[0])
	case builtin.Sort:
		return call(rt(sorterFor(e.Args[0].Type().(*typed.List).Elem)), f.expr(e.Args[0]))
	case builtin.Send, builtin.Call, builtin.Monitor, builtin.After:
		return f.message(e)
	case builtin.Find:
		return call(db("Lookup"), f.task, f.tables[e.Table].descriptor, f.expr(e.Args[0]))
	case builtin.Matches, builtin.Relevance:
		return method(f.tables[e.Table].words, pascal(e.Func.Name), f.withTraits(e, f.operands(e.Args...))...)
	case builtin.TableVersion:
		return method(f.tables[e.Table].descriptor, "Version", f.task)
	case builtin.TableWait:
		return method(f.tables[e.Table].descriptor, "Wait", f.withTraits(e, f.operands(e.Args...))...)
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
	return call(from(runtimeRoot+pkg)(name), f.withTraits(e, f.plainArgs(e))...)
}

// withTraits puts the task before args and the site after them, as e's builtin asks.
func (f *function) withTraits(e *typed.BuiltinCall, args []ir.Expr) (all []ir.Expr) {
	if e.Func.Has(builtin.Task) {
		all = append(all, f.task)
	}
	all = append(all, args...)
	if e.Func.Has(builtin.Traps) {
		all = append(all, f.siteOf(e))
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
	receiver, event := f.keepAs("target", object), variable("event", goInt64)
	return f.entered(nil, func(g *function) {
		g.drop(g.invoke(target.Type().(*typed.Interface).Methods[0], []ir.Expr{receiver, event}))
	}, event)
}

func (f *function) containerOp(e *typed.BuiltinCall) ir.Expr {
	args := f.operands(e.Args...)
	if _, isList := e.Args[0].Type().(*typed.List); isList && e.Func.Op == builtin.Get {
		return f.element(e.Args[0], args, f.siteOf(e))
	}
	return method(args[0], containerMethods[e.Func.Op], f.withTraits(e, args[1:])...)
}

func (f *function) length(of typed.Expr) ir.Expr {
	if q := f.planner.AsQuery(of); q != nil {
		return f.queryCount(q)
	}
	if count := f.queries.groupSize(of); count != nil {
		return count
	}
	if items := f.itemsOf(of); items != nil {
		return convert(goInt64, call(goLen, items))
	}
	x := f.expr(of)
	if constant, ok := x.(*ir.Text); ok {
		return integer(int64(len(constant.Value)))
	}
	if _, isText := of.Type().(typed.Basic); isText {
		return convert(goInt64, call(goLen, x))
	}
	return method(x, "Len")
}

func (f *function) first(list typed.Expr) ir.Expr {
	if one := f.planner.First(list); one != nil {
		return f.queryOne(one)
	}
	pair := method(f.expr(list), "First")
	if elem := list.Type().(*typed.List).Elem; hasNil(elem) || typed.IsOptional(elem) {
		return field(call(rt("Maybe"), pair), "Val")
	}
	return call(rt("Maybe"), pair)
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
