package gen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"wo/lower/ir"
)

// How tightly Go's expressions bind.
const (
	prefix  = 6
	primary = 7
)

var precedences = map[string]int{
	"||": 1,
	"&&": 2,
	"==": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3,
	"+": 4, "-": 4, "|": 4, "^": 4,
	"*": 5, "/": 5, "%": 5, "&": 5, "<<": 5, ">>": 5,
}

// exprPrinter prints expressions. In the header of an if, for or switch, Go would
// take the brace of a composite literal for the body.
type exprPrinter struct {
	*printer
	isHeader bool
}

func (p *printer) expr(e ir.Expr) *jen.Statement   { return exprPrinter{p, false}.operand(e, 0) }
func (p *printer) header(e ir.Expr) *jen.Statement { return p.inHeader().operand(e, 0) }
func (p *printer) inHeader() exprPrinter           { return exprPrinter{p, true} }

func (p *printer) exprs(list []ir.Expr) []jen.Code {
	code := make([]jen.Code, len(list))
	for i, e := range list {
		code[i] = p.expr(e)
	}
	return code
}

// operand prints e, in parentheses unless it binds at least this tightly.
func (p exprPrinter) operand(e ir.Expr, tightness int) *jen.Statement {
	e = spelled(e)
	if precedence(e) < tightness || p.isHeader && isComposite(e) {
		return jen.Parens(p.expr(e))
	}
	switch e := e.(type) {
	case *ir.Var:
		return jen.Id(e.Name)
	case *ir.Global:
		return p.global(e)
	case *ir.Int:
		return jen.Id(strconv.FormatInt(e.Value, 10))
	case *ir.Float:
		return jen.Lit(e.Value)
	case *ir.Text:
		if strings.Contains(e.Value, `"`) && strconv.CanBackquote(e.Value) {
			return jen.Id("`" + e.Value + "`")
		}
		return jen.Lit(e.Value)
	case *ir.Unary:
		return jen.Op(e.Op).Add(p.operand(e.X, prefix))
	case *ir.Binary:
		level := precedences[e.Op]
		return p.operand(e.X, level).Op(e.Op).Add(p.operand(e.Y, level+1))
	case *ir.Select:
		return p.operand(e.X, primary).Dot(e.Name)
	case *ir.Index:
		return p.operand(e.X, primary).Types(p.exprs(e.Args)...)
	case *ir.Call:
		return p.call(e.Func, e.Frame, func() []jen.Code {
			args := p.exprs(e.Args)
			if last := len(args) - 1; e.Spread {
				args[last] = jen.Add(args[last]).Op("...")
			}
			return args
		})
	case *ir.Convert:
		return p.call(e.Type, nil, func() []jen.Code { return []jen.Code{p.expr(e.X)} })
	case *ir.Composite:
		return p.composite(e)
	case *ir.Closure:
		return p.closure(e)
	case *ir.FuncType:
		return jen.Func().Params(p.exprs(e.Params)...).Params(p.exprs(e.Results)...)
	case *ir.MapType:
		return jen.Map(p.expr(e.Key)).Add(p.expr(e.Value))
	case *ir.Struct:
		return jen.Struct(members(e.Fields, p.expr)...)
	case *ir.Interface:
		return jen.Interface(members(e.Methods, func(t ir.Type) *jen.Statement { return p.signature(t.(*ir.Closure)) })...)
	}
	panic(fmt.Sprintf("gen: unexpected %T", e))
}

// spelled returns the expression that is actually written for e.
func spelled(e ir.Expr) ir.Expr {
	var inner ir.Expr
	switch e := e.(type) {
	case *ir.Int:
		inner = e.Spelling
	case *ir.Float:
		inner = e.Spelling
	case *ir.Text:
		inner = e.Spelling
	case *ir.Convert:
		if e.Implicit {
			inner = e.X
		}
	}
	if inner == nil {
		return e
	}
	return spelled(inner)
}

func precedence(e ir.Expr) int {
	switch e := e.(type) {
	case *ir.Binary:
		return precedences[e.Op]
	case *ir.Unary:
		if e.Op != "[]" {
			return prefix
		}
	}
	return primary
}

func isComposite(e ir.Expr) bool {
	if address, ok := e.(*ir.Unary); ok {
		e = address.X
	}
	_, ok := e.(*ir.Composite)
	return ok
}

// itemsPerLine is how many fields a literal may have and still be on one line.
const itemsPerLine = 4

func (p *printer) composite(e *ir.Composite) *jen.Statement {
	tall := len(e.Items) > itemsPerLine && e.Items[0].Field != "" || slices.ContainsFunc(e.Items, func(item ir.Item) bool {
		nested, isComposite := item.Value.(*ir.Composite)
		_, isClosure := item.Value.(*ir.Closure)
		return isClosure || isComposite && nested.Type == nil
	})
	items := make([]jen.Code, len(e.Items))
	for i, item := range e.Items {
		if tall {
			p.startLine()
		}
		items[i] = p.expr(item.Value)
		if item.Field != "" {
			items[i] = jen.Id(item.Field).Op(":").Add(items[i])
		}
	}
	code := jen.Null()
	if e.Type != nil {
		code = p.expr(e.Type)
	}
	return code.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: tall}, items...)
}

// closure keeps an accessor on one line.
func (p *printer) closure(c *ir.Closure) *jen.Statement {
	code := jen.Func().Add(p.signature(c))
	if len(c.Body) == 1 && !p.opts.Lines && !ir.Contains(c, hasSite) {
		if _, returns := c.Body[0].(*ir.Return); returns {
			defer func(outer map[string]string) { p.calls.onLine = outer }(maps.Clone(p.calls.onLine))
			return code.Values(p.stmts(c.Body)...)
		}
	}
	return code.Block(p.stmts(c.Body)...)
}

func members(list []ir.Member, typeOf func(ir.Type) *jen.Statement) []jen.Code {
	code := make([]jen.Code, len(list))
	for i, m := range list {
		code[i] = documented(m.Doc).Id(m.Name).Add(typeOf(m.Type))
	}
	return code
}
