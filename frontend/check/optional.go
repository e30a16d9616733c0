package check

import (
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// An optionalUse is what was known of an optional expression where it was checked.
type optionalUse struct {
	tested   bool      // it is narrowed, or forced with `!`
	variable *variable // set if it is one
	written  syntax.Expr
	update   *syntax.Assign // set if it is the target of this `+=` or the like
}

// noteOptional records what is known of x, which is the checked form of e.
func (b *body) noteOptional(e syntax.Expr, x typed.Expr) {
	if !typed.IsOptional(x.Type()) {
		return
	}
	use := b.optionals[x]
	use.written = e
	if p := b.pathOf(x); p != nil {
		use.tested, use.variable = use.tested || p.narrowed, b.variableOf(x)
	}
	b.optionals[x] = use
}

func (c *checker) markTested(x typed.Expr) {
	c.optionals[x] = optionalUse{tested: true}
}

// mayBeNil reports whether x is an optional that nothing has tested.
func (c *checker) mayBeNil(x typed.Expr) bool {
	return typed.IsOptional(x.Type()) && !c.optionals[x].tested
}

// judgeUnwrap applies the one rule of optionals: an unwrap that no test protects
// is a warning. One that cannot fail loses its check, except in a query, whose
// plan may evaluate it ahead of the test.
func (c *checker) judgeUnwrap(x *typed.Convert, inQuery bool) {
	switch use := c.optionals[x.X]; {
	case !use.tested:
		c.warnOfNil(x.X, use)
	case use.variable != nil && !use.variable.Reassigned && !use.variable.inherits && !inQuery:
		x.Kind = typed.Present
	}
}

func (c *checker) warnOfNil(x typed.Expr, use optionalUse) {
	span := x.Where().Span
	if use.written == nil {
		c.diags.Report(diag.UntestedOptional, span, "a `%s` is used here as a `%s`, and traps if it is nil", x.Type(), typed.Plain(x.Type()))
		return
	}
	subject, advice := "this `"+x.Type().String()+"`", "give it a default with `??`, or insist with `!`"
	if isPath(use.written) {
		subject, advice = "`"+span.Text()+"`", "test it with `!= nil`, "+advice
	}
	d := c.diags.Report(diag.UntestedOptional, span, "%s may be nil here; %s", subject, advice)
	// Code that does not test this optional may be testing for NaN, which must then go on working.
	parsed := floatParsedIn(x, use)
	if parsed != nil {
		edits := []diag.Edit{{Span: startOf(parsed.Span), Text: "("}, {Span: endOf(parsed.Span), Text: " ?? 0.0 / 0.0)"}}
		d.Offer(diag.Fix{Title: "Read what is no number as NaN", Edits: edits, Safe: true})
	}
	d.Offer(diag.Fix{Title: "Insist with `!`", Edits: forcing(use), Safe: parsed == nil})
}

// floatParsedIn returns the call of parse_float that gave x its value, or nil.
func floatParsedIn(x typed.Expr, use optionalUse) *typed.BuiltinCall {
	if v := use.variable; v != nil && !v.Reassigned {
		x = v.initial
	}
	if call, ok := x.(*typed.BuiltinCall); ok && call.Func == builtin.Lookup("", "parse_float") {
		return call
	}
	return nil
}

// isPath reports whether e is a name with any fields after it, on one line.
func isPath(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Ident:
		return true
	case *syntax.Selector:
		return e.Name.Span().Line() == e.Span().Line() && isPath(e.X)
	}
	return false
}

// forcing returns the edits that spell out an unwrap.
func forcing(use optionalUse) []diag.Edit {
	if s := use.update; s != nil {
		rewritten := "= " + s.Target.Span().Text() + "! " + s.Op.String() + " ("
		return []diag.Edit{{Span: s.OpSpan.To(startOf(s.Value.Span())), Text: rewritten}, {Span: endOf(s.Value.Span()), Text: ")"}}
	}
	span, bang := use.written.Span(), "!"
	if strings.HasPrefix(span.File.Text[span.End:], "=") {
		bang += " " // or it would read as `!=`
	}
	switch use.written.(type) {
	case *syntax.Ident, *syntax.Selector, *syntax.Index, *syntax.Call, *syntax.Paren:
		return []diag.Edit{{Span: endOf(span), Text: bang}}
	}
	return []diag.Edit{{Span: startOf(span), Text: "("}, {Span: endOf(span), Text: ")" + bang}}
}

func startOf(span source.Span) source.Span {
	span.End = span.Start
	return span
}

func endOf(span source.Span) source.Span {
	span.Start = span.End
	return span
}

// force checks `x!`.
func (b *body) force(e *syntax.Force) typed.Expr {
	if isNil(e.X) {
		return b.refuseNil(e.X, operand)
	}
	x := b.value(e.X, dest{})
	if !typed.IsOptional(x.Type()) {
		return x
	}
	b.markTested(x)
	return &typed.Convert{Info: infoAt(e, lastByte(e), typed.Plain(x.Type())), Kind: typed.Unwrap, X: x}
}

