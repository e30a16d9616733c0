package check

import (
	"cmp"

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
		if last, _ = stmts[n-1].(*syntax.ExprStmt); last != nil {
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
		if _, isList := last.X.(*syntax.ListLit); isList {
			d.typ = likely
		}
	}
	x := b.expr(last.X, d)
	if a.leaves = a.leaves || b.leaving[x]; a.leaves || d.use == discarded {
		a.block.Stmts = append(a.block.Stmts, dropValue(x))
	} else {
		a.value = x
	}
	return a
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
	for _, a := range arms {
		t = cmp.Or(t, a.ownType())
	}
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

// settle converts the arms to the type of d, which may be nil if none of them
// has a type, and returns the type of the whole.
func (b *body) settle(arms []*arm, d dest) typed.Type {
	for _, a := range arms {
		if a.untyped != nil {
			a.value = b.value(a.untyped, d)
			d.typ = cmp.Or(d.typ, a.value.Type())
		}
	}
	d = dest{typ: cmp.Or(d.typ, typed.Type(typed.Invalid)), at: d.at}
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
	return d.typ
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
		out.T = b.settleTry(body, catch, d)
	}
	return out
}

// settleTry is settle for a try, whose catch arm need have no value and may be nil
// whatever the destination.
func (b *body) settleTry(body, catch *arm, d dest) typed.Type {
	if catch.value != nil && catch.value.Type() == typed.Void {
		catch.block.Stmts, catch.value = append(catch.block.Stmts, dropValue(catch.value)), nil
	}
	if body.untyped != nil && (d.typ != nil || catch.value == nil) {
		body.value, body.untyped = b.value(body.untyped, d), nil
	}
	if !catch.leaves && catch.value == nil && catch.untyped == nil {
		catch.value = zero(cmp.Or(body.ownType(), d.typ, typed.Type(typed.Int)), catch.block.At)
		if d.typ != nil && !b.accepts(catch.value.Type(), d.typ) {
			catch.value = zero(d.typ, catch.block.At) // what does not fit is the body
		}
	} else if d.typ != nil && catch.mayBeNil() {
		d.typ = optionalOf(d.typ)
	}
	arms := []*arm{body, catch}
	d.typ = cmp.Or(d.typ, inferType(arms))
	return b.settle(arms, d)
}
