package ir

import "slices"

// Parts calls visit for the nodes directly under n, and then block for each of
// its statement lists. Variables that n declares are not visited, but their types are.
func Parts(n Node, visit func(Node), block func([]Stmt)) {
	each := func(nodes ...Node) {
		for _, n := range nodes {
			if n != nil {
				visit(n)
			}
		}
	}
	exprs := func(list []Expr) {
		for _, e := range list {
			visit(e)
		}
	}
	members := func(list []Member) {
		for _, m := range list {
			visit(m.Type)
		}
	}
	switch n := n.(type) {
	case *Func:
		if n.Receiver != nil {
			visit(n.Receiver.Type)
		}
		visit(n.Closure)
	case *TypeDecl:
		visit(n.Type)
	case *Values:
		for _, spec := range n.Specs {
			each(spec.Type, spec.Value)
		}
	case *Define:
		visit(n.Value)
	case *Declare:
		each(n.Var.Type, n.Value)
	case *LocalType:
		visit(n.Var.Type)
	case *Assign:
		exprs(n.Targets)
		each(n.Value)
	case *Do:
		visit(n.Call)
	case *If:
		each(n.Init, n.Cond)
		block(n.Then)
		block(n.Else)
	case *Loop:
		each(n.Range, n.Init, n.Cond, n.Post)
		block(n.Body)
	case *Switch:
		each(n.Tag)
		for _, c := range n.Cases {
			exprs(c.Labels)
			block(c.Body)
		}
	case *Return:
		exprs(n.Values)
	case *Int:
		each(n.Spelling)
	case *Float:
		each(n.Spelling)
	case *Text:
		each(n.Spelling)
	case *Unary:
		visit(n.X)
	case *Binary:
		each(n.X, n.Y)
	case *Select:
		visit(n.X)
	case *Index:
		visit(n.X)
		exprs(n.Args)
	case *Call:
		visit(n.Func)
		exprs(n.Args)
	case *Convert:
		each(n.Type, n.X)
	case *Composite:
		each(n.Type)
		for _, item := range n.Items {
			visit(item.Value)
		}
	case *Closure:
		for _, param := range n.Params {
			visit(param.Type)
		}
		exprs(n.Results)
		block(n.Body)
	case *FuncType:
		exprs(n.Params)
		exprs(n.Results)
	case *MapType:
		each(n.Key, n.Value)
	case *Struct:
		members(n.Fields)
	case *Interface:
		members(n.Methods)
	}
}

// Inspect calls visit for n and, if that returns true, inspects all under it.
func Inspect(n Node, visit func(Node) bool) {
	var walk func(Node)
	block := func(list []Stmt) {
		for _, s := range list {
			walk(s)
		}
	}
	walk = func(n Node) {
		if visit(n) {
			Parts(n, walk, block)
		}
	}
	walk(n)
}

// Contains reports whether match holds for n or anything under it.
func Contains(n Node, match func(Node) bool) (found bool) {
	Inspect(n, func(n Node) bool {
		found = found || match(n)
		return !found
	})
	return found
}

// Same reports whether two expressions are written alike, constants going by their
// values. Function literals, and composite ones with items, never are.
func Same(a, b Expr) bool {
	switch a := a.(type) {
	case *Global:
		b, ok := b.(*Global)
		return ok && *a == *b
	case *Int:
		b, ok := b.(*Int)
		return ok && a.Value == b.Value
	case *Float:
		b, ok := b.(*Float)
		return ok && a.Value == b.Value
	case *Text:
		b, ok := b.(*Text)
		return ok && a.Value == b.Value
	case *Unary:
		b, ok := b.(*Unary)
		return ok && a.Op == b.Op && Same(a.X, b.X)
	case *Binary:
		b, ok := b.(*Binary)
		return ok && a.Op == b.Op && Same(a.Y, b.Y) && Same(a.X, b.X)
	case *Select:
		b, ok := b.(*Select)
		return ok && a.Name == b.Name && Same(a.X, b.X)
	case *Index:
		b, ok := b.(*Index)
		return ok && Same(a.X, b.X) && slices.EqualFunc(a.Args, b.Args, Same)
	case *Call:
		b, ok := b.(*Call)
		return ok && Same(a.Func, b.Func) && slices.EqualFunc(a.Args, b.Args, Same)
	case *Convert:
		b, ok := b.(*Convert)
		return ok && Same(a.X, b.X) && Same(a.Type, b.Type)
	case *Composite:
		b, ok := b.(*Composite)
		return ok && len(a.Items)+len(b.Items) == 0 && Same(a.Type, b.Type)
	case *Var:
		return a == b
	}
	return false
}

// Leaves reports whether control cannot reach the end of list, by Go's rules.
func Leaves(list []Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1].(type) {
	case *Return, *Branch:
		return true
	case *Do:
		return s.Call.Func == Panic
	case *If:
		return Leaves(s.Then) && Leaves(s.Else)
	case *Switch:
		return slices.ContainsFunc(s.Cases, func(c Case) bool { return c.Labels == nil }) &&
			!slices.ContainsFunc(s.Cases, func(c Case) bool { return !Leaves(c.Body) })
	case *Loop:
		return s.Cond == nil && s.Range == nil && !Contains(s, func(n Node) bool {
			branch, ok := n.(*Branch)
			return ok && branch.Loop == s && !branch.Continue
		})
	}
	return false
}

// Go's own names that the passes over the IR must recognise.
var (
	Blank = &Global{Name: "_"}
	Nil   = &Global{Name: "nil"}
	Panic = &Global{Name: "panic"}
)
