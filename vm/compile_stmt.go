package vm

import (
	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/txn"
)

func (c *compiler) stmt(s typed.Stmt) {
	if let, ok := s.(*typed.Let); ok {
		c.into(c.declare(let.Var), let.Value)
		return
	}
	defer c.release(c.top)
	switch s := s.(type) {
	case *typed.Assign:
		c.assign(s)
	case *typed.ExprStmt:
		c.effect(s.X)
	case *typed.Return:
		c.ret(s.Value)
	case *typed.Break:
		c.leaveTries(c.loop.tries)
		c.jump(c.loop.end)
	case *typed.Continue:
		c.leaveTries(c.loop.tries)
		c.jump(c.loop.next)
	case *typed.If:
		c.ifStmt(s)
	case *typed.While:
		c.while(s)
	case *typed.For:
		c.forStmt(s)
	case *typed.Transaction:
		c.transaction(s)
	}
}

func (c *compiler) transaction(s *typed.Transaction) {
	if s.Kind == typed.CompoundAssignment {
		if at := c.blame(s).at; c.facts.Concurrent {
			asOne := func(t *rt.Task, body block) { txn.AsOne(t, func() { body.run() }, at) }
			c.control("as one", asOne, link, link, func() { c.effect(s.Body) })
		} else {
			c.effect(s.Body)
		}
		return
	}
	begin := c.emit(opBegin, 0, 0, 0)
	if begin.detail = c.blame(s); s.Kind == typed.FunctionTransaction {
		begin.k, c.committing = 1, s
		defer func() { c.committing = nil }()
	}
	c.effect(s.Body)
	c.commit(s)
}

func (c *compiler) commit(s *typed.Transaction) { c.emit(opCommit, 0, 0, 0).detail = c.blame(s.Body) }

// pollAfter follows a call, which may have been slow.
func (c *compiler) pollAfter(e typed.Expr) {
	if c.facts.Polls(c.fn) && facts.MayBeSlow(e) {
		c.emit(opPoll, 0, 0, 0).detail = c.blame(e)
	}
}

// poll checks whether the request is cut off, if one can be running here.
func (c *compiler) poll() {
	if c.interruptible {
		defer c.release(c.top)
		c.native(c.reserve(1), "heed stop", heedStop, link, 0, &typed.Place{Span: c.fn.Span, At: c.fn.Span})
	}
	if c.facts.Polls(c.fn) {
		c.emit(opPoll, 0, 0, 0).detail = c.blame(&typed.Place{Span: c.fn.Span, At: c.fn.Span})
	}
}

// ret returns e, or 0 if that is nil.
func (c *compiler) ret(e typed.Expr) {
	var result reg
	if e != nil {
		result = c.operand(e)
	} else {
		result = c.number(0)
	}
	if c.leaveTries(0); c.committing != nil {
		c.commit(c.committing)
	}
	c.emit(opReturn, result, 0, 0)
}

func (c *compiler) leaveTries(remaining int) {
	for range c.tries - remaining {
		c.emit(opUntry, 0, 0, 0)
	}
}

func (c *compiler) assign(s *typed.Assign) {
	switch target := s.Target.(type) {
	case *typed.Local:
		c.into(c.vars[target.Var], s.Value)
	case *typed.FieldRef:
		object, v := c.operand(target.X), c.assigned(s)
		c.emit(opSetField, object, v, reg(target.Field.Index))
	case *typed.Index:
		container, key, v := c.operand(target.X), c.operand(target.Key), c.assigned(s)
		if t, isMap := target.X.Type().(*typed.Map); isMap {
			c.setEntry(t, container, key, v, target)
		} else {
			c.emit(opSetItem, container, key, v).detail = c.blame(target)
		}
	case *typed.ColumnRef:
		col := c.column(target)
		c.apply(c.reserve(1), "set column "+target.Column.Name, func(t *rt.Task, a []value, at rt.Site) value {
			col.set(t, a[0].int(), a[1], at)
			return value{}
		}, target, target.Row, s.Value)
	}
}

// assigned evaluates what s stores in a field or element.
func (c *compiler) assigned(s *typed.Assign) reg {
	joined := facts.Extension(s)
	if joined == nil {
		return c.operand(s.Value)
	}
	v := c.reserve(1)
	c.apply(v, "extend", extendText, joined, joined.Parts...)
	if typed.IsOptional(s.Value.Type()) {
		c.emit(opSome, v, v, 0)
	}
	return v
}

func (c *compiler) ifStmt(s *typed.If) {
	otherwise, end := c.newLabel(), c.newLabel()
	c.branch(s.Cond, false, otherwise)
	c.effect(s.Then)
	if s.Else != nil {
		c.jump(end)
	}
	c.place(otherwise)
	if s.Else != nil {
		c.effect(s.Else)
	}
	c.place(end)
}

