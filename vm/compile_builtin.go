package vm

//go:generate go run ./internal/bindgen bindings.go

import (
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
)

func (c *compiler) builtin(dst reg, e *typed.BuiltinCall) {
	args, name := e.Args, e.Func.String()
	switch e.Func.Op {
	case builtin.Plain:
		c.plainBuiltin(dst, e)
	case builtin.Len:
		c.length(dst, e)
	case builtin.Fail:
		c.emit(opFail, c.operand(args[0]), 0, 0).detail = c.blame(e)
	case builtin.Rethrow:
		c.apply(dst, name, rethrow, e, args...)
	case builtin.Min, builtin.Max:
		c.apply(dst, name, lesserOrGreater(e.Func.Op, formOf(e.Type())), e, args...)
	case builtin.Clone:
		copied := c.deepCopier(e.Type())
		c.apply(dst, name, func(_ *rt.Task, a []value, _ rt.Site) value { return copied(a[0]) }, e, args...)
	case builtin.Range:
		c.apply(dst, name, numbers, e, args...)
	case builtin.Push:
		c.push(c.operand(args[0]), c.operand(args[1]), args[1].Type())
	case builtin.Set:
		c.setEntry(args[0].Type().(*typed.Map), c.operand(args[0]), c.operand(args[1]), c.operand(args[2]), e)
	case builtin.Send, builtin.Call, builtin.Monitor, builtin.After:
		c.message(dst, e)
	case builtin.Find:
		c.apply(dst, name, c.tables[e.Table].lookup, e, args...)
	case builtin.Matches, builtin.Relevance:
		c.apply(dst, name, c.tables[e.Table].searcher(e.Func.Op), e, args...)
	case builtin.TableVersion, builtin.TableWait:
		c.apply(dst, name, c.tables[e.Table].watcher(e.Func.Op), e, args...)
	case builtin.Traits:
		c.apply(dst, name, c.traitsOf(facts.Asked(e)), e, args...)
	case builtin.Encode:
		c.apply(dst, name, c.encoderOf(e), e, args...)
	case builtin.Decode:
		text := c.window(args[0])
		c.gather(link)
		c.native(dst, name, c.decoderOf(e), text, 2, e)
	default:
		if t, isMap := args[0].Type().(*typed.Map); isMap {
			c.apply(dst, name, mapBuiltin(e.Func.Op, t), e, args...)
			return
		}
		if one := c.planner.First(args[0]); one != nil && e.Func.Op == builtin.First {
			args = []typed.Expr{one}
		}
		c.apply(dst, name, listBuiltin(e.Func.Op, args[0].Type().(*typed.List).Elem), e, args...)
	}
}

func (c *compiler) plainBuiltin(dst reg, e *typed.BuiltinCall) {
	switch name := e.Func.String(); {
	case name == "float":
		c.emit(opFloat, dst, c.operand(e.Args[0]), 0)
	case name == "math.sqrt":
		c.emit(opSqrt, dst, c.operand(e.Args[0]), 0)
	case name == "byte_at":
		c.emit(opByte, dst, c.operand(e.Args[0]), c.operand(e.Args[1])).detail = c.blame(e)
	default:
		c.native(dst, name, bindings[name], c.builtinArgs(e), len(e.Args), e)
	}
}

func (c *compiler) push(list, item reg, t typed.Type) {
	c.emitK(opPush, list, item, rt.BoolToInt(formOf(t) <= floatForm))
}

func (c *compiler) length(dst reg, e *typed.BuiltinCall) {
	x := e.Args[0]
	if q := c.planner.AsQuery(x); q != nil {
		c.countQuery(dst, q)
		return
	}
	if g := c.groupOf(x); g != nil {
		c.move(dst, g.size)
		return
	}
	switch t := x.Type().(type) {
	case *typed.List:
		c.emit(opLen, dst, c.operand(x), 0)
	case *typed.Map:
		c.apply(dst, "len", mapLen(mapKindOf(t)), e, x)
	default:
		c.emit(opNumber, dst, c.operand(x), 0)
	}
}

