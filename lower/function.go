package lower

import (
	"cmp"
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// function is the state of lowering one function. Lowering an expression returns
// its value, after emitting whatever statements must run first.
type function struct {
	*lowerer
	source *typed.Func // nil in a generated function

	// The hidden parameters, nil if the function lacks them. With at, every trap
	// is located there.
	task, depth, at ir.Expr

	out    []ir.Stmt // the statements of the block being built
	vars   map[*typed.Var]ir.Expr
	hazard hazard

	jumps   jumpScope
	loops   loopState
	queries queryState
}

func (l *lowerer) newFunction(fn *typed.Func) *function {
	return &function{
		lowerer: l, source: fn, vars: map[*typed.Var]ir.Expr{},
		loops: newLoopState(), queries: newQueryState(),
	}
}

// function lowers fn, unless nothing uses it.
func (l *lowerer) function(fn *typed.Func) []ir.Decl {
	if !l.facts.Live(fn) || fn.Kind == typed.Default && l.inlineDefault(fn) != nil {
		return nil
	}
	f := l.newFunction(fn)
	d := &ir.Func{Doc: fn.Doc, Name: l.names.of[fn], Closure: f.header(fn, fn.Params, fn.Result)}
	if fn.Self != nil {
		d.Receiver = f.bind(fn.Self)
	}
	f.define(d)
	return []ir.Decl{d}
}

// define lowers the source's body as that of d.
func (f *function) define(d *ir.Func) {
	fn := f.source
	body := f.capture(func() {
		if f.facts.Recurses(fn) {
			f.emit(do(call(rt("CheckDepth"), f.depth, f.site(fn.Span))))
			f.poll()
		}
		f.block(fn.Body, discard)
		if fn.Result != typed.Void {
			f.emit(unreachable()) // dropped unless Go cannot see what the checker saw
		}
	})
	d.Body = append(f.loops.buffers, body...)
	f.origins[d] = fn.Span
}

// header declares the parameters of callee, hidden ones included.
func (f *function) header(callee facts.Callee, params []*typed.Var, result typed.Type) *ir.Closure {
	c := &ir.Closure{}
	hidden := func(name string, t ir.Type) ir.Expr {
		c.Params = append(c.Params, variable(name, t))
		return c.Params[len(c.Params)-1]
	}
	if f.calls.takesTask[callee] {
		f.task = hidden("task", taskType)
	}
	for _, param := range params {
		c.Params = append(c.Params, f.bind(param))
	}
	if f.calls.takesDepth[callee] {
		f.depth = hidden("depth", goInt)
	}
	if fn, ok := callee.(*typed.Func); ok && fn.Kind == typed.Default {
		f.at = hidden("at", rt("Site"))
	}
	if result != typed.Void {
		c.Results = []ir.Type{f.goType(result)}
	}
	return c
}

// bridge declares the method through which class meets an adapted signature.
func (l *lowerer) bridge(class *typed.Class, b bridge) []ir.Decl {
	if l.names.of[b.target] == l.names.of[b.sig] {
		return l.function(b.target)
	}
	f := l.newFunction(nil)
	d := &ir.Func{
		Receiver: variable("self", l.goType(class.ValueType())),
		Name:     l.names.of[b.sig],
		Closure:  f.header(b.sig, b.sig.Params, b.sig.Result),
	}
	forward := method(d.Receiver, l.names.of[b.target])
	for _, param := range d.Params {
		forward.Args = append(forward.Args, param)
	}
	d.Body = []ir.Stmt{do(forward)}
	if d.Results != nil {
		d.Body = []ir.Stmt{returns(forward)}
	}
	return []ir.Decl{d}
}

// bind makes the Go variable for v.
func (f *function) bind(v *typed.Var) *ir.Var {
	bound := &ir.Var{Name: camel(cmp.Or(v.Name, "value")), Type: f.goType(v.Type), Mutable: v.Reassigned}
	f.vars[v] = bound
	return bound
}

// emit adds statements to the current block, unless they could never run.
func (f *function) emit(list ...ir.Stmt) {
	for _, s := range list {
		if !ir.Leaves(f.out) {
			f.out = append(f.out, s)
		}
	}
}

// capture returns what build emits.
func (f *function) capture(build func()) []ir.Stmt {
	outer := f.out
	f.out = nil
	build()
	inner := f.out
	f.out = outer
	return inner
}

// closure returns a function literal whose body is what build emits.
func (f *function) closure(result ir.Type, build func(), params ...*ir.Var) *ir.Closure {
	c := &ir.Closure{Params: params, Body: f.capture(build)}
	if result != nil {
		c.Results = []ir.Type{result}
	}
	return c
}

// initialise emits the declaration of v, with value.
func (f *function) initialise(v *ir.Var, value ir.Expr) {
	if c, ok := value.(*ir.Convert); ok && c.Implicit {
		declare := &ir.Declare{Var: v}
		if v.Type = c.Type; c.X != ir.Nil {
			declare.Value = c.X
		}
		f.emit(declare)
		return
	}
	f.emit(define(explicit(value), v))
}

// temp evaluates value now, into a new variable.
func (f *function) temp(wish string, value ir.Expr) *ir.Var {
	v := variable(wish, nil)
	f.initialise(v, value)
	return v
}

// declare emits a new variable that starts as Go's zero.
func (f *function) declare(wish string, t ir.Type) *ir.Var {
	v := variable(wish, t)
	f.emit(&ir.Declare{Var: v})
	return v
}

// taskOrNil is for runtime calls that need the task only for some types.
func (f *function) taskOrNil() ir.Expr { return cmp.Or(f.task, ir.Expr(ir.Nil)) }

// invoke calls callee with its hidden parameters. A receiver is the first of args.
func (f *function) invoke(callee facts.Callee, args []ir.Expr) *ir.Call {
	name := f.names.of[callee]
	c := &ir.Call{Func: global(name), Frame: &ir.Frame{Callee: name}}
	if fn, ok := callee.(*typed.Func); !ok || fn.Self != nil {
		c.Func, c.Frame.Callee, args = field(args[0], name), "*."+name, args[1:]
	}
	if f.calls.takesTask[callee] {
		c.Args = append(c.Args, f.task)
	}
	c.Args = slices.Concat(c.Args, args)
	if f.calls.takesDepth[callee] {
		var depth ir.Expr = integer(0)
		if f.recursesThrough(callee) {
			depth = binary(f.depth, "+", integer(1))
		}
		c.Args = append(c.Args, depth)
	}
	return c
}

// recursesThrough reports whether callee may lead back to f. A decoder serves many
// callers, so it assumes that any recursive default does.
func (f *function) recursesThrough(callee facts.Callee) bool {
	return f.depth != nil && (f.source == nil && f.facts.Recurses(callee) || f.facts.Deepens(f.source, callee))
}

// entered returns a function literal through which the runtime enters the
// program on a task of its choosing, which is its first parameter.
func (l *lowerer) entered(result ir.Type, build func(f *function), params ...*ir.Var) *ir.Closure {
	f, task := l.newFunction(nil), variable("task", taskType)
	f.task = task
	return f.closure(result, func() { build(f) }, append([]*ir.Var{task}, params...)...)
}
