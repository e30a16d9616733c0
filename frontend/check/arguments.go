package check

import (
	"slices"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// An argument is an expression of a call, and the position of its parameter.
type argument struct {
	value syntax.Expr
	param int
}

// matchArguments gives each argument of e its parameter, or reports why it cannot.
func (b *body) matchArguments(e *syntax.Call, callee string, params []*typed.Var, result typed.Type) (args []argument, ok bool) {
	if len(e.Names) > 0 {
		b.matched[e] = true
	}
	positional, hasDefaults := len(e.Args)-len(e.Names), slices.ContainsFunc(params, func(p *typed.Var) bool { return p.Default != nil })
	if positional > len(params) || len(e.Args) < len(params) && len(e.Names) == 0 && !hasDefaults {
		b.reportArgumentCount(e, describeFunc(callee, params, result), len(params), diag.Meaningless)
		return nil, false
	}
	given := make([]bool, len(params))
	for i, value := range e.Args {
		param := i
		if i >= positional {
			if param = b.namedParam(e.Names[i-positional], callee, params, given); param < 0 {
				return nil, false
			}
		}
		args, given[param] = append(args, argument{value, param}), true
	}
	var missing []string
	for i, p := range params {
		if !given[i] && p.Default == nil {
			missing = append(missing, p.Name)
		}
	}
	if len(missing) > 0 {
		b.diags.Report(diag.Meaningless, e.Span(), "this call of `%s` lacks %s", describeFunc(callee, params, result), quoteAll(missing))
	}
	return args, len(missing) == 0
}

// namedParam returns the position of the parameter called name, or -1 after an error.
func (b *body) namedParam(name syntax.Ident, callee string, params []*typed.Var, given []bool) int {
	i := slices.IndexFunc(params, func(p *typed.Var) bool { return p.Name == name.Name })
	switch {
	case i < 0:
		var names []string
		for _, p := range params {
			names = append(names, p.Name)
		}
		b.diags.Report(diag.Meaningless, name.Span(), "`%s` has no parameter `%s`%s", callee, name.Name, b.suggest(name.Name, slices.Values(names)))
	case given[i]:
		b.diags.Report(diag.Meaningless, name.Span(), "the parameter `%s` is given twice", name.Name)
	default:
		if params[i].Span.File != nil { // an editor cannot show or rename a builtin's
			b.notes.variable(name.Span(), params[i])
		}
		return i
	}
	return -1
}

// pass checks args against params, and returns what build makes of the receiver,
// if any, and a value for each parameter. The arguments run as written, and then
// the defaults.
func (b *body) pass(args []argument, params []*typed.Var, receiver []typed.Expr, at source.Span, build func([]typed.Expr) typed.Expr) typed.Expr {
	values := append(make([]typed.Expr, 0, len(receiver)+len(params)), receiver...)[:len(receiver)+len(params)]
	inOrder := true
	for i, arg := range args {
		param := params[arg.param]
		value := b.convertTo(arg.value, dest{typ: param.Type, at: at})
		switch typed.Plain(param.Type).(type) {
		case *typed.List, *typed.Map, *typed.Class:
			if param.Mode == typed.Mut {
				b.warnOfCopy(value)
			}
		}
		values[len(receiver)+arg.param] = value
		inOrder = inOrder && arg.param == i
	}
	var first []typed.Stmt
	if !inOrder && slices.ContainsFunc(values, func(x typed.Expr) bool { return x != nil && !isAtom(x) }) {
		hoist := func(x *typed.Expr) {
			let := temporary(*x)
			first, *x = append(first, let), read(let.Var, let.Span)
		}
		for i := range receiver {
			hoist(&values[i])
		}
		for _, arg := range args {
			hoist(&values[len(receiver)+arg.param])
		}
	}
	for i, p := range params {
		if slot := &values[len(receiver)+i]; *slot == nil {
			*slot = &typed.Call{Info: infoOf(at, p.Type), Func: p.Default}
		}
	}
	call := build(values)
	switch {
	case first == nil:
		return call
	case call.Type() == typed.Void:
		return &typed.Block{Info: typed.Info{Place: *call.Where(), T: typed.Void}, Stmts: append(first, dropValue(call))}
	}
	return &typed.Block{Info: typed.Info{Place: *call.Where(), T: call.Type()}, Stmts: first, Value: call}
}

// isAtom reports whether x is a literal, a constant or a variable.
func isAtom(x typed.Expr) bool {
	switch x := x.(type) {
	case *typed.IntLit, *typed.FloatLit, *typed.BoolLit, *typed.TextLit, *typed.Zero, *typed.ConstRef, *typed.Local:
		return true
	case *typed.Convert:
		return x.Kind == typed.Wrap && isAtom(x.X)
	}
	return false
}

func (c *checker) reportArgumentCount(e *syntax.Call, callee string, wanted int, code diag.Code) *diag.Diagnostic {
	return c.diags.Report(code, e.Span(), "`%s` takes %s, not %d", callee, plural(wanted, "argument"), len(e.Args))
}

// asParams returns the fields of a variant as the parameters of its constructor.
func asParams(fields []*typed.Field) []*typed.Var {
	params := make([]*typed.Var, len(fields))
	for i, field := range fields {
		params[i] = &typed.Var{Name: field.Name, Span: field.Span, Type: field.Type}
	}
	return params
}
