package lower

import (
	"go/constant"
	"go/types"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/foreign"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

func (f *function) blame(n typed.Node) foreign.Blame { return func() ir.Expr { return f.SiteOf(n) } }

// goExpr lowers the expressions that reach Go.
func (f *function) goExpr(e typed.Expr) ir.Expr {
	switch e := e.(type) {
	case *typed.GoCall:
		return f.goCall(e)
	case *typed.GoName:
		return f.goName(e)
	case *typed.GoField:
		f.hazard |= loads
		return foreign.FromGoPlace(f.Func, Field(f.goHolder(e), e.Name), e.From, f.blame(e))
	case *typed.GoStore:
		holder := f.prepare(func() ir.Expr { return f.goHolder(e.Target) })
		args := f.sequence(holder, f.prepare(func() ir.Expr { return f.goArgs(e, e.Value)[0] }))
		f.Emit(Assign(Field(args[0], e.Target.Name), args[1]))
		f.hazard |= mutates
		return nil
	}
	return f.goNew(e.(*typed.GoNew))
}

func (f *function) goHolder(e *typed.GoField) ir.Expr {
	return Infer(RT("Must"), f.expr(e.X), f.SiteOf(e))
}

// goArgs evaluates args in order, and converts them for user.
func (f *function) goArgs(user typed.Node, args ...typed.GoArg) []ir.Expr {
	list := make([]operand, len(args))
	for i, arg := range args {
		if list[i] = (operand{value: ir.Nil}); arg.Value != nil && arg.Constant() == nil {
			list[i] = f.operand(arg.Value)
		}
	}
	values := f.sequence(list...)
	for i := range f.evaluatedAhead(args) {
		values[i] = f.Keep(values[i])
	}
	for i, arg := range args {
		if known := arg.Constant(); known != nil {
			values[i] = f.GoMember(known)
		} else if arg.Value != nil {
			values[i] = foreign.ToGo(f.Func, values[i], arg.As, f.blame(user))
		}
	}
	return values
}

// evaluatedAhead returns how many of args go into temporaries, so that none with an
// effect runs after the conversion of another.
func (f *function) evaluatedAhead(args []typed.GoArg) (count int) {
	converts := false
	for i, arg := range args {
		if arg.Value == nil || arg.Constant() != nil {
			continue
		}
		if converts && f.Facts.Of(arg.Value) != 0 {
			count = i + 1
		}
		converts = converts || arg.As.Form != typed.GoSame
	}
	return count
}

func (f *function) goNew(e *typed.GoNew) ir.Expr {
	items := make([]ir.Item, len(e.Inits))
	for i, value := range f.goArgs(e, typed.GoArgs(e)...) {
		items[i] = ir.Item{Field: e.Inits[i].Field, Value: value}
	}
	return AddressOf(Composite(f.Spell(e.Type().(*typed.Opaque).Go), items...))
}

func (f *function) goName(e *typed.GoName) ir.Expr {
	name := f.GoMember(e.Object)
	known, isConstant := e.Object.(*types.Const)
	if !isConstant {
		value := foreign.FromGoPlace(f.Func, name, e.From, f.blame(e))
		if f.hazard |= loads; IsFixed(value) { // as it only seems to be
			return f.Temp(emit.Camel(e.Object.Name()), value)
		}
		return value
	}
	switch e.Type() {
	case typed.Int:
		if n, fits := constant.Int64Val(known.Val()); fits {
			return &ir.Int{Value: n, Spelling: Convert(GoInt64, name), Typed: true}
		}
		return Call(GoCall("FromUint"), Convert(Global("uint64"), name), f.SiteOf(e))
	case typed.Float:
		x, _ := constant.Float64Val(known.Val())
		return &ir.Float{Value: x, Spelling: Convert(GoFloat64, name)}
	case typed.Text:
		return &ir.Text{Value: constant.StringVal(known.Val()), Spelling: name}
	}
	return foreign.FromGo(f.Func, name, e.From, f.blame(e))
}

func (f *function) goCall(e *typed.GoCall) ir.Expr {
	defer f.noteEffects(f.Facts.Own(e))
	fn, args := e.Func, f.goArgs(e, e.Args...)
	if facts.IsTotal(fn) && len(fn.Results) == 1 && !fn.Fails {
		return foreign.FromGo(f.Func, Call(f.GoMember(fn.Object), args...), fn.Results[0], f.blame(e))
	}
	if fixed := len(fn.Params); fn.Rest != nil {
		if fn.Receiver != nil {
			fixed++
		}
		var rest ir.Expr = ir.Nil
		if len(args) > fixed {
			rest = Elements(SliceOf(f.Spell(fn.Rest.Go)), args[fixed:])
		}
		args = append(args[:fixed:fixed], rest)
	}
	if facts.NeedsTaskForGo(fn) {
		args = append([]ir.Expr{f.Task}, args...)
	}
	return Call(foreign.Wrapper(f.Unit, fn), append(args, f.SiteOf(e))...)
}
