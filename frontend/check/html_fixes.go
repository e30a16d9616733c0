package check

import (
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// A misplacedText is a Text that was reported where Html is needed.
type misplacedText struct {
	report *diag.Diagnostic
	calls  []*typed.Func // those that its value may come from
}

// reportUnescaped reports a Text that is a part of a literal of Html.
func (b *body) reportUnescaped(x typed.Expr) typed.Expr {
	span := x.Where().Span
	d := b.diags.Report(diag.UnsafeHTML, span, "this `%s` would go into `Html` unescaped; write it as `{{ … }}` between backticks, or as `esc(…)`", x.Type())
	d.Offer(diag.Fix{Title: "Escape it", Edits: wrapping(span, "esc(", ")")})
	b.mendText(d, x)
	return invalid(span, x)
}

// mendText offers ways to make Html of the Text x.
func (b *body) mendText(d *diag.Diagnostic, x typed.Expr) {
	d.Offer(diag.Fix{Title: "Trust it with `unsafe_html`", Edits: wrapping(x.Where().Span, "unsafe_html(", ")")})
	misplaced, seen := misplacedText{report: d}, map[*typed.Var]bool{}
	var trace func(typed.Node) bool
	trace = func(n typed.Node) bool {
		switch n := n.(type) {
		case *typed.Call:
			misplaced.calls = append(misplaced.calls, n.Func)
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
	b.misplacedTexts = append(b.misplacedTexts, misplaced)
}

// offerHTMLResults offers to declare `-> Html` on the functions behind each
// misplaced Text that return nothing but markup. It needs their bodies.
func (c *checker) offerHTMLResults() {
	for _, misplaced := range c.misplacedTexts {
		if fn := c.markupSource(misplaced.calls, map[*typed.Func]bool{}); fn != nil {
			edit := diag.Edit{Span: c.funcSyntax[fn].Result.Span(), Text: "Html"}
			fix := diag.Fix{Title: "Declare that `" + fn.Name + "` returns `Html`", Edits: []diag.Edit{edit}, Safe: true}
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
		if len(results) > 0 && allMarkup(results) {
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
		before, after := strings.TrimRight(span.File.Text[:span.Start], " \t\n"), strings.TrimLeft(span.File.Text[span.End:], " \t\n")
		if strings.HasSuffix(before, "{{") && strings.HasPrefix(after, "}}") {
			braces := source.Span{File: span.File, Start: int32(len(before) - 2), End: int32(len(span.File.Text) - len(after) + 2)}
			edits = append(edits, diag.Edit{Span: braces, Text: `${esc("${` + span.Text() + `}")}`})
		}
	}
	if edits != nil {
		d.Offer(diag.Fix{Title: "Make it a `Text`, with `esc` in its holes", Edits: edits})
	}
}

func wrapping(span source.Span, before, after string) []diag.Edit {
	return []diag.Edit{{Span: startOf(span), Text: before}, {Span: endOf(span), Text: after}}
}
