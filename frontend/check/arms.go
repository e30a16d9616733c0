package check

import (
	"cmp"
	"slices"

	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// An arm is one branch of a switch or a try, checked but not yet given its type.
type arm struct {
	block  *typed.Block
	leaves bool
	broken bool // a syntax error discarded its last statement

	// At most one of these is set, and neither if the arm leaves or its value is unused.
	value   typed.Expr  // its last expression, which may be Void
	untyped syntax.Expr // the same, if that must wait for the type of another arm
}

// arm checks the statements of an arm whose value goes to d. Likely is the type
// of an earlier arm, if there is one.
func (b *body) arm(block *syntax.Block, d dest, likely typed.Type) *arm {
	a, mark := &arm{block: newBlock(block)}, b.openScope()
	defer b.closeScope(mark)
	var last *syntax.ExprStmt
	stmts := block.Stmts
	if n := len(stmts); n > 0 {
		_, a.broken = stmts[n-1].(*syntax.BadStmt)
		if choice, ok := stmts[n-1].(*syntax.If); ok && choice.Else != nil && d.use != discarded {
			last = &syntax.ExprStmt{At: choice.At, Doc: choice.Doc, X: &syntax.IfExpr{At: choice.At, If: choice}}
			stmts = stmts[:n-1]
		} else if leave, ok := leaveIn(stmts[n-1]); ok {
			stmts = append(stmts[:n-1:n-1], leave)
		} else if last, _ = stmts[n-1].(*syntax.ExprStmt); last != nil {
			stmts = stmts[:n-1]
		}
	}
	if a.leaves = b.stmts(a.block, stmts); last == nil {
		return a
	}
	keepComment(a.block, last)
	switch {
	case a.leaves || d.use == discarded:
		if b.hasNoType(last.X) {
			return a
		}
		d = dest{use: discarded}
	case b.hasNoType(last.X):
		a.untyped = last.X
		return a
	case d.typ == nil:
		d = hint(last.X, likely)
	}
	x := b.expr(last.X, d)
	if a.leaves = a.leaves || b.leaving[x]; a.leaves || d.use == discarded {
		a.block.Stmts = append(a.block.Stmts, dropValue(x))
	} else {
		a.value = x
	}
	return a
}

// leaveIn returns the jump that s holds, if it is the right side of a `??`.
func leaveIn(s syntax.Stmt) (syntax.Stmt, bool) {
	if holder, ok := s.(*syntax.ExprStmt); ok {
		if leave, ok := holder.X.(*syntax.Leave); ok {
			return leave.Stmt, true
		}
	}
	return nil, false
}

// ownType returns the type that the arm has by itself, or nil.
func (a *arm) ownType() typed.Type {
	switch {
	case a.broken:
		return typed.Invalid
	case a.value == nil:
		return nil
	case a.value.Type() == typed.Void:
		return typed.Int
	}
	return a.value.Type()
}

// mayBeNil reports whether the arm makes a result optional, and not just zero-backed.
func (a *arm) mayBeNil() bool {
	t := a.ownType()
	return a.untyped != nil && isNil(a.untyped) || typed.IsOptional(t) && !isZeroBacked(t)
}

// inferType returns the type of arms that have no destination, or nil if none has a type.
func inferType(arms []*arm) (t typed.Type) {
	var values []typed.Expr
	for _, a := range arms {
		if t = cmp.Or(t, a.ownType()); a.value != nil {
			values = append(values, a.value)
		}
	}
	t = commonText(t, values)
	for _, a := range arms {
		if t != nil && a.mayBeNil() {
			return optionalOf(t)
		}
		if isZeroBacked(a.ownType()) && isScalar(t) {
			t = &typed.Optional{Elem: t, ZeroBacked: true}
		}
	}
	return t
}

// requireValues refuses arms that end in a call with no result.
func (b *body) requireValues(arms ...*arm) {
	for _, a := range arms {
		if a.value != nil && a.value.Type() == typed.Void {
			a.value = b.bad(diag.MissingValue, a.value.Where().Span, "a value is needed here, and this has none")
		}
	}
}

// settle converts the arms of x to the type of d, or else to one that suits them
// all, and makes that the type in x's info.
func (b *body) settle(x typed.Expr, info *typed.Info, arms []*arm, d dest) {
	d.typ = cmp.Or(d.typ, inferType(arms))
	for _, a := range arms {
		if a.untyped != nil {
			a.value = b.value(a.untyped, d)
			d.typ = cmp.Or(d.typ, a.value.Type())
		}
	}
	d = dest{typ: cmp.Or(d.typ, typed.Type(typed.Invalid)), at: d.at}
	if info.T = d.typ; typed.IsOptional(d.typ) && !slices.ContainsFunc(arms, func(a *arm) bool { return a.value != nil && b.mayBeNil(a.value) }) {
		b.markTested(x)
	}
	for _, a := range arms {
		a.block.T = d.typ
		switch {
		case a.value != nil:
			a.block.Value = b.coerce(b.valueOf(a.value), d)
		case !a.leaves:
			a.block.Value = b.bad(diag.TypeMismatch, a.block.Span,
				"the value of this arm is used, so it must end with an expression, or leave by `return` or `fail`")
		}
	}
}

// ifExpr checks an `if` that may have a value.
func (b *body) ifExpr(e *syntax.IfExpr, d dest) typed.Expr {
	if d.use == discarded {
		s, leaves := b.ifChain(e.If, e.If.Branches)
		out := &typed.Block{Info: info(e, typed.Void), Stmts: []typed.Stmt{s}}
		if leaves {
			b.markLeaving(out)
		}
		return out
	}
	if e.If.Else == nil {
		b.ifChain(e.If, e.If.Branches)
		return b.bad(diag.MissingValue, keyword(e, "if"), "the value of this `if` is used, so it needs an `else`")
	}
	out := &typed.Switch{Info: infoAt(e, keyword(e, "if"), typed.Void)}
	var arms []*arm
	var likely typed.Type
	checkArm := func(block *syntax.Block) *arm {
		a := b.arm(block, d, likely)
		arms, likely = append(arms, a), cmp.Or(likely, a.ownType())
		return a
	}
	var from func(rest []syntax.Branch) (leaves bool)
	from = func(rest []syntax.Branch) bool {
		if len(rest) == 0 {
			last := checkArm(e.If.Else)
			out.Default = last.block
			return last.leaves
		}
		cond := b.condition(rest[0].Cond)
		then := b.branch(func() bool {
			b.assume(cond, true)
			a := checkArm(rest[0].Body)
			out.Cases = append(out.Cases, &typed.Case{Tests: []typed.Expr{cond}, Body: a.block})
			return a.leaves
		})
		return b.join(then, b.branch(func() bool { b.assume(cond, false); return from(rest[1:]) }))
	}
	if from(e.If.Branches) {
		b.markLeaving(out)
	} else {
		b.requireValues(arms...)
		b.settle(out, &out.Info, arms, d)
	}
	return out
}

func (b *body) tryExpr(e *syntax.Try, d dest) typed.Expr {
	handler := e.Block
	if handler == nil {
		handler = blockOf(e.Value)
	}
	return b.try(e, blockOf(e.X), e.Caught, handler, d)
}

// blockOf returns a block that holds only e.
func blockOf(e syntax.Expr) *syntax.Block {
	at := syntax.At{Extent: e.Span()}
	return &syntax.Block{At: at, Stmts: []syntax.Stmt{&syntax.ExprStmt{At: at, X: e}}}
}

func (b *body) try(n syntax.Node, guarded *syntax.Block, caught syntax.Ident, handler *syntax.Block, d dest) typed.Expr {
	out := &typed.Try{Info: infoAt(n, keyword(n, "try"), typed.Void)}
	var body, catch *arm
	widened := len(b.widened)
	bodyEnd := b.branch(func() bool {
		body = b.arm(guarded, d, nil)
		return body.leaves
	})
	catchEnd := b.branch(func() bool {
		b.widenSince(widened) // the body may have got that far
		mark := b.openScope()
		out.Err = b.declare(caught, b.prog.Error).Var
		catch = b.arm(handler, d, body.ownType())
		b.closeScope(mark)
		return catch.leaves
	})
	out.Body, out.Catch = body.block, catch.block
	if b.join(bodyEnd, catchEnd) {
		b.markLeaving(out)
	} else if d.use != discarded {
		b.settleTry(out, body, catch, handler, d)
	}
	return out
}

// settleTry is settle for a try, whose catch arm may be nil whatever the destination.
func (b *body) settleTry(out *typed.Try, body, catch *arm, handler *syntax.Block, d dest) {
	if body.untyped != nil && (d.typ != nil || catch.value == nil) {
		body.value, body.untyped = b.value(body.untyped, d), nil
	}
	valueless := !catch.leaves && catch.untyped == nil && (catch.value == nil || catch.value.Type() == typed.Void)
	if valueless && catch.value != nil {
		catch.block.Stmts, catch.value = append(catch.block.Stmts, dropValue(catch.value)), nil
	}
	switch owed := cmp.Or(body.ownType(), d.typ); {
	case !valueless:
		if d.typ != nil && catch.mayBeNil() {
			d.typ = optionalOf(d.typ)
		}
	case body.value != nil && body.value.Type() == typed.Void:
		body.block.Stmts = append(body.block.Stmts, dropValue(body.value))
		return
	case owed == nil:
		return
	case owed == typed.Invalid || catch.broken:
		catch.value = invalid(handler.Span())
	default:
		catch.value = b.reportValuelessCatch(handler, owed)
	}
	b.settle(out, &out.Info, []*arm{body, catch}, d)
}
