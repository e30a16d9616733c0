package lower

import (
	"cmp"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// function is the state of lowering one function. Lowering an expression returns
// its value, after emitting whatever statements must run first.
type function struct {
	*emit.Func
	resizes *resizeFacts

	vars   map[*typed.Var]ir.Expr
	hazard hazard

	jumps   jumpScope
	loops   loopState
	queries queryState
}

func (l *lowerer) newFunction(fn *typed.Func) *function {
	return &function{
		Func: &emit.Func{Unit: l.Unit, Source: fn}, resizes: l.resizes, vars: map[*typed.Var]ir.Expr{},
		loops: newLoopState(), queries: newQueryState(),
	}
}

// function lowers fn, unless nothing uses it.
func (l *lowerer) function(fn *typed.Func) []ir.Decl {
	if !l.Facts.Live(fn) {
		return nil
	}
	f := l.newFunction(fn)
	d := &ir.Func{Doc: fn.Doc, Name: l.Names.Of[fn], Closure: f.header(fn, fn.Params, fn.Result)}
	if fn.Self != nil {
		d.Receiver = f.bind(fn.Self)
	}
	f.define(d)
	if fn.Kind == typed.Declared && fn.File != nil && fn.File.Dependency == "" {
		l.roots = append(l.roots, d)
	}
	return []ir.Decl{d}
}

// define lowers the source's body as that of d.
func (f *function) define(d *ir.Func) {
	fn := f.Source
	body := f.Capture(func() {
		if f.Facts.Recurses(fn) {
			f.Emit(Do(Call(RT("CheckDepth"), f.Depth, f.Site(fn.Span))))
			f.poll()
		}
		f.block(fn.Body, discard)
		if fn.Result != typed.Void {
			f.Emit(Unreachable()) // dropped unless Go cannot see what the checker saw
		}
	})
	d.Body = append(f.loops.buffers, body...)
	f.Origins[d] = fn.Span
}

// header declares the parameters of callee, hidden ones included.
func (f *function) header(callee facts.Callee, params []*typed.Var, result typed.Type) *ir.Closure {
	c := &ir.Closure{}
	hidden := func(name string, t ir.Type) ir.Expr {
		c.Params = append(c.Params, Variable(name, t))
		return c.Params[len(c.Params)-1]
	}
	if f.Calls.TakesTask[callee] {
		f.Task = hidden("task", TaskType)
	}
	for _, param := range params {
		c.Params = append(c.Params, f.bind(param))
	}
	if f.Calls.TakesDepth[callee] {
		f.Depth = hidden("depth", GoInt)
	}
	if f.TakesSite(callee) {
		f.At = hidden("at", RT("Site"))
	}
	if result != typed.Void {
		c.Results = []ir.Type{f.GoType(result)}
	}
	return c
}

// bridge declares the method through which class meets an adapted signature.
func (l *lowerer) bridge(class *typed.Class, b emit.Bridge) []ir.Decl {
	if l.Names.Of[b.Target] == l.Names.Of[b.Sig] {
		return l.function(b.Target)
	}
	f := l.newFunction(nil)
	d := &ir.Func{
		Receiver: Variable("self", l.GoType(class.ValueType())),
		Name:     l.Names.Of[b.Sig],
		Closure:  f.header(b.Sig, b.Sig.Params, b.Sig.Result),
	}
	forward := Method(d.Receiver, l.Names.Of[b.Target])
	for _, param := range d.Params {
		forward.Args = append(forward.Args, param)
	}
	d.Body = []ir.Stmt{Do(forward)}
	if d.Results != nil {
		d.Body = []ir.Stmt{Returns(forward)}
	}
	return []ir.Decl{d}
}

// bind makes the Go variable for v.
func (f *function) bind(v *typed.Var) *ir.Var {
	bound := &ir.Var{Name: emit.Camel(cmp.Or(v.Name, "value")), Type: f.GoType(v.Type), Mutable: v.Reassigned}
	f.vars[v] = bound
	return bound
}
