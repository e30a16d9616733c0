package check

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

var binaryOps = [...]typed.Op{
	syntax.Plus: typed.Add, syntax.Minus: typed.Sub, syntax.Star: typed.Mul, syntax.Slash: typed.Div, syntax.Percent: typed.Rem,
	syntax.Amp: typed.BitAnd, syntax.Pipe: typed.BitOr, syntax.Caret: typed.BitXor, syntax.Shl: typed.Shl, syntax.Shr: typed.Shr,
	syntax.Eq: typed.Eq, syntax.Ne: typed.Ne, syntax.Lt: typed.Lt, syntax.Le: typed.Le, syntax.Gt: typed.Gt, syntax.Ge: typed.Ge,
	syntax.KwAnd: typed.And, syntax.KwOr: typed.Or,
}

// nonNil checks an operand that may be optional, but not the literal nil.
func (b *body) nonNil(e syntax.Expr, d dest) typed.Expr {
	if isNil(e) {
		return b.refuseNil(e, operand)
	}
	return b.value(e, d)
}

// operand checks e and makes it plain.
func (b *body) operand(e syntax.Expr, at source.Span) typed.Expr {
	return unwrap(b.nonNil(e, dest{}), at)
}

func (b *body) unary(e *syntax.Unary) typed.Expr {
	at := keyword(e, e.Op.String())
	if e.Op == syntax.KwNot {
		return &typed.Unary{Info: infoAt(e, at, typed.Bool), Op: typed.Not, X: b.boolOperand(e.X, e.Op, at)}
	}
	switch x := b.number(b.operand(e.X, at), typed.Neg).(type) {
	case *typed.IntLit:
		return &typed.IntLit{Info: info(e, typed.Int), Value: -x.Value}
	case *typed.FloatLit:
		return &typed.FloatLit{Info: info(e, typed.Float), Value: -x.Value}
	default:
		return &typed.Unary{Info: infoAt(e, at, x.Type()), Op: typed.Neg, X: x}
	}
}

func (b *body) binary(e *syntax.Binary, d dest) typed.Expr {
	switch e.Op {
	case syntax.Coalesce:
		return b.coalesce(e, d)
	case syntax.KwIn:
		return b.membership(e)
	case syntax.DotDot:
		return joined(infoAt(e, e.OpSpan, typed.Text), b.appendJoined(nil, e, e.OpSpan))
	}
	switch op := binaryOps[e.Op]; {
	case op == typed.And || op == typed.Or:
		return b.logical(e)
	case op == typed.Eq || op == typed.Ne:
		return b.equality(e, op)
	case op.IsOrdering():
		return b.ordering(e, op)
	default:
		return b.arithmetic(e, op)
	}
}

// logical checks a whole chain of `and`, or of `or`. Each operand narrows for those after it.
func (b *body) logical(e *syntax.Binary) typed.Expr {
	var chain []*syntax.Binary
	for link, ok := e, true; ok && link.Op == e.Op; link, ok = link.X.(*syntax.Binary) {
		chain = append(chain, link)
	}
	slices.Reverse(chain)
	x := b.boolOperand(chain[0].X, e.Op, chain[0].OpSpan)
	rest := b.branch(func() bool {
		last := x
		for _, link := range chain {
			b.assume(last, e.Op == syntax.KwAnd)
			last = b.boolOperand(link.Y, e.Op, link.OpSpan)
			x = &typed.Binary{Info: infoAt(link, link.OpSpan, typed.Bool), Op: binaryOps[e.Op], X: x, Y: last}
		}
		return false
	})
	b.join(rest, outcome{})
	return x
}

func (b *body) boolOperand(e syntax.Expr, op syntax.Token, at source.Span) typed.Expr {
	x := b.operand(e, at)
	if !sameOrInvalid(x.Type(), typed.Bool) && !isNever(x) {
		advice := "compare it with something"
		if op == syntax.KwNot {
			advice = "it binds tightly, so write `not (a == b)`"
		}
		b.diags.Report(diag.TypeMismatch, e.Span(), "`%s` needs `Bool`, not `%s`; %s", op, x.Type(), advice)
		return invalid(e.Span(), x)
	}
	return b.convert(x, typed.Bool, at)
}

// number makes x an operand of the arithmetic or bitwise operator op.
func (b *body) number(x typed.Expr, op typed.Op) typed.Expr {
	bitwise := typed.BitAnd <= op && op <= typed.Shr
	span, needs, advice := x.Where().Span, "numbers", ""
	switch t := x.Type(); {
	case t == typed.Int || t == typed.Invalid || t == typed.Float && !bitwise && op != typed.Rem:
		return x
	case t == typed.Bool && !bitwise:
		return conversion(typed.BoolToInt, x, typed.Int)
	case t == typed.Bool:
		needs, advice = "`Int`", "; for conditions write `and`, `or` or `!=`"
	case bitwise || op == typed.Rem:
		needs = "`Int`"
	case isTextual(t) && op == typed.Add:
		advice = "; text is joined with `..`"
	}
	d := b.diags.Report(diag.TypeMismatch, span, "`%s` needs %s, not `%s`%s", op, needs, x.Type(), advice)
	if _, isVariable := x.(*typed.Local); isVariable && isRow(x.Type()) && b.fields[memberName{classOf(x.Type()), "id"}] == nil {
		d.Offer(diag.Fix{Title: "Use its id", Edits: []diag.Edit{{Span: endOf(span), Text: ".id"}}, Safe: true})
	}
	return invalid(span, x)
}

