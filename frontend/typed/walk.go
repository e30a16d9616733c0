package typed

import "slices"

// Inspect calls visit for n and, if that returns true, inspects n's children.
func Inspect(n Node, visit func(Node) bool) {
	var walk func(Node)
	walk = func(n Node) {
		if visit(n) {
			EachChild(n, walk)
		}
	}
	walk(n)
}

// EachChild calls visit for the expressions and statements directly under n, in
// source order.
func EachChild(n Node, visit func(Node)) {
	exprs := func(list ...Expr) {
		for _, e := range list {
			if e != nil {
				visit(e)
			}
		}
	}
	block := func(b *Block) {
		if b != nil {
			visit(b)
		}
	}
	inits := func(list []Init) {
		for _, init := range list {
			visit(init.Value)
		}
	}
	switch n := n.(type) {
	case *Bad:
		exprs(n.Parts...)
	case *Unary:
		visit(n.X)
	case *Binary:
		exprs(n.X, n.Y)
	case *IsNil:
		visit(n.X)
	case *In:
		exprs(n.X, n.Container)
	case *Concat:
		exprs(n.Parts...)
	case *Convert:
		visit(n.X)
	case *New:
		inits(n.Inits)
	case *NewVariant:
		exprs(n.Args...)
	case *NewList:
		exprs(n.Elems...)
	case *NewMap:
		for _, entry := range n.Entries {
			exprs(entry.Key, entry.Value)
		}
	case *FieldRef:
		visit(n.X)
	case *Index:
		exprs(n.X, n.Key)
	case *Call:
		exprs(n.Args...)
	case *InterfaceCall:
		exprs(n.Args...)
	case *BuiltinCall:
		exprs(n.Args...)
	case *Spawn:
		visit(n.State)
	case *Block:
		for _, s := range n.Stmts {
			visit(s)
		}
		exprs(n.Value)
	case *Switch:
		exprs(n.Subject)
		for _, c := range n.Cases {
			exprs(c.Tests...)
			block(c.Body)
		}
		block(n.Default)
	case *Match:
		visit(n.Subject)
		for _, arm := range n.Arms {
			block(arm.Body)
		}
		block(n.Default)
	case *Try:
		block(n.Body)
		block(n.Catch)
	case *Insert:
		inits(n.Inits)
	case *Update:
		visit(n.Row)
		inits(n.Inits)
	case *Delete:
		visit(n.Row)
	case *ColumnRef:
		visit(n.Row)
	case *BacklinkRef:
		visit(n.Row)
	case *Query:
		exprs(n.From.List)
		for _, c := range n.Clauses {
			exprs(c.Where)
			if c.Join != nil {
				exprs(c.Join.Source.List)
				for _, key := range c.Join.Keys {
					exprs(key.Outer, key.Inner)
				}
			}
		}
		if n.Group != nil {
			exprs(n.Group.Member, n.Group.Key)
			exprs(n.Group.Where...)
		}
		for _, key := range n.Order {
			visit(key.Key)
		}
		exprs(n.Take, n.Skip, n.Select)
	case *Aggregate:
		exprs(n.Source, n.Value)
	case *Let:
		visit(n.Value)
	case *Assign:
		exprs(n.Target, n.Value)
	case *ExprStmt:
		visit(n.X)
	case *Return:
		exprs(n.Value)
	case *If:
		visit(n.Cond)
		block(n.Then)
		block(n.Else)
	case *While:
		visit(n.Cond)
		block(n.Body)
	case *For:
		visit(n.Source)
		block(n.Body)
	case *Transaction:
		block(n.Body)
	case *GoCall, *GoField, *GoStore, *GoNew:
		eachGoChild(n, visit)
	}
}

// Contains reports whether match holds for n or for some node under it, of those that are an N.
func Contains[N Node](n Node, match func(N) bool) (found bool) {
	Inspect(n, func(n Node) bool {
		candidate, ok := n.(N)
		found = found || ok && match(candidate)
		return !found
	})
	return found
}

// Uses reports whether n reads or assigns any of vars.
func Uses(n Node, vars ...*Var) bool {
	return Contains(n, func(local *Local) bool { return slices.Contains(vars, local.Var) })
}

// Declares lists the variables that n itself brings into scope.
func Declares(n Node) (vars []*Var) {
	switch n := n.(type) {
	case *Let:
		return []*Var{n.Var}
	case *For:
		if n.Key != nil {
			vars = append(vars, n.Key)
		}
		return append(vars, n.Value)
	case *Switch:
		if n.Var != nil {
			return []*Var{n.Var}
		}
	case *Match:
		for _, arm := range n.Arms {
			vars = append(vars, arm.Bindings...)
		}
	case *Try:
		return []*Var{n.Err}
	case *Aggregate:
		return []*Var{n.Elem}
	case *Query:
		vars = append(vars, n.From.Var)
		for _, clause := range n.Clauses {
			if clause.Join != nil {
				vars = append(vars, clause.Join.Source.Var)
			}
			if clause.Join != nil && clause.Join.Optional != nil {
				vars = append(vars, clause.Join.Optional)
			}
		}
		if n.Group != nil {
			vars = append(vars, n.Group.KeyVar, n.Group.Members)
		}
	}
	return vars
}
