package check

import (
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// A loop is the target of break and continue.
type loop struct {
	transactions      int // open around the loop
	broken, continued bool
}

// block checks statements in a scope of their own, and reports whether they leave.
func (b *body) block(block *syntax.Block) (*typed.Block, bool) {
	out, mark := newBlock(block), b.openScope()
	leaves := b.stmts(out, block.Stmts)
	b.closeScope(mark)
	return out, leaves
}

func newBlock(block *syntax.Block) *typed.Block {
	return &typed.Block{Info: infoAt(block, lastByte(block), typed.Void), Stmts: make([]typed.Stmt, 0, len(block.Stmts))}
}

func (b *body) stmts(out *typed.Block, stmts []syntax.Stmt) (leaves bool) {
	for _, s := range stmts {
		keepComment(out, s)
		checked, stmtLeaves := b.stmt(out, s)
		out.Stmts, leaves = append(out.Stmts, checked), leaves || stmtLeaves
	}
	return leaves
}

func keepComment(out *typed.Block, s syntax.Stmt) {
	if lines := s.Lines(); len(lines) > 0 {
		out.Stmts = append(out.Stmts, &typed.Comment{Place: place(s), Text: strings.Join(lines, "\n")})
	}
}

// stmt checks s, which is to be appended to out, and reports whether it leaves.
func (b *body) stmt(out *typed.Block, s syntax.Stmt) (typed.Stmt, bool) {
	switch s := s.(type) {
	case *syntax.Let:
		return b.let(s), false
	case *syntax.Assign:
		return b.assign(out, s), false
	case *syntax.Update:
		return dropValue(b.update(s)), false
	case *syntax.ExprStmt:
		x := b.expr(s.X, dest{use: discarded})
		return dropValue(x), b.leaving[x]
	case *syntax.Return:
		return b.returnStmt(out, s), true
	case *syntax.Jump:
		return b.jump(s), true
	case *syntax.If:
		return b.ifChain(s, s.Branches)
	case *syntax.While:
		return b.while(s)
	case *syntax.DoWhile:
		return b.doWhile(s), false
	case *syntax.For:
		return b.forLoop(s), false
	case *syntax.Transaction:
		return b.transaction(s)
	case *syntax.TryStmt:
		x := b.try(s, s.Body, s.Caught, s.Handler, dest{use: discarded})
		return dropValue(x), b.leaving[x]
	}
	// A discarded statement may have left, so nothing is said about what follows from staying.
	if bad := s.(*syntax.BadStmt); bad.Declares.Name != "" {
		b.declare(bad.Declares, typed.Invalid)
	}
	b.file.partial = true
	return dropValue(invalid(s.Span())), true
}

func (b *body) let(s *syntax.Let) typed.Stmt {
	var value typed.Expr
	var v *variable
	if s.Type != nil {
		t := b.resolveType(b.file, s.Type, source.Span{})
		value = b.convertTo(s.Value, into(t))
		v = b.declare(s.Name, t)
		b.noteGoAnnotation(b.file, s.Name, s.Type)
	} else {
		value = b.value(s.Value, dest{})
		v = b.declare(s.Name, value.Type())
		v.initial, v.inherits = value, b.optionals[value].tested
		v.path.narrowed = v.inherits
		b.inheritGoNumber(v.Var, value)
	}
	return &typed.Let{Place: keywordPlace(s, "let"), Var: v.Var, Value: value}
}

func (b *body) returnStmt(out *typed.Block, s *syntax.Return) typed.Stmt {
	ret := &typed.Return{Place: keywordPlace(s, "return")}
	switch {
	case b.fn.Kind == typed.Default || b.fn.Kind == typed.Fill || b.fn.Kind == typed.Condition:
		b.diags.Report(diag.Meaningless, ret.At, "a default or an annotation has no function to return from")
	case b.isEntry:
		b.diags.Report(diag.Meaningless, ret.At, "an entry has no function to return from; end it with its value, or stop it with `fail(…)`")
	case b.transactions > 0:
		b.diags.Report(diag.LeavesTransaction, ret.At,
			"a transaction is left only at its closing brace; lift the `return` out, or end the block first")
	}
	if s.Value != nil {
		b.expectResult(ret.At)
	}
	switch result := b.fn.Result; {
	case s.Value != nil && result != typed.Void:
		ret.Value = b.result(b.value(s.Value, dest{typ: result, use: returned}))
	case result == nil:
		b.fn.Result = typed.Void
	case result != typed.Void && b.owesOnlyStatus():
		ret.Value = &typed.IntLit{Info: infoOf(ret.At, typed.Int)}
	case result != typed.Void:
		if ret.Value = invalid(ret.At); result != typed.Invalid {
			b.reportBareReturn(ret.At)
		}
	case s.Value != nil && b.fn == b.prog.Main:
		b.droppedResult = true // main is checked again, with a result
	case s.Value != nil && !isNil(s.Value):
		out.Stmts = append(out.Stmts, dropValue(b.expr(s.Value, dest{use: discarded})))
	}
	return ret
}

// result converts x to the function's result type, or else decides that.
func (b *body) result(x typed.Expr) typed.Expr {
	if b.fn.Result == nil {
		b.fn.Result = plainIfZeroBacked(x.Type())
	}
	return b.coerce(x, dest{typ: b.fn.Result, use: returned})
}

func (b *body) jump(s *syntax.Jump) typed.Stmt {
	switch {
	case b.loop == nil:
		return dropValue(b.bad(diag.Meaningless, s.Span(), "`%s` needs a loop around it; the arms of a `switch` end by themselves", s.Keyword))
	case b.loop.transactions < b.transactions:
		b.diags.Report(diag.LeavesTransaction, s.Span(),
			"a transaction is left only at its closing brace; lift the `%s` out, or end the block first", s.Keyword)
	}
	if s.Keyword == syntax.KwBreak {
		b.loop.broken = true
		return &typed.Break{Place: place(s)}
	}
	b.loop.continued = true
	return &typed.Continue{Place: place(s)}
}

func (b *body) condition(e syntax.Expr) typed.Expr { return b.convertTo(e, into(typed.Bool)) }

// ifChain checks the given last branches of s, and its else.
func (b *body) ifChain(s *syntax.If, branches []syntax.Branch) (*typed.If, bool) {
	first := &branches[0]
	out := &typed.If{Place: typed.Place{Span: first.Span().To(s.Span()), At: keyword(first, "if")}, Cond: b.condition(first.Cond)}
	then := b.branch(func() (leaves bool) {
		b.assume(out.Cond, true)
		out.Then, leaves = b.block(first.Body)
		return leaves
	})
	otherwise := b.branch(func() (leaves bool) {
		b.assume(out.Cond, false)
		if len(branches) > 1 {
			var next *typed.If
			next, leaves = b.ifChain(s, branches[1:])
			out.Else = &typed.Block{Info: typed.Info{Place: next.Place, T: typed.Void}, Stmts: []typed.Stmt{next}}
		} else if s.Else != nil {
			out.Else, leaves = b.block(s.Else)
		}
		return leaves
	})
	return out, b.join(then, otherwise)
}

// loopBody checks the body of a loop, and tells what jumps it has.
func (b *body) loopBody(block *syntax.Block) (*typed.Block, loop) {
	outer, inner := b.loop, loop{transactions: b.transactions}
	b.loop = &inner
	out, _ := b.block(block)
	b.loop = outer
	return out, inner
}

func (b *body) while(s *syntax.While) (typed.Stmt, bool) {
	out := &typed.While{Place: keywordPlace(s, "while")}
	var jumps loop
	b.repeatedly(s, func() {
		out.Cond = b.condition(s.Cond)
		b.assume(out.Cond, true)
		out.Body, jumps = b.loopBody(s.Body)
	})
	if !jumps.broken {
		b.assume(out.Cond, false)
	}
	always, ok := literalOf(out.Cond).(*typed.BoolLit)
	if !ok || !always.Value || jumps.broken {
		return out, false
	}
	out.Cond = &typed.BoolLit{Info: info(s.Cond, typed.Bool), Value: true}
	return out, true
}

func (b *body) doWhile(s *syntax.DoWhile) typed.Stmt {
	out := &typed.While{Place: keywordPlace(s, "do"), BodyFirst: true}
	// The body runs at least once, so what it narrows stays so, unless a jump can skip that.
	b.join(b.repeatedly(s, func() {
		var jumps loop
		end := b.branch(func() bool {
			out.Body, jumps = b.loopBody(s.Body)
			return false
		})
		if !jumps.broken && !jumps.continued {
			b.join(end)
		}
		out.Cond = b.condition(s.Cond)
	}))
	return out
}

func (b *body) forLoop(s *syntax.For) typed.Stmt {
	out := &typed.For{Place: keywordPlace(s, "for")}
	out.Source = b.loopSource(s.Source, out.At)
	types := b.loopVariableTypes(s, out.Source.Type())
	if types[0] == typed.Invalid {
		out.Source = invalid(s.Source.Span(), out.Source)
	}
	b.repeatedly(s, func() {
		mark := b.openScope()
		out.Value = nil
		for i, name := range s.Vars {
			out.Key, out.Value = out.Value, b.declare(name, types[i]).Var
		}
		b.inheritGoNumber(out.Value, out.Source)
		out.Body, _ = b.loopBody(s.Body)
		b.closeScope(mark)
	})
	return out
}

// loopSource takes `0..n` for one mistake, where it would otherwise be three.
func (b *body) loopSource(e syntax.Expr, at source.Span) typed.Expr {
	if bounds, ok := e.(*syntax.Binary); ok && bounds.Op == syntax.DotDot {
		if _, counts := bounds.X.(*syntax.IntLit); counts {
			b.diags.Report(diag.TypeMismatch, e.Span(), "`..` joins text; to count, write `range(from, to)`")
			return invalid(e.Span(), b.value(bounds.Y, into(typed.Invalid)))
		}
	}
	return b.operand(e, at)
}

func (b *body) loopVariableTypes(s *syntax.For, source typed.Type) [2]typed.Type {
	switch t := source.(type) {
	case *typed.List:
		if len(s.Vars) == 1 {
			return [2]typed.Type{t.Elem}
		}
		b.diags.Report(diag.Meaningless, s.Source.Span(), "a list is walked with one variable; for positions, write `for i in range(0, len(xs))`")
	case *typed.Map:
		if len(s.Vars) == 2 {
			return [2]typed.Type{t.Key, t.Value}
		}
		b.diags.Report(diag.Meaningless, s.Source.Span(), "a map is walked with two variables: `for key, value in m`")
	default:
		if t != typed.Invalid {
			b.diags.Report(diag.Meaningless, s.Source.Span(), "`for` walks a `multi` or a `map`, not `%s`; to count, use `range(from, to)`", t)
		}
	}
	return [2]typed.Type{typed.Invalid, typed.Invalid}
}

func (b *body) transaction(s *syntax.Transaction) (typed.Stmt, bool) {
	out := &typed.Transaction{Place: keywordPlace(s, "transaction")}
	if s.Function {
		body, leaves := b.block(s.Body)
		out.Kind, out.Body = typed.FunctionTransaction, body
		return out, leaves
	}
	if b.transactions > 0 {
		b.diags.Report(diag.NestedTransaction, out.At, "transactions do not nest; remove this one, and its writes join the outer one")
	}
	b.transactions++
	body, leaves := b.block(s.Body)
	b.transactions--
	out.Body = body
	return out, leaves
}