func (b *body) arithmetic(e *syntax.Binary, op typed.Op) typed.Expr {
	x := b.number(b.operand(e.X, e.OpSpan), op)
	y := b.operand(e.Y, e.OpSpan)
	if x.Type() != typed.Invalid {
		y = b.number(y, op)
	}
	x, y = b.settleNever(x, y)
	if x.Type() == typed.Invalid || y.Type() == typed.Invalid {
		return invalid(e.Span(), x, y)
	}
	if x.Type() != y.Type() {
		b.diags.Report(diag.TypeMismatch, e.OpSpan, "%s", intWithFloat)
		return invalid(e.Span(), x, y)
	}
	if count, ok := literalOf(y).(*typed.IntLit); ok && (op == typed.Shl || op == typed.Shr) && uint64(count.Value) > 63 {
		b.diags.Report(diag.ShiftCount, e.Y.Span(), badShiftCount, count.Value)
	}
	return &typed.Binary{Info: infoAt(e, e.OpSpan, x.Type()), Op: op, X: x, Y: y}
}

const badShiftCount = "a shift count is 0 to 63, not %d"

const intWithFloat = "`Int` and `Float` do not mix; write a literal as `2.0`, or convert with `float` or `trunc`"

// settleNever gives an operand that never has a value the type of the other.
func (c *checker) settleNever(x, y typed.Expr) (typed.Expr, typed.Expr) {
	if isNever(x) {
		x = c.convert(x, y.Type(), source.Span{})
	} else if isNever(y) {
		y = c.convert(y, x.Type(), source.Span{})
	}
	return x, y
}

// needsHint reports whether e alone may not say which type it has.
func (b *body) needsHint(e syntax.Expr) bool {
	if name, ok := e.(*syntax.Ident); ok {
		return !b.isValue(name.Name) && (len(b.variants[name.Name]) > 1 || b.namesGeneric(name.Name))
	}
	return b.hasNoType(e)
}

// sides checks the operands of a comparison, each a hint for the other.
func (b *body) sides(e *syntax.Binary, check func(syntax.Expr, dest) typed.Expr) (x, y typed.Expr) {
	if b.needsHint(e.X) {
		y = check(e.Y, dest{})
		return check(e.X, hint(e.X, y.Type())), y
	}
	x = check(e.X, dest{})
	return x, check(e.Y, hint(e.Y, x.Type()))
}

func (b *body) equality(e *syntax.Binary, op typed.Op) typed.Expr {
	result := infoAt(e, e.OpSpan, typed.Bool)
	switch {
	case isNil(e.X) && isNil(e.Y):
		return &typed.BoolLit{Info: result, Value: op == typed.Eq}
	case isNil(e.X):
		return nilTest(result, op, b.value(e.Y, dest{}))
	case isNil(e.Y):
		return nilTest(result, op, b.value(e.X, dest{}))
	}
	x, y := b.sides(e, b.value)
	return b.compare(result, op, x, y)
}

func nilTest(result typed.Info, op typed.Op, x typed.Expr) typed.Expr {
	if typed.IsOptional(x.Type()) || isOpaque(x.Type()) {
		return &typed.IsNil{Info: result, X: x, Negated: op == typed.Ne}
	}
	return sequence(x, &typed.BoolLit{Info: result, Value: op == typed.Ne})
}

func (b *body) ordering(e *syntax.Binary, op typed.Op) typed.Expr {
	x, y := b.sides(e, b.nonNil)
	if b.inWhere {
		x, y = orZero(x), orZero(y)
	} else {
		x, y = unwrap(x, e.OpSpan), unwrap(y, e.OpSpan)
	}
	return b.compare(infoAt(e, e.OpSpan, typed.Bool), op, x, y)
}

// compare builds the comparison of two checked operands.
func (c *checker) compare(result typed.Info, op typed.Op, x, y typed.Expr) typed.Expr {
	x, y = c.settleNever(x, y)
	if x.Type() == typed.Invalid || y.Type() == typed.Invalid {
		return invalid(result.Span, x, y)
	}
	tx, ty := typed.Plain(x.Type()), typed.Plain(y.Type())
	common := c.commonType(tx, ty)
	if common == typed.Bool && op.IsOrdering() {
		common = typed.Int
	}
	switch {
	case tx == typed.Int && ty == typed.Float || tx == typed.Float && ty == typed.Int:
		c.diags.Report(diag.TypeMismatch, result.At, "%s", intWithFloat)
	case common == nil:
		c.diags.Report(diag.TypeMismatch, result.At, "`%s` cannot be compared with `%s`%s", x.Type(), y.Type(), conversionHint(ty, tx))
	case !c.checkComparable(common, result.At):
	case op.IsOrdering() && !isOrdered(common):
		c.diags.Report(diag.TypeMismatch, result.At, "`%s` has no order; only `==` and `!=` apply to it", common)
	default:
		x, y = c.unify(x, y, common)
		return &typed.Binary{Info: result, Op: op, X: x, Y: y}
	}
	return invalid(result.Span, x, y)
}

