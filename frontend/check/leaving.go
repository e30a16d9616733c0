package check

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

var failBuiltin = builtin.Lookup("", "fail")

// failure is fail(message).
func failure(place typed.Place, message typed.Expr) typed.Expr {
	return &typed.BuiltinCall{Info: typed.Info{Place: place, T: typed.Void}, Func: failBuiltin, Args: []typed.Expr{message}}
}

// leavingCall puts a fail after the call of a function that never returns, which
// tells every later pass that it leaves.
func (b *body) leavingCall(call typed.Expr) typed.Expr {
	place := *call.Where()
	unreachable := failure(place, &typed.TextLit{Info: infoOf(place.Span, typed.Text), Value: "unreachable"})
	block := &typed.Block{Info: typed.Info{Place: place, T: typed.Void}, Stmts: []typed.Stmt{dropValue(call), dropValue(unreachable)}}
	b.markLeaving(block)
	return block
}

// neverReturns reports whether fn declares no result, has no `return`, and ends in
// a failure. Its body may not be checked yet, so this goes by the syntax.
func (c *checker) neverReturns(fn *typed.Func) bool {
	if g := c.generics[fn]; g != nil {
		fn = g.template.(*typed.Func)
	}
	decl, isOpen := c.unjudged[fn]
	if isOpen {
		delete(c.unjudged, fn) // so that a function which ends in itself counts as returning
		var variables []string
		for _, param := range decl.syntax.Params {
			variables = append(variables, param.Name.Name)
		}
		c.failing[fn] = decl.syntax.Result == nil && c.newBody(decl.file, fn).endsInFailure(decl.syntax.Body, variables) && !decl.syntax.HasReturn()
	}
	return c.failing[fn]
}

// endsInFailure judges the last statement of block. The variables may hide functions.
func (b *body) endsInFailure(block *syntax.Block, variables []string) bool {
	if block == nil || len(block.Stmts) == 0 {
		return false
	}
	for _, s := range block.Stmts {
		if let, ok := s.(*syntax.Let); ok {
			variables = append(variables, let.Name.Name)
		}
	}
	switch last := block.Stmts[len(block.Stmts)-1].(type) {
	case *syntax.If:
		return b.endsInFailure(last.Else, variables) &&
			!slices.ContainsFunc(last.Branches, func(branch syntax.Branch) bool { return !b.endsInFailure(branch.Body, variables) })
	case *syntax.ExprStmt:
		call, ok := last.X.(*syntax.Call)
		return ok && b.namesFailure(call.Callee, variables)
	}
	return false
}

func (b *body) namesFailure(callee syntax.Expr, variables []string) bool {
	switch callee := callee.(type) {
	case *syntax.Ident:
		if slices.Contains(variables, callee.Name) {
			return false
		}
		if fn, found := b.lookupFunc(*callee); found {
			return b.neverReturns(fn)
		}
		return callee.Name == "fail" || callee.Name == "rethrow"
	case *syntax.Selector:
		owner, ok := callee.X.(*syntax.Ident)
		return ok && !slices.Contains(variables, owner.Name) && b.neverReturns(b.qualifiedFunc(owner, callee.Name.Name))
	}
	return false
}
