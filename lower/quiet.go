package lower

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// A panic costs as much as a hundred small calls, so a try that runs often is
// lowered quietly where it can be: each check tests for its trap and jumps to the
// catch arm, and each function called gets a twin that returns its trap, as Go
// code returns errors. That takes knowing every way in which the body can trap.

// risk is how some code can trap.
type risk uint8

const (
	safe        risk = iota
	foreseeable      // only in ways that quiet code tests for
	opaque
)

// quietFacts says which try bodies can be quiet, and holds the twins made so far.
type quietFacts struct {
	risks map[facts.Callee]risk
	hot   map[facts.Callee]bool // called from a loop or a recursion
	twins map[*typed.Func]*ir.Func
}

func (l *lowerer) findQuiet() {
	own, inLoop := map[facts.Callee]risk{}, map[facts.Callee]bool{}
	callees := map[facts.Callee][]facts.Callee{}
	for _, c := range l.calls.all {
		callees[c] = l.facts.Calls(c)
		fn, ok := c.(*typed.Func)
		if !ok {
			continue
		}
		if own[fn] = l.riskOf(fn, fn.Body); l.calls.cycle[fn] != 0 {
			own[fn], inLoop[fn] = max(own[fn], foreseeable), true
		}
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			switch n.(type) {
			case *typed.For, *typed.While:
				typed.Inspect(n, func(n typed.Node) bool {
					for _, callee := range facts.Callees(n) {
						inLoop[callee] = true
					}
					return true
				})
				return false
			}
			return true
		})
	}
	l.quiet = quietFacts{risks: map[facts.Callee]risk{}, twins: map[*typed.Func]*ir.Func{}}
	l.quiet.hot = l.calls.spread(func(c facts.Callee) bool { return inLoop[c] }, callees)
	for _, level := range []risk{foreseeable, opaque} {
		for c := range l.calls.spread(func(c facts.Callee) bool { return own[c] == level }, l.calls.callers) {
			l.quiet.risks[c] = level
		}
	}
}

// riskOf returns how code in fn can trap, with its callees as far as they are known.
func (l *lowerer) riskOf(fn *typed.Func, code typed.Node) (worst risk) {
	var visit func(typed.Node) bool
	visit = func(n typed.Node) bool {
		if try, ok := n.(*typed.Try); ok {
			typed.Inspect(try.Catch, visit)
			return false
		}
		if loop, ok := n.(*typed.For); ok && isRange(loop.Source) { // which makes no list
			typed.EachChild(loop.Source, func(bound typed.Node) { typed.Inspect(bound, visit) })
			typed.Inspect(loop.Body, visit)
			return false
		}
		worst = max(worst, l.ownRisk(fn, n))
		return worst != opaque
	}
	typed.Inspect(code, visit)
	return worst
}

var (
	assertBuiltin = builtin.Lookup("", "assert")
	byteAtBuiltin = builtin.Lookup("", "byte_at")
)

func (l *lowerer) ownRisk(fn *typed.Func, n typed.Node) risk {
	unless := func(known bool, otherwise risk) risk {
		if known {
			return otherwise
		}
		return opaque
	}
	switch n := n.(type) {
	case *typed.Call:
		if n.Func.Kind != typed.Default {
			mayBeAbsent := n.Func.Self != nil && l.facts.MayBeAbsent(n.Func.Self.Type)
			return unless(len(n.Guards) == 0 && !mayBeAbsent, l.quiet.risks[n.Func])
		}
		return unless(l.inlineDefault(n.Func) != nil, safe)
	case *typed.Assign: // what its target can do is counted there
		return unless(len(n.Guards) == 0, safe)
	case *typed.For:
		return unless(n.Key == nil && l.resizes.keepsLength(fn, n.Source, n.Body), safe)
	}
	effects := l.facts.Own(n)
	if !effects.Has(facts.Traps | facts.ReadsTables) {
		return safe
	}
	switch n := n.(type) {
	case *typed.Binary, *typed.Convert, *typed.Index:
		return foreseeable
	case *typed.BuiltinCall:
		op := n.Func.Op
		return unless(op == builtin.Fail || op == builtin.Get || n.Func == assertBuiltin || n.Func == byteAtBuiltin, foreseeable)
	}
	return opaque
}

// raise emits a trap: a panic, or in quiet code a jump.
func (f *function) raise(trap ir.Expr) {
	if f.jumps.onTrap != nil {
		f.jumps.onTrap(trap)
	} else {
		f.emit(raise(trap))
	}
}

// raiseIf emits a trap under a condition.
func (f *function) raiseIf(cond, trap ir.Expr) {
	f.emit(when(cond, f.capture(func() { f.raise(trap) })...))
}

// foresee, in quiet code, evaluates operands in place and tests for the trap that
// the runtime's function named test gives for the first count of them.
func (f *function) foresee(test string, operands []ir.Expr, count int, at ir.Expr) {
	if f.jumps.onTrap == nil {
		return
	}
	for i, value := range operands {
		if _, isVar := value.(*ir.Var); !isVar {
			operands[i] = f.keep(value)
		}
	}
	f.checkResult(infer(rt(test), append(slices.Clone(operands[:count]), at)...))
}

