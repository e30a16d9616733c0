package check

import (
	"cmp"
	"errors"
	"go/types"

	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// A named Go number, such as time.Duration, is an Int or a Float. Its Go type is no
// part of that, and serves only to find its methods: the checker follows it from
// where the value came out of Go, or was declared with it.

// goNumberIn returns the named number that t is, or has as its elements.
func goNumberIn(t types.Type) *types.Named {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if basic, ok := t.Underlying().(*types.Basic); ok && basic.Info()&types.IsNumeric != 0 {
			return t
		}
	case interface{ Elem() types.Type }:
		return goNumberIn(t.Elem())
	}
	return nil
}

// A goNumberHolder is the span of a declared name, or a field that has none.
type goNumberHolder any

func (c *checker) noteGoNumber(holder goNumberHolder, number *types.Named) {
	if number != nil {
		c.goNumbers[holder] = number
	}
}

// noteGoAnnotation notes that name is declared with the type t.
func (c *checker) noteGoAnnotation(f *file, name syntax.Ident, t *syntax.Type) {
	for t.Kind == syntax.MultiType || t.Kind == syntax.MapType {
		t = t.Elem
	}
	if pkg := f.goPackage(t.Qualifier.Name); pkg != nil && t.Kind == syntax.NamedType {
		if member := pkg.Scope().Lookup(t.Name.Name); member != nil {
			c.noteGoNumber(name.Span(), goNumberIn(member.Type()))
		}
	}
}

// inheritGoNumber notes that v holds the value of x, or its elements.
func (c *checker) inheritGoNumber(v *typed.Var, x typed.Expr) {
	if c.prog.UsesGo() && v.Span.File != nil {
		c.noteGoNumber(v.Span, c.goNumberOf(x))
	}
}

// goNumberOf returns the named number that x is known to be, or to have as its elements.
func (c *checker) goNumberOf(x typed.Expr) *types.Named {
	if converted := c.goConversions[x]; converted != nil {
		return goNumberIn(converted.Go)
	}
	switch x := x.(type) {
	case *typed.GoCall:
		if len(x.Func.Results) > 0 {
			return goNumberIn(x.Func.Results[0].Go)
		}
	case *typed.GoName:
		return goNumberIn(x.From.Go)
	case *typed.GoField:
		return goNumberIn(x.From.Go)

	case *typed.Local:
		return c.goNumbers[x.Var.Span]
	case *typed.FieldRef:
		return cmp.Or(c.goNumbers[x.Field.Span], c.goNumbers[x.Field])
	case *typed.ColumnRef:
		return c.goNumbers[x.Column.Span]
	case *typed.Call:
		return c.goNumbers[x.Func.Span]
	case *typed.InterfaceCall:
		return c.goNumbers[x.Method.Span]

	case *typed.Convert:
		return c.goNumberOf(x.X)
	case *typed.Index:
		return c.goNumberOf(x.X)
	case *typed.Unary:
		return c.goNumberOf(x.X)
	case *typed.Binary:
		return c.commonGoNumber(x.X, x.Y)
	case *typed.NewList:
		return c.commonGoNumber(x.Elems...)
	case *typed.Block:
		return c.goNumberOf(x.Value)
	case *typed.Try:
		return c.commonGoNumber(x.Body, x.Catch)
	case *typed.Switch:
		arms := mapped(x.Cases, func(arm *typed.Case) typed.Expr { return arm.Body })
		if x.Default != nil {
			arms = append(arms, x.Default)
		}
		return c.commonGoNumber(arms...)
	}
	return nil
}

// commonGoNumber lets plain numbers pass, and gives nil if there are two named ones.
func (c *checker) commonGoNumber(parts ...typed.Expr) (common *types.Named) {
	for _, part := range parts {
		number := c.goNumberOf(part)
		if number != nil && common != nil && number != common {
			return nil
		}
		common = cmp.Or(common, number)
	}
	return common
}

// goNumberMapping returns the way back to Go of x, if that is a named number.
func (c *checker) goNumberMapping(x typed.Expr) *typed.GoMapping {
	if number := c.goNumberOf(x); number != nil {
		if m, err := mapGoType(number); err == nil && m.Type == typed.Plain(x.Type()) {
			return m
		}
	}
	return nil
}

// goNumberCall checks `receiver.name(…)`, where the receiver goes to Go as given.
func (b *body) goNumberCall(e *syntax.Call, receiver typed.Expr, as *typed.GoMapping, name syntax.Ident) typed.Expr {
	found, ok := b.goSelect(&typed.Opaque{Go: as.Go}, name)
	if !ok {
		return b.badCall(e, receiver)
	}
	method := found.Obj().(*types.Func)
	if typed.HasGoPointerReceiver(method) {
		b.refuseGo(name.Span(), errors.New("it would change a number in place"))
		return b.badCall(e, receiver)
	}
	return b.goCall(e, name, method, &typed.GoArg{Value: receiver, As: as})
}
