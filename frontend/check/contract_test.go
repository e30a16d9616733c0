package check

import (
	"testing"

	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// A contract holds a program without errors to what package typed promises the back ends.
type contract struct {
	t        testing.TB
	fn       *typed.Func
	seen     map[typed.Node]bool
	declared map[*typed.Var]bool
	dropped  map[typed.Node]bool // where Void is allowed
}

func checkContract(t testing.TB, prog *typed.Program) {
	c := contract{t: t, seen: map[typed.Node]bool{}, dropped: map[typed.Node]bool{}}
	for _, c.fn = range prog.Funcs {
		c.declared = map[*typed.Var]bool{c.fn.Self: true}
		for _, param := range c.fn.Params {
			c.declared[param] = true
		}
		typed.Inspect(c.fn.Body, c.visit)
	}
	for _, iface := range prog.Interfaces {
		for _, impl := range iface.Impls {
			for i, method := range impl.Methods {
				c.same(method.Body, method.Result, iface.Methods[i].Result)
				for j, param := range method.Params {
					c.same(method.Body, param.Type, iface.Methods[i].Params[j].Type)
				}
			}
		}
	}
}

func (c *contract) require(n typed.Node, ok bool, promise string) {
	if span := n.Where().Span; !ok {
		c.t.Fatalf("%s:%d: %T `%s`: %s", span.File.Path, span.Line(), n, span.Text(), promise)
	}
}

func (c *contract) same(n typed.Node, got, want typed.Type) {
	c.require(n, typed.Identical(got, want), "has "+got.String()+" for "+want.String())
}

func (c *contract) is(x typed.Expr, want typed.Type) { c.same(x, x.Type(), want) }

func (c *contract) visit(n typed.Node) bool {
	c.require(n, !c.seen[n], "has two parents")
	c.seen[n] = true
	c.require(n, n.Where().At.File != nil, "has no position")
	for _, v := range typed.Declares(n) {
		c.declared[v] = true
	}
	if x, ok := n.(typed.Expr); ok {
		_, isBlock := x.(*typed.Block)
		c.require(n, x.Type() != typed.Invalid, "is invalid without an error")
		c.require(n, x.Type() != typed.Void || isBlock || c.dropped[n], "has no value")
		c.expr(x)
	}
	switch s := n.(type) {
	case *typed.ExprStmt:
		c.dropped[s.X] = true
	case *typed.Let:
		c.is(s.Value, s.Var.Type)
	case *typed.Assign:
		c.is(s.Value, s.Target.Type())
	case *typed.If:
		c.is(s.Cond, typed.Bool)
	case *typed.While:
		c.is(s.Cond, typed.Bool)
	case *typed.Return:
		if c.require(s, (s.Value == nil) == (c.fn.Result == typed.Void), "disagrees with the result"); s.Value != nil {
			c.is(s.Value, c.fn.Result)
		}
	}
	return true
}

func (c *contract) expr(x typed.Expr) {
	switch x := x.(type) {
	case *typed.Local:
		c.require(x, c.declared[x.Var], "is not declared")
		c.is(x, x.Var.Type)
	case *typed.Binary:
		c.is(x.Y, x.X.Type())
	case *typed.Zero:
		c.require(x, typed.IsOptional(x.T), "is an invented value")
	case *typed.IsNil:
		c.require(x, typed.IsOptional(x.X.Type()), "tests a plain value")
	case *typed.Concat:
		for _, part := range x.Parts {
			c.require(part, part.Type() == typed.Text || part.Type() == x.T, "is not text")
		}
	case *typed.Convert:
		c.conversion(x)
	case *typed.New:
		c.inits(x, x.Class, x.Inits)
	case *typed.Insert:
		c.inits(x, x.Class, x.Inits)
	case *typed.NewVariant:
		for i, field := range x.Variant.Fields {
			c.is(x.Args[i], field.Type)
		}
	case *typed.NewList:
		for _, elem := range x.Elems {
			c.is(elem, x.T.(*typed.List).Elem)
		}
	case *typed.Call:
		c.is(x, x.Func.Result)
		c.arguments(x.Args, x.Func.Params)
	case *typed.InterfaceCall:
		c.is(x.Args[0], x.Method.Interface)
		c.arguments(x.Args, x.Method.Params)
	case *typed.BuiltinCall:
		for _, arg := range x.Args {
			c.require(arg, x.Func.Op != builtin.Plain || !typed.IsOptional(arg.Type()), "is not unwrapped")
		}
	case *typed.Block:
		if x.Value != nil {
			c.is(x.Value, x.T)
		}
	case *typed.Switch, *typed.Match, *typed.Try:
		c.arms(x)
	case *typed.Query:
		c.is(x.Select, x.T.(*typed.List).Elem)
		for _, clause := range x.Clauses {
			if clause.Join != nil {
				for _, key := range clause.Join.Keys {
					c.is(key.Inner, key.Outer.Type())
				}
			}
		}
	}
}

func (c *contract) conversion(x *typed.Convert) {
	switch from := x.X.Type(); x.Kind {
	case typed.Wrap:
		c.same(x, &typed.Optional{Elem: from}, x.T)
	case typed.Unwrap, typed.Present, typed.OrZero:
		c.same(x, from, &typed.Optional{Elem: x.T})
	default:
		c.require(x, typed.IsOptional(from) == typed.IsOptional(x.T) && !typed.Identical(from, x.T), "is no conversion")
	}
}

func (c *contract) inits(x typed.Expr, class *typed.Class, inits []typed.Init) {
	c.require(x, len(inits) == len(class.Fields), "omits a field")
	for _, init := range inits {
		c.is(init.Value, init.Field.Type)
	}
}

func (c *contract) arguments(args []typed.Expr, params []*typed.Var) {
	for i, arg := range args[len(args)-len(params):] {
		c.is(arg, params[i].Type)
	}
}

func (c *contract) arms(x typed.Expr) {
	var arms []*typed.Block
	switch x := x.(type) {
	case *typed.Try:
		arms = append(arms, x.Body, x.Catch)
	case *typed.Switch:
		for _, arm := range x.Cases {
			arms = append(arms, arm.Body)
		}
		arms = append(arms, x.Default)
	case *typed.Match:
		for _, arm := range x.Arms {
			arms = append(arms, arm.Body)
		}
		if x.Default != nil {
			arms = append(arms, x.Default)
		}
	}
	for _, arm := range arms {
		c.is(arm, x.Type())
	}
}