// checkResult emits a call whose only result is a trap or nil, and deals with that.
func (f *function) checkResult(c *ir.Call) {
	trap := variable("trap", nil)
	check := when(binary(trap, "!=", ir.Nil), f.capture(func() { f.raise(trap) })...)
	check.Init = define(c, trap)
	f.emit(check)
}

// callQuietly turns c, a call of fn, into one of its twin, and returns the result.
func (f *function) callQuietly(fn *typed.Func, c *ir.Call) ir.Expr {
	if receiver, isMethod := c.Func.(*ir.Select); isMethod {
		c.Args = slices.Insert(c.Args, 0, receiver.X)
	}
	c.Func = global(f.twin(fn).Name)
	if fn.Result == typed.Void {
		f.checkResult(c)
		return nil
	}
	value, trap := variable("value", nil), variable("trap", nil)
	f.emit(define(c, value, trap))
	f.raiseIf(binary(trap, "!=", ir.Nil), trap)
	return value
}

var trapType = pointer(rt("Trap"))

// twin returns the form of fn that returns its traps. A receiver is its first parameter.
func (l *lowerer) twin(fn *typed.Func) *ir.Func {
	if d := l.quiet.twins[fn]; d != nil {
		return d
	}
	d := &ir.Func{Name: l.names.globals.Take("try" + exported(l.names.of[fn]))}
	d.Doc = d.Name + " is " + l.names.of[fn] + " for a try that runs often: it returns its traps."
	l.quiet.twins[fn] = d
	l.helpers = append(l.helpers, d)

	f := l.newFunction(fn)
	d.Closure = f.header(fn, fn.Params, fn.Result)
	d.Results = append(d.Results, trapType)
	if fn.Self != nil {
		d.Params = slices.Insert(d.Params, 0, f.bind(fn.Self))
	}
	f.isTwin = true
	f.jumps.onTrap = func(trap ir.Expr) {
		if fn.Result == typed.Void {
			f.emit(returns(trap))
		} else {
			f.emit(returns(l.goZero(fn.Result), trap))
		}
	}
	f.define(d)
	return d
}

// tryQuietly lowers e without a function literal if that pays and is possible,
// and reports whether it did.
func (f *function) tryQuietly(e *typed.Try, to sink) bool {
	if f.source == nil || f.loops.depth == 0 && !f.quiet.hot[f.source] || f.riskOf(f.source, e.Body) == opaque {
		return false
	}
	failure, stop := variable("failure", trapType), &ir.Branch{}
	outer, traps := f.jumps.onTrap, false
	f.jumps.onTrap = func(trap ir.Expr) {
		traps = true
		f.emit(assign(failure, trap), stop)
	}
	body := f.body(e.Body, to)
	f.jumps.onTrap = outer
	if !traps {
		f.emit(body...)
		return true
	}

	f.emit(&ir.Declare{Var: failure})
	f.emit(stoppable(body, stop)...)
	f.emit(when(binary(failure, "!=", ir.Nil), f.capture(func() {
		if record := recordFor(e); record != "" {
			f.initialise(f.bind(e.Err), method(failure, record))
		}
		f.block(e.Catch, to)
	})...))
	return true
}

// recordFor names the method of a trap that gives as much of its record as the
// catch arm looks at.
func recordFor(e *typed.Try) (method string) {
	typed.Inspect(e.Catch, func(n typed.Node) bool {
		read, isField := n.(*typed.FieldRef)
		if isField && (read.Field.Name == "code" || read.Field.Name == "msg") {
			if local, ok := read.X.(*typed.Local); ok && local.Var == e.Err {
				method = max(method, "Brief")
				return false
			}
		}
		if local, ok := n.(*typed.Local); ok && local.Var == e.Err {
			method = "Record"
		}
		return true
	})
	return method
}

// stoppable returns statements that run list until it reaches stop: as nested ifs
// where those will do, and otherwise as a loop of one pass.
func stoppable(list []ir.Stmt, stop *ir.Branch) []ir.Stmt {
	const deepest = 3
	if nested := nest(list, stop, deepest); !ir.Contains(&ir.Loop{Body: nested}, func(n ir.Node) bool { return n == stop }) {
		return nested
	}
	stop.Loop = &ir.Loop{Range: integer(1), Body: list}
	return []ir.Stmt{stop.Loop}
}

// nest moves what follows each `if … { …; stop }` into its else.
func nest(list []ir.Stmt, stop *ir.Branch, depth int) []ir.Stmt {
	for i, s := range list {
		if s == stop {
			return list[:i]
		}
		guard, ok := s.(*ir.If)
		if ok && depth > 0 && guard.Else == nil && len(guard.Then) > 0 && guard.Then[len(guard.Then)-1] == stop {
			branch := &ir.If{Init: guard.Init, Cond: guard.Cond, Then: guard.Then[:len(guard.Then)-1], Else: nest(list[i+1:], stop, depth-1)}
			return append(list[:i:i], branch)
		}
	}
	return list
}
