package gen

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"wo/lower/ir"
)

func (p *printer) stmts(list []ir.Stmt) []jen.Code {
	code := make([]jen.Code, len(list))
	for i, s := range list {
		p.startLine()
		code[i] = p.origin(s).Add(p.marked(s), p.stmt(s, p.expr))
	}
	p.startLine()
	return code
}

// stmt prints s, and its own expressions with expr.
func (p *printer) stmt(s ir.Stmt, expr func(ir.Expr) *jen.Statement) *jen.Statement {
	switch s := s.(type) {
	case nil:
		return jen.Empty()
	case *ir.Comment:
		return comment(s.Text)
	case *ir.Define:
		names, op := make([]jen.Code, len(s.Vars)), "="
		for i, v := range s.Vars {
			if names[i] = jen.Id(v.Name); v.Name != ir.Blank.Name {
				op = ":="
			}
		}
		return jen.List(names...).Op(op).Add(expr(s.Value))
	case *ir.Declare:
		code := jen.Var().Add(p.param(s.Var))
		if s.Value != nil {
			code.Op("=").Add(expr(s.Value))
		}
		return code
	case *ir.LocalType:
		return jen.Type().Add(p.param(s.Var))
	case *ir.Assign:
		code := jen.List(p.exprs(s.Targets)...).Op(s.Op)
		if s.Value != nil {
			code.Add(expr(s.Value))
		}
		return code
	case *ir.Do:
		if s.Deferred {
			return jen.Defer().Add(p.expr(s.Call))
		}
		return expr(s.Call)
	case *ir.Return:
		return jen.Return(p.exprs(s.Values)...)
	case *ir.Branch:
		code := jen.Break()
		if s.Continue {
			code = jen.Continue()
		}
		if s.Labelled {
			code.Id(s.Loop.Label)
		}
		return code
	case *ir.If:
		return p.ifStmt(s)
	case *ir.Loop:
		return p.loop(s)
	case *ir.Switch:
		return p.switchStmt(s)
	}
	panic(fmt.Sprintf("gen: unexpected %T", s))
}

func (p *printer) ifStmt(s *ir.If) *jen.Statement {
	var head []jen.Code
	if s.Init != nil {
		head = append(head, p.stmt(s.Init, p.header))
	}
	code := jen.If(append(head, p.header(s.Cond))...).Block(p.stmts(s.Then)...)
	if len(s.Else) == 1 {
		if next, ok := s.Else[0].(*ir.If); ok {
			return code.Else().Add(p.ifStmt(next))
		}
	}
	if len(s.Else) > 0 {
		code.Else().Block(p.stmts(s.Else)...)
	}
	return code
}

func (p *printer) loop(s *ir.Loop) *jen.Statement {
	var head []jen.Code
	switch {
	case s.Range != nil:
		head = append(head, rangeVars(s.Vars).Range().Add(p.header(s.Range)))
	case s.Init != nil:
		head = append(head, p.stmt(s.Init, p.header), jen.Empty())
		if s.Cond != nil {
			head[1] = p.header(s.Cond)
		}
		head = append(head, p.stmt(s.Post, p.header))
	case s.Cond != nil:
		head = append(head, p.header(s.Cond))
	}
	code := jen.Null()
	if s.Label != "" {
		code.Id(s.Label).Op(":").Line()
	}
	return code.For(head...).Block(p.stmts(s.Body)...)
}

func rangeVars(vars []*ir.Var) *jen.Statement {
	for len(vars) > 0 && vars[len(vars)-1].Name == ir.Blank.Name {
		vars = vars[:len(vars)-1]
	}
	if len(vars) == 0 {
		return jen.Null()
	}
	return jen.ListFunc(func(g *jen.Group) {
		for _, v := range vars {
			g.Id(v.Name)
		}
	}).Op(":=")
}

func (p *printer) switchStmt(s *ir.Switch) *jen.Statement {
	head := jen.Null()
	if s.Var != nil {
		head.Id(s.Var.Name).Op(":=")
	}
	if s.OnType {
		head.Add(p.inHeader().operand(s.Tag, primary)).Assert(jen.Type())
	} else if s.Tag != nil {
		head.Add(p.header(s.Tag))
	}
	cases := make([]jen.Code, len(s.Cases))
	for i, c := range s.Cases {
		label := jen.Default()
		if c.Labels != nil {
			label = jen.Case(p.exprs(c.Labels)...)
		}
		cases[i] = label.Block(p.stmts(c.Body)...)
	}
	return jen.Switch(head).Block(cases...)
}
