package check

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// Functions go to Go, and none comes back.

// mapGoPlace is mapGoType for a parameter or field, which may take a function.
func (c *checker) mapGoPlace(t types.Type) (*typed.GoMapping, error) {
	sig, isFunc := t.Underlying().(*types.Signature)
	if !isFunc {
		return mapGoType(t)
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && typed.CheckGoNamed(named) != nil {
		t = sig // which Go takes as well
	}
	if sig.Variadic() {
		return nil, fmt.Errorf("`%s` takes any number of arguments", typed.GoTypeText(t))
	}
	fn := &typed.GoFunc{}
	var err error
	if fn.Params, err = mapGoVars(slices.Collect(sig.Params().Variables()), mapGoType); err != nil {
		return nil, err
	}
	if err = c.mapGoResults(fn, sig); err != nil {
		return nil, err
	}
	if isOpaque(fn.Result) && takesGoNil(fn.Results[0].Go) {
		fn.Result = optionalOf(fn.Result)
	}
	return c.goCallbackMapping(t, fn), nil
}

func (c *checker) goCallbackMapping(t types.Type, fn *typed.GoFunc) *typed.GoMapping {
	return &typed.GoMapping{Form: typed.GoFunction, Go: t, Type: c.functionType(typesOfGo(fn.Params), fn.Result), Func: fn}
}

func typesOfGo(list []*typed.GoMapping) []typed.Type {
	return mapped(list, func(m *typed.GoMapping) typed.Type { return m.Type })
}

// goCallback checks e for a place that takes a function. Where Go wants only an
// error of that, it may give one, such as fs.SkipDir, or have no result.
func (b *body) goCallback(e syntax.Expr, as *typed.GoMapping, d dest) typed.GoArg {
	if literal, ok := unparen(e).(*syntax.FuncLit); ok && len(literal.Params) == len(as.Func.Params) {
		for i, param := range literal.Params {
			b.noteGoNumber(param.Name.Span(), goNumberIn(as.Func.Params[i].Go))
		}
	}
	if d.typ = as.Type; !as.Func.Fails || len(as.Func.Results) > 0 {
		return typed.GoArg{Value: b.convertTo(e, d), As: as}
	}
	asError, _ := mapGoType(goError)
	answering := &typed.GoFunc{Params: as.Func.Params, Results: []*typed.GoMapping{asError}, Fails: true, Result: optionalOf(asError.Type)}
	x := b.value(e, dest{at: d.at, outline: &outline{params: typesOfGo(answering.Params), resultIfAny: answering.Result}})
	if sig := soleMethod(x.Type()); sig != nil && sig.Result != typed.Void && b.accepts(sig.Result, answering.Result) {
		as = b.goCallbackMapping(as.Go, answering)
	}
	d.typ = as.Type
	return typed.GoArg{Value: b.coerce(x, d), As: as}
}

// expectResult comes before a value that a literal returns, at the span at.
func (b *body) expectResult(at source.Span) {
	switch {
	case b.resultIfAny == nil:
	case b.fn.Result == nil:
		b.fn.Result = b.resultIfAny
	case b.fn.Result == typed.Void:
		b.diags.Report(diag.MissingValue, at, "Go would not get this value; give the function the result `%s`, with `return nil` where all is well", b.resultIfAny)
	}
}

// sortsInPlace reports whether fn takes a slice as its first argument, and only swaps
// its elements. A copy would not do, because the function that it is given looks at the list.
func sortsInPlace(fn *types.Func) bool {
	return fn.Pkg() != nil && fn.Pkg().Path() == "sort" && strings.HasPrefix(fn.Name(), "Slice")
}

// goItems checks the list that such a function sorts.
func (b *body) goItems(e syntax.Expr, d dest) typed.GoArg {
	x := unwrap(b.value(e, dest{}), d.at)
	if _, isList := x.Type().(*typed.List); !isList && x.Type() != typed.Invalid {
		x = b.bad(diag.TypeMismatch, e.Span(), "expected a `multi`, found `%s`", x.Type())
	}
	b.refuseColumnPart(x)
	return typed.GoArg{Value: x, As: &typed.GoMapping{Form: typed.GoItems, Go: goAny, Type: x.Type()}}
}

// findGoCallbacks tells each Go function of the functions that Go is given, since
// it may keep them. It also refuses to take one back out of a field.
func (c *checker) findGoCallbacks() {
	var given []*typed.Signature
	for _, fn := range c.prog.Funcs {
		var stored *typed.GoField
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			for _, sig := range typed.GivenToGo(n) {
				if !slices.Contains(given, sig) {
					given = append(given, sig)
				}
			}
			switch n := n.(type) {
			case *typed.GoStore:
				stored = n.Target
			case *typed.GoField:
				if n != stored && n.From.Form == typed.GoFunction {
					c.refuseGo(n.At, errors.New("it holds a function value, which can only be assigned"))
				}
			}
			return true
		})
	}
	for _, fn := range c.goFuncs {
		fn.Callbacks = given
	}
}
