package check

import (
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// reportOwed says that the function being checked can end without its result.
func (b *body) reportOwed(code *syntax.Block) {
	subject := "`" + b.fn.Name + "`"
	if b.fn.Kind == typed.Literal {
		subject = "this function"
	}
	d := b.diags.Report(diag.MissingValue, b.fn.Span, "%s can reach its end without giving its `%s`; add a `return`, or a `fail(…)`", subject, b.fn.Result)
	d.Relate(lastByte(code), "it ends here")
	offerValue(d, b.fn.Result, func(value string) []diag.Edit { return appendStatement(code, "return "+value) })
}

func (b *body) reportBareReturn(at source.Span) {
	d := b.diags.Report(diag.MissingValue, at, "this `return` needs a `%s`", b.fn.Result)
	offerValue(d, b.fn.Result, func(value string) []diag.Edit { return []diag.Edit{{Span: endOf(at), Text: " " + value}} })
}

// reportValuelessCatch says that a catch arm owes a t.
func (c *checker) reportValuelessCatch(handler *syntax.Block, t typed.Type) typed.Expr {
	span := handler.Span()
	d := c.diags.Report(diag.MissingValue, span, "the value of this `try` is used, so its `catch` must end with a `%s`, or leave by `return` or `fail`", t)
	offerValue(d, t, func(value string) []diag.Edit {
		if len(handler.Stmts) == 1 && handler.Stmts[0].Span() == span {
			return []diag.Edit{{Span: startOf(span), Text: "{ "}, {Span: endOf(span), Text: "; " + value + " }"}}
		}
		return appendStatement(handler, value)
	})
	return invalid(span)
}

// offerValue offers to write out the empty value of t or, if it has none, a failure.
func offerValue(d *diag.Diagnostic, t typed.Type, place func(value string) []diag.Edit) {
	if value := emptyValue(t); value != "" {
		d.Offer(diag.Fix{Title: "Give `" + value + "`", Edits: place(value), Safe: true})
	} else {
		d.Offer(diag.Fix{Title: "Fail here", Edits: place(`fail("no value")`)})
	}
}

func emptyValue(t typed.Type) string {
	switch t := t.(type) {
	case *typed.Optional:
		return "nil"
	case *typed.List:
		return "[]"
	case *typed.Map:
		return "{}"
	case *typed.Row:
		return "0"
	case *typed.Union:
		if t.Bare && len(t.Variants) > 0 {
			return t.Variants[0].Name
		}
	case typed.Basic:
		return map[typed.Basic]string{
			typed.Int: "0", typed.Float: "0.0", typed.Bool: "false", typed.Text: `""`, typed.JSON: `""`, typed.HTML: `""`, typed.Bytes: `bytes_of_text("")`,
		}[t]
	}
	return ""
}

// appendStatement returns the edit that makes statement the last of a braced block.
func appendStatement(block *syntax.Block, statement string) []diag.Edit {
	brace := startOf(lastByte(block))
	before := brace.File.Text[:brace.Start]
	code := strings.TrimRight(before, " \t")
	if strings.HasSuffix(code, "\n") {
		return []diag.Edit{{Span: brace, Text: "  " + statement + "\n" + before[len(code):]}}
	}
	if brace.Start = int32(len(code)); !strings.HasSuffix(code, "{") && !strings.HasSuffix(code, ";") {
		return []diag.Edit{{Span: brace, Text: "; " + statement + " "}}
	}
	return []diag.Edit{{Span: brace, Text: " " + statement + " "}}
}
