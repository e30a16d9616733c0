package check

import (
	"wo/frontend/builtin"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// leftOut stands for the default of a builtin's parameter, until a literal takes its place.
var leftOut = new(typed.Func)

// namedBuiltinCall checks a call of a builtin with named parameters, by the rules for declared functions.
func (b *body) namedBuiltinCall(e *syntax.Call, name syntax.Ident, f *builtin.Func) typed.Expr {
	params, result := make([]*typed.Var, len(f.Named)), b.builtinType(f.Result)
	for i, p := range f.Named {
		params[i] = &typed.Var{Name: p.Name, Type: b.builtinType(p.Type)}
		if p.Optional {
			params[i].Default = leftOut
		}
	}
	args, ok := b.matchArguments(e, f.String(), params, result)
	if !ok {
		return b.badCall(e)
	}
	return b.pass(args, params, nil, name.Span(), func(values []typed.Expr) typed.Expr {
		for i, value := range values {
			if call, ok := value.(*typed.Call); ok && call.Func == leftOut {
				values[i] = defaultOf(f.Named[i], call.Info)
			}
		}
		return &typed.BuiltinCall{Info: infoAt(e, name.Span(), result), Func: f, Args: values}
	})
}

func defaultOf(p builtin.Param, info typed.Info) typed.Expr {
	switch p.Type {
	case builtin.Int:
		return &typed.IntLit{Info: info, Value: p.Int}
	case builtin.Bool:
		return &typed.BoolLit{Info: info, Value: p.Bool}
	case builtin.TextMap:
		return &typed.NewMap{Info: info}
	}
	return &typed.TextLit{Info: info, Value: p.Text}
}
