package check

import (
	"wo/frontend/diag"
	"wo/frontend/typed"
)

// checkTraits checks httpd.traits.
func (u *builtinUse) checkTraits() typed.Type {
	x := u.value(u.next(), dest{})
	u.out.Args = append(u.out.Args, x)
	if iface, ok := typed.Plain(x.Type()).(*typed.Interface); ok && len(iface.Methods) > 0 {
		return typed.Int
	}
	if x.Type() != typed.Invalid {
		u.diags.Report(diag.BuiltinArgument, x.Where().Span, "`%s` needs an interface with methods, not `%s`", u.out.Func, x.Type())
	}
	return typed.Invalid
}