// repeat lays a loop out with its test last, so that a pass takes one jump.
// test jumps to start for another pass.
func (c *compiler) repeat(testFirst bool, body func(loop), test func(start label)) {
	start, this := c.newLabel(), loop{next: c.newLabel(), end: c.newLabel(), tries: c.tries}
	if testFirst {
		c.jump(this.next)
	}
	c.place(start)
	c.poll()
	body(this)
	c.place(this.next)
	test(start)
	c.place(this.end)
}

// loopBody returns the body of a loop that the program wrote.
func (c *compiler) loopBody(b *typed.Block) func(loop) {
	return func(this loop) {
		outer := c.loop
		c.loop = this
		c.effect(b)
		c.loop = outer
	}
}

func (c *compiler) while(s *typed.While) {
	c.repeat(!s.BodyFirst, c.loopBody(s.Body), func(start label) { c.branch(s.Cond, true, start) })
}

func (c *compiler) forStmt(s *typed.For) {
	body := c.loopBody(s.Body)
	if ends := rangeBounds(s.Source); ends != nil {
		bounds := c.window(ends...)
		c.count(c.declare(s.Value), bounds, body)
		return
	}
	t, isMap := s.Source.Type().(*typed.Map)
	if !isMap {
		c.eachItem(c.declare(s.Value), c.operand(s.Source), s, body)
		return
	}
	kind := mapKindOf(t)
	m, position, bounds := c.window(s.Source), c.reserve(1), c.number(0)
	c.native(c.reserve(1), "len", mapLen(kind), m, 1, s)
	key, v := c.declare(s.Key), c.declare(s.Value)
	c.count(position, bounds, func(this loop) {
		c.native(key, "key_at", keyAt(kind), m, 2, s)
		c.native(v, "val_at", valAt(kind), m, 2, s)
		body(this)
	})
}

// rangeBounds returns the arguments of e if it is a call of range, and otherwise nil.
func rangeBounds(e typed.Expr) []typed.Expr {
	if call, ok := e.(*typed.BuiltinCall); ok && call.Func.Op == builtin.Range {
		return call.Args
	}
	return nil
}

// count runs body with each number between the two registers from bounds in dst.
func (c *compiler) count(dst, bounds reg, body func(loop)) {
	c.repeat(true, body, func(start label) { c.jumpIf(opNextInt, dst, bounds, start) })
}

// eachItem runs body with each item of a list in dst.
func (c *compiler) eachItem(dst, items reg, n typed.Node, body func(loop)) {
	defer c.release(c.top)
	cursor := c.gather(items)
	c.number(0)
	c.emit(opLen, c.reserve(1), cursor, 0)
	c.repeat(true, body, func(start label) { c.jumpIf(opNextItem, dst, cursor, start).detail = c.blame(n) })
}

func (c *compiler) block(dst reg, b *typed.Block) {
	for _, s := range b.Stmts {
		c.stmt(s)
	}
	if b.Value != nil {
		c.into(dst, b.Value)
	}
}

func (c *compiler) switchExpr(dst reg, e *typed.Switch) {
	if e.Subject != nil {
		c.into(c.declare(e.Var), e.Subject)
	}
	end := c.newLabel()
	for _, arm := range e.Cases {
		chosen, next := c.newLabel(), c.newLabel()
		last := len(arm.Tests) - 1
		for _, test := range arm.Tests[:last] {
			c.branch(test, true, chosen)
		}
		c.branch(arm.Tests[last], false, next)
		c.place(chosen)
		c.into(dst, arm.Body)
		c.jump(end)
		c.place(next)
	}
	if e.Default != nil {
		c.into(dst, e.Default)
	}
	c.place(end)
}

func (c *compiler) match(dst reg, e *typed.Match) {
	subject := c.operand(e.Subject)
	otherwise, end := c.newLabel(), c.newLabel()
	starts := mapSlice(e.Arms, func(*typed.Arm) label { return c.newLabel() })
	targets := mapSlice(e.Subject.Type().(*typed.Union).Variants, func(*typed.Variant) label { return otherwise })
	for i, arm := range e.Arms {
		for _, variant := range arm.Variants {
			targets[variant.Index] = starts[i]
		}
	}
	c.emit(opSwitch, subject, 0, 0)
	for _, target := range targets {
		c.jump(target)
	}
	for i, arm := range e.Arms {
		top := c.top
		c.place(starts[i])
		for field, binding := range arm.Bindings {
			c.emit(opField, c.declare(binding), subject, reg(field))
		}
		c.into(dst, arm.Body)
		c.jump(end)
		c.release(top)
	}
	c.place(otherwise)
	if e.Default != nil {
		c.into(dst, e.Default)
	}
	c.place(end)
}

// try compiles body under a catch frame, and catch for when it traps with the Error in err.
func (c *compiler) try(err reg, body, catch func()) {
	caught, end := c.newLabel(), c.newLabel()
	c.jumpIf(opTry, err, 0, caught)
	c.tries++
	body()
	c.tries--
	c.emit(opUntry, 0, 0, 0)
	c.jump(end)
	c.place(caught)
	catch()
	c.place(end)
}
