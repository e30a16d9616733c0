package check

import (
	"cmp"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// A dest is where the value of an expression goes. The zero dest wants a value
// but says nothing of its type.
type dest struct {
	typ typed.Type
	use use
	at  source.Span // where a failed unwrap traps, if not at the value

	outline *outline // in place of typ, for a function whose type is partly known
}

// A use is a kind of destination. It chooses the code of an error.
type use uint8

const (
	anyUse     use = iota
	discarded      // there is no destination: the expression is a statement
	returned       // from a function
	operand        // of an operator
	builtinArg     // of a free builtin
	shown          // by a console
)

func into(t typed.Type) dest { return dest{typ: t} }

// convertTo checks e and gives it the type of its destination.
func (b *body) convertTo(e syntax.Expr, d dest) typed.Expr { return b.coerce(b.value(e, d), d) }

// coerce gives x the type of its destination, or reports why it cannot have it.
func (b *body) coerce(x typed.Expr, d dest) typed.Expr {
	if typed.Plain(d.typ) == typed.HTML && x.Type() == typed.Text && (isWritten(x) || isMarkup(x)) {
		x = b.asHTML(x)
	}
	if !isNever(x) && !b.fits(x, d.typ) {
		b.reportMismatch(x, d)
		return invalid(x.Where().Span, x)
	}
	return b.convert(x, d.typ, d.at)
}

func (c *checker) fits(x typed.Expr, to typed.Type) bool {
	return c.accepts(x.Type(), to) || typed.Plain(to) == typed.Float && isZeroLiteral(x)
}

// accepts reports whether a destination of type to takes a value of type from.
func (c *checker) accepts(from, to typed.Type) bool {
	from, to = typed.Plain(from), typed.Plain(to)
	if sameOrInvalid(from, to) || satisfiesGo(from, to) {
		return true
	}
	if iface, ok := to.(*typed.Interface); ok {
		return c.satisfies(from, iface)
	}
	_, ok := scalarConversion(from, to)
	return ok
}

func scalarConversion(from, to typed.Type) (typed.Conversion, bool) {
	switch {
	case from == typed.Bool && to == typed.Int:
		return typed.BoolToInt, true
	case from == typed.Int && to == typed.Bool:
		return typed.IntToBool, true
	}
	return typed.Retag, to == typed.Int && (isRow(from) || isBareUnion(from)) ||
		from == typed.Int && isRow(to) || isTextual(from) && isTextual(to) && to != typed.HTML
}

// convert gives x a type that it fits.
func (c *checker) convert(x typed.Expr, to typed.Type, at source.Span) typed.Expr {
	from := x.Type()
	switch {
	case isNever(x):
		x.(*typed.Block).T = to
		return x
	case sameOrInvalid(from, to):
		return x
	case typed.IsOptional(from) && !typed.IsOptional(to):
		return c.convert(unwrap(x, at), to, at)
	case !typed.IsOptional(from) && typed.IsOptional(to):
		return conversion(typed.Wrap, c.convert(x, typed.Plain(to), at), to)
	case to == typed.Float:
		return &typed.FloatLit{Info: typed.Info{Place: *x.Where(), T: to}}
	}
	if sig := soleMethod(to); sig != nil && isFunction(typed.Plain(from)) {
		if !typed.IsOptional(from) {
			return c.wrapFunction(x, sig.Interface)
		}
		g := guard(x)
		return c.orNil(g, c.wrapFunction(g.content(), sig.Interface))
	}
	if iface, ok := typed.Plain(to).(*typed.Interface); ok {
		c.noteConversion(typed.Plain(from), iface)
		return conversion(typed.ToInterface, x, to)
	}
	if isOpaque(typed.Plain(to)) {
		return conversion(typed.ToInterface, x, to)
	}
	kind, _ := scalarConversion(typed.Plain(from), typed.Plain(to))
	if row, ok := x.(*typed.Convert); ok && row.Kind == typed.Retag && isRow(from) && row.X.Type() == to {
		return row.X // an id that was made a row, and is wanted as an id again
	}
	return conversion(kind, x, to)
}

func conversion(kind typed.Conversion, x typed.Expr, to typed.Type) *typed.Convert {
	return &typed.Convert{Info: typed.Info{Place: *x.Where(), T: to}, Kind: kind, X: x}
}

// unwrap makes x plain if it is optional. A nil then traps at the span at.
func unwrap(x typed.Expr, at source.Span) typed.Expr {
	optional, ok := x.Type().(*typed.Optional)
	switch {
	case !ok:
		return x
	case optional.ZeroBacked:
		return conversion(typed.OrZero, x, optional.Elem)
	}
	unwrapped := conversion(typed.Unwrap, x, optional.Elem)
	unwrapped.At = cmp.Or(at, unwrapped.At)
	return unwrapped
}

// orZero makes x plain if it is zero-backed, and leaves other optionals alone.
func orZero(x typed.Expr) typed.Expr {
	if isZeroBacked(x.Type()) {
		return unwrap(x, source.Span{})
	}
	return x
}

// isNever reports whether x stands for a value but always leaves, as fail does.
// It fits any type.
func isNever(x typed.Expr) bool {
	block, ok := x.(*typed.Block)
	return ok && block.Value == nil
}

// hasNoResult reports whether x is Void, or the 0 that stands in for that.
func hasNoResult(x typed.Expr) bool {
	block, ok := x.(*typed.Block)
	if !ok {
		return x.Type() == typed.Void
	}
	_, standsIn := block.Value.(*typed.IntLit)
	return standsIn || x.Type() == typed.Void
}

// literalOf returns x, or the literal that x stands for if it is a constant.
func literalOf(x typed.Expr) typed.Expr {
	if ref, ok := x.(*typed.ConstRef); ok {
		return ref.Const.Value
	}
	return x
}

func isZeroLiteral(x typed.Expr) bool {
	n, ok := literalOf(x).(*typed.IntLit)
	return ok && n.Value == 0
}

func (b *body) reportMismatch(x typed.Expr, d dest) {
	span, from := x.Where().Span, x.Type()
	plainFrom, plainTo := typed.Plain(from), typed.Plain(d.typ)
	code, hint := d.mismatchCode(), conversionHint(plainFrom, plainTo)
	if hasNoResult(x) {
		b.diags.Report(code, span, "expected `%s`, but this call has no result; a function declares one with `-> Type`", d.typ)
		return
	}
	if iface, ok := plainTo.(*typed.Interface); ok && !iface.Function && !iface.Parameter {
		if isFunction(plainFrom) {
			code, hint = diag.MissingMethod, "; a function serves only as an interface with one method, which it fits"
		} else if _, isInterface := plainFrom.(*typed.Interface); isInterface {
			hint = ", which " + b.explainUnsatisfied(plainFrom, iface)
		} else if classOf(plainFrom) != nil {
			code, hint = diag.MissingMethod, ", which "+b.explainUnsatisfied(plainFrom, iface)
		}
	}
	report := b.diags.Report(code, span, "expected `%s`, found `%s`%s", d.typ, from, hint)
	if plainFrom == typed.Text && plainTo == typed.HTML {
		b.mendText(report, x)
	} else if typed.Identical(plainFrom, listOf(typed.HTML)) && typed.Identical(plainTo, listOf(typed.Text)) {
		report.Offer(diag.Fix{Title: "Copy it as text", Edits: wrapping(span, "(from item in ", ` select "${item}")`)})
	}
}

func (d dest) mismatchCode() diag.Code {
	if d.use == builtinArg {
		return diag.BuiltinArgument
	}
	return diag.TypeMismatch
}

func conversionHint(from, to typed.Type) string {
	switch {
	case isFunction(from) && !isFunction(to):
		return "; call it, with `(…)`"
	case to == typed.HTML:
		return "; escape it in a hole, as in `` `{{ x }}` ``"
	case to == typed.Text && (isScalar(from) || isRow(from)):
		return "; make it text with a hole, as in \"${x}\""
	case to == typed.Text && from != typed.Bytes:
		return "; show its parts, or make it text with `json.encode`"
	case to == typed.Bool:
		return "; compare it, as in `len(x) > 0` or `x != nil`"
	case from == typed.Int && to == typed.Float:
		return "; write a literal as `1.0`, or convert with `float`"
	case from == typed.Float && to == typed.Int:
		return "; convert with `trunc`"
	case from == typed.Text && to == typed.Int:
		return "; convert with `parse_int`"
	case from == typed.Text && to == typed.Float:
		return "; convert with `parse_float`"
	case from == typed.Text && to == typed.Bytes:
		return "; convert with `bytes_of_text`"
	case from == typed.Bytes && to == typed.Text:
		return "; convert with `text_of_bytes`"
	}
	return ""
}
