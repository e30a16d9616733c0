package check

import (
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// htmlHistory is what the fixes for Html need from the whole program.
type htmlHistory struct {
	misplacedTexts []misplacedText
	escapedCalls   []*typed.Func // those whose results may be escaped by a hole
}

// A misplacedText is a Text that was reported where Html is needed.
type misplacedText struct {
	report *diag.Diagnostic
	calls  []*typed.Func // those that its value may come from
}

// reportUnescaped reports a Text that is a part of a literal of Html.
func (b *body) reportUnescaped(x typed.Expr) typed.Expr {
	span := x.Where().Span
	d := b.diags.Report(diag.UnsafeHTML, span, "this `%s` would go into `Html` unescaped; write it as `{{ … }}` between backticks, or as `esc(…)`", x.Type())
	edits := wrapping(span, "esc(", ")")
	if hole, ok := enclosed(span, "${", "}"); ok && b.inMarkup {
		edits = []diag.Edit{{Span: hole, Text: "{{ " + span.Text() + " }}"}}
	}
	d.Offer(diag.Fix{Title: "Escape it", Edits: edits})
	b.mendText(d, x)
	return invalid(span, x)
}

// mendText offers ways to make Html of the Text x.
func (b *body) mendText(d *diag.Diagnostic, x typed.Expr) {
	d.Offer(diag.Fix{Title: "Trust it with `unsafe_html`", Edits: wrapping(x.Where().Span, "unsafe_html(", ")")})
	b.misplacedTexts = append(b.misplacedTexts, misplacedText{d, b.callsBehind(x)})
}

// callsBehind returns the functions whose results x is made from, through variables too.
func (b *body) callsBehind(x typed.Expr) (calls []*typed.Func) {
	seen := map[*typed.Var]bool{}
	var trace func(typed.Node) bool
	trace = func(n typed.Node) bool {
		switch n := n.(type) {
		case *typed.Call:
			calls = append(calls, n.Func)
			return false
		case *typed.Local:
			if v := b.lookupVar(n.Var.Name); v != nil && v.Var == n.Var && v.initial != nil && !seen[n.Var] {
				seen[n.Var] = true
				typed.Inspect(v.initial, trace)
			}
		}
		return true
	}
	typed.Inspect(x, trace)
	return calls
}

// offerHTMLResults offers to declare `-> Html` on the functions behind each
// misplaced Text that return nothing but markup. It needs their bodies.
func (c *checker) offerHTMLResults() {
	for _, misplaced := range c.misplacedTexts {
		if fn := c.markupSource(misplaced.calls, map[*typed.Func]bool{}); fn != nil {
			edit := diag.Edit{Span: c.funcSyntax[fn].Result.Span(), Text: "Html"}
			fix := diag.Fix{Title: "Declare that `" + fn.Name + "` returns `Html`", Edits: []diag.Edit{edit}}
			fix.Safe = !slices.Contains(c.escapedCalls, fn) // such a hole would stop escaping
			misplaced.report.Fixes = slices.Insert(misplaced.report.Fixes, 0, fix)
		}
	}
}

// markupSource finds a function that is declared to return Text and returns only
// markup, among fns or those whose results they pass on.
func (c *checker) markupSource(fns []*typed.Func, seen map[*typed.Func]bool) *typed.Func {
	for _, fn := range fns {
		decl := c.funcSyntax[fn]
		if seen[fn] || decl == nil || decl.Result == nil || decl.Result.Span().Text() != "Text" || fn.File.Dependency != "" || fn.Body == nil {
			continue
		}
		seen[fn] = true
		var results []typed.Expr
		var passedOn []*typed.Func
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			if ret, ok := n.(*typed.Return); ok && ret.Value != nil {
				results = append(results, ret.Value)
				if call, ok := ret.Value.(*typed.Call); ok {
					passedOn = append(passedOn, call.Func)
				}
			}
			return true
		})
		if commonText(typed.Text, results) == typed.HTML {
			return fn
		}
		if inner := c.markupSource(passedOn, seen); inner != nil {
			return inner
		}
	}
	return nil
}

// offerPlainText offers to make a Text of a literal, with `esc` in its holes.
func offerPlainText(d *diag.Diagnostic, holes []htmlHole) {
	var edits []diag.Edit
	for _, hole := range holes {
		span := hole.value.Where().Span
		if braces, ok := enclosed(span, "{{", "}}"); ok {
			edits = append(edits, diag.Edit{Span: braces, Text: `${esc("${` + span.Text() + `}")}`})
		}
	}
	if edits != nil {
		d.Offer(diag.Fix{Title: "Make it a `Text`, with `esc` in its holes", Edits: edits})
	}
}

// enclosed widens span to the brackets around it, if it has them.
func enclosed(span source.Span, opening, closing string) (source.Span, bool) {
	text := span.File.Text
	before, opened := strings.CutSuffix(strings.TrimRight(text[:span.Start], " \t\n"), opening)
	after, closed := strings.CutPrefix(strings.TrimLeft(text[span.End:], " \t\n"), closing)
	return source.Span{File: span.File, Start: int32(len(before)), End: int32(len(text) - len(after))}, opened && closed
}

func wrapping(span source.Span, before, after string) []diag.Edit {
	return []diag.Edit{{Span: startOf(span), Text: before}, {Span: endOf(span), Text: after}}
}