func rethrow(_ *rt.Task, a []value, at rt.Site) value {
	f := a[0].fields(7)
	e := &rt.Error{
		Code: f[0].int(), Line: f[1].int(), Method: f[2].text(), Msg: f[3].text(),
		Field: f[4].text(), File: f[5].text(), Stack: f[6].text(),
	}
	panic(rt.Rethrown(e, at))
}

// lesserOrGreater is min or max, on values of the given form.
func lesserOrGreater(op builtin.Op, f form) native {
	less := func(a, b value) bool { return a.int() < b.int() }
	switch f {
	case floatForm:
		less = func(a, b value) bool { return rt.FloatCmp(a.float(), b.float()) < 0 }
	case textForm:
		less = func(a, b value) bool { return a.text() < b.text() }
	}
	if op == builtin.Min {
		return func(_ *rt.Task, a []value, _ rt.Site) value { return either(less(a[1], a[0]), a[1], a[0]) }
	}
	return func(_ *rt.Task, a []value, _ rt.Site) value { return either(less(a[0], a[1]), a[1], a[0]) }
}

// numbers is range.
func numbers(_ *rt.Task, a []value, at rt.Site) value {
	return ofItems(mapSlice(rt.Range(a[0].int(), a[1].int(), at).Items, ofInt))
}

func listBuiltin(op builtin.Op, elem typed.Type) native {
	switch op {
	case builtin.Get:
		return func(_ *rt.Task, a []value, at rt.Site) value { return a[0].list().At(a[1].int(), at) }
	case builtin.First:
		mark := needsMark(elem)
		return func(_ *rt.Task, a []value, _ rt.Site) value {
			v, found := a[0].list().First()
			return either(found && mark, v.some(), v)
		}
	case builtin.Latest:
		return func(_ *rt.Task, a []value, at rt.Site) value { return a[0].list().Latest(at) }
	case builtin.Pop:
		return func(_ *rt.Task, a []value, at rt.Site) value { return a[0].list().Pop(at) }
	case builtin.Shift:
		return func(_ *rt.Task, a []value, at rt.Site) value { return a[0].list().Shift(at) }
	case builtin.Slice:
		return func(_ *rt.Task, a []value, _ rt.Site) value {
			return ofPointer(a[0].list().Slice(a[1].int(), a[2].int()))
		}
	case builtin.Sort:
		return procedure(func(_ *rt.Task, a []value, _ rt.Site) { sortItems(a[0].list(), formOf(elem)) })
	}
	return procedure(func(_ *rt.Task, a []value, _ rt.Site) { a[0].list().Reverse() })
}

func mapBuiltin(op builtin.Op, t *typed.Map) native {
	kind := mapKindOf(t)
	switch op {
	case builtin.Get:
		return func(_ *rt.Task, a []value, at rt.Site) value { return kind.get(a[0], a[1], at) }
	case builtin.Has:
		return func(_ *rt.Task, a []value, _ rt.Site) value {
			_, found := kind.lookup(a[0], a[1])
			return ofBool(found)
		}
	case builtin.Remove:
		return func(_ *rt.Task, a []value, _ rt.Site) value { return ofBool(kind.remove(a[0], a[1])) }
	case builtin.KeyAt:
		return keyAt(kind)
	case builtin.ValAt:
		return valAt(kind)
	case builtin.Keys:
		return func(_ *rt.Task, a []value, _ rt.Site) value { return ofPointer(kind.keys(a[0])) }
	}
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		items := make([]value, 0, kind.len(a[0]))
		for _, v := range kind.all(a[0]) {
			items = append(items, v)
		}
		return ofItems(items)
	}
}

func mapLen(kind mapKind) native {
	return func(_ *rt.Task, a []value, _ rt.Site) value { return ofInt(kind.len(a[0])) }
}

func keyAt(kind mapKind) native {
	return func(_ *rt.Task, a []value, at rt.Site) value {
		key, _ := kind.entry(a[0], a[1].int(), at)
		return key
	}
}

func valAt(kind mapKind) native {
	return func(_ *rt.Task, a []value, at rt.Site) value {
		_, v := kind.entry(a[0], a[1].int(), at)
		return v
	}
}
