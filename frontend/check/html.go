package check

import (
	"slices"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/markup"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// An Html literal becomes a Concat of its text and of calls to escapers, so the
// back ends know Html only as one more kind of string.

var (
	escBuiltin  = builtin.Lookup("", "esc")
	joinBuiltin = builtin.Lookup("", "join")
)

// An htmlLiteral is the markup and the checked holes of a literal.
type htmlLiteral struct {
	pieces []string // those that a hole follows
	holes  []htmlHole
	last   strings.Builder
}

type htmlHole struct {
	value   typed.Expr
	escaped bool // written {{ }}
}

func (l *htmlLiteral) addHole(value typed.Expr, escaped bool) {
	l.pieces, l.holes = append(l.pieces, l.last.String()), append(l.holes, htmlHole{value, escaped})
	l.last.Reset()
}

func hasEscapedHole(e *syntax.Template) bool {
	return slices.ContainsFunc(e.Parts, func(part syntax.Part) bool { return part.Escaped })
}

// text checks a literal of text. Within a hole of markup, backticks mean more markup.
func (b *body) text(e syntax.Expr, d dest) typed.Expr {
	template, hasHoles := e.(*syntax.Template)
	var x typed.Expr
	switch {
	case !hasHoles:
		x = literal(e)
	case hasEscapedHole(template):
		return b.htmlTemplate(template)
	default:
		x = &typed.Concat{Info: info(e, typed.Text), Parts: b.appendTemplate(nil, template)}
	}
	if b.inMarkup && d.typ == nil && strings.HasPrefix(e.Span().Text(), "`") {
		return b.asHTML(x)
	}
	return x
}

func (b *body) htmlTemplate(e *syntax.Template) typed.Expr {
	defer func(was bool) { b.inMarkup = was }(b.inMarkup)
	b.inMarkup = true
	var l htmlLiteral
	for _, part := range e.Parts {
		switch {
		case part.Hole == nil:
			l.last.WriteString(part.Text)
		case part.Escaped:
			x := b.nonNil(part.Hole, dest{})
			b.escapedCalls = append(b.escapedCalls, b.callsBehind(x)...)
			l.addHole(x, true)
		default:
			b.addUnescaped(&l, b.operand(part.Hole, source.Span{}))
		}
	}
	return b.finishHTML(&l, e.Span())
}

// addUnescaped adds the value of a `${ }` hole, or an operand of `..`.
func (b *body) addUnescaped(l *htmlLiteral, x typed.Expr) {
	if shown, ok := x.(*typed.Convert); ok && (shown.Kind == typed.Format || fromHTML(x) != nil) {
		x = shown.X
	}
	switch x := literalOf(x).(type) {
	case *typed.TextLit:
		l.last.WriteString(x.Value)
		return
	case *typed.Concat:
		if x.T == typed.Text {
			for _, part := range x.Parts {
				b.addUnescaped(l, part)
			}
			return
		}
	case *typed.BuiltinCall:
		if x.Func == escBuiltin {
			l.addHole(x.Args[0], true)
			return
		}
	}
	if t := x.Type(); t == typed.Text && isMarkup(x) {
		x = b.asHTML(x)
	} else if t == typed.Text || t == typed.JSON {
		x = b.reportUnescaped(x)
	}
	l.addHole(x, false)
}

// fromHTML returns the Html that x makes a Text of, or nil.
func fromHTML(x typed.Expr) typed.Expr {
	if c, ok := x.(*typed.Convert); ok && c.Kind == typed.Retag && c.X.Type() == typed.HTML {
		return c.X
	}
	return nil
}

// isWritten reports whether x is a Text that the program spells out, holes or not.
func isWritten(x typed.Expr) bool {
	switch literalOf(x).(type) {
	case *typed.TextLit, *typed.Concat:
		return x.Type() == typed.Text
	}
	return false
}

// isMarkup reports whether nothing unescaped from outside the program can be in x.
func isMarkup(x typed.Expr) bool {
	switch x := literalOf(x).(type) {
	case *typed.TextLit:
		return true
	case *typed.Concat:
		return x.T == typed.HTML || allMarkup(x.Parts)
	case *typed.Convert:
		return x.T == typed.HTML || x.Kind == typed.Format || fromHTML(x) != nil
	case *typed.BuiltinCall:
		return x.T == typed.HTML || x.Func == escBuiltin
	}
	_, arms := armsOf(x)
	return x.Type() == typed.HTML || len(arms) > 0 && !slices.ContainsFunc(arms, func(arm *typed.Block) bool { return arm.Value != nil && !isMarkup(arm.Value) })
}

func allMarkup(xs []typed.Expr) bool {
	return !slices.ContainsFunc(xs, func(x typed.Expr) bool { return !isMarkup(x) })
}

// armsOf returns the blocks among which x chooses its value, if it is an `if` or a `switch`.
func armsOf(x typed.Expr) (info *typed.Info, arms []*typed.Block) {
	switch x := x.(type) {
	case *typed.Switch:
		info, arms = &x.Info, append(mapped(x.Cases, func(c *typed.Case) *typed.Block { return c.Body }), x.Default)
	case *typed.Match:
		info, arms = &x.Info, append(mapped(x.Arms, func(a *typed.Arm) *typed.Block { return a.Body }), x.Default)
	}
	return info, slices.DeleteFunc(arms, func(arm *typed.Block) bool { return arm == nil })
}

// hasHTMLArm reports whether x is a choice between Html and other text.
func hasHTMLArm(x typed.Expr) bool {
	_, arms := armsOf(x)
	return slices.ContainsFunc(arms, func(arm *typed.Block) bool { return fromHTML(arm.Value) != nil || hasHTMLArm(arm.Value) })
}

// commonText returns the type for values that have no destination, the first of
// which has the type t. Texts are Html if one is, and all can be.
func commonText(t typed.Type, values []typed.Expr) typed.Type {
	switch {
	case t != typed.Text && t != typed.HTML:
		return t
	case allMarkup(values) && slices.ContainsFunc(values, func(x typed.Expr) bool { return x.Type() == typed.HTML || fromHTML(x) != nil }):
		return typed.HTML
	}
	return typed.Text
}

// asHTML makes Html of a Text that is written out, or is markup.
func (b *body) asHTML(x typed.Expr) typed.Expr {
	if html := fromHTML(x); html != nil {
		return html
	}
	if info, arms := armsOf(x); info != nil {
		info.T = typed.HTML
		for _, arm := range arms {
			if arm.T = typed.HTML; arm.Value != nil {
				arm.Value = b.asHTML(arm.Value)
			}
		}
		return x
	}
	var l htmlLiteral
	b.addUnescaped(&l, x)
	return b.finishHTML(&l, x.Where().Span)
}

// joined returns a chain of `..`, which is Html if every part is.
func joined(info typed.Info, parts []typed.Expr) typed.Expr {
	if html := mapped(parts, fromHTML); !slices.Contains(html, nil) {
		info.T, parts = typed.HTML, html
	}
	return &typed.Concat{Info: info, Parts: parts}
}

func (b *body) finishHTML(l *htmlLiteral, at source.Span) typed.Expr {
	pieces := append(l.pieces, l.last.String())
	places, err := markup.Places(pieces)
	if err != nil {
		offerPlainText(b.diags.Report(diag.UnsafeHTML, at, "this `Html` cannot be made safe: %v", err), l.holes)
		return invalid(at, mapped(l.holes, func(h htmlHole) typed.Expr { return h.value })...)
	}
	filled := make([]typed.Expr, len(places))
	for i, place := range places {
		x := l.holes[i].value
		if flag := place.Flag; flag != nil && typed.Plain(x.Type()) == typed.Bool {
			pieces[i], pieces[i+1] = pieces[i][:len(pieces[i])-flag.Before], pieces[i+1][flag.After:]
			filled[i] = callOn(builtin.Escaper("Flag"), unwrap(x, source.Span{}), literalFor(x, flag.Name))
		} else {
			filled[i] = b.fill(l, l.holes[i], place)
		}
	}
	out := &typed.Concat{Info: infoOf(at, typed.HTML)}
	for i, piece := range pieces {
		if piece != "" || len(pieces) == 1 {
			out.Parts = append(out.Parts, literalFor(out, piece))
		}
		if i < len(filled) {
			out.Parts = append(out.Parts, filled[i])
		}
	}
	return out
}

// fill returns what stands for a hole in its place.
func (b *body) fill(l *htmlLiteral, hole htmlHole, place markup.Place) typed.Expr {
	x, escapers := orZero(hole.value), place.Escapers
	asJSON := place.Kind == markup.Value && hole.escaped
	if !asJSON {
		x = unwrap(x, source.Span{})
	}
	if typed.Identical(x.Type(), listOf(typed.HTML)) && !asJSON {
		call := callOn(joinBuiltin, x, literalFor(x, ""))
		call.T, x = typed.HTML, call
	}
	switch t := x.Type(); {
	case t == typed.Invalid:
		return x
	case (t == typed.Int || isRow(t)) && !asJSON:
		return b.shown(x)
	case place.Refusal != "":
		return b.refuseHole(l, x, "no escaping makes this hole safe: "+place.Refusal)
	case t == typed.HTML && place.Kind == markup.Content:
		return x
	case t == typed.Text && place.Kind == markup.Content && hasHTMLArm(x):
		_, arms := armsOf(x)
		for _, arm := range arms {
			if arm.Value != nil && fromHTML(arm.Value) == nil {
				arm.Value = b.fill(l, htmlHole{arm.Value, true}, place)
			}
		}
		return x
	case t == typed.HTML && place.Kind == markup.Words:
		x, escapers = b.shown(x), []string{"Flat"}
	case t == typed.HTML && !asJSON:
		return b.refuseHole(l, x, "`Html` cannot go into a URL, a script, a style or a value without quotes; write it out here, with its holes")
	case place.Kind == markup.Value:
		x = b.scriptJSON(x)
	default:
		x = b.shown(x)
	}
	for _, name := range escapers {
		x = callOn(builtin.Escaper(name), x)
	}
	return x
}

func (b *body) refuseHole(l *htmlLiteral, x typed.Expr, why string) typed.Expr {
	offerPlainText(b.diags.Report(diag.UnsafeHTML, x.Where().Span, "%s", why), l.holes)
	return invalid(x.Where().Span, x)
}

// scriptJSON encodes x for a script. A row is its id there, as in any hole.
func (b *body) scriptJSON(x typed.Expr) typed.Expr {
	if t := x.Type(); isRow(t) {
		x = b.convert(x, typed.Int, source.Span{})
	} else if isRow(typed.Plain(t)) {
		x = b.convert(x, optionalOf(typed.Int), source.Span{})
	}
	b.refuseFunctions(x.Type(), x.Where().Span)
	return callOn(builtin.Lookup("json", "encode"), x)
}

// callOn returns a call, in the place of its first argument, of a builtin that gives a Text.
func callOn(f *builtin.Func, args ...typed.Expr) *typed.BuiltinCall {
	return &typed.BuiltinCall{Info: typed.Info{Place: *args[0].Where(), T: typed.Text}, Func: f, Args: args}
}

// checkJoin gives Html if the items and what goes between them all are, or can be.
func (u *builtinUse) checkJoin(d dest) typed.Type {
	texts, e := dest{typ: listOf(typed.Text), use: builtinArg, at: u.out.At}, u.next()
	var items typed.Expr
	switch unparen(e).(type) {
	case *syntax.ListLit, *syntax.Query:
		items = u.value(e, texts)
		u.keepHTMLItems(items, typed.Plain(d.typ) == typed.HTML)
	default:
		if u.hasNoType(e) {
			items = u.value(e, texts)
		} else {
			items = u.value(e, dest{})
		}
	}
	isHTML := typed.Identical(typed.Plain(items.Type()), listOf(typed.HTML))
	if isHTML {
		texts.typ = listOf(typed.HTML)
	}
	u.out.Args = append(u.out.Args, u.coerce(items, texts))
	if u.take(typed.Text); !isHTML || !isMarkup(u.out.Args[1]) {
		return typed.Text
	}
	u.out.Args[1] = u.asHTML(u.out.Args[1])
	return typed.HTML
}

// keepHTMLItems makes a list of Html of a literal or a query that was checked as
// one of Text, if its items allow that, and one is Html or Html is wanted.
func (b *body) keepHTMLItems(list typed.Expr, wanted bool) {
	var info *typed.Info
	var items []*typed.Expr
	switch list := list.(type) {
	case *typed.NewList:
		info = &list.Info
		for i := range list.Elems {
			items = append(items, &list.Elems[i])
		}
	case *typed.Query:
		info, items = &list.Info, []*typed.Expr{&list.Select}
	default:
		return
	}
	values := mapped(items, func(item *typed.Expr) typed.Expr { return *item })
	if wanted && allMarkup(values) || commonText(typed.Text, values) == typed.HTML {
		info.T = listOf(typed.HTML)
		for _, item := range items {
			*item = b.asHTML(*item)
		}
	}
}

// refuseHTML keeps Html out of what is decoded from input.
func (c *checker) refuseHTML(t typed.Type, at source.Span) {
	holds := false
	typed.EachWithin(t, func(within typed.Type) { holds = holds || within == typed.HTML })
	if holds {
		c.diags.Report(diag.UnsafeHTML, at, "no input becomes `Html`, and `%s` is or holds it; decode `Text`, which a `{{ }}` hole escapes", t)
	}
}
