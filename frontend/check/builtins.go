package check

import (
	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

var (
	countItems = builtin.Lookup("", "count")
	assertion  = builtin.Lookup("", "assert")
)

// builtinType returns the type that t stands for in a builtin's signature.
func (c *checker) builtinType(t builtin.Type) typed.Type {
	switch t {
	case builtin.Int:
		return typed.Int
	case builtin.Float:
		return typed.Float
	case builtin.Bool:
		return typed.Bool
	case builtin.Text:
		return typed.Text
	case builtin.Bytes:
		return typed.Bytes
	case builtin.OptInt:
		return optionalOf(typed.Int)
	case builtin.OptFloat:
		return optionalOf(typed.Float)
	case builtin.OptBool:
		return optionalOf(typed.Bool)
	case builtin.OptJSON:
		return optionalOf(typed.JSON)
	case builtin.JSONList:
		return listOf(typed.JSON)
	case builtin.JSONMap:
		return &typed.Map{Key: typed.Text, Value: typed.JSON}
	case builtin.OptText:
		return optionalOf(typed.Text)
	case builtin.OptBytes:
		return optionalOf(typed.Bytes)
	case builtin.TextList:
		return listOf(typed.Text)
	case builtin.TextMap:
		return &typed.Map{Key: typed.Text, Value: typed.Text}
	case builtin.OptStat:
		return optionalOf(c.predeclared["Stat"])
	case builtin.TimeParts:
		return c.predeclared["TimeParts"]
	case builtin.OptProc:
		return optionalOf(c.predeclared["Proc"])
	case builtin.OptChild:
		return optionalOf(c.predeclared["Child"])
	case builtin.OptTermSize:
		return optionalOf(c.predeclared["TermSize"])
	case builtin.HTML:
		return typed.HTML
	case builtin.PasswordHash:
		return c.predeclared["PasswordHash"]
	case builtin.OptPasswordHash:
		return optionalOf(c.predeclared["PasswordHash"])
	case builtin.Mail:
		return c.predeclared["Mail"]
	case builtin.MailList:
		return listOf(c.predeclared["Mail"])
	case builtin.OptTextList:
		return optionalOf(listOf(typed.Text))
	case builtin.TextLists:
		return listOf(listOf(typed.Text))
	case builtin.CsvRecords:
		return listOf(c.predeclared["CsvRecord"])
	case builtin.FetchResponse:
		return c.predeclared["FetchResponse"]
	case builtin.OptURLParts:
		return optionalOf(c.predeclared["UrlParts"])
	case builtin.SignalActor:
		return &typed.Actor{Message: c.predeclared["Signal"]}
	}
	return typed.Void
}

// callbackInterface returns what f calls back. Each builtin has its own, so that
// none seems to call what another is given.
func (c *checker) callbackInterface(f *builtin.Func) *typed.Interface {
	if c.callbacks[f] == nil {
		c.callbacks[f] = &typed.Interface{}
		c.addSignature(c.callbacks[f], &typed.Signature{
			Named:  typed.Named{Name: builtin.CallbackMethod},
			Params: []*typed.Var{{Name: "event", Type: typed.Int}},
			Result: typed.Void,
		})
		c.prog.Interfaces = append(c.prog.Interfaces, c.callbacks[f])
	}
	return c.callbacks[f]
}

// A builtinUse is a call of a builtin whose arguments are being checked, in order.
type builtinUse struct {
	*body
	args []syntax.Expr // those still to be checked
	out  *typed.BuiltinCall
}

func (b *body) builtinCall(e *syntax.Call, name syntax.Ident, f *builtin.Func, d dest) typed.Expr {
	if f.Named != nil {
		return b.namedBuiltinCall(e, name, f)
	}
	if len(e.Args) != len(f.Params) {
		code := diag.BuiltinArgument
		if f.Module != "" {
			code = diag.Meaningless
		} else if f.Op == builtin.Send || f.Op == builtin.Call || f.Op == builtin.Monitor {
			code = diag.PayloadCount
		}
		b.reportArgumentCount(e, f.String(), len(f.Params), code).Message += usageHint(f)
		if f.Op == builtin.Find || f.Op == builtin.TableVersion || f.Op == builtin.TableWait {
			return invalid(e.Span())
		}
		return b.badCall(e)
	}
	switch f.Op {
	case builtin.NewList:
		return b.emptyList(e, d)
	case builtin.NewMap:
		return b.emptyMap(e, d)
	case builtin.Embed:
		return b.embed(e)
	case builtin.EachClass:
		return b.eachClass(e)
	case builtin.AboutClass:
		return b.aboutClass(e, f)
	case builtin.AssertEqual:
		return b.assertEqual(e, name)
	case builtin.Trust:
		return &typed.Convert{Info: info(e, typed.HTML), Kind: typed.Retag, X: b.convertTo(e.Args[0], dest{typ: typed.Text, use: builtinArg})}
	case builtin.Decode:
		b.diags.Report(diag.Meaningless, e.Span(), "`%s` needs a type to decode into: `%[1]s(text) as Name`", f)
		return b.badCall(e)
	}
	call := &typed.BuiltinCall{Info: infoAt(e, name.Span(), nil), Func: f, Args: make([]typed.Expr, 0, len(e.Args))}
	u := builtinUse{b, e.Args, call}
	if f == countItems {
		u.args = []syntax.Expr{b.everyRow(e.Args[0])}
	}
	if f == joinBuiltin {
		call.T = u.checkJoin(d)
	} else if call.T = u.check(); call.T == typed.Invalid {
		return invalid(e.Span(), append(call.Args, b.checkAll(u.args)...)...)
	}
	if f.Op == builtin.Fail || f.Op == builtin.Rethrow {
		b.markLeaving(call)
	} else if f == assertion {
		b.assume(call.Args[0], true)
	}
	return call
}

// usageHint shows how to call the builtins that take other arguments in other languages.
func usageHint(f *builtin.Func) string {
	switch f.String() {
	case "print", "print_err":
		return "; put the values in one text, as in \"${a} ${b}\""
	case "range":
		return "; write `range(from, to)`, as in `range(0, n)`"
	case "assert":
		return "; write `assert(condition, message)`"
	}
	return ""
}

// check checks the arguments and returns the result type.
func (u *builtinUse) check() typed.Type {
	switch f := u.out.Func; f.Op {
	case builtin.Plain:
		for _, param := range f.Params {
			if param == builtin.Callback {
				u.take(u.callbackInterface(f))
			} else {
				u.take(u.builtinType(param))
			}
		}
		return u.builtinType(f.Result)
	case builtin.Fail:
		u.take(typed.Text)
		return typed.Void
	case builtin.Rethrow:
		u.take(u.prog.Error)
		return typed.Void
	case builtin.Min, builtin.Max:
		return u.checkExtreme()
	case builtin.Clone:
		u.out.Args = append(u.out.Args, orZero(u.value(u.next(), dest{})))
		return u.out.Args[0].Type()
	case builtin.Range:
		u.take(typed.Int, typed.Int)
		return listOf(typed.Int)
	case builtin.Send, builtin.Call, builtin.Monitor, builtin.After:
		return u.checkMessage()
	case builtin.Find, builtin.TableVersion, builtin.TableWait:
		return u.checkTableCall()
	case builtin.Matches, builtin.Relevance:
		return u.checkSearch()
	case builtin.Traits:
		return u.checkTraits()
	case builtin.Encode:
		if f == builtin.EncodePayload { // whose class jobd.name_of has judged
			u.takePlain()
		} else {
			u.out.Args = append(u.out.Args, u.encoded(u.next()))
		}
		return typed.Text
	}
	return u.checkContainer()
}

func (u *builtinUse) next() syntax.Expr {
	e := u.args[0]
	u.args = u.args[1:]
	return e
}

// take checks the next arguments against the given types.
func (u *builtinUse) take(types ...typed.Type) {
	for _, t := range types {
		d := dest{typ: t, at: u.out.At}
		if u.out.Func.Module == "" {
			d.use = builtinArg
		}
		u.out.Args = append(u.out.Args, u.convertTo(u.next(), d))
	}
}

// takePlain checks the next argument, which may have any plain type.
func (u *builtinUse) takePlain() typed.Expr {
	x := u.plain(u.next(), u.out.At)
	u.out.Args = append(u.out.Args, x)
	return x
}

// checkContainer checks a builtin whose first argument decides the other types.
func (u *builtinUse) checkContainer() typed.Type {
	f, container := u.out.Func, u.takePlain()
	var result typed.Type
	switch t := container.Type().(type) {
	case *typed.List:
		result = u.checkList(t)
	case *typed.Map:
		result = u.checkMap(t)
	case typed.Basic:
		if t == typed.Invalid {
			return t
		}
		if f.Op == builtin.Len && f != countItems && isTextual(t) {
			u.out.Args[0], result = u.convert(container, typed.Text, u.out.At), typed.Int
		}
	}
	if result == nil {
		u.diags.Report(diag.BuiltinArgument, container.Where().Span, "`%s` needs %s, not `%s`", f, containersOf(f), container.Type())
		return typed.Invalid
	}
	if f.Op == builtin.Pop || f.Op == builtin.Shift {
		u.warnOfCopy(container) // their result is right all the same
	} else if f.Has(builtin.Mutates) {
		u.refuseColumnPart(container)
	}
	return result
}

func containersOf(f *builtin.Func) string {
	switch f.Op {
	case builtin.Len, builtin.Get:
		if f.Name == "len" {
			return "`Text`, a `multi` or a `map`"
		}
		return "a `multi` or a `map`"
	case builtin.Set, builtin.Has, builtin.Remove, builtin.Keys, builtin.Values, builtin.KeyAt, builtin.ValAt:
		return "a `map`"
	}
	return "a `multi`"
}

// checkList returns nil if the builtin takes no list.
func (u *builtinUse) checkList(list *typed.List) typed.Type {
	switch u.out.Func.Op {
	case builtin.Len:
		return typed.Int
	case builtin.Push:
		u.take(list.Elem)
		return typed.Void
	case builtin.Get:
		u.take(typed.Int)
		return list.Elem
	case builtin.First:
		return optionalOf(list.Elem)
	case builtin.Latest, builtin.Pop, builtin.Shift:
		return list.Elem
	case builtin.Slice:
		u.take(typed.Int, typed.Int)
		return list
	case builtin.Sort:
		if typed.IsOptional(list.Elem) || !isKey(list.Elem) && list.Elem != typed.Bytes && list.Elem != typed.HTML {
			u.diags.Report(diag.BuiltinArgument, u.out.Args[0].Where().Span,
				"`sort` knows no order for `%s`; sort with a query, `from x in xs order by … select x`", list.Elem)
		}
		return typed.Void
	case builtin.Reverse:
		return typed.Void
	}
	return nil
}

// checkMap returns nil if the builtin takes no map.
func (u *builtinUse) checkMap(m *typed.Map) typed.Type {
	switch u.out.Func.Op {
	case builtin.Len:
		return typed.Int
	case builtin.Set:
		u.take(m.Key, m.Value)
		return typed.Void
	case builtin.Get:
		u.take(m.Key)
		return m.Value
	case builtin.Has, builtin.Remove:
		u.take(m.Key)
		return typed.Bool
	case builtin.Keys:
		return listOf(m.Key)
	case builtin.Values:
		return listOf(m.Value)
	case builtin.KeyAt:
		u.take(typed.Int)
		return m.Key
	case builtin.ValAt:
		u.take(typed.Int)
		return m.Value
	}
	return nil
}

// checkExtreme checks min and max of two values.
func (u *builtinUse) checkExtreme() typed.Type {
	t := u.takePlain().Type()
	if t != typed.Int && t != typed.Float && t != typed.Text && t != typed.Invalid && !isTypeParam(t) {
		u.diags.Report(diag.BuiltinArgument, u.out.Args[0].Where().Span, "`%s` needs `Int`, `Float` or `Text`, not `%s`", u.out.Func, t)
		return typed.Invalid
	}
	u.take(t)
	return t
}

// checkTableCall checks a builtin whose first argument is the name of a table.
func (u *builtinUse) checkTableCall() typed.Type {
	if !u.takeTable() {
		return typed.Invalid
	}
	switch u.out.Func.Op {
	case builtin.Find:
		// A row of another table would pass for an Int.
		row := u.out.Table.ValueType()
		u.take(row)
		u.out.Args[0] = u.convert(u.out.Args[0], typed.Int, u.out.At)
		return optionalOf(row)
	case builtin.TableWait:
		u.take(typed.Int, typed.Int)
		return typed.Void
	}
	return typed.Int
}

// bareType returns the type that e is the bare name of, or nil.
func (b *body) bareType(e syntax.Expr) typed.Type {
	if name, ok := e.(*syntax.Ident); ok {
		return b.lookupType(b.file, *name)
	}
	return nil
}
