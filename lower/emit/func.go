package emit

import (
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A Func is a Go function whose body is being built.
type Func struct {
	*Unit
	Source *typed.Func // nil in a generated function

	// The hidden parameters, nil if the function lacks them. With At, every trap
	// is located there.
	Task, Depth, At ir.Expr

	Out []ir.Stmt // the statements of the block being built
}

// NewFunc starts a function that no source spells out.
func (u *Unit) NewFunc() *Func { return &Func{Unit: u} }

// Emit adds statements to the current block, unless they could never run.
func (f *Func) Emit(list ...ir.Stmt) {
	for _, s := range list {
		if !ir.Leaves(f.Out) {
			f.Out = append(f.Out, s)
		}
	}
}

// Capture returns what build emits.
func (f *Func) Capture(build func()) []ir.Stmt {
	outer := f.Out
	f.Out = nil
	build()
	inner := f.Out
	f.Out = outer
	return inner
}

// Closure returns a function literal whose body is what build emits.
func (f *Func) Closure(result ir.Type, build func(), params ...*ir.Var) *ir.Closure {
	c := &ir.Closure{Params: params, Body: f.Capture(build)}
	if result != nil {
		c.Results = []ir.Type{result}
	}
	return c
}

// Initialise emits the declaration of v, with value.
func (f *Func) Initialise(v *ir.Var, value ir.Expr) {
	if c, ok := value.(*ir.Convert); ok && c.Implicit {
		declare := &ir.Declare{Var: v}
		if v.Type = c.Type; c.X != ir.Nil {
			declare.Value = c.X
		}
		f.Emit(declare)
		return
	}
	f.Emit(Define(Explicit(value), v))
}

// Temp evaluates value now, into a new variable.
func (f *Func) Temp(wish string, value ir.Expr) *ir.Var {
	v := Variable(wish, nil)
	f.Initialise(v, value)
	return v
}

// Declare emits a new variable that starts as Go's zero.
func (f *Func) Declare(wish string, t ir.Type) *ir.Var {
	v := Variable(wish, t)
	f.Emit(&ir.Declare{Var: v})
	return v
}

// Keep evaluates value now, and returns something that can stand for it later,
// any number of times.
func (f *Func) Keep(value ir.Expr) ir.Expr { return f.KeepAs(NameFor(value), value) }

// KeepAs is [Func.Keep] with a name for the temporary.
func (f *Func) KeepAs(wish string, value ir.Expr) ir.Expr {
	if IsFixed(value) {
		return value
	}
	return f.Temp(wish, value)
}

// NameFor suggests a name for a temporary that holds x.
func NameFor(x ir.Expr) string {
	switch x := x.(type) {
	case *ir.Select:
		return Camel(x.Name)
	case *ir.Var:
		return x.Name
	}
	return "value"
}

// Drop evaluates value for its effects alone.
func (f *Func) Drop(value ir.Expr) {
	switch value := value.(type) {
	case nil:
	case *ir.Call:
		if value.Func == GoLen || value.Func == GoMin || value.Func == GoMax { // not allowed as statements
			for _, arg := range value.Args {
				f.Drop(arg)
			}
		} else {
			f.Emit(Do(value))
		}
	case *ir.Convert:
		f.Drop(value.X)
	default:
		if HasCall(value) {
			f.Emit(Assign(ir.Blank, value))
		}
	}
}

// ForItems emits a loop over a list that body does not change.
func (f *Func) ForItems(list ir.Expr, body func(i, item ir.Expr)) {
	f.ForRange(Field(list, "Items"), Variable("i", nil), Variable("item", nil), body)
}

// ForEntries is ForItems for a map.
func (f *Func) ForEntries(m ir.Expr, body func(key, value ir.Expr)) {
	f.ForRange(Method(m, "All"), Variable("key", nil), Variable("value", nil), body)
}

func (f *Func) ForRange(over ir.Expr, key, value *ir.Var, body func(key, value ir.Expr)) {
	f.Emit(&ir.Loop{Range: over, Vars: []*ir.Var{key, value}, Body: f.Capture(func() { body(key, value) })})
}

// SwitchOver emits a switch on the variable x, which has an interface or a union that
// is neither bare nor nil. Alternatives for which arm emits nothing get no case.
func (f *Func) SwitchOver(x ir.Expr, t typed.Type, arm func(a Alternative, v ir.Expr)) {
	s := &ir.Switch{Tag: x, OnType: true, Var: Variable("it", nil)}
	if union, ok := t.(*typed.Union); ok {
		s = &ir.Switch{Tag: TagOf(x, union)}
	}
	for _, a := range f.Alternatives(t) {
		c := ir.Case{Labels: []ir.Expr{a.GoType}}
		if a.Variant != nil {
			c.Labels[0], c.Body = f.Tag(a.Variant), f.WithPayload(x, a.Variant, func(payload ir.Expr) { arm(a, payload) })
		} else {
			c.Body = f.Capture(func() { arm(a, s.Var) })
		}
		if len(c.Body) > 0 {
			s.Cases = append(s.Cases, c)
		}
	}
	f.Emit(s)
}

// Converter returns a function value that converts the elements, keys or values of a container.
func (f *Func) Converter(from, to ir.Type, convert func(ir.Expr) ir.Expr) ir.Expr {
	v := Variable("v", from)
	var converted ir.Expr
	c := f.Closure(to, func() {
		converted = convert(v)
		f.Emit(Returns(converted))
	}, v)
	if converted == v {
		return GoCall("Same", from)
	}
	return c
}