// A nilGuard evaluates an optional once, to go on with its content if it has any.
type nilGuard struct {
	subject typed.Expr
	held    *typed.Var
}

func guard(subject typed.Expr) nilGuard {
	return nilGuard{subject, &typed.Var{Span: subject.Where().Span, Type: withoutZero(subject.Type())}}
}

func (g nilGuard) content() typed.Expr {
	return conversion(typed.Present, read(g.held, g.held.Span), typed.Plain(g.held.Type))
}

// choose runs ifNil, or else otherwise, which may use g's content.
func (g nilGuard) choose(result typed.Info, ifNil, otherwise *typed.Block) *typed.Switch {
	test := &typed.IsNil{Info: infoOf(g.held.Span, typed.Bool), X: read(g.held, g.held.Span)}
	return &typed.Switch{Info: result, Var: g.held, Subject: g.subject, Cases: []*typed.Case{{Tests: []typed.Expr{test}, Body: ifNil}}, Default: otherwise}
}

// orNil gives x, which uses g's content, or nil if there is none. If x is Void, so is the result.
func (c *checker) orNil(g nilGuard, x typed.Expr) typed.Expr {
	result := typed.Info{Place: *x.Where(), T: typed.Void}
	if x.Type() == typed.Void {
		return g.choose(result, &typed.Block{Info: result}, &typed.Block{Info: result, Stmts: []typed.Stmt{dropValue(x)}})
	}
	if result.T = optionalOf(x.Type()); result.T == typed.Invalid {
		return invalid(result.Span, g.subject, x)
	}
	return g.choose(result, yielding(zero(result.T, result.Span)), yielding(c.convert(x, result.T, result.At)))
}

func yielding(x typed.Expr) *typed.Block {
	return &typed.Block{Info: typed.Info{Place: *x.Where(), T: x.Type()}, Value: x}
}

// chain checks e and the fields, elements and calls that lead up to it. After a
// `?.` that meets nil, none of them runs.
func (b *body) chain(e syntax.Expr, d dest) typed.Expr {
	mark := len(b.guards)
	x := b.link(e, d)
	if len(b.guards) == mark {
		return x
	}
	last := b.pathOf(x)
	for i := len(b.guards) - 1; i >= mark; i-- {
		x = b.orNil(b.guards[i], x)
	}
	if b.guards = b.guards[:mark]; b.yields == nil {
		b.yields = map[typed.Expr]*varPath{}
	}
	b.yields[x] = last
	return x
}

// link checks one step of a chain, and returns nil if e is none.
func (b *body) link(e syntax.Expr, d dest) typed.Expr {
	switch e := e.(type) {
	case *syntax.Call:
		return b.notes.called(e, b.call(e, d))
	case *syntax.Selector:
		return b.selector(e, d)
	case *syntax.Index:
		return b.index(e)
	}
	return nil
}

// linked checks the expression before a step of a chain.
func (b *body) linked(e syntax.Expr) typed.Expr {
	if isNil(e) {
		return b.refuseNil(e, anyUse)
	}
	open := len(b.guards)
	x := b.link(e, dest{})
	if x == nil {
		return b.value(e, dest{})
	}
	if len(b.guards) > open {
		e = nil // a `!` here would end the chain
	}
	b.noteOptional(e, x)
	return b.valueOf(x)
}

// owner checks what comes before the `.` or `?.` of e, and makes it plain.
func (b *body) owner(e *syntax.Selector) typed.Expr {
	x := b.linked(e.X)
	if !e.Optional || !typed.IsOptional(x.Type()) {
		return unwrap(x, e.Name.Span())
	}
	g := guard(x)
	if b.standsFor == nil {
		b.standsFor = map[*typed.Var]*varPath{}
	}
	b.guards, b.standsFor[g.held] = append(b.guards, g), b.pathOf(x)
	return g.content()
}

// coalesce checks `x ?? y`.
func (b *body) coalesce(e *syntax.Binary, d dest) typed.Expr {
	if isNil(e.X) {
		return b.refuseNil(e.X, operand)
	}
	x := b.value(e.X, dest{})
	if x.Type() == typed.Invalid {
		d.typ = typed.Invalid
	}
	g := guard(b.convert(x, optionalOf(x.Type()), e.OpSpan))
	present := &arm{block: newBlock(blockOf(e.X))}
	if d.use != discarded {
		present.value = g.content()
	}
	var absent *arm
	b.join(b.branch(func() bool { b.narrow(x); return false }), b.branch(func() bool {
		absent = b.arm(blockOf(e.Y), d, typed.Plain(x.Type()))
		return absent.leaves
	}))
	out := g.choose(infoAt(e, e.OpSpan, typed.Void), absent.block, present.block)
	if d.use != discarded {
		b.requireValues(absent)
		b.settle(out, &out.Info, []*arm{present, absent}, d)
	}
	if x.Type() == typed.Invalid {
		return invalid(e.Span(), x, absent.block)
	}
	return out
}