// checkComparable reports whether `==` means anything for t, and otherwise that it does not.
func (c *checker) checkComparable(t typed.Type, at source.Span) bool {
	if isFunction(typed.Plain(t)) {
		c.diags.Report(diag.TypeMismatch, at, "functions cannot be compared; compare a name or a variant that stands for each")
	}
	return !isFunction(typed.Plain(t))
}

func isOrdered(t typed.Type) bool { return isKey(t) || t == typed.Bytes || isTextual(t) }

// commonType returns the type in which plain values of a and b are compared, or nil.
func (c *checker) commonType(a, b typed.Type) typed.Type {
	isInteger := func(t typed.Type) bool { return t == typed.Int || t == typed.Bool || isRow(t) }
	switch {
	case typed.Identical(a, b):
		return a
	case isTextual(a) && isTextual(b):
		return typed.Text
	case isRow(a) && isRow(b):
		return nil
	// The id becomes a row, and not the reverse, so that a ref column is compared as it is indexed.
	case isRow(a) && b == typed.Int:
		return a
	case a == typed.Int && isRow(b):
		return b
	case isInteger(a) && isInteger(b):
		return typed.Int
	case isOpaque(b) && satisfiesGo(b, a):
		return a
	case isOpaque(a) && satisfiesGo(a, b):
		return b
	}
	if iface, ok := a.(*typed.Interface); ok && c.satisfies(b, iface) {
		return a
	}
	if iface, ok := b.(*typed.Interface); ok && c.satisfies(a, iface) {
		return b
	}
	return nil
}

// unify converts x and y to common, or to its optional if either can be nil.
func (c *checker) unify(x, y typed.Expr, common typed.Type) (typed.Expr, typed.Expr) {
	if !typed.IsOptional(x.Type()) || !typed.IsOptional(y.Type()) {
		x, y = orZero(x), orZero(y)
	}
	if typed.IsOptional(x.Type()) || typed.IsOptional(y.Type()) {
		common = optionalOf(common)
	}
	return c.convert(x, common, source.Span{}), c.convert(y, common, source.Span{})
}

// appendJoined appends the texts that e contributes to a chain of `..`.
func (b *body) appendJoined(parts []typed.Expr, e syntax.Expr, at source.Span) []typed.Expr {
	switch e := unparen(e).(type) {
	case *syntax.Template:
		if !hasEscapedHole(e) && !b.inMarkup {
			return b.appendTemplate(parts, e)
		}
	case *syntax.NilLit:
		return append(parts, b.refuseNil(e, operand))
	case *syntax.Binary:
		if e.Op == syntax.DotDot {
			return b.appendJoined(b.appendJoined(parts, e.X, e.OpSpan), e.Y, e.OpSpan)
		}
	}
	x := b.value(e, dest{})
	if x.Type() == typed.Int && !isNever(x) {
		b.diags.Report(diag.TypeMismatch, e.Span(), "`..` joins text, not `Int`; write \"${n}\" for the digits, or `range(from, to)` to count")
		return append(parts, invalid(e.Span(), x))
	}
	return append(parts, b.coerce(x, dest{typ: typed.Text, at: at}))
}

func (b *body) appendTemplate(parts []typed.Expr, e *syntax.Template) []typed.Expr {
	for _, part := range e.Parts {
		if part.Hole == nil {
			parts = append(parts, &typed.TextLit{Info: info(e, typed.Text), Value: part.Text})
		} else {
			parts = append(parts, b.shown(b.operand(part.Hole, source.Span{})))
		}
	}
	return parts
}

// shown returns the text that a hole makes of x.
func (b *body) shown(x typed.Expr) typed.Expr {
	span := x.Where().Span
	switch t := x.Type(); {
	case isTextual(t) || t == typed.Invalid || isNever(x):
		return b.convert(x, typed.Text, source.Span{})
	case isScalar(t) || isRow(t) || isTypeParam(t):
		return conversion(typed.Format, x, typed.Text)
	case t == typed.Bytes:
		b.diags.Report(diag.Meaningless, span, "`Bytes` has no text form; use `text_of_bytes` or `hex_encode`")
	case isFunction(t):
		b.diags.Report(diag.Meaningless, span, "a function has no text form; call it, with `(…)`")
	default:
		b.diags.Report(diag.Meaningless, span, "`%s` has no text form; show its parts, or use `json.encode`", t)
	}
	return invalid(span, x)
}
